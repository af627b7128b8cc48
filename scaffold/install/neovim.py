"""Makes Neovim start the server, through one file of our own in its plugin folder."""

import zlib
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path

from scaffold.output import Change, remove_file, write_file

CHECKSUM = b"-- checksum: "
"""Starts the last line, by which an edited file is told from ours."""


def connect(path: Path, command: Sequence[str], *, dry_run: bool) -> list[Change]:
    script = files("scaffold.install").joinpath("plugin.lua").read_text(encoding="utf-8")
    script = script.replace("COMMAND", ", ".join(map(_lua_string, command)))
    content = _sealed(script.encode(errors="surrogateescape"))
    return [write_file(path, content, force=True, dry_run=dry_run, backup=_edited(path))]


def disconnect(path: Path, *, dry_run: bool) -> list[Change]:
    return [remove_file(path, dry_run=dry_run, backup=_edited(path))] if path.is_file() else []


def _lua_string(text: str) -> str:
    escaped = (f"\\{ord(char):03}" if char in '\\"' or char < " " else char for char in text)
    return f'"{"".join(escaped)}"'


def _sealed(script: bytes) -> bytes:
    return b"%s%s%08x\n" % (script, CHECKSUM, zlib.crc32(script))


def _edited(path: Path) -> bool:
    if not path.is_file():
        return False
    content = path.read_bytes()
    return content != _sealed(content.rpartition(CHECKSUM)[0])
