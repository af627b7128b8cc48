"""Decides how the rows are split: at random, by group or in time."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from scaffold.planning.flags import named_columns
from scaffold.planning.order import time_columns
from scaffold.planning.roles import FEWEST_PEOPLE, Role, names_people
from scaffold.support.reader.column import Column
from scaffold.support.reader.frames import timeline
from scaffold.support.reader.options import LEFT_OUT, TableError
from scaffold.support.reader.table import Table
from scaffold.support.reader.text import listing


def find_split(
    table: Table,
    roles: dict[str, Role],
    flags: Mapping[str, Any],
    counters: list[str],
    drifts: Callable[[], bool],
) -> tuple[str, list[str]]:
    """The kind of split and its columns. A group's column loses its role."""
    if len(given := [flag for flag in ("group", "time", "shuffle") if flags.get(flag)]) > 1:
        raise TableError(f"--{given[0]} and --{given[1]} are two ways to split. Keep one.")
    if given == ["shuffle"]:
        return "random", []
    if given:
        split, names = given[0], named_columns(table, [flags[given[0]]])
        if not roles.keys() >= set(names):
            raise TableError(f"--{split} cannot name the target. Choose another column.")
        note = f"The rows will be split by {split}, using {listing(names)}."
    elif names := time_columns(table, roles, counters, drifts):
        split = "time"
        note = (
            f"The rows are ordered by {listing(names, 6)}, so the latest will be the test set; "
            "--shuffle splits at random."
        )
    elif names := _person(table, roles, flags):
        split = "group"
        note = (
            f"Each {names[0]!r} has several rows, so they will stay on one side of the split; "
            "--shuffle splits at random."
        )
    else:
        return "random", []
    if split == "group":
        roles |= dict.fromkeys(names, Role(LEFT_OUT, "the group"))
    table.file.notes.append(note)
    return split, names


def _person(table: Table, roles: dict[str, Role], flags: Mapping[str, Any]) -> list[str]:
    """A model that has met a person's other rows scores far better than it will on new people."""
    kept = named_columns(table, [*(flags.get("category") or ()), *(flags.get("number") or ())])
    for name in roles:
        if name not in kept and names_people(table[name]) and count_groups(table[name]):
            return [name]
    return []


def count_groups(column: Column) -> int:
    """How many values it has, if they are filled in and repeat as a group's do. Otherwise 0."""
    head = column.cells[:50_000]
    filled = [cell for cell in head if cell != "" and cell == cell]
    count = len(set(filled))
    is_group = FEWEST_PEOPLE <= count < 0.8 * len(filled) and len(filled) > 0.9 * len(head)
    return count if is_group else 0


def names_series(table: Table, roles: Mapping[str, Role], by: list[str], name: str) -> bool:
    """Does this column, such as `product`, tell apart the rows that have the same time?"""
    times = timeline([table[part] for part in by])

    def repeats(columns: list[str]) -> bool:
        keys = pd.DataFrame(np.column_stack([times, *(table[c].distinct[0] for c in columns)]))
        return bool(keys.duplicated().mean() > 0.01)

    rows_each = len(table) / len(table[name].distinct[1])
    if not repeats([]) or 4 * rows_each < len(np.unique(times)):
        return False
    others = [other for other, role in roles.items() if role.name == "category" and other != name]
    return not repeats([name]) or (repeats(others) and not repeats([*others, name]))
