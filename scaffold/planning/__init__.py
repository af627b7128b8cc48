"""Plans how to learn from a table. Importing this does not import pandas; reading a table does."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from scaffold.errors import ScaffoldError
from scaffold.support.reader.options import TableError

if TYPE_CHECKING:
    from scaffold.planning.plan import Plan


class CleanTable(NamedTuple):
    """A table for a lesson, in plain Python."""

    columns: dict[str, list[float | str | None]]
    """The usable features and the target, without the rows that have no target."""
    roles: dict[str, str]
    """For each of those columns, "number" or "category"."""
    target: str
    notes: list[str]


def plan_table(path: Path, flags: Mapping[str, Any], task: str | None = None) -> "Plan":
    from scaffold.planning.plan import make_plan

    with _reported():
        return make_plan(path, flags, task)


def column_names(path: Path, flags: Mapping[str, Any]) -> list[str]:
    from scaffold.planning.plan import open_table

    with _reported():
        return list(open_table(path, flags).columns)


def clean_table(path: Path, target: str, **flags: Any) -> CleanTable:
    """The target is an amount, unless the flag `task` says otherwise or is None."""
    plan = plan_table(path, {**flags, "target": target}, flags.get("task", "regression"))
    as_target = "category" if plan.task == "classification" else "number"
    y = plan.table[plan.target]
    answers = (y.labels if as_target == "category" else y.amounts).tolist()
    rows = [row for row, answer in enumerate(answers) if answer == answer]
    columns, roles, notes = {}, {}, list(plan.notes)
    for name, role in plan.roles.items():
        if role.name in ("number", "category", "target"):
            column, roles[name] = plan.table[name], as_target if name == plan.target else role.name
            values = (column.labels if roles[name] == "category" else column.amounts)[rows].tolist()
            columns[name] = [None if value != value else value for value in values]
        else:
            reason = {"left out": role.detail, "text": "free text"}.get(role.name, "a date or time")
            notes.append(f"Left out {name!r}: {reason}.")
    if len(columns) == 1:
        raise ScaffoldError(f"{path.name} needs a column of numbers or labels besides the target.")
    return CleanTable(columns, roles, plan.target, notes)


@contextmanager
def _reported() -> Iterator[None]:
    try:
        yield
    except TableError as error:
        raise ScaffoldError(str(error)) from None
