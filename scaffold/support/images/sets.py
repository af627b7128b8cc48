"""Loads and splits the images. They are decoded once into data/, and mapped from there."""

import hashlib
import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from PIL import Image
from tqdm import tqdm

from .. import PROJECT
from ..about import About, Inputs
from ..core.errors import InputError
from ..core.files import as_path, check_room, readable, replacing
from ..core.notes import notify
from ..runs import Run
from ..settings import Config
from ..splits import Splitter
from .copies import exact_copies, group_copies, merge_groups
from .files import image_files
from .pictures import decode_images, read_picture
from .sources import Source, find_images

__all__ = ["Images", "load_images", "split_images"]

DATA = PROJECT / "data"


@dataclass(frozen=True)
class ImageFiles(Inputs):
    """New images: files, or folders of them."""

    takes_several_paths = True

    shape: list[int]
    levels: list[float]

    def read(self, source: Any, **reading: Any) -> tuple[pd.DataFrame, Iterator[Any]]:
        paths = source if isinstance(source, Sequence) and not isinstance(source, str) else [source]
        if not paths or not all(isinstance(path, str | Path) for path in paths):
            raise InputError("predict takes the path of an image or a folder, or a list of paths.")
        files, others = image_files([Path(path) for path in paths])
        if others:
            notify(f"Skipped {len(others):,} other file(s), such as {others[0]}.")
        return pd.DataFrame({"file": [readable(str(f)) for f in files]}), self.decode(files)

    def decode(self, files: list[Path]) -> Iterator[Any]:
        """Their pixels, in the shape of the training images, a few images at a time."""
        return decode_images(files, self.shape, self.levels)

    def with_answers(self, rows: pd.DataFrame, answers: pd.DataFrame) -> pd.DataFrame:
        """Each file with its predicted class, and the probability of that class."""
        labels = answers["prediction"].to_numpy()
        columns = answers.columns[1:].get_indexer(pd.Index([f"probability_{x}" for x in labels]))
        probabilities = answers.iloc[:, 1:].to_numpy()[np.arange(len(labels)), columns]
        return rows.assign(prediction=labels, probability=probabilities)


class Images(NamedTuple):
    pixels: np.ndarray  # images, channels, height, width; from 0 to 255
    targets: np.ndarray  # each image's class, as a number from 0
    about: About
    source: Source
    other_views: tuple[np.ndarray, ...] = ()  # if the model sees something else than `pixels`

    def open(self, row: int, size: int) -> Image.Image:
        """In colour, and the right way up. A big one may come smaller, but never below `size`."""
        return read_picture(self.source.files[row], size, self.source.levels)


def load_images(
    path: str,
    longest_side: int,
    run: Run,
    label_column: str = "",
    group_column: str | list[str] = "",
) -> Images:
    """The two columns are those of a table beside the images. Empty names stand for none."""
    place = PROJECT / as_path(path)
    groups = [group_column] if isinstance(group_column, str) else group_column
    source = find_images(place, longest_side, DATA, label_column, list(filter(None, groups)))
    for note in source.notes:
        run.note(note)
    classes, targets = np.unique(source.labels, return_inverse=True)
    run.note("Classes: " + ", ".join(map(str, classes[:12])) + ", ..." * (len(classes) > 12))
    recipe = repr((source.shape, source.levels)).encode()
    shape = (len(targets), *source.shape)
    pixels = cached_array("pixels", recipe, source.files, source.pixels, shape, np.uint8)
    inputs = ImageFiles(source.shape, source.levels)
    run.about = About("the class", classes.tolist(), inputs, training_data=str(place.resolve()))
    return Images(pixels, targets.astype(np.int64), run.about, source)


