"""A table with its features, and which of its rows must stay together in a split."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..about import About, Inputs
from ..core.errors import InputError
from ..predicting.plain_rows import Seen
from ..runs import as_array
from ..splits import Rows, Split, Splitter
from .copies import find_copies, merged
from .features import AddFeatures, Features, PlainRows, find_features

FEWEST_TIMES = 5


@dataclass
class Table:
    """Its rows are numbered from 0, and every one has a target."""

    X: pd.DataFrame  # the features
    y: pd.Series  # the target: floats for amounts, and anything else for classes
    splitter: Splitter
    frame: pd.DataFrame  # every column but the target, also those that are no features
    features: Features
    copies: np.ndarray | None  # rows that copy each other have the same number
    file_rows: np.ndarray  # where each row stands among the file's data rows, from 0
    lines: np.ndarray  # the same as an editor counts
    cells: pd.DataFrame  # the rows as predict.py would be given them
    inputs_for: Callable[[pd.DataFrame], Inputs]  # given the training rows of `frame`
    path: str = ""
    split_columns: list[str] = field(default_factory=list)

    def train_test_split(self, test_size: float) -> Split:
        """Two arrays of row numbers. Unlike in scikit-learn's, groups and time are respected."""
        return self.splitter.hold_out(np.arange(len(self.y)), test_size)

    def split_in_time(self, times: np.ndarray) -> None:
        """A row that repeats an earlier one, in all but its time, goes wherever that one goes."""
        derived = tuple(f"{name} (" for name in self.split_columns)  # such as "day (weekday)"
        names = [n for n in self.X.columns if n not in self.split_columns]
        X = self.X[[name for name in names if not name.startswith(derived)]]
        self.copies = find_copies(self.frame, X, self.y, in_time=True)
        if self.copies is not None:
            firsts = pd.Series(times).groupby(self.copies).transform("min").to_numpy()
            if len(np.unique(firsts)) < FEWEST_TIMES:  # the same rows, exported again and again
                firsts = np.random.default_rng(self.splitter.seed).random(len(times))[self.copies]
            times = firsts
        self.splitter.times = times

    def split_by_group(self, groups: np.ndarray) -> None:
        """Groups that share a copied row count as one, unless that would join most of the table."""
        self.splitter.groups = groups
        if self.copies is not None:
            joined = merged([groups, self.copies], len(groups))
            if np.bincount(joined).max() <= len(groups) / 3:
                self.splitter.groups = joined

    def take(self, rows: Rows) -> tuple[pd.DataFrame, pd.Series]:
        return self.X.iloc[rows], self.y.iloc[rows]


class Data(NamedTuple):
    table: Table
    train: Rows
    test: Rows
    about: About

    @property
    def all(self) -> Rows:
        return np.concatenate([self.train, self.test])


def make_table(
    frame: pd.DataFrame,
    y: pd.Series,
    add_features: AddFeatures,
    task: str,
    seed: int,
    roles: Mapping[str, str] | None = None,
    in_time: bool = False,
) -> Table:
    """A table from a DataFrame and its target. Without `roles`, each column's type decides."""
    if len(y) != len(frame) or y.isna().any():
        raise InputError("Every row needs a target. Drop the rows that have none in data.py.")
    if task == "regression":
        y = y.astype(float)
    elif pd.api.types.is_float_dtype(y):
        y = y.astype(int) if (y % 1 == 0).all() else y.astype(str)
    file_rows = np.arange(len(y)) if roles is None else frame.index.to_numpy()
    frame, y = frame.reset_index(drop=True).rename(columns=str), y.reset_index(drop=True)
    own_roles = roles or {name: role_of(frame[name]) for name in frame.columns}
    features, X = find_features(frame, add_features, own_roles, in_time)
    copies = None if in_time else find_copies(frame, X, y)  # split_in_time looks for its own
    splitter = Splitter(seed, None if task == "regression" else as_array(y), groups=copies)
    return Table(
        X=X,
        y=y,
        splitter=splitter,
        frame=frame,
        features=features,
        copies=copies,
        file_rows=file_rows,
        lines=file_rows + 1,
        cells=frame,
        inputs_for=lambda rows: PlainRows(features, own_roles, Seen.in_training(rows, own_roles)),
    )


def role_of(values: pd.Series) -> str:
    if pd.api.types.is_datetime64_any_dtype(values):
        return "calendar"
    return "number" if values.dtype.kind in "fiu" else "category"
