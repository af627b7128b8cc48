"""A file and config.toml's description of its columns become a DataFrame.

`config` is a dict of config.toml's tables. Nothing here prints: notes are returned, and a problem
is a TableError.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..core.frames import FEW_ROWS
from .column import Column
from .known import as_trained, check_form, check_unit, compare, summarize
from .options import FLAGS, Reading, TableError
from .settings import Config, Settings, read_settings
from .table import Table, read_table, table_of_frame
from .text import counted, listing, matching


class Loaded(NamedTuple):
    table: pd.DataFrame
    """Every column but the target. The index is the position among the file's data rows."""
    target: pd.Series
    split_by: NDArray[Any] | None
    """A code for each row's group, or a number that grows with time (NaN where unknown)."""
    lines: NDArray[np.intp]
    """Each row's number, as an editor counts."""
    notes: list[str]
    roles: dict[str, str]
    """Those of the features."""
    cells: pd.DataFrame
    """The same rows as the file has them."""
    units: dict[str, str]
    """The unit, time zone or form in which each feature was read. New rows are held to it."""


def load_table(path: Path, config: Config) -> Loaded:
    """The training table, without the rows that have no target."""
    settings = read_settings(config)
    with _flags_as_keys():
        file = read_table(Path(path), settings.reading, [settings.target], whole=settings.names)
        answers = file[settings.target]
        _recall_training(file, settings, {})
        regression = settings.task == "regression"
        target = _series(answers.amounts if regression else answers.label_texts)
        target.name = settings.target
        if not settings.names:  # with no [columns], every other column holds numbers
            settings.roles = {name: "number" for name in file.columns if name != answers.name}
        table = _frame(_parsed(file, settings, {}))
        split_by = _split_by([file[name] for name in settings.split_columns], settings.split)
    notes, lines, cells = file.file.notes, answers.rows, _cells(file)
    if target.hasnans:  # a made-up target would teach the model nothing but our guess
        used = target.notna().to_numpy()
        dropped = counted(int((~used).sum()), "row")
        notes.append(f"Dropped {dropped} with no {answers.name}; {used.sum():,} are used.")
        table, target, lines, cells = table[used], target[used], lines[used], cells[used]
        split_by = None if split_by is None else split_by[used]
    units = {n: file[n].form or file[n].unit or settings.units.get(n) for n in settings.roles}
    given = {name: unit for name, unit in units.items() if unit}
    return Loaded(table, target, split_by, lines, notes, settings.roles, cells, given)


def describe(table: pd.DataFrame, config: Config) -> dict[str, Any]:
    """What `load_inputs` has to know about the training rows."""
    return summarize(table, read_settings(config))


def load_inputs(
    source: Path | str | pd.DataFrame,
    config: Config,
    known: Mapping[str, Any],
    flags: Mapping[str, Any] | None = None,
) -> tuple[pd.DataFrame, pd.DataFrame, list[str]]:
    """Rows to predict for: their cells as typed, a table like the one in training, and notes."""
    settings = read_settings(config)
    if not settings.names:
        settings.roles = dict.fromkeys(known.get("ranges", ()), "number")
    given = {key: value for key, value in (flags or {}).items() if key in FLAGS}
    missing = [*settings.reading.missing, *(given.pop("missing", None) or ())]
    reading = Reading(**given, missing=missing)
    if isinstance(source, pd.DataFrame):
        file = table_of_frame(source, reading, settings)
    else:
        names, usual = list(settings.roles), settings.usual
        file = read_table(
            Path(source), reading, names, usual=usual, as_text=True, whole=settings.names
        )
    if not file.has_header:
        _name_by_position(file, settings)
    _recall_training(file, settings, known)
    columns = _parsed(file, settings, known)
    for name, role in settings.roles.items():
        trained, span = settings.units.get(name, ""), known.get("ranges", {}).get(name, [])
        if role == "number":
            check_unit(file[name], trained, span)
        else:
            check_form(file[name], trained, span)
    notes = file.file.notes + compare(columns, settings.roles, known)
    return source if isinstance(source, pd.DataFrame) else _cells(file), _frame(columns), notes


def _cells(file: Table) -> pd.DataFrame:
    return _frame({name: column.cells for name, column in file.columns.items()})


