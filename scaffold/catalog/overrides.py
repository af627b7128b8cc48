"""Names what in a user's parts would be passed over, so that no override is silently lost."""

import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any

from scaffold.catalog.folder import Folder
from scaffold.catalog.index import MANIFEST, Catalog
from scaffold.catalog.parts import PART_MANIFEST, SUPPORT, Recipe, advice_on
from scaffold.errors import ScaffoldError

MOVED_TO_SUPPORT = ("report.py", "runs.py", "startup.py")  # release 0.1.0 had them at the top
IMPORT = re.compile(r"^[ \t]*(?:from|import) .*", re.MULTILINE)
SUPPORT_IMPORT = re.compile(r"^from (support\.[\w.]+) import", re.MULTILINE)


def refuse_idle_overrides(catalog: Catalog, recipe: Recipe) -> None:
    """Only a project that is built on our support/ can be what an override was meant for."""
    if catalog.own is not None and recipe.names("ships"):
        built_in, own = catalog.folders
        _refuse_idle_parts(catalog, built_in, own)
        _refuse_idle_modules(recipe, built_in, own)


def _refuse_idle_parts(catalog: Catalog, built_in: Folder, own: Folder) -> None:
    """A part has an effect if it overrides ours, or a manifest is in it or names it."""
    manifests = [*own.root.glob(f"*/*/{MANIFEST}"), *own.root.glob(f"parts/*/{PART_MANIFEST}")]
    for top in sorted(own.root.glob("parts/[!._]*/")):
        is_ours = (built_in.root / "parts" / top.name).is_dir()
        named = (name for path in manifests for name in _parts_in(own.read(path).toml()))
        if not is_ours and top / PART_MANIFEST not in manifests and top.name not in named:
            raise ScaffoldError(
                f"{top} overrides no part of ours, and no manifest names it, so it would have "
                f"no effect. {advice_on(top.name, catalog)}"
            )


def _parts_in(table: Any) -> Iterator[str]:
    if isinstance(table, dict):
        yield from table["parts"] if isinstance(table.get("parts"), list) else []
        for value in table.values():
            yield from _parts_in(value)


def _refuse_idle_modules(recipe: Recipe, built_in: Folder, own: Folder) -> None:
    """A module of support/ has an effect if it replaces ours or is imported. Imports must exist."""
    ours = {_name(path, SUPPORT.parent) for path in SUPPORT.rglob("*.py")}
    yours = [
        (top, path)
        for folder, top in recipe.folders
        if not folder.built_in
        for path in own.walk(top)
        if ".py" in path.suffixes
    ]
    present = [*recipe.shipped(), *(_name(path, top) for top, path in yours)]
    imports = " ".join(line for _, path in yours for line in IMPORT.findall(own.read(path).text))
    for top, path in yours:
        name, overridden = _name(path, top), built_in.root / top.relative_to(own.root)
        replaces = name in ours or any(overridden.glob(f"{name}*"))
        places = _places(name.stem, ours)
        for_support = name.parts[0] == "support" or str(name) in MOVED_TO_SUPPORT
        is_imported = re.search(rf"\b{re.escape(name.stem)}\b", imports)
        if overridden.is_dir() and for_support and not replaces and not is_imported:
            raise ScaffoldError(
                f"{path} replaces no file of ours, and nothing imports it, so it would have no "
                f"effect. {places or 'Remove it.'}"
            )
        for module in SUPPORT_IMPORT.findall(own.read(path).text):
            if not any(str(file).startswith(module.replace(".", "/")) for file in present):
                advice = _places(module.rpartition(".")[2], ours)
                raise ScaffoldError(
                    f"{path} imports {module}, which this project lacks. "
                    f"{advice or 'Start again from our version of that file.'}"
                )


def _places(module: str, ours: set[PurePosixPath]) -> str:
    places = sorted(str(file) for file in ours if module in file.with_suffix("").parts)
    return f"Ours of that name: {', '.join(places)}." if places else ""


def _name(path: Path, top: Path) -> PurePosixPath:
    return PurePosixPath(path.relative_to(top).as_posix().removesuffix(".jinja"))
