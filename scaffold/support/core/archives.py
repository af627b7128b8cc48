"""Keeps what a zip unpacks to within limits."""

import lzma
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import dataclass

from .errors import InputError

DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError)
"""What reading a damaged or encrypted archive raises."""


class TooLarge(InputError):
    """An archive is past a limit."""


@dataclass
class Allowance:
    """How much may be unpacked. Several zips can share one allowance."""

    most_bytes: int
    advice: str
    most_files: int = 1_000_000
    size: int = 0
    files: int = 0

    def spend(self, members: Sequence[zipfile.ZipInfo]) -> None:
        """zipfile never unpacks more than a member declares, so the declared sizes are a bound."""
        self.add(sum(member.file_size for member in members), len(members))

    def add(self, size: int, files: int = 0) -> None:
        if self.size + size > self.most_bytes or self.files + files > self.most_files:
            raise TooLarge(
                f"it unpacks past the limit of {self.most_files:,} files or "
                f"{self.most_bytes // 10**6:,} MB. {self.advice}"
            )
        self.size += size
        self.files += files
