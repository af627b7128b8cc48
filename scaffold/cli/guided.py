"""`scaffold new` with no template: a few questions, and the command that their answers make."""

import os
import sys
from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import Any

import click

from scaffold.catalog import Entry
from scaffold.catalog.parts import data_kinds
from scaffold.cli.common import catalog, print_table
from scaffold.cli.dragged import unquoted
from scaffold.cli.image_options import holds_images, offer_photo_project
from scaffold.cli.table_options import column_names
from scaffold.environment import scaffold_line
from scaffold.errors import ScaffoldError
from scaffold.support.core.spelling import suggest

FIRST = "mlp-project"
TABLES = {
    ".csv",
    ".tsv",
    ".tab",
    ".data",
    ".gz",
    ".xlsx",
    ".xls",
    ".ods",
    ".parquet",
    ".jsonl",
    ".arff",
}


def ask(ctx: click.Context) -> dict[str, Any]:
    """The parameters of `new`, with those that the command line left open filled in."""
    projects = sorted(catalog().entries("project"), key=lambda entry: entry.name != FIRST)
    names = [entry.name for entry in projects]
    if not sys.stdin.isatty():
        raise ScaffoldError(f"Name a project: scaffold new TEMPLATE. {suggest('', names)}")
    params = dict(ctx.params)
    _print_numbered([[entry.name, entry.description] for entry in projects])
    entry = catalog().get(_choose("What do you want to build?", names, FIRST), "project")
    params["template"] = entry.name
    params["data"] = data = params["data"] or _ask_data(entry)
    if data and data.exists() and holds_images(data):
        params["template"] = offer_photo_project(data, params, entry.name)
    elif data and data.is_file() and not params["target"]:
        columns = column_names(data, params)
        _print_numbered([[name] for name in columns])
        params["target"] = _choose("Which column should it predict?", columns, columns[-1])
    template = params["template"]
    folders = (f"{template}-{number}" if number > 1 else template for number in count(1))
    free = next(name for name in folders if not Path(name).exists())
    params["directory"] = _path(click.prompt("\nIn which folder?", default=free))
    if not params["run"] and not params["dry_run"]:
        params["run"] = click.confirm("Train it straight away?", default=True)
    click.echo(f"\nThe same in one line:\n  {_command(ctx, params)}\n")
    return params


def _ask_data(entry: Entry) -> Path | None:
    kinds = data_kinds(catalog(), entry)
    if kinds.keys() == {"none"}:
        return None
    nearby = sorted(path.name for path in Path().iterdir() if path.suffix.lower() in TABLES)
    nearby = nearby[:20] if "table" in kinds else []
    _print_numbered([[name] for name in nearby])
    takes = {"table": "a table's file", "images": "a folder or zip of images", "mnist": "mnist"}
    question = f"Which data? Give {' or '.join(takes[kind] for kind in kinds if kind in takes)}"
    if has_example := "none" in kinds:
        question += ", or press Enter for the example"

    def read(typed: str) -> Path | None:
        if not typed.strip() and has_example:
            return None
        path = _path(_numbered(typed, nearby) or typed)
        if not path.exists() and not (str(path) == "mnist" and "mnist" in kinds):
            raise click.BadParameter(f"There is no file or folder {path}.")
        if path.exists() and ("images" if holds_images(path) else "table") not in kinds:
            raise click.BadParameter(f"{entry.name} cannot train on {path}.")
        return path

    default = "" if has_example else None
    answer: Path | None = click.prompt(question, default, value_proc=read, show_default=False)
    return answer


def _print_numbered(rows: Sequence[Sequence[str]]) -> None:
    click.echo()
    print_table([[str(number), *row] for number, row in enumerate(rows, 1)], "  ")


def _numbered(typed: str, names: Sequence[str]) -> str | None:
    return {str(number): name for number, name in enumerate(names, 1)}.get(typed.strip())


def _choose(question: str, names: Sequence[str], default: str) -> str:
    def read(typed: str) -> str:
        if name := typed.strip() if typed.strip() in names else _numbered(typed, names):
            return name
        raise click.BadParameter(suggest(typed, names, f"Type a number from 1 to {len(names)}."))

    return str(click.prompt(question, default=default, value_proc=read))


def _path(typed: str) -> Path:
    typed = typed.strip()
    return Path(typed if os.path.exists(typed) else unquoted(typed)).expanduser()


def _command(ctx: click.Context, params: dict[str, Any]) -> str:
    own = ctx.find_root().params.get("templates")
    words = [*(["--templates", own] if own else []), "new", params["template"]]
    directory = str(params["directory"])
    words.append(f"./{directory}" if directory.startswith("-") else directory)
    for option in ctx.command.params:
        value = params.get(option.name or "")
        if isinstance(value, dict):
            value = tuple(f"{key}={text}" for key, text in value.items())
        if isinstance(option, click.Option) and value is not None and value is not False:
            for item in value if isinstance(value, tuple) else [value]:
                words += [option.opts[0]] if item is True else [option.opts[0], item]
    return scaffold_line(*words)
