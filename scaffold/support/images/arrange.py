"""Decides which layout a set of images has, from its files' names alone, or says why it cannot."""

import re
from collections.abc import Callable
from pathlib import Path

from .errors import ImageError
from .file_names import by_file_name
from .files import is_image
from .folders import by_folder
from .layout import Layout, listing

TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xls", ".jsonl")
MOST_TABLES = 10
# Kaggle's example of an answer names every test image, with made-up labels.
NOT_LABELS = re.compile(r"submi|sample|prediction", re.IGNORECASE)
# Folders that only divide a download into pieces.
PIECE = re.compile(r"(.*[\W_])?(part|batch|fold|chunk|shard|images)[\W_]?\d+", re.IGNORECASE)
NOT_CLASSES = ({"images", "masks"}, {"images", "labels"}, {"images", "annotations"})
LAYOUTS = (
    "Put each class's images in a folder of its own, or start each file's name with its class "
    "(cat.1.jpg), or add a table with the columns file and label."
)


def arrange(
    where: Path, files: list[str], fetch: Callable[[str], Path], label_column: str = ""
) -> Layout:
    """`files` are paths from `where`, and `fetch` gives one of them as a file to read."""
    names = [name for name in files if is_image(name)]
    if not names:
        zips = [name for name in files if name.lower().endswith(".zip")]
        advice = f"Unpack {zips[0]} first." if zips else "For a table, give --data its file."
        raise ImageError(f"There are no images in {where.resolve()}. {advice}")
    tables = [name for name in files if is_label_table(name)]
    tables = sorted(tables, key=lambda name: name.count("/"))[:MOST_TABLES]
    layout = choose(names, tables, fetch, label_column)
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


def choose(
    names: list[str], tables: list[str], fetch: Callable[[str], Path], label_column: str
) -> Layout | None:
    """Class folders come first, then a table, then the files' names."""
    folders = None if label_column else by_folder(names)
    if folders and are_classes(list(folders.counts("train"))):
        if tables:
            refuse_contradiction(folders, names, tables, fetch)
        return folders
    if tables:
        from .label_tables import by_table  # pandas takes a moment to import

        layout = by_table(names, tables, fetch, label_column)
        if layout:
            return layout
    return None if label_column else by_file_name(names)


def refuse_contradiction(
    folders: Layout, names: list[str], tables: list[str], fetch: Callable[[str], Path]
) -> None:
    """If a column called `label` sorts the images another way, the folders may be no classes."""
    from .label_tables import by_table

    try:
        table = by_table(names, tables, fetch, column="", may_guess=False)
    except ImageError:
        table = None
    if table is None:
        folders.notes.append(f"To take the classes from {tables[0]}, give --target its column.")
        return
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
