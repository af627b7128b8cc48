"""Reads what already has column names and types: a DataFrame, Parquet and JSON."""

import json
from collections.abc import Collection
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..core.archives import Allowance
from ..core.errors import InputError
from ..core.frames import plain_columns
from .decoding import opened
from .layout import (
    BINARY,
    HEAD_ROWS,
    LABELS,
    NUMBERS,
    Grid,
    Layout,
    check_size,
    check_width,
    column_marks,
)
from .nested import text_of
from .options import MAX_BYTES, Reading, TableError
from .text import tidy

BYTES_A_CELL = 8
NUMBER_KINDS = ("integer", "floating", "mixed-integer-float", "decimal")  # as pandas infers them


def read_parquet(path: Path, as_text: bool) -> Grid:
    try:
        from pyarrow import ArrowException, parquet
    except ImportError:
        raise TableError("Reading Parquet needs a library: pip install pyarrow") from None
    try:
        with parquet.ParquetFile(path) as file:
            check_width(file.metadata.num_columns)
            _check_unpacked_size(file)
            # By default, one null would turn whole numbers into floats, and round long IDs.
            frame = file.read().to_pandas(integer_object_nulls=True, maps_as_pydicts="strict")
    except InputError:
        raise
    except (ArrowException, OSError, ValueError, KeyError):
        raise TableError("The Parquet file is damaged or cut off. Save it again.") from None
    return grid_of_frame(frame, as_text)._replace(needs=("pyarrow>=14",))


def _check_unpacked_size(file: Any) -> None:
    """Parquet stores a repeated value once, so a small file can unpack to many gigabytes."""
    groups = [file.metadata.row_group(n) for n in range(file.metadata.num_row_groups)]
    chunks = [group.column(n) for group in groups for n in range(group.num_columns)]
    sizes = (max(c.num_values * BYTES_A_CELL, c.total_uncompressed_size) for c in chunks)
    Allowance(MAX_BYTES, "Use a part of it.").add(sum(sizes))
    if head := next(file.iter_batches(batch_size=HEAD_ROWS), None):  # it shows how long texts are
        size = sum(getattr(column, "indices", column).nbytes for column in head.columns)
        Allowance(MAX_BYTES, "Use a part of it.").add(size * file.metadata.num_rows // len(head))


def read_json(path: Path, reading: Reading, as_text: bool) -> Grid:
    """An object on each line, or one list of objects."""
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
    keys = set(chain.from_iterable(records))
    check_size(len(records), len(keys), filled=sum(map(len, records)))
    return grid_of_frame(pd.DataFrame(records, dtype=object), as_text)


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


def grid_of_frame(
    frame: pd.DataFrame, as_text: bool, needed: Collection[str] | None = None
) -> Grid:
    """The cells that the frame's CSV file would have. `needed` are the features of a run."""
    check_width(frame.shape[1])
    has_header = not frame.columns.equals(pd.RangeIndex(frame.shape[1]))
    header = [tidy(_name(name)) for name in frame.columns.tolist()]
    for position, name in enumerate(header):  # pandas has its own name for a nameless column
        if name == f"Unnamed: {position}" and f"column_{position + 1}" in (needed or ()):
            header[position] = f"column_{position + 1}"
    takes_unnamed = has_header and (needed is None or "column_1" in needed)
    if _index_is_data(frame, takes_unnamed and "column_1" not in header):
        header = ["" if name is None else tidy(_name(name)) for name in frame.index.names] + header
        frame = frame.reset_index(allow_duplicates=True)
    cells, marks, declared = [], set(), {}
    plain = plain_columns(frame)
    for position, dtype in enumerate(frame.dtypes.tolist()):
        if not as_text and _fits_a_float(dtype, plain.get(position)):
            cells.append(plain[position])
            continue
        kind = pd.api.types.infer_dtype(plain[position]) if dtype.kind == "O" else ""
        if kind == "string":
            column = np.where(pd.isna(plain[position]), "", plain[position])
        else:
            column = _cells(frame.iloc[:, position], kind, as_text)
        cells.append(column)
        name = header[position] or f"column_{position + 1}"
        declared[name] = _declared(dtype, kind)
        if not declared[name]:
            marks |= column_marks([tidy(text) for text in column[:HEAD_ROWS]])
    return Grid(cells, Layout(header if has_header else [], 0, []), marks, "", declared, True)


def _index_is_data(frame: pd.DataFrame, takes_unnamed: bool) -> bool:
    names = [name for name in frame.index.names if name is not None]
    if names:
        return any(name not in frame.columns for name in names)
    return takes_unnamed and not frame.index.equals(pd.RangeIndex(len(frame)))


def _fits_a_float(dtype: Any, numbers: Any) -> bool:
    """Whole numbers of more than 15 digits are IDs, which a float would round together.

    The 32-bit 1.234 would become 1.2339999. As text it is what its CSV file has.
    """
    if dtype.kind == "f":
        return bool(dtype.itemsize >= 8)
    return dtype.kind in "iu" and not (np.abs(numbers) >= 1e15).any()


def _cells(values: pd.Series, kind: str, as_text: bool) -> NDArray[Any]:
    """`kind` is what pandas infers of a column of objects."""
    if kind in NUMBER_KINDS:
        with suppress(OverflowError):
            numbers = values.to_numpy(float, na_value=np.nan)
            if not as_text and not (np.abs(numbers) >= 1e15).any():
                return numbers
        return np.where(values.isna(), "", np.array(list(map(str, values.astype(object))), object))
    if kind:
        return np.array([text_of(value) for value in values.astype(object)], dtype=object)
    return np.where(values.isna(), "", values.astype(str).to_numpy(object))


def _declared(dtype: Any, kind: str) -> str:
    if isinstance(dtype, pd.CategoricalDtype):
        return LABELS
    if isinstance(dtype, pd.DatetimeTZDtype):
        return str(dtype.tz)
    if kind == "bytes":
        return BINARY
    return NUMBERS if dtype.kind in "fiu" or kind in NUMBER_KINDS else ""


def _name(name: object) -> str:
    return " ".join(map(str, name)) if isinstance(name, tuple) else str(name)
