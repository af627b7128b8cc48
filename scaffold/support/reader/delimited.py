"""Reads the cells of a text table, such as CSV or TSV. pandas does the parsing."""

import csv
import io
import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

import numpy as np
import pandas as pd

from .decoding import opened
from .layout import (
    HEAD_ROWS,
    Grid,
    Layout,
    Row,
    check_size,
    check_width,
    column_marks,
    columns_of,
    find_layout,
    is_value,
)
from .numerals import spelling
from .options import Reading, TableError
from .separators import (
    SPACES,
    find_separator,
    has_split_times,
    has_wrapped_rows,
    split,
    unwrapped,
    with_times_quoted,
)
from .text import MARKERS, tidy

MAX_HEAD_CHARACTERS = 20_000_000
SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "spaces": SPACES}
PLAIN_NUMBER = {
    mark: re.compile(rf"-?(0|[1-9]\d{{0,14}})(\{sign}\d+)?([eE][-+]?\d+)?", re.ASCII)
    for mark, sign in (("point", "."), ("comma", ","))
}


def read_delimited(path: Path, reading: Reading, names: Sequence[str], as_text: bool) -> Grid:
    with opened(path, reading) as file:
        lines = _first_lines(file, HEAD_ROWS + (reading.header_row or 0))
        wrapped = has_wrapped_rows(lines)
        if wrapped:
            lines = [unwrapped(line) for line in lines]
        declared = re.fullmatch(r'"?sep=(.)"?[,;\s]*', lines[0], re.IGNORECASE) if lines else None
        separator = _checked(reading.separator or (declared[1] if declared else None), lines)
        mend = unwrapped if wrapped else None
        if separator == SPACES and has_split_times(lines):
            mend, lines = with_times_quoted, [with_times_quoted(line) for line in lines]
        file.seek(0)
        height = sum(chunk.count("\n") for chunk in iter(lambda: file.read(1 << 22), ""))
        file.seek(0)
        literal = separator == "\t" and not wrapped and _has_literal_quotes(file)
        rows = [x.rstrip("\n").split("\t") for x in lines] if literal else split(lines, separator)
    if declared:
        rows[0] = []
    width = max(map(len, rows), default=0)
    check_size(height, width, filled=path.stat().st_size)  # a cell takes at least a byte
    layout = find_layout(rows, reading.header_row, names)
    layout = _with_row_names(layout, rows, separator, any(line[:1] == '"' for line in lines[1:]))

    def read(**options: Any) -> pd.DataFrame:
        by_line = literal or separator == SPACES
        with _rows_from(path, reading, mend) as file, warnings.catch_warnings():
            warnings.simplefilter("ignore", pd.errors.DtypeWarning)
            warnings.simplefilter("error", pd.errors.ParserWarning)  # it would drop cells
            above: Iterator[Any] = iter(file.readline, "")
            if not by_line:  # a quoted cell of the header may span lines
                above = csv.reader(above, delimiter=separator, skipinitialspace=True)
            list(islice(above, layout.start))
            cells: pd.DataFrame = pd.read_csv(
                file,
                sep=separator,
                names=range(width),
                index_col=False,
                skipinitialspace=True,
                skip_blank_lines=False,
                keep_default_na=False,
                quoting=csv.QUOTE_NONE if literal else csv.QUOTE_MINIMAL,
                **options,
            )
            return cells

    heads = _columns(rows[layout.start :], width)
    proofs = [column_marks(head) for head in heads]
    marks: set[str] = set().union(*proofs)
    mark = "comma" if marks == {"comma"} and separator != "," else "point"
    sign = "," if mark == "comma" else "."
    # pandas reads plain numbers many times faster than text, so let it wherever that is safe.
    gaps = {
        column: {"", *(cell for cell in head if cell.lower() in MARKERS)}
        for column, head in enumerate(heads)
        if not as_text and _all_plain(head, mark)
    }
    if separator == SPACES and gaps:  # as text, the last column tells NA from a row that is short
        del gaps[max(gaps)]
    text = {column: object for column in range(width) if column not in gaps}
    try:
        cells = read(dtype=text, na_values=gaps, decimal=sign)
    except pd.errors.ParserError as error:
        raise _explain(str(error), layout.start, separator) from None
    except pd.errors.ParserWarning:
        raise too_many_cells(layout.start + 1, separator) from None
    points = separator == "," and "comma" not in marks and reading.decimal != "comma"
    safe = {c: "iuf" if points or proofs[c] == {mark} else "iu" for c in gaps}
    again = [column for column in gaps if cells[column].dtype.kind not in safe[column]]
    again += [column for column in gaps if column not in again and _has_long_ids(cells[column])]
    if len(gaps) == width and cells.isna().all(axis=1).any():  # NA,NA is a row; bare commas are not
        again = [column for column in gaps if column in again or len(gaps[column]) > 1]
    if again:
        del cells  # so that two copies are never in memory
        gaps = {column: markers for column, markers in gaps.items() if column not in again}
        cells = read(dtype=text | dict.fromkeys(again, object), na_values=gaps, decimal=sign)
    return Grid(columns_of(cells), layout, marks, separator)


