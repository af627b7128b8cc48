"""Decides the task from the target, and refuses a target that nothing can be learned from."""

import numpy as np
import pandas as pd

from scaffold.support.reader.column import Column, Numbers
from scaffold.support.reader.options import TableError
from scaffold.support.reader.text import MARKERS, counted, listing, quoted

MIN_ROWS = 5
MAX_CLASSES = 200


def find_task(column: Column) -> str:
    """Text, two values, or a few codes that count from 0 or 1 are classes."""
    if column.kind == "time":
        return "regression"
    if column.kind != "number" or column.is_labelled or column.holds_codes:
        return "classification"
    values = pd.Series(column.numbers).dropna().unique()
    if len(values) > 20 or column.unit:
        return "regression"
    codes = len(values) and np.array_equal(np.sort(values), np.arange(len(values)) + values.min())
    repeated = len(column.cells) >= 5 * len(values)
    is_classes = len(values) == 2 or (codes and values.min() in (-1, 0, 1) and repeated)
    return "classification" if is_classes else "regression"


def read_target(column: Column, task: str, notes: list[str]) -> Numbers:
    """The amounts, or a code for each class; NaN where the target is missing."""
    name = f"The target {column.name!r}"
    if column.kind == "date" or (column.kind == "time" and task != "regression"):
        raise TableError(f"{name} holds {column.kind}s. Choose a column of amounts or classes.")
    if task == "regression":
        if column.kind == "text" and len(labels := column.labels.categories):
            raise TableError(
                f"{name} holds text ({listing(labels, 3)}), and regression predicts amounts. "
                "Use classification-project, or choose another --target."
            )
        if column.kind == "time":
            notes.append(f"{name} holds times, so it is predicted in hours: 1.5 is 1:30:00.")
        y = column.amounts
    else:
        y = np.where(column.labels.codes < 0, np.nan, column.labels.codes)
    if (rows := int((~np.isnan(y)).sum())) < MIN_ROWS:
        raise TableError(
            f"{name} has a value in {counted(rows, 'row')}. Training needs at least {MIN_ROWS}."
        )
    if np.nanmin(y) == np.nanmax(y):
        advice = "If a blank means no, fill that in." if rows < len(y) else "Choose another."
        raise TableError(f"{name} is constant, so there is nothing to learn. {advice}")
    if task == "classification":
        _check_classes(column, notes)
    return y


def _check_classes(column: Column, notes: list[str]) -> None:
    counts = pd.Series(column.labels).value_counts()
    if len(counts) > MAX_CLASSES or (counts > 1).sum() < 2 or 2 * len(counts) > counts.sum():
        advice = "Choose a --target with at least two classes that occur several times each."
        if column.kind == "number" and len(counts) > 2:
            advice = "To predict the amount, use regression-project or --task regression."
        raise TableError(
            f"The target {column.name!r} has {len(counts):,} different values in "
            f"{counts.sum():,} rows, so they cannot be learned as classes "
            f"(at most {MAX_CLASSES}). {advice}"
        )
    for label in map(str, counts.index):
        if label.lower() in MARKERS:
            notes.append(
                f"{quoted(label)} counts as a class. If it means that the target is missing, "
                f"add --missing {quoted(label)}."
            )
