"""Finds copies: a picture saved again, resized, mirrored or turned, or the frames of one clip.

A model that has seen one copy cannot be tested on another, so they get one group number.
"""

import hashlib
import math
from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from .layout import listing

Pixels = NDArray[np.uint8]  # images, channels, height, width
Rows = NDArray[np.intp]
Sketches = NDArray[np.float32]

SIDE = 16  # images are compared as grey sketches of at most this many pixels a side
BLUR = 0.75  # the standard deviation of a sketch's Gaussian blur, in its pixels
NEAR = 0.14
SORTINGS = 8
BITS = 48
NEIGHBOURS = (-2, -1, 1, 2)  # the places beside a sorted key that are looked at


def group_copies(views: Sequence[Pixels], labels: Sequence[Any]) -> tuple[Rows, list[str]]:
    """A group for each image, and notes for the user.

    Each of `views` holds all the images in one form, such as whole or cut to a square, and may be
    larger than memory.
    """
    links = [link for pixels in views for link in exact_links(pixels, labels)]
    too_alike = {}
    classes, class_of, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    members = np.split(np.argsort(class_of, kind="stable"), np.cumsum(sizes)[:-1])
    # Only within a class: across classes, a small difference may be the very thing to learn.
    for pixels, (label, rows) in product(views, zip(classes, members, strict=True)):
        groups, all_alike = near_groups(sketches_of(pixels, rows))
        if all_alike:
            too_alike[str(label)] = True
        else:
            links.append((rows, rows[first_with(groups.tolist())]))
    notes = []
    if too_alike:
        notes.append(
            f"Most images of {listing(too_alike)} are nearly the same picture, so the test cannot "
            "be kept apart from training. New images may score lower."
        )
    return joined(len(labels), links), notes


def merge_groups(groups: Rows, *names: Sequence[str]) -> Rows:
    """Also join the images that have the same name, such as a clip's, in one of these lists."""
    keys = [[name or row for row, name in enumerate(each)] for each in names if any(each)]
    everything = np.arange(len(groups))
    return joined(len(groups), [(everything, first_with(k)) for k in (groups.tolist(), *keys)])


def exact_copies(pixels: Pixels, labels: Sequence[Any]) -> Rows:
    return joined(len(pixels), exact_links(pixels, labels))


def exact_links(pixels: Pixels, labels: Sequence[Any]) -> list[tuple[Rows, Rows]]:
    """Identical images, and within a class those that are identical once mirrored or turned."""
    same = first_with([hashlib.sha1(image.tobytes()).digest() for image in pixels])
    # A sum of the pixels with random weights identifies an image. Turning the image only changes
    # the order of its sums with each turn of the weights. Whole numbers this small add up exactly.
    weights = np.random.default_rng(0).integers(2**24, size=pixels.shape[-2:]).astype(float)
    turns = np.stack([turn.ravel() for turn in symmetries(weights)], axis=1)
    sums: list[bytes] = []
    for rows in in_chunks(pixels, np.arange(len(pixels))):
        grey = pixels[rows].sum(axis=1, dtype=float).reshape(len(rows), -1)
        sums += map(bytes, np.sort(grey @ turns))
    turned = first_with(list(zip(labels, sums, strict=True)))
    everything = np.arange(len(pixels))
    return [(everything, same), (everything, turned)]


def symmetries(picture: NDArray[Any]) -> list[NDArray[Any]]:
    """The picture, then its mirror images and turns of the same shape: eight in all if square."""
    flips = [picture, picture[::-1], picture[:, ::-1], picture[::-1, ::-1]]
    return flips + [flip.T for flip in flips if flip.T.shape == picture.shape]


