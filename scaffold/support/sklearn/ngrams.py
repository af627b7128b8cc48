"""Gives each candidate the matrix that suits it: with a text's scores, or with its n-grams."""

from typing import Any

import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import make_union

from ..tables.text import TextScores, prose_steps

SCORES, NGRAMS = "scores", "ngrams"


class Matrices(TransformerMixin, BaseEstimator):
    """Preprocessors side by side. Its output holds the `wanted` matrices, each under its name."""

    def __init__(self, preprocessors: dict[str, Any], wanted: list[str]) -> None:
        self.preprocessors = preprocessors
        self.wanted = wanted

    def fit(self, X: pd.DataFrame, y: pd.Series) -> "Matrices":
        self.fit_transform(X, y)
        return self

    def fit_transform(self, X: pd.DataFrame, y: Any = None, **_: Any) -> dict[str, Any]:
        self.fitted_ = {name: clone(self.preprocessors[name]) for name in self.wanted}
        return {name: each.fit_transform(X, y) for name, each in self.fitted_.items()}

    def transform(self, X: pd.DataFrame) -> dict[str, Any]:
        return {name: each.transform(X) for name, each in self.fitted_.items()}


def with_ngrams(preprocessor: Any) -> Any:
    """If the table has prose, add a second matrix, with the n-grams in place of their scores."""
    texts = [(f"{NGRAMS} {n}", *step) for n, step in enumerate(prose_steps(preprocessor))]
    if not texts:
        return preprocessor
    steps = preprocessor.transformers
    scorers = [name for name, step, _ in steps if isinstance(step, TextScores)]
    others = clone(preprocessor).set_params(**dict.fromkeys(scorers, "drop"))
    sparse = make_union(others, ColumnTransformer(texts, sparse_threshold=1))
    return Matrices({SCORES: preprocessor, NGRAMS: sparse}, [SCORES, NGRAMS])


def preprocessors_in(preprocessor: Any) -> dict[str, Any]:
    is_several = isinstance(preprocessor, Matrices)
    return dict(preprocessor.preprocessors) if is_several else {SCORES: preprocessor}


class Pick(TransformerMixin, BaseEstimator):
    """The step before a model that takes its matrix out of the output of Matrices."""

    def __init__(self, name: str) -> None:
        self.name = name

    def fit(self, X: dict[str, Any], y: Any = None) -> "Pick":
        return self

    def transform(self, X: dict[str, Any]) -> Any:
        return X[self.name]
