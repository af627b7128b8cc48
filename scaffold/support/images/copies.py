"""Finds copies among images: the same picture saved again or resized, or frames of one clip.

A model that has seen one copy cannot be tested on another, so they get one group number.
"""

import hashlib
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from .layout import listing

Rows = NDArray[np.intp]
Sketches = NDArray[np.float32]

SIDE = 16  # images are compared as grey sketches of at most this many pixels a side
NEAR = 0.12
SORTINGS = 8
NEIGHBOURS = 2
CHUNK = 1024


def group_copies(
    pixels: NDArray[np.uint8], labels: Sequence[Any], albums: Sequence[str] = ()
) -> tuple[Rows, list[str]]:
    """A group for each image, and notes for the user. `pixels` may be larger than memory.

    Its shape is (images, channels, height, width). Images of one album are a group too.
    """
    count = len(pixels)
    everything = np.arange(count)
    links = [(everything, exact_copies(pixels))]
    if any(albums):
        links.append((everything, first_with([album or row for row, album in enumerate(albums)])))
    too_alike = []
    classes, class_of, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    in_order = np.argsort(class_of, kind="stable")
    # Only within a class: across classes, a small difference may be the very thing to learn.
    for label, rows in zip(classes, np.split(in_order, np.cumsum(sizes)[:-1]), strict=True):
        groups, all_alike = near_groups(sketches_of(pixels, rows))
        if all_alike:
            too_alike.append(str(label))
        else:
            links.append((rows, rows[first_with(groups.tolist())]))
    notes = []
    if too_alike:
        notes.append(
            f"Most images of {listing(too_alike)} are nearly the same picture, so the test cannot "
            "be kept apart from training. New images may score lower."
        )
    return joined(count, links), notes


def exact_copies(pixels: NDArray[np.uint8]) -> Rows:
    return first_with([hashlib.sha1(image.tobytes()).digest() for image in pixels])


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


def sketches_of(pixels: NDArray[np.uint8], rows: Rows) -> Sketches:
    """Small grey versions of length one, so that brightness and contrast do not count."""
    _, _, height, width = pixels.shape
    down, across = averaging(height), averaging(width)
    sketches = np.empty((len(rows), len(down) * len(across)), np.float32)
    step = max(1, 2**22 // pixels[0].size)
    for start in range(0, len(rows), step):
        grey = pixels[rows[start : start + step]].mean(axis=1, dtype=np.float32)
        small = (down @ grey @ across.T).reshape(len(grey), -1)
        small -= small.mean(axis=1, keepdims=True)
        lengths = np.linalg.norm(small, axis=1, keepdims=True)
        sketches[start : start + step] = small / np.maximum(lengths, 1)
    return sketches


def averaging(length: int) -> Sketches:
    """The matrix that shrinks a line of pixels to SIDE, by averaging neighbours."""
    cells = min(SIDE, length)
    fine = np.repeat(np.eye(cells, dtype=np.float32), length, axis=1)
    weights: Sketches = fine.reshape(cells, length, cells).sum(axis=2) / length
    return weights


def near_groups(sketches: Sketches) -> tuple[Rows, bool]:
    """The groups within one class, and whether its images are too alike to tell copies."""
    random = np.random.default_rng(0)
    usual = usual_distances(sketches, random)
    # Unrelated photos are 1.4 apart, and copies up to 0.24. The more alike a class's images are,
    # the more of them are close by chance, so the reach shrinks faster than their distance does.
    reach = NEAR * usual * np.maximum(usual, 0.5)
    links = []
    for first, second in candidates(sketches, random):
        distances = np.linalg.norm(sketches[first] - sketches[second], axis=1)
        near = distances < np.minimum(reach[first], reach[second])
        links.append((first[near], second[near]))
    groups = joined(len(sketches), links)
    sizes = np.bincount(groups)
    mostly_one = sizes.max() > max(2, len(sketches) / 2) or np.median(usual) < 0.1
    return groups, bool(mostly_one and len(sketches) > 2)


def usual_distances(sketches: Sketches, random: np.random.Generator) -> Sketches:
    """How far each image is from most others. Two trousers are closer than two photos of ants."""
    others = sketches[random.permutation(len(sketches))[:64]]
    squares = np.maximum(2 - 2 * sketches @ others.T, 0)
    distances: Sketches = np.sqrt(np.quantile(squares, 0.6, axis=1))
    return distances


def candidates(sketches: Sketches, random: np.random.Generator) -> Iterator[tuple[Rows, Rows]]:
    """A fixed number of pairs for each image, where comparing all with all would be too slow.

    Each bit of an image's key tells on which side of a random plane it lies. Copies agree in
    nearly every bit, so they end up side by side when the keys are sorted.
    """
    middle = sketches.mean(axis=0)
    for _ in range(SORTINGS):
        planes = random.standard_normal((sketches.shape[1], 32), np.float32)
        keys = (sketches @ planes > middle @ planes) @ 2 ** np.arange(32, dtype=np.int64)
        order = np.argsort(keys, kind="stable")
        for gap in range(1, NEIGHBOURS + 1):
            for start in range(0, len(order), CHUNK):
                second = order[start + gap : start + gap + CHUNK]
                yield order[start : start + len(second)], second
