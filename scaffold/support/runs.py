"""Each training gets a folder of its own, with a copy of the code and the settings that made it."""

import argparse
import pickle
import platform
import shutil
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from . import PROJECT
from .about import About
from .answers import Answers, Metric, name_of, positive_class, suitable_metric
from .core.errors import InputError
from .core.files import checksum, replacing, write_json
from .core.leftovers import RUN_LOCK, clear_empty_run, clear_scratch, run_locked
from .core.libraries import installed_versions
from .core.sources import mark_of
from .core.spelling import suggest
from .core.spreadsheets import write_overview
from .predicting.saved_runs import ABOUT, FINISHED, PICKLED, finished_runs
from .settings import Settings

__all__ = ["Run"]


class Run:
    refitting = False  # true while a network learns again, from all rows

    def __init__(
        self, settings: Settings, metrics: Sequence[Metric], code: dict[str, bytes]
    ) -> None:
        self.settings, self.config = settings, settings.config
        self.metrics = list(metrics)
        self.code = code
        self.folder = Path()
        self.made_folder = False
        self.written: set[Path] = set()
        self.held = ExitStack()  # the lock on the folder
        self.writes = True  # under torchrun, only the first process does
        self.about = About()
        self.refit: str = getattr(self.config, "refit", "no")
        # These are for the report.
        self.users_note = ""
        self.positive: Any = None  # the rarer of two classes
        self.split = "random"
        self.test_rows: pd.DataFrame | None = None  # where each test row came from
        self.test_source: Any = None
        self.test_groups: np.ndarray | None = None
        self.last_known: np.ndarray | None = None  # in time, the baseline's answers for the test
        self.series: list[str] = []  # the columns that say whose last known value counts
        self.notes: list[str] = []
        self.warnings: list[dict[str, str]] = []
        self.other_splits: list[dict[str, Any]] = []
        self.remarks: list[str] = []  # further sentences for the summary
        self.sections: dict[str, Any] = {}

        names, wanted = [name_of(metric) for metric in self.metrics], self.config.metric
        if wanted not in ["auto", *names]:
            raise InputError(f"task.py has no metric {wanted} in METRICS. {suggest(wanted, names)}")
        self.metric = self.metric_named(wanted)

    @property
    def refits(self) -> bool:
        """Whether the saved model learns from all rows. In time, the test rows matter most."""
        return self.refit == "yes" or (self.refit == "auto" and self.split == "time")

    def metric_named(self, name: str) -> Metric:
        """The first metric stands in for one that task.py does not have."""
        return next((m for m in self.metrics if name_of(m) == name), self.metrics[0])

    def adopt(self, about: About, labels: np.ndarray) -> None:
        """`labels` are those of all rows, so that the metric is the same for every seed."""
        try:
            pickle.dumps(about)
        except (pickle.PicklingError, AttributeError, TypeError) as error:
            raise unsavable(error) from None
        kind, other, its_metric = "amounts", "classes", "accuracy"
        if about.classes:
            kind, other, its_metric = "classes", "amounts", "r2"
        names = {name_of(metric) for metric in self.metrics}
        if names & {"accuracy", "r2"} == {its_metric}:
            raise InputError(
                f"The target holds {kind}, but task.py is written for {other}. "
                "For the other task, make another project with scaffold new."
            )
        if not about.classes:
            about = replace(about, target_range=[float(labels.min()), float(labels.max())])
        self.about = about
        self.positive = positive_class(labels) if about.classes else None
        if self.config.metric == "auto":
            suitable = suitable_metric(labels, bool(about.classes))
            self.metric = self.metric_named(suitable)
            if name_of(self.metric) != suitable:
                self.note(f"task.py has no metric {suitable}, so {name_of(self.metric)} counts.")

    def set_test_rows(self, numbers: Any, source: Any = None, **columns: Any) -> None:
        """The test rows' numbers and further columns, for test_predictions.csv.

        `source` holds those rows, or the first of them, as predict.py takes them. At the end, the
        run checks that predict.py answers them as the test did.
        """
        self.test_rows = pd.DataFrame({"row": numbers, **columns})
        self.test_source = source

    def answers(self, actual: Any, predicted: Any, probabilities: pd.DataFrame) -> Answers:
        if self.about.classes:  # a class that the model never met has no chance
            probabilities = probabilities.reindex(columns=self.about.classes, fill_value=0.0)
        return Answers(as_array(actual), as_array(predicted), probabilities, self.positive)

    def note(self, message: str) -> None:
        """Say how the data was read or split, now and in the report."""
        if message not in self.notes:
            print(message)
            self.notes.append(message)

    def warn(self, kind: str, message: str) -> None:
        """Say in the summary why the score may mislead."""
        self.warnings.append({"id": kind, "message": message})

    def path(self, name: str) -> Path:
        """The place for a file or folder of this run. `discard` removes it again."""
        self.written.add(self.folder / Path(name).parts[0])
        return self.folder / name

    def save(self, name: str, content: Any) -> None:
        """Pickle something that predict.py will need."""
        if self.writes:
            with replacing(self.path(name)) as temporary, temporary.open("wb") as file:
                try:
                    pickle.dump(content, file)
                except (pickle.PicklingError, AttributeError, TypeError) as error:
                    raise unsavable(error) from None

    def claim(self, out: Path | None) -> None:
        """Take an empty folder, and put the code into it."""
        self.folder = (
            out or PROJECT / "runs" / f"{datetime.now().astimezone():%Y-%m-%d_%H-%M-%S_%f}"
        )
        taken = InputError(f"{self.folder} is already in use. Choose another --out.")
        clear_scratch(PROJECT / "data")
        for folder in [*PROJECT.glob("runs/*"), self.folder]:
            clear_empty_run(folder, self.code)
        if self.folder.is_file() or any(self.folder.glob("*")):
            raise taken
        self.made_folder = not self.folder.exists()
        try:
            (self.folder / "support").mkdir(parents=True)  # only one of two runs can succeed
        except FileExistsError:
            raise taken from None
        except OSError as error:
            raise InputError(f"Cannot make {self.folder}: {error.strerror}.") from None
        self.written |= {self.folder / "support", self.folder / RUN_LOCK}
        try:
            self.held.enter_context(run_locked(self.folder))
            for name, content in self.code.items():
                self.path(name).parent.mkdir(parents=True, exist_ok=True)
                self.path(name).write_bytes(content)
        except BaseException:
            self.discard()
            raise

    def discard(self) -> None:
        """Remove what a run has written that failed before it learned anything."""
        self.held.close()
        for path in self.written:
            if path.is_dir():
                shutil.rmtree(path)
            path.unlink(missing_ok=True)
        if self.made_folder and not any(self.folder.iterdir()):
            self.folder.rmdir()

    def save_about(self) -> None:
        """With this and the model, the folder can predict."""
        if (data := Path(self.about.training_data)).is_file() and not self.about.training_checksum:
            self.about = replace(self.about, training_checksum=checksum(data))
        facts = vars(self.about).copy()
        for name in PICKLED:
            if (content := facts.pop(name)) is not None:
                self.save(f"{name}.pkl", content)
        versions = {"python": platform.python_version(), **installed_versions(self.folder)}
        write_json(self.folder / "versions.json", versions)
        write_json(self.folder / "settings.json", self.config.sections)
        write_json(self.folder / ABOUT, {"about": facts, "tables": self.config.tables})

    def close(self, figures: dict[str, Any]) -> None:
        """Mark the run as finished, and list it in runs/summary.csv with these figures."""
        folder, config = self.folder.resolve(), self.config
        tables = {heading: config.sections.get(heading) for heading in config.tables}
        row = {
            "run": folder.name if folder.parent == PROJECT / "runs" else str(folder),
            "finished": datetime.now(UTC).isoformat(timespec="microseconds"),
            "note": self.users_note,
            "code": mark_of(self.code, tables),
            **figures,
        }
        for name, value in config.values().items():
            row.setdefault(name, ",".join(map(str, value)) if isinstance(value, list) else value)
        write_json(self.folder / FINISHED, row)
        update_summary(row)


