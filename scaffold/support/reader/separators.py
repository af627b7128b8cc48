"""Finds what stands between the cells of a text file, from its first lines."""

import csv
import re
from collections import Counter
from collections.abc import Sequence

from .layout import Row, is_value
from .numerals import spelling

SEPARATORS = "\t;|,"  # the comma loses a tie, because it also stands inside numbers
SPACES = r"\s+"  # any run of spaces and tabs, as pandas spells it
WORD = re.compile(r'"[^"]*(?:""[^"]*)*"(?=\s|$)|\S+')
WRAPPED = re.compile(r'"([^"]*(?:""[^"]*)*)"\n?')
DATE_AND_TIME = re.compile(r'"[^"]*"|(?<!\S)(\d{4}-\d\d-\d\d \d\d:\d\d[\d:.+-]*)(?!\S)')


def find_separator(lines: Sequence[str]) -> str:
    """The separator that cuts the most lines into equally many cells."""

    def agreement(separator: str) -> int:
        rows = [row for row in split(lines, separator) if row]
        widths = Counter(len(row) for row in rows if len(row) > 1)
        if 3 * widths.total() < len(rows) or not widths:
            return 0
        usual = widths.most_common(1)[0][0]
        whole = (row for row in rows if len(row) > 1 and not "".join(row[:1]).count('"') % 2)
        return sum(abs(len(row) - usual) <= 1 for row in whole)

    scores = {separator: agreement(separator) for separator in SEPARATORS}
    best = max(scores, key=scores.__getitem__) if any(scores.values()) else None
    filled = [line.strip() for line in lines if line.strip()]
    return SPACES if filled and _is_aligned(filled, best) else best or ","


def split(lines: Sequence[str], separator: str) -> list[Row]:
    if separator == SPACES:  # NumPy's savetxt puts a # before the names
        return [list(map(unwrapped, WORD.findall(line.removeprefix("# ")))) for line in lines]
    return list(csv.reader(lines, delimiter=separator, skipinitialspace=True))


def _is_aligned(lines: Sequence[str], rival: str | None) -> bool:
    """Spaces also stand inside cells, so they are separators only if they part whole values."""
    body = lines[len(lines) // 2 :]
    if rival == "\t":
        return _has_stray_tabs(lines) or _most([_joins_numbers(line) for line in body])
    widths = {len(row) for row in split(lines, SPACES)}
    if len(widths) == 1 and min(widths) > 2 and len(lines) >= 10 and not rival:
        return not is_value(lines[-1])  # labels alone, and too regular for prose
    needed = 1 if len(widths) == 1 else 2

    def parts_values(line: str) -> bool:
        words = WORD.findall(line)
        others = [word for word in words if not _is_whole(word)]
        if len(words) < 2 or is_value(line) or (rival and {rival, '"'} & set("".join(others))):
            return False
        return len(words) - len(others) >= needed

    return _most([parts_values(line) for line in body])


def _is_whole(word: str) -> bool:
    return bool(WRAPPED.fullmatch(word) or spelling(word))


def _joins_numbers(line: str) -> bool:
    """Is there a cell between tabs that is really several numbers, such as `18.0   8   307.0`?"""
    cells = (cell.strip() for cell in line.split("\t"))
    return any(
        len(words := cell.split()) > 1
        and not is_value(cell)
        and all(spelling(word) or word == "?" for word in words)
        and ("  " in cell or "." in cell)
        for cell in cells
    )


def _has_stray_tabs(lines: Sequence[str]) -> bool:
    """Some rows have two tabs in place of one, and no cell is missing."""
    widths = Counter(line.count("\t") + 1 for line in lines)
    return len(widths) > 1 and {len(WORD.findall(line)) for line in lines} == {min(widths)}


def _most(answers: Sequence[bool]) -> bool:
    return sum(answers) >= 0.8 * len(answers)


def with_times_quoted(line: str) -> str:
    return DATE_AND_TIME.sub(lambda found: f'"{found[1]}"' if found[1] else found[0], line)


def has_split_times(lines: Sequence[str]) -> bool:
    """R's write.table leaves 2024-01-31 12:00:00 unquoted. The header shows that it is one cell."""
    header, *body = [line for line in lines if line.strip()] or [""]
    joined = [with_times_quoted(line) for line in body]
    if joined == body or with_times_quoted(header) != header:
        return False
    more = {len(WORD.findall(line)) - len(WORD.findall(header)) for line in joined}
    first_row_name = '"1" ' if header.startswith('"') else "1 "
    return more == {1} or (more == {0} and not body[0].startswith(first_row_name))


def unwrapped(line: str) -> str:
    """The text inside quotes that span all of it, or else the text itself."""
    found = WRAPPED.fullmatch(line)
    return found[1].replace('""', '"') + "\n" * line.endswith("\n") if found else line


def has_wrapped_rows(lines: Sequence[str]) -> bool:
    """Excel, expecting another separator, takes a row for one cell and saves it in quotes."""
    filled = [line for line in lines if line.strip()]
    wrapped = [line for line in filled if WRAPPED.fullmatch(line)]
    if 2 * len(wrapped) <= len(filled) and not any('""' in line for line in wrapped):
        return False
    inner = [unwrapped(line) for line in filled]
    separator = find_separator(inner)
    widths = {len(row) for row in split(inner, separator)}
    return separator != SPACES and len(widths) == 1 and widths != {1}
