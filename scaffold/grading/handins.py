"""Finds every file that was handed in: in folders, in zips, and in the zips inside those."""

import os
import re
import zipfile
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count, islice
from pathlib import Path, PurePosixPath

from scaffold.errors import ScaffoldError
from scaffold.grading.students import Student, are_canvas_names, named_by
from scaffold.support.core.archives import DAMAGE, Allowance, TooLarge

MAX_FILES = 5_000
MAX_UNPACKED = 2_000_000_000
MAX_STUDENT_FILES = 500
MAX_STUDENT_UNPACKED = 200_000_000
MAX_STUDENT_ZIPS = 2
"""How deep a student's own zips may lie in one another."""
LITTER = ("__pycache__", "__MACOSX", "Thumbs.db", "desktop.ini", "site-packages")
DAMAGED = (*DAMAGE, ValueError)


@dataclass(frozen=True)
class HandIn:
    name: str
    """As the teacher would find it, such as `class.zip/work.zip/lesson.ipynb`."""
    path: Path
    student: Student
    problem: str = ""
    """Why it could not be unpacked."""


def find_handins(
    paths: Sequence[Path], scratch: Path, leave_out: Collection[Path] = ()
) -> list[HandIn]:
    """Each file once. Zips are unpacked into `scratch`, under names that we choose."""
    unpacker, seen = _Unpacker(scratch), {os.path.abspath(path) for path in leave_out}
    files = (pair for path in paths for pair in _below(path, seen))
    found = (handin for file, top in files for handin in unpacker.handins(file, top))
    handins = list(islice(found, MAX_FILES + 1))
    if len(handins) > MAX_FILES:
        raise ScaffoldError(f"That is over {MAX_FILES:,} files. Check one class at a time.")
    if are_canvas_names(handin.student for handin in handins):
        return [_merged(handin) for handin in handins]
    return handins


def _merged(handin: HandIn) -> HandIn:
    """The files of one Canvas ID in one folder are one student's."""
    folder = handin.student.file.rpartition("/")[0]
    return replace(handin, student=handin.student._replace(file=folder))


def _below(top: Path, seen: set[str]) -> Iterator[tuple[Path, Path]]:
    def is_new(path: Path) -> bool:
        known = os.path.abspath(path) in seen
        seen.add(os.path.abspath(path))
        return not known

    if not top.is_dir() and is_new(top):
        yield top, top
    for parent, folders, files in os.walk(top):
        folders[:] = [f for f in sorted(folders) if _is_work(f) and is_new(Path(parent, f))]
        for name in sorted(files):
            if _is_work(name) and is_new(file := Path(parent, name)):
                yield file, top


def _is_work(name: str) -> bool:
    hidden = name.startswith(".") and name not in (".", "..", ".ipynb") and not named_by(name)
    return not hidden and name not in LITTER


def _is_zip(handin: HandIn) -> bool:
    return not handin.problem and handin.path.suffix.lower() == ".zip" and handin.path.is_file()


class _Unpacker:
    def __init__(self, scratch: Path) -> None:
        self._scratch, self._numbers = scratch, count()
        self._all = Allowance(MAX_UNPACKED, "Check one class at a time.", MAX_FILES)

    def handins(self, file: Path, top: Path) -> Iterator[HandIn]:
        """A zip that the teacher names is a class's. Any other is one student's."""
        label = file.name if file == top else file.relative_to(top).as_posix()
        student = named_by(label) or named_by(f"{file.parent.name}/") or Student(label)
        handin = HandIn(str(file), file, student)
        is_class = file == top and _is_zip(handin)
        for member in self._members(handin) if is_class else [handin]:
            advice = "Ask for the lesson alone. If it is a class's zip, name it in the command."
            allowance = Allowance(MAX_STUDENT_UNPACKED, advice, MAX_STUDENT_FILES)
            yield from self._students_files(member, allowance, MAX_STUDENT_ZIPS)

    def _students_files(self, handin: HandIn, own: Allowance, depth: int) -> Iterator[HandIn]:
        if not _is_zip(handin):
            yield handin
        elif depth == 0:
            yield replace(handin, problem="it is a zip inside too many zips. Unpack it.")
        else:
            for member in self._members(handin, own):
                yield from self._students_files(member, own, depth - 1)

    def _members(self, handin: HandIn, own: Allowance | None = None) -> list[HandIn]:
        """A zip's files; or the zip itself, with the reason why it stays closed."""
        try:
            with zipfile.ZipFile(handin.path) as archive:
                entries = [entry for entry in archive.infolist() if _is_file(entry)]
                if not entries:
                    raise ScaffoldError("this zip is empty. Ask for it again.")
                for allowance in filter(None, (own, self._all)):
                    allowance.spend(entries)
                entries.sort(key=_name)
                return [self._member(archive, entry, handin, not own) for entry in entries]
        except (ScaffoldError, TooLarge) as error:
            return [replace(handin, problem=str(error))]
        except DAMAGED:
            return [replace(handin, problem="this zip is damaged. Ask for it again.")]
        except OSError as error:
            return [replace(handin, problem=f"it cannot be unpacked: {error.strerror}.")]

    def _member(
        self, archive: zipfile.ZipFile, entry: zipfile.ZipInfo, parent: HandIn, of_class: bool
    ) -> HandIn:
        name, student = _name(entry), parent.student
        if of_class:
            student = named_by(name) or (student if student.system else Student(name))
        suffix = PurePosixPath(name).suffix
        suffix = suffix if re.fullmatch(r"\.[A-Za-z0-9]{1,9}", suffix) else ""
        path = self._scratch / f"{next(self._numbers)}{suffix}"
        return HandIn(f"{parent.name}/{name}", path, student, _copy(archive, entry, path))


def _name(entry: zipfile.ZipInfo) -> str:
    return entry.filename.replace("\\", "/")


def _is_file(entry: zipfile.ZipInfo) -> bool:
    return not _name(entry).endswith("/") and all(map(_is_work, _name(entry).split("/")))


def _copy(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, path: Path) -> str:
    """Unpack one file, and say what prevented it. zipfile stops at the declared size."""
    if entry.flag_bits & 1:
        return "its zip has a password. Ask for it without one."
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        return "its zip uses an unusual compression. Unpack it, and check that."
    try:
        with archive.open(entry) as packed, path.open("wb") as file:
            while chunk := packed.read(2**20):
                file.write(chunk)
    except DAMAGED:
        return "it is damaged inside its zip. Ask for it again."
    return ""
