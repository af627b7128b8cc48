"""Finds the rows that are not data: empty ones, repeated headers, footnotes and totals."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .layout import is_value
from .numerals import Numerals
from .subtotals import find_subtotals
from .text import MARKERS, counted, tidy

TOTAL = re.compile(
    r"(.{0,40} |sub-?)?(totals?|totale|totaal|gesamt|(gesamt)?ergebnis|summe|итого|всего"
    r"|合计|合計|总计|總計|小计|小計|합계|סה[\"״]כ)( ?[:(].{0,30}| general| général)?",
    re.IGNORECASE,
)
SUMMARY = re.compile(
    r"(sum|overall|all|total .{1,30}|suma|somme|סכום|總和|总和|(.{1,20} )?(average|avg|mean)"
    r"|promedio|m[eé]dia|moyenne|mittelwert|durchschnitt|gemiddelde|среднее"
    r"|ממוצע.{0,12}|.{0,4}平均.{0,4}|평균)[.:]?",
    re.IGNORECASE,
)
STATISTIC = re.compile(
    r"(.{1,20} )?(max(imum)?|min(imum)?|highest|lowest|median|count|sd|std\.? ?(dev\w*)?"
    r"|standard deviation|מקסימום|מינימום|חציון|סטיית תקן|最[高低大小].?|中位[數数]|標準差|标准差)"
    r"( score| mark| grade)?[.:]?",
    re.IGNORECASE,
)
FULL_MARKS = re.compile(
    r"points possible|(max(imum)?|full) (points|marks|score)|out of", re.IGNORECASE
)
FOOTNOTE = re.compile(r"#|\*|```|©|\(?\d+ rows|(source|notes?|generated|exported)\b", re.IGNORECASE)
LAST_ROWS = 10
Column = NDArray[Any]


def rows_like(columns: Sequence[Column], texts: Sequence[str]) -> NDArray[np.intp]:
    """The rows whose cells equal `texts`. Each column narrows the search, numbers first."""
    rows = np.arange(len(columns[0]))
    for column, text in sorted(
        zip(columns, texts, strict=True), key=lambda p: p[0].dtype == object
    ):
        if column.dtype == object:
            rows = rows[np.array([cell.strip() == text for cell in column[rows]], dtype=bool)]
        else:
            rows = rows[:0] if text else rows[np.isnan(column[rows])]
    return rows


def find_extras(columns: Sequence[Column], decimal: str) -> tuple[list[int], list[str]]:
    """Footnotes and totals in a table that has no empty rows, and a note on each kind."""
    end, notes = len(columns[0]), []
    while end > max(1, len(columns[0]) - LAST_ROWS) and _footnote(columns, end - 1):
        end -= 1
    if end < len(columns[0]):
        notes.append(f"Skipped {counted(len(columns[0]) - end, 'note')} below the table.")
    start = 0  # a gradebook's export starts with each task's highest score
    label = _text(columns[0][0])
    if end > 1 and FULL_MARKS.fullmatch(label) and columns[0][0] not in columns[0][1:]:
        start = 1
        notes.append("Skipped the first row, which holds the highest possible scores.")
    skipped = [*range(start), *range(end, len(columns[0]))]
    if end - start <= 2:
        return skipped, notes
    body = [column[start:end] for column in columns]
    totals = find_subtotals(body, lambda column: _numbers(column, decimal))
    rest = np.delete(np.arange(end - start), totals)
    totals += rest[_totals([c[rest] for c in body] if totals else body, decimal)].tolist()
    if totals:
        notes.append(f"Skipped {counted(len(totals), 'row')} of totals.")
    return [*skipped, *(start + row for row in totals)], notes


def _cells(columns: Sequence[Column], row: int) -> list[str]:
    return [_text(column[row]) for column in columns]


def _text(cell: Any) -> str:
    return tidy(cell) if isinstance(cell, str) else "" if np.isnan(cell) else str(cell)


def _footnote(columns: Sequence[Column], row: int) -> str:
    first, *others = _cells(columns, row)
    if any(others) or not others or first.lower() in MARKERS or is_value(first):
        return ""
    if TOTAL.fullmatch(first) or FOOTNOTE.match(first) and first not in columns[0][:row]:
        return first
    return first if is_value(_text(columns[0][0])) and " " in first else ""


def _totals(columns: Sequence[Column], decimal: str) -> list[int]:
    count = len(columns[0])
    named: set[int] = set()  # rows that call themselves a total
    sure: set[int] = set()
    for column in (column for column in columns if column.dtype == object):
        # Totals are labelled in a column of labels, or else at the very end.
        labels = column if len(set(column[:2000])) < 1000 else column[-LAST_ROWS:]
        found = [label for label in set(labels) if TOTAL.fullmatch(label.strip())]
        rows = np.flatnonzero(pd.Series(column, dtype=object).isin(found) if found else [])
        named |= set(map(int, rows))
        if len(rows) == 1 and rows[0] == count - 1 and len(column[-1].split()) <= 2:
            sure.add(count - 1)
    summaries, statistics = _summaries(columns)
    if named == sure and not summaries and not _stands_out(columns, decimal):
        return sorted(sure)
    numbers = np.column_stack([_numbers(column, decimal) for column in columns])
    body = np.delete(numbers, sorted(named | summaries) or [count - 1], axis=0)
    sums, sizes = np.nansum(body, axis=0), (~np.isnan(body)).sum(axis=0).clip(1)
    if not named | summaries:  # with no label, every figure has to add up
        texts = (c for c, number in zip(columns, numbers[-1], strict=True) if np.isnan(number))
        if any(_text(c[-1]).lower() not in MARKERS and c[-1] in c[:-1] for c in texts):
            return []  # it shares a label with the rows above, so it is one of them
        filled = int((~np.isnan(numbers[-1])).sum())
        enough = count > 4 and (filled > 1 or "" in _cells(columns, count - 1))
        return [count - 1] if enough and _share_equal(numbers[-1], sums, 1e-6) == 1 else []
    described = _statistics_of(body) if statistics else []
    totals, start = set(sure), 0
    for row in sorted(named | summaries):
        wanted = [sums, sums / sizes] if row in summaries else [sums]
        if row in statistics:
            wanted = list(described)
        if row in named and row - start > 1:
            wanted.append(np.nansum(numbers[start:row], axis=0))
        if any(_share_equal(numbers[row], figures, 2e-3) >= 0.5 for figures in wanted):
            totals.add(row)
        start = row + 1
    if len(totals) == 1:
        totals -= statistics  # alone, Max is a pupil
    if len(named) > 2 * len(named & totals):  # mostly, "Total" is an ordinary label here
        totals -= named - sure - {count - 1}
    elif len(named) > 2:
        totals |= named
    return sorted(totals)


def _summaries(columns: Sequence[Column]) -> tuple[set[int], set[int]]:
    """The last rows, if labelled as summaries, and those of them that are no sum or mean."""
    summaries, statistics = set(), set()
    count = len(columns[0])
    for row in range(count - 1, max(1, count - 1 - LAST_ROWS), -1):
        cells = _cells(columns, row)
        if any(map(SUMMARY.fullmatch, cells)):
            summaries.add(row)
        elif any(map(STATISTIC.fullmatch, cells)):
            statistics.add(row)
        elif row < count - 3:
            break
    return summaries | statistics, statistics


def _statistics_of(body: NDArray[np.float64]) -> list[Column]:
    frame = pd.DataFrame(body)
    usual = frame.agg(["max", "min", "median", "count", "std"]).to_numpy(float)
    return [*usual, frame.std(ddof=0).to_numpy()]


def _stands_out(columns: Sequence[Column], decimal: str) -> bool:
    """A quick look: could the last row be the sum of the rows above it?"""
    filled = 0
    for column in columns:
        numbers = _numbers(column[-1001:], decimal)
        if not (numbers < 0).any() and numbers[-1] < 0.999 * np.nansum(numbers[:-1]):
            return False
        filled += not np.isnan(numbers[-1])
    return filled > 0


def _numbers(column: Column, decimal: str) -> NDArray[np.float64]:
    if column.dtype == object:
        codes, texts = pd.factorize(column)
        column = Numerals([tidy(text) for text in texts]).values(decimal)[codes]
    return np.where(np.abs(column) < 1e100, column, np.nan)


def _share_equal(row: Column, figures: Column, tolerance: float) -> float:
    filled = ~np.isnan(row) & ((row != 0) | (figures != 0))
    equal = np.isclose(row[filled], figures[filled], rtol=tolerance, atol=0)
    return float(equal.mean()) if filled.any() else 0
