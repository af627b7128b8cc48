"""Measures what would make a score dishonest: a copy of the target, and rows in order."""

import numpy as np

from scaffold.support.leaks import is_near_copy
from scaffold.support.reader.column import Column, Numbers

SAMPLE = 20_000


def copies_target(column: Column, role: str, target: Numbers, task: str) -> bool:
    values = column.labels.codes if role == "category" else column.amounts
    x, y = sample(values.astype(float)), sample(target)
    return is_near_copy(x, y, are_labels=role == "category", is_amount=task == "regression")


def is_ordered(days: Numbers, out_of_place: float = 0.1) -> bool:
    """Oldest first or newest first, allowing for a few rows out of place."""
    steps = np.diff(days[~np.isnan(days)])
    forward, back = int((steps > 0).sum()), int((steps < 0).sum())
    return max(forward, back) >= 4 and min(forward, back) <= out_of_place * (forward + back)


def sample(values: Numbers) -> Numbers:
    if len(values) <= SAMPLE:
        return values
    return values[np.random.default_rng(0).integers(len(values), size=SAMPLE)]
