"""Reads a zip of images, within limits, and writes nothing outside the folder it is given."""

import hashlib
import shutil
import stat
import zipfile
from pathlib import Path
from typing import Self

from ..core.archives import DAMAGE, Allowance, TooLarge
from ..core.files import check_room
from ..core.leftovers import scratch_in
from .errors import ImageError
from .files import MAX_DEPTH, is_litter

MAX_FILES = 1_000_000
MAX_BYTES = 100_000_000_000  # unpacked
BY_HAND = "Unpack it yourself, and use the folder."


class Archive:
    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            self.zip = zipfile.ZipFile(path, metadata_encoding="utf-8")
        except UnicodeDecodeError:
            raise ImageError(f"The names in {path.name} are not UTF-8. {BY_HAND}") from None
        except (OSError, zipfile.BadZipFile, NotImplementedError) as error:
            raise ImageError(f"Cannot read {path}: {error}. Download it again.") from None
        try:
            self.members = self._members()
        except ImageError:
            self.zip.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.zip.close()

    def _members(self) -> dict[str, zipfile.ZipInfo]:
        allowance = Allowance(MAX_BYTES, BY_HAND, MAX_FILES)
        try:
            allowance.spend(self.zip.infolist())
        except TooLarge as error:
            raise ImageError(f"{self.path.name}: {error}") from None
        self.size = allowance.size
        members = {}
        for member in self.zip.infolist():
            written = member.filename.replace("\\", "/")  # as some Windows programs write it
            parts = [part for part in written.split("/") if part not in ("", ".")]
            if written.startswith("/") or ".." in parts or ":" in written or parts[MAX_DEPTH:]:
                raise ImageError(f"{self.path.name} holds the unsafe path {written!r}. {BY_HAND}")
            is_link = stat.S_ISLNK(member.external_attr >> 16)
            if not parts or written.endswith("/") or is_link or any(map(is_litter, parts)):
                continue
            if member.flag_bits & 1:
                raise ImageError(f"{self.path.name} needs a password. {BY_HAND}")
            name = "/".join(parts)
            if name in members:
                raise ImageError(f"{self.path.name} holds {name} twice. {BY_HAND}")
            members[name] = member
        return dict(sorted(members.items(), key=lambda item: item[0].split("/")))

    def extract(self, name: str, folder: Path) -> Path:
        file = folder / name
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            # "x", because Windows and macOS take A.jpg and a.jpg for one file.
            with self.zip.open(self.members[name]) as packed, file.open("xb") as out:
                shutil.copyfileobj(packed, out)
        except OSError as error:
            job = f"unpack {name} from {self.path} in {folder.parent}"
            raise ImageError(f"Cannot {job}: {error.strerror or error}.") from None
        except DAMAGE as error:
            raise ImageError(f"Cannot read {name} in {self.path}: {error}. {BY_HAND}") from None
        return file


def unpacked(path: Path, parent: Path) -> Path:
    """The folder in `parent` that holds the zip's files. It appears whole or not at all."""
    with Archive(path) as archive:
        contents = [(name, member.CRC) for name, member in archive.members.items()]
        folder = parent / f"unpacked-{hashlib.sha256(repr(contents).encode()).hexdigest()[:8]}"
        if folder.is_dir():
            return folder
        check_room(parent, archive.size, f"Unpacking {path.name}")
        with scratch_in(parent) as partial:
            partial.mkdir()
            for name in archive.members:
                archive.extract(name, partial)
            try:
                partial.rename(folder)
            except OSError:
                if not folder.is_dir():  # otherwise another process was quicker
                    raise
    return folder
