"""What the comparison must know of a candidate: whether it suits the table, and its choices."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import is_classifier
from sklearn.calibration import CalibratedClassifierCV
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.model_selection import FixedThresholdClassifier, TunedThresholdClassifierCV
from sklearn.pipeline import Pipeline

from .ngrams import NGRAMS, SCORES


class TrainingSet(NamedTuple):
    """What a candidate's conditions can look at."""

    rows: int
    inputs: int  # the columns after preprocessing, where each label of a category is one
    classes: int  # 1 for an amount
    y: pd.Series  # of every row that the saved model will learn from
    X: Any  # the matrix that the candidate would get, for most of the rows


class Candidate(NamedTuple):
    """A model that sits out if one of the conditions holds. Its docstring gives the reason.

    With `ngrams`, it gets a sparse matrix that holds the n-grams of prose, and not their scores.
    """

    model: Any
    skip_if: Sequence[Callable[[TrainingSet], bool]] = ()
    ngrams: bool = False

    @property
    def matrix(self) -> str:
        return NGRAMS if self.ngrams else SCORES

    def reason_to_skip(self, data: TrainingSet) -> str:
        for condition in self.skip_if:
            if condition(data):
                return inspect.getdoc(condition) or "Its condition in models.py holds."
        return ""

    @property
    def is_baseline(self) -> bool:
        return isinstance(self.model, DummyClassifier | DummyRegressor)


def as_candidate(item: Any) -> Candidate:
    candidate = item if isinstance(item, Candidate) else Candidate(item)
    return candidate._replace(model=with_probabilities(candidate.model))


class Calibrated(CalibratedClassifierCV):
    """Calibration needs each class in each of its folds, so a tiny class's rows are repeated."""

    def fit(self, X: Any, y: Any, **options: Any) -> Any:
        labels, counts = np.unique(y, return_counts=True)
        rows = np.flatnonzero(np.isin(y, labels[counts < self.cv]))
        if len(rows) > 0:
            rows = np.append(np.arange(len(y)), np.tile(rows, self.cv - 1))
            X, y = X[rows], np.asarray(y)[rows]
        return super().fit(X, y, **options)


def with_probabilities(model: Any) -> Any:
    """A classifier such as SVC gives none by itself."""
    if is_classifier(model) and not hasattr(model, "predict_proba"):
        return Calibrated(model, cv=3, ensemble=False)
    return model


def has_own_threshold(model: Any) -> bool:
    last = model[-1] if isinstance(model, Pipeline) else model
    return isinstance(last, FixedThresholdClassifier | TunedThresholdClassifierCV)


def choices_of(fitted: Any) -> dict[str, Any]:
    """What a search or a tuned threshold anywhere inside a fitted model has chosen."""
    chosen = dict(getattr(fitted, "best_params_", {}))
    if hasattr(fitted, "best_threshold_"):
        chosen["threshold"] = round(float(fitted.best_threshold_), 4)
    inner = [step for _, step in getattr(fitted, "steps", [])]
    inner += [part.estimator for part in getattr(fitted, "calibrated_classifiers_", [])]
    for name in ("estimator_", "best_estimator_", "regressor_"):
        if hasattr(fitted, name):
            inner.append(getattr(fitted, name))
    for model in inner:
        chosen.update(choices_of(model))
    return chosen


def in_words(choices: dict[str, Any]) -> str:
    return ", ".join(f"{name}={value}" for name, value in choices.items())