def cached_array(
    name: str,
    recipe: bytes,
    files: list[Path],
    chunks: Iterable[np.ndarray],
    shape: tuple[int, ...],
    dtype: Any,
) -> np.ndarray:
    """`chunks` are read only if the files or the recipe have changed since the last time.

    The system keeps as much of the array in memory as fits, and reads the rest as needed.
    """
    key = hashlib.sha256(recipe)
    for file in files:
        try:
            status = file.stat()
        except OSError as error:
            raise InputError(f"Cannot read the image {file}: {error.strerror}.") from None
        key.update(repr((str(file), status.st_size, status.st_mtime_ns)).encode())
    cache = DATA / f"{name}-{key.hexdigest()[:16]}.bin"
    if not cache.exists():
        bar = tqdm(desc=f"Preparing {name}", total=shape[0], unit=" images", delay=2, disable=None)
        check_room(DATA, math.prod(shape) * np.dtype(dtype).itemsize, f"Preparing the {name}")
        with replacing(cache) as temporary, temporary.open("wb") as out, bar:
            for chunk in chunks:
                out.write(chunk.tobytes())
                bar.update(chunk.size // math.prod(shape[1:]))
        for stale in set(DATA.glob(f"{name}-*.bin")) - {cache}:
            with suppress(OSError):  # on Windows, another run may still have it open
                stale.unlink()
    return np.memmap(cache, dtype, "c", shape=shape).view(np.ndarray)


def groups_among(images: Images, run: Run) -> np.ndarray:
    """A number for each image, which it shares with its copies, and its clip or patient."""
    source = images.source
    if len(source.files) < len(source.labels):  # IDX files are benchmarks, to be used as published
        return exact_copies(images.pixels, source.labels)
    copies, warnings = group_copies([images.pixels, *images.other_views], source.labels)
    for message in warnings:
        run.warn("alike_images", message)
    if repeats := len(copies) - len(np.unique(copies)):
        run.note(f"{repeats:,} image(s) repeat another, and stay on its side of the split.")
    if any(source.groups):
        run.split = "group"
    return merge_groups(copies, source.albums, source.groups)


def split_images(images: Images, config: Config, run: Run) -> list[list[int]]:
    """Keep the sets that came with the data, and draw the others from each class in proportion."""
    given, labels = np.array(images.source.splits), np.array(images.source.labels)
    if "test" not in given:  # what is called validation then serves as the test set
        given = np.where(given == "validation", "test", given)
    sets = {name: np.flatnonzero(given == name) for name in ("train", "validation", "test")}
    groups = groups_among(images, run)
    kin, way_out = "a copy", ""
    if run.split == "group":
        kin = "a copy, or an image of the same group,"
        way_out = ' To let the sets share a group, write group_column = "" in config.toml.'
    for name, held_out in (("train", "test"), ("train", "validation"), ("validation", "test")):
        seen = np.isin(groups[sets[name]], groups[sets[held_out]])
        if seen.any():  # a model that has seen an image cannot be tested on it
            left_out = f"Left out {seen.sum():,} {name} image(s)"
            run.note(f"{left_out} with {kin} in the {held_out} set.{way_out}")
            sets[name] = sets[name][~seen]
    if len(sets["train"]) == 0:
        raise InputError(f"No training image is left: each has {kin} in another set.{way_out}")

    splitter = Splitter(config.seed, classes=images.targets, groups=groups)
    for name, share in (("test", config.test_size), ("validation", config.validation_size)):
        if len(sets[name]) == 0:
            sets["train"], sets[name] = splitter.hold_out(sets["train"], share)

    if unknown := set(labels.tolist()) - set(labels[sets["train"]].tolist()):
        raise InputError(f"The class {min(unknown)!r} has no training images. Check its name.")
    if untested := set(labels.tolist()) - set(labels[sets["test"]].tolist()):
        names = ", ".join(map(str, sorted(untested)[:10]))
        run.warn("untested_class", f"No test image is of the class {names}.")
    sizes = ", ".join(f"{len(rows):,} {name}" for name, rows in sets.items())
    run.note(f"Images: {sizes}")
    names_of_test = [images.source.names[row] for row in sets["test"]]
    files = images.source.files  # an IDX file holds many images, and predict.py cannot read it
    test_files = [files[row] for row in sets["test"]] if len(files) == len(labels) else None
    run.set_test_rows(sets["test"], test_files, image=names_of_test)
    run.test_groups = groups[sets["test"]]
    return [rows.tolist() for rows in sets.values()]
