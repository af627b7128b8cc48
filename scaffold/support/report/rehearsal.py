"""Tries predict.py on test rows, so that an edit cannot part it from training unnoticed."""

import importlib
import warnings
from typing import Any

import numpy as np
import pandas as pd

from ..answers import Answers, answer_columns
from ..predicting.saved_runs import DIFFERS, own_code
from ..runs import Run

ROWS = 1000
FILES = 16  # images take longer
TOLERANCE = 0.005  # of a probability, or of the target's spread; devices round differently


def rehearse(run: Run, test: Answers) -> None:
    knows_rows = run.test_rows is None or len(run.test_rows) == len(test.actual)
    can_load = b"def load(" in run.code.get("predict.py", b"")  # yours may be a plain script
    if run.test_source is None or not knows_rows or not can_load:
        return
    source = run.test_source[: FILES if isinstance(run.test_source, list) else ROWS]
    places = "features.py" if "features.py" in run.code else "the model or about.preprocessor"
    advice = f"It repeats only the steps in {places}. Move yours there, unless this is meant."
    try:
        with own_code(run.folder), warnings.catch_warnings(action="ignore"):
            model = importlib.import_module("predict").load(run.folder)
            got = model.predict(source)
            tolerance = TOLERANCE * (1 if test.has_classes else float(np.std(test.actual)))
            if count := differing(got, as_predicted(test)[: len(source)], tolerance):
                message = f"predict.py answers {count:,} of {len(source):,} test rows differently"
                cause = cause_in(model, source, got, tolerance) or advice
                run.warn(DIFFERS, f"{message} from the report. {cause}")
    except Exception as error:  # noqa: BLE001 - the training must not be lost over it
        reason = f"{type(error).__name__}: {' '.join(str(error).split())[:300]}"
        run.warn("predict_fails", f"predict.py fails with this run ({reason}). {advice}")


def as_predicted(test: Answers) -> pd.DataFrame:
    table = answer_columns(test.predicted, test.probabilities)
    if test.has_classes:  # an image gets only the probability of its answer
        table["probability"] = test.confidence
    return table


def differing(got: pd.DataFrame, wanted: pd.DataFrame, tolerance: float) -> int:
    """How many rows differ. Answers in a form of your own cannot be compared."""
    if "prediction" not in got or len(got) != len(wanted):
        return 0
    shared = [name for name in wanted if name in got and str(name).startswith("probability")]
    numbers = got[shared or ["prediction"]].apply(pd.to_numeric, errors="coerce")
    close = np.isclose(
        numbers.to_numpy(float), wanted[list(numbers)].to_numpy(float), atol=tolerance
    )
    rows = ~close.all(axis=1)
    if shared:
        labels = got["prediction"].to_numpy(object) != wanted["prediction"].to_numpy(object)
        if labels.sum() > 1:  # one row may lie on the very border between two classes
            rows |= labels
    return int(rows.sum())


def cause_in(model: Any, source: Any, got: pd.DataFrame, tolerance: float) -> str:
    if differing(model.predict(source), got, tolerance):
        return (
            "Its answers change from call to call, so something in the model is random outside "
            "training too, as F.dropout is without training=self.training."
        )
    half = len(source) // 2
    if half and differing(model.predict(source[:half]), got[:half], tolerance):
        return (
            "A row's answer depends on the rows beside it, as it does after a mean, a rank or a "
            "quantile of a column. Compute each row from that row alone."
        )
    return ""
