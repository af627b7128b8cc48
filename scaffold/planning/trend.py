"""Measures with a linear model what the order of the rows has to do with the target."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from scaffold.planning.roles import Role
from scaffold.planning.suspects import SAMPLE
from scaffold.support.reader.column import Numbers
from scaffold.support.reader.table import Table

EARLY = 0.7  # the share of rows that may be looked at; the test rows come later
MAX_COLUMNS = 50
MAX_LABELS = 20
CHANCE = 3.5  # a correlation of this many standard errors is no accident
DRIFT = 0.3  # the correlation of neighbours' errors from which a random split flatters
Rows = NDArray[np.intp]


class Trends:
    def __init__(self, table: Table, roles: Mapping[str, Role], y: Numbers, task: str) -> None:
        self.table, self.roles, self.y, self.task = table, roles, y, task
        self.rows = np.flatnonzero(~np.isnan(y))

    def useless_dates(self, order: Numbers) -> list[str]:
        """The date columns whose trend does not help to predict later rows.

        A steady trend carries on. Without one, the date only lets a model mistake its last few
        weeks of training for all of the future.
        """
        dates = [name for name, role in self.roles.items() if role.name == "date"]
        rows = self.rows[~np.isnan(order[self.rows])]
        rows = _thinned(rows[np.argsort(order[rows], kind="stable")][: int(EARLY * len(rows))])
        if len(rows) < 10 or not dates:
            return []
        x, y, cut = self._features(rows), self._target(rows), 2 * len(rows) // 3

        for name in dates:  # the seasons are known anyway, and can hide a trend
            x += _waves(self.table[name].days[rows])

        def later_error(*more: Numbers) -> float:
            return float(np.mean(_errors([*x, *more], y, cut)[cut:] ** 2))

        usual = later_error()
        return [name for name in dates if later_error(self.table[name].days[rows]) > 0.9 * usual]

    def tells(self, name: str) -> bool:
        """Does a column that counts 1, 2, 3 say something that the other columns do not?"""
        count = self.table[name].numbers
        rows = self.rows[~np.isnan(count[self.rows])]
        rows = _thinned(rows[np.argsort(count[rows])])
        if len(rows) < 10:
            return False
        errors = _errors(self._features(rows), self._target(rows), len(rows))
        strongest = max(
            abs(_correlation(curve, each)) for curve in _curves(len(rows)) for each in errors.T
        )
        return bool(strongest > min(0.7, CHANCE / np.sqrt(len(rows)))) or _drift(errors)

    def drifts(self) -> bool:
        """Do neighbouring rows share what the columns and a smooth curve leave unexplained?"""
        rows = self.rows[:SAMPLE]
        if len(rows) < 20 or self.is_sorted(np.arange(len(self.y), dtype=float)):
            return False
        features = [*self._features(rows), *_curves(len(rows))]
        return _drift(_errors(features, self._target(rows), len(rows)))

    def is_sorted(self, places: Numbers) -> bool:
        """Are these places a ranking by the target? Then they give it away."""
        y = self.y[self.rows[np.argsort(places[self.rows], kind="stable")]]
        steps = np.diff(y)
        if self.task == "regression":
            return bool((steps >= 0).all() or (steps <= 0).all())
        return bool(np.count_nonzero(steps) <= 2 * len(np.unique(y)))

    def _target(self, rows: Rows) -> Numbers:
        return self.y[rows, None] if self.task == "regression" else _one_hot(self.y[rows])

    def _features(self, rows: Rows) -> list[Numbers]:
        features = [np.zeros(len(rows))]
        for name, role in list(self.roles.items())[:MAX_COLUMNS]:
            if role.name == "number":
                features.append(self.table[name].numbers[rows])
            elif role.name == "category":
                features.append(_one_hot(self.table[name].labels.codes[rows].astype(float)))
        return features


def _thinned(rows: Rows) -> Rows:
    return rows[:: 1 + len(rows) // SAMPLE]


def _waves(days: Numbers) -> list[Numbers]:
    """The cycles of a day and of a year, where the rows go through several."""
    span = pd.Series(days).max() - pd.Series(days).min()
    turns = [days / length % 1 for length in (1, 365.25) if span > 3 * length]
    return [wave(2 * np.pi * turn) for turn in turns for wave in (np.sin, np.cos)]


def _curves(count: int) -> list[Numbers]:
    """A rise, a peak and a wave over this many rows."""
    return list(np.polynomial.legendre.legvander(np.linspace(-1, 1, count), 3).T[1:])


def _drift(errors: Numbers) -> bool:
    alike = max(_correlation(each[1:], each[:-1]) for each in errors.T)
    return bool(alike > max(DRIFT, CHANCE / np.sqrt(len(errors))))


def _one_hot(codes: Numbers) -> Numbers:
    common = pd.Series(codes).value_counts().index[:MAX_LABELS]
    return np.array(codes[:, None] == common.to_numpy(), dtype=float)


def _errors(columns: list[Numbers], y: Numbers, cut: int) -> Numbers:
    """The errors, in every row, of a ridge regression that is fitted to the rows before `cut`."""
    frame = pd.DataFrame(np.column_stack(columns))
    x = ((frame - frame[:cut].mean()) / frame[:cut].std().replace(0, np.nan)).fillna(0).to_numpy()
    y = y - y[:cut].mean(axis=0)
    weights = np.linalg.solve(x[:cut].T @ x[:cut] + np.eye(x.shape[1]), x[:cut].T @ y[:cut])
    return np.array(x @ weights - y)


def _correlation(one: Numbers, other: Numbers) -> float:
    spread = one.std() * other.std()
    return float(np.mean((one - one.mean()) * (other - other.mean())) / spread) if spread else 0
