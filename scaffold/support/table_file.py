"""Reads your own table as config.toml describes it, and later the new rows in the same way."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from . import PROJECT
from .about import Inputs
from .core.errors import InputError
from .core.files import as_path, readable
from .core.notes import notify
from .reader import frames
from .reader.options import FLAGS
from .runs import Run
from .settings import Config
from .tables.features import AddFeatures, Features
from .tables.table import Table, make_table

__all__ = ["load_table"]


@dataclass(frozen=True)
class TableRows(Inputs):
    """New rows, in any format that the reader takes or as a DataFrame."""

    flags = FLAGS
    writes_beside_input = True

    features: Features
    layout: Mapping[str, Any]  # what config.toml says of the table
    known: Mapping[str, Any]  # the labels and ranges that training saw

    def read(self, source: Any, **reading: Any) -> tuple[pd.DataFrame, Iterator[Any]]:
        if not isinstance(source, str | Path | pd.DataFrame):
            raise InputError(f"predict takes a DataFrame or a path, not a {type(source).__name__}.")
        rows, table, notes = frames.load_inputs(source, self.layout, self.known, reading)
        for note in notes:
            notify(note)
        return rows, self.features.in_batches(table)


def load_table(config: Config, run: Run, add_features: AddFeatures) -> Table:
    path = PROJECT / as_path(config.path)
    names = ("data", "reading", "columns", "units")
    layout = {name: config.sections.get(name, {}) for name in names}
    loaded = frames.load_table(path, layout)
    layout["units"] = loaded.units
    run.split = config.split
    run.note(
        f"Read {len(loaded.target):,} rows from {readable(path.name)}, to predict {config.target}."
    )
    for note in loaded.notes:
        run.note(note)
    repeat_what_new_said(config, run)

    y = in_own_type(loaded.target) if config.task == "classification" else loaded.target
    in_time = config.split == "time"
    table = make_table(
        loaded.table, y, add_features, config.task, config.seed, loaded.roles, in_time
    )
    features = table.features
    table.inputs_for = lambda rows: TableRows(features, layout, frames.describe(rows, layout))
    table.path, table.lines, table.cells = str(path.resolve()), loaded.lines, loaded.cells
    if loaded.split_by is not None:
        named = config.split_column
        table.split_columns = [named] if isinstance(named, str) else named
        if in_time:
            table.split_in_time(loaded.split_by)
        else:
            table.split_by_group(loaded.split_by)
    return table


def in_own_type(labels: pd.Series) -> pd.Series:
    """Labels such as 0 and 1, or True and False, are not left as text."""
    texts = labels.unique().tolist()
    if set(texts) <= {"True", "False"}:
        return labels == "True"
    if all(len(t) < 18 and t.removeprefix("-").isdecimal() and str(int(t)) == t for t in texts):
        return labels.map({text: int(text) for text in texts}).astype(int)
    return labels


def repeat_what_new_said(config: Config, run: Run) -> None:
    """Carry [notes] of config.toml into the report, but not those on a column that has gone."""
    notes, roles = config.sections.get("notes", {}), config.sections.get("columns", {})
    for name in notes:
        if name not in ("remarks", "warnings"):
            raise InputError(f"config.toml: [notes] takes remarks and warnings, not {name}.")
    run.notes += [remark for remark in notes.get("remarks", []) if remark not in run.notes]
    for warning in notes.get("warnings", []):
        if not roles.get(warning.get("column"), "").startswith("left out"):
            run.warnings.append(warning)
