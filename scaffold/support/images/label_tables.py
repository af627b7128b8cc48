"""Classes from a column of the tables beside the images."""

import re
from collections.abc import Sequence

from ..core.errors import InputError
from ..reader.table import Table
from .errors import ImageError
from .layout import Labelled, Layout, listing
from .table_splits import columns_called, set_column
from .tables import ImageTable, cells_of, labels_in, split_of_table

LABEL_NAMES = re.compile(r"(labels?|class(es)?|category|target|y)([\W_]?(name|id))?", re.IGNORECASE)


def by_table(
    names: list[str],
    tables: list[ImageTable],
    column: str,
    groups: Sequence[str] = (),
    may_guess: bool = True,
) -> Layout | None:
    """None if no table gives classes for these images. `column` may name the classes' column."""
    labelled: dict[str, Labelled] = {}
    layout = Layout("", [])
    origins, problems = [], []
    for given in tables:
        try:
            columns, labels = labels_of(given, column, groups, may_guess)
        except InputError as error:  # another table may hold the classes
            problems.append(str(error))
            layout.notes.append(f"{given.name} has no clear column of classes, so it gave none.")
            continue
        is_example = "sample" in given.name.lower() and len(set(labels)) == 1
        if any(labels) and not is_example:
            origin = "columns of ones and zeros" if columns[1:] else f"column {columns[0]!r}"
            origins.append(f"the {origin} of {given.name}")
            layout.class_columns += columns
            layout.notes += add_rows(labelled, given, labels)
    trains = any(image.split == "train" for image in labelled.values())
    if not trains and not (labelled and any(map(set_column, tables))):
        if problems:
            raise ImageError(problems[0])
        return None
    layout.origin = listing(origins)
    layout.images = [labelled[name] for name in names if name in labelled]
    layout.unlabelled = [name for name in names if name not in labelled]
    return layout


def labels_of(
    given: ImageTable, wanted: str, groups: Sequence[str], may_guess: bool
) -> tuple[list[str], list[str]]:
    """The columns that hold the classes, and each row's class. A row with none has empty text."""
    table = given.table
    sets = set_column(given)
    others = [name for name in given.other_columns if name != sets or LABEL_NAMES.fullmatch(name)]
    if not others and not columns_called([wanted], table):
        return [], []
    if wanted:
        candidates = [table[wanted].name]
    else:
        candidates = [name for name in others if LABEL_NAMES.fullmatch(name)]
    if not candidates and may_guess:
        others = [name for name in others if name not in columns_called(groups, table)]
        if not others:
            return [], []
        ticked = ticked_columns(table, others)
        if ticked:
            return others, ticked
        candidates = [name for name in others if repeats(cells_of(table, name))]
    if len(candidates) > 1 and same_classes(table, candidates):  # class_id and class_name
        candidates = [max(candidates, key=lambda name: table[name].kind == "text")]
    if len(candidates) != 1:
        raise ImageError(
            f"{table.name} names the images, but which column holds their classes? "
            f"Give --target one of {listing(candidates or others, 12)}."
        )
    return candidates, labels_in(table, candidates[0])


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


def add_rows(labelled: dict[str, Labelled], given: ImageTable, labels: list[str]) -> list[str]:
    """Add a table's images to `labelled`, and return a note if some of them are missing."""
    name, missing = given.name, []
    cells = cells_of(given.table, given.naming)
    for cell, found, label in zip(cells, given.found, labels, strict=True):
        if len(found) > 1:
            raise ImageError(f"{cell} in {name} may be {found[0]} or {found[1]}. Add its folder.")
        if not found:
            missing.append(cell)
        elif label:
            split = split_of_table(name) or given.splits[found[0]]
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
