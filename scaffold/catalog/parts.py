"""Projects are put together from parts: folders of files, each with a manifest of its own."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from scaffold.catalog.folder import Folder, Source
from scaffold.catalog.index import Catalog, Entry
from scaffold.catalog.settings import Setting, read_settings
from scaffold.errors import ScaffoldError
from scaffold.support.core.spelling import suggest

SUPPORT = Path(__file__).parent.parent / "support"
PART_MANIFEST = "part.toml"
SHARED_KEYS = (
    *("description", "parts", "dependencies", "snippets", "ships"),
    *("options", "defaults", "keys", "sections", "readme", "files", "inserts"),
)
PROJECT_KEYS = (*SHARED_KEYS, "data", "task")
PART_KEYS = (*SHARED_KEYS, "joins")
DATA_KINDS = {"none": "no --data", "table": "a table", "images": "images"}
"""The kinds that `scaffold new` recognises by itself. Others give a pattern or go by name."""


class Manifest(NamedTuple):
    """A part.toml or template.toml, or one of the tables in it."""

    source: Source
    table: Mapping[str, Any]

    def names(self, key: str) -> list[str]:
        names = self.table.get(key, [])
        if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
            raise self.error(f'write a list: {key} = ["name"].', key)
        return names

    def mapping(self, key: str) -> dict[str, Any]:
        table = self.table.get(key, {})
        if not isinstance(table, dict):
            raise self.error(f"write [{key}], then one a line.", key)
        return table

    def tables(self, key: str) -> dict[str, "Manifest"]:
        """The tables [key.NAME], by name."""
        outer = Manifest(self.source, self.mapping(key))
        return {name: Manifest(self.source, outer.mapping(name)) for name in outer.table}

    def check_keys(self, known: tuple[str, ...]) -> "Manifest":
        for key in self.table:
            if key not in known:
                raise self.error(f"there is no key {key!r}. {suggest(key, known)}", key)
        return self

    def error(self, message: str, key: str) -> ScaffoldError:
        return self.source.error(message, self.source.line_of(key))


@dataclass
class Recipe:
    """What one project is made of, for one kind of data and one task. Later items win."""

    task: str = ""
    parts: list[str] = field(default_factory=list)
    folders: list[tuple[Folder, Path]] = field(default_factory=list)
    manifests: list[Manifest] = field(default_factory=list)

    def names(self, key: str) -> list[str]:
        return list(dict.fromkeys(name for item in self.manifests for name in item.names(key)))

    def mapping(self, key: str) -> dict[str, Any]:
        return {k: value for item in self.manifests for k, value in item.mapping(key).items()}

    def settings(self, key: str) -> dict[str, Setting]:
        """The settings that the manifests declare under [options] or [keys]."""
        settings: dict[str, Setting] = {}
        for item in self.manifests:
            settings |= read_settings(item.source, item.table.get(key, {}))
        return settings

    def shipped(self) -> dict[str, Path]:
        """The files of support/: the modules and packages that the manifests name, and core."""
        known = {path.stem: path for path in SUPPORT.glob("[!_.]*")}
        for item in self.manifests:
            for name in item.names("ships"):
                if name not in known:
                    advice = suggest(name, sorted(known))
                    raise item.error(f"support has no package {name}. {advice}", "ships")
        chosen = [known[name] for name in self.names("ships")]
        if chosen:
            chosen += [SUPPORT / "__init__.py", known["core"]]
        paths = [file for path in chosen for file in sorted(path.glob("*.py")) or [path]]
        return {path.relative_to(SUPPORT.parent).as_posix(): path for path in paths}

    def options(self) -> dict[str, Setting]:
        options = self.settings("options")
        for item in self.manifests:
            for name, default in item.mapping("defaults").items():
                if name not in options:
                    raise item.error("defaults is a table of names from [options].", "defaults")
                options[name] = options[name]._replace(default=default)
        return options


def data_kinds(catalog: Catalog, entry: Entry) -> dict[str, Manifest]:
    """The project's [data.KIND] tables, and those that a user's part adds with [joins.PROJECT]."""
    manifest = Manifest(entry.source, entry.header).check_keys(PROJECT_KEYS)
    kinds = manifest.tables("data") or {"none": Manifest(entry.source, {})}
    for folder in catalog.folders[1:]:
        for path in sorted(folder.confine(folder.root / "parts").glob(f"*/{PART_MANIFEST}")):
            joins = _read_part(folder, path).tables("joins")
            if joined := joins.get(entry.name):
                parts = [*joined.names("parts"), path.parent.name]
                kinds[path.parent.name] = Manifest(joined.source, {**joined.table, "parts": parts})
    return kinds


def data_kind(catalog: Catalog, entry: Entry, kind: str) -> Manifest:
    kinds = data_kinds(catalog, entry)
    if kind not in kinds:
        takes = " or ".join(DATA_KINDS.get(name, name) for name in kinds)
        raise ScaffoldError(
            f"{entry.name} takes {takes}, but was given {DATA_KINDS.get(kind, kind)}. "
            "See the other projects with: scaffold list project"
        )
    return kinds[kind]


def make_recipe(catalog: Catalog, entry: Entry, kind: str, task: str = "") -> Recipe:
    """`task` is what the data calls for; it counts where the kind of data has no fixed task."""
    project, data = Manifest(entry.source, entry.header), data_kind(catalog, entry, kind)
    recipe = Recipe(task=str(data.table.get("task", task)))
    tasks = project.tables("task")
    chosen = [project, *([tasks[recipe.task]] if recipe.task in tasks else []), data]
    for manifest in chosen:
        _add_parts(catalog, recipe, manifest, ())
    recipe.folders.append((entry.folder, entry.path.parent))
    recipe.manifests += chosen
    return recipe


def all_recipes(catalog: Catalog, entry: Entry) -> Iterator[Recipe]:
    tasks = Manifest(entry.source, entry.header).tables("task")
    for kind, data in data_kinds(catalog, entry).items():
        for task in [""] if "task" in data.table or not tasks else tasks:
            yield make_recipe(catalog, entry, kind, task)


def settings_of(catalog: Catalog, entry: Entry) -> dict[str, Setting]:
    """Every --set key. A project's default is that of the first kind of data that has the key."""
    if entry.kind != "project":
        return entry.options | entry.fields
    settings: dict[str, Setting] = {}
    for recipe in all_recipes(catalog, entry):
        for name, option in recipe.options().items():
            settings.setdefault(name, option)
    return settings


