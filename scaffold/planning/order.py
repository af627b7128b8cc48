"""Finds the columns that put a table's rows in order of time, however the time is written."""

import re
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise

import numpy as np

from scaffold.planning.roles import ID_NAME, Role, names_people
from scaffold.planning.suspects import SAMPLE, is_ordered
from scaffold.support.reader.column import Column, Numbers
from scaffold.support.reader.options import TableError
from scaffold.support.reader.table import Table

UNITS = ("year|yr", "quarter|qtr", "month|mnth", "week", "day", "hour|hr", "minute", "second")
TIME_NAME = re.compile(
    rf"(.*[\W_])?(?P<unit>t|time|step|period|{'|'.join(UNITS[1:])})"
    r"([\W_](no|number|num|index|of[\W_]\w+))?",
    re.IGNORECASE,
)
TIME_WORD = re.compile("|".join([*UNITS, "date", "time", "period"]), re.IGNORECASE)
MAX_PARTS = 6  # from the year to the second
OUT_OF_PLACE = 0.02  # numbers that start over more often than this describe a panel


def time_columns(
    table: Table, roles: Mapping[str, Role], counters: Sequence[str], drifts: Callable[[], bool]
) -> list[str]:
    """The columns that the rows are ordered by, coarsest first, or none.

    A date, a year or a clock of several parts is plainly time. One column such as `week`, or one
    of the `counters`, may as well be a dose, so it counts only if the target `drifts`.
    """
    moments = {name: _moments(table[name], role) for name, role in roles.items()}
    parts = {name: values for name, values in moments.items() if values is not None}
    dates = [name for name in parts if _was_read_as_dates(table[name])]
    for name in dates:
        if is_ordered(parts[name]):
            return [name]
    years = [name for name in parts if name not in dates and _are_years(parts[name])]
    named = [name for name in parts if _names_time(name) or table[name].periods is not None]
    plain = [*dates, *years, *named]
    unsure = [*counters, *_before_months(parts, list(table.columns))]
    for first in dict.fromkeys(plain + unsure):
        if not _may_lead(parts[first]):
            continue
        chain = _refined(first, parts, list(table.columns), named)
        if not is_ordered(np.cumsum(np.r_[0, _steps([parts[n] for n in chain])]), OUT_OF_PLACE):
            continue
        varying = [name for name in chain if np.nanmin(parts[name]) < np.nanmax(parts[name])]
        if (first in plain and len(varying) > 1) or (
            first in dates + years and varying[0] in [first, *named]
        ):
            return chain
        if (first in years + unsure or TIME_NAME.fullmatch(first)) and drifts():
            return chain
    return []


def _before_months(parts: Mapping[str, Numbers], names: list[str]) -> list[str]:
    """What stands before a column of 1 to 12 may be the year of another calendar."""
    return [
        before
        for before, name in pairwise(names)
        if before in parts and name in parts and set(parts[name][:SAMPLE]) == set(range(1, 13))
    ]


def _was_read_as_dates(column: Column) -> bool:
    return column.kind == "date" or (column.kind == "number" and bool(column.form))


def _may_lead(values: Numbers) -> bool:
    """A quick look: does it mostly move one way, if it moves?"""
    steps = np.nan_to_num(np.diff(values))
    return bool(min((steps > 0).sum(), (steps < 0).sum()) <= 0.25 * np.count_nonzero(steps))


def _names_time(name: str) -> bool:
    return bool(TIME_NAME.fullmatch(name)) or name.lower() in ("year", "yr")


def _moments(column: Column, role: Role) -> Numbers | None:
    if column.is_labelled or role.detail in ("ID", "empty", "free text"):
        return None
    is_id = ID_NAME.search(column.name) and not TIME_WORD.search(column.name)
    if column.kind == "number" and (is_id or names_people(column)):
        return None  # sorted IDs are no more a time than sorted names are
    if column.kind == "text" and column.periods is None:
        return None
    try:
        values = column.moments
    except TableError:  # the user dropped it, perhaps because it cannot be read
        return None
    return None if np.isnan(values).mean() > 0.5 else values


def _are_years(values: Numbers) -> bool:
    return bool(np.nanmin(values) >= 1700 and np.nanmax(values) <= 2100)


def _refined(
    first: str, parts: Mapping[str, Numbers], names: list[str], named: list[str]
) -> list[str]:
    """Add the month to a year, then the day, for as long as the rows stay in order.

    A part is named like one, or stands beside the others, so its name may be in any language.
    """
    chain = [first]
    while len(chain) < MAX_PARTS:
        places = [names.index(name) for name in chain]
        beside = names[max(places) + 1 :][:1] + names[: min(places)][-1:]
        steps = _steps([parts[name] for name in chain])
        fitting = {
            name: changes
            for name in dict.fromkeys([*named, *beside])
            if name in parts and name not in chain and not _is_coarser(name, chain)
            if (changes := _changes_within(parts[name], steps, name in named)) is not None
        }
        if not fitting:
            break
        chain.append(min(fitting, key=fitting.__getitem__))
    return chain


def _is_coarser(name: str, chain: list[str]) -> bool:
    """Rows sorted by month, and within that by year, are not in order of time."""

    def rank(column: str) -> float:
        unit = found["unit"] if (found := TIME_NAME.fullmatch(column)) else column
        return next(
            (n for n, words in enumerate(UNITS) if unit.lower() in words.split("|")), np.nan
        )

    return any(rank(name) < rank(other) for other in chain)


def _changes_within(values: Numbers, steps: Numbers, named: bool) -> int | None:
    """How often a finer part moves on while the coarser ones stand still, if it is one."""
    if np.nanmin(values) < 0 or np.nanmax(values) > (2400 if named else 366):
        return None
    moves = np.sign(np.nan_to_num(np.diff(values)))
    within = moves[steps == 0]
    forward, back = int((within > 0).sum()), int((within < 0).sum())
    if steps.sum() < 0 or (not steps.any() and back > forward):  # the newest row comes first
        forward, back, moves = back, forward, -moves
    if not moves.any():
        return 0 if not steps.any() and 1 <= np.nanmax(values) <= 31 else None
    starts_over = (moves[steps != 0] < 0).any() if steps.any() else named or np.nanmax(values) <= 31
    return forward if forward and back <= OUT_OF_PLACE * forward and starts_over else None


def _steps(columns: list[Numbers]) -> Numbers:
    """For each row after the first: 1 if it is later than the one above, -1 if earlier, or 0."""
    steps = np.zeros(len(columns[0]) - 1)
    for values in columns:
        steps = np.where(steps == 0, np.sign(np.nan_to_num(np.diff(values))), steps)
    return steps
