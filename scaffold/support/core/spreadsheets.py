"""Writes CSV files that a spreadsheet shows as they were meant."""

import csv
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from .files import replacing

if TYPE_CHECKING:
    import pandas as pd

Cell = TypeVar("Cell")
FORMULA = re.compile(r"\s*([=@]|[-+](?![\d.,]*([eE][-+]?\d+)?%?$))")


def as_text(cell: Cell) -> Cell | str:
    """Put a ' before text that a spreadsheet would run as a formula. Numbers stay as they are."""
    return f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell


def write_csv(path: Path, table: "pd.DataFrame") -> None:
    header = [as_text(name) for name in table.columns]
    columns = [cells_of(values) for _, values in table.items()]
    texts = (cell for cells in [header, *columns] for cell in cells if isinstance(cell, str))
    # Without a byte order mark, Excel garbles every script but English.
    encoding = "utf-8" if all(map(str.isascii, texts)) else "utf-8-sig"
    with (
        replacing(path) as temporary,
        temporary.open("w", encoding=encoding, errors="surrogateescape", newline="") as file,
    ):
        writer = csv.writer(file)
        writer.writerow(header)
        writer.writerows(zip(*columns, strict=True))


def write_overview(path: Path, table: "pd.DataFrame") -> None:
    """For a table that is written again and again, and that people keep open meanwhile."""
    try:
        write_csv(path, table)
    except PermissionError:
        print(f"{path.name} is open in another program, so it was not updated.")
    except OSError as error:  # a run with --out can finish although its project is read-only
        print(f"{path.name} was not updated: {error.strerror}.")


def cells_of(values: "pd.Series") -> list[Any]:
    cells: list[Any] = values.astype(object).where(values.notna(), "").tolist()
    return cells if values.dtype.kind in "biuf" else [as_text(cell) for cell in cells]
