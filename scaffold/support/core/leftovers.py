"""Temporary files and new run folders, and clearing those whose process was killed.

Their process holds a lock, which the system releases however the process ends. So a lock that is
free marks a leftover, and whatever has no lock beside it is not ours to remove.
"""

import os
import shutil
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from .errors import InputError

RUN_LOCK = "lock"
REMADE = {"backbone", "__pycache__"}  # folders in a run that hold nothing of its own
# Locks are used again, by folder and process. Python ignores a Ctrl-C that comes while a FileLock
# is being destroyed, and a training would destroy two in every epoch.
SPARE_LOCKS: defaultdict[tuple[Path, int], list[BaseFileLock]] = defaultdict(list)


@contextmanager
def scratch_in(folder: Path) -> Iterator[Path]:
    """A free name for a file or a folder. Whatever still has it at the end is removed."""
    folder.mkdir(parents=True, exist_ok=True)
    clear_scratch(folder)
    spare = SPARE_LOCKS[folder.resolve(), os.getpid()]
    try:
        held = spare.pop()
    except IndexError:
        held = FileLock(folder.resolve() / f".scaffold-{os.urandom(6).hex()}.lock")
    lock = Path(held.lock_file)
    try:
        with held:
            yield lock.with_suffix(".tmp")
    finally:
        remove_scratch(lock)
        spare.append(held)


def clear_scratch(folder: Path) -> None:
    for lock in folder.glob(f".scaffold-{'[0-9a-f]' * 12}.lock"):
        if is_free(lock):
            remove_scratch(lock)


def remove_scratch(lock: Path) -> None:
    """The lock goes last, so that a failure here is made good the next time."""
    scratch = lock.with_suffix(".tmp")
    with suppress(OSError):
        if scratch.is_dir():
            shutil.rmtree(scratch)
        scratch.unlink(missing_ok=True)
        lock.unlink()


def is_free(lock: Path) -> bool:
    try:
        with FileLock(lock, timeout=0):
            return True
    except OSError:  # it is held, or it belongs to another user
        return False


@contextmanager
def run_locked(folder: Path) -> Iterator[None]:
    try:
        held = FileLock(folder / RUN_LOCK, timeout=0).acquire()
    except Timeout:
        message = f"{folder} is already in use: another train.py is running there."
        raise InputError(message) from None
    with held:
        yield


def clear_empty_run(folder: Path, code: Collection[str]) -> None:
    """Remove a run's folder if it was killed while it held only its copy of the project's code."""
    with suppress(OSError):
        # A run takes its lock before it copies the code.
        if not (folder / RUN_LOCK).is_file() or not any((folder / name).exists() for name in code):
            return
        clear_scratch(folder)
        files = (path.relative_to(folder) for path in folder.rglob("*") if not path.is_dir())
        known = {*code, RUN_LOCK}
        only_copies = all(file.as_posix() in known or REMADE & {*file.parts} for file in files)
        if only_copies and is_free(folder / RUN_LOCK):
            shutil.rmtree(folder)
