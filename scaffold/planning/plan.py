"""A table and the user's flags become a plan: the task, each column's role and the split."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from scaffold.planning.codes import check_codes
from scaffold.planning.counters import keep_telling_counters
from scaffold.planning.flags import OVERRIDES, named_columns, overrides, pick
from scaffold.planning.hidden_dates import holds_dates
from scaffold.planning.roles import Role, describe, find_role
from scaffold.planning.splitting import find_split, names_series
from scaffold.planning.suspects import copies_target
from scaffold.planning.target import find_task, read_target
from scaffold.planning.trend import Trends
from scaffold.support.reader.column import Column, Numbers
from scaffold.support.reader.frames import timeline
from scaffold.support.reader.options import FLAGS, HABITS, LEFT_OUT, Reading, TableError
from scaffold.support.reader.table import Table, read_table
from scaffold.support.reader.text import counted, listing


@dataclass
class Plan:
    table: Table
    target: str
    task: str
    roles: dict[str, Role]
    """Every column in the file's order, the target among them."""
    split: dict[str, str | list[str]]
    notes: list[str]
    """All that `new` prints below the roles."""
    warnings: list[dict[str, str]]
    """Those notes that make a score doubtful, each with an id and perhaps a column."""

    def config(self, path: str) -> dict[str, dict[str, Any]]:
        """The tables of config.toml."""
        file = self.table.file
        reading = asdict(file.reading)
        for habit, key in HABITS.items():  # what this file showed need not hold for the next one
            reading[habit] = None if reading[key] else getattr(file, key)
        columns = {
            name: f"{LEFT_OUT}: {role.detail}" if role.name == LEFT_OUT else role.name
            for name, role in self.roles.items()
        }
        units = {
            name: column.form or ("" if self.roles[name].name == LEFT_OUT else column.unit)
            for name, column in self.table.columns.items()
        }
        units = {name: unit for name, unit in units.items() if unit}
        doubts = {warning["message"] for warning in self.warnings}
        # Any column may be left out later, so what is saved quotes no cell.
        warnings = [dict(warning) for warning in self.warnings]
        for warning in warnings:
            warning["message"] = warning.pop("without_values", warning["message"])
        return {
            "data": {"path": path, "target": self.target, "task": self.task, **self.split},
            "reading": {key: value for key, value in reading.items() if value is not None},
            "columns": columns,
            **({"units": units} if units else {}),
            "notes": {
                "warnings": warnings,
                "remarks": [note for note in self.notes if note not in doubts],
            },
        }


def open_table(path: Path, flags: Mapping[str, Any]) -> Table:
    given = {key: flags[key] for key in FLAGS if flags.get(key) is not None}
    reading = Reading(**{**given, "missing": list(given.get("missing", ()))})
    named = [
        name for flag in OVERRIDES for value in flags.get(flag) or () for name in value.split(",")
    ]
    target = [flags["target"]] if flags.get("target") else []
    return read_table(path, reading, target, whole=[*target, *named])


def make_plan(path: Path, flags: Mapping[str, Any], task: str | None) -> Plan:
    table = open_table(path, flags)
    notes = table.file.notes
    if not flags.get("target"):
        raise TableError(f"Name the column to predict with --target: {listing(table.columns, 12)}.")
    target = pick(table, flags["target"])
    task = task or _suggested_task(target, notes)
    y = read_target(target, task, notes)
    if gaps := int(np.isnan(y).sum()):
        notes.append(f"{counted(gaps, 'row')} with no target dropped; {len(y) - gaps:,} used.")

    given = overrides(table, target.name, flags)
    groups = named_columns(table, [flags["group"]] if flags.get("group") else [])
    roles = _roles(table, target, given | {name: "drop" for name in groups if name != target.name})
    amounts = {name: table[name].numbers for name, role in roles.items() if role.name == "number"}
    amounts |= {target.name: y} if task == "regression" else {}
    warnings = check_codes(amounts, flags.get("not_missing") or ())
    trends = Trends(table, roles, y, task)
    counters = keep_telling_counters(table, roles, trends)
    split, by = find_split(table, roles, flags, counters, trends.drifts)
    if split == "time":
        _drop_useless_trends(table, roles, trends, by, given)
    copies = _copies(table, target, roles, y, task, {*given, *counters})
    if split == "time":  # series differ in their levels, and that is no leak
        copies = [copy for copy in copies if not names_series(table, roles, by, copy["column"])]
    warnings += copies
    _keep_something(table, target, roles)
    notes += [warning["message"] for warning in warnings]

    seen_as = "category" if task != "regression" else "time" if target.kind == "time" else "number"
    summary = Role("target", describe(target, seen_as, is_target=True).detail)
    roles = {name: roles.get(name, summary) for name in table.columns}
    how: dict[str, str | list[str]] = {"split": split}
    if by:
        how["split_column"] = by if len(by) > 1 else by[0]
    return Plan(table, target.name, task, roles, how, notes, warnings)


