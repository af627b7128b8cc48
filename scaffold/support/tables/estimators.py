"""Gets a fitted scikit-learn model's answers."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..answers import Answers, probabilities_of
from ..runs import Run


def answers_of(run: Run, model: Any, X: Any, y: pd.Series) -> Answers:
    return run.answers(y, model.predict(X), probabilities_of(model, X))


def joined(folds: Sequence[Answers]) -> Answers:
    return Answers(
        np.concatenate([fold.actual for fold in folds]),
        np.concatenate([fold.predicted for fold in folds]),
        pd.concat([fold.probabilities for fold in folds], ignore_index=True),
        folds[0].positive,
    )


def as_matrix(answers: Answers) -> np.ndarray:
    """The predicted amounts or the probabilities, with a row for each answer."""
    return answers.probabilities.to_numpy() if answers.has_classes else answers.predicted[:, None]


def squared_error(answers: Answers) -> float:
    """It judges amounts and probabilities alike, and changes smoothly."""
    return float(np.mean((as_matrix(answers) - as_matrix(answers.perfect())) ** 2))
