"""Grades files against the checks in the catalog."""

import json
import os
import subprocess
import sys
import tempfile
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from typing import Any

from scaffold import lessonkit
from scaffold.catalog import Catalog
from scaffold.environment import advice_for_error
from scaffold.errors import ScaffoldError
from scaffold.grading.guard import SETTINGS
from scaffold.grading.submissions import read_submission
from scaffold.grading.worker import AnswerKey
from scaffold.lessonkit.records import Answer, Verdict
from scaffold.lessons.build import lesson_cells
from scaffold.lessons.packing import check_modules
from scaffold.lessons.plan import make_plan
from scaffold.lessons.stamp import Stamp
from scaffold.lessons.template import Template

START_METHOD = "fork" if sys.platform == "linux" else "spawn"
"""macOS has fork, but its system libraries do not survive it."""
MAX_WORKERS = 8
TO_FIND_LIBRARIES = (
    *("PATH", "HOME", "USERPROFILE", "APPDATA", "SYSTEMROOT", "MPLCONFIGDIR", "XDG_CACHE_HOME"),
    *("PYTHONHOME", "PYTHONPATH", "PYTHONUSERBASE", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH"),
)
"""The supervisor keeps these for its imports; a worker drops them before a student's code runs."""


@dataclass(frozen=True)
class Grade:
    file: Path
    lesson: str
    steps: list[Verdict]
    answers: list[Answer]
    """The written questions, which nobody but the teacher grades."""
    stamp: Stamp

    @property
    def score(self) -> int:
        return sum(step["points"] for step in self.steps)

    @property
    def max_score(self) -> int:
        return sum(step["max_points"] for step in self.steps)

    @property
    def complete(self) -> bool:
        return all(step["status"] == "passed" for step in self.steps)


@dataclass(frozen=True)
class Skipped:
    file: Path
    reason: str


def grade(catalog: Catalog, files: Sequence[Path], timeout: float) -> Iterator[Grade | Skipped]:
    """An outcome for each file, as it becomes known."""
    keys: dict[Stamp, AnswerKey] = {}
    jobs: list[tuple[Path, Stamp]] = []
    for file in files:
        try:
            stamp = read_submission(file).stamp
            if stamp not in keys:
                keys[stamp] = _answer_key(catalog, stamp)
        except ScaffoldError as error:
            yield Skipped(file, str(error))
        else:
            jobs.append((file, stamp))
    if not jobs:
        return
    order = {
        "keys": list(keys.values()),
        "files": [(os.path.abspath(file), list(keys).index(stamp)) for file, stamp in jobs],
        "timeout": timeout,
        "start": START_METHOD,
        "workers": min(_cores(), MAX_WORKERS),
    }
    for number, event, value in _supervised(order, len(jobs)):
        file, stamp = jobs[number]
        if event == "unable":
            advice = advice_for_error(value) or "Install what it imports."
            yield Skipped(file, f"{stamp.name} did not load ({value}). {advice}")
        elif event == "unfinished":
            yield Skipped(file, f"it had to be stopped too many times ({value}). Run it by hand.")
        else:
            yield Grade(file, stamp.name, value["steps"], value["answers"], stamp)


def _answer_key(catalog: Catalog, stamp: Stamp) -> AnswerKey:
    names = [entry.name for entry in catalog.entries("lesson")]
    if stamp.name not in names:
        raise ScaffoldError(
            f"there is no lesson named {stamp.name!r} here. Name its folder with --templates."
        )
    template = Template(catalog, catalog.get(stamp.name, "lesson"), stamp.lang, stamp.edition)
    example = stamp.data == "example"
    imports, *cells = lesson_cells(template, stamp.seed, None if example else {"target": []})
    code = [cell for cell in cells if not cell.markdown and not cell.question]
    before = list(takewhile(lambda cell: not cell.step, code))
    # A teacher's table exists only in the file, so the cells that load it cannot be ours.
    given = [imports, *before] if example else [imports]
    solution = [(None, cell.text) for cell in given if "plt.show()" not in cell.text]
    steps = [
        (cell.step, textwrap.dedent(cell.text.partition("\n")[2]) if cell.step else cell.text)
        for cell in code[len(before) :]
        if cell.step in template.steps or not (cell.step or "plt.show()" in cell.text)
    ]
    return AnswerKey(
        plan=make_plan(template),
        checks=check_modules(template, lessonkit.__name__),
        solution=[*solution, *steps],
        given=[cell.text for cell in given],
        preload=template.preload,
        plots=[cell.text for cell in code if "plt.show()" in cell.text and not cell.step],
    )


def _cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


def _supervised(order: dict[str, Any], count: int) -> Iterator[Any]:
    import psutil

    kept = {name: os.environ[name] for name in TO_FIND_LIBRARIES if name in os.environ}
    with (
        tempfile.TemporaryDirectory(prefix="scaffold-", ignore_cleanup_errors=True) as root,
        subprocess.Popen(
            [sys.executable, "-P", "-m", "scaffold.grading.supervisor"],
            cwd=root,
            env=kept | SETTINGS | dict.fromkeys(("TMPDIR", "TEMP", "TMP"), root),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        ) as supervisor,
    ):
        assert supervisor.stdin and supervisor.stdout
        try:
            supervisor.stdin.write(json.dumps(order).encode())
            supervisor.stdin.close()
            for _ in range(count):
                if not (line := supervisor.stdout.readline()):
                    raise ScaffoldError(
                        "The process that runs the submissions ended early. Free some memory, "
                        "then try again."
                    )
                yield json.loads(line)
        finally:
            with suppress(psutil.Error):  # a worker that is stuck in C would outlive its parent
                process = psutil.Process(supervisor.pid)
                process.suspend()
                for worker in process.children():
                    with suppress(psutil.Error):
                        worker.kill()
            supervisor.kill()
