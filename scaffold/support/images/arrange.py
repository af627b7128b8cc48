"""Decides which layout a set of images has, from its files' names alone, or says why it cannot."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

from .errors import ImageError
from .file_names import by_file_name
from .files import is_image
from .folders import by_folder
from .layout import Layout, listing

TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xls", ".jsonl")
MOST_TABLES = 10
# Kaggle's example of an answer names every test image, with made-up labels.
NOT_LABELS = re.compile(r"submi|prediction|sample[\W_]?(sub|solution|answer|output)", re.IGNORECASE)
# Folders that only divide a download into pieces.
PIECE = re.compile(r"(.*[\W_])?(part|batch|fold|chunk|shard|images)[\W_]?\d+", re.IGNORECASE)
NOT_CLASSES = ({"images", "masks"}, {"images", "labels"}, {"images", "annotations"})
LAYOUTS = (
    "Put each class's images in a folder of its own, or start each file's name with its class "
    "(cat.1.jpg), or add a table with the columns file and label."
)


def arrange(
    where: Path,
    files: list[str],
    fetch: Callable[[str], Path],
    label_column: str = "",
    group_columns: Sequence[str] = (),
) -> Layout:
    """`files` are paths from `where`, and `fetch` gives one of them as a file to read."""
    names = [name for name in files if is_image(name)]
    if not names:
        zips = [name for name in files if name.lower().endswith(".zip")]
        advice = f"Unpack {zips[0]} first." if zips else "For a table, give --data its file."
        raise ImageError(f"There are no images in {where.resolve()}. {advice}")
    tables = [name for name in files if is_label_table(name)]
    tables = sorted(tables, key=lambda name: name.count("/"))[:MOST_TABLES]
    if tables or label_column:
        layout = with_tables(names, tables, fetch, label_column, group_columns)
    else:
        layout = class_folders(names) or by_file_name(names)
    if layout is None and label_column:
        raise ImageError(f"--target names a column, but no table in {where} names its images.")
    if layout is None:
        nor_table = f", and {tables[0]} does not pair their names with classes" if tables else ""
        raise ImageError(
            f"The images in {where} do not show two or more classes{nor_table}. {LAYOUTS}"
        )
    check(layout)
    read = {*names, *tables}
    others = [name for name in files if name not in read]
    if others:
        layout.notes.append(f"Skipped {len(others):,} other file(s), such as {others[0]}.")
    return layout


def is_label_table(name: str) -> bool:
    file = name.rpartition("/")[2]
    return file.lower().endswith(TABLE_SUFFIXES) and not NOT_LABELS.search(file)


def class_folders(names: list[str]) -> Layout | None:
    folders = by_folder(names)
    return folders if folders and are_classes(list(folders.counts("train"))) else None


def with_tables(
    names: list[str],
    files: list[str],
    fetch: Callable[[str], Path],
    label_column: str,
    group_columns: Sequence[str],
) -> Layout | None:
    """Class folders come first, then a table, then the files' names.

    Wherever the classes come from, a table may give the sets. A group's column holds no classes.
    """
    from .label_tables import by_table  # pandas takes a moment to import
    from .table_splits import keep_sets
    from .tables import read_tables

    tables, problems = read_tables(names, files, fetch)
    if layout := None if label_column else class_folders(names):
        try:
            stated = by_table(names, tables, "", group_columns, may_guess=False)
        except ImageError:  # the folders give the classes, so no column has to
            stated = None
        if stated:
            refuse_contradiction(layout, stated)
        elif tables:
            advice = f"To take the classes from {tables[0].name}, give --target its column."
            layout.notes.append(advice)
    else:
        layout = by_table(names, tables, label_column, group_columns)
        if not layout and problems:
            raise ImageError(next(iter(problems.values())))
        if not layout and not label_column:
            layout = by_file_name(names)
    if not layout:
        return None
    # The reader's message may quote a cell, which must not reach a report.
    layout.notes += [f"{name} cannot be read as a table, so it was not used." for name in problems]
    layout.tables = tables
    keep_sets(layout, tables)
    return layout


def refuse_contradiction(folders: Layout, table: Layout) -> None:
    """If a column called `label` sorts the images another way, the folders may be no classes."""
    in_folder = {image.name: image.label for image in folders.images}
    pairs = {(in_folder[i.name], i.label) for i in table.images if i.name in in_folder}
    if not len(pairs) == len(dict(pairs)) == len({label for _, label in pairs}):
        raise ImageError(
            f"The folders ({listing(folders.counts('train'), 3)}) and {table.origin} give "
            "different classes. Name that column with --target, or move the table away."
        )


def are_classes(folders: list[str]) -> bool:
    pieces = all(map(PIECE.fullmatch, folders))
    return not pieces and {name.lower() for name in folders} not in NOT_CLASSES


def check(layout: Layout) -> None:
    training = layout.counts("train")
    if not training:
        raise ImageError(f"By {layout.origin}, no image is in the training set.")
    if len(training) < 2:
        raise ImageError(f"By {layout.origin}, every training image is {listing(training)}.")
    if 2 * len(training) > training.total():
        raise ImageError(
            f"By {layout.origin}, {training.total():,} training images have {len(training):,} "
            f"classes ({listing(training, 3)}). A class needs several images."
        )
    for image in layout.images:
        if image.label not in training:
            raise ImageError(
                f"The class {image.label!r} of {image.name} has no training images. "
                f"Check its name: the training classes are {listing(training)}."
            )
