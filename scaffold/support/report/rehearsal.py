"""Tries predict.py on test rows, so that an edit cannot part it from training unnoticed."""

import importlib
import warnings

import numpy as np
import pandas as pd

from ..answers import Answers, answer_columns
from ..predicting.saved_runs import own_code
from ..runs import Run

ROWS = 1000
FILES = 16  # images take longer
TOLERANCE = 0.005  # of a probability, or of the target's spread; devices round differently
ADVICE = (
    "It loads the saved model, and repeats only the steps in features.py, in the model itself and "
    "in about.preprocessor. Unless you meant that, move your change to one of those places."
)


def rehearse(run: Run, test: Answers) -> None:
    knows_rows = run.test_rows is None or len(run.test_rows) == len(test.actual)
    if run.test_source is None or not knows_rows or "predict.py" not in run.code:
        return
    try:
        with own_code(run.folder), warnings.catch_warnings(action="ignore"):
            model = importlib.import_module("predict").load(run.folder)
            got = model.predict(
                run.test_source[: FILES if isinstance(run.test_source, list) else ROWS]
            )
    except Exception as error:  # noqa: BLE001 - the training must not be lost over it
        reason = f"{type(error).__name__}: {' '.join(str(error).split())[:300]}"
        run.warn("predict_fails", f"predict.py fails with this run ({reason}). {ADVICE}")
        return

    if not agree(got, test.take(np.arange(min(len(got), len(test.actual))))):
        message = (
            "predict.py answers the test rows differently, so this report does not describe it."
        )
        run.warn("predict_differs", f"{message} {ADVICE}")


def agree(got: pd.DataFrame, test: Answers) -> bool:
    if "prediction" not in got or len(got) != len(test.actual):
        return True  # the answers have a form of your own, which cannot be compared
    if not test.has_classes:
        numbers = pd.to_numeric(got["prediction"], errors="coerce")
        return np.allclose(numbers, test.predicted, atol=TOLERANCE * np.std(test.actual))
    wanted = answer_columns(test.predicted, test.probabilities)
    columns = test.probabilities.columns.get_indexer(pd.Index(test.predicted))
    # An image gets only the probability of its answer.
    wanted["probability"] = test.probabilities.to_numpy()[np.arange(len(columns)), columns]
    differing = got["prediction"].to_numpy(object) != test.predicted.astype(object)
    shared = [name for name in wanted.columns[1:] if name in got]
    # One row may lie on the very border between two classes.
    return differing.sum() <= 1 and np.allclose(got[shared], wanted[shared], atol=TOLERANCE)
