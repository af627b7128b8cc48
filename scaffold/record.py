"""What a project remembers of its making: the answers, and the files as they were given."""

import hashlib
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any, Self

from scaffold.errors import ScaffoldError
from scaffold.output import Content

RECORD = ".scaffold.json"
FORMAT = 1
MAX_TEXT_BYTES = 1_000_000
USERS_FOLDERS = ("data", "runs")

Lines = list[str]
Original = Lines | str
"""The lines of a text file, or the checksum of any other."""


@dataclass(frozen=True)
class Record:
    version: str
    template: str
    own_templates: bool
    project: str
    data: dict[str, Any]
    """What was learnt from the data, so that it need not be read again."""
    settings: dict[str, str]
    """The --set values, as they were typed."""
    files: dict[str, Original]

    def to_bytes(self) -> bytes:
        return json.dumps({"format": FORMAT, **vars(self)}, indent=1).encode() + b"\n"

    @classmethod
    def parse(cls, content: bytes, path: Path) -> Self:
        try:
            fields = json.loads(content)
            if fields.pop("format") != FORMAT:
                raise ScaffoldError(f"{path} has a format that needs a newer scaffold.")
            record = cls(**fields)
            if not all(isinstance(file, list | str) for file in record.files.values()):
                raise ValueError("a file has neither lines nor a checksum")
        except (ValueError, TypeError, KeyError, AttributeError) as error:
            raise ScaffoldError(
                f"{path} is damaged ({error}). Restore it from git or a backup."
            ) from None
        return record


def originals(files: Mapping[str, Content]) -> dict[str, Original]:
    return {name: original(as_bytes(files[name])) for name in sorted(files) if is_updated(name)}


def is_updated(name: str) -> bool:
    """Whatever lies in data/ or runs/ is the user's, even if a template put it there."""
    top_folder = PurePosixPath(name).as_posix().partition("/")[0]
    return name != RECORD and top_folder.lower() not in USERS_FOLDERS


def original(content: bytes) -> Original:
    """Editors and git change line endings and byte order marks, so those do not count."""
    if len(content) > MAX_TEXT_BYTES or b"\0" in content:
        return checksum(content)
    try:
        text = content.decode("utf-8-sig").replace("\r\n", "\n")
    except UnicodeDecodeError:
        return checksum(content)
    if text and not text.endswith("\n"):
        text += "\n"
    return re.findall(r".*\n", text)


def checksum(content: bytes) -> str:
    return f"sha256:{hashlib.sha256(content).hexdigest()}"


def as_bytes(content: Content) -> bytes:
    if isinstance(content, Path):
        return content.read_bytes()
    return content.encode() if isinstance(content, str) else content
