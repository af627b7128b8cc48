"""Writes what scaffold generates. Everything is checked before the first byte is written."""

import filecmp
import json
import os
import shutil
import signal
import threading
import tomllib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path, PurePosixPath, PureWindowsPath
from symtable import symtable
from typing import Literal, NamedTuple

from scaffold.errors import ScaffoldError
from scaffold.support.core.errors import disk_failure
from scaffold.support.core.files import rename
from scaffold.support.core.leftovers import scratch_in

Content = str | bytes | Path
"""Text, bytes, or a file to copy."""
Files = dict[str, Content]
Status = Literal[
    "create", "identical", "replace", "remove", "update", "merge", "conflict", "keep", "skip"
]

PARSERS: dict[str, Callable[[str], object]] = {
    ".py": lambda code: symtable(code, "the file", "exec"),  # parses, and builds no tree
    ".toml": tomllib.loads,
    ".json": json.loads,
    ".ipynb": json.loads,
    ".code-snippets": json.loads,
}


class Change(NamedTuple):
    status: Status
    path: Path
    backup: Path | None = None
    note: str = ""


@contextmanager
def tidy_on_kill() -> Iterator[None]:
    """A kill or a closed terminal ends Python on the spot. As an exception, it lets us tidy up."""

    def end(number: int, _: object) -> None:
        raise SystemExit(128 + number)

    kills = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    may_listen = threading.current_thread() is threading.main_thread()
    kills = [kill for kill in kills if may_listen and signal.getsignal(kill) == signal.SIG_DFL]
    for kill in kills:
        signal.signal(kill, end)
    try:
        yield
    finally:
        for kill in kills:
            signal.signal(kill, signal.SIG_DFL)


@tidy_on_kill()
def write_tree(
    root: Path, files: Mapping[str, Content], *, force: bool = False, dry_run: bool = False
) -> list[Change]:
    """Write files below `root`. A new folder appears whole or not at all."""
    planned = {inside(root, name): checked(name, files[name]) for name in sorted(files)}
    changes = _plan(planned, force=force, backup=True)
    if dry_run:
        return changes
    if root.exists():
        _apply(changes, planned)
        return changes
    real = root.resolve()
    try:
        with scratch_in(real.parent) as staging:
            staging.mkdir()
            for path, content in planned.items():
                _put(staging / path.relative_to(root), content)
            rename(staging, real)
    except OSError as error:
        if disk_failure(error):  # it names no file, or only a temporary one
            error.filename = str(root)
        raise
    return changes


@tidy_on_kill()
def write_file(
    path: Path, content: Content, *, force: bool = False, dry_run: bool = False, backup: bool = True
) -> Change:
    """Write one file in a single step. A link is followed, never replaced."""
    planned = {path: checked(path.name, content)}
    changes = _plan(planned, force=force, backup=backup)
    if not dry_run:
        _apply(changes, planned)
    return changes[0]


def remove_file(path: Path, *, dry_run: bool = False, backup: bool = False) -> Change:
    change = Change("remove", path, _backup_name(path) if backup else None)
    if not dry_run:
        if change.backup:
            shutil.copy2(path, change.backup)
        path.unlink()
    return change


def inside(root: Path, name: str) -> Path:
    path = root / name
    climbs = ".." in PurePosixPath(name).parts or PureWindowsPath(name).anchor or "\\" in name
    if climbs or not Path(os.path.realpath(path)).is_relative_to(os.path.realpath(root)):
        raise ScaffoldError(f"{path} leads outside {root}, so nothing was written.")
    return path


def checked(name: str, content: Content) -> bytes | Path:
    if not isinstance(content, str):
        return content
    if problem := syntax_problem(name, content):
        raise ScaffoldError(f"{name} would not be valid, so nothing was written: {problem}.")
    return content.encode()


def syntax_problem(name: str, text: str) -> str:
    """Why the text is not the Python, TOML or JSON that the file's name promises, or nothing."""
    if parse := PARSERS.get(PurePosixPath(name).suffix):
        try:
            parse(text)
        except (SyntaxError, ValueError, RecursionError) as error:
            return str(error)
    return ""


def check_room_for_file(path: Path) -> None:
    if not (parent := next(p for p in path.absolute().parents if p.exists())).is_dir():
        raise ScaffoldError(f"{parent} is a file, but a folder is needed there.")
    if path.exists() and not path.is_file():
        raise ScaffoldError(f"{path} is a folder or a device, but a file is needed there.")


def _plan(planned: Mapping[Path, bytes | Path], *, force: bool, backup: bool) -> list[Change]:
    changes = []
    for path, content in planned.items():
        check_room_for_file(path)
        if not path.exists():
            changes.append(Change("create", path))
        elif _same(path, content):
            changes.append(Change("identical", path))
        else:
            changes.append(Change("replace", path, _backup_name(path) if backup else None))
    if not force and (differing := [c.path for c in changes if c.status == "replace"]):
        more = f" and {len(differing) - 1} more" if len(differing) > 1 else ""
        raise ScaffoldError(
            f"Nothing was written, because it would replace {differing[0]}{more}. "
            "Choose another place, or add --force, which keeps the old content as a backup."
        )
    return changes


def _apply(changes: list[Change], planned: Mapping[Path, bytes | Path]) -> None:
    """Write every file beside its place first, so that a full disk replaces nothing."""
    staged = {c: _beside(c.path.resolve()) for c in changes if c.status != "identical"}
    new_folders = {folder for path in staged.values() for folder in path.parents}
    new_folders = {folder for folder in new_folders if not folder.exists()}
    try:
        for change, temporary in staged.items():
            _put(temporary, planned[change.path])
            if change.status == "replace":
                shutil.copymode(change.path, temporary)
            if change.backup:
                shutil.copy2(change.path, change.backup)
        for change, temporary in staged.items():
            rename(temporary, change.path.resolve())
    finally:
        for temporary in staged.values():
            temporary.unlink(missing_ok=True)
        for folder in sorted(new_folders, reverse=True):
            with suppress(OSError):  # only a failure leaves one empty
                folder.rmdir()


def _put(path: Path, content: bytes | Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, Path):
        shutil.copyfile(content, path)
    else:
        path.write_bytes(content)


def _same(path: Path, content: bytes | Path) -> bool:
    if isinstance(content, Path):
        return filecmp.cmp(path, content, shallow=False)
    return path.stat().st_size == len(content) and path.read_bytes() == content


def _beside(path: Path) -> Path:
    return path.with_name(f".scaffold-{os.urandom(6).hex()}.tmp")


def _backup_name(path: Path) -> Path:
    names = (path.with_name(f"{path.name}.bak{number or ''}") for number in count())
    return next(name for name in names if not os.path.lexists(name))
