"""A loaded scikit-learn model beside its bare pipeline, on one row at a time, and its memory.

    python tests/benchmarks/serving.py          # made-up tables
    python tests/benchmarks/serving.py FOLDER   # the public tables that table_accuracy.py names

The bare pipeline gets features that are already prepared, and only calls `predict`.
"""

import argparse
import runpy
import statistics
import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from measure import measure
from table_accuracy import find_tables

GOAL = 2


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--models", nargs="+", default=["linear", "auto"])
    parser.add_argument("--calls", type=int, default=10_000, help="for memory, on the last table")
    args = parser.parse_args()
    warnings.simplefilter("ignore")

    ratios = []
    print(f"{'table':28}{'model':10}columns  bare ms  ours ms  ratio")
    with tempfile.TemporaryDirectory() as scratch:
        tables = wide_tables(Path(scratch)) | find_tables(args.folder, Path(scratch))
        for path, (task, *flags) in tables.items():
            project = Path(scratch, path.stem)
            new = ("-m", "scaffold", "new", f"{task}-project", project, "--data", path, "--target")
            measure(*new, *flags)
            sys.path.insert(0, str(project))
            load = runpy.run_path(str(project / "predict.py"))["load"]
            for name in args.models:
                measure("train.py", "--model", name, cwd=project)
                model = load()
                rows = rows_of(model, project, path)
                bare, ours = time_one_row(model, rows)
                ratios.append(ours / bare)
                figures = (
                    f"{rows[0].shape[1]:7}{1e3 * bare:9.2f}{1e3 * ours:9.2f}{ours / bare:7.2f}"
                )
                print(f"{path.name:28}{name:10}{figures}", flush=True)
        print(f"Memory grew by {growth(model, rows, args.calls) / 1e6:.1f} MB.")
    print(f"The median ratio is {statistics.median(ratios):.2f}, and the worst {max(ratios):.2f}.")
    raise SystemExit(max(ratios) > GOAL)


def wide_tables(folder):
    """Numbers alone are the hardest case, because the pipeline takes them all in one step."""
    tables = {}
    for width in (30, 100):
        X = pd.DataFrame(np.random.default_rng(0).normal(size=(500, width))).add_prefix("x")
        X.assign(y=X["x0"] * X["x1"]).round(3).to_csv(folder / f"{width}_numbers.csv", index=False)
        tables[folder / f"{width}_numbers.csv"] = ("regression", "y")
    return tables


def rows_of(model, project, path):
    """Rows as a program has them, with numbers as numbers."""
    reading = model.about.inputs.layout["reading"]
    flags = {key: value for key, value in reading.items() if key in model.about.inputs.flags}
    table = model.about.read(project / "data" / path.name, **flags)[0].head(200).copy()
    for name in table:
        numbers = pd.to_numeric(table[name], errors="coerce")
        table[name] = numbers if numbers.notna().all() else table[name].astype(str)
    table = table.copy()  # in one block for each type, as pandas reads a file
    return [table.iloc[[number]] for number in range(len(table))]


def time_one_row(model, rows):
    bare, ours = [], []
    for row in rows:
        [X] = model.about.read(row)[1]
        for seconds, call, given in ((bare, model.pipeline.predict, X), (ours, model.predict, row)):
            began = time.perf_counter()
            call(given)
            seconds.append(time.perf_counter() - began)
    return statistics.median(bare), statistics.median(ours)


def growth(model, rows, calls):
    before = psutil.Process().memory_info().rss
    for number in range(calls):
        model.predict(rows[number % len(rows)])
    return psutil.Process().memory_info().rss - before


if __name__ == "__main__":
    main()