def _add_parts(catalog: Catalog, recipe: Recipe, user: Manifest, above: tuple[str, ...]) -> None:
    """Each part comes once, after the parts that it names itself."""
    for name in user.names("parts"):
        if name in above:
            raise user.error(f"the part {name} needs itself.", "parts")
        if name in recipe.parts:
            continue
        if not (folders := catalog.part(name)):
            raise user.error(
                f"there is no folder parts/{name}. {advice_on(name, catalog)}", "parts"
            )
        manifests = [
            _read_part(folder, top / PART_MANIFEST)
            for folder, top in folders
            if (top / PART_MANIFEST).is_file()
        ]
        for manifest in manifests:
            _add_parts(catalog, recipe, manifest, (*above, name))
        recipe.parts.append(name)
        recipe.folders += folders
        recipe.manifests += manifests


def advice_on(name: str, catalog: Catalog) -> str:
    """For a part that does not exist: ours that share a word with its name, or else all of ours."""
    ours = sorted(path.parent.name for path in catalog.folders[0].root.glob("parts/*/part.toml"))
    related = [part for part in ours if set(part.split("-")) >= set(name.split("-"))]
    if related:
        return f"Did you mean {' or '.join(f'parts/{part}' for part in related)}?"
    return suggest(name, ours, f"Ours are: {', '.join(ours)}.")


def _read_part(folder: Folder, path: Path) -> Manifest:
    source = folder.read(path)
    return Manifest(source, source.toml()).check_keys(PART_KEYS)
