"""Finds the table in a file's first rows: the column names, and the first row of data."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise, zip_longest
from statistics import median_low
from typing import Any, NamedTuple

import pandas as pd
from numpy.typing import NDArray

from .dates import is_date
from .durations import DURATION, TIME
from .numerals import Numerals, spelling
from .options import MAX_ABSENT_CELLS, MAX_COLUMNS, TableError
from .text import MARKERS, name_key, tidy

HEAD_ROWS = 200
MAX_HEADER_ROWS = 4
# Orange writes each column's type below its name, and below that its role.
TYPES = {"continuous", "discrete", "string", "text", "time", "c", "d", "s", "t"}
ROLES = {"", "class", "meta", "ignore", "weight", "c", "m", "i", "w"}
LABELS, NUMBERS, BINARY = "labels", "numbers", "binary"
Row = list[str]


class Layout(NamedTuple):
    header: Row  # empty when the file has none
    start: int  # how many rows lie above the data
    notes: list[str]


class Grid(NamedTuple):
    """The cells below the header, by position. A column holds either text or plain numbers."""

    cells: list[NDArray[Any]]
    layout: Layout
    marks: set[str]  # the decimal marks that its first rows prove
    separator: str = ""
    # What the file says that a column holds: LABELS, NUMBERS, BINARY, or the zone of its times.
    declared: Mapping[str, str] = {}
    only_data: bool = False  # a program wrote it, so no row is a total or a note
    needs: tuple[str, ...] = ()  # the libraries that its format takes, as pip names them


def columns_of(cells: pd.DataFrame) -> list[NDArray[Any]]:
    return [values.to_numpy() for _, values in cells.items()]


def check_width(width: int) -> None:
    if width > MAX_COLUMNS:
        raise TableError(
            f"The table has {width:,} columns, and the limit is {MAX_COLUMNS:,}. "
            "Save it with only the columns that you need."
        )


def check_size(rows: int, width: int, filled: int) -> None:
    """A small file whose rows leave out most of their cells can make an enormous table."""
    check_width(width)
    if rows * width - filled > MAX_ABSENT_CELLS:
        raise TableError(
            f"The table has {rows:,} rows and {width:,} columns, and its rows leave out more than "
            f"the limit of {MAX_ABSENT_CELLS:,} cells. Save it with only the columns that you need."
        )


def column_marks(cells: Sequence[str]) -> set[str]:
    """The decimal marks that a column proves, provided that it is mostly numbers."""
    numerals = Numerals([cell for cell in cells if cell.lower() not in MARKERS])
    return numerals.marks if 5 * numerals.spellings.count(None) <= len(numerals.texts) else set()


def is_value(cell: str) -> bool:
    return bool(spelling(cell) or TIME.fullmatch(cell) or DURATION.fullmatch(cell) or is_date(cell))


def find_layout(raw: Sequence[Row], header_row: int | None, names: Sequence[str]) -> Layout:
    """`names` are columns that the caller expects; they help to tell the header from a title."""
    rows = {number: [tidy(cell) for cell in row] for number, row in enumerate(raw)}
    rows = {number: row for number, row in rows.items() if any(row)}
    if not rows:
        raise TableError("The file is empty. Save or export the table again.")
    if header_row and header_row - 1 not in rows:
        raise TableError(f"Row {header_row} has no column names. Correct --header-row.")
    head = _Head(rows, names)
    at = head.header() if header_row is None else header_row - 1
    if at < 0:
        start = next(number for number, row in rows.items() if header_row == 0 or head.wide(row))
        notes = ["The file has no header, so its columns are column_1, column_2 and so on."]
    else:
        start, notes = at + 1, []
        if start in rows and _declares_types(rows, start):
            start += 2
            notes.append(f"Skipped rows {start - 1} and {start}, which hold the columns' types.")
        elif start in rows and len(rows) > 2 and head.holds_units(rows[start]):
            below, start = rows[start], start + 1
            if any(name and not above for above, name in zip_longest(rows[at], below)):
                rows[at] = _joined(rows[at], below)
                notes.append(f"Read the column names from rows {start - 1} and {start}.")
            else:
                notes.append(f"Skipped row {start}, which holds units or more names and no values.")
            while start < at + MAX_HEADER_ROWS and head.holds_units(rows.get(start, [])):
                start += 1
                notes.append(f"Skipped row {start}, which holds no values either.")
    if (first := start if at < 0 else at) > min(rows):
        notes.insert(0, f"Skipped what stands above the table, which starts in row {first + 1}.")
    return Layout(rows.get(at, []), start, notes)


def _declares_types(rows: dict[int, Row], number: int) -> bool:
    """A type may also be the list of a column's labels."""
    types, roles = rows[number], rows.get(number + 1, [])
    if not TYPES.intersection(types) or not all(cell in TYPES or " " in cell for cell in types):
        return False
    return ROLES.issuperset(roles) and _filled(roles) < len(types)


