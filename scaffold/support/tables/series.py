"""The baseline for rows in time order: the last known value of each series."""

import numpy as np
import pandas as pd

from ..splits import Rows
from .copies import has_fractions
from .table import Table

MOST_ROWS = 50_000  # the series are looked for in this many of the latest rows
MOST_COLUMNS = 50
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

    sample = table.frame.iloc[known]
    names = [name for name in sample.columns if name not in table.split_columns]
    names = [name for name in names if can_name(sample[name])]
    names = sorted(names, key=lambda name: sample[name].dtype == float)[:MOST_COLUMNS]
    series: list[str] = []
    while names:
        best = min(names, key=lambda name: error([*series, name]))
        if not error([*series, best]) < GAIN * error(series):
            break
        series.append(best)
        names.remove(best)
        if one_row_at_a_time(table, times, series, known):
            break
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
