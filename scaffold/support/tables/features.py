"""Gives each feature the type that features.py expects, the same in training and in predicting."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..about import Inputs
from ..core.errors import InputError
from ..core.frames import plain_columns
from ..predicting.plain_rows import Seen, in_batches, read_columns

AddFeatures = Callable[[pd.DataFrame], pd.DataFrame]

MISSING = "(missing)"  # that a label is missing can be telling, so it is a label too
MOST_ONE_HOT_CELLS = 25_000_000
ROWS_AT_A_TIME = 20_000


@dataclass(frozen=True)
class Features:
    """Training decides each feature's role, and predicting follows."""

    add_features: AddFeatures
    roles: Mapping[str, str]
    seasonal: Sequence[str]  # the dates whose season is a feature

    def in_batches(self, table: pd.DataFrame) -> Iterator[pd.DataFrame]:
        return in_batches(self.typed(extend(table, self.add_features)), ROWS_AT_A_TIME)

    def typed(self, extended: pd.DataFrame) -> pd.DataFrame:
        """Numbers as floats, labels as categories, and prose as strings."""
        columns: dict[str, Any] = {}
        positions = {name: n for n, name in enumerate(extended.columns.tolist())}
        plain = plain_columns(extended)
        for name, role in self.roles.items():
            if name not in positions:
                raise InputError(
                    f"add_features in features.py gave training the column {name!r}, but not "
                    "these rows. It must give the same columns for any rows."
                )
            given = plain.get(positions[name])
            if role in ("number", "time"):
                if given is None or given.dtype != float:
                    given = as_numbers(extended[name])
                finite = np.where(np.isfinite(given), given, np.nan)  # x / 0 is a missing value
                columns[f"{name} (hour)" if role == "time" else name] = finite
            elif role == "category":
                if given is None or given.dtype != object:
                    given = extended[name].to_numpy(object)
                columns[name] = as_category(given)
            elif role == "text":
                columns[name] = extended[name].astype("string").fillna(MISSING).array
            else:
                found = date_features(extended[name], role == "date", name in self.seasonal)
                columns.update({f"{name} ({kind})": values for kind, values in found.items()})
        return pd.DataFrame(columns, index=extended.index)


@dataclass(frozen=True)
class PlainRows(Inputs):
    """New rows for a table that data.py made from a DataFrame."""

    writes_beside_input = True

    features: Features
    roles: Mapping[str, str]  # of the table's own columns
    seen: Seen

    def read(self, source: Any, **reading: Any) -> tuple[pd.DataFrame, Iterator[Any]]:
        rows, table = read_columns(source, self.roles, self.seen)
        return rows, self.features.in_batches(table)


def find_features(
    table: pd.DataFrame, add_features: AddFeatures, given: Mapping[str, str], in_time: bool
) -> tuple[Features, pd.DataFrame]:
    """`given` has the roles of the table's columns. The type decides for a computed one."""
    extended, roles = extend(table.copy(), add_features), {}
    for name in extended.columns:
        values, role = extended[name], given.get(name)
        if name in table and values.equals(table[name]):
            if role:
                roles[name] = role
        elif pd.api.types.is_datetime64_any_dtype(values):
            roles[name] = "date" if role == "date" else "calendar"
        elif holds_numbers(values):
            roles[name] = "number"
        else:  # as labels, texts that mostly differ would teach nothing
            mostly_differ = values.nunique() > max(20, len(values) / 2)
            roles[name] = "text" if role == "text" or mostly_differ else "category"
    if not roles:
        raise InputError("No feature is left. Check [columns] in config.toml, and add_features.")
    seasonal = [name for name in roles if shows_seasons(extended[name], in_time)]
    features = Features(add_features, roles, seasonal)
    return features, features.typed(extended)


def extend(table: pd.DataFrame, add_features: AddFeatures) -> pd.DataFrame:
    index, names = table.index, table.columns
    try:
        extended = add_features(table)
    except KeyError as error:
        raise InputError(
            f"add_features in features.py needs {error}, which the table lacks. Its columns, "
            f"without the target, are {', '.join(map(repr, names[:30]))}."
        ) from None
    if not isinstance(extended, pd.DataFrame):
        raise InputError("add_features in features.py must end with: return table")
    if not extended.index.equals(index):
        extended = extended.sort_index()
    if not extended.index.equals(index):
        raise InputError(
            "add_features in features.py must keep every row, and the table's index. To leave "
            "rows out of training, take their numbers out of `train` in data.py."
        )
    has_names = all(isinstance(name, str) for name in extended.columns.tolist())
    return extended if has_names else extended.rename(columns=str)


def holds_numbers(values: pd.Series) -> bool:
    kinds = ("floating", "integer", "mixed-integer-float", "boolean", "timedelta64", "timedelta")
    return pd.api.types.infer_dtype(values) in kinds


def as_numbers(values: pd.Series) -> np.ndarray:
    if values.dtype.kind == "m":
        values = values.dt.total_seconds() / 86_400  # days
    return values.to_numpy(float, na_value=np.nan)


def as_category(values: np.ndarray) -> "pd.Categorical[str]":
    codes, distinct = pd.factorize(values, use_na_sentinel=False)
    texts = np.array([MISSING if pd.isna(value) else str(value) for value in distinct], object)
    labels, positions = np.unique(texts, return_inverse=True)
    return pd.Categorical.from_codes(
        positions[codes], pd.Index(labels, dtype=object), validate=False
    )


def shows_seasons(values: pd.Series, in_time: bool) -> bool:
    """To predict a later season, a model must have met that season before."""
    if not pd.api.types.is_datetime64_any_dtype(values):
        return False
    return not in_time or bool(values.max() - values.min() > pd.Timedelta(days=500))


def date_features(values: pd.Series, trend: bool, seasons: bool) -> dict[str, np.ndarray]:
    """A model cannot use a date as such, but it can use its cycles and its trend."""
    dates: Any = pd.DatetimeIndex(values).tz_localize(None).array
    hour = dates.hour + dates.minute / 60
    found: dict[str, Any] = {"month": dates.month, "weekday": dates.day_of_week, "hour": hour}
    # As a sine and a cosine, 23:00 lies next to midnight and December next to January.
    cycles = {"time of day": hour / 24}
    if seasons:
        cycles["season"] = dates.day_of_year / 365.25
    for cycle, share in cycles.items():
        found[f"{cycle}, sine"] = np.sin(2 * np.pi * share)
        found[f"{cycle}, cosine"] = np.cos(2 * np.pi * share)
    if trend:
        since = dates.to_numpy() - np.datetime64(0, "s")
        found["days since 1970"] = np.floor(since / np.timedelta64(1, "D"))
    return {kind: np.asarray(numbers, dtype=float) for kind, numbers in found.items()}


def most_labels(labels: pd.DataFrame) -> int:
    """Each label becomes a column, so limit them until the matrix fits in memory."""
    counts = labels.nunique()
    room = min(2000, MOST_ONE_HOT_CELLS / len(labels))
    return next((most for most in range(100, 3, -1) if counts.clip(upper=most).sum() <= room), 3)
