"""Watches scaffold's own code, and prints a line of JSON for each piece with what was found.

python own_code.py quick|all blocks|chains|projects|lessons
"""

import json
import multiprocessing
import os
import runpy
import sys
import tempfile
from contextlib import chdir, redirect_stderr, redirect_stdout, suppress
from dataclasses import asdict
from pathlib import Path

from scaffold.catalog import Catalog
from scaffold.cli import main
from scaffold.lessonkit.watcher import Watcher
from scaffold.verify.cases import Planner
from scaffold.verify.worker import Check, Skipped

CATALOG = Catalog()
QUICK_BLOCKS = ("torch_script", "sklearn_script", "torch_accumulate", "torch_freeze", "torch_amp")
QUICK = ("mlp-project", "classification-project", "neural-network", "overfitting")
TABLE = Path(__file__).resolve().parents[1] / "cases/11_big_target.csv"
DATA = {"ensemble-project": ["--data", str(TABLE), "--target", "price"]}
FAMILIES = ("networks", "schedulers", "photos", "endings", "estimators", "tables")


def watch_case(case, watcher):
    """A block's [check] does odd things on purpose, so only the block and its context count."""
    check = Check(asdict(case), "cpu")
    for step in case.steps:
        check.fields, sys.modules["__main__"].check = step.fields, check
        if step.role == "setup":
            with watcher.paused():
                check._execute(step.label, step.code)
        elif step.role != "test":
            check._execute(step.label, step.code)


def watch_project(name, watcher):
    with watcher.paused():
        main(["new", name, ".", *DATA.get(name, [])], standalone_mode=False)
    sys.path.insert(0, os.getcwd())
    has_epochs = "\nepochs = " in Path("config.toml").read_text(encoding="utf-8")
    sys.argv = ["train.py", *(["--epochs", "3"] if has_epochs else [])]
    runpy.run_path(os.path.abspath("train.py"), run_name="__main__")


def watch_lesson(name, watcher):
    """Without its checks, whose own watcher would take over."""
    from scaffold.lessons.build import lesson_cells
    from scaffold.lessons.template import Template

    cells = lesson_cells(Template(CATALOG, CATALOG.get(name), "en"), seed=0)
    opening = "from unittest.mock import MagicMock\nlesson = MagicMock()\n"
    opening += "lesson.step().__exit__.return_value = False\n"
    code = "\n".join(cell.text for cell in cells if not cell.markdown)
    Path("solution.py").write_text(opening + code, encoding="utf-8")
    runpy.run_path(os.path.abspath("solution.py"), run_name="__main__")


def pieces(quick, kind):
    if kind == "blocks":
        for entry in CATALOG.entries("block"):
            if not quick or entry.name in QUICK_BLOCKS:
                yield entry.name, watch_case, Planner(CATALOG).cases(entry.name)[0]
    elif kind == "chains":
        sys.path[:0] = [str(Path(__file__).parents[1] / folder) for folder in ("snippets", ".")]
        import test_snippet_families

        for family in (name for name in FAMILIES if name != "photos" or not quick):
            cases = list(getattr(test_snippet_families, family)())
            yield from ((case.name, watch_case, case) for case in cases[:: 20 if quick else 1])
    else:
        watch = watch_project if kind == "projects" else watch_lesson
        for entry in CATALOG.entries(kind.removesuffix("s")):
            if entry.name != "photo-project" and (not quick or entry.name in QUICK):
                yield entry.name, watch, entry.name


def report(name, watch, piece):
    watcher = Watcher()
    with tempfile.TemporaryDirectory() as folder, chdir(folder), open(os.devnull, "w") as nowhere:
        watcher.start()
        with redirect_stdout(nowhere), redirect_stderr(nowhere), suppress(Skipped):
            watch(piece, watcher)
        watcher.stop()
    found = [(f.mistake, f.file, f.line) for f in watcher.findings(complete=True)]
    said = {"name": name, "findings": found, "errors": watcher.errors, "steps": watcher.steps}
    print(json.dumps(said), flush=True)


if __name__ == "__main__":
    for library in ("torch._dynamo", "sklearn.ensemble", "pandas", "matplotlib.pyplot"):
        __import__(library)
    failed = False
    for kind in sys.argv[2:]:
        for piece in pieces(sys.argv[1] == "quick", kind):
            process = multiprocessing.get_context("fork").Process(target=report, args=piece)
            process.start()
            process.join()
            failed |= process.exitcode != 0
    sys.exit(failed)
