"""Reads a table as people really save it, or says what is unclear.

This is plumbing: nothing about training depends on reading it.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..core.errors import InputError
from .column import Column
from .delimited import too_few_cells, too_many_cells
from .formats import read_grid
from .layout import Grid, check_width
from .nested import flattened
from .options import MAX_BYTES, Context, Reading, TableError
from .rows import find_extras, rows_like
from .separators import SPACES
from .settings import Settings
from .text import counted, find_column
from .typed import grid_of_frame


@dataclass
class Table:
    name: str
    columns: dict[str, Column]
    has_header: bool
    file: Context
    needs: tuple[str, ...] = ()  # the libraries that its format takes
    has_index: bool = False  # the header gives column_1 no name, as pandas and R write an index

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())).cells)

    def __getitem__(self, name: str) -> Column:
        """A column by its name, in any letter case."""
        return self.columns.get(name) or self.columns[find_column(name, self.columns, self.name)]


def read_table(
    path: Path,
    reading: Reading | None = None,
    names: Sequence[str] = (),
    *,
    usual: Reading | None = None,
    as_text: bool = False,
    whole: Collection[str] = (),
) -> Table:
    """Find the table in a file. Its columns become numbers, dates or labels on demand.

    `names` are columns to expect, `usual` settles what the file leaves open, and `as_text` keeps
    every cell as it was typed. A column of nested values is taken apart, unless it is in `whole`.
    """
    reading = reading or Reading()
    if path.is_dir():
        raise TableError(
            f"{path} is a folder, and a table is one file. Name one of its files, or join them, "
            'as pandas.read_parquet(FOLDER).to_parquet("table.parquet") does for Parquet parts.'
        )
    if not path.is_file():
        raise TableError(f"There is no file {path}. Check the path.")
    if (size := path.stat().st_size) > MAX_BYTES:
        raise TableError(
            f"{path.name} has {size:,} bytes, and the limit is {MAX_BYTES:,}. Use a part of it."
        )
    try:
        grid = read_grid(path, reading, names, as_text)
        return _table(path.name, grid, reading, usual or Reading(), whole)
    except InputError as error:
        raise TableError(f"{path.name}: {error}") from None
    except OSError as error:
        raise TableError(f"{path.name} cannot be read: {error.strerror or error}.") from None


def table_of_frame(frame: pd.DataFrame, reading: Reading, settings: Settings) -> Table:
    """New rows for a run. Every row of a DataFrame is data."""
    if frame.empty:
        raise TableError("The DataFrame is empty.")
    grid = grid_of_frame(frame, False, settings.roles)
    table = _table("The DataFrame", grid, reading, settings.usual, settings.names)
    table.file.is_frame = True
    return table


def _table(
    name: str, grid: Grid, reading: Reading, usual: Reading, whole: Collection[str]
) -> Table:
    decimal = min(grid.marks) if len(grid.marks) == 1 else None
    if grid.separator in (",", SPACES) and not grid.marks:
        decimal = "point"
    if grid.only_data and not grid.marks:
        decimal = usual.decimal or "point"
    if grid.separator == ";" and usual.decimal == "point":  # semicolons hint at another locale
        usual = replace(usual, decimal=None)
    file = Context(reading, usual, decimal, grid.layout.notes)
    columns = _columns(grid, file, whole)
    for declared in grid.declared.keys() & columns.keys():
        columns[declared].declared = grid.declared[declared]
    header = grid.layout.header
    return Table(name, columns, bool(header), file, grid.needs, bool(header) and not header[0])


def _columns(grid: Grid, file: Context, whole: Collection[str]) -> dict[str, Column]:
    cells = grid.cells
    if not cells or not len(cells[0]):
        raise TableError("There are column names but no rows. Save or export the table again.")
    header = grid.layout.header + [""] * (len(cells) - len(grid.layout.header))
    rows = np.arange(len(cells[0])) if grid.only_data else _data_rows(cells, header, file)
    if len(rows) < len(cells[0]):
        cells = [values[rows] for values in cells]
    rows = rows + grid.layout.start + 1  # as an editor or a spreadsheet counts them
    named: list[tuple[str, NDArray[Any]]] = []
    for position, (name, values) in enumerate(zip(header, cells, strict=True)):
        empty = rows[:0] if name or grid.only_data else rows_like([values], [""])
        if len(empty) == len(rows):
            continue
        beyond = bool(grid.layout.header) and position >= len(grid.layout.header)
        stray = not name and position == len(cells) - 1 and 2 * len(empty) > len(rows)
        if grid.separator and (beyond or stray):
            raise too_many_cells(int(np.delete(rows, empty)[0]), grid.separator)
        named.append((name or f"column_{len(named) + 1}", values))
    if grid.separator == SPACES and len(short := rows_like([named[-1][1]], [""])):
        raise too_few_cells(int(rows[short[0]]))  # its cells may have slipped into other columns
    named = flattened(named, whole)
    check_width(len(named))
    [(name, count)] = Counter(name for name, _ in named).most_common(1)
    if count > 1:
        raise TableError(f"{count} columns are named {name!r}. Give each a name of its own.")
    return {name: Column(name, values, rows, file) for name, values in named}


def _data_rows(cells: list[NDArray[Any]], header: list[str], file: Context) -> NDArray[np.intp]:
    keep = np.ones(len(cells[0]), dtype=bool)
    keep[rows_like(cells, [""] * len(cells))] = False
    if len(cells) == 1 and keep.any():  # in a single column, an empty line is a missing value
        keep[keep.argmax() : len(keep) - keep[::-1].argmax()] = True
    if any(header) and len(repeated := rows_like(cells, header)):
        keep[repeated] = False
        file.notes.append(f"Skipped {counted(len(repeated), 'row')} repeating the column names.")
    if not keep.any():
        raise TableError("There are column names but no rows. Save or export the table again.")
    rows = np.flatnonzero(keep)
    filled = cells if keep.all() else [values[rows] for values in cells]
    extras, notes = find_extras(filled, file.reading.decimal or file.decimal or "point")
    file.notes += notes
    return np.delete(rows, extras)
