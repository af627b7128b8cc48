"""What is known about a set of images before any of them is opened."""

import functools
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from ..core.files import readable

if TYPE_CHECKING:
    from .tables import ImageTable

SETS = {"train": "train(ing)?", "validation": "(val(id(ation)?)?|dev)", "test": "test(ing)?"}


class Labelled(NamedTuple):
    name: str  # the path from the data's folder, with / between its parts
    label: str
    split: str  # the set that it came in: train, validation or test
    album: str = ""  # its subfolder within its class, if it has one


@dataclass
class Layout:
    origin: str  # where the classes come from, to be shown to the user
    images: list[Labelled]
    unlabelled: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    tables: list["ImageTable"] = field(default_factory=list)  # those that name the images
    class_columns: list[str] = field(default_factory=list)  # the columns that gave the classes

    def counts(self, split: str) -> Counter[str]:
        return Counter(image.label for image in self.images if image.split == split)


@functools.lru_cache(maxsize=1024)
def split_of(name: str) -> str:
    """The set that a name such as Train, seg_train or training_set stands for, or nothing."""
    for split, word in SETS.items():
        pattern = rf"(.*[\W_])?{word}([\W_]?(set|data|dataset|images|imgs|labels))?[\W_]?\d*"
        if re.fullmatch(pattern, name.lower()):
            return split
    return ""


def split_along(folders: Iterable[str]) -> str:
    """The set that the innermost of some nested folders names, or nothing."""
    splits = [split for split in map(split_of, folders) if split]
    return splits[-1] if splits else ""


def tidy(name: str) -> str:
    """macOS stores é as two characters, and other systems as one."""
    return unicodedata.normalize("NFC", readable(name)).strip()


def listing(names: Iterable[str], most: int = 6) -> str:
    names = list(names)
    shown = ", ".join(names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"
