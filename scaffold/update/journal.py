"""Changes several files of a project, all or none.

The new files and copies of the old ones are written to a folder of their own first. Then each is
renamed into place, and the record last: that rename commits the update. An error before it undoes
the others. After a kill, the folder shows which files were changed.
"""

import json
import os
import shutil
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from scaffold.errors import ScaffoldError
from scaffold.output import check_room_for_file, inside, tidy_on_kill
from scaffold.record import RECORD, checksum, is_updated
from scaffold.support.core.files import rename

FOLDER = ".scaffold-update"


class Write(NamedTuple):
    """A file's content before and after. None means that there is no such file."""

    name: str
    before: bytes | None
    after: bytes | None


class Journal:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.index = self._place(f"{FOLDER}/index.json")
        self.folder = self.index.parent
        self.old = self.folder / "old"
        self.new = self.folder / "new"
        self.new_record = self.new / RECORD

    def check(self, writes: list[Write]) -> None:
        for write in writes:
            self._place(write.name)
            if not is_updated(write.name):
                raise ScaffoldError(f"{RECORD} lists {write.name}, which an update never changes.")

    @tidy_on_kill()
    def commit(self, writes: list[Write]) -> None:
        """The last of the writes is the record's."""
        try:
            self._prepare(writes)
            for name, _, after in writes:
                if after is None:
                    (self.root / name).unlink()
                else:
                    (self.root / name).parent.mkdir(parents=True, exist_ok=True)
                    rename(self.new / name, self.root / name)
        except BaseException:
            self._undo()
            self._close()
            raise
        self._close()

    def done(self) -> list[str]:
        """The files that an update has changed without having reached its commit."""
        before = self._read_index()
        if not before or not self.new_record.exists() or self._state(RECORD) != before[RECORD]:
            return []
        moved = [name for name in before if not (self.new / name).exists()]
        return [name for name in moved if self._state(name) != before[name]]

    def settle(self, record: bytes) -> None:
        """Close what a killed update left, with a record that is true of the files as they are."""
        if self.done():
            _write_to_disk(self.folder / RECORD, record)
            rename(self.folder / RECORD, self.root / RECORD)
        self._close()

    def _prepare(self, writes: list[Write]) -> None:
        for name, before, after in writes:
            for folder, content in ((self.old, before), (self.new, after)):
                if content is not None:
                    _write_to_disk(folder / name, content)
                    with suppress(FileNotFoundError):  # a new file has no mode to keep
                        shutil.copymode(self._place(name), folder / name)
        index = {name: _checksum(before) for name, before, _ in writes}
        draft = self.index.with_suffix(".tmp")
        _write_to_disk(draft, json.dumps(index).encode())
        for name, before, _ in writes:
            if read_file(self.root / name) != before:
                raise ScaffoldError(f"{self.root / name} was saved just now. Update again.")
        rename(draft, self.index)

    def _undo(self) -> None:
        for name in self.done():
            if (self.old / name).exists():
                rename(self.old / name, self.root / name)
            else:
                (self.root / name).unlink()

    def _close(self) -> None:
        for name in self._read_index():
            if not self._place(name).exists():
                for folder in PurePosixPath(name).parents[:-1]:
                    _remove_if_empty(self.root / folder)
        self.index.unlink(missing_ok=True)  # first, or a deleted new file would seem to be done
        shutil.rmtree(self.folder, ignore_errors=True)

    def _read_index(self) -> dict[str, str | None]:
        """The checksum that each file had before the update."""
        index: dict[str, str | None] = json.loads(read_file(self.index) or "{}")
        return index

    def _state(self, name: str) -> str | None:
        return _checksum(read_file(self.root / name))

    def _place(self, name: str) -> Path:
        path = inside(self.root, name)
        if path.resolve() != self.root.resolve() / name:
            raise ScaffoldError(
                f"{path} is reached through a link, so nothing was changed. "
                "Put a copy in the link's place."
            )
        check_room_for_file(path)
        return path


def read_file(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() else None


def _checksum(content: bytes | None) -> str | None:
    return None if content is None else checksum(content)


def _write_to_disk(path: Path, content: bytes) -> None:
    """Without fsync, a power cut soon after the rename could leave an empty file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):  # it is gone already, or it holds other files
        if os.listdir(folder) == ["__pycache__"]:
            shutil.rmtree(folder / "__pycache__")
        folder.rmdir()
