"""Finds labelled images in a folder or a zip, ready to be decoded."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ..core.files import readable
from .archive import unpacked
from .arrange import arrange
from .errors import ImageError
from .files import list_files
from .idx import IdxSet, idx_pixels, idx_sets
from .layout import Labelled, listing
from .pictures import Pixels, common_format, decode_images
from .survey import remarks

FEWEST_ALBUMS = 5


class Source(NamedTuple):
    files: list[Path]
    shape: list[int]  # of one image: channels, height, width
    levels: list[float]  # black and white in images of more than 8 bits, if there are any
    pixels: Iterator[Pixels]  # nothing is decoded until this is read
    names: list[str]
    labels: list[str] | list[int]
    splits: list[str]  # the set that each image came in
    albums: list[str]  # the clip's or subject's folder, for the images that lie in one
    groups: list[str]  # the patient or the like, for the images that have one; it is never saved
    notes: list[str]  # for the user


def find_images(
    path: Path,
    longest_side: int,
    unpack_in: Path,
    label_column: str = "",
    group_columns: Sequence[str] = (),
) -> Source:
    if not path.exists():
        raise ImageError(f"There is no folder {path}. Correct the path in config.toml.")
    folder = path if path.is_dir() else unpacked(path, unpack_in)
    listed = list_files(folder)
    sets = idx_sets(listed, folder.joinpath)
    if sets:
        return idx_source(sets)
    layout = arrange(path, listed, folder.joinpath, label_column, group_columns)
    images = layout.images
    files = [folder / image.name for image in images]
    training = [file for file, image in zip(files, images, strict=True) if image.split == "train"]
    shape, levels = common_format(training, longest_side)
    notes = remarks(layout, folder)
    albums = albums_of(images)
    if any(albums):
        notes.append("Each subfolder of a class, such as a clip, stays on one side of the split.")
    groups: dict[str, str] = {}
    if group_columns:
        from .table_splits import groups_of  # a project on MNIST has no reader of tables

        groups = groups_of(layout.tables, group_columns)
        by = listing(map(repr, group_columns))
        notes.append(f"The images of each {by} stay on one side of the split.")
    return Source(
        files,
        shape,
        levels,
        decode_images(files, shape, levels),
        names=[readable(image.name) for image in images],
        labels=[image.label for image in images],
        splits=[image.split for image in images],
        albums=albums,
        groups=[groups.get(image.name, "") for image in images],
        notes=notes,
    )


def albums_of(images: list[Labelled]) -> list[str]:
    """Many subfolders in a class are clips or subjects. A few, such as day and night, are not."""
    in_class = defaultdict(set)
    for image in images:
        if image.album and image.split == "train":
            in_class[image.label].add(image.album)
    albums = []
    for image in images:
        is_album = image.album and len(in_class[image.label]) >= FEWEST_ALBUMS
        albums.append(f"{image.split}/{image.label}/{image.album}" if is_album else "")
    return albums


def idx_source(sets: list[IdxSet]) -> Source:
    names: list[str] = []
    labels: list[int] = []
    splits: list[str] = []
    for given in sets:
        names += [f"{given.file.name}[{index}]" for index in range(len(given.labels))]
        labels += given.labels
        splits += [given.split] * len(given.labels)
    files = [given.file for given in sets]
    shape = [1, *sets[0].size]
    return Source(files, shape, [], idx_pixels(sets), names, labels, splits, [], [], [])
