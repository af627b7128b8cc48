"""A web page for each student, which holds nothing about anyone else."""

import re
from collections.abc import Iterator, Sequence
from html import escape
from itertools import count
from pathlib import PurePath

from scaffold.grading.grades import Grade
from scaffold.grading.roll import Row, best, by_student
from scaffold.grading.students import Student
from scaffold.output import Files

MARKS = {"passed": "✓", "failed": "✗", "timeout": "✗", "not_attempted": "○"}
DEVICES = re.compile(r"con|prn|aux|nul|com\d|lpt\d", re.IGNORECASE)
"""Windows allows no file of these names."""
PAGE = """\
<!doctype html>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{title}</title>
<style>
body {{ font: 16px/1.5 system-ui, sans-serif; max-width: 46em; margin: 2em auto; padding: 0 1em }}
h1, h2, p, td {{ overflow-wrap: anywhere }}
table {{ border-collapse: collapse; width: 100% }}
td {{ border-top: 1px solid #ddd; padding: .5em; vertical-align: top }}
td:last-child {{ white-space: nowrap; text-align: end }}
.passed td:first-child {{ color: #1d7a41 }}
.failed td:first-child, .timeout td:first-child, .note {{ color: #b8390a }}
blockquote {{ white-space: pre-wrap; background: #f4f4f4; margin: 0; padding: .7em }}
</style>
<h1 dir="auto">{title}</h1>
{body}
"""


def pages(rows: Sequence[Row]) -> Files:
    files, taken = Files(), set()
    for student, own in by_student(rows).items():
        first = best(own)
        sections = (_section(row) for row in sorted(own, key=lambda row: row is not first))
        page = PAGE.format(title=escape(student.name or student.id), body="\n".join(sections))
        name = next(name for name in _file_names(student) if name.casefold() not in taken)
        taken.add(name.casefold())
        files[name] = page.encode(errors="backslashreplace")
    return files


def _file_names(student: Student) -> Iterator[str]:
    name = f"{student.name[:50]} {student.id} {student.file}" if student.system else student.name
    name = re.sub(r"\.\w+$", "", name)[:60]
    stem = re.sub(r"[^\w-]+", "_", name).strip("_-") or "student"
    stem += "_" * bool(DEVICES.fullmatch(stem))
    yield f"{stem}.html"
    yield from (f"{stem}-{number}.html" for number in count(2))


def _section(row: Row) -> str:
    notes = row.notes if row.grade else [f"Not graded: {row.reason}"]
    lines = [
        f"<h2>{escape(PurePath(row.file.name).name)}</h2>",
        *(f'<p class="note">{escape(note)}</p>' for note in notes),
    ]
    return "\n".join([*lines, *(_results(row.grade) if row.grade else ())])


def _results(grade: Grade) -> Iterator[str]:
    yield f'<section lang="{escape(grade.stamp.lang)}" dir="auto">'  # as its first title runs
    yield "<table>"
    for step in grade.steps:
        yield (
            f'<tr class="{escape(step["status"])}"><td>{MARKS.get(step["status"], "…")}'
            f"<td><b>{_prose(step['title'])}</b><br>{_prose(step['message'])}"
            f"<td>{_points(step['points'], step['max_points'])}"
        )
    yield f"<tr><td><td><td><b>{_points(grade.score, grade.max_score)}</b></table>"
    for answer in grade.answers:
        yield f"<p>{_prose(answer['question'])}</p>"
        yield f'<blockquote dir="auto">{escape(answer["answer"]) or "—"}</blockquote>'
    yield "</section>"


def _points(earned: int, most: int) -> str:
    return f'<span dir="ltr">{earned} / {most}</span>'


def _prose(text: str) -> str:
    text = re.sub(r"\*\*([^*`]+)\*\*", r"<b>\1</b>", escape(text))
    return re.sub(r"`([^`]+)`", r'<code dir="ltr">\1</code>', text)
