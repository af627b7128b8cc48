"""A column `home` of cells such as {"floor": 2} becomes the column `home.floor`, in any format."""

import ast
import json
from collections.abc import Collection, Iterator
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .layout import check_size
from .options import TableError
from .text import matching, tidy, unmistakable

Named = tuple[str, NDArray[Any]]
MAX_DEPTH = 20


def flattened(columns: list[Named], expected: Collection[str]) -> list[Named]:
    """A column that is `expected` stays whole, and gives up only the parts that are expected too.

    An expected part that no cell has is empty.
    """
    if not any(_may_be_nested(cells) for _, cells in columns):
        return columns
    present = {name for name, _ in columns}
    absent = [name for name in expected if name not in present]
    result: list[Named] = []
    for name, cells in columns:
        parts = [other for other in absent if other.startswith(f"{name}.")]
        is_expected = _may_be_nested(cells) and bool(matching(name, expected))
        records = _records(name, cells) if parts or not is_expected else []
        if not is_expected:
            parts = list(dict.fromkeys([*(key for record in records for key in record), *parts]))
        if is_expected or not records or not parts:
            result.append((name, cells))
        if records:
            try:
                check_size(len(cells), len(parts), filled=sum(map(len, records)))
            except TableError as error:
                raise TableError(f"Each key in {name!r} becomes a column. {error}") from None
            result += [(key, np.array([r.get(key, "") for r in records], object)) for key in parts]
    return result


def _may_be_nested(cells: NDArray[Any]) -> bool:
    return cells.dtype == object and next(filter(None, cells), "{").startswith("{")


def _records(name: str, cells: NDArray[Any]) -> list[dict[str, str]]:
    """Each cell's parts by their full names, provided that every cell is an object or empty."""
    if not _may_be_nested(cells):
        return []
    records = []
    for cell in cells:
        record = _parsed(cell) if cell else {}
        if not isinstance(record, dict):
            return []
        records.append(dict(_parts(name, record, 1)))
    return records


def _parsed(text: str) -> object:
    """JSON, or a dict as pandas writes it into a CSV file."""
    for parse in (json.loads, ast.literal_eval):
        try:
            return parse(text)
        except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
            continue
    return None


def _parts(name: str, record: dict[Any, Any], depth: int) -> Iterator[tuple[str, str]]:
    for key, value in record.items():
        if isinstance(value, dict) and depth < MAX_DEPTH:
            yield from _parts(f"{name}.{key}", value, depth + 1)
        else:
            yield tidy(f"{name}.{key}"), text_of(value)


def text_of(value: Any) -> str:
    """A stored value as the text of a cell."""
    if isinstance(value, str):
        return value
    if isinstance(value, dict):
        return json.dumps(_plain(value), default=text_of, ensure_ascii=False)
    if isinstance(value, bytes):
        return value.hex()
    if isinstance(value, list | tuple | np.ndarray):
        return str(_plain(value))
    if pd.isna(value):
        return ""
    return unmistakable(str(value)) if isinstance(value, float | Decimal) else str(value)


def _plain(value: Any) -> Any:
    """Parquet gives an array where JSON gives a list."""
    if isinstance(value, dict):
        return {str(key): _plain(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple | np.ndarray):
        return [_plain(item) for item in value]
    return value.item() if isinstance(value, np.number | np.bool_) else value
