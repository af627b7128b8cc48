"""The models that train.py compares and blends. To try another, add a line to `candidates`."""

from typing import Any

from support.sklearn import Candidate, TrainingSet

import numpy as np
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import ExtraTreesClassifier, HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, PolynomialFeatures, StandardScaler


def candidates(seed: int) -> dict[str, Any]:
    """Simplest first, because the earlier one wins a tie."""
    return {
        "baseline": DummyClassifier(),  # always answers with the most common class
        "linear": LogisticRegression(max_iter=1000),
        "ridge": ridge(penalty=20),
        "polynomial": Candidate(polynomial(), skip_if=[too_many_terms]),
        # Extra trees are a random forest that also draws each cut at random, which is quicker.
        "forest": Candidate(
            ExtraTreesClassifier(min_samples_leaf=2, random_state=seed),
            skip_if=[large],
        ),
        "shallow-boosting": Candidate(
            boosting(seed, max_depth=4, learning_rate=0.05, max_iter=150),
            skip_if=[few_rows, wide],
        ),
        "boosting": Candidate(boosting(seed), skip_if=[few_rows, very_wide]),
    }


def ridge(penalty: float) -> Pipeline:
    """Logistic regression with a firm penalty on large coefficients. The usual one is 1."""
    logistic = LogisticRegression(max_iter=1000)
    if "alpha" in logistic.get_params():  # its name from scikit-learn 1.10
        logistic.set_params(alpha=penalty)
    else:
        logistic.set_params(C=1 / penalty)
    return make_pipeline(StandardScaler(), logistic)


def polynomial() -> Pipeline:
    return make_pipeline(
        FunctionTransformer(rein_in),
        PolynomialFeatures(2, include_bias=False),  # each square, and each product of two
        ridge(penalty=10),
    )


def rein_in(x: np.ndarray) -> np.ndarray:
    """Ordinary values barely change, and far ones shrink: their squares would be wild."""
    return 2 * np.arcsinh(x / 2)


def boosting(seed: int, **settings: float) -> HistGradientBoostingClassifier:
    """Many small trees, each of which corrects the errors of those before it."""
    # Early stopping would hold rows out at random, whatever their time, group or class.
    return HistGradientBoostingClassifier(early_stopping=False, random_state=seed, **settings)


# A candidate sits out if one of its conditions holds, and the report gives the docstring as the
# reason. A condition sees the numbers of .rows, .inputs and .classes, and the target .y.


def too_many_terms(data: TrainingSet) -> bool:
    """There would be too many squares and products for this many rows."""
    terms = data.inputs * (data.inputs + 3) // 2
    return terms > min(300, data.rows / 2) or data.rows * terms * data.classes > 2_000_000


def few_rows(data: TrainingSet) -> bool:
    """It needs at least 60 rows."""
    return data.rows < 60


def large(data: TrainingSet) -> bool:
    """It is too slow for a table of this size."""
    return data.rows * data.inputs > 400_000 or data.rows * data.classes > 200_000


def wide(data: TrainingSet) -> bool:
    """It is too slow for more than 200 inputs or 3 classes."""
    return data.inputs > 200 or data.classes > 3  # boosting grows trees for each class


def very_wide(data: TrainingSet) -> bool:
    """It is too slow for this many inputs and classes."""
    return data.inputs * data.classes > 3000 or data.classes > 50
