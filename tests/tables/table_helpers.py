"""Generates projects and runs them in this process, because importing scikit-learn takes long."""

import contextlib
import csv
import io
import re
import runpy
import sys
import tomllib
from base64 import b64decode
from importlib import import_module
from pathlib import Path
from unittest.mock import patch
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pandas as pd
from click.testing import CliRunner
from helpers import ROOT, read_metrics

from scaffold.cli import main

CASES = ROOT / "tests" / "cases"
TASKS = ("regression", "classification")


def read_rows(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def save(path, content):
    """Write text, bytes or a DataFrame."""
    if isinstance(content, pd.DataFrame):
        content = content.to_csv(index=False, lineterminator="\n")
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def houses(rows=120, task="regression", seed=0):
    """y is 2000 for each unit of area, 10000 for each room and 50000 in Birch, or else its half."""
    random = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "area": random.uniform(40, 200, rows).round(2),
            "rooms": random.integers(1, 7, rows),
            "city": random.choice(["Alder", "Birch", "Cedar"], rows),
        }
    )
    price = 2000 * table["area"] + 10_000 * table["rooms"] + 50_000 * (table["city"] == "Birch")
    return table.assign(
        y=price.round() if task == "regression" else np.where(price > 290_000, "dear", "cheap")
    )


class Run:
    def __init__(self, folder, said):
        self.folder, self.said, self.metrics = folder, said, read_metrics(folder)
        self.answers = read_rows(folder / "test_predictions.csv")
        self.test_rows = [int(answer["row"]) for answer in self.answers]
        self.report = (folder / "report.html").read_text(encoding="utf-8")

    @property
    def plot_texts(self):
        plots = (b64decode(data) for data in re.findall(r'svg\+xml;base64,([^"]+)', self.report))
        return [text for plot in plots for text in ElementTree.fromstring(plot).itertext()]

    @property
    def warnings(self):
        return {warning["id"]: warning["message"] for warning in self.metrics["warnings"]}

    @property
    def coefficients(self):
        rows = read_rows(self.folder / "coefficients.csv")
        return {row["feature"]: float(row["coefficient"]) for row in rows}


class Project:
    """`said` is what the latest command printed. A refusal is raised as SystemExit."""

    def __init__(self, folder, task, data=None, target="y", *flags):
        self.folder = folder
        table = ["--data", data, "--target", target] if data else []
        command = ["new", f"{task}-project", folder, *table, *flags]
        result = CliRunner().invoke(main, list(map(str, command)), catch_exceptions=False)
        assert result.exit_code == 0, result.output
        self.said = result.output

    @classmethod
    def of(cls, tmp_path, table, task="regression", *flags):
        return cls(tmp_path / "project", task, save(tmp_path / "table.csv", table), "y", *flags)

    @property
    def config(self):
        return tomllib.loads((self.folder / "config.toml").read_text(encoding="utf-8"))

    def edit(self, name, old, new):
        text = (self.folder / name).read_text(encoding="utf-8")
        assert old in text
        save(self.folder / name, text.replace(old, new))

    def train(self, *flags, predict_agrees=True):
        self.run("train.py", *flags)
        assert ("Take care: predict.py" not in self.said) == predict_agrees, self.said
        return Run(max(self.folder.glob("runs/*/metrics.json")).parent, self.said)

    def predict(self, content, *flags):
        """The output's rows, for an input given as a path or as the file's content."""
        path = content if isinstance(content, Path) else save(self.folder / "new.csv", content)
        self.run("predict.py", path, "--out", self.folder / "out.csv", *flags)
        return read_rows(self.folder / "out.csv")

    def data(self, **flags):
        """What data.py gives train.py."""
        with self.imported():
            code = import_module("support.core.sources").read_code(self.folder)
            settings = import_module("support.settings").Settings(code)
            settings.apply(flags)
            run = import_module("support.runs").Run(settings, import_module("task").METRICS, code)
            with import_module("support.core.errors").as_script():
                return import_module("data").load_data(run.config, run)

    def load(self):
        table = self.data().table
        return table.X, table.y

    def run(self, script, *arguments):
        with self.imported(), patch.object(sys, "argv", [script, *map(str, arguments)]):
            runpy.run_path(str(self.folder / script), run_name="__main__")

    @contextlib.contextmanager
    def imported(self):
        """Make the project's modules importable, and forget them afterwards."""
        output = io.TextIOWrapper(io.BytesIO(), encoding="utf-8")
        own = {path.stem for path in self.folder.glob("*.py")} | {"support"}
        try:
            with (
                patch.object(sys, "path", [str(self.folder), *sys.path]),
                patch.object(sys, "dont_write_bytecode", True),
                contextlib.redirect_stdout(output),
                matplotlib.rc_context(),
            ):
                yield
        finally:
            output.seek(0)
            self.said = output.read()
            for name in [name for name in sys.modules if name.partition(".")[0] in own]:
                del sys.modules[name]
