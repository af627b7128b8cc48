"""Writes files so that a kill or a full disk leaves either the old one or the new one."""

import hashlib
import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives a temporary file to write, which then takes the place of `path` in one step."""
    path = path.resolve()  # a link is followed, not replaced
    if path.exists() and not path.is_file():
        yield path  # a device or a pipe cannot be swapped
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        yield temporary
        rename(temporary, path)
    finally:
        temporary.unlink(missing_ok=True)


def rename(source: Path, target: Path) -> None:
    """On Windows, a virus scanner or OneDrive can hold a new file for a moment."""
    for pause in (0.05, 0.1, 0.2, 0.4, 0.8):
        with suppress(PermissionError):
            source.replace(target)
            return
        time.sleep(pause)
    source.replace(target)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as temporary:
        temporary.write_text(text, encoding="utf-8", errors="replace")


def write_json(path: Path, content: Any) -> None:
    write_text(path, json.dumps(content, indent=2, default=plain) + "\n")


def plain(value: Any) -> Any:
    """NumPy's numbers and arrays become Python's, and whatever else becomes text."""
    return value.tolist() if hasattr(value, "tolist") else str(value)


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
