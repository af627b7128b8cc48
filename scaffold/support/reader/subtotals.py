"""Finds subtotals by their arithmetic, so that their label can be in any language, or blank."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Column = NDArray[Any]
Numbers = NDArray[np.float64]
FIRST_LOOK = 1000  # rows; the first group has to end within them
MAX_COLUMNS = 60


def find_subtotals(columns: Sequence[Column], read: Callable[[Column], Numbers]) -> list[int]:
    """Rows that cut the whole table into groups, each the sum of the group above or below it."""
    count = len(columns[0])
    up = np.arange(count)[::-1]
    for order in (up[::-1], up, up[1:]):  # a pivot table has them on top, and a grand total last
        for rows in (order[:FIRST_LOOK], order):
            cells = [column[rows] for column in columns[:MAX_COLUMNS]]
            found = _running_sums(np.column_stack([read(column) for column in cells]))
            if not found or not any(_sets_apart(column, found) for column in cells):
                break
        else:
            if 2 <= len(found) <= count / 3 and found[-1] >= len(order) - 2:
                return sorted(map(int, order[found]))
    return []


def _running_sums(numbers: Numbers) -> list[int]:
    """Each row whose figures all equal the sums since the last such row."""
    found, start, reach = [], 0, 64
    while start < len(numbers):
        window = numbers[start : start + reach]
        above, rows = np.nancumsum(window, axis=0)[:-1], window[1:]
        equal, blank = np.isclose(rows, above, rtol=1e-4, atol=0), np.isnan(rows)
        sums = (equal | blank).all(axis=1) & (equal & (rows != 0)).any(axis=1)
        if sums.any():
            found.append(start + 1 + int(sums.argmax()))
            start, reach = found[-1] + 1, 64
        elif start + reach < len(numbers):
            reach *= 4
        else:
            break
    return found


def _sets_apart(column: Column, rows: list[int]) -> bool:
    """Sums can happen by chance. A subtotal also has a gap or a label that the data rows lack."""
    theirs, others = column[rows], pd.Series(np.delete(column, rows))
    if pd.Series(theirs).isin(others).any():
        return False
    if column.dtype != object:
        return bool(np.isnan(theirs).all())
    if not any(map(str.strip, theirs)):
        return True
    in_words = all(any(map(str.isalpha, label)) for label in theirs)
    return in_words and 2 * others.nunique() <= len(others)
