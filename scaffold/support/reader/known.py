"""Remembers what training saw, and says where new rows differ from it."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..core.missing import MOST_NAMED, READ_AS_NAN, MissingValues, some_of
from .column import Column, is_scale
from .dates import EPOCH
from .durations import MINUTES_FIRST
from .numerals import spelling
from .options import TableError
from .settings import Settings
from .text import MARKERS, NEVER_LABELS, counted, label_key, listing, quoted, truth_of

FAR = 0.5  # how far past the training range is far, as a share of that range
IMPOSSIBLE = 3  # times the largest percentage in training
IMPOSSIBLE_HOURS = 100  # times the longest duration in training
ROUNDED = re.compile(r"-?\d(\.\d+)?[eE]\+\d\d")  # a long ID that has been through a float
DAY = pd.Timedelta(days=1)


def summarize(table: pd.DataFrame, settings: Settings) -> dict[str, Any]:
    """A run saves this and is passed on, so of a column that is no feature it has only the type."""
    names = [name for name in table.columns if name in settings.names or not settings.names]
    known: dict[str, Any] = {"columns": names, "labels": {}, "left_out": {}}
    roles = settings.roles if settings.names else dict.fromkeys(names, "number")
    known |= {"ranges": {}, "dates": {}, "missing": MissingValues.of(table, roles)}
    for name in names:
        values, role = table[name].dropna(), roles.get(name)
        if role is None:
            is_number = pd.api.types.is_numeric_dtype(values)
            known["left_out"][name] = "number" if is_number else "text"
        elif role == "category":
            known["labels"][name] = frozenset(map(str, values.unique()))
        elif role in ("number", "time") and len(values):
            known["ranges"][name] = [float(values.min()), float(values.max())]
        elif role in ("date", "calendar") and len(values):
            known["dates"][name] = [(end - EPOCH) / DAY for end in (values.min(), values.max())]
    return known


def as_trained(column: Column, known: frozenset[str]) -> NDArray[np.object_]:
    """Each row's label as training spelled it, or NaN. No row's reading depends on the others."""
    codes, texts = column.distinct
    others = [text for text in texts if text and text not in known]
    spelled = _spellings(column, others, known) if others else {}
    return np.array([spelled.get(text, text) or np.nan for text in texts], dtype=object)[codes]


def _spellings(column: Column, texts: list[str], known: frozenset[str]) -> dict[str, str]:
    """YES becomes yes, and 1 becomes True, if that is how training spelled them."""
    nearly = {label_key(label): label for label in sorted(known)}
    either = [label for label in known if truth_of(label) is not None or label.isdecimal()]
    truths = {truth_of(label): label for label in either}
    if len(either) != 2 or truths.keys() != {True, False}:
        truths = {}
    are_numbers = 2 * sum(bool(spelling(label)) for label in known) > len(known)
    missing = set(map(label_key, column.missing))
    spelled = {}
    for text in texts:
        if ROUNDED.fullmatch(text) and any(label.lstrip("-").isdecimal() for label in known):
            raise TableError(
                f"{quoted(text)} in column {column.name!r} has lost the last digits of its label. "
                "Keep that column as text, as pandas does with dtype=str."
            )
        is_marker = text in NEVER_LABELS or text in READ_AS_NAN or label_key(text) in missing
        if is_marker or (are_numbers and text.lower() in MARKERS):
            spelled[text] = ""
        else:
            spelled[text] = nearly.get(label_key(text)) or truths.get(truth_of(text), text)
    return spelled


def compare(
    table: dict[str, NDArray[Any]], roles: Mapping[str, str], known: Mapping[str, Any]
) -> list[str]:
    """Settle the table's missing values, and return a note on each kind of surprise."""
    missing: MissingValues = known.get("missing", MissingValues())
    notes, unseen = missing.settle(table), []
    for name, labels in known.get("labels", {}).items():
        new = [cell for cell in set(table[name]) - labels if isinstance(cell, str)]
        unseen += [f"{name}={label}" for label in sorted(new)]
    if unseen:
        notes.append(f"Not seen in training, so these are less certain: {some_of(unseen)}")
    named = set(missing.complete)
    start_empty = [name for name in roles if name not in named and pd.isna(table[name][0])]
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
    notes += far[:MOST_NAMED]
    if len(far) > MOST_NAMED:
        notes.append(f"The same goes for {counted(len(far) - MOST_NAMED, 'more column')}.")
    return notes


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


def check_form(column: Column, trained: str, hours: list[float]) -> None:
    """`hours` is the range in training, of a column of times or durations."""
    if hours and column.kind == "number" and (column.numbers > IMPOSSIBLE_HOURS * hours[1]).any():
        raise TableError(
            f"{column.name!r} has bare numbers that are too large for hours, such as the "
            "milliseconds that pandas writes into JSON. Write them as in 2:30:00."
        )
    if column.form == MINUTES_FIRST and trained != MINUTES_FIRST:
        raise TableError(
            f"{column.name!r} mixes minutes:seconds with hours:minutes:seconds, and in training "
            "the first number was always read as hours. Write it one way in both tables."
        )
    if column.form and column.kind == "date" and not column.given_zone:
        raise TableError(
            f"{column.name!r} has a time zone here, and had none in training. Write its times on "
            "the training table's clock, or name that zone under [units] and train again."
        )


def check_unit(column: Column, trained: str, span: list[float]) -> None:
    """A unit such as kg may be left out. One that scales the number, such as % or K, may not."""
    if column.unit == trained:
        return
    shorter, longer = sorted([column.unit.lower(), trained.lower()], key=len)
    if shorter and longer != shorter and not (len(shorter) > 1 and longer == f"{shorter}s"):
        raise TableError(f"{column.name!r} is in {column.unit}, not {trained}. Convert it first.")
    if is_scale(column.unit) and not trained:
        raise TableError(
            f"{column.name!r} has numbers with {column.unit}, and had none in training. "
            "Write them in full, on the scale of the training table."
        )
    if is_scale(trained) and not column.unit:
        largest = np.nan_to_num(np.abs(column.numbers)).max()
        no_fraction = trained == "%" and 100 * largest > IMPOSSIBLE * max(map(abs, span), default=0)
        if largest and not no_fraction:
            raise TableError(
                f"{column.name!r} was in {trained} for training, so a bare {largest:g} can be read "
                f"on two scales. Write its values with the sign, as in 12{trained}."
            )
