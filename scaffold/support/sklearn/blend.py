"""Averages several models. Their errors differ, so the average is often better than any one."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import nnls
from sklearn.base import BaseEstimator, ClassifierMixin, clone

from ..answers import Answers, probabilities_of
from ..tables.estimators import as_matrix, joined
from ..thresholds import decide

SMALLEST_SHARE = 0.05  # a model with less would cost time and change little


class Classifier(ClassifierMixin, BaseEstimator):
    """Classifiers with a threshold. Unlike in VotingClassifier, they see the labels themselves."""

    def __init__(
        self, estimators: list[tuple[str, Any]], weights: list[float], class_weights: Any = None
    ) -> None:
        self.estimators = estimators
        self.weights = weights
        self.class_weights = class_weights  # by label; see thresholds.py

    def fit(self, X: Any, y: Any) -> "Classifier":
        self.named_estimators_ = {name: clone(model).fit(X, y) for name, model in self.estimators}
        self.classes_ = next(iter(self.named_estimators_.values())).classes_
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        chances = [model.predict_proba(X) for model in self.named_estimators_.values()]
        return np.average(chances, axis=0, weights=self.weights)

    def predict(self, X: Any) -> np.ndarray:
        return self.decide(probabilities_of(self, X))

    def decide(self, probabilities: pd.DataFrame) -> np.ndarray:
        weights = None
        if self.class_weights is not None:
            weights = [self.class_weights[label] for label in self.classes_.tolist()]
        return decide(probabilities, weights)


def find_shares(answers: Mapping[str, Answers]) -> dict[str, float]:
    """The mix of these models, with no negative share, that has the least squared error."""
    names = list(answers)
    wanted = as_matrix(answers[names[0]].perfect()).ravel()
    errors = np.column_stack([as_matrix(answers[name]).ravel() - wanted for name in names])
    errors = np.nan_to_num(errors / (np.sqrt(np.nanmean(errors**2, axis=0)).min() or 1), nan=1e9)
    # The last row asks for shares that add up to something; they are then scaled to add up to 1.
    rows = np.vstack([errors / np.sqrt(len(errors)), np.ones(len(names))])
    shares = nnls(rows, np.append(np.zeros(len(errors)), 1), maxiter=1000)[0]
    shares[shares < min(SMALLEST_SHARE * shares.sum(), shares.max())] = 0
    shares /= shares.sum()
    return {name: float(share) for name, share in zip(names, shares, strict=True) if share > 0}


def mixed(answers: Mapping[str, Answers], shares: Mapping[str, float]) -> Answers:
    first = next(iter(answers.values()))
    matrix = np.sum([share * as_matrix(answers[name]) for name, share in shares.items()], axis=0)
    if not first.has_classes:
        return replace(first, predicted=matrix[:, 0])
    probabilities = pd.DataFrame(matrix, columns=first.probabilities.columns)
    return replace(first, predicted=decide(probabilities, None), probabilities=probabilities)


def cross_validate_blend(by_fold: Mapping[str, Sequence[Answers]]) -> list[Answers]:
    """Each fold is answered with shares that were found on the others, so the score is fair."""
    count = len(next(iter(by_fold.values())))
    blended = []
    for fold in range(count):
        others = {name: joined([*f[:fold], *f[fold + 1 :]]) for name, f in by_fold.items()}
        own = {name: folds[fold] for name, folds in by_fold.items()}
        blended.append(mixed(own, find_shares(others)))
    return blended
