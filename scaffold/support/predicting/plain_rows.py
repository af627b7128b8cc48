"""Reads new rows from a plain CSV file or a DataFrame, for a project with no table reader."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import tzinfo
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from ..about import Inputs
from ..core.errors import InputError
from ..core.frames import plain_columns
from ..core.missing import READ_AS_NAN, MissingValues
from ..core.notes import notify
from ..core.spelling import suggest

VALUES_AT_A_TIME = 250_000  # input numbers in a batch for evaluating or predicting
PLAIN_CSV = "This project reads CSV in UTF-8, with the column names in the first line."


@dataclass(frozen=True)
class Seen:
    """What new rows are held to, besides the columns' roles."""

    missing: MissingValues = field(default_factory=MissingValues)
    zones: Mapping[str, tzinfo | None] = field(default_factory=dict)

    @classmethod
    def in_training(cls, rows: pd.DataFrame, roles: Mapping[str, str]) -> Self:
        zones = {name: rows[name].dt.tz for name in roles if rows[name].dtype.kind == "M"}
        return cls(MissingValues.of(rows, roles), zones)


@dataclass(frozen=True)
class Columns(Inputs):
    """Columns of numbers, picked by name. The preprocessor gets them as a DataFrame."""

    names: Sequence[str]

    def read(self, source: Any, **reading: Any) -> tuple[pd.DataFrame, Iterator[Any]]:
        rows, table = read_columns(source, dict.fromkeys(self.names, "number"))
        if lacking := table.columns[~np.isfinite(table.to_numpy()).all(axis=0)].tolist():
            raise InputError(f"A value of {lacking[0]!r} is missing. Every row needs all of them.")
        return rows, in_batches(table, 1 + VALUES_AT_A_TIME // len(self.names))


@dataclass(frozen=True)
class Arrays(Inputs):
    """Inputs as a Dataset of your own gives them: an array of them, or a table with one a row."""

    shape: Sequence[int]
    dtype: str

    def read(self, source: Any, **reading: Any) -> tuple[pd.DataFrame, Iterator[Any]]:
        size = math.prod(self.shape)
        try:
            if isinstance(source, str | Path | pd.DataFrame):
                rows = cells_of(source)
                names = rows.columns.tolist()
                if not isinstance(source, pd.DataFrame) and all(map(is_number, names)):
                    raise InputError("Its first line holds numbers, and no column names.")
                table = parse_columns(
                    rows, dict.fromkeys(names, "number"), rows is not source, Seen()
                )
                values = table.to_numpy()
            else:
                values = np.asarray(source)
                rows = pd.DataFrame({"row": range(len(values))})
            if len(values) == 0 or values.shape[1:] not in [tuple(self.shape), (size,)]:
                raise InputError(f"It has the shape {values.shape}.")
            if not np.isfinite(values).all():
                raise InputError("A value is missing.")
        except (ValueError, TypeError) as error:
            raise InputError(
                f"Cannot use that input. {error} This run learned from a Dataset of your own, so "
                f"it takes inputs as that gives them, of the shape {tuple(self.shape)}: an array "
                f"of them, or a CSV file with a header and {size:,} numbers in each row. To read "
                "anything else, change the line that calls about.read in predict.py."
            ) from None
        inputs = values.astype(self.dtype).reshape(-1, *self.shape)
        return rows, in_batches(inputs, 1 + VALUES_AT_A_TIME // size)


def is_number(text: str) -> bool:
    return bool(pd.notna(pd.to_numeric(text, errors="coerce")))


def in_batches(inputs: Any, size: int) -> Iterator[Any]:
    """A batch at a time, so that many inputs need little memory."""
    if len(inputs) <= size:
        return iter([inputs])
    return (inputs[start : start + size] for start in range(0, len(inputs), size))


def read_columns(
    source: Any, roles: Mapping[str, str], seen: Seen | None = None
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rows as they were given, and the columns that `roles` names, with their values parsed."""
    rows = cells_of(source)
    return rows, parse_columns(rows, roles, rows is not source, seen or Seen())


def parse_columns(
    rows: pd.DataFrame, roles: Mapping[str, str], from_file: bool, seen: Seen
) -> pd.DataFrame:
    given = rows.mask(rows.isin(READ_AS_NAN)) if from_file else rows
    if given.empty:
        raise InputError("There are no rows to predict for.")
    names = [str(name) for name in given.columns.tolist()]
    positions = defaultdict(list)
    for position, name in enumerate(names):
        positions[name.strip().casefold()].append(position)
    columns, plain = {}, plain_columns(given)
    for name, role in roles.items():
        found = positions[str(name).strip().casefold()]
        found = [position for position in found if names[position] == str(name)] or found
        if len(found) != 1:
            advice = suggest(str(name), names, f"It has {', '.join(names[:12])}.")
            problem = f"several columns {name!r}." if found else f"no column {name!r}. {advice}"
            raise InputError(f"The input has {problem}")
        [position] = found
        try:
            is_plain = role == "number" and position in plain
            values = plain[position] if is_plain else given.iloc[:, position].to_numpy()
            columns[name] = parsed(values, role, seen.zones.get(name))
        except (ValueError, TypeError) as error:
            raise InputError(f"Cannot read the column {name!r}: {error}.") from None
    for note in seen.missing.settle(columns):
        notify(note)
    return pd.DataFrame(columns)


def parsed(values: np.ndarray, role: str, zone: tzinfo | None) -> np.ndarray:
    if role == "calendar":
        return parsed_dates(values, zone)
    if role == "number":
        return values.astype(float)
    return np.where(pd.isna(values), np.nan, values.astype(object))


def parsed_dates(values: np.ndarray, zone: tzinfo | None) -> np.ndarray:
    """In the time zone of training. Times without a zone are in that one already."""
    if pd.to_datetime(values[pd.notna(values)][:1], format="ISO8601").tz is None:
        return pd.to_datetime(values, format="ISO8601").tz_localize(zone).to_numpy()
    if zone is None:
        raise ValueError("it has a time zone, and had none in training")
    return pd.to_datetime(values, format="ISO8601", utc=True).tz_convert(zone).to_numpy()


def cells_of(source: Any) -> pd.DataFrame:
    if isinstance(source, pd.DataFrame):
        return source
    if not isinstance(source, str | Path):
        raise InputError(f"predict takes a DataFrame or a path, not a {type(source).__name__}.")
    try:
        with Path(source).open(encoding="utf-8-sig", newline="") as file:
            separator = max(",;\t", key=file.readline().count)
            file.seek(0)
            # Read as a row, the header makes pandas refuse any row that has more cells than it.
            cells = pd.read_csv(file, sep=separator, header=None, dtype=str, na_filter=False)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read {source}: {str(error).strip()}. {PLAIN_CSV}") from None
    rows = cells.iloc[1:].set_axis(cells.iloc[0].tolist(), axis="columns")
    return rows[(rows != "").any(axis="columns")].reset_index(drop=True)
