"""The command line of predict.py: it finds the run, and writes the answers to a safe place."""

import argparse
import warnings
from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import Any

import pandas as pd

from ..about import About, Inputs, giving_way
from ..core.errors import InputError, as_script
from ..core.files import checksum
from ..core.spelling import suggest
from ..core.spreadsheets import write_csv
from ..settings import flag_of
from .plain_rows import Columns
from .saved_runs import find_run


@as_script(ValueError)
def predict_from_command_line(load: Callable[[Path], Any], project: Path) -> None:
    """`load` gives an object with `predict` and `about`, for the folder of a run."""
    warnings.showwarning = lambda message, *_, **__: print(message)
    # The run says which flags its inputs take, so it is loaded before the others are read.
    early = argparse.ArgumentParser(add_help=False)
    early.add_argument("--run", metavar="DIR", help="Default: the run that finished last.")
    try:
        folder = find_run(project, early.parse_known_args()[0].run)
    except InputError:
        make_parser(early, Columns([])).parse_known_args()  # --help needs no run
        raise
    model = load(folder)
    inputs = model.about.inputs
    args = make_parser(early, inputs).parse_args()

    print(f"Predicting {model.about.target} with the run {folder}")
    default = beside(args.input[0]) if inputs.writes_beside_input else folder / "predictions.csv"
    out = args.out or default
    check_destination(out, args.input, project, model.about)
    source = args.input if inputs.takes_several_paths else args.input[0]
    table = model.predict(source, **{name: getattr(args, name) for name in inputs.flags})
    if "prediction" in table:
        print("The first answers:", ", ".join(map(str, table["prediction"][:5])))
    try:
        write_csv(out, chosen_columns(table, args.keep, args.name))
    except OSError as error:
        raise InputError(f"Cannot write {out}: {error.strerror}. Choose another --out.") from None
    print(f"Wrote {len(table):,} predictions to {out}")


def make_parser(early: argparse.ArgumentParser, inputs: Inputs) -> argparse.ArgumentParser:
    description = "Answer for new data with a trained model."
    parser = argparse.ArgumentParser(description=description, parents=[early])
    paths = "+" if inputs.takes_several_paths else 1
    parser.add_argument("input", type=Path, nargs=paths, metavar="INPUT")
    default = "a new INPUT_predictions.csv" if inputs.writes_beside_input else "in the run's folder"
    parser.add_argument("--out", type=Path, metavar="FILE", help=f"Default: {default}.")
    parser.add_argument(
        "--keep",
        action="append",
        metavar="COLUMN",
        help="Write only this column of the input, and the answer. Repeatable.",
    )
    parser.add_argument("--name", metavar="COLUMN", help="The answer's name. Default: prediction.")
    group = parser.add_argument_group("how to read the input, where the file leaves it open")
    for name, keywords in inputs.flags.items():
        group.add_argument(flag_of(name), **keywords)
    return parser


def chosen_columns(table: pd.DataFrame, keep: list[str] | None, name: str | None) -> pd.DataFrame:
    if not keep and not name:
        return table
    if "prediction" not in table:
        raise InputError("--keep and --name need one answer, in a column called prediction.")
    if keep:
        kept = [find_column(table, column) for column in keep]
        table = table[list(dict.fromkeys([*kept, "prediction"]))]
    if name and name != "prediction":
        table = giving_way(table, [name]).rename(columns={"prediction": name})
    return table


def beside(source: Path) -> Path:
    """A name that no file has yet."""
    for number in count(1):
        path = source.parent / f"{source.stem}_predictions{f'_{number}' if number > 1 else ''}.csv"
        if not path.exists():
            break
    return path


def check_destination(out: Path, inputs: list[Path], project: Path, about: About) -> None:
    if out.suffix.lower() in (".xlsx", ".xls", ".ods", ".parquet"):
        raise InputError("Predictions are written as CSV. End --out with .csv.")
    if out.is_dir():
        raise InputError(f"--out takes the name of a file, and {out} is a folder.")
    if not out.is_file():
        return
    for path in inputs:
        an_input = path.is_dir() and out.suffix.lower() != ".csv" and is_inside(out, path)
        if an_input or (path.exists() and out.samefile(path)):
            raise InputError(f"--out would overwrite the input {out}. Choose another file.")
    homes = [project / "data", *([Path(about.training_data)] if about.training_data else [])]
    our_own = out.suffix.lower() == ".csv" and has_predictions(out)
    in_training_data = not our_own and any(is_inside(out, home) for home in homes)
    if in_training_data or checksum(out) == about.training_checksum:
        raise InputError(f"--out would overwrite the training data {out}. Choose another file.")


def is_inside(path: Path, place: Path) -> bool:
    return path.resolve().is_relative_to(place.resolve())


def has_predictions(path: Path) -> bool:
    with path.open("rb") as file:
        return b"prediction" in file.readline().strip().split(b",")


def find_column(table: pd.DataFrame, name: str) -> str:
    names = [str(column) for column in table.columns]
    same = [column for column in names if column.casefold() == name.casefold()]
    if name not in names and len(same) != 1:
        raise InputError(f"--keep: the input has no column {name}. {suggest(name, names)}")
    return name if name in names else same[0]
