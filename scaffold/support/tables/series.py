"""The baseline for rows in time order: the last known value of each series."""

from itertools import combinations

import numpy as np
import pandas as pd

from ..splits import Rows
from .copies import has_fractions
from .table import Table

MOST_ROWS = 50_000  # the series are looked for in this many of the latest rows
MOST_COLUMNS, MOST_COMBINED = 50, 8
GAIN = 0.8  # a column names a series if it leaves no more than this share of the error


def find_series(table: Table, times: np.ndarray, known: Rows) -> list[str]:
    """The columns, such as a shop and a product, whose own last values best foretell later rows."""
    known = known[np.argsort(times[known], kind="stable")][-MOST_ROWS:]
    is_late = table.splitter.line_up(known) < 0.1
    early, late = known[~is_late], known[is_late]
    if len(early) == 0 or len(late) == 0:
        return []

    def error(series: list[str]) -> float:
        guess, actual = last_known(table, times, series, early, late), table.y.iloc[late].to_numpy()
        return float(np.mean(np.abs(guess - actual) if actual.dtype == float else guess != actual))

    sample, roles = table.frame.iloc[known], table.features.roles
    names = [n for n in sample.columns if n not in table.split_columns and roles.get(n) != "text"]
    names = [name for name in names if can_name(sample[name])]
    names = sorted(names, key=lambda name: sample[name].dtype == float)[:MOST_COLUMNS]

    def extensions(series: list[str], size: int) -> list[list[str]]:
        """A shop and a product may say nothing alone, so sets that pick out a row are tried too."""
        free = [name for name in names if name not in series]
        if size == 1:
            return [[*series, name] for name in free]
        if one_row_at_a_time(table, times, series, known):
            return []
        sets = ([*series, *more] for more in combinations(free[:MOST_COMBINED], size))
        return [each for each in sets if one_row_at_a_time(table, times, each, known)]

    series: list[str] = []
    size = 1
    while size <= 3:
        best = min(extensions(series, size), key=error, default=series)
        if not error(best) < GAIN * error(series):
            size += 1
        elif one_row_at_a_time(table, times, best, known):
            return best
        else:
            series, size = best, 1
    return series


def can_name(values: pd.Series) -> bool:
    """Labels or whole numbers that come again and again."""
    is_label = values.dtype.kind != "M" and not has_fractions(values)
    return is_label and 1 < values.nunique() <= len(values) / 2


def one_row_at_a_time(table: Table, times: np.ndarray, series: list[str], rows: Rows) -> bool:
    """Whether a time and a series pick out one row, but for a few slips."""
    keys = pd.DataFrame({"series": series_of(table, series, rows), "time": times[rows]})
    return bool(keys.duplicated().mean() < 0.05)


def last_known(
    table: Table, times: np.ndarray, series: list[str], known: Rows, asked: Rows
) -> np.ndarray:
    """For each asked row, its series' latest target among the known rows.

    Several rows at that time give their mean. A new series gets the latest target of them all.
    """
    codes = series_of(table, series, np.concatenate([known, asked]))
    past = pd.DataFrame({"series": codes[: len(known)], "y": table.y.iloc[known].to_numpy()})
    past["time"] = pd.Series(times[known]).rank(method="dense", na_option="top")
    latest = past[past["time"] == past.groupby("series")["time"].transform("max")]
    if past["y"].dtype == float:
        last = latest.groupby("series")["y"].mean()
        otherwise = latest["y"][latest["time"] == latest["time"].max()].mean()
    else:
        last, otherwise = latest.groupby("series")["y"].last(), past["y"].mode()[0]
    return last.reindex(codes[len(known) :], fill_value=otherwise).to_numpy()


def series_of(table: Table, series: list[str], rows: Rows) -> np.ndarray:
    """A number for each row's series."""
    if not series:
        return np.zeros(len(rows), int)
    return table.frame[series].iloc[rows].groupby(series, dropna=False).ngroup().to_numpy()
