"""What the comparison must know of a candidate: whether it suits the table, and its choices."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import pandas as pd
from sklearn.base import is_classifier
from sklearn.calibration import CalibratedClassifierCV
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.model_selection import FixedThresholdClassifier, TunedThresholdClassifierCV
from sklearn.pipeline import Pipeline


class TrainingSet(NamedTuple):
    """What a candidate's conditions can look at."""

    rows: int
    inputs: int  # the columns after preprocessing, where each label of a category is one
    classes: int  # 1 for an amount
    y: pd.Series


class Candidate(NamedTuple):
    """A model that sits out if one of the conditions holds. Its docstring gives the reason."""

    model: Any
    skip_if: Sequence[Callable[[TrainingSet], bool]] = ()

    def reason_to_skip(self, data: TrainingSet) -> str:
        for condition in self.skip_if:
            if condition(data):
                return inspect.getdoc(condition) or "Its condition in models.py holds."
        return ""

    @property
    def is_baseline(self) -> bool:
        return isinstance(self.model, DummyClassifier | DummyRegressor)


def as_candidate(item: Any) -> Candidate:
    model, conditions = item if isinstance(item, Candidate) else (item, ())
    return Candidate(with_probabilities(model), conditions)


def with_probabilities(model: Any) -> Any:
    """A classifier such as SVC gives none by itself."""
    if is_classifier(model) and not hasattr(model, "predict_proba"):
        return CalibratedClassifierCV(model, cv=3, ensemble=False)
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