def update_summary(new_row: dict[str, Any]) -> None:
    """The file remembers runs that are elsewhere. Those in runs/ speak for themselves."""
    path = PROJECT / "runs" / "summary.csv"
    rows: dict[str, Any] = {}
    try:
        old = pd.read_csv(path, dtype=str, keep_default_na=False, encoding="utf-8-sig")
        rows = {row["finished"]: row for _, row in old.iterrows()}
    except (OSError, ValueError, KeyError):
        if path.exists():
            print("runs/summary.csv could not be read, so it now lists only the runs in runs/.")
    for row in [*finished_runs(PROJECT).values(), new_row]:
        rows[row["finished"]] = row
    write_overview(path, pd.DataFrame([dict(rows[time]) for time in sorted(rows)], dtype=object))


def unsavable(error: Exception) -> InputError:
    return InputError(
        f"Cannot save what predict.py needs: {error}. A lambda or an inner function cannot be "
        "pickled, so define yours with def, at the top level of its file."
    )


def as_array(values: Any) -> np.ndarray:
    """NumPy compares its own text many times faster than Python's."""
    array = np.asarray(values)
    return np.array(array.tolist()) if array.dtype == object else array


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description="Train with the settings in config.toml.")
    parser.add_argument("--out", type=Path, metavar="DIR", help="Default: a new folder in runs/.")
    parser.add_argument("--note", metavar="TEXT", help="What is special here, for summary.csv.")
    return parser
