"""Reads MNIST-format IDX files."""

import gzip
import math
import zlib
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .errors import ImageError
from .files import MAX_IMAGES

MAX_SIDE = 1024


class IdxSet(NamedTuple):
    split: str
    file: Path
    size: list[int]  # height and width
    labels: list[int]


def idx_sets(files: list[str], fetch: Callable[[str], Path]) -> list[IdxSet]:
    """The training set and then the test set, or nothing if `files` hold no IDX images."""
    found: dict[str, str] = {}
    for name in files:
        if name.count("/") <= 2 and fnmatchcase(base(name), "*images?idx3-ubyte*"):
            split = "test" if "t10k" in base(name) or "test" in base(name) else "train"
            if prefix(found.setdefault(split, name)) != prefix(name):
                raise ImageError(f"{found[split]} and {name} are two data sets. Move one away.")
    if found and "train" not in found:
        raise ImageError(f"{found['test']} has no training images beside it.")
    sets: list[IdxSet] = []
    for split in sorted(found, reverse=True):
        pattern = f"{prefix(found[split])}labels?idx1-ubyte*"
        beside = [name for name in files if fnmatchcase(base(name), pattern)]
        if not beside:
            raise ImageError(f"{found[split]} needs its labels beside it, in a file {pattern}.")
        folder = found[split].removesuffix(base(found[split]))
        nearest = max(beside, key=lambda name: name.startswith(folder))
        file, label_chunks = fetch(found[split]), read_idx(fetch(nearest))
        count, *size = next(read_idx(file)).tolist()
        wanted, *rest = next(label_chunks).tolist()
        if count != wanted or rest or len(size) != 2 or (sets and size != sets[0].size):
            raise ImageError(f"{file} should hold {wanted:,} images of one size, and does not.")
        labels = [label for chunk in label_chunks for label in chunk.tolist()]
        sets.append(IdxSet(split, file, size, labels))
    return sets


def base(name: str) -> str:
    return name.rpartition("/")[2]


def prefix(name: str) -> str:
    return base(name).split("images")[0]


def idx_pixels(sets: list[IdxSet]) -> Iterator[NDArray[np.uint8]]:
    for given in sets:
        chunks = read_idx(given.file)
        next(chunks)  # the header
        yield from chunks


def read_idx(path: Path) -> Iterator[NDArray[Any]]:
    """First the sizes in an IDX file's header, then its bytes, a megabyte at a time."""
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
            start = file.read(4)
            if start not in (b"\0\0\x08\x01", b"\0\0\x08\x03"):
                raise ValueError("it does not start as an IDX file of bytes does")
            dimensions = start[3]
            sizes = np.frombuffer(file.read(4 * dimensions), ">u4", dimensions)
            if not sizes.all() or sizes[0] > MAX_IMAGES or (sizes[1:] > MAX_SIDE).any():
                raise ValueError(
                    f"its header gives the size {' x '.join(map(str, sizes))}, and the limits are "
                    f"1 to {MAX_IMAGES:,} images of up to {MAX_SIDE:,} pixels a side"
                )
            yield sizes
            left = math.prod(sizes.tolist())
            while left:
                chunk = file.read(min(left, 2**20))
                if not chunk:
                    raise ValueError("it ends too early")
                left -= len(chunk)
                yield np.frombuffer(chunk, np.uint8)
    except (OSError, EOFError, ValueError, zlib.error) as error:
        raise ImageError(f"Cannot read {path}: {error}. Download it again.") from None
