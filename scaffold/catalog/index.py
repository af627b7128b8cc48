"""The names of all blocks, projects and lessons; a user's folder overrides ours."""

import re
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Any, Literal

from scaffold.catalog.folder import Folder, Source
from scaffold.catalog.settings import Setting, read_settings
from scaffold.errors import ScaffoldError
from scaffold.support.core.spelling import suggest

Kind = Literal["block", "project", "lesson"]
BLOCK_SUFFIX = ".py.jinja"
MANIFEST = "template.toml"
NAME = re.compile(r"\w[\w-]*")
VERBS = {"block": "show", "project": "new", "lesson": "lesson"}


@dataclass(frozen=True)
class Entry:
    """A block's file, or the template.toml of a project or lesson. Read on first use."""

    name: str
    kind: Kind
    folder: Folder
    path: Path
    group: str = ""
    """A block's folder under blocks/, such as "torch"."""

    @cached_property
    def source(self) -> Source:
        return self.folder.read(self.path)

    @cached_property
    def _toml(self) -> str:
        if self.kind != "block":
            return self.source.text
        before, _, rest = self.source.text.partition("{#")
        inside, closed, _ = rest.partition("#}")
        if before.strip() or not closed:
            raise self.source.error('a block starts with a header: {# description = "..." #}.')
        return before + inside

    @cached_property
    def check(self) -> Any:
        """The header's [check] table, or None."""
        return self.source.toml(self._toml).get("check")

    @cached_property
    def header(self) -> dict[str, Any]:
        # In our blocks the check comes last, is most of the header, and is seldom needed.
        text = self._toml.partition("\n[check]\n")[0] if self.folder.built_in else self._toml
        header = self.source.toml(text)
        if not isinstance(header.get("description"), str):
            raise self.source.error('the header needs a line: description = "what this is for".')
        return header

    @property
    def description(self) -> str:
        return str(self.header["description"])

    @cached_property
    def fields(self) -> dict[str, Setting]:
        return read_settings(self.source, self.header.get("fields", {}), fields=True)

    @cached_property
    def options(self) -> dict[str, Setting]:
        return read_settings(self.source, self.header.get("options", {}))


class Catalog:
    def __init__(self, own: Path | None = None) -> None:
        self.own = own
        self.folders = [Folder(Path(import_module("scaffold.templates").__path__[0]), True)]
        if own is not None:
            if not any(
                (own / name).is_dir() for name in ("blocks", "projects", "lessons", "parts")
            ):
                raise ScaffoldError(
                    f"{own} is not a templates folder: it needs a folder named blocks, projects, "
                    "lessons or parts. Check --templates and SCAFFOLD_TEMPLATES."
                )
            self.folders.append(Folder(own))

    @cached_property
    def _index(self) -> dict[tuple[Kind, str], Entry]:
        index: dict[tuple[Kind, str], Entry] = {}
        for folder in self.folders:
            for kind, path, name, group in _scan(folder):
                if not NAME.fullmatch(name):
                    raise ScaffoldError(f"{path}: use only letters, digits, _ and - in the name.")
                old = index.get((kind, name))
                if old and old.folder is folder:
                    raise ScaffoldError(f"{old.path} and {path} share a name; rename one.")
                index[kind, name] = Entry(name, kind, folder, path, old.group if old else group)
        return index

    def entries(self, kind: Kind | None = None) -> list[Entry]:
        found = [entry for entry in self._index.values() if kind in (None, entry.kind)]
        return sorted(found, key=lambda entry: (entry.kind, entry.name))

    def get(self, name: str, kind: Kind | None = None) -> Entry:
        if kind and (kind, name) in self._index:
            return self._index[kind, name]
        for entry in self._index.values():
            if entry.name == name:
                if kind is None:
                    return entry
                raise ScaffoldError(
                    f"{name} is a {entry.kind}, not a {kind}. "
                    f"Try: scaffold {VERBS[entry.kind]} {name}"
                )
        names = [entry.name for entry in self.entries(kind)]
        advice = suggest(name, names, "See them all with: scaffold list")
        raise ScaffoldError(f"There is no {kind or 'template'} named {name!r}. {advice}")

    def part(self, name: str) -> list[tuple[Folder, Path]]:
        """The folders parts/`name`, ours and then the user's: files that projects share."""
        paths = [(folder, folder.root / "parts" / name) for folder in self.folders]
        return [(folder, path) for folder, path in paths if NAME.fullmatch(name) and path.is_dir()]


def _scan(folder: Folder) -> list[tuple[Kind, Path, str, str]]:
    found: list[tuple[Kind, Path, str, str]] = []
    blocks = folder.root / "blocks"
    for path in folder.walk(blocks):
        if path.name.endswith(BLOCK_SUFFIX):
            group = path.parts[-2] if len(path.parts) > len(blocks.parts) + 1 else ""
            found.append(("block", path, path.name.removesuffix(BLOCK_SUFFIX), group))
        elif path.suffix in (".py", ".jinja") or path.name.endswith(f"{BLOCK_SUFFIX}.txt"):
            raise ScaffoldError(f"{path}: a block's file name ends in {BLOCK_SUFFIX}; rename it.")
    kinds: tuple[Kind, ...] = ("project", "lesson")
    for kind in kinds:
        for path in sorted(folder.confine(folder.root / f"{kind}s").glob("[!._]*")):
            if folder.confine(path).is_dir():
                if not (path / MANIFEST).is_file():
                    raise ScaffoldError(f"{path} needs a {MANIFEST} with a description.")
                found.append((kind, path / MANIFEST, path.name, ""))
    return found