def _suggested_task(target: Column, notes: list[str]) -> str:
    task = find_task(target)
    if target.kind == "number" and len(set(target.numbers[:10_000].astype(str))) <= 50:
        other = "regression" if task == "classification" else "classification"
        notes.append(f"The target's numbers suggest {task}; --task {other} overrides that.")
    return task


def _roles(table: Table, target: Column, given: Mapping[str, str]) -> dict[str, Role]:
    roles = {}
    for position, (name, column) in enumerate(table.columns.items()):
        if given.get(name) == "drop":
            roles[name] = Role(LEFT_OUT, "--drop")
            with suppress(TableError):  # a date that is no feature may still order the rows
                if column.kind == "number" and holds_dates(column):
                    describe(column, "date")
        elif name in given:
            roles[name] = describe(column, given[name])
        elif column is not target:
            roles[name] = find_role(column, first=position == 0, has_index=table.has_index)
            if roles[name].name == "date" and column.kind == "number":
                table.file.notes.append(
                    f"Read the numbers in {name!r} as dates; --number {name!r} keeps them numbers."
                )
    return roles


def _drop_useless_trends(
    table: Table, roles: dict[str, Role], trends: Trends, by: list[str], given: Mapping[str, str]
) -> None:
    for name in trends.useless_dates(timeline([table[name] for name in by])):
        if name not in given:
            roles[name] = Role("calendar", roles[name].detail)
            table.file.notes.append(
                f"The early rows show no steady trend over {name!r}, so only its season, "
                f"weekday and hour are used; --date {name!r} adds the trend."
            )


def _copies(
    table: Table, target: Column, roles: dict[str, Role], y: Numbers, task: str, kept: set[str]
) -> list[dict[str, str]]:
    """Leave out an exact copy of the target, and point out a near one."""
    warnings = []
    for name, role in roles.items():
        if role.name not in ("number", "category", "time") or name in kept:
            continue
        if _same(table[name], target):
            roles[name] = Role(LEFT_OUT, "a copy of the target")
        elif copies_target(table[name], role.name, y, task):
            message = (
                f"{name!r} all but copies the target. If it is not known at the time of "
                f"predicting, leave it out: --drop {name!r}."
            )
            warnings.append({"id": "leak", "message": message, "column": name})
    return warnings


def _same(one: Column, other: Column) -> bool:
    """A look at the first rows spares most comparisons."""
    if one.is_text != other.is_text:
        return False
    return all(
        np.array_equal(one.cells[:end], other.cells[:end], equal_nan=not one.is_text)
        for end in (100, None)
    )


def _keep_something(table: Table, target: Column, roles: dict[str, Role]) -> None:
    """Names and titles are too short to be prose, but they are better than nothing."""
    if any(role.name != LEFT_OUT for role in roles.values()):
        return
    short_texts = [name for name, role in roles.items() if role.detail == "free text"]
    roles |= {name: describe(table[name], "text") for name in short_texts}
    if not short_texts:
        reasons = listing(f"{name}: {role.detail}" for name, role in roles.items())
        raise TableError(
            f"No column is left to predict {target.name!r} from ({reasons or 'it is alone'}). "
            "Keep one with --number, --category or --text, or check --separator."
        )
