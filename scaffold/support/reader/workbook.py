"""Reads the cells of a workbook: .xlsx, .xls or .ods. python-calamine does the parsing."""

import re
import zipfile
from collections.abc import Sequence
from datetime import timedelta
from pathlib import Path
from typing import Any, cast

import pandas as pd
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from ..core.archives import DAMAGE, Allowance
from ..core.errors import InputError
from .layout import HEAD_ROWS, Grid, Layout, check_width, column_marks, columns_of, find_layout
from .ods import Formats, read_formats
from .options import MAX_SHEET_CELLS, MAX_WORKBOOK_BYTES, Reading, TableError
from .percents import column_number, percent_cells
from .text import listing, matching, tidy, unmistakable

FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]{1,3})(\d+)"[^>/]*>')
BROKEN = (*DAMAGE, CalamineError, SyntaxError, LookupError, ValueError)  # the last three from XML


def read_workbook(path: Path, reading: Reading, names: Sequence[str], as_text: bool) -> Grid:
    try:
        parts = _checked_parts(path)
        ods = read_formats(path) if "content.xml" in parts else None
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
            sheets = _sheets(book, reading.sheet, ods is None and "xl/workbook.bin" not in parts)
        name, layout = _choose(sheets, reading, names)
        percents = list(percent_cells(path, name)) if "xl/workbook.xml" in parts else []
    except InputError:
        raise
    except BROKEN:
        raise TableError(
            "The file is damaged, locked or not a workbook. Save it again as .xlsx or CSV."
        ) from None
    formats = Formats(percents, sheets[name].merged_cell_ranges or []) if ods is None else ods[name]
    grid = sheets[name].to_python(skip_empty_area=False)
    for line, place in formats.percents:  # read as they are shown, like 88% in a CSV
        if line < len(grid) and place < len(grid[0]) and type(grid[line][place]) in (int, float):
            grid[line][place] = f"{_text(round(100 * cast(float, grid[line][place]), 10))}%"
    for (top, left), (bottom, _) in formats.merged:
        if top >= layout.start and left < len(grid[0]):
            for row in grid[top + 1 : bottom + 1]:  # a merged cell shows in each of its rows
                row[left] = grid[top][left]
    rows = pd.DataFrame(grid[layout.start :], dtype=object)
    cells, marks = {}, set()
    for position in rows:
        column = rows[position].tolist()
        kinds = {type(cell) for cell in column if cell != ""}
        if kinds and kinds <= {int, float} and not as_text:
            cells[position] = pd.Series([None if c == "" else c for c in column], dtype=float)
        else:
            cells[position] = pd.Series([_text(cell) for cell in column], dtype=object)
            marks |= column_marks([tidy(c) for c in column[:HEAD_ROWS] if isinstance(c, str)])
    return Grid(columns_of(pd.DataFrame(cells)), layout, marks)


def _sheets(book: CalamineWorkbook, wanted: str | None, merged: bool) -> dict[str, CalamineSheet]:
    names = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    if wanted is not None:
        by_number = [name for number, name in enumerate(names, 1) if str(number) == str(wanted)]
        if not (names := (matching(str(wanted), book.sheet_names) or by_number)[:1]):
            raise TableError(f"There is no sheet {wanted!r}, only {listing(book.sheet_names)}.")
    return {name: book.get_sheet_by_name(name, load_merged_cells=merged) for name in names}


def _choose(
    sheets: dict[str, CalamineSheet], reading: Reading, names: Sequence[str]
) -> tuple[str, Layout]:
    """The sheet with the expected columns, and of those the largest."""
    layouts, ranks, problem = {}, {}, TableError("The workbook is empty.")
    for name, sheet in sheets.items():
        rows = sheet.to_python(skip_empty_area=False, nrows=HEAD_ROWS + (reading.header_row or 0))
        check_width(len(rows[0]) if rows else 0)
        head = [[_text(cell) for cell in row] for row in rows]
        try:
            layouts[name] = layout = find_layout(head, reading.header_row, names)
        except TableError as error:
            problem = error
            continue
        found = sum(bool(matching(wanted, layout.header)) for wanted in names)
        ranks[name] = (found, sheet.height * sheet.width)
    if not layouts:
        raise problem
    best = max(ranks, key=ranks.__getitem__)
    header = layouts[best].header
    if header and len(twins := [name for name in layouts if layouts[name].header == header]) > 1:
        raise TableError(f"The sheets {listing(twins)} have the same columns. Pick one: --sheet.")
    if len(layouts) > 1:
        layouts[best].notes.insert(0, f"Read the sheet {best!r}; --sheet picks another.")
    return best, layouts[best]


def _text(cell: Any) -> str:
    if isinstance(cell, timedelta) and cell.days > 0:
        minutes, seconds = divmod(round(cell.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    if not isinstance(cell, float):
        return str(cell)
    return unmistakable(repr(cell).removesuffix(".0"))


def _checked_parts(path: Path) -> list[str]:
    """A small file can unpack to gigabytes, and one far-off cell makes a sheet enormous."""
    with path.open("rb") as start:
        if start.read(2) != b"PK":  # an .xls file has no parts, and at most 17 million cells
            return []
    with zipfile.ZipFile(path) as archive:
        parts = archive.infolist()
        Allowance(MAX_WORKBOOK_BYTES, "Save the sheet as CSV.").spend(parts)
        cells = 0
        for part in (part for part in parts if "worksheets/" in part.filename):
            letters, height = {b"A"}, 0
            with archive.open(part) as file:
                while chunk := file.read(1 << 22):
                    found = FILLED_CELL.findall(chunk)
                    letters |= {column for column, _ in found}
                    height = max([height, *(int(row[:9]) for _, row in found)])
            last = max(letters, key=lambda column: (len(column), column))
            cells += height * column_number(last)
            if cells > MAX_SHEET_CELLS:
                raise TableError(
                    f"The workbook reaches to cell {last.decode()}{height}, past the limit of "
                    f"{MAX_SHEET_CELLS:,} cells. Delete stray cells, or save the sheet as CSV."
                )
        return archive.namelist()
