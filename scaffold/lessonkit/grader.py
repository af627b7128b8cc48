"""The `lesson` object of `scaffold check`. It knows the solution, so no student's file holds it.

The file first runs as it did for the student. A step that then fails behind another gets a second
try, in which each earlier step that failed has been replaced by the solution.
"""

import ast
import linecache
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib import import_module
from types import CodeType, FrameType, ModuleType
from typing import NamedTuple

from .judge import quietly
from .kit import Mistake
from .lesson import Lesson
from .records import Answer, Namespace, Plan, Verdict
from .watching import Watch, watch_for

MAX_ANSWER = 20_000
Solution = Sequence[tuple[str | None, str]]
"""A lesson's code cells, each with the name of its step if it is one."""


class StepCode(NamedTuple):
    text: str
    """What a check reads in `lesson.code`."""
    runnable: str | CodeType


class SecondTry(Lesson):
    """The lesson again from its top, with a correct result after every step."""

    def __init__(
        self,
        plan: Plan,
        checks: Sequence[ModuleType],
        namespace: Namespace,
        watch: Watch,
        solution: Solution,
    ) -> None:
        super().__init__(plan, checks, namespace, watch)
        namespace["lesson"] = self
        self._cells = list(solution)
        self._solutions = dict(solution)

    def reach(self, name: str, own: Mapping[str, StepCode]) -> bool:
        """Run what stands before a step. `own` is the student's code for steps that passed."""
        while self._cells[0][0] != name:
            step, solution = self._cells.pop(0)
            if step is None:
                self._run(solution)
            elif step in own and self.passes(step, own[step]):
                continue
            elif not self.passes(step, StepCode(solution, solution)):
                return False
        return True

    def attempt(self, name: str, code: StepCode) -> Verdict:
        """The verdict on other code for the step that was reached."""
        if self.passes(name, code):
            self._cells.pop(0)
        return self._judge.result(name)

    def solve(self, name: str) -> Verdict:
        return self.attempt(name, StepCode(self._solutions[name], self._solutions[name]))

    def passes(self, name: str, code: StepCode) -> bool:
        self._begin(name)
        self._written[name] = code.text
        self._conclude(name, self._run(code.runnable))
        return self._judge.fine(name)

    def _run(self, code: str | CodeType) -> BaseException | None:
        try:
            exec(code, self.variables)
        except (Exception, SystemExit) as error:
            return error
        return None


