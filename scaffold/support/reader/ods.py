"""Finds in an .ods workbook what calamine does not tell: its size, percents and merged cells."""

import zipfile
from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element, iterparse

from .options import MAX_SHEET_CELLS, TableError

TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"
Cell = tuple[int, int]  # the row and the column, from 0


class Formats(NamedTuple):
    percents: list[Cell]
    merged: list[tuple[Cell, Cell]]


def read_formats(path: Path) -> dict[str, Formats]:
    """For each sheet, by its name."""
    sheets: dict[str, Formats] = defaultdict(lambda: Formats([], []))
    widths: dict[str, int] = defaultdict(int)
    sizes: dict[str, int] = {}
    for sheet, rows, columns, cell in _filled_cells(path):
        widths[sheet] = max(widths[sheet], columns.stop)
        sizes[sheet] = rows.stop * widths[sheet]
        if sum(sizes.values()) > MAX_SHEET_CELLS:
            raise TableError(
                f"The workbook reaches to row {rows.stop:,} and column {widths[sheet]:,}, past the "
                f"limit of {MAX_SHEET_CELLS:,} cells. Delete stray cells, or save the sheet as CSV."
            )
        if cell.get(TYPE) == "percentage":
            sheets[sheet].percents.extend(product(rows, columns))
        if (height := _count(cell, "rows-spanned")) > 1:
            sheets[sheet].merged.append(((rows[0], columns[0]), (rows[0] + height - 1, columns[0])))
    return sheets


def _filled_cells(path: Path) -> Iterator[tuple[str, range, range, Element]]:
    """Equal neighbours are stored once, so one cell stands for a range of rows and columns."""
    with zipfile.ZipFile(path) as archive, archive.open("content.xml") as file:
        sheet, rows = "", range(0)
        for event, element in iterparse(file, ("start", "end")):
            if (event, element.tag) == ("start", f"{TABLE}table"):
                sheet, rows = element.get(f"{TABLE}name", ""), range(0)
            elif (event, element.tag) == ("end", f"{TABLE}table-row"):
                rows = range(rows.stop, rows.stop + _count(element, "rows-repeated"))
                columns = range(0)
                for cell in element:
                    columns = range(columns.stop, columns.stop + _count(cell, "columns-repeated"))
                    if cell.get(TYPE):
                        yield sheet, rows, columns, cell
                element.clear()


def _count(element: Element, what: str) -> int:
    return max(1, int(element.get(f"{TABLE}number-{what}", "1")))
