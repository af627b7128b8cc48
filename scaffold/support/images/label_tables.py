"""Classes from a table beside the images, in which one column names each image."""

import re
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from ..core.errors import InputError
from ..reader.options import Reading
from ..reader.table import Table, read_table
from .errors import ImageError
from .file_names import splits_by_folder
from .layout import Labelled, Layout, listing, split_along, split_of, tidy

LABEL_NAMES = re.compile(r"(labels?|class(es)?|category|target|y)([\W_]?(name|id))?", re.IGNORECASE)
SPLIT_NAMES = re.compile(r"split|set|subset|data[\W_]?set|usage|partition", re.IGNORECASE)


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


def by_table(
    names: list[str],
    tables: list[str],
    fetch: Callable[[str], Path],
    column: str,
    may_guess: bool = True,
) -> Layout | None:
    """None if no table gives classes for these images. `column` may name the classes' column."""
    index = Index(names)
    labelled: dict[str, Labelled] = {}
    origins, notes, problems = [], [], []
    for name in tables:
        try:
            table = read(fetch(name), index)
            naming = naming_column(table, name, index)
            if not naming:
                continue
            origin, labels = labels_of(table, naming, column, may_guess)
        except InputError as error:  # another table may hold the classes
            problems.append(str(error))
            continue
        if any(labels):
            origins.append(f"{origin} of {name}")
            notes += add_rows(labelled, table, name, naming, labels, index)
    if not any(image.split == "train" for image in labelled.values()):
        if problems:
            raise ImageError(problems[0])
        return None
    notes += [f"A table was not used. {problem}" for problem in problems]
    images = [labelled[name] for name in names if name in labelled]
    unlabelled = [name for name in names if name not in labelled]
    return Layout(listing(origins), images, unlabelled, notes)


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


def labels_of(table: Table, naming: str, wanted: str, may_guess: bool) -> tuple[str, list[str]]:
    """Where the classes stand, and the class of each row. A row with none has empty text."""
    others = [name for name in table.columns if name != naming and not SPLIT_NAMES.fullmatch(name)]
    if not others:
        return "", []
    if wanted:
        candidates = [table[wanted].name]
    else:
        candidates = [name for name in others if LABEL_NAMES.fullmatch(name)]
    if not candidates and may_guess:
        ticked = ticked_columns(table, others)
        if ticked:
            return "the columns of ones and zeros", ticked
        candidates = [name for name in others if repeats(cells_of(table, name))]
    if len(candidates) > 1 and same_classes(table, candidates):  # class_id and class_name
        candidates = [max(candidates, key=lambda name: table[name].kind == "text")]
    if len(candidates) != 1:
        raise ImageError(
            f"{table.name} names the images, but which column holds their classes? "
            f"Give --target one of {listing(candidates or others, 12)}."
        )
    labels = [label if isinstance(label, str) else "" for label in table[candidates[0]].labels]
    return f"the column {candidates[0]!r}", labels


def repeats(cells: list[str]) -> bool:
    return 2 * len(set(cells)) <= len(cells)


def same_classes(table: Table, columns: list[str]) -> bool:
    cells = [cells_of(table, name) for name in columns]
    together = len(set(zip(*cells, strict=True)))
    return all(len(set(column)) == together for column in cells)


def ticked_columns(table: Table, columns: list[str]) -> list[str]:
    """For a table with a column for each class: the one that holds a 1 in each row."""
    ticked = []
    for row in zip(*(cells_of(table, name) for name in columns), strict=True):
        marks = [cell.removesuffix(".0") for cell in row]
        if len(marks) < 2 or marks.count("1") != 1 or marks.count("0") != len(marks) - 1:
            return []
        ticked.append(columns[marks.index("1")])
    return ticked


def add_rows(
    labelled: dict[str, Labelled],
    table: Table,
    name: str,
    naming: str,
    labels: list[str],
    index: Index,
) -> list[str]:
    """Add a table's images to `labelled`, and return a note if some of them are missing."""
    stated = [""] * len(table)
    for column in filter(SPLIT_NAMES.fullmatch, table.columns):
        stated = [split_of(cell) for cell in cells_of(table, column)]
    missing = []
    for cell, label, split in zip(cells_of(table, naming), labels, stated, strict=True):
        found = index.find(cell, name)
        if len(found) > 1:
            raise ImageError(f"{cell} in {name} may be {found[0]} or {found[1]}. Add its folder.")
        if not found:
            missing.append(cell)
        elif label:
            split = split or split_of_table(name) or index.splits[found[0]]
            earlier = labelled.get(found[0])
            if earlier and earlier.label != label:
                raise ImageError(
                    f"{name} gives {cell} the class {label!r}, and it is also {earlier.label!r}. "
                    "An image can have only one class."
                )
            if not earlier or earlier.split == "train":  # listed for both, it is held out
                labelled[found[0]] = Labelled(found[0], label, split)
    if not missing:
        return []
    return [f"Skipped {len(missing):,} row(s) of {name} with no image, such as {missing[0]!r}."]
