"""The flags that say how to read a table, and what is printed about it."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import click

from scaffold.cli.common import print_table, printable
from scaffold.errors import ScaffoldError
from scaffold.planning import column_names, plan_table
from scaffold.projects import Data
from scaffold.support.reader.options import FLAGS

__all__ = ["column_names", "table_data", "table_options"]

Command = TypeVar("Command", bound=Callable[..., Any])

MAX_PRINTED = 40
COLUMNS = {"metavar": "COLUMN", "action": "append"}
OPTIONS: dict[str, dict[str, Any]] = {
    "target": {"metavar": "COLUMN", "help": "The column to predict: its name, number or 'last'."},
    "task": {"choices": ["regression", "classification"], "help": "Default: as the target needs."},
    "drop": {**COLUMNS, "help": "Leave a column out. Repeatable, like the next four."},
    "number": {**COLUMNS, "help": "Use a column as numbers."},
    "category": {**COLUMNS, "help": "Use a column as labels."},
    "text": {**COLUMNS, "help": "Use a column as free text."},
    "date": {**COLUMNS, "help": "Use a column as dates."},
    "group": {"metavar": "COLUMN", "help": "Keep rows with the same value on one side of a split."},
    "time": {"metavar": "COLUMN", "help": "Test on the latest rows by this column, or by a,b,c."},
    "shuffle": {"is_flag": True, "help": "Split at random, and not by date or by person."},
    **FLAGS,
    "not_missing": {
        "metavar": "VALUE",
        "action": "append",
        "help": "A value such as -200 that looks like a code for missing, but is real. Repeatable.",
    },
}


def table_options(command: Command) -> Command:
    for name, option in reversed(OPTIONS.items()):
        keywords = dict(option)
        if choices := keywords.pop("choices", None):
            keywords["type"] = click.Choice(choices)
        keywords["multiple"] = keywords.pop("action", None) == "append"
        command = click.option(f"--{name.replace('_', '-')}", **keywords)(command)
    return command


def table_data(path: Path, flags: Mapping[str, Any], variant: Mapping[str, Any]) -> Data:
    """Read the table, print its columns' roles, and return what a project needs of it."""
    task = flags.get("task") or variant.get("task")
    if task != variant.get("task", task):
        raise ScaffoldError(f"This project does {variant['task']}. For {task}, use {task}-project.")
    plan = plan_table(path, flags, task)
    click.echo(f"{path.name}: {len(plan.table):,} rows, {plan.task}\n")
    rows = [(name, *role) for name, role in plan.roles.items()]
    # In a wide table, show the start and whatever is not an ordinary feature.
    shown = [r for n, r in enumerate(rows) if n < MAX_PRINTED or r[1] in ("target", "left out")]
    shown = shown[: 2 * MAX_PRINTED]
    print_table([("column", "role", ""), *((printable(n), *rest) for n, *rest in shown)], "  ")
    if len(shown) < len(rows):
        click.echo(f"  and {len(rows) - len(shown):,} more; config.toml lists them all")
    click.echo("".join(f"\n{note}" for note in plan.notes) + "\n" * bool(plan.notes))
    copy = f"data/{printable(path.name).replace(chr(92), '_')}"
    given = {name: flags[name] for name in OPTIONS if flags.get(name) or flags.get(name) == 0}
    answers = {"data": path.name, **{k: v for k, v in given.items() if v is not False}}
    return Data("table", plan.config(copy), {copy: path}, answers, plan.table.needs)
