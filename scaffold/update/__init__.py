"""Brings today's templates into an existing project."""

import re
import tomllib
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from scaffold import __version__
from scaffold.catalog import Catalog
from scaffold.errors import ScaffoldError
from scaffold.output import Change, checked
from scaffold.projects import Data, render_project, usable_settings
from scaffold.record import RECORD, Record, as_bytes
from scaffold.update.files import BESIDE, Versions, decide
from scaffold.update.journal import Journal, Write, read_file
from scaffold.update.lock import locked


class Update(NamedTuple):
    changes: list[Change]
    unused_settings: list[str]
    """The --set keys whose values the template no longer takes."""
    new_dependencies: list[str]


def update_project(catalog: Catalog, root: Path, *, dry_run: bool = False) -> Update:
    with locked(root):
        journal = Journal(root)
        old = _record_so_far(root, journal)
        rendered = _render_again(catalog, old, root)
        new = Record.parse(rendered[RECORD], root / RECORD)
        changes: list[Change] = []
        writes: list[Write] = []
        for name in sorted(old.files.keys() | new.files.keys()):
            yours, beside = read_file(root / name), (root / f"{name}{BESIDE}").exists()
            versions = Versions(name, old.files.get(name), yours, rendered.get(name), beside)
            if outcome := decide(versions, old.settings):
                changes.append(Change(outcome.status, root / name, note=outcome.note))
                writes += outcome.writes
        journal.check(writes)
        if not dry_run:
            journal.settle(old.to_bytes())
            if writes or new != old:
                journal.commit([*writes, Write(RECORD, read_file(root / RECORD), new.to_bytes())])
    unused = [key for key in old.settings if key not in new.settings]
    return Update(changes, unused, sorted(_dependencies(new) - _dependencies(old)))


def _record_so_far(root: Path, journal: Journal) -> Record:
    """The record, counting the files that a killed update has already changed as updated."""
    record = Record.parse((root / RECORD).read_bytes(), root / RECORD)
    if not (changed := journal.done()):
        return record
    intended = Record.parse(journal.new_record.read_bytes(), journal.new_record)
    done = {name.removesuffix(BESIDE) for name in changed}
    # A file that was to be removed and is still there was edited by the user, not by the update.
    done = {name for name in done if name in intended.files or not (root / name).exists()}
    waiting = {name: file for name, file in record.files.items() if name not in done}
    updated = {name: file for name, file in intended.files.items() if name in done}
    return replace(record, files=dict(sorted((waiting | updated).items())))


def _render_again(catalog: Catalog, record: Record, root: Path) -> dict[str, bytes]:
    if record.own_templates and catalog.own is None:
        raise ScaffoldError(
            "This project comes from your own templates, so name their folder: "
            "scaffold --templates DIR update. To go back to the built-in ones, "
            f'set "own_templates" to false in {root / RECORD}.'
        )
    if _release(record.version) > _release(__version__):
        raise ScaffoldError(
            f"This project comes from scaffold {record.version}, and {__version__} would take it "
            "back to older code. Upgrade scaffold first."
        )
    entry, data = catalog.get(record.template, "project"), Data(**record.data)
    settings = usable_settings(catalog, entry, data, record.settings)
    files = render_project(catalog, entry, record.project, data, settings)
    return {name: as_bytes(checked(name, content)) for name, content in files.items()}


def _release(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)[:3]]


def _dependencies(record: Record) -> set[str]:
    try:
        manifest = tomllib.loads("".join(record.files.get("pyproject.toml", [])))
    except tomllib.TOMLDecodeError:
        return set()
    return set(manifest.get("project", {}).get("dependencies", []))
