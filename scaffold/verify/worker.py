"""Executes snippets one after another in one process, so that torch is imported only once.

Run as a script: it reads a JSON job from standard input and prints one JSON line for each case.
Each case gets a new `__main__`, an empty folder and fixed seeds.
"""

import faulthandler
import io
import json
import os
import random
import sys
import tempfile
import traceback
import warnings
from contextlib import redirect_stderr, redirect_stdout, suppress
from importlib.util import find_spec
from typing import Any, NoReturn

from scaffold.environment import install_advice
from scaffold.running import new_main, remember_lines


class Skipped(Exception):
    """A check cannot run on this machine."""


class Check:
    """What the `setup` and the `test` of a block see as `check`."""

    def __init__(self, case: dict[str, Any], device: str) -> None:
        self.fields: dict[str, Any] = {}
        """The text of each field in this run."""
        self.output = ""
        """What the snippet printed."""
        self._case, self._device = case, device
        self._metrics: dict[str, float] = {}
        self._namespace = new_main()
        self._printed = io.StringIO()

    def run(self, *names: str) -> None:
        """Run other blocks, with their defaults."""
        for name in names:
            self._execute(name, self._case["blocks"][name])

    def report(self, **metrics: Any) -> None:
        """Figures for the table that `scaffold verify` prints."""
        for name, value in metrics.items():
            self._metrics[name] = float(value.item() if hasattr(value, "item") else value)

    def require(self, *packages: str) -> None:
        """Leave the block unchecked, unless these optional packages are installed."""
        if absent := [package for package in packages if find_spec(package) is None]:
            self.skip(f"it needs {' and '.join(absent)}. {install_advice(absent)}")

    def skip(self, reason: str) -> NoReturn:
        """Leave the block unchecked."""
        raise Skipped(reason)

    def _execute(self, label: str, code: str) -> None:
        name = f"<{label}>"
        remember_lines(name, code)
        exec(compile(code, name, "exec"), self._namespace)

    def _steps(self) -> None:
        space = self._namespace
        for step in self._case["steps"]:
            self.fields, start = step["fields"], self._printed.tell()
            if step["role"] in ("setup", "test"):
                space["check"] = self
            self._execute(step["label"], step["code"])
            if step["role"] == "snippet":
                self.output = self._printed.getvalue()[start:]
            elif step["role"] == "context" and "device" in space and self._device != "auto":
                space["device"] = sys.modules["torch"].device(self._device)


def run_case(case: dict[str, Any], device: str) -> dict[str, Any]:
    check, problem, skipped = Check(case, device), "", ""
    environment = dict(os.environ)
    with warnings.catch_warnings(record=True) as caught:
        try:
            _seed(case)
            del caught[:]  # what a library says while it is imported is not about the snippet
            warnings.simplefilter("always")
            warnings.filterwarnings("error", category=FutureWarning)
            warnings.filterwarnings("error", "(?s).*deprecat", UserWarning)  # as torch says it
            for category in (DeprecationWarning, PendingDeprecationWarning):
                # Those that one library aims at another are only recorded.
                warnings.filterwarnings("always", category=category)
                warnings.filterwarnings("error", category=category, module="__main__")
            with redirect_stdout(check._printed), redirect_stderr(io.StringIO()):
                check._steps()
        except Skipped as reason:
            skipped = str(reason)
        except (Exception, SystemExit) as error:
            problem = _explain(error)
    os.environ.clear()
    os.environ.update(environment)
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")
    said = [f"{item.category.__name__}: {item.message}" for item in caught]
    return {"problem": problem, "metrics": check._metrics, "warnings": said, "skipped": skipped}


def _seed(case: dict[str, Any]) -> None:
    random.seed(0)
    with suppress(ImportError):  # a snippet that needs them will say so itself
        import numpy

        numpy.random.seed(0)
        if any("import torch" in step["code"] for step in case["steps"]):
            import torch

            torch.manual_seed(0)


def _explain(error: BaseException) -> str:
    said = str(error).strip()[:600]
    text = f"{type(error).__name__}: {said}" if said else type(error).__name__
    frames = traceback.extract_tb(error.__traceback__)
    ours = [frame for frame in frames if frame.filename.startswith("<") and frame.line]
    return f"{text}\nin {ours[-1].filename[1:-1]}: {ours[-1].line}" if ours else text


def main() -> None:
    job = json.load(sys.stdin)
    answers = os.fdopen(os.dup(1), "w", encoding="utf-8")
    os.dup2(2, 1)  # what a C library or a child process prints must not pass for an answer
    folder = os.getcwd()
    for case in job["cases"]:
        os.chdir(tempfile.mkdtemp(dir=folder))
        faulthandler.dump_traceback_later(job["timeout"], exit=True)
        print(json.dumps(run_case(case, job["device"])), file=answers, flush=True)
    os._exit(0)  # a thread that a snippet left behind must not keep us waiting


if __name__ == "__main__":
    main()
