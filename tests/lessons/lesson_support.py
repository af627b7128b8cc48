"""Makes submissions out of a lesson's files, and grades many of them in one call."""

import json
import re
import tomllib
from functools import cache
from pathlib import Path

from click.testing import CliRunner
from helpers import ROOT, make_tree

from scaffold.catalog import Catalog
from scaffold.cli import main
from scaffold.lessons import render_lesson
from scaffold.lessons.answers import answered, steps_of

HERE = Path(__file__).parent
LESSONS = sorted(
    (entry.name for entry in Catalog().entries("lesson")), key="linear-regression".__ne__
)
LANGUAGES = ("en", "he", "zh-TW")
LEVELS = ("guided", "blank")


@cache
def files(lesson, lang="en", level="guided", seed=0):
    catalog = Catalog()
    return render_lesson(catalog, catalog.get(lesson, "lesson"), lang, level, seed)


def solution(lesson, **options):
    return files(lesson, **options)["teacher/solution.py"]


def edited(script, step, *edits):
    """The script after some (old, new) replacements inside one step."""
    code = steps_of(script)[step]
    for old, new in edits:
        assert old in code, f"{step} has no {old!r}"
        code = code.replace(old, new)
    return answered(script, **{step: code})


def as_notebook(script):
    """The code cells of a script as a notebook, with no metadata to lean on."""
    cells = [
        {"cell_type": "code", "metadata": {}, "execution_count": None, "outputs": [], "source": c}
        for c in re.split(r"^# %%.*\n", script, flags=re.MULTILINE)
        if re.search(r"^[^#\n]", c, re.MULTILINE)
    ]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4})


def cases(kind, lesson):
    """The tables of mistakes/LESSON.toml or answers/LESSON.toml."""
    path = HERE / kind / f"{lesson}.toml"
    if kind == "mistakes" and not path.exists():  # they are shipped, for `verify`
        path = ROOT / "templates/lessons" / lesson / "wrong_answers.toml"
    return tomllib.loads(path.read_text(encoding="utf-8"))


def mistakes(lesson):
    """Each slip under the name "STEP-MISTAKE-NUMBER"."""
    return {
        f"{step}-{slip['is']}-{number}": {"step": step, **slip}
        for step, slips in cases("mistakes", lesson).items()
        for number, slip in enumerate(slips)
    }


def with_slip(script, slip):
    if "code" in slip:
        return answered(script, **{slip["step"]: slip["code"]})
    return edited(script, slip["step"], *zip(slip["edit"][::2], slip["edit"][1::2], strict=True))


def check(folder, submissions, *options, before=()):
    """Write the submissions and grade them. Returns each file's report, and the whole result."""
    make_tree(folder, submissions)
    arguments = [*before, "check", folder, "--json", *options]
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    reports = json.loads(result.stdout)
    return {Path(r["file"]).relative_to(folder).as_posix(): r for r in reports}, result


def faults(report):
    """Every step that did not pass, with its mistake or else its status."""
    return {
        s["id"]: s["mistake"] or s["status"] for s in report["steps"] if s["status"] != "passed"
    }


def message(report, step):
    return next(s["message"] for s in report["steps"] if s["id"] == step)
