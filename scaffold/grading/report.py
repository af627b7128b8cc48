"""A class's rows as JSON records, as a spreadsheet and as tables."""

import csv
import io
from collections import Counter
from collections.abc import Sequence
from typing import Any

from scaffold.grading.grades import Grade
from scaffold.grading.roll import Row
from scaffold.support.core.spreadsheets import as_text

MARKS = {
    "passed": "+",
    "failed": "x",
    "not_attempted": ".",
    "blocked": "b",
    "timeout": "t",
    "unchecked": "?",
}
LEGEND = ", ".join(f"{mark} {status.replace('_', ' ')}" for status, mark in MARKS.items())


def record(row: Row) -> dict[str, Any]:
    grade, student = row.grade, row.file.student
    return {
        "file": row.file.name,
        "lesson": grade.lesson if grade else None,
        "score": grade.score if grade else None,
        "max_score": grade.max_score if grade else None,
        "steps": grade.steps if grade else [],
        "answers": grade.answers if grade else [],
        "student": student.name if student.system else None,
        "student_id": student.id or None,
        "not_graded": row.reason or None,
        "notes": list(row.notes),
    }


def spreadsheet(rows: Sequence[Row]) -> bytes:
    """A row for each file, and a column for each step and question. The mark is for Excel."""
    records = [record(row) for row in rows]
    steps = dict.fromkeys(step["id"] for r in records for step in r["steps"])
    questions = dict.fromkeys(f"answer: {a['id']}" for r in records for a in r["answers"])
    last = ["mistakes", "notes", "student", "student_id", *questions]
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(["file", "lesson", "score", "max_score", *steps, *last])
    for row, known in zip(rows, records, strict=True):
        statuses = {step["id"]: step["status"] for step in known["steps"]}
        answers = {f"answer: {a['id']}": a["answer"] for a in known["answers"]}
        cells = [
            *(printable(row.file.name), known["lesson"], known["score"], known["max_score"]),
            *(statuses.get(step) for step in steps),
            *(_findings(row), " ".join(row.notes), known["student"], known["student_id"]),
            *(answers.get(question) for question in questions),
        ]
        writer.writerow(_inert(cell) if isinstance(cell, str) else cell for cell in cells)
    return text.getvalue().encode("utf-8-sig")


def class_table(rows: Sequence[Row]) -> list[list[str]]:
    table = [["file", "lesson", "score", "steps", "mistakes"]]
    for row in rows:
        cells = ["", "", ""]
        if grade := row.grade:
            marks = "".join(MARKS[step["status"]] for step in grade.steps)
            cells = [grade.lesson, f"{grade.score}/{grade.max_score}", marks]
        table.append([printable(row.file.name), *cells, _findings(row)])
    return table


def step_table(grade: Grade) -> list[list[str]]:
    steps = [[s["id"], s["status"].replace("_", " "), printable(s["message"])] for s in grade.steps]
    answers = [
        [a["id"], "written", printable(" ".join(a["answer"].split())) or "No answer."]
        for a in grade.answers
    ]
    return steps + answers


def score_line(grade: Grade) -> str:
    if all(step["max_points"] == 1 for step in grade.steps):
        return f"{grade.score} of {grade.max_score} steps passed."
    return f"{grade.score} of {grade.max_score} points."


def common_mistakes(grades: Sequence[Grade], most: int = 5) -> list[list[str]]:
    """How many files hold each mistake, with a sentence that their students saw."""
    counts = Counter(mistake for grade in grades for mistake in _mistakes(grade))
    messages = {step["mistake"]: step["message"] for grade in grades for step in grade.steps}
    return [
        [f"{count} of {len(grades)}", mistake, printable(messages[mistake])]
        for mistake, count in counts.most_common(most)
    ]


def broken_checks(grades: Sequence[Grade]) -> list[str]:
    """For the lesson's author: one traceback for each check that raised."""
    found = {
        f"The check of the step {step['id']} in {grade.lesson} has a bug": step["traceback"]
        for grade in grades
        for step in grade.steps
        if step["status"] == "unchecked"
    }
    return [
        f"{title}, so it counts for nothing:\n{_lines(trace)}" for title, trace in found.items()
    ]


def printable(text: str) -> str:
    """Students choose their files' names and their errors' text; neither may drive a terminal."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def _lines(text: str) -> str:
    return "\n".join(map(printable, text.splitlines()))


def _findings(row: Row) -> str:
    return " ".join(_mistakes(row.grade)) if row.grade else f"not graded: {printable(row.reason)}"


def _mistakes(grade: Grade) -> list[str]:
    return list(dict.fromkeys(step["mistake"] for step in grade.steps if step["mistake"]))


def _inert(text: str) -> str:
    return as_text(text.encode(errors="backslashreplace").decode())