def _frame(columns: Mapping[str, NDArray[Any]]) -> pd.DataFrame:
    index = pd.RangeIndex(len(next(iter(columns.values()))))
    typed = {name: _series(v, index) if v.dtype == object else v for name, v in columns.items()}
    return pd.DataFrame(typed, index, copy=len(index) <= FEW_ROWS)  # a copy joins like columns


def _series(values: NDArray[Any], index: pd.Index | None = None) -> pd.Series:
    """Text stays of the type object, whichever type this version of pandas would choose."""
    return pd.Series(values, index, dtype=values.dtype, copy=False)


def _recall_training(file: Table, settings: Settings, known: Mapping[str, Any]) -> None:
    """A few new rows cannot show what 240131 or the year 50 means, but training did."""
    for name, unit in settings.units.items():
        file.file.units |= dict.fromkeys(matching(name, file.columns), unit)
    for name, (first, last) in known.get("dates", {}).items():
        file.file.middles |= dict.fromkeys(matching(name, file.columns), (first + last) / 2)


def _parsed(file: Table, settings: Settings, known: Mapping[str, Any]) -> dict[str, NDArray[Any]]:
    """The columns take config.toml's spelling of their names, and its order when predicting."""
    names = {file[name].name: name for name in settings.roles}
    for name in [settings.target, *settings.names]:
        if name not in settings.roles and len(found := matching(name, file.columns)) == 1:
            names.setdefault(found[0], name)
    columns = {}
    for column in file.columns.values():
        name = names.get(column.name, column.name)
        if name in known.get("labels", ()):
            columns[name] = as_trained(column, known["labels"][name])
        elif name in settings.roles:
            columns[name] = _values(column, settings.roles[name])
        elif name != settings.target:
            columns[name] = _left_out(column, known.get("left_out", {}).get(name))
    order = [name for name in known.get("columns", ()) if name in columns]
    return {name: columns[name] for name in [*order, *columns]}


def _values(column: Column, role: str) -> NDArray[Any]:
    if role in ("date", "calendar"):
        return np.round(column.days * 86_400).astype("datetime64[s]")
    if role == "category":
        return column.feature_labels
    if role == "text":
        return column.prose
    return column.hours if role == "time" else column.numbers


def _left_out(column: Column, trained_as: str | None) -> NDArray[Any]:
    """The model does not need this column, so nothing in it is worth a note or a refusal."""
    quiet = Column(column.name, column.cells, column.rows, replace(column.file, notes=[]))
    quiet.declared = column.declared
    are_amounts = trained_as is None and quiet.kind == "number" and not quiet.holds_codes
    if trained_as == "number" or are_amounts:
        with suppress(TableError):
            return quiet.numbers
    return quiet.prose


def _split_by(columns: Sequence[Column], split: str) -> NDArray[Any] | None:
    if split == "random":
        return None
    if split == "time":
        return timeline(columns)
    codes = pd.DataFrame({column.name: column.labels.codes for column in columns})
    groups = codes.groupby(list(codes), sort=False).ngroup().to_numpy(copy=True)
    unknown = (codes < 0).all(axis=1).to_numpy()  # nothing says that these rows belong together
    groups[unknown] = groups.max() + 1 + np.arange(unknown.sum())
    return groups


def timeline(columns: Sequence[Column]) -> NDArray[np.float64]:
    """A number that grows with time. Several columns, such as year and month, go coarsest first."""
    if len(columns) == 1:
        return columns[0].moments
    parts = pd.DataFrame({column.name: column.moments for column in columns})
    return np.array(parts.groupby(list(parts)).ngroup(), dtype=float)


def _name_by_position(file: Table, settings: Settings) -> None:
    """Without a header, the columns must be those of training, with or without the target."""
    names = settings.names
    if len(file.columns) != len(names):
        names = [name for name in names if name != settings.target]
    if len(file.columns) != len(names) or not all(name.startswith("column_") for name in names):
        needed = listing(settings.roles, 12)
        raise TableError(f"{file.name} has no header. Add a first row of names: {needed}.")
    for name, column in zip(names, file.columns.values(), strict=True):
        column.name = name
    file.columns = {column.name: column for column in file.columns.values()}


@contextmanager
def _flags_as_keys() -> Iterator[None]:
    try:
        yield
    except TableError as error:
        if "--" not in str(error):
            raise
        about_flags = "(For training, a flag is a key under [reading] in config.toml.)"
        raise TableError(f"{error} {about_flags}") from None
