"""Tries predict.py on a few test rows, so that an edit cannot part it from training unnoticed."""

import importlib
import warnings

import numpy as np

from ..answers import Answers, answer_columns
from ..predicting.saved_runs import own_code
from ..runs import Run

ROWS = 8
TOLERANCE = 0.02  # of a probability, or of the target's spread; devices round differently
ADVICE = (
    "Prepare the inputs where predict.py does the same: in features.py, in the preprocessor that "
    "data.py returns, or in the model, which build_model must build whole."
)


def rehearse(run: Run, test: Answers) -> None:
    knows_rows = run.test_rows is None or len(run.test_rows) == len(test.actual)
    if run.test_source is None or not knows_rows or "predict.py" not in run.code:
        return
    try:
        with own_code(run.folder), warnings.catch_warnings(action="ignore"):
            model = importlib.import_module("predict").load(run.folder)
            got = model.predict(run.test_source[:ROWS])
    except Exception as error:  # noqa: BLE001 - the training must not be lost over it
        reason = f"{type(error).__name__}: {' '.join(str(error).split())[:300]}"
        run.warn("predict_fails", f"predict.py fails with this run ({reason}). {ADVICE}")
        return

    wanted = answer_columns(test.predicted, test.probabilities)[: len(got)]
    if test.has_classes:
        wanted["probability"] = wanted.iloc[:, 1:].max(axis="columns")  # for images, the only one
        wanted = wanted.drop(columns="prediction")
    shared = [name for name in wanted if name in got]
    tolerance = TOLERANCE * (1 if test.has_classes else np.std(test.actual))
    if not np.allclose(got[shared].to_numpy(float), wanted[shared], atol=tolerance):
        message = "predict.py answers the test rows differently from the test."
        run.warn("predict_differs", f"{message} {ADVICE}")