class Grader(Lesson):
    def __init__(
        self,
        plan: Plan,
        namespace: Namespace,
        solution: Solution,
        parse: Callable[[str], list[ast.stmt]],
    ) -> None:
        """`parse` turns a cell into the statements that were run, for a step's second try."""
        checks = [import_module(name) for name in plan["checks"]]
        super().__init__(plan, checks, namespace, watch_for(plan["watched"]))
        self._solution, self._parse = solution, parse
        self._place: tuple[str, int] | None = None
        """The file and the line of the step that is running."""
        self._places: dict[str, tuple[str, int]] = {}
        self._halted: set[str] = set()
        self._data: Namespace | None = None
        """The tables and arrays as they were before the first step."""
        self._first_run: dict[str, Verdict] = {}
        self._results: dict[str, Verdict] = {}
        self._second_try: SecondTry | None = None

    def summary(self) -> None:
        """Nobody is there to read it."""

    def stopped(self, name: str, reason: str, error: BaseException | None = None) -> None:
        """The step's cell did not finish. What the student saw stands."""
        if error is None:
            self._halted.add(name)
        if name in self._steps and not self._judge.attempted(name):
            status = "timeout" if reason == "timeout" else "failed"
            details = self._judge.describe(error)
            self._judge.seen[name] = self._judge.verdict(name, status, reason, **details)

    def answer(self, name: str) -> Answer:
        text = self._answer(name)[:MAX_ANSWER]
        return {"id": name, "question": self._plan["questions"][name], "answer": text}

    def grade(self, name: str) -> Verdict:
        """A step's last verdict. Ask in the lesson's order."""
        if not self._results:
            self._close()
        result = self._first_run.get(name) or self.result(name)
        with quietly():
            if self._deserves_another_try(result) and (code := self._code(name)):
                result = self._try_again(result, code)
            if result["status"] == "failed" and self._check_has_a_bug(result):
                traceback = result["traceback"]
                result = self._judge.verdict(name, "unchecked")
                result["traceback"] = traceback
        self._results[name] = result
        return result

    @contextmanager
    def _attempt(self, name: str, frame: FrameType) -> Iterator[None]:
        if self._data is None:
            self._data = copies(self.variables)
        self._place = frame.f_code.co_filename, frame.f_lineno
        with super()._attempt(name, frame):
            yield

    def _conclude(
        self, name: str, error: BaseException | None, leaks: Sequence[Mistake] = ()
    ) -> Verdict:
        if self._place:
            self._places[name], self._place = self._place, None
        return super()._conclude(name, error, leaks)

    def _report(self, result: Verdict) -> None:
        self._place = None

    def _deserves_another_try(self, result: Verdict) -> bool:
        name, earlier = result["id"], list(self._results.values())
        if result["status"] not in ("failed", "blocked"):
            return False
        failed = [step for step in earlier if step["status"] != "passed"]
        if not result["mistake"]:
            return bool(failed)
        needs = self._needs(name)
        return any(step["id"] in needs or step["mistake"] == result["mistake"] for step in failed)

    def _needs(self, name: str) -> set[str]:
        direct = self._steps[name]["needs"]
        return set(direct).union(*map(self._needs, direct))

    def _try_again(self, first: Verdict, code: StepCode) -> Verdict:
        name = first["id"]
        self._keep_first_run(name)
        passed = [step for step, result in self._results.items() if result["status"] == "passed"]
        own = {step: theirs for step in passed if (theirs := self._code(step))}
        self._second_try = self._second_try or self._start_over(self.variables)
        if not self._second_try.reach(name, own):  # the solution does not fit the student's values
            self._second_try = self._start_over(self.variables)
            if not self._second_try.reach(name, {}):
                self._second_try = None
                return first
        second = self._second_try.attempt(name, code)
        if second["status"] == "passed":
            return self._judge.verdict(name, "passed", "carried_on")
        return second if first["status"] == "blocked" else first

    def _keep_first_run(self, name: str) -> None:
        """A second try overwrites the student's variables, so the later steps are judged first."""
        for later in self._steps:
            if later not in self._results and later not in self._first_run and later != name:
                self._first_run[later] = self.result(later)

    def _check_has_a_bug(self, result: Verdict) -> bool:
        """A check may raise on a student's odd value. If it raises on the solution, it is wrong."""
        if "traceback" not in result or result["id"] in self._halted:
            return False
        solved = self._start_over(dict(self.variables))
        return solved.reach(result["id"], {}) and "traceback" in solved.solve(result["id"])

    def _start_over(self, namespace: Namespace) -> SecondTry:
        namespace.update(copies(self._data or {}))
        return SecondTry(self._plan, self._judge.checks, namespace, self._watch, self._solution)

    def _code(self, name: str) -> StepCode | None:
        """The student's code in a step, if it is safe to run again."""
        if name in self._halted or name not in self._places:
            return None
        file, line = self._places[name]
        try:
            statements = self._parse("".join(linecache.getlines(file)))
        except SyntaxError:
            return None
        for node in ast.walk(ast.Module(statements, [])):
            if isinstance(node, ast.With) and node.lineno == line:
                return StepCode(self.code(name), compile(ast.Module(node.body, []), file, "exec"))
        return None


def copies(variables: Namespace) -> Namespace:
    """The tables and arrays among them, which a step might change in place."""
    return {
        name: value.copy()
        for name, value in variables.items()
        if isinstance(getattr(value, "shape", None), tuple) and hasattr(value, "copy")
    }
