"""Classes from the names of files: cat.12.jpg, great_dane_7.jpg or 12-cat.jpg."""

import re
from collections import Counter

from .layout import Labelled, Layout, split_along, tidy

# Each finds the class in a name without its suffix. The first that sorts the images is used.
PATTERNS = [
    re.compile(r"(\D*[^\W\d_])[\W_]*\d[\d\W_]*(?:copy[\d\W_]*)?", re.IGNORECASE),  # cat (12)
    re.compile(r"([^\W\d_].*?)[\W_]+\d+\)?"),  # class1_012
    re.compile(r"\d[\d\W_]*([^\W\d_]\D*)"),  # 012_cat
]
# Cameras, phones and exports number their files too, and these words are no classes.
NOT_CLASSES = re.compile(
    r"_?(img|image|images|dsc[fn]?|pxl|pic|picture|photo|frame|file|scan|screenshot|untitled"
    r"|download|whatsapp|gopr|dji|mvimg|p|train|test|val)([\W_\d].*)?",
    re.IGNORECASE,
)
MOST_STRAYS = 0.05  # the share of training images that may be named in another way


def class_in(name: str, pattern: re.Pattern[str]) -> str:
    stem = name.rpartition("/")[2].rpartition(".")[0]
    match = pattern.fullmatch(tidy(stem))
    return match[1] if match and not NOT_CLASSES.fullmatch(match[1]) else ""


def by_file_name(names: list[str]) -> Layout | None:
    """None if the names do not sort the training images into two or more classes."""
    splits = splits_by_folder(names)
    training = [name for name in names if splits[name] == "train"]
    for pattern in PATTERNS:
        found = {name: class_in(name, pattern) for name in names}
        counts = Counter(found[name].casefold() for name in training)
        classes = {word for word, count in counts.items() if word and count > 1}
        strays = len(training) - sum(counts[word] for word in classes)
        if len(classes) < 2 or strays > max(1, MOST_STRAYS * len(training)):
            continue
        layout = Layout("the files' names", [])
        spellings: dict[str, str] = {}  # Cat and cat are one class
        for name, word in found.items():
            if word.casefold() in classes:
                label = spellings.setdefault(word.casefold(), word)
                layout.images.append(Labelled(name, label, splits[name]))
            else:
                layout.unlabelled.append(name)
        return layout
    return None


def splits_by_folder(names: list[str]) -> dict[str, str]:
    """The set of each image, by its folders. If there is only one set, it is for training."""
    splits = {name: split_along(name.split("/")[:-1]) or "train" for name in names}
    return splits if "train" in splits.values() else dict.fromkeys(names, "train")
