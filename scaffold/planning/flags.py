"""Finds the columns that the user's flags name."""

from collections.abc import Iterable, Mapping
from typing import Any

from scaffold.support.reader.column import Column
from scaffold.support.reader.options import TableError
from scaffold.support.reader.table import Table
from scaffold.support.reader.text import matching

OVERRIDES = ("number", "category", "text", "date", "drop")


def pick(table: Table, name: str) -> Column:
    """A column by name, or else by position: 1, 2, ... or last."""
    columns = list(table.columns.values())
    positions = {str(number): column for number, column in enumerate(columns, 1)}
    positions |= {"last": columns[-1], "-1": columns[-1]}
    return (
        positions[name] if name in positions and not matching(name, table.columns) else table[name]
    )


def named_columns(table: Table, values: Iterable[str]) -> list[str]:
    """The columns of a flag's values, each of which may be a,b,c."""
    names: list[str] = []
    for value in values:
        names += [value] if matching(value, table.columns) else value.split(",")
    return list(dict.fromkeys(pick(table, name.strip()).name for name in names))


def overrides(table: Table, target: str, flags: Mapping[str, Any]) -> dict[str, str]:
    """Each column whose role the user chose, and the flag that did it."""
    given: dict[str, str] = {}
    for flag in OVERRIDES:
        for name in named_columns(table, flags.get(flag) or ()):
            if name == target:
                raise TableError(f"--{flag} cannot name the target {name!r}; see --task.")
            if given.setdefault(name, flag) != flag:
                raise TableError(f"{name!r} follows both --{given[name]} and --{flag}. Keep one.")
    return given
