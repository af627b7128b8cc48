"""For a project without a record: the `scaffold new` command that makes it anew."""

import tomllib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

from scaffold.catalog import Catalog
from scaffold.cli.table_options import OPTIONS
from scaffold.environment import scaffold_line
from scaffold.errors import ScaffoldError
from scaffold.projects import Data, usable_settings
from scaffold.record import RECORD


def why_no_update(catalog: Catalog, directory: Path) -> str:
    root = directory.resolve()
    made = _read_toml(root / "pyproject.toml").get("tool", {}).get("scaffold", {})
    if "template" not in made:
        return (
            f"{root} is not a project that scaffold made: it has no {RECORD}. "
            "Name the project's folder: scaffold update DIR"
        )
    template, answers = made["template"], dict(made.get("answers", {}))
    data, source = _data(root, answers.pop("data", None))
    typed = {key: _as_typed(value) for key, value in answers.items() if key not in OPTIONS}
    settings = typed
    with suppress(ScaffoldError):  # the template may be in a folder that was not named
        settings = usable_settings(catalog, catalog.get(template, "project"), data, typed)

    words: list[object] = ["--templates", catalog.own.resolve()] if catalog.own else []
    words += ["new", template, _free_folder(root)]
    words += ["--data", source] if source else []
    words += as_flags({name: value for name, value in answers.items() if name in OPTIONS})
    for key, value in settings.items():
        words += ["--set", f"{key}={value}"]
    unused = ", ".join(key for key in typed if key not in settings)
    return (
        f"This project has no {RECORD}, the record that an update starts from, so nothing was "
        "changed. Make it anew, and copy your edits and settings there:\n"
        f"  {scaffold_line(*words)}"
        + (f"\nThat leaves out what the template no longer takes: {unused}." if unused else "")
    )


def _data(root: Path, answer: str | None) -> tuple[Data, Path | str | None]:
    """The kind of data, and what to give --data. A table was copied into the project."""
    if answer is None:
        return Data(), None
    config, inside = _read_toml(root / "config.toml"), f"data/{answer}"
    path = config.get("data", {}).get("path") or inside
    if "target" in config.get("data", {}) or (root / inside).is_file():
        return Data("table", config), root / path
    if path == inside:
        return Data(answer), answer  # it goes by its name and is downloaded, as mnist is
    return Data("images", config), root / path


def as_flags(answers: Mapping[str, Any]) -> Iterator[str]:
    for name, given in answers.items():
        flag = f"--{name.replace('_', '-')}"
        for value in given if isinstance(given, list) else [given]:
            yield from [flag] if value is True else [flag, str(value)]


def _as_typed(value: Any) -> str:
    if isinstance(value, list):
        return ",".join(map(_as_typed, value))
    return str(value).lower() if isinstance(value, bool) else str(value)


def _free_folder(root: Path) -> Path:
    folders = (root.with_name(f"{root.name}-new{number or ''}") for number in count())
    return next(folder for folder in folders if not folder.exists())


def _read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig")) if path.is_file() else {}
    except ValueError as error:
        raise ScaffoldError(f"{path} is not valid TOML: {error}.") from None
