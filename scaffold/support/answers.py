"""A model's answers beside the right ones, and the metrics that judge them."""

import math
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

__all__ = ["Answers", "answer_columns", "answers_from", "probabilities_of"]


@dataclass
class Answers:
    """One item for each row, in your own labels or units."""

    actual: np.ndarray
    predicted: np.ndarray
    # For classes, a column for each label: probabilities["yes"].
    probabilities: pd.DataFrame = field(default_factory=pd.DataFrame)
    # Of two classes, the rarer one. It is the one that you are usually looking for.
    positive: Any = None

    @property
    def has_classes(self) -> bool:
        return len(self.probabilities.columns) > 0

    @property
    def focus(self) -> list[Any]:
        """The classes that precision and recall are about: the rarer of two, or else all."""
        return np.unique(self.actual).tolist() if self.positive is None else [self.positive]

    @property
    def confidence(self) -> np.ndarray:
        """The probability of each row's predicted class."""
        columns = self.probabilities.columns.get_indexer(pd.Index(self.predicted))
        return np.asarray(self.probabilities.to_numpy()[np.arange(len(columns)), columns])

    def take(self, rows: np.ndarray) -> "Answers":
        chances = self.probabilities.iloc[rows] if self.has_classes else self.probabilities
        return Answers(self.actual[rows], self.predicted[rows], chances, self.positive)

    def sample(self, most: int) -> "Answers":
        if len(self.actual) <= most:
            return self
        return self.take(np.random.default_rng(0).choice(len(self.actual), most, replace=False))

    def perfect(self) -> "Answers":
        return self.sure_of(self.actual)

    def sure_of(self, predicted: np.ndarray) -> "Answers":
        """These answers for the same rows, each with a probability of 1."""
        sure = {label: (predicted == label).astype(float) for label in self.probabilities}
        return replace(self, predicted=predicted, probabilities=pd.DataFrame(sure))

    def baseline(self, seen: np.ndarray) -> "Answers":
        """What a model must beat: always the mean of `seen`, or always its commonest class."""
        count = len(self.actual)
        if not self.has_classes:
            return replace(self, predicted=np.full(count, seen.mean()))
        shares = {label: np.mean(seen == label) for label in self.probabilities}
        commonest = max(shares, key=lambda label: shares[label])
        chances = pd.DataFrame(shares, index=range(count))
        return replace(self, predicted=np.full(count, commonest), probabilities=chances)


Metric = Callable[[Answers], float]


def answer_columns(predicted: np.ndarray, probabilities: pd.DataFrame) -> pd.DataFrame:
    """The columns that predict.py adds: prediction, and probability_LABEL for each class."""
    if predicted.ndim > 1:  # several amounts at once
        return pd.DataFrame(predicted).rename(columns=lambda number: f"prediction_{number + 1}")
    rounded = probabilities.to_numpy().round(6).T
    by_label = zip(probabilities.columns, rounded, strict=True)
    columns = {f"probability_{label}": values for label, values in by_label}
    return pd.DataFrame({"prediction": predicted, **columns})


def probabilities_of(model: Any, X: Any) -> pd.DataFrame:
    """A scikit-learn model's probabilities, with a column for each class. Amounts have none."""
    if not hasattr(model, "classes_"):
        return pd.DataFrame()
    return pd.DataFrame(model.predict_proba(X), columns=model.classes_.tolist())


def answers_from(pipeline: Any, X: pd.DataFrame) -> pd.DataFrame:
    """A scikit-learn pipeline's predict and predict_proba, with their shared work done once."""
    *transformers, model = (step for _, step in pipeline.steps)
    for transformer in transformers:
        X = transformer.transform(X)
    if not hasattr(model, "classes_"):
        return pd.DataFrame({"prediction": model.predict(X)})
    probabilities = probabilities_of(model, X)
    predicted = model.decide(probabilities) if hasattr(model, "decide") else model.predict(X)
    return answer_columns(predicted, probabilities)


def measure(metric: Metric, answers: Answers) -> float:
    """NaN where a metric has no value, as for a class that these rows lack."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)
        warnings.simplefilter("ignore", RuntimeWarning)
        return float(metric(answers))


def measure_all(metrics: Sequence[Metric], answers: Answers) -> dict[str, float]:
    figures = {name_of(metric): measure(metric, answers) for metric in metrics}
    return {name: figure for name, figure in figures.items() if math.isfinite(figure)}


def direction(metric: Metric, answers: Answers) -> int:
    """1 if more is better, and -1 if less is: whichever way perfect answers lie from poor ones."""
    answers = answers.sample(20_000)
    perfect = answers.perfect()
    shuffled = perfect.take(np.random.default_rng(0).permutation(len(answers.actual)))
    poor = [replace(shuffled, actual=answers.actual), answers.baseline(answers.actual)]
    leads = [measure(metric, perfect) - measure(metric, guess) for guess in poor]
    return -1 if np.nansum(leads) < 0 else 1


def name_of(metric: Metric) -> str:
    return metric.__name__


def positive_class(labels: np.ndarray) -> Any:
    """The rarer of two classes. In a tie it is the later one, such as 1 or yes."""
    classes, counts = np.unique(labels, return_counts=True)
    if len(classes) != 2:
        return None
    return classes.tolist()[0 if counts[0] < counts[1] else 1]


def suitable_metric(labels: np.ndarray, has_classes: bool) -> str:
    """Accuracy flatters a model that ignores a rare class, so it suits even classes only."""
    if not has_classes:
        return "r2"
    counts = np.unique(labels, return_counts=True)[1]
    if counts.max() < 2 * counts.min():
        return "accuracy"
    return "roc_auc" if len(counts) == 2 else "f1_macro"
