"""Grades one Gradescope submission. It runs in the folder that holds `source` and `submission`."""

import json
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from scaffold.catalog import Catalog
from scaffold.errors import ScaffoldError
from scaffold.grading.differences import version_of
from scaffold.grading.grades import Grade
from scaffold.grading.handins import find_handins
from scaffold.grading.roll import Roll, Row, best
from scaffold.grading.submissions import read_submission

TIMEOUT = 30


def results(root: Path) -> dict[str, Any]:
    own = root / "source/own"
    catalog = Catalog(own if own.is_dir() else None)
    given = version_of(read_submission(root / "source/solution.py"))
    with tempfile.TemporaryDirectory(prefix="scaffold-") as scratch:
        files = find_handins([root / "submission"], Path(scratch))
        rows = list(Roll(catalog, files).rows(given, TIMEOUT))
    chosen = best(rows)
    if not chosen or not chosen.grade:
        advice = f"Nothing could be graded. Hand in the .ipynb or .py file of {given.stamp.name}."
        return {"score": 0, "output": "\n".join([advice, *_remarks(rows)])}
    output = [f"Graded {Path(chosen.file.name).name}.", *_remarks(rows)]
    return {"output": "\n".join(output), "tests": _tests(chosen.grade)}


def _remarks(rows: Sequence[Row]) -> list[str]:
    return [
        f"{Path(row.file.name).name}: {remark}"
        for row in rows
        for remark in (row.notes if row.grade else [row.reason])
    ]


def _tests(grade: Grade) -> list[dict[str, Any]]:
    steps = [
        {
            "name": step["title"],
            "score": step["points"],
            "max_score": step["max_points"],
            "status": "passed" if step["points"] == step["max_points"] else "failed",
            "output": step["message"],
        }
        for step in grade.steps
    ]
    answers = [
        {
            "name": answer["id"],
            "score": 0,
            "max_score": 0,
            "status": "passed" if answer["answer"] else "failed",
            "output": f"{answer['question']}\n\n{answer['answer']}",
        }
        for answer in grade.answers
    ]
    return steps + answers


def main() -> None:
    try:
        outcome = results(Path())
    except ScaffoldError as error:
        outcome = {"score": 0, "output": f"Nothing could be graded. {error}"}
    Path("results/results.json").write_text(json.dumps(outcome, indent=2), encoding="utf-8")


if __name__ == "__main__":
    main()
