"""Reduces a teacher's table to what a lesson can take, and tells each change that it makes."""

import random
import statistics
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from scaffold.errors import ScaffoldError
from scaffold.planning import clean_table

MAX_VALUES = 500_000
MAX_FEATURES = 60
MAX_CATEGORIES = 12
MAX_MISSING_SHARE = 0.2
MIN_ROWS = 20
MIN_CLASS_ROWS = 20
"""With fewer, the training, validation or test set, or some fold, would lack the class."""
Column = list[float | str | None]
Table = dict[str, Column]
"""The features, and then the target."""


def lesson_table(kind: str | bool, path: Path, flags: Mapping[str, Any]) -> tuple[Table, list[str]]:
    """`kind` is the key `table` of the lesson's template.toml."""
    clean = clean_table(path, **{**flags, "task": flags.get("task"), "shuffle": True})
    columns, roles, target, notes = clean
    if kind not in ("classes", "raw"):
        if roles[target] == "category":
            raise ScaffoldError(
                f"{target!r} holds classes, and this lesson predicts an amount. Choose the lesson "
                "classification, preprocessing or trees. If these are amounts after all, add "
                "--task regression."
            )
        table, changes = numeric_table(columns, roles, target)
        return table, [*notes, *changes]
    if roles[target] == "number":
        columns[target] = _halves(columns[target], target, notes)
    table, changes = (raw_table if kind == "raw" else numeric_table)(columns, roles, target)
    table = _common_classes(table, target, changes)
    if kind == "raw":
        _make_untidy(table, roles, target, changes)
    return table, [*notes, *changes]


def numeric_table(columns: Table, roles: Mapping[str, str], target: str) -> tuple[Table, list[str]]:
    """Features that are numbers, with none missing."""
    notes: list[str] = []
    kept = _usable(columns, roles, target, MAX_MISSING_SHARE, notes)
    needed, total = [columns[name] for name in [*kept, target]], len(columns[target])
    rows = [row for row in range(total) if all(column[row] is not None for column in needed)]
    if len(rows) < total:
        notes.append(f"Left out {total - len(rows):,} of {total:,} rows for a missing value.")
    table: Table = {}
    for name in _changing({name: _pick(columns[name], rows) for name in kept}, notes):
        values = _pick(columns[name], rows)
        if roles[name] == "number":
            table[name] = values
            continue
        first, *others = sorted(set(values), key=str)
        notes.append(f"{name!r} became columns of 0 and 1, each compared with {first!r}.")
        for category in others:
            label = f"{name}={category}"
            while label in columns or label in table:
                label += "_"
            table[label] = [int(value == category) for value in values]
    _check_size(len(rows), len(table))
    table[target] = _pick(columns[target], rows)
    if len(set(table[target])) < 2:
        raise ScaffoldError(f"{target!r} never changes. Choose another column with --target.")
    return table, notes


def raw_table(columns: Table, roles: Mapping[str, str], target: str) -> tuple[Table, list[str]]:
    """Numbers and categories as they are, with their gaps."""
    notes: list[str] = []
    kept = _usable(columns, roles, target, 0.5, notes)
    table = _changing({name: columns[name] for name in kept}, notes)
    _check_size(len(columns[target]), len(table))
    return table | {target: columns[target]}, notes


def _usable(
    columns: Table, roles: Mapping[str, str], target: str, most_missing: float, notes: list[str]
) -> list[str]:
    kept = []
    for name, values in columns.items():
        if name == target:
            continue
        if values.count(None) > most_missing * len(values):
            notes.append(f"Left out {name!r}: over {most_missing:.0%} of it is missing.")
        elif roles[name] != "number" and len(set(values) - {None}) > MAX_CATEGORIES:
            notes.append(f"Left out {name!r}: it has over {MAX_CATEGORIES} categories.")
        else:
            kept.append(name)
    return kept


def _changing(table: Table, notes: list[str]) -> Table:
    constant = [name for name, values in table.items() if len(set(values) - {None}) < 2]
    notes += [f"Left out {name!r}: it never changes." for name in constant]
    return {name: values for name, values in table.items() if name not in constant}


def _pick(values: Column, rows: Iterable[int]) -> Column:
    return [values[row] for row in rows]


def _halves(values: Column, target: str, notes: list[str]) -> Column:
    """An amount as two classes."""
    amounts = [float(value or 0) for value in values]
    median = statistics.median_low(amounts)
    if median == max(amounts):
        median = max(amount for amount in amounts if amount < median)
    notes.append(
        f"{target!r} is an amount and this lesson predicts classes, so the classes are 'high', "
        f"above {median:g}, and 'low'."
    )
    return ["high" if amount > median else "low" for amount in amounts]


def _common_classes(table: Table, target: str, notes: list[str]) -> Table:
    counts = Counter(table[target])
    kept = {label for label, rows in counts.most_common(MAX_CATEGORIES) if rows >= MIN_CLASS_ROWS}
    if len(kept) < 2:
        raise ScaffoldError(
            f"This lesson needs two classes of {target!r} with {MIN_CLASS_ROWS} usable rows each, "
            f"and the second largest has {counts.most_common(2)[1][1]}. Add rows, or choose "
            "another --target."
        )
    rows = [row for row, label in enumerate(table[target]) if label in kept]
    if len(kept) < len(counts):
        notes.append(
            f"Left out {counts.total() - len(rows):,} rows of small classes: a lesson takes up to "
            f"{MAX_CATEGORIES} classes, of {MIN_CLASS_ROWS} rows or more."
        )
    notes.append(
        f"The classes: {', '.join(f'{c!r} ({counts[c]:,})' for c in counts if c in kept)}."
    )
    return {name: _pick(values, rows) for name, values in table.items()}


def _make_untidy(table: Table, roles: Mapping[str, str], target: str, notes: list[str]) -> None:
    """A lesson about gaps and categories needs both."""
    features = [name for name in table if name != target]
    numbers = [name for name in features if roles[name] == "number"]
    if not 0 < len(numbers) < len(features):
        flag = "category" if numbers else "number"
        raise ScaffoldError(
            "This lesson needs a column of numbers and a column of categories besides the target. "
            f"If a column is meant as a {flag}, name it with --{flag}. Or choose another table."
        )
    if not any(None in table[name] for name in numbers):
        values = table[numbers[0]]
        for row in random.Random(0).sample(range(len(values)), len(values) // 10):
            values[row] = None
        notes.append(f"No number was missing, so a tenth of {numbers[0]!r} was blanked.")


def _check_size(rows: int, features: int) -> None:
    if not 1 <= features <= MAX_FEATURES:
        raise ScaffoldError(
            f"A lesson takes 1 to {MAX_FEATURES} usable columns besides the target, and this "
            f"table gives {features}. {'Remove some' if features else 'Add a column of numbers'}."
        )
    if rows < (fewest := max(MIN_ROWS, 2 * features)):
        raise ScaffoldError(
            f"This lesson needs {fewest} usable rows, and the table has {rows}. "
            "Add rows, or remove columns."
        )
    if rows * (features + 1) > MAX_VALUES:
        raise ScaffoldError(
            f"The table travels inside each notebook, so it can hold {MAX_VALUES:,} values at "
            f"most. Keep no more than {MAX_VALUES // (features + 1):,} of its {rows:,} rows."
        )
