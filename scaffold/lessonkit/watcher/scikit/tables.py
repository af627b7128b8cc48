"""Small summaries of the tables that pass by, to recognise their rows and columns again."""

import random
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..overlap import Twins

COLUMNS, SAMPLED_ROWS = 128, 256
_own = random.Random(0)  # the user's random numbers stay untouched
MULTIPLIERS = np.array([_own.getrandbits(64) | 1 for _ in range(COLUMNS)], dtype=np.uint64)
Numbers = NDArray[np.float32]


class Table:
    def __init__(self, numbers: Numbers, width: int) -> None:
        self.width = width
        self.rows = (numbers + np.float32(0)).view(np.uint32) @ MULTIPLIERS[: numbers.shape[1]]
        """A hash of each row. Adding 0 makes -0 and 0 alike."""
        self.digest = hash((width, self.rows.tobytes()))
        self.sample = numbers[:: len(numbers) // SAMPLED_ROWS + 1].copy()

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def distinct(self) -> NDArray[np.uint64]:
        return np.unique(self.rows)

    @cached_property
    def chance(self) -> float:
        """The share of new rows that may equal one of these by chance."""
        twins = Twins()
        twins.add(self.rows.tolist())
        return twins.chance(len(self.distinct))

    def count_in(self, other: "Table") -> int:
        """How many of these rows the other table has too."""
        return int(is_among(self.rows, other.distinct).sum()) if self.width == other.width else 0


def is_among(values: NDArray[Any], ordered: NDArray[Any]) -> NDArray[np.bool_]:
    return np.asarray(ordered.take(ordered.searchsorted(values), mode="clip") == values)


def read(data: Any) -> tuple[Table, Numbers] | None:
    """A table's summary, and up to COLUMNS of its columns as numbers. Text becomes a hash."""
    with np.errstate(all="ignore"):
        if hasattr(data, "tocsr"):
            weights = np.sin(np.outer(np.arange(1, data.shape[1] + 1), [1.0, 2.0]))
            numbers, width = np.asarray(data @ weights, dtype=np.float32), data.shape[1]
        else:
            array = as_array(data)
            if array is None or not array.size:
                return None
            array = array.reshape(len(array), -1)
            width = array.shape[1]
            numbers = as_numbers(array[:, :: (width - 1) // COLUMNS + 1])
        return (Table(numbers, width), numbers) if len(numbers) else None


def summary(data: Any) -> Table | None:
    table = read(data)
    return table[0] if table else None


def as_array(data: Any) -> NDArray[Any] | None:
    if isinstance(data, list | tuple) and data and isinstance(data[0], str):
        return np.array(data, dtype=object)  # not as wide as the longest document, for each
    if hasattr(data, "detach"):
        data = data.detach().cpu()
    try:
        array = np.asarray(data)
    except (ValueError, TypeError):
        return None
    return array if array.ndim else None


def as_numbers(array: NDArray[Any]) -> Numbers:
    if array.dtype.kind in "biuf":
        return np.ascontiguousarray(array, dtype=np.float32)
    return np.column_stack([_column(column) for column in array.T])


def _column(values: NDArray[Any]) -> Numbers:
    try:
        return values.real.astype(np.float32)
    except (ValueError, TypeError):
        return np.array([hash(str(value)) % 2**24 for value in values], dtype=np.float32)


def vector(data: Any) -> Numbers | None:
    """Labels or predictions as numbers, if there is one for each row."""
    array = as_array(data)
    if array is None or not array.size or array.size != len(array):
        return None
    with np.errstate(all="ignore"):
        return as_numbers(array.reshape(-1, 1)).ravel()


def digest(data: Any) -> int | None:
    """The same for the same values, whatever holds them."""
    values = vector(data)
    if values is None:
        table = summary(data)
        return table.digest if table else None
    return hash(values.tobytes())
