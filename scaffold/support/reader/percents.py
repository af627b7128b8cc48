"""Finds a sheet's percent cells. Excel shows 88% but stores 0.88, and calamine tells only that."""

import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

BUILT_IN = {"9", "10"}  # the number formats 0% and 0.00%
CELL = re.compile(rb'<(?:\w+:)?c (?=[^>]*?\br="([A-Z]{1,3})(\d{1,9})")[^>]*?\bs="(\d{1,9})"')


def percent_cells(path: Path, sheet: str) -> Iterator[tuple[int, int]]:
    """Rows and columns, from 0."""
    with zipfile.ZipFile(path) as archive:

        def find(part: str, pattern: str) -> list[dict[str, str]]:
            if part not in archive.namelist():
                return []
            return [
                tag.attrib for tag in ElementTree.fromstring(archive.read(part)).findall(pattern)
            ]

        formats = BUILT_IN | {
            custom.get("numFmtId")
            for custom in find("xl/styles.xml", "{*}numFmts/*")
            if "%" in re.sub(r'"[^"]*"|[\\_*].|\[.*?\]', "", custom.get("formatCode", ""))
        }
        styles = enumerate(find("xl/styles.xml", "{*}cellXfs/*"))
        if not (percent := {n for n, style in styles if style.get("numFmtId") in formats}):
            return
        [entry] = (tag for tag in find("xl/workbook.xml", "{*}sheets/*") if tag["name"] == sheet)
        [link] = (value for key, value in entry.items() if key.endswith("}id"))
        [part] = (t["Target"] for t in find("xl/_rels/workbook.xml.rels", "*") if t["Id"] == link)
        for cell in CELL.finditer(archive.read(part[1:] if part[0] == "/" else f"xl/{part}")):
            if int(cell[3]) in percent:
                yield int(cell[2]) - 1, column_number(cell[1]) - 1


def column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters)))
