"""Generates a project, trains it, and requires it to beat its own baseline."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from scaffold.catalog import Catalog, Entry
from scaffold.catalog.parts import data_kinds, make_recipe
from scaffold.errors import ScaffoldError
from scaffold.output import write_tree
from scaffold.projects import Data, render_project
from scaffold.verify.made_up import MADE_UP
from scaffold.verify.outcome import Machine, Outcome, failure, last_words

DIRECTIONS = {"accuracy": 1, "f1_macro": 1, "r2": 1, "rmse": -1, "mae": -1, "mse": -1}
"""Whether more is better. A project is judged by the first of these that it reports."""
NOT_ITS_FAULT = ("Libraries are missing", "Cannot reach the Hugging Face hub")


def verify_project(catalog: Catalog, entry: Entry, machine: Machine, folder: Path) -> Outcome:
    kinds = data_kinds(catalog, entry)
    if "none" in kinds:
        return _train(catalog, entry, machine, folder / entry.name, Data(), {})
    kind = next((kind for kind in MADE_UP if kind in kinds and "check" in kinds[kind].table), None)
    if kind is None:
        return Outcome(entry.name, "unchecked", detail="not run: it needs --data", runs=0)

    data = MADE_UP[kind](folder / f"{entry.name}-{kind}")
    settings = {key: str(value) for key, value in kinds[kind].mapping("check").items()}
    try:
        return _train(catalog, entry, machine, folder / entry.name, data, settings)
    except ScaffoldError as error:
        reason = str(error).splitlines()[-1]
        if reason.startswith(NOT_ITS_FAULT):
            return Outcome(entry.name, "unchecked", detail=f"not run. {reason}", runs=0)
        raise


def _train(
    catalog: Catalog,
    entry: Entry,
    machine: Machine,
    project: Path,
    data: Data,
    settings: Mapping[str, str],
) -> Outcome:
    write_tree(project, render_project(catalog, entry, entry.name, data, settings))
    trains, has_tests = (project / "train.py").is_file(), any(project.rglob("test_*.py"))
    if trains:
        needs = make_recipe(catalog, entry, data.kind).names("dependencies")
        _run(machine, project, "train.py", *_flags(needs, project, machine))
        written = sorted(project.rglob("metrics.json"))
        if written and (outcome := _judge(entry.name, written[-1])):
            return outcome
    if has_tests:
        _run(machine, project, "-m", "pytest", "-q", "--tb=line")
        return Outcome(entry.name, "passed", detail="its tests pass")
    if trains:
        detail = "it ran, but has no tests and no metrics.json with a test and a baseline"
        return Outcome(entry.name, "unchecked", detail=detail)
    return Outcome(entry.name, "unchecked", detail="not run: no train.py and no tests", runs=0)


def _flags(needs: list[str], project: Path, machine: Machine) -> list[str]:
    """Only the flags that the project's code mentions: a small train.py may take none."""
    code = b"".join(path.read_bytes() for path in project.rglob("*.py"))
    wanted = {"--out": "runs/verify"}
    if machine.device != "auto" and any(re.match(r"torch\b", need) for need in needs):
        wanted["--device"] = machine.device
    taken = [flag for flag in wanted if re.search(f"[\"']{flag}[\"']".encode(), code)]
    return [word for flag in taken for word in (flag, wanted[flag])]


def _run(machine: Machine, project: Path, *arguments: str) -> None:
    done = machine.python(*arguments, cwd=project)
    if done.returncode:
        said = last_words(done.stderr or done.stdout)
        raise ScaffoldError(f"python {' '.join(arguments)} failed:\n{said}")


def _judge(name: str, file: Path) -> Outcome | None:
    """The verdict of metrics.json, if it has one figure for both the test and the baseline."""
    try:
        metrics = json.loads(file.read_bytes())
    except ValueError as error:
        raise ScaffoldError(f"Its metrics.json is not valid JSON: {error}.") from None
    test, baseline = _figures(metrics, "test"), _figures(metrics, "baseline")
    for key, direction in DIRECTIONS.items():
        if key in test and key in baseline:
            shown = {key: test[key], "baseline": baseline[key]}
            if direction * test[key] > direction * baseline[key]:
                return Outcome(name, "passed", shown)
            return failure(name, f"Its test {key} is no better than the baseline's.", shown)
    return None


def _figures(metrics: Any, key: str) -> Mapping[str, float]:
    table = metrics.get(key) if isinstance(metrics, dict) else None
    items = table.items() if isinstance(table, dict) else []
    return {name: value for name, value in items if isinstance(value, int | float)}
