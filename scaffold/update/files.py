"""Decides what becomes of one file."""

from collections.abc import Collection
from typing import NamedTuple

from scaffold.errors import ScaffoldError
from scaffold.output import Status, syntax_problem
from scaffold.record import Lines, Original, original
from scaffold.update.config import merge_config
from scaffold.update.journal import Write
from scaffold.update.text import has_conflict, merge_lines, saved_like

BESIDE = ".scaffold-new"
"""The suffix of our version of a file that cannot be merged."""


class Versions(NamedTuple):
    """A file as it was given, as it is now, and as it would be given today. None is no file."""

    name: str
    base: Original | None
    yours: bytes | None
    ours: bytes | None
    ours_lies_beside: bool


class Outcome(NamedTuple):
    status: Status
    note: str = ""
    writes: tuple[Write, ...] = ()


def decide(file: Versions, settings: Collection[str]) -> Outcome | None:
    """`settings` are the keys that the user chose with --set. None leaves the file as it is."""
    yours = None if file.yours is None else original(file.yours)
    ours = None if file.ours is None else original(file.ours)
    if file.ours_lies_beside or has_conflict(yours, file.base, ours):
        return _unresolved(file, changed_again=ours != file.base)
    if yours == ours:
        return None
    if file.yours is None:
        return _absent(file, changed=ours != file.base)
    if ours == file.base:
        return None
    if file.ours is None:
        if yours == file.base:
            return Outcome("remove", writes=(Write(file.name, file.yours, None),))
        return Outcome("keep", "the template no longer has it, but you edited it")
    if isinstance(yours, list) and isinstance(ours, list):
        if file.name == "config.toml" and isinstance(file.base, list):
            return _merge_config(file, file.base, yours, ours, settings)
        if yours == file.base:
            return _write(file, "update", saved_like(file.yours, file.ours))
        return _merge_text(file, yours, ours)
    if yours == file.base:
        return _write(file, "update", file.ours)
    return _keep_whole(file, "only UTF-8 text of up to 1 MB can be merged")


def _unresolved(file: Versions, changed_again: bool) -> Outcome:
    repair = f"delete {file.name}{BESIDE}" if file.ours_lies_beside else "remove the markers"
    if changed_again:
        raise ScaffoldError(
            f"{file.name} still has a conflict, so nothing was changed. "
            f"Resolve it, {repair}, and update again."
        )
    return Outcome("conflict", f"not resolved yet; {repair} when it is")


def _absent(file: Versions, changed: bool) -> Outcome | None:
    writes = (Write(file.name, None, file.ours),)
    if file.base is None:
        return Outcome("create", writes=writes)
    if file.name.startswith("support/"):
        return Outcome("create", "it was deleted, but other files import it", writes)
    return Outcome("skip", "you deleted it") if changed else None


def _merge_text(file: Versions, yours: Lines, ours: Lines) -> Outcome | None:
    merged = merge_lines(file.base if isinstance(file.base, list) else [], yours, ours)
    if has_conflict(merged, yours, ours):
        clash = "each have a file of this name" if file.base is None else "changed the same lines"
        return _write_lines(file, "conflict", merged, f"you and the template {clash}")
    problem = syntax_problem(file.name, "".join(merged))
    if not problem:
        return _write_lines(file, "merge", merged, "with your edits")
    if syntax_problem(file.name, "".join(yours)):
        return _write_lines(file, "merge", merged, f"it was not valid before either: {problem}")
    note = f"merged, it would not be valid: {problem}"
    return _write_lines(file, "conflict", merge_lines([], yours, ours), note)


def _merge_config(
    file: Versions, base: Lines, yours: Lines, ours: Lines, settings: Collection[str]
) -> Outcome | None:
    try:
        merged, left_over = merge_config(base, yours, ours, settings)
    except ValueError as error:
        return _keep_whole(file, f"merged, it would not be valid: {error}")
    note = f"the template no longer has {', '.join(left_over)}" if left_over else ""
    if merged == yours:
        return Outcome("keep", note) if note else None
    return _write_lines(file, "update" if yours == base else "merge", merged, note)


def _keep_whole(file: Versions, reason: str) -> Outcome:
    beside = f"{file.name}{BESIDE}"
    return Outcome("conflict", f"{reason}; ours is {beside}", (Write(beside, None, file.ours),))


def _write_lines(file: Versions, status: Status, lines: Lines, note: str) -> Outcome | None:
    return _write(file, status, saved_like(file.yours or b"", "".join(lines).encode()), note)


def _write(file: Versions, status: Status, content: bytes, note: str = "") -> Outcome | None:
    if content == file.yours:
        return None
    return Outcome(status, note, (Write(file.name, file.yours, content),))
