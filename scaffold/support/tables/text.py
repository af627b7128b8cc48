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
            model = Ridge(alpha=1.0, solver="lsqr", tol=1e-3)
            self.models_[name] = vectorizer, clone(model).fit(ngrams, targets)
            copies = pd.factorize(X[name])[0]
            if copies.max() == 0:  # one text in every row says nothing
                scores.append(self.models_[name][1].predict(ngrams))
                continue
            folds = GroupKFold(min(FOLDS, copies.max() + 1))
            scores.append(cross_val_predict(model, ngrams, targets, groups=copies, cv=folds))
        return np.column_stack(scores)

    def transform(self, X: pd.DataFrame) -> np.ndarray:
        scores = []
        for name, (vectorizer, model) in self.models_.items():
            scores.append(model.predict(vectorizer.transform(X[name])))
        return np.column_stack(scores)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        names = [f"{name} (text: {target})" for name in self.models_ for target in self.targets_]
        return np.array(names, dtype=object)


def as_numbers(y: pd.Series) -> pd.DataFrame:
    """An amount scaled, or a column of 0 and 1 for each class. Two classes need only one."""
    if pd.api.types.is_float_dtype(y):
        return pd.DataFrame({"amount": (y - y.mean()) / (y.std() or 1)})
    return pd.get_dummies(y, drop_first=y.nunique() == 2, dtype=float)


def telling_ngrams(preprocessor: Any) -> dict[str, Grid]:
    """For the report: the n-grams that weigh most in each column of prose."""
    if not isinstance(preprocessor, ColumnTransformer):
        return {}
    sections = {}
    for scores in preprocessor.named_transformers_.values():
        for name, (vectorizer, model) in getattr(scores, "models_", {}).items():
            ngrams = [ngram.split("__", 1)[-1] for ngram in vectorizer.get_feature_names_out()]
            weights = dict(zip(scores.targets_, np.atleast_2d(model.coef_), strict=True))
            rows = [["points", "n-grams"]]
            for target, weight in list(weights.items())[:20]:
                rows.append([f"to a higher {target}" if target == "amount" else f"to {target}"])
                rows[-1].append(heaviest(ngrams, weight))
                if len(weights) == 1:
                    rows.append(["the other way", heaviest(ngrams, -weight)])
            sections[f"The most telling n-grams of {name}"] = Grid(rows, ends_in_words=True)
    return sections


def heaviest(ngrams: list[str], weights: np.ndarray) -> str:
    top = dict.fromkeys(ngrams[index].strip() for index in np.argsort(-weights)[:30])
    return " · ".join([ngram for ngram in top if ngram][:12])
