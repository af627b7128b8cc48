"""Writes and removes files. A snippet file that the user has edited is kept as a backup first."""

from pathlib import Path

from scaffold.editors.vscode import is_unedited
from scaffold.output import Change, remove_file, write_file


def put(path: Path, content: str | bytes, *, dry_run: bool) -> Change:
    return write_file(path, content, force=True, dry_run=dry_run, backup=_edited(path))


def take(path: Path, *, dry_run: bool) -> list[Change]:
    return [remove_file(path, dry_run=dry_run, backup=_edited(path))] if path.is_file() else []


def update(path: Path, content: str | bytes, *, dry_run: bool) -> Change:
    """Write a file that needs no backup, because nothing of the user's is lost from it."""
    change = write_file(path, content, force=True, dry_run=dry_run, backup=False)
    return change._replace(status="update") if change.status == "replace" else change


def _edited(path: Path) -> bool:
    return path.is_file() and not is_unedited(path.read_bytes())
