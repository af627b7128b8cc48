"""Sums up each text in a few numbers, so that every kind of model can use prose."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.compose import ColumnTransformer
from sklearn.linear_model import Ridge
from sklearn.model_selection import GroupKFold, cross_val_predict

from ..report.page import Grid

FOLDS = 5
REPORT_ROWS, REPORT_CLASSES = 4000, 20


class TextScores(TransformerMixin, BaseEstimator):
    """For each column of prose, what a linear model of its n-grams would answer."""

    def __init__(self, vectorizer: Any) -> None:
        self.vectorizer = vectorizer

    def fit(self, X: pd.DataFrame, y: pd.Series) -> "TextScores":
        self.fit_transform(X, y)
        return self

    def fit_transform(self, X: pd.DataFrame, y: Any = None, **_: Any) -> np.ndarray:
        """A training text is scored by a model that has not seen it, just as a new one will be."""
        targets = as_numbers(pd.Series(y))
        self.targets_ = list(targets.columns)
        self.models_ = {}
        scores = []
        for name in X.columns:
            vectorizer = clone(self.vectorizer)
            ngrams = vectorizer.fit_transform(X[name])
            self.models_[name] = vectorizer, ridge().fit(ngrams, targets)
            copies = pd.factorize(X[name])[0]
            if copies.max() == 0:  # one text in every row says nothing
                scores.append(self.models_[name][1].predict(ngrams))
                continue
            folds = GroupKFold(min(FOLDS, copies.max() + 1))
            scores.append(cross_val_predict(ridge(), ngrams, targets, groups=copies, cv=folds))
        return np.column_stack(scores)

    def transform(self, X: pd.DataFrame) -> np.ndarray:
        scores = []
        for name, (vectorizer, model) in self.models_.items():
            scores.append(model.predict(vectorizer.transform(X[name])))
        return np.column_stack(scores)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        names = [f"{name} (text: {target})" for name in self.models_ for target in self.targets_]
        return np.array(names, dtype=object)


def ridge() -> Ridge:
    return Ridge(alpha=1.0, solver="lsqr", tol=1e-3)


def as_numbers(y: pd.Series) -> pd.DataFrame:
    """An amount scaled, or a column of 0 and 1 for each class. Two classes need only one."""
    if pd.api.types.is_float_dtype(y):
        return pd.DataFrame({"amount": (y - y.mean()) / (y.std() or 1)})
    return pd.get_dummies(y, drop_first=y.nunique() == 2, dtype=float)


def prose_steps(preprocessor: Any) -> list[tuple[Any, str]]:
    """Each column of prose that the preprocessor scores, after its vectorizer."""
    steps = preprocessor.transformers if isinstance(preprocessor, ColumnTransformer) else []
    return [
        (step.vectorizer, name)
        for _, step, names in steps
        if isinstance(step, TextScores) and isinstance(names, list)
        for name in names
    ]


def telling_ngrams(preprocessor: Any, X: pd.DataFrame, y: pd.Series) -> dict[str, Grid]:
    """For the report: the n-grams that weigh most in a linear model of each column of prose."""
    sections = {}
    for step, name in prose_steps(preprocessor):
        some = slice(None, None, 1 + len(y) // REPORT_ROWS)
        vectorizer, targets = clone(step), as_numbers(y.iloc[some]).iloc[:, :REPORT_CLASSES]
        model = ridge().fit(vectorizer.fit_transform(X[name].iloc[some]), targets)
        ngrams = [ngram.split("__", 1)[-1] for ngram in vectorizer.get_feature_names_out()]
        rows = [["points", "n-grams"]]
        for target, weights in zip(targets, np.atleast_2d(model.coef_), strict=True):
            rows.append([f"to a higher {target}" if target == "amount" else f"to {target}"])
            rows[-1].append(heaviest(ngrams, weights))
            if targets.shape[1] == 1:
                rows.append(["the other way", heaviest(ngrams, -weights)])
        sections[f"The most telling n-grams of {name}"] = Grid(rows, ends_in_words=True)
    return sections


def heaviest(ngrams: list[str], weights: np.ndarray) -> str:
    top = dict.fromkeys(ngrams[index].strip() for index in np.argsort(-weights)[:30])
    return " · ".join([ngram for ngram in top if ngram][:12])
