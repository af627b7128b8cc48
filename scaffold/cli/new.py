"""`scaffold new`."""

from pathlib import Path
from typing import Any

import click

from scaffold.catalog import Catalog, Entry
from scaffold.catalog.parts import DATA_KINDS, data_kind, data_kinds, make_recipe
from scaffold.cli.common import (
    abridged,
    catalog,
    complete_names,
    dry_run_option,
    force_option,
    print_changes,
    set_option,
)
from scaffold.cli.image_options import IMAGE_FLAGS, holds_images, image_data
from scaffold.cli.table_options import table_data, table_options
from scaffold.cli.training import print_next_steps, train
from scaffold.errors import ScaffoldError
from scaffold.output import write_tree
from scaffold.projects import Data, render_project


@click.command("new")
@click.argument("template", required=False, shell_complete=complete_names("project"))
@click.argument(
    "directory", required=False, metavar="[DIR]", type=click.Path(file_okay=False, path_type=Path)
)
@click.option(
    "--data",
    type=click.Path(path_type=Path),
    help="A table's file, a folder or zip of images, or mnist. Default: built-in example data.",
)
@table_options
@set_option
@click.option("--run", is_flag=True, help="Train straight after generating.")
@dry_run_option
@force_option
def new_command(
    template: str | None,
    directory: Path | None,
    data: Path | None,
    values: dict[str, str],
    run: bool,
    dry_run: bool,
    force: bool,
    **flags: Any,
) -> None:
    """Make a complete project in DIR, which defaults to the template's name.

    With no TEMPLATE, a few questions lead to one.

    \b
    scaffold new mlp-project --run
    scaffold new regression-project sales --data sales.xlsx --target Sales --run
    scaffold new photo-project --data photos/
    """
    known = catalog()
    if template is None:
        from scaffold.cli.guided import ask

        context = click.get_current_context()
        context.invoke(new_command, **ask(context))
        return
    entry = known.get(template, "project")
    directory = directory or Path(entry.name)
    chosen = _data(known, entry, data, flags)
    files = render_project(known, entry, directory.resolve().name, chosen, values)
    if run and "train.py" not in files:
        raise ScaffoldError(f"{entry.name} has no train.py to run. Leave out --run.")
    changes = write_tree(directory, files, force=force, dry_run=dry_run)
    print_changes(changes if dry_run else abridged(changes, directory), dry_run=dry_run)
    if dry_run or "train.py" not in files:
        return
    if run:
        train(directory)
    else:
        print_next_steps(directory)


def _data(known: Catalog, entry: Entry, path: Path | None, flags: dict[str, Any]) -> Data:
    kind = _kind_of(known, entry, path)
    takes = data_kind(known, entry, kind)
    if path and kind == "table":
        return table_data(path, flags, takes.table)
    # A template that does not ship our reader of images may expect any layout at all.
    reads_images = kind == "images" and "images" in make_recipe(known, entry, kind).names("ships")
    given = [name for name, value in flags.items() if value not in (None, (), False)]
    if reads_images:
        given = [name for name in given if name not in IMAGE_FLAGS]
    if given:
        flag = given[0].replace("_", "-")
        raise ScaffoldError(f"--{flag} describes a table, so it needs --data with a table's file.")
    if path is None:
        return Data()
    if reads_images:
        return image_data(path, flags, entry.name)
    if not path.exists():
        return Data(kind, answers={"data": kind})
    path = path.resolve()
    return Data(kind, {"data": {"path": str(path)}}, answers={"data": path.name})


def _kind_of(known: Catalog, entry: Entry, path: Path | None) -> str:
    """A kind of data goes by its name, as mnist does, or by the files that its `match` lists."""
    if path is None:
        return "none"
    kinds = data_kinds(known, entry)
    if not path.exists():
        name = str(path).lower()
        by_name = name in kinds and name not in DATA_KINDS and not kinds[name].names("match")
        if by_name or name == "mnist":
            return name
        raise ScaffoldError(f"There is no file or folder {path}. Check the path after --data.")
    for kind, takes in kinds.items():
        for pattern in takes.names("match"):
            if path.match(pattern) or (path.is_dir() and any(path.rglob(pattern))):
                return kind
    if "table" in kinds and _is_folder_of_tables(path):
        return "table"  # the reader says what to do with it
    return "images" if holds_images(path) else "table"


def _is_folder_of_tables(path: Path) -> bool:
    """Spark and the like write a table in parts, beside files such as _SUCCESS."""
    suffixes = {file.suffix.lower() for file in path.rglob("[!._]*") if file.is_file()}
    return bool(suffixes) and suffixes <= {".parquet", ".pq", ".csv", ".tsv", ".jsonl", ".xlsx"}
