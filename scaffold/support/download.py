"""Downloads the data once, and checks each file against its checksum."""

from pathlib import Path
from typing import Any

import pooch

from . import PROJECT
from .core.errors import DISK_FAILURES, InputError
from .core.files import rename
from .core.leftovers import scratch_in

__all__ = ["download"]


def download(source: dict[str, Any], path: str) -> None:
    """`source` has a url, and each file's checksum under its name."""
    if "url" not in source:
        raise InputError("config.toml: [download] needs a line for url.")
    folder = PROJECT / path
    for name, checksum in source.items():
        if name == "url" or is_whole(folder / name, checksum):
            continue
        url = f"{source['url'].rstrip('/')}/{name}"
        with scratch_in(folder) as scratch:  # the next run clears it if this one is killed
            scratch.mkdir()
            try:
                file = pooch.retrieve(url, checksum, fname=name, path=scratch, progressbar=True)
            except (OSError, ValueError) as error:
                if isinstance(error, OSError) and error.errno in DISK_FAILURES:
                    raise OSError(error.errno, error.strerror, str(folder / name)) from None
                raise InputError(
                    f"Cannot download {url}: {error}\n"
                    f"Put the file in {folder} yourself, or change the url in config.toml."
                ) from None
            rename(Path(file), folder / name)


def is_whole(file: Path, checksum: str) -> bool:
    algorithm, _, digest = checksum.lower().rpartition(":")
    return file.is_file() and bool(pooch.file_hash(file, algorithm or "sha256") == digest)
