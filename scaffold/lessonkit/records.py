"""What a lesson is given and what it reports, as plain data that can be printed or sent as JSON."""

from typing import Any, TypedDict

Namespace = dict[str, Any]
"""A student's variables."""


class StepPlan(TypedDict):
    title: str
    hints: list[str]
    points: int
    needs: list[str]
    """The earlier steps whose results it uses."""
    allow: list[str]
    """The watcher's mistakes that it makes on purpose."""


class Plan(TypedDict):
    """A lesson's steps and sentences. Students can read it, so it holds no solution."""

    edition: int
    checks: list[str]
    """The names of the modules of checks. The lesson's own is the last."""
    steps: dict[str, StepPlan]
    questions: dict[str, str]
    words: dict[str, str]
    watched: list[str]
    """The watcher's mistakes that fail a step. Without any, no watcher runs."""
    mistakes: dict[str, str]
    direction: str
    plots: bool
    for_teacher: bool


class _IfCheckRaised(TypedDict, total=False):
    traceback: str


class Verdict(_IfCheckRaised):
    """How one step went."""

    id: str
    status: str
    mistake: str | None
    message: str
    title: str
    points: int
    max_points: int


class Answer(TypedDict):
    """What a student wrote for a question."""

    id: str
    question: str
    answer: str
