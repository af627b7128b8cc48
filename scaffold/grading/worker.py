"""One run of one submission, in a process that ends with it."""

import io
import json
import multiprocessing
import os
import sys
import threading
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from importlib import import_module
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import MagicMock

from scaffold.grading.absent import stand_in_for_absent_libraries
from scaffold.grading.guard import confine
from scaffold.grading.notebook import GradedNotebook
from scaffold.grading.submissions import Submission, read_submission
from scaffold.lessonkit.grader import Grader, Solution
from scaffold.lessonkit.records import Plan
from scaffold.lessonkit.unpacking import install
from scaffold.lessons.stamp import STEP
from scaffold.running import new_main

MAX_OUTPUT = 20_000_000
Send = Callable[[str, Any], None]


class AnswerKey(NamedTuple):
    """The teacher's side of a lesson. None of it comes from a submission."""

    plan: Plan
    checks: dict[str, str]
    """The text of each module of checks."""
    solution: Solution
    given: list[str]
    """The imports, then the other cells that stand before the first step."""
    preload: list[str]
    plots: list[str]
    """The lesson's own cells that draw. Nobody would see the result."""


class Stops(NamedTuple):
    """Where earlier runs of a submission had to be ended, and why."""

    reasons: Mapping[int, str]
    give_up_at: int | None = None

    def reason(self, index: int) -> str | None:
        if self.give_up_at is not None and index >= self.give_up_at:
            return self.reasons[self.give_up_at]
        return self.reasons.get(index)


def load(key: AnswerKey, notebook: GradedNotebook) -> Grader:
    """Import what the lesson needs, and return its `lesson` object."""
    exec(key.given[0], notebook.namespace)
    for module in key.preload:
        import_module(module)
    install(key.checks)
    return Grader(key.plan, notebook.namespace, key.solution, notebook.parse)


def work(key: AnswerKey, path: str, scratch: str, stops: Stops, connection: Any) -> None:
    def send(event: str, value: Any) -> None:
        connection.send_bytes(json.dumps([event, value]).encode())

    threading.Thread(target=_end_with_parent, daemon=True).start()
    warnings.simplefilter("ignore")
    notebook = GradedNotebook(new_main())
    try:
        submission = read_submission(Path(path))
        lesson = load(key, notebook)
    except Exception as error:
        send("unable", f"{type(error).__name__}: {error}")
        return
    sys.stdout = sys.stderr = _Output(send)
    stand_in_for_absent_libraries()
    confine(scratch)
    send("results", _run(key, submission, lesson, notebook, stops, send))
    os._exit(0)  # without waiting for the submission's threads


def _run(
    key: AnswerKey,
    submission: Submission,
    lesson: Grader,
    notebook: GradedNotebook,
    stops: Stops,
    send: Send,
) -> dict[str, object]:
    # A given cell that was deleted or broken is no fault in any step, so ours runs first.
    cells = [*(cell for cell in key.given[1:] if cell not in submission.cells), *submission.cells]
    for index, cell in enumerate(cells):
        send("cell", index)
        notebook.namespace["lesson"] = lesson
        step = next((name for name in STEP.findall(cell) if name in key.plan["steps"]), None)
        if reason := stops.reason(index):
            if step:
                lesson.stopped(step, reason)
            continue
        drawing = cell in key.plots and "plt" in notebook.namespace
        with _without_drawing(notebook.namespace) if drawing else nullcontext():
            errors = list(islice(notebook.errors(cell), 1 if step else None))
        if step and errors:
            reason = "syntax" if isinstance(errors[0], SyntaxError) else "error"
            lesson.stopped(step, reason, errors[0])
    results = []
    in_code = STEP.findall("\n".join(submission.cells))
    in_text = set(STEP.findall("\n".join(submission.text))).difference(in_code)
    notebook.namespace["lesson"] = lesson
    for index, step in enumerate(key.plan["steps"], len(cells)):
        send("cell", index)  # a step whose cell is gone is checked only now, and may hang
        if reason := stops.reasons.get(index):
            lesson.stopped(step, reason)
        if step in in_text and lesson.result(step)["status"] == "not_attempted":
            lesson.stopped(step, "markdown")
        results.append(lesson.grade(step))
    return {"steps": results, "answers": [lesson.answer(name) for name in key.plan["questions"]]}


@contextmanager
def _without_drawing(namespace: dict[str, Any]) -> Iterator[None]:
    pyplot, namespace["plt"] = namespace["plt"], MagicMock()
    try:
        yield
    finally:
        namespace["plt"] = pyplot


class _Output(io.TextIOBase):
    """Counts what a submission prints, and keeps none of it."""

    encoding = "utf-8"

    def __init__(self, send: Send) -> None:
        self._send, self._size = send, 0

    def write(self, text: str) -> int:
        self._size += len(text)
        if self._size > MAX_OUTPUT:
            self._send("stop", "output")
            os._exit(1)
        return len(text)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
