"""Opens a text file. The encoding is never guessed: the user is shown the likely ones."""

import codecs
import csv
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from .options import Reading, TableError

LIKELY = {
    "cp1252": "Western",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp950": "Traditional Chinese",
    "gbk": "Simplified Chinese",
    "cp932": "Japanese",
    "cp949": "Korean",
}
SAMPLE_BYTES = 20_000
SHOWN = 50  # characters of a line


@contextmanager
def opened(path: Path, reading: Reading) -> Iterator[TextIO]:
    encoding = reading.encoding or "utf-8-sig"
    try:
        "".encode(encoding)
    except LookupError:
        raise TableError(f"There is no encoding {encoding!r}. Try --encoding cp1252.") from None
    try:
        with path.open(encoding=encoding) as file:
            yield file
    except UnicodeError:
        raise TableError(
            f"The file is not {reading.encoding or 'UTF-8'} text. {_advice(path)}"
        ) from None
    except csv.Error:
        raise TableError(
            "A cell near the top runs on for pages. Look for a quote that is never closed."
        ) from None


def _advice(path: Path) -> str:
    with path.open("rb") as file:
        if file.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
            return "It starts as UTF-16 does, so add --encoding utf-16."
        file.seek(0)
        # The header, unless it is plain ASCII and so reads the same in all of them.
        line = next((line for line in file if not line.isascii()), b"")
        sample = (line + file.read(SAMPLE_BYTES))[:SAMPLE_BYTES]
    choices = []
    for encoding, script in {"utf-8": "Unicode", **LIKELY}.items():
        try:
            text = codecs.getincrementaldecoder(encoding)().decode(sample)
        except UnicodeError:
            continue
        choices.append(f"  --encoding {encoding:<7} {script + ':':<21}{_excerpt(text)}")
    if not choices or b"\0" in sample:
        return "It may be no text at all. Name its --encoding, or save the table as CSV UTF-8."
    return "\n".join(["Add the flag whose line reads right, or save it as CSV UTF-8.", *choices])


def _excerpt(text: str) -> str:
    found = re.search(r"[^\0-\x7f]", text)
    first = found.start() if found else 0
    start = max(0, first - SHOWN // 2, text.rfind("\r", 0, first) + 1)
    line = re.split(r"[\r\n]", text[start : start + SHOWN])[0]
    return "".join(char if char.isprintable() else " " for char in line)
