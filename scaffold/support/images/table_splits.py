"""What a table beside the images says about the split: each image's set, and its group."""

import re
from collections.abc import Sequence

from ..reader.table import Table
from ..reader.text import label_key, matching
from .errors import ImageError
from .layout import Layout, listing, split_of
from .tables import ImageTable, labels_in

SPLIT_NAME = re.compile(r"(.*[\W_])?(split|partition)", re.IGNORECASE)
SET_NAME = re.compile(r"set|subset|data[\W_]?set|usage", re.IGNORECASE)


def set_column(given: ImageTable) -> str:
    """The column that gives the sets, if there is one. A `dataset` may as well be a hospital."""
    for column in given.other_columns:
        sets = set(map(set_called, set(given.table[column].cells.tolist()))) - {""}
        if (
            SPLIT_NAME.fullmatch(column)
            or (SET_NAME.fullmatch(column) and sets)
            or sets > {"train"}
        ):
            return column
    return ""


def set_called(value: object) -> str:
    """The set that a value such as Training, dev or PublicTest stands for, or nothing."""
    return split_of(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(value).strip()))


def keep_sets(layout: Layout, tables: list[ImageTable]) -> None:
    """Put each image into the set that a table states. One that is listed twice is held out."""
    stated: dict[str, str] = {}
    for given in tables:
        column = set_column(given)
        if not column or column in layout.class_columns:
            continue
        values = labels_in(given.table, column)
        sets = {value: set_called(value) for value in sorted(set(values)) if value}
        if unknown := [repr(value) for value in sets if not sets[value]]:
            raise ImageError(
                f"The column {column!r} of {given.name} gives the sets, but it is unclear which "
                f"is meant by {listing(unknown)}. Write train, validation or test there, or "
                "delete the column."
            )
        for images, value in zip(given.found, values, strict=True):
            if value and len(images) == 1 and stated.get(images[0], "train") == "train":
                stated[images[0]] = sets[value]
    layout.images = [i._replace(split=stated.get(i.name, i.split)) for i in layout.images]


def groups_of(tables: list[ImageTable], columns: Sequence[str]) -> dict[str, str]:
    """For each image that has any, its values in these columns, such as its patient's ID."""
    groups: dict[str, str] = {}
    for given in tables:
        if len(found := columns_called(columns, given.table)) == len(columns):
            rows = zip(*(labels_in(given.table, column) for column in found), strict=True)
            keys = [repr(list(map(label_key, row))) if any(row) else "" for row in rows]
            groups |= given.by_image(keys)
    if not groups:
        raise ImageError(
            f"No table beside the images gives them a group in {listing(map(repr, columns))}. "
            "Correct group_column in config.toml."
        )
    return groups


def columns_called(names: Sequence[str], table: Table) -> list[str]:
    """Those of the names that the table has, as it spells them."""
    return [column for name in names for column in matching(name, table.columns)[:1]]
