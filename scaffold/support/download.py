"""Downloads the data once, and checks each file against its checksum."""

from typing import Any

import pooch

from . import PROJECT
from .core.errors import InputError

__all__ = ["download"]


def download(source: dict[str, Any], path: str) -> None:
    """`source` has a url, and each file's checksum under its name."""
    if "url" not in source:
        raise InputError("config.toml: [download] needs a line for url.")
    folder = PROJECT / path
    for name, checksum in source.items():
        if name == "url":
            continue
        url = f"{source['url'].rstrip('/')}/{name}"
        try:
            pooch.retrieve(url, checksum, fname=name, path=folder, progressbar=True)
        except (OSError, ValueError) as error:
            raise InputError(
                f"Cannot download {url}: {error}\n"
                f"Put the file in {folder} yourself, or change the url in config.toml."
            ) from None
