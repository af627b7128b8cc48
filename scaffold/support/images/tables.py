"""Reads the tables beside the images, in which one column names an image in each row."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from ..core.errors import InputError
from ..reader.options import Reading
from ..reader.table import Table, read_table
from .file_names import splits_by_folder
from .layout import split_along, tidy


@dataclass
class ImageTable:
    name: str  # its path from the data's folder
    table: Table
    naming: str  # the column that names the images
    found: list[list[str]]  # for each row, the images that it may mean
    splits: dict[str, str]  # the set of every image, by its folders

    @property
    def other_columns(self) -> list[str]:
        return [column for column in self.table.columns if column != self.naming]

    def by_image(self, values: list[str]) -> dict[str, str]:
        """A value for each row becomes one for each image. Empty ones are left out."""
        pairs = zip(self.found, values, strict=True)
        return {images[0]: value for images, value in pairs if value and len(images) == 1}


def read_tables(
    names: list[str], files: list[str], fetch: Callable[[str], Path]
) -> tuple[list[ImageTable], dict[str, str]]:
    """Those of `files` that name these images, and why each unreadable one cannot be read."""
    index = Index(names)
    tables, problems = [], {}
    for name in files:
        try:
            table = read(fetch(name), index)
        except InputError as error:  # it may have nothing to do with the images
            problems[name] = str(error)
            continue
        if naming := naming_column(table, name, index):
            found = [index.find(cell, name) for cell in cells_of(table, naming)]
            tables.append(ImageTable(name, table, naming, found, index.splits))
    return tables, problems


class Index:
    """Finds an image from how a table writes it: with any of its folders, or with no suffix."""

    def __init__(self, names: list[str]) -> None:
        self.splits = splits_by_folder(names)
        self.by_file: dict[str, list[str]] = defaultdict(list)
        for name in names:
            file = tidy(name.rpartition("/")[2]).casefold()
            self.by_file[file].append(name)
            self.by_file[file.rpartition(".")[0]].append(name)

    def find(self, cell: str, table: str) -> list[str]:
        *folders, file = tidy(cell).casefold().replace("\\", "/").split("/")
        found = self.by_file.get(file, [])
        if len(found) < 2:
            return found

        def fit(name: str) -> tuple[int, bool, bool]:
            """train/1.jpg and test/1.jpg differ by the cell's folders, or else by the table's."""
            own = tidy(name).casefold().split("/")[:-1]
            shared = sum(a == b for a, b in zip(reversed(own), reversed(folders), strict=False))
            beside = name.startswith(table.rpartition("/")[0])
            return shared, beside, self.splits[name] == (split_of_table(table) or "train")

        best = max(map(fit, found))
        return [name for name in found if fit(name) == best]


def split_of_table(table: str) -> str:
    return split_along(table.rpartition(".")[0].split("/"))


def read(file: Path, index: Index) -> Table:
    table = read_table(file, as_text=True)
    if table.has_header and any(index.find(name, "") for name in table.columns if "." in name):
        return read_table(file, Reading(header_row=0), as_text=True)  # that row is an image's
    return table


def cells_of(table: Table, column: str) -> list[str]:
    return [tidy(str(cell)) for cell in table.columns[column].cells]


def naming_column(table: Table, name: str, index: Index) -> str:
    """The column that names the most images, if it names a fair share of them."""
    scores = {}
    for column in table.columns:
        cells = {cell for cell in cells_of(table, column) if index.find(cell, name)}
        # Row numbers match 1.jpg, 2.jpg and so on too, so the fuller names win.
        written_out = any(not cell.isdecimal() for cell in cells)
        enough = len(cells) >= min(len(table), len(index.splits)) / 4
        if cells and enough:
            scores[column] = (written_out, not is_nameless(column), len(cells))
    return max(scores, key=lambda column: scores[column], default="")


def is_nameless(column: str) -> bool:
    return bool(re.fullmatch(r"column_\d+|Unnamed: \d+|index", column))


def labels_in(table: Table, column: str) -> list[str]:
    """Each row's label, in one spelling. A missing value is empty text."""
    return [label if isinstance(label, str) else "" for label in table[column].labels]