def _has_long_ids(numbers: pd.Series) -> bool:
    """As floats, whole numbers of more than 15 digits are rounded together."""
    values = np.abs(numbers.to_numpy())
    return bool((values >= 1e15).any() and not (values[np.isfinite(values)] % 1).any())


def _checked(separator: str | None, lines: Sequence[str]) -> str:
    if not separator:
        return find_separator(lines)
    if separator in SEPARATOR_NAMES:
        return SEPARATOR_NAMES[separator]
    if len(separator.encode()) != 1 or separator in '"\r\n':
        raise TableError(f"--separator takes one character, tab or spaces, not {separator!r}.")
    return separator


@contextmanager
def _rows_from(path: Path, reading: Reading, mend: Callable[[str], str] | None) -> Iterator[TextIO]:
    with opened(path, reading) as file:
        yield io.StringIO("".join(map(mend, file))) if mend else file


def _has_literal_quotes(file: TextIO) -> bool:
    """Many programs write tabs and never quote, so a lone quote must not swallow the next rows."""
    header = file.readline()
    tabs, lone = header.count("\t"), False
    for line in file:
        if line.count("\t") != tabs and line.strip():
            return False
        lone = lone or line.count('"') % 2 == 1
    return lone and not header.startswith('"')


def _with_row_names(layout: Layout, rows: Sequence[Row], separator: str, quoted: bool) -> Layout:
    """R's write.table starts each row with its name, and gives that column no heading."""
    body = [row for row in rows[layout.start :] if any(row)]
    one_more = all(len(row) == len(layout.header) + 1 for row in body)
    if not (layout.header and one_more and any(row[-1].strip() for row in body)):
        return layout
    if len({row[0] for row in body}) < len(body):
        return layout
    if separator == "," and not quoted and _may_split_a_number(body):
        raise TableError(
            "Every row has one cell more than the header. If the first cell is the row's name, "
            "start the header with a comma. If a value holds a comma, put it in quotes."
        )
    two_words = not any(is_value(cell) for cell in body[0][:2])  # one label, such as Ava Brown
    if separator == SPACES and two_words and not quoted:
        return layout
    return layout._replace(header=["", *layout.header])


def _may_split_a_number(rows: Sequence[Row]) -> bool:
    """Could two neighbouring columns be one, such as 1,200, that was written without quotes?"""
    has_points = any("." in cell for row in rows for cell in row)
    for column in range(len(rows[0]) - 1):
        joined = (spelling(f"{row[column]},{row[column + 1]}") for row in rows)
        if all(number and ("point" in number.marks or not has_points) for number in joined):
            return True
    return False


def _first_lines(file: TextIO, count: int) -> list[str]:
    lines: list[str] = []
    room = MAX_HEAD_CHARACTERS
    while len(lines) < count and room and (line := file.readline(room)):
        lines.append(line.removeprefix("\ufeff"))
        room -= len(line)
    if lines and 4 * lines[0].count("\0") > len(lines[0]):
        raise TableError("The file is not a text table. If it is UTF-16, add --encoding utf-16-le.")
    check_width(
        max((min(line.count(s) for line in lines[-2:]) for s in ",;\t|" if lines), default=0)
    )
    return lines


def _columns(rows: Sequence[Row], width: int) -> list[Row]:
    return [[tidy(row[column]) for row in rows if column < len(row)] for column in range(width)]


def _all_plain(cells: Row, mark: str) -> bool:
    values = [cell for cell in cells if cell.lower() not in MARKERS]
    return bool(values) and all(map(PLAIN_NUMBER[mark].fullmatch, values))


def _explain(message: str, above: int, separator: str) -> TableError:
    if found := re.search(r"in line (\d+), saw", message):
        return too_many_cells(int(found[1]) + above, separator)
    found = re.search(r"starting at row (\d+)", message)
    place = f" in row {int(found[1]) + above + 1}" if found else ""
    return TableError(f"A quote{place} is never closed. Close it or remove it.")


def too_many_cells(row: int, separator: str) -> TableError:
    inside = "a space" if separator == SPACES else repr(separator)
    return TableError(
        f"Row {row} has more cells than the table has columns. Put quotes around a value that "
        f"holds {inside}, or correct the layout with --separator or --header-row."
    )


def too_few_cells(row: int) -> TableError:
    return TableError(
        f"The columns are aligned with spaces, and row {row} has fewer cells than the table has "
        "columns. Write NA in each gap, and put quotes around a name or value that holds a space."
    )