def in_chunks(pixels: Pixels, rows: Rows) -> list[Rows]:
    """The rows in parts whose images fit in memory."""
    step = max(1, 2**20 // pixels[0].size)
    return [rows[start : start + step] for start in range(0, len(rows), step)]


def first_with(keys: Sequence[Any]) -> Rows:
    """For each key, the position at which it first occurs."""
    first: dict[Any, int] = {}
    return np.array([first.setdefault(key, row) for row, key in enumerate(keys)], np.intp)


def joined(count: int, links: list[tuple[Rows, Rows]]) -> Rows:
    """Linked rows get one number, also where the link runs through others, as in a clip."""
    starts = np.concatenate([start for start, _ in links])
    ends = np.concatenate([end for _, end in links])
    graph = coo_array((np.ones(len(starts), bool), (starts, ends)), shape=(count, count))
    _, groups = connected_components(graph, directed=False)
    return np.asarray(groups, np.intp)


def sketches_of(pixels: Pixels, rows: Rows) -> Sketches:
    """Small grey versions of length one, so that brightness and contrast do not count.

    They are stretched to a square, so a turned photo's sketch is the turn of its original's.
    """
    _, _, height, width = pixels.shape
    side = min(SIDE, height, width)
    down, across = averaging(height, side), averaging(width, side)
    sketches = []
    for chunk in in_chunks(pixels, rows):
        grey = pixels[chunk].mean(axis=1, dtype=np.float32)
        small = (down @ grey @ across.T).reshape(len(grey), -1)
        small -= small.mean(axis=1, keepdims=True)
        sketches.append(small / np.maximum(np.linalg.norm(small, axis=1, keepdims=True), 1))
    return np.concatenate(sketches)


def averaging(length: int, cells: int) -> Sketches:
    """The matrix that shrinks a line of pixels to `cells`. It blurs more than resizing does."""
    places = (np.arange(length, dtype=np.float32) + 0.5) * cells / length
    centres = np.arange(cells, dtype=np.float32)[:, None] + 0.5
    bell = np.exp(-0.5 * ((places - centres) / BLUR) ** 2)
    weights: Sketches = bell / bell.sum(axis=1, keepdims=True)
    return weights


def turns_of(sketches: Sketches) -> Rows:
    """For each of the eight symmetries, the order in which it puts a sketch's pixels."""
    side = math.isqrt(sketches.shape[1])
    return np.stack([turn.ravel() for turn in symmetries(np.arange(side**2).reshape(side, side))])


def near_groups(sketches: Sketches) -> tuple[Rows, bool]:
    """The groups within one class, and whether its images are too alike to tell copies."""
    random = np.random.default_rng(0)
    usual = usual_distances(sketches, random)
    # Unrelated photos are 1.2 apart, and copies up to 0.2. The more alike a class's images are,
    # the more of them are close by chance, so the reach shrinks faster than their distance does.
    reach = NEAR * usual * np.maximum(usual, 0.5)
    links = [(np.arange(len(sketches)),) * 2]
    for first, second, turn in candidates(sketches, random):
        distances = np.linalg.norm(sketches[first] - sketches[second].take(turn, axis=1), axis=1)
        near = distances < np.minimum(reach[first], reach[second])
        links.append((first[near], second[near]))
    groups = joined(len(sketches), links)
    sizes = np.bincount(groups)
    mostly_one = sizes.max() > max(2, len(sketches) / 2) or np.median(usual) < 0.1
    return groups, bool(mostly_one and len(sketches) > 2)


def usual_distances(sketches: Sketches, random: np.random.Generator) -> Sketches:
    """How far each image is from most others. Two trousers are closer than two photos of ants.

    Each other image is turned to fit best, or turned copies would make a class look varied.
    """
    others = sketches[random.permutation(len(sketches))[:64]]
    likeness = reduce(np.maximum, (sketches @ others[:, turn].T for turn in turns_of(sketches)))
    distances: Sketches = np.sqrt(np.quantile(np.maximum(2 - 2 * likeness, 0), 0.6, axis=1))
    return distances


def candidates(
    sketches: Sketches, random: np.random.Generator
) -> Iterator[tuple[Rows, Rows, Rows]]:
    """A fixed number of pairs for each image, where comparing all with all would be too slow.

    Each bit of a key tells on which side of a random plane a sketch lies, and an image has a key
    for each of its turns. Copies agree in nearly every bit, so they end up side by side when the
    keys are sorted. With the pairs comes the turn that lays the second images on the first.
    """
    turns = turns_of(sketches)
    middle = sketches.mean(axis=0)[turns].mean(axis=0)
    for _ in range(SORTINGS):
        planes = random.standard_normal((sketches.shape[1], BITS), np.float32)
        sides = (sketches @ planes[turn] > middle @ planes for turn in turns)
        keys = np.concatenate([side @ 2 ** np.arange(BITS, dtype=np.int64) for side in sides])
        turned_by, rows = np.divmod(np.argsort(keys, kind="stable"), len(sketches))
        unturned = np.flatnonzero(turned_by == 0)
        for step in NEIGHBOURS:
            beside = np.clip(unturned + step, 0, len(rows) - 1)
            for number, turn in enumerate(turns):
                pairs = np.flatnonzero(turned_by[beside] == number)
                yield rows[beside[pairs]], rows[unturned[pairs]], turn
