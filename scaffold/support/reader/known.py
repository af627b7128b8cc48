"""Remembers what training saw, and says where new rows differ from it."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .column import Column
from .dates import EPOCH
from .durations import MINUTES_FIRST
from .options import TableError
from .settings import Settings
from .text import counted, label_key, listing, truth_of

MAX_LEFT_OUT_LABELS = 1000  # more than that are IDs, which a saved model should not carry around
FAR = 0.5  # how far past the training range is far, as a share of that range
MAX_NAMED = 5
DAY = pd.Timedelta(days=1)


def summarize(table: pd.DataFrame, settings: Settings) -> dict[str, Any]:
    names = [name for name in table.columns if name in settings.names or not settings.names]
    known: dict[str, Any] = {"columns": names, "labels": {}, "left_out": {}}
    known |= {"ranges": {}, "dates": {}}
    for name in names:
        values = table[name].dropna()
        role = settings.roles.get(name) if settings.names else "number"
        if role is None:
            is_number = pd.api.types.is_numeric_dtype(values)
            known["left_out"][name] = "number" if is_number else "category"
            if not is_number and values.nunique() <= MAX_LEFT_OUT_LABELS:
                role = "category"
        if role == "category":
            known["labels"][name] = frozenset(map(str, values.unique()))
        elif role in ("number", "time") and len(values):
            known["ranges"][name] = [float(values.min()), float(values.max())]
        elif role in ("date", "calendar") and len(values):
            known["dates"][name] = [(end - EPOCH) / DAY for end in (values.min(), values.max())]
    return known


def compare(
    table: dict[str, NDArray[Any]], roles: Mapping[str, str], known: Mapping[str, Any]
) -> list[str]:
    """Respell the table's labels as in training, and return a note on each kind of surprise."""
    notes, unseen = [], []
    for name, labels in known.get("labels", {}).items():
        if name in table and table[name].dtype == object:
            others = {cell for cell in set(table[name]) - labels if isinstance(cell, str)}
            if others:
                spelled = _spellings(others, labels)
                table[name] = np.array([spelled.get(cell, cell) for cell in table[name]], object)
                new = set(spelled.values()) - labels if name in roles else set()
                unseen += [f"{name}={label}" for label in sorted(new)]
    if unseen:
        more = f" and {len(unseen) - MAX_NAMED:,} more" if len(unseen) > MAX_NAMED else ""
        named = ", ".join(unseen[:MAX_NAMED]) + more
        notes.append(f"Not seen in training, so these are less certain: {named}")
    start_empty = [name for name in roles if pd.isna(table[name][0])]
    if empty := [name for name in start_empty if pd.isna(table[name]).all()]:
        notes.append(f"Empty in every row, so the answers are less certain: {listing(empty)}")
    far = [
        note
        for name, (low, high) in known.get("ranges", {}).items()
        if name in roles and (note := _far_outside(name, table[name], low, high))
    ]
    far += [
        note
        for name, (low, high) in known.get("dates", {}).items()
        if roles.get(name) == "date" and (note := _far_outside(name, table[name], low, high))
    ]
    notes += far[:MAX_NAMED]
    if len(far) > MAX_NAMED:
        notes.append(f"The same goes for {counted(len(far) - MAX_NAMED, 'more column')}.")
    return notes


def _spellings(labels: set[str], known: frozenset[str]) -> dict[str, str]:
    """YES becomes yes, and 1 becomes True, if that is how training spelled them."""
    nearly = {label_key(label): label for label in sorted(known)}
    either = [label for label in known if truth_of(label) is not None or label.isdecimal()]
    truths = {truth_of(label): label for label in either}
    if len(either) != 2 or truths.keys() != {True, False}:
        truths = {}
    return {
        label: nearly.get(label_key(label)) or truths.get(truth_of(label), label)
        for label in labels
    }


def _far_outside(name: str, values: NDArray[Any], low: float, high: float) -> str:
    are_dates = values.dtype.kind == "M"
    numbers = (values - np.datetime64(0, "s")) / np.timedelta64(1, "D") if are_dates else values
    beyond = np.maximum(low - numbers, numbers - high)
    count = np.count_nonzero(beyond > FAR * (high - low))
    if not count or low == high:
        return ""
    start, end, farthest = (
        np.datetime64(int(number), "D") if are_dates else f"{number:,.10g}"
        for number in (low, high, numbers[np.nanargmax(beyond)])
    )
    return (
        f"{name!r} is far outside the training range ({start} to {end}) in "
        f"{counted(int(count), 'row')}, reaching {farthest}. Those answers are much less certain."
    )


def check_form(column: Column, trained: str) -> None:
    if column.form == MINUTES_FIRST and trained != MINUTES_FIRST:
        raise TableError(
            f"{column.name!r} mixes minutes:seconds with hours:minutes:seconds, and in training "
            "the first number was always read as hours. Write it one way in both tables."
        )
    if column.form.startswith("UTC") and trained.startswith("UTC"):
        shift = abs(int(column.form[3:6]) - int(trained[3:6]))
        if shift > 1:  # more than summer time
            column.file.notes.append(
                f"{column.name!r} is in {column.form}, and was in {trained} for training. "
                "Its hours are used as they are written."
            )


def check_unit(column: Column, trained: str) -> None:
    shorter, longer = sorted([column.unit.lower(), trained.lower()], key=len)
    is_plural = len(shorter) > 1 and longer == f"{shorter}s"
    if shorter and shorter != longer and not is_plural:
        raise TableError(f"{column.name!r} is in {column.unit}, not {trained}. Convert it first.")
    if column.has_factor and not trained:
        raise TableError(f"{column.name!r} has numbers with {column.unit}. Write them in full.")
    if trained in ("k", "K", "M") and not column.unit and not np.isnan(column.numbers).all():
        raise TableError(f"{column.name!r} was in {trained} for training. Write it so here too.")
    if column.unit == "%" and not trained:
        raise TableError(
            f"{column.name!r} is in percent here, and was not for training, so 12% could mean "
            "12 or 0.12. Write its values as the training table does."
        )
    if trained == "%" and not column.unit and 0 < np.nan_to_num(abs(column.numbers)).max() < 1:
        raise TableError(
            f"{column.name!r} was in percent for training, and here it looks like fractions. "
            "Write its values with the sign, as in 12%."
        )
