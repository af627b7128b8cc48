"""Gives every handed-in file a row: its grade, or the reason why it has none."""

import warnings
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from scaffold.catalog import Catalog
from scaffold.errors import ScaffoldError
from scaffold.grading.differences import Version, differences, usual_version, version_of
from scaffold.grading.grades import Grade, grade
from scaffold.grading.handins import HandIn
from scaffold.grading.students import Student
from scaffold.grading.submissions import Submission, read_submission
from scaffold.lessons.build import lesson_cells
from scaffold.lessons.stamp import Stamp
from scaffold.lessons.template import Template


@dataclass(frozen=True)
class Row:
    file: HandIn
    grade: Grade | None = None
    reason: str = ""
    """Why there is no grade."""
    notes: Sequence[str] = ()
    """How it differs from what the class was given."""
    counts: bool = False
    """It was graded, and it is the class's lesson."""


class Roll:
    """A class's files, and what the class was given."""

    def __init__(self, catalog: Catalog, files: Sequence[HandIn]) -> None:
        self._catalog, self._files = catalog, files
        self._versions: dict[Path, Version] = {}
        with warnings.catch_warnings(action="ignore"):  # Python warns about what it parses
            for file in files:
                with suppress(ScaffoldError):  # grading meets it again, and reports it
                    if not file.problem:
                        self._versions[file.path] = version_of(read_submission(file.path))

    def commonest_lessons(self) -> list[str]:
        """The lesson that most students handed in; or several, in a tie."""
        lessons = [f for f in self._files if f.path in self._versions]
        pairs = dict.fromkeys((f.student, self._versions[f.path].stamp.name) for f in lessons)
        students = Counter(name for _, name in pairs)
        return [name for name in students if students[name] == max(students.values())]

    def given(self, lesson: str) -> Version:
        """The class's usual version. Simulated data is compared with the lesson itself."""
        versions = [v for v in self._versions.values() if v.stamp.name == lesson]
        if not versions:
            return Version(Stamp(lesson), {})
        usual = usual_version(versions)
        stamp = usual.stamp
        if stamp.data == "example":
            with suppress(ScaffoldError):
                entry = self._catalog.get(lesson, "lesson")
                template = Template(self._catalog, entry, stamp.lang)
                if template.edition == stamp.edition:
                    cells = [c.text for c in lesson_cells(template, stamp.seed) if not c.markdown]
                    return version_of(Submission(stamp, cells, []))
        return usual

    def rows(self, given: Version, timeout: float) -> Iterator[Row]:
        """Grade the files. Each row comes as soon as it is known."""
        yield from (Row(file, reason=file.problem) for file in self._files if file.problem)
        files = {file.path: file for file in self._files if not file.problem}
        for outcome in grade(self._catalog, list(files), timeout):
            file = files[outcome.file]
            if isinstance(outcome, Grade):
                notes = differences(self._versions[file.path], given)
                yield Row(file, outcome, notes=notes, counts=outcome.lesson == given.stamp.name)
            else:
                yield Row(file, reason=outcome.reason)


def by_student(rows: Iterable[Row]) -> dict[Student, list[Row]]:
    students = defaultdict(list)
    for row in rows:
        students[row.file.student].append(row)
    return dict(students)


def share(grade: Grade) -> float:
    return grade.score / grade.max_score if grade.max_score else 0


def best(rows: Iterable[Row]) -> Row | None:
    """The file that gives a student's grade."""
    shares = [(share(r.grade), r) for r in rows if r.counts and r.grade and r.grade.max_score]
    return max(shares, key=lambda pair: pair[0])[1] if shares else None


def all_passed(rows: Sequence[Row]) -> bool:
    """Every student has a graded file, and every step of every graded file passed."""
    has_grade = (any(row.grade for row in own) for own in by_student(rows).values())
    return all(has_grade) and all(row.grade.complete for row in rows if row.grade)
