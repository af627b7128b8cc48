"""Runs a step's check on the student's variables, and words the verdict."""

import inspect
import io
import linecache
import re
import traceback
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from types import ModuleType

from . import kit
from .kit import Mistake
from .records import Namespace, Plan, Verdict
from .watching import Watch

OWN_ERRORS = (NameError, ZeroDivisionError, EOFError, ImportError, OSError, SystemExit)
"""An odd value from an earlier step does not explain these."""


class Discard(io.TextIOBase):
    """Takes what a student's function prints while a check is trying it out."""

    def write(self, text: str) -> int:
        return len(text)


@contextmanager
def quietly() -> Iterator[None]:
    with warnings.catch_warnings(), redirect_stdout(Discard()), redirect_stderr(Discard()):
        warnings.simplefilter("ignore")
        yield


class Judge:
    def __init__(
        self, plan: Plan, checks: Sequence[ModuleType], namespace: Namespace, watch: Watch
    ) -> None:
        """`checks` are the modules that `plan` names, so the lesson's own is the last."""
        self.plan, self.checks, self.namespace, self.watch = plan, checks, namespace, watch
        self.seen: dict[str, Verdict] = {}

    def attempted(self, name: str) -> bool:
        return name in self.seen and self.seen[name]["status"] != "not_attempted"

    def fine(self, name: str) -> bool:
        """Nothing is known against the step."""
        return self.result(name)["status"] in ("passed", "unchecked")

    def result(self, name: str) -> Verdict:
        """What the step last said. An answer written outside its step counts too."""
        if self.attempted(name):
            return self.seen[name]
        if self.missing(name):
            return self.verdict(name, "not_attempted")
        fresh = self.judge(name)
        if fresh["status"] == "passed":
            return fresh
        return self.verdict(name, "not_attempted") if name in self.seen else fresh

    def judge(self, name: str, error: BaseException | None = None) -> Verdict:
        """The verdict on the variables as they are now. `error` ended the step's own code."""
        missing = self.missing(name)
        if isinstance(error, ModuleNotFoundError) and not missing and not self.run_check(name):
            error = None  # the work was done, and the library was for something else
        if error is None and not missing:
            error = self.run_check(name)
            if error is None:
                return self.verdict(name, "passed")
            if not self.student_lines(error) or self.raised_by_check(error):
                return self.failed_check(name, error)
        own = error is None or isinstance(error, OWN_ERRORS)
        if error is None:
            verdict = self.verdict(name, "failed", "missing", variable=missing[0])
        else:
            verdict = self.failed_code(name, error)
        return self.blocked(name, past_mistakes=own) or verdict

    def with_evidence(self, verdict: Verdict, mistakes: Sequence[Mistake]) -> Verdict:
        """The verdict, unless the watcher saw a mistake that no other step has paid for."""
        name = verdict["id"]
        others = [result for step, result in self.seen.items() if step != name]
        excused = [*self.plan["steps"][name]["allow"], *(result["mistake"] for result in others)]
        new = [mistake for mistake in mistakes if mistake.name not in excused]
        specific = verdict["mistake"] not in (None, *getattr(self.checks[-1], "SYMPTOMS", ()))
        if not new or specific or verdict["status"] not in ("passed", "failed"):
            return verdict
        return self.blocked(name) or self.named(name, new[0])

    def failed_code(self, name: str, error: BaseException) -> Verdict:
        if mistake := self.explain(error):
            return self.named(name, mistake)
        return self.verdict(name, "failed", "error", **self.describe(error))

    def failed_check(self, name: str, error: BaseException) -> Verdict:
        if isinstance(error, AssertionError) and self.raised_by_check(error):
            mistake = mistake_in(error)
            return self.blocked(name, past_mistakes=bool(mistake.name)) or self.named(name, mistake)
        if isinstance(error, (NameError, ImportError)) and self.raised_by_check(error):
            verdict = self.verdict(name, "unchecked")  # no value of a student's causes these
        elif blocked := self.blocked(name):
            return blocked
        else:
            verdict = self.named(
                name, self.explain(error) or Mistake(None, {}), error=self.describe(error)["error"]
            )
        frames = error.__traceback__.tb_next if error.__traceback__ else None
        verdict["traceback"] = "".join(traceback.format_exception(type(error), error, frames))
        return verdict

    def explain(self, error: BaseException) -> Mistake | None:
        """The mistake behind an error, if the lesson, a part or the kit knows it."""
        details = self.describe(error)
        try:
            for module in reversed(self.checks):
                if hasattr(module, "explain"):
                    module.explain(details["line"], details["error"])
            if details["line"]:  # the kit's sentences quote the student's line, so they need one
                kit.explain(details["line"], details["error"])
                kit.check_spelling(error, self.namespace)
        except Exception as raised:  # after a bug in `explain`, the error speaks for itself
            if isinstance(raised, AssertionError) and mistake_in(raised).name:
                return mistake_in(raised)
        return None

    def blocked(self, name: str, past_mistakes: bool = False) -> Verdict | None:
        """A verdict if an earlier step is to blame. A named mistake may still leave a result."""
        for earlier in self.plan["steps"][name]["needs"]:
            usable = past_mistakes and self.result(earlier)["mistake"] and not self.missing(earlier)
            if not usable and not self.fine(earlier):
                return self.verdict(name, "blocked", title=self.plan["steps"][earlier]["title"])
        return None

    def inputs(self, name: str) -> tuple[Callable[..., None], list[str]]:
        check = getattr(self.checks[-1], f"check_{name}")
        return check, list(inspect.signature(check).parameters)

    def missing(self, name: str) -> list[str]:
        return [wanted for wanted in self.inputs(name)[1] if wanted not in self.namespace]

    def run_check(self, name: str) -> BaseException | None:
        """What the check raised, if anything."""
        check, wanted = self.inputs(name)
        try:
            with quietly(), self.watch.paused():
                check(*(self.namespace[variable] for variable in wanted))
        except (Exception, SystemExit) as error:
            return error
        return None

    def raised_by_check(self, error: BaseException) -> bool:
        *_, (frame, _) = traceback.walk_tb(error.__traceback__)
        return any(frame.f_globals is vars(module) for module in (kit, *self.checks))

    def student_lines(self, error: BaseException) -> list[str]:
        return [
            linecache.getline(frame.f_code.co_filename, number) or "?"
            for frame, number in traceback.walk_tb(error.__traceback__)
            if frame.f_globals is self.namespace
        ]

    def describe(self, error: BaseException | None) -> dict[str, str]:
        """The student's own line that raised `error`, and the error in a few words."""
        if error is None:
            return {}
        line, text = "".join(self.student_lines(error)[-1:]), str(error)
        if isinstance(error, SyntaxError):
            line, text = error.text or "?", error.msg
        text = " ".join(f"{type(error).__name__}: {text}".split()).rstrip(": ")
        return {"line": line.strip()[:200].replace("`", "'"), "error": text[:300].replace("`", "'")}

    def named(self, name: str, mistake: Mistake, error: str = "") -> Verdict:
        """A failure, with the mistake's sentence and its values."""
        known, values = self.plan["mistakes"], mistake.values
        verdict = self.verdict(name, "failed", "wrong", error=error)
        if mistake.name in known:
            text = re.sub(r"\{(\w+)\}", lambda key: values.get(key[1], key[0]), known[mistake.name])
            verdict["mistake"], verdict["message"] = mistake.name, text
        if values.get("at"):
            verdict["message"] += " " + self.say("at_line", line=values["at"])
        if "actual" in values:
            key = "compared" if "expected" in values else "found"
            verdict["message"] += " " + self.say(key, **values)
        return verdict

    def verdict(self, name: str, status: str, key: str | None = None, **values: object) -> Verdict:
        step = self.plan["steps"][name]
        return {
            "id": name,
            "status": status,
            "mistake": None,
            "message": self.say(key or status, **values),
            "title": step["title"],
            "points": step["points"] if status == "passed" else 0,
            "max_points": 0 if status == "unchecked" else step["points"],
        }

    def say(self, key: str, **values: object) -> str:
        return self.plan["words"][key].format(**values)


def mistake_in(error: AssertionError) -> Mistake:
    said = error.args[0] if error.args else None
    return said if isinstance(said, Mistake) else Mistake(said, {})
