"""Measures what would make a score dishonest: a copy of the target, and rows in order."""

import numpy as np
import pandas as pd

from scaffold.support.reader.column import Column, Numbers

SAMPLE = 20_000
MAX_BANDS = 12


def explained(column: Column, role: str, target: Numbers, task: str) -> float:
    """How much of the target this one column gives away, from 0 to 1."""
    values = column.labels.codes if role == "category" else column.amounts
    pairs = pd.DataFrame({"x": sample(values.astype(float)), "y": sample(target)}).dropna()
    classes = pairs["y"].nunique() if task == "classification" else 0
    if len(pairs) < 10 or pairs["x"].nunique() < 2 or pairs["y"].nunique() < 2:
        return 0
    if role == "category" and pairs["x"].nunique() > max(MAX_BANDS, 3 * classes):
        return 0  # people or countries: training measures what it is worth to know those
    if task == "regression" and role != "category":
        return float(
            max(pairs.corr().to_numpy()[0, 1] ** 2, pairs.rank().corr().to_numpy()[0, 1] ** 2)
        )
    if 4 * pairs["x"].nunique() > len(pairs) or (role != "category" and pairs["x"].nunique() > 200):
        if role == "category" or len(pairs) < 100:  # a good predictor can part a few rows too
            return 0
        changes = (np.diff(pairs.sort_values("x")["y"]) != 0).sum() + 1 - pairs["y"].nunique()
        return float(1 - changes / (len(pairs) - pairs["y"].value_counts().max()))
    if task == "regression":
        return float(
            1 - (pairs["y"] - pairs.groupby("x")["y"].transform("mean")).var() / pairs["y"].var()
        )
    wrong = len(pairs) - pairs.groupby(["x", "y"]).size().groupby("x").max().sum()
    return float(1 - wrong / (len(pairs) - pairs["y"].value_counts().max()))


def is_ordered(days: Numbers, out_of_place: float = 0.1) -> bool:
    """Oldest first or newest first, allowing for a few rows out of place."""
    steps = np.diff(days[~np.isnan(days)])
    forward, back = int((steps > 0).sum()), int((steps < 0).sum())
    return max(forward, back) >= 4 and min(forward, back) <= out_of_place * (forward + back)


def sample(values: Numbers) -> Numbers:
    if len(values) <= SAMPLE:
        return values
    return values[np.random.default_rng(0).integers(len(values), size=SAMPLE)]
