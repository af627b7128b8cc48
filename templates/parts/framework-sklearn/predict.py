"""Predicts each row of a table with a trained model.

python predict.py new.csv
"""

from pathlib import Path
from typing import Any

from support.answers import answers_from
from support.predicting import SavedRun, load_run, predict_from_command_line

import pandas as pd

PROJECT = Path(__file__).resolve().parent


class Model:
    """A finished run, ready to answer. Several threads can share one."""

    def __init__(self, run: SavedRun) -> None:
        # The run has its own copy of features.py and models.py, so later edits cannot change it.
        self.about = run.about
        self.pipeline = run.load("model.pkl")["model"]  # the preprocessor, then the winner

    def predict(self, source: Any, **reading: Any) -> pd.DataFrame:
        """The rows, with a column "prediction" and, for each class, "probability_LABEL".

        `source` is a DataFrame or a path. Bad input raises a ValueError.
        """
        # The rows are read as the training rows were, and go through add_features.
        rows, batches = self.about.read(source, **reading)
        answers = pd.concat(answers_from(self.pipeline, X) for X in batches)
        return self.about.with_answers(rows, answers)


def load(folder: Path | str | None = None) -> Model:
    """Read a run once: the one in `folder`, or the one that finished last."""
    return load_run(Model, PROJECT, folder)


def predict(source: Any, folder: Path | str | None = None, **reading: Any) -> pd.DataFrame:
    """Load a run and answer. For more than one call, keep what `load` returns."""
    return load(folder).predict(source, **reading)


if __name__ == "__main__":
    predict_from_command_line(load, PROJECT)
