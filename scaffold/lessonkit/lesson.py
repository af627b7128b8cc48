"""The `lesson` object in a student's file. `scaffold check` runs this same code."""

import base64
import html
import json
import linecache
import re
import sys
import zlib
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from importlib import import_module
from itertools import takewhile
from types import FrameType, ModuleType
from typing import Any, NamedTuple

from .judge import Judge
from .kit import Mistake
from .records import Namespace, Plan, Verdict
from .watching import LEAKS, Watch, under_diagnose, watch_for

MARKS = {
    "passed": "✓",
    "failed": "✗",
    "timeout": "✗",
    "not_attempted": "○",
    "blocked": "…",
    "unchecked": "?",
}
COLOURS = {"passed": "#2e9e5b", "failed": "#d9480f"}
GAP = "____"


class StepEnd(NamedTuple):
    """How things stood when a step ended."""

    step: str
    variables: Namespace
    fits: int


class Lesson:
    def __init__(
        self, plan: Plan, checks: Sequence[ModuleType], namespace: Namespace, watch: Watch
    ) -> None:
        self.answers: dict[str, str] = {}
        self.edition = plan["edition"]
        self.variables = self._namespace = namespace  # copies of our first lessons use the latter
        self._plan, self._steps = plan, plan["steps"]
        self._watch = watch
        self._judge = Judge(plan, checks, namespace, watch)
        self._latest: StepEnd | None = None
        self._previous = StepEnd("", {}, watch.fits)
        self._hints_given: dict[str, int] = {}
        self._written: dict[str, str] = {}
        self._unfinished: str | None = None

    def step(self, name: str) -> AbstractContextManager[None]:
        """Run the indented code, then say how it went."""
        return self._attempt(self._known(name), sys._getframe(1))

    def passed(self, name: str) -> bool:
        self._settle()
        return self._judge.result(self._known(name))["status"] == "passed"

    def result(self, name: str) -> Verdict:
        self._settle()
        return self._judge.result(self._known(name))

    def code(self, name: str) -> str:
        """What was last run in a step, without its comments."""
        return self._written.get(self._known(name), "")

    def made(self) -> Namespace:
        """The variables that were set since the previous step ended."""
        earlier = self._previous.variables
        return {k: v for k, v in self.variables.items() if k not in earlier or earlier[k] is not v}

    def fits(self) -> int:
        """How many fits, cross-validations and optimizer steps there were since then."""
        return self._watch.fits - self._previous.fits

    def hint(self, name: str) -> None:
        """Show the next hint."""
        hints = self._steps[self._known(name)]["hints"]
        number = self._hints_given[name] = self._hints_given.get(name, 0) % len(hints) + 1
        count = self._judge.say("hint", number=number, total=len(hints))
        self._show(f"{count} {hints[number - 1]}")

    def summary(self) -> None:
        self._close()
        say, results = self._judge.say, [self._judge.result(name) for name in self._steps]
        statuses = [result["status"] for result in results]
        lines = [say("score", score=statuses.count("passed"), total=len(results))]
        if any(step["points"] != 1 for step in self._steps.values()):
            earned = sum(result["points"] for result in results)
            lines.append(say("points", score=earned, total=sum(r["max_points"] for r in results)))
        lines += [f"{MARKS[result['status']]} {result['title']}" for result in results]
        if "blocked" in statuses:
            lines.append(say("will_carry_on"))
        for name in self._plan["questions"]:
            lines.append("✎ " + say("answered" if self._answer(name) else "unanswered", name=name))
        self._show("\n".join(lines), "passed" if set(statuses) == {"passed"} else "")
        self._keep_plots_open()

    @staticmethod
    def unpack(packed: str) -> Any:
        return json.loads(zlib.decompress(base64.b64decode(packed)))

    def _answer(self, name: str) -> str:
        text = self.answers.get(name) if isinstance(self.answers, dict) else None
        return str(text or "").replace(GAP, "").strip()

    @contextmanager
    def _attempt(self, name: str, frame: FrameType) -> Iterator[None]:
        leaks = self._begin(name)
        judge, code, before = self._judge, code_below(frame), dict(self.variables)
        error = None
        try:
            yield
        except (Exception, SystemExit) as raised:
            error = raised
        if re.search(rf"\b{GAP}\b", code):
            if judge.attempted(name):
                self.variables.update(before)  # a spare copy of the starter undoes nothing
            result = judge.verdict(name, "not_attempted")
            judge.seen.setdefault(name, result)
        elif code.strip() in ("pass", "..."):
            judge.seen.pop(name, None)
            result = judge.result(name)
        else:
            self._written[name] = code
            result = self._conclude(name, error, leaks)
        self._report(result)

    def _begin(self, name: str) -> list[Mistake]:
        """Returns the leaks in the cells since the last step, which spoil this one."""
        self._settle()
        if self._latest and self._latest.step != name:
            self._previous = self._latest
        return self._watch.mistakes(LEAKS)

    def _close(self) -> None:
        """A leak after the last step spoils that one."""
        self._settle()
        leaks, judge = self._watch.mistakes(LEAKS), self._judge
        if leaks and self._latest:
            name = self._latest.step
            judge.seen[name] = judge.with_evidence(judge.result(name), leaks)

    def _conclude(
        self, name: str, error: BaseException | None, leaks: Sequence[Mistake] = ()
    ) -> Verdict:
        judge, seen = self._judge, [*leaks, *self._watch.mistakes()]
        result = judge.seen[name] = judge.with_evidence(judge.judge(name, error), seen)
        self._latest = StepEnd(name, dict(self.variables), self._watch.fits)
        if error is None and self._judge.missing(name):
            self._unfinished = name
        return result

    def _settle(self) -> None:
        """A step that left a variable unset may have been finished in a cell of its own."""
        name = self._unfinished
        if name and not self._judge.missing(name):
            self._unfinished = None
            self._conclude(name, None)

    def _report(self, result: Verdict) -> None:
        lines = [f"{MARKS[result['status']]} {result['message']}"]
        if result["status"] == "failed":
            lines.append(self._judge.say("ask", step=result["id"]))
        if self._plan["for_teacher"] and "traceback" in result:
            lines.append(result["traceback"])
        self._show("\n".join(lines), result["status"])

    def _known(self, name: str) -> str:
        if name not in self._steps:
            raise ValueError(self._judge.say("unknown_step", steps=", ".join(self._steps)))
        return name

    def _show(self, text: str, status: str = "") -> None:
        if not in_notebook():
            if hasattr(sys.stdout, "reconfigure"):  # a Windows code page cannot print every script
                sys.stdout.reconfigure(encoding="utf-8")
            print(text, flush=True)
            return
        body = re.sub(r"`([^`]+)`", r'<code dir="ltr">\1</code>', html.escape(text))
        style = (
            f"border-inline-start:4px solid {COLOURS.get(status, '#888')};padding:4px 12px;"
            "text-align:start;white-space:pre-wrap;line-height:1.6"
        )
        page = f'<div dir="{self._plan["direction"]}" style="{style}">{body}</div>'
        sys.modules["IPython"].display.display({"text/plain": text, "text/html": page}, raw=True)

    def _keep_plots_open(self) -> None:
        """A script's windows would close when it ends."""
        pyplot = sys.modules.get("matplotlib.pyplot")
        if pyplot and pyplot.isinteractive() and not in_notebook() and not hasattr(sys, "ps1"):
            pyplot.show(block=True)


def begin(plan: Plan, namespace: Namespace) -> Lesson:
    """What the first cell of a lesson's file calls, once its checks can be imported."""
    checks = [import_module(name) for name in plan["checks"]]
    if plan["plots"] and not in_notebook():
        import matplotlib

        if matplotlib.get_backend().lower() != "agg":  # which opens no window
            matplotlib.interactive(True)  # or plt.show() would wait, with no feedback in sight
    return Lesson(plan, checks, namespace, under_diagnose() or watch_for(plan["watched"]))


def in_notebook() -> bool:
    return "IPython" in sys.modules and hasattr(sys.modules["IPython"].get_ipython(), "kernel")


def code_below(frame: FrameType) -> str:
    """The body of the `with` statement that `frame` is entering, without its comments."""
    lines = linecache.getlines(frame.f_code.co_filename)[frame.f_lineno :]
    code = (line.partition("#")[0].rstrip() for line in lines)
    return "\n".join(takewhile(lambda line: not line[:1].strip(), code))
