"""Fills in a copy of a Canvas gradebook or a Moodle grading worksheet, and changes nothing else."""

import codecs
import csv
import io
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from scaffold.errors import ScaffoldError
from scaffold.grading.roll import Row, best, share
from scaffold.support.core.spelling import suggest

MAX_BYTES = 20_000_000
NUMBER = re.compile(r"\d+(?:[.,]\d+)?")
ASSIGNMENT = re.compile(r"(.*) \(\d+\)", re.DOTALL)
PARTICIPANT = re.compile(r"\D+(\d+)")
"""Moodle's "Participant 12345", in any language."""
DOWNLOAD = "Give Canvas's gradebook export or Moodle's grading worksheet, as it was downloaded."


class Gradebook:
    """The teacher's download, and where one assignment's grades go in it."""

    def __init__(self, path: Path, column: str | None = None) -> None:
        self._name = path.name
        self._read(path)
        header, *self._body = [cells for cells in self._lines if "".join(cells).strip()] or [[]]
        self._header = [title.strip() for title in header]
        for cells in self._body:
            cells.extend([""] * (len(self._header) - len(cells)))
        self._students: dict[str, list[list[str]]] = defaultdict(list)
        if "ID" in self._header[1:3]:
            self._system, (self._column, points) = "Canvas", self._canvas(column)
        elif self._body and all(PARTICIPANT.fullmatch(cells[0]) for cells in self._body):
            self._system, (self._column, points) = "Moodle", self._moodle(column)
        else:
            raise ScaffoldError(f"{self._name} does not start as a gradebook does. {DOWNLOAD}")
        self._title, self._mark = self._header[self._column], "," if "," in points else "."
        self._points = float(points.replace(",", ".")) if NUMBER.fullmatch(points) else 0
        if not self._points:
            raise ScaffoldError(
                f"{self._name} gives no points for {self._title!r}. Give the assignment points "
                f"in {self._system}, then download it again."
            )

    def fill(self, rows: Sequence[Row]) -> tuple[bytes, list[str]]:
        """The filled-in copy, and what the teacher should know before uploading it."""
        files: dict[str, list[Row]] = defaultdict(list)
        strangers = {}
        for row in rows:
            student = row.file.student
            if student.system == self._system and student.id in self._students:
                files[student.id].append(row)
            else:
                strangers[student] = f"{student} matches nobody in {self._name}."
        if not files:
            raise ScaffoldError(
                f"No file belongs to a student in {self._name}. Check the zip that "
                f"{self._system} made for this assignment, without renaming its files."
            )
        remarks, filled = [], 0
        for number, own in files.items():
            student, chosen = own[0].file.student, best(own)
            old = self._students[number][0][self._column].strip()
            if not chosen or not chosen.grade:
                state = f"keeps {old}" if old else "is left blank"
                remarks.append(f"{student} {state}: no file of the class's lesson was graded.")
            elif old.upper() == "EX":
                remarks.append(f"{student} stays excused.")
            else:
                new = f"{share(chosen.grade) * self._points:.2f}".replace(".", self._mark)
                for cells in self._students[number]:
                    cells[self._column] = new
                filled += 1
                if old not in ("", "-", new):
                    remarks.append(f"{student} had {old}, and now has {new}.")
        if absent := len(self._students) - len(files):
            remarks.append(f"{absent} handed in nothing.")
        summary = (
            f"{self._title}: {filled} of {len(self._students)} students got a grade, "
            f"out of {self._points:g}."
        )
        return self._written(), [summary, *remarks, *strangers.values()]

    def _canvas(self, wanted: str | None) -> tuple[int, str]:
        ids = self._header.index("ID")
        for cells in self._body:
            if cells[ids].strip():
                self._students[cells[ids].strip()].append(cells)
        titles = {n: m[1] for n, h in enumerate(self._header) if (m := ASSIGNMENT.fullmatch(h))}
        if not titles:
            raise ScaffoldError(
                f"{self._name} has no assignment. Create it in Canvas, then export again."
            )
        column = self._chosen(titles, wanted)
        # "Points Possible" may be translated, and a row about posting grades may stand above it.
        points = [cells[column].strip() for cells in self._body if not cells[ids].strip()]
        return column, next(filter(NUMBER.fullmatch, points), "")

    def _moodle(self, wanted: str | None) -> tuple[int, str]:
        """The titles are in the teacher's language, but the maximum always follows the grade."""
        for cells in self._body:
            self._students[PARTICIPANT.sub(r"\1", cells[0])].append(cells)
        columns = [{cells[n].strip() for cells in self._body} for n in range(len(self._header))]
        graded = [
            n
            for n, (grades, maximum) in enumerate(zip(columns, columns[1:], strict=False))
            if len(maximum) == 1
            and all(NUMBER.fullmatch(cell) for cell in [*maximum, *grades - {"", "-"}])
        ]
        if not graded:
            raise ScaffoldError(
                f"{self._name} has no column of grades with its maximum beside it. If the "
                "assignment uses a scale, give it points in Moodle and download it again."
            )
        titles = {n: self._header[n] for n in graded}
        english = [n for n in graded if titles[n] == "Grade"]
        column = self._chosen(titles, wanted) if wanted else (english or graded)[-1]
        return column, next(iter(columns[column + 1]))

    def _chosen(self, titles: dict[int, str], wanted: str | None) -> int:
        found = [
            n
            for n, title in titles.items()
            if not wanted
            or wanted.strip().casefold() in (title.casefold(), self._header[n].casefold())
        ]
        if len(found) == 1:
            return found[0]
        if found:
            choices = ", ".join(repr(self._header[n]) for n in found)
            raise ScaffoldError(f"Name the assignment with --column. {self._name} has {choices}.")
        advice = suggest(wanted or "", titles.values())
        raise ScaffoldError(f"{self._name} has no assignment {wanted!r}. {advice}")

    def _read(self, path: Path) -> None:
        if path.stat().st_size > MAX_BYTES:
            raise ScaffoldError(f"{self._name} is over {MAX_BYTES // 10**6} MB. {DOWNLOAD}")
        data = path.read_bytes()
        self._encoding = "utf-8-sig" if data.startswith(codecs.BOM_UTF8) else "utf-8"
        try:
            text = data.decode(self._encoding)
            # Both systems let a teacher choose the separator, and it ends the first title.
            found = re.search(r"[,;\t]", text)
            self._separator = found[0] if found else ","
            lines = io.StringIO(text, newline="")
            csv.field_size_limit(MAX_BYTES)  # Moodle includes the text that students typed
            self._lines = list(csv.reader(lines, delimiter=self._separator, strict=True))
        except UnicodeDecodeError:
            raise ScaffoldError(f"{self._name} is not a CSV file in UTF-8. {DOWNLOAD}") from None
        except csv.Error as error:
            raise ScaffoldError(f"{self._name} is damaged ({error}). {DOWNLOAD}") from None

    def _written(self) -> bytes:
        text = io.StringIO()
        csv.writer(text, delimiter=self._separator).writerows(self._lines)
        return text.getvalue().encode(self._encoding)
