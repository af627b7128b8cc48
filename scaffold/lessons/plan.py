"""Collects the steps and the sentences that a lesson needs while it runs."""

import ast
import re
from collections.abc import Iterator

from scaffold.catalog import Folder, Source
from scaffold.lessonkit.records import Plan
from scaffold.lessons.template import LESSONKIT, Template

FEEDBACK: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("passed", "carried_on", "not_attempted", "unchecked", "will_carry_on"), ()),
    **dict.fromkeys(("timeout", "memory", "output", "crash", "markdown"), ()),
    **dict.fromkeys(("error", "syntax"), ("line", "error")),
    **dict.fromkeys(("score", "points"), ("score", "total")),
    **dict.fromkeys(("answered", "unanswered"), ("name",)),
    "wrong": ("error",),
    "compared": ("expected", "actual"),
    "at_line": ("line",),
    "found": ("actual",),
    "blocked": ("title",),
    "missing": ("variable",),
    "ask": ("step",),
    "hint": ("number", "total"),
    "unknown_step": ("steps",),
}
"""What a lesson can say, and the {names} that it fills in."""
NOT_SLIPS = ("no_better_than_majority",)
"""The watcher's findings that may be no fault of the code."""


def make_plan(template: Template, for_teacher: bool = False) -> Plan:
    checks, words = template.checks, template.words
    for name in template.steps:
        if not re.search(rf"\bcheck_{name}\b", checks["lesson_checks"].text):
            raise checks["lesson_checks"].error(f"add a function check_{name}.")
    kit = Folder(LESSONKIT, built_in=True).read(LESSONKIT / "kit.py")
    findings = template.watcher_mistakes() if template.watched else []
    watched = [name for name in findings if name not in NOT_SLIPS]
    return {
        "edition": template.edition,
        "checks": list(checks),
        "steps": {
            name: {
                "needs": [earlier for earlier in step.needs if earlier in template.steps],
                "allow": step.allow,
                "points": step.points,
                "title": words.text(f"steps.{name}.title"),
                "hints": words.texts(f"steps.{name}.hints"),
            }
            for name, step in template.steps.items()
        },
        "questions": {name: words.text(f"questions.{name}.text") for name in template.questions},
        "words": {key: words.pattern(f"feedback.{key}", FEEDBACK[key]) for key in FEEDBACK},
        "watched": watched,
        "mistakes": {name: words.text(f"mistakes.{name}") for name in watched}
        | {
            name: words.text(f"mistakes.{name}")
            if values is None
            else words.pattern(f"mistakes.{name}", values)
            for source in (kit, *checks.values())
            for name, values in _mistakes(source)
        },
        "direction": "rtl" if template.right_to_left else "ltr",
        "plots": "plt.show()" in template.source("lesson.py.jinja").text,
        "for_teacher": for_teacher,
    }


def _mistakes(source: Source) -> Iterator[tuple[str, list[str] | None]]:
    """The names that follow `assert condition,` in a file of checks, and the values of each."""
    try:
        pending: list[ast.AST] = [ast.parse(source.text)]
    except SyntaxError as error:
        raise source.error(f"this is not valid Python: {error.msg}.", error.lineno) from None
    except (RecursionError, MemoryError, ValueError):
        raise source.error("this is not valid Python.") from None
    for node in pending:
        pending += [c for c in ast.iter_child_nodes(node) if not isinstance(c, ast.expr)]
        if not isinstance(node, ast.Assert) or not node.msg:
            continue
        said, values = node.msg, None
        if isinstance(said, ast.Call) and getattr(said.func, "id", "") == "mistake":
            if not said.args:
                continue
            values = [keyword.arg or "" for keyword in said.keywords]
            said = said.args[0]
        name = said.value if isinstance(said, ast.Constant) else None
        if not isinstance(name, str) or not name.isidentifier():
            advice = 'name the mistake in one word: assert condition, "its_name".'
            raise source.error(advice, node.lineno)
        yield name, values
