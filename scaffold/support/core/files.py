"""Writes files so that a kill or a full disk leaves either the old one or the new one."""

import hashlib
import json
import os
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from .errors import InputError, disk_failure
from .leftovers import scratch_in


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives a temporary file to write, which then takes the place of `path` in one step."""
    path = path.resolve()  # a link is followed, not replaced
    if path.exists() and not path.is_file():
        yield path  # a device or a pipe cannot be swapped
        return
    try:
        with scratch_in(path.parent) as temporary:
            yield temporary
            rename(temporary, path)
    except Exception as error:
        if not (failure := disk_failure(error)):
            raise
        # The error of a write names no file, or only the temporary one.
        raise OSError(failure.errno, failure.strerror, str(path)) from None


def check_room(folder: Path, size: int, job: str) -> None:
    """Stop before a long job fills the disk."""
    folder.mkdir(parents=True, exist_ok=True)
    if size > shutil.disk_usage(folder).free:
        raise InputError(
            f"{job} takes {size / 1e6:,.1f} MB, and the disk of {folder} has less room than that."
        )


def rename(source: Path, target: Path) -> None:
    """On Windows, a virus scanner or OneDrive can hold a new file for a moment."""
    for pause in (0.05, 0.1, 0.2, 0.4, 0.8):
        with suppress(PermissionError):
            source.replace(target)
            return
        time.sleep(pause)
    source.replace(target)


def readable(text: str) -> str:
    """Under an ASCII locale, Python escapes the bytes of a name in Chinese. This decodes them."""
    return text.encode("utf-8", "surrogateescape").decode("utf-8", "replace")


def as_path(text: str) -> Path:
    """The path that a UTF-8 file such as config.toml means, also under an ASCII locale."""
    if sys.getfilesystemencoding() == "ascii":
        text = os.fsdecode(text.encode("utf-8", "surrogateescape"))
    return Path(text).expanduser()


def write_text(path: Path, text: str) -> None:
    with replacing(path) as temporary:
        temporary.write_text(readable(text), encoding="utf-8")


def write_json(path: Path, content: Any) -> None:
    write_text(path, json.dumps(content, indent=2, default=plain) + "\n")


def plain(value: Any) -> Any:
    """NumPy's numbers and arrays become Python's, and whatever else becomes text."""
    return value.tolist() if hasattr(value, "tolist") else str(value)


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
