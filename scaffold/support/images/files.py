"""Lists the files below a folder, and tells which of them are images."""

import os
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from .errors import ImageError

SUFFIXES = {".avif", ".bmp", ".gif", ".heic", ".heif", ".hif", ".jfif", ".jpeg", ".jpg"}
SUFFIXES |= {".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp"}
MAX_DEPTH = 50
MAX_IMAGES = 2_000_000  # each costs some memory, even though its pixels stay on the disk


def is_image(name: str) -> bool:
    return os.path.splitext(name)[1].lower() in SUFFIXES


def is_litter(name: str) -> bool:
    """True of what systems leave behind, such as .DS_Store."""
    return name.startswith(".") or name.lower() in (
        "thumbs.db",
        "desktop.ini",
        "__macosx",
        "@eadir",
    )


def list_files(folder: Path) -> list[str]:
    """The paths of `names_below`. It stops at the limit, as when --data names a whole disk."""
    names = list(islice(names_below(folder), MAX_IMAGES + 1))
    if len(names) > MAX_IMAGES:
        raise ImageError(f"{folder} holds more than {MAX_IMAGES:,} files. Use a part of them.")
    return names


def names_below(folder: Path, above: tuple[Path, ...] = ()) -> Iterator[str]:
    """Each file's path from `folder`, with / between its parts on every system."""
    real = folder.resolve()
    if real in above:  # a link may lead back up
        return
    if len(above) > MAX_DEPTH:
        raise ImageError(f"{folder} is more than {MAX_DEPTH} folders deep. Move its images up.")
    try:
        with os.scandir(folder) as scan:
            entries = sorted((entry.name, entry.is_dir()) for entry in scan)
    except OSError as error:
        raise ImageError(f"Cannot read the folder {folder}: {error.strerror}.") from None
    for name, is_folder in entries:
        if is_litter(name):
            continue
        if is_folder:
            for inner in names_below(folder / name, (*above, real)):
                yield f"{name}/{inner}"
        else:
            yield name


def image_files(paths: list[Path]) -> tuple[list[Path], list[Path]]:
    """The files among `paths` and the images below its folders, then the other files there."""
    files, others = [], []
    for path in paths:
        if not path.exists():
            raise ImageError(f"There is no file or folder {path}.")
        if path.is_dir():
            names = list_files(path)
            files += [path / name for name in names if is_image(name)]
            others += [path / name for name in names if not is_image(name)]
        else:
            files.append(path)
    if not files:
        raise ImageError(f"There are no images in {paths[0]}.")
    return files, others
