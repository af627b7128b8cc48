"""The process in which the user's file runs: `python -m scaffold.diagnose.runner JOB ARGS...`.

It saves what it has found as it goes, so that even a killed run leaves its findings.
"""

import ast
import json
import os
import signal
import sys
import time
import traceback
from pathlib import Path
from typing import Any

from scaffold.environment import advice_for_error
from scaffold.lessonkit.watcher import StepLimit, Watcher
from scaffold.notebooks import Notebook
from scaffold.running import new_main, run_script

NOT_SHOWN = (str(Path(__file__).parent.parent) + os.sep, ast.__file__)
"""Our frames, and that of the parser which we call for a cell."""
SAVE_EVERY_SECONDS = 1.0


class Run:
    def __init__(self, job: dict[str, Any]) -> None:
        self._job, self._saved = job, time.monotonic()
        self._watcher, self._process = Watcher(self._step), os.getpid()
        self._cut_short = False

    def run(self, arguments: list[str]) -> None:
        file = os.path.abspath(self._job["file"])
        sys.argv = [self._job["file"], *arguments]
        sys.path.insert(0, os.path.dirname(os.path.realpath(file)))
        self._watcher.start()
        try:
            if self._job["cells"] is None:
                run_script(file)
            else:
                _run_notebook(file, self._job["cells"])
            ending = "finished"
        except StepLimit:
            ending = "limit"
        except SystemExit as request:
            if os.getpid() != self._process:
                raise  # a process that the file forked
            ending = "crashed" if request.code else "finished"
            if request.code and not isinstance(request.code, int):
                print(request.code, file=sys.stderr)
        except BaseException as error:
            ending = "interrupted" if isinstance(error, KeyboardInterrupt) else "crashed"
            _print_traceback(error)
            if advice := advice_for_error(str(error)):
                print(f"The file runs in scaffold's environment. {advice}", file=sys.stderr)
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        self._watcher.stop()
        self._save("limit" if self._cut_short else ending)
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    def _step(self, steps: int) -> None:
        is_round = steps.bit_count() == 1
        if is_round or time.monotonic() - self._saved > SAVE_EVERY_SECONDS:
            self._save("died")
        if self._job["steps"] and steps >= self._job["steps"]:
            self._cut_short = True
            raise StepLimit

    def _save(self, ending: str) -> None:
        if os.getpid() != self._process:
            return
        watcher, path = self._watcher, Path(self._job["result"])
        result = {
            "ending": ending,
            "findings": watcher.findings_so_far(complete=ending == "finished"),
            "steps": watcher.steps,
            "trained": watcher.trained,
            "errors": watcher.errors,
        }
        draft = path.with_suffix(".draft")
        draft.write_text(json.dumps(result, default=str), encoding="utf-8")
        draft.replace(path)
        self._saved = time.monotonic()


def _run_notebook(file: str, cells: list[str]) -> None:
    os.chdir(os.path.dirname(file))  # as Jupyter does
    notebook = Notebook(new_main())
    for number, cell in enumerate(cells, 1):
        for error in notebook.errors(cell, f"<cell {number}>"):
            raise error


def _print_traceback(error: BaseException) -> None:
    report = traceback.TracebackException.from_exception(error)
    pending = [report]
    for link in pending:
        link.stack[:] = [frame for frame in link.stack if not frame.filename.startswith(NOT_SHOWN)]
        linked = [link.__cause__, link.__context__, *(link.exceptions or ())]
        pending += [other for other in linked if other is not None]
    sys.stdout.flush()
    print("".join(report.format()), end="", file=sys.stderr)


def main() -> None:
    job = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
    Run(job).run(sys.argv[2:])


if __name__ == "__main__":
    main()
