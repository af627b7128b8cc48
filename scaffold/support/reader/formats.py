"""Tells a file's format by its first bytes, whatever its name, and hands it to that reader."""

import bz2
import gzip
import lzma
import re
import tempfile
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from io import BufferedIOBase
from pathlib import Path
from typing import IO

from ..core.archives import DAMAGE, Allowance
from .arff import read_arff
from .delimited import read_delimited
from .layout import Grid
from .options import MAX_BYTES, Reading, TableError
from .text import listing
from .typed import read_json, read_parquet
from .workbook import read_workbook

START = rb"(\xef\xbb\xbf)?\s*"
SIGNATURES = {
    "gzip": rb"\x1f\x8b",
    "bzip2": rb"BZh[1-9]1AY&SY",
    "xz": rb"\xfd7zXZ",
    "zip": rb"PK\x03\x04",
    "workbook": rb"\xd0\xcf\x11\xe0",
    "parquet": rb"PAR1\x15",
    "json": START + rb'(\[\s*)?\{\s*"[^"\n]*"\s*:',
    "arff": START + rb"(%[^\n]*\n\s*)*(?i:@relation)\s",
}
NOT_TABLES = {
    "an image": rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\x00|MM\x00\*|RIFF.{4}WEBP",
    "a PDF document": rb"%PDF-",
    "a 7z, RAR or Zstandard archive": rb"7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd",
    "a tar archive": rb".{257}ustar[ \x00]",
    "a web page or XML": START + rb"<(?i:!doctype|html|table|\?xml)",
    "a pointer to a file in Git LFS, not the data": rb"version https://git-lfs",
    "an SQLite database": rb"SQLite format 3",
    "an SPSS file": rb"\$FL[23]@",
    "a Stata file": rb"<stata_dta>|[\x71-\x73][\x01\x02]\x01\x00",
    "a SAS file": rb"\x00{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}",
    "an R data file": rb"RD[XA][23]\n|X\n\x00\x00\x00",
    "a MATLAB or HDF5 file": rb"MATLAB \d\.\d MAT|\x89HDF",
    "a NumPy array": rb"\x93NUMPY",
    "a Feather file": rb"ARROW1\x00|FEA1\x00",
    "a pickle, which can run code when it is opened": rb"\x80[\x02-\x05]",
}
WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
DOCUMENTS = {"word/": "a Word document", "ppt/": "a presentation", "Index/": "an Apple document"}
COMPRESSED = {"gzip": gzip.GzipFile, "bzip2": bz2.BZ2File, "xz": lzma.LZMAFile}
CHUNK = 1 << 22
TAKE_LESS = "Use a part of it."


def read_grid(file: Path, reading: Reading, names: Sequence[str], as_text: bool) -> Grid:
    with _unpacked(file) as (path, kind):
        if kind == "workbook":
            return read_workbook(path, reading, names, as_text)
        if kind == "parquet":
            return read_parquet(path, as_text)
        if kind == "json":
            return read_json(path, reading, as_text)
        if kind == "arff":
            return read_arff(path, reading)
        return read_delimited(path, reading, names, as_text)


def _format_of(path: Path) -> str:
    with path.open("rb") as file:
        start = file.read(1 << 16)
    for kind, signature in NOT_TABLES.items():
        if re.match(signature, start, re.DOTALL):
            raise _not_a_table(kind)
    kind = next((kind for kind, pattern in SIGNATURES.items() if re.match(pattern, start)), "text")
    if kind != "zip":
        return kind
    with _damage_explained(), zipfile.ZipFile(path) as archive:
        parts = archive.namelist()
    for folder, document in DOCUMENTS.items():
        if any(part.startswith(folder) and part.endswith((".xml", ".iwa")) for part in parts):
            raise _not_a_table(document)
    return "workbook" if WORKBOOK_PARTS.intersection(parts) else "zip"


def _not_a_table(kind: str) -> TableError:
    return TableError(f"The file is {kind}. Save the table as CSV or .xlsx.")


@contextmanager
def _unpacked(path: Path) -> Iterator[tuple[Path, str]]:
    """The file and its format; for a compressed file, a temporary copy of what it holds."""
    kind = _format_of(path)
    if kind != "zip" and kind not in COMPRESSED:
        yield path, kind
        return
    with tempfile.TemporaryDirectory() as folder:
        copy, allowance = Path(folder, "table"), Allowance(MAX_BYTES, TAKE_LESS)
        with copy.open("wb") as file:
            for chunk in _chunks(path, kind):
                allowance.add(len(chunk))
                file.write(chunk)
        inner = _format_of(copy)
        if inner == "zip" or inner in COMPRESSED:
            raise TableError("The file is an archive inside an archive. Unpack it first.")
        yield copy, inner


def _chunks(path: Path, kind: str) -> Iterator[bytes]:
    with _damage_explained(), _packed_file(path, kind) as file:
        yield from iter(lambda: file.read(CHUNK), b"")


@contextmanager
def _packed_file(path: Path, kind: str) -> Iterator[IO[bytes] | BufferedIOBase]:
    if kind in COMPRESSED:
        with COMPRESSED[kind](path) as file:
            yield file
        return
    with zipfile.ZipFile(path) as archive:
        parts = [part for part in archive.infolist() if not part.filename.endswith("/")]
        parts = [part for part in parts if not Path(part.filename).name.startswith(".")]  # macOS's
        if len(parts) != 1:
            held = listing([part.filename for part in parts], 3) or "no file"
            raise TableError(f"The archive holds {held}. Unpack it and choose one table.")
        Allowance(MAX_BYTES, TAKE_LESS).spend(parts)
        with archive.open(parts[0]) as member:
            yield member


@contextmanager
def _damage_explained() -> Iterator[None]:
    try:
        yield
    except (OSError, *DAMAGE):
        raise TableError(
            "The file is damaged, cut off or locked with a password. Download or save it again."
        ) from None
