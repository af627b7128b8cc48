"""Reads Weka's ARFF format: declarations of the columns, and then CSV, which pandas parses."""

import io
import re
from pathlib import Path

import pandas as pd

from .decoding import opened
from .layout import LABELS, Grid, Layout, check_size, columns_of
from .options import Reading, TableError
from .text import tidy

ATTRIBUTE = re.compile(r"""@attribute\s+(?:'(.+?)'|"(.+?)"|([^\s{]+))\s*(\{|\w+)""", re.IGNORECASE)
OPENING_QUOTE = re.compile(r"""(?:^|,) *(['"])""", re.MULTILINE)


def read_arff(path: Path, reading: Reading) -> Grid:
    with opened(path, reading) as file:
        lines = ["" if line.lstrip().startswith("%") else line.strip() for line in file]
    start = next((n for n, line in enumerate(lines, 1) if line.lower().startswith("@data")), 0)
    columns = [found for line in lines[:start] if (found := ATTRIBUTE.match(line))]
    kinds = [column[4].lower() for column in columns]
    check_size(len(lines) - start, len(columns), filled=sum(map(len, lines)))
    if not columns or not any(lines[start:]):
        raise TableError("The ARFF file has no @attribute lines with rows below @data.")
    if "relational" in kinds or any(line.startswith("{") for line in lines[start:]):
        raise TableError("Sparse and relational ARFF files are not read. Save the table as CSV.")
    text = "\n".join(lines[start:])
    quote = OPENING_QUOTE.search(text)
    try:
        cells = pd.read_csv(
            io.StringIO(text),
            sep="," if "," in text else r"\s+",
            names=range(len(columns) + 1),  # one more, so that a cell too many is noticed
            index_col=False,
            dtype=object,
            keep_default_na=False,
            skip_blank_lines=False,
            skipinitialspace=True,
            quotechar=quote[1] if quote else "'",
            escapechar="\\",
            comment="%",
        )
    except pd.errors.ParserError:
        raise TableError("The ARFF file's rows do not fit its @attribute lines.") from None
    names = [tidy(column[1] or column[2] or column[3]) for column in columns]
    nominal = {name: LABELS for name, kind in zip(names, kinds, strict=True) if kind == "{"}
    return Grid(columns_of(cells), Layout(names, start, []), {"point"}, ",", nominal)
