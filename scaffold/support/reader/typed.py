"""Reads what already has column names and types: a DataFrame, Parquet and JSON."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..core.archives import Allowance, TooLarge
from ..core.frames import plain_columns
from .decoding import opened
from .layout import HEAD_ROWS, Grid, Layout, check_width, column_marks
from .options import MAX_BYTES, Reading, TableError
from .text import tidy, unmistakable

BYTES_A_CELL = 8


def read_parquet(path: Path, as_text: bool) -> Grid:
    try:
        from pyarrow import ArrowException, parquet
    except ImportError:
        raise TableError("Reading Parquet needs a library: pip install pyarrow") from None
    try:
        size = parquet.read_metadata(path)
        Allowance(MAX_BYTES, "Use a part of it.").add(
            size.num_rows * size.num_columns * BYTES_A_CELL
        )
        frame = pd.read_parquet(path)
    except TooLarge:
        raise
    except (ArrowException, OSError, ValueError):
        raise TableError("The Parquet file is damaged or cut off. Save it again.") from None
    return grid_of_frame(frame, as_text)._replace(needs=("pyarrow>=14",))


def read_json(path: Path, reading: Reading, as_text: bool) -> Grid:
    """An object on each line, or one list of objects. Nested keys become names such as `a.b`."""
    with opened(path, reading) as file:
        text = file.read().removeprefix("\ufeff")
    if text.lstrip().startswith("["):
        records = _parsed(text, 1)
    else:
        lines = enumerate(text.split("\n"), 1)
        records = [_parsed(line, number) for number, line in lines if line.strip()]
    objects = all(isinstance(record, dict) for record in records)
    if not objects or (len(records) == 1 and all(map(_is_nested, records[0].values()))):
        raise TableError("The JSON is not a list of rows. Write one object on each line.")
    return grid_of_frame(pd.json_normalize(records), as_text)


def _parsed(text: str, line: int) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        line += getattr(error, "lineno", 1) - 1
        raise TableError(
            f"Line {line} is not complete JSON. Write one object on each line, or one list of them."
        ) from None


def _is_nested(value: object) -> bool:
    return isinstance(value, dict | list)


def grid_of_frame(frame: pd.DataFrame, as_text: bool) -> Grid:
    """The cells that the frame's CSV file would have."""
    check_width(frame.shape[1])
    has_header = not frame.columns.equals(pd.RangeIndex(frame.shape[1]))
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)  # a named index, such as the date, is data
    header = [tidy(_name(name)) for name in frame.columns.tolist()] if has_header else []
    cells: list[NDArray[Any]] = []
    marks, floats, labelled = set(), [], set()
    plain, dtypes = plain_columns(frame), frame.dtypes.tolist()
    for position, (name, dtype) in enumerate(zip(frame.columns.tolist(), dtypes, strict=True)):
        if not as_text and _fits_a_float(dtype.kind, plain.get(position)):
            cells.append(plain[position])
            continue
        if dtype.kind == "O" and pd.api.types.infer_dtype(plain[position]) == "string":
            cells.append(np.where(pd.isna(plain[position]), "", plain[position]))
        else:
            values = frame.iloc[:, position]
            cells.append(np.where(values.isna(), "", values.astype(str).to_numpy(object)))
        if dtype.kind == "f":
            floats.append(position)
        elif isinstance(dtype, pd.CategoricalDtype):
            labelled.add(tidy(_name(name)))
        else:
            marks |= column_marks([tidy(text) for text in cells[position][:HEAD_ROWS]])
    for position in floats if "comma" in marks else ():
        cells[position] = np.array([unmistakable(text) for text in cells[position]], dtype=object)
    return Grid(cells, Layout(header, 0, []), marks or {"point"}, "", frozenset(labelled), True)


def _fits_a_float(kind: str, numbers: Any) -> bool:
    """Whole numbers of more than 15 digits are IDs, which a float would round together."""
    return kind == "f" or (kind in "iu" and not (np.abs(numbers) >= 1e15).any())


def _name(name: object) -> str:
    return " ".join(map(str, name)) if isinstance(name, tuple) else str(name)
