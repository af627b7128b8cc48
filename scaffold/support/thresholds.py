"""Decides when to name a rare class. Going by the highest probability, a model seldom would."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import f1_score, precision_recall_curve, roc_curve

from .answers import Answers

RARE = 0.4  # a class is rare below this part of an equal share: 20% for one of two classes
FEWEST_ROWS = 3  # a class with fewer says too little about where its threshold lies


def decide(probabilities: pd.DataFrame, weights: list[float] | None) -> np.ndarray:
    """The class whose probability, times its weight, is the highest."""
    weighted = probabilities.to_numpy() * (1 if weights is None else np.array(weights))
    return np.asarray(np.take(probabilities.columns.tolist(), weighted.argmax(axis=1)))


def choose_weights(held_out: Answers, metric: str) -> list[float] | None:
    """A weight for each class, or None where no class is rare. Never give it the test rows."""
    classes = held_out.probabilities.columns.tolist()
    counts = np.array([np.sum(held_out.actual == label) for label in classes])
    rare = (counts >= FEWEST_ROWS) & (counts < RARE * counts.mean())
    if metric == "accuracy" or not rare.any():
        return None
    if len(classes) == 2:
        label = classes[counts.argmin()]
        threshold = best_threshold(held_out, label, metric)
        return [1 - threshold if other == label else threshold for other in classes]

    # With more classes, try boosting each by a power of its rarity, from not at all to in full.
    rarity = counts.max() / counts.clip(min=FEWEST_ROWS)
    trials: list[list[float]] = [(rarity**power).tolist() for power in (0, 0.25, 0.5, 0.75, 1)]

    def quality(weights: list[float]) -> float:
        predicted = decide(held_out.probabilities, weights)
        return float(f1_score(held_out.actual, predicted, average="macro"))

    return max(trials, key=quality)


def best_threshold(held_out: Answers, label: Any, metric: str) -> float:
    """The one with the best F1, which weighs finding the class against false alarms."""
    is_class = held_out.actual == label
    chances = held_out.probabilities[label].to_numpy()
    if metric == "balanced_accuracy":
        false_alarms, found, thresholds = roc_curve(is_class, chances)
        quality, thresholds = (found - false_alarms)[1:], thresholds[1:]
    else:
        precision, recall, thresholds = precision_recall_curve(is_class, chances)
        quality = (precision * recall / (precision + recall + 1e-12))[:-1]
    lowest_named = thresholds[quality.argmax()]
    highest_passed_over = chances[chances < lowest_named].max(initial=0)
    return float(np.clip((lowest_named + highest_passed_over) / 2, 1e-9, 1 - 1e-9))


def threshold_of(classes: list[Any], weights: list[float] | None, label: Any) -> float | None:
    """With two classes, the probability from which `label` is the answer."""
    if weights is None or len(classes) != 2:
        return None
    return 1 - weights[classes.index(label)] / sum(weights)