def _joined(top: Row, below: Row) -> Row:
    """A heading that spans several columns is kept only where their own names repeat."""
    names, heading, counts = [], "", Counter(below)
    for above, name in zip_longest(top, below, fillvalue=""):
        heading = above or heading
        names.append(f"{heading} {name}".strip() if name and counts[name] > 1 else name or above)
    return names


class _Head:
    """A file's first rows, by number, and what the lower half of them says about each column."""

    def __init__(self, rows: dict[int, Row], names: Sequence[str]) -> None:
        self.rows = rows
        body = list(rows.values())[len(rows) // 2 :][:50]
        self.filled = median_low(_filled(row) for row in body)
        self.seen = Counter(pair for row in rows.values() for pair in enumerate(row))
        votes: Counter[int] = Counter()
        for row in body:
            for column, cell in enumerate(row):
                if cell.lower() not in MARKERS:
                    votes[column] += 1 if is_value(cell) else -1
        self.value_columns = {column for column, vote in votes.items() if vote > 0}
        width = max(map(len, body))  # a small number may be a column's position, not its name
        self.names = {name_key(n) for n in names if not (n.isdecimal() and int(n) <= width)}

    def header(self) -> int:
        """The best row of names above the first full row of data, or -1."""
        ranks = {}
        for number, row in self.rows.items():
            if self.holds_names(row):
                comment = row[0].startswith("#") or row[0].endswith(":")
                words = not any(map(is_value, row))
                ranks[number] = (
                    self.expected(row),
                    words,
                    _filled(row),
                    not comment,
                    len(set(row)),
                )
            elif _filled(row) >= self.filled and (ranks or not self._is_detail(row)):
                break
        wide = [number for number in ranks if self.wide(self.rows[number])]
        return max(wide, key=ranks.__getitem__, default=-1)

    def wide(self, row: Row) -> bool:
        return 2 * _filled(row) > self.filled or (not row[0] and 2 * _filled(row) >= len(row))

    def expected(self, row: Row) -> int:
        once = (cell for column, cell in enumerate(row) if self.seen[column, cell] == 1)
        return sum(name_key(cell) in self.names for cell in once)

    def holds_names(self, row: Row) -> bool:
        if self.expected(row):
            return True
        if not self.value_columns:  # labels come again further down; names do not
            repeats = sum(self.seen[pair] > 1 for pair in enumerate(row) if pair[1])
            is_sentence = any(len(cell.split()) > 3 or len(cell) > 30 for cell in row)
            return 2 * repeats < _filled(row) or (2 * repeats == _filled(row) and not is_sentence)
        cells = self._value_cells(row)
        return not all(map(is_value, cells)) or self._counts_up(row)

    def holds_units(self, row: Row) -> bool:
        labels = (pair for pair in enumerate(row) if pair[1].lower() not in MARKERS)
        cells = self._value_cells(row)
        values = (cell for cell in row if is_value(cell) and _letters(cell) < 4)
        if not cells or any(values) or any(self.seen[pair] > 1 for pair in labels):
            return False
        # One cell such as "about 9" is a slip in a row of data. Several such are names.
        if not any(re.search(r"(?<![\w^])\d", cell) for cell in row):
            return True
        return len(set(cells)) == len(cells) > 1 and all(_letters(cell) > 1 for cell in cells)

    def _value_cells(self, row: Row) -> Row:
        cells = (cell for column, cell in enumerate(row) if column in self.value_columns)
        return [cell for cell in cells if cell.lower() not in MARKERS]

    def _counts_up(self, row: Row) -> bool:
        """Names can be numbers: 2021, 2022, 2023 or 0, 1, 2."""
        cells = self._value_cells(row)
        if len(cells) < 3 or not all(re.fullmatch(r"[0-9]{1,4}", cell) for cell in cells):
            return False
        steps = {int(after) - int(before) for before, after in pairwise(cells)}
        first = row is next(other for other in self.rows.values() if self.wide(other))
        return first and steps == {1} and (cells[0] == "0" or 1900 <= int(cells[0]) <= 2100)

    def _is_detail(self, row: Row) -> bool:
        """`Exported:,2024-01-31` above a narrow table looks like a row of it."""
        return row[0].startswith("#") or row[0].endswith(":")


def _letters(cell: str) -> int:
    return sum(map(str.isalpha, cell))


def _filled(row: Row) -> int:
    return sum(map(bool, row))
