"""Dates that are stored as numbers: 20240131, Taiwan's 1130131, a spreadsheet's 45322."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Numbers = NDArray[np.float64]
# Each way to pack a date into digits, and the sizes of number that it gives. Likelier ones first.
COMPACT = {
    "yyyymmdd": (1900_00_00, 2200_00_00),
    "yyyymmddhh": (1900_00_00_00, 2200_00_00_00),
    "yyyymmddhhii": (1900e8, 2200e8),
    "yyyymmddhhiiss": (1900e10, 2200e10),
    "yyyymm": (1900_00, 2100_00),
    "ddmmyyyy": (1_00_0000, 32_00_0000),
    "mmddyyyy": (1_00_0000, 13_00_0000),
    "yymmdd": (1_01, 100_00_00),
    "ddmmyy": (1_00_00, 32_00_00),
    "mmddyy": (1_00_00, 13_00_00),
    "tttmmdd": (1_00_00, 150_00_00),  # the year in Taiwan, counted from 1911
}
# Counts since a fixed day: their sizes, how many make a day, and the count on 1 January 1970.
SERIAL = {
    "spreadsheet days": (1e4, 8e4, 1, 25_569),
    "seconds": (3e8, 5e9, 86_400, 0),
    "milliseconds": (3e11, 5e12, 86_400e3, 0),
    "microseconds": (3e14, 5e15, 86_400e6, 0),
    "nanoseconds": (3e17, 5e18, 86_400e9, 0),
}
UNIX = [form for form in SERIAL if form.endswith("seconds")]  # these count in UTC


def days_of_numbers(numbers: Numbers, form: str, century: int = 2000) -> Numbers:
    """Days since 1970, and NaN for what is no date in this form."""
    if form in SERIAL:
        low, high, a_day, start = SERIAL[form]
        return np.where((numbers >= low) & (numbers < high), numbers / a_day - start, np.nan)
    low, high = COMPACT[form]
    fits = (numbers >= low) & (numbers < high) & (numbers % 1 == 0)
    days = np.full(len(numbers), np.nan)
    if fits.any():
        days[fits] = _unpacked(numbers[fits].astype(np.int64), form, century)
    return days


def fitting_forms(numbers: Numbers, forms: list[str]) -> list[str]:
    """Those forms under which the most values are dates, provided that nearly all are."""
    distinct = pd.unique(numbers[:: 1 + len(numbers) // 5000])
    distinct = distinct[~np.isnan(distinct)]
    counts = {form: int(np.isfinite(days_of_numbers(distinct, form)).sum()) for form in forms}
    needed = max(*counts.values(), 0.95 * len(distinct), 1)
    return [form for form, count in counts.items() if count >= needed]


def _unpacked(numbers: NDArray[np.int64], form: str, century: int) -> Numbers:
    def field(letter: str, default: int = 0) -> NDArray[np.int64]:
        if letter not in form:
            return np.full(len(numbers), default)
        after = len(form) - 1 - form.rindex(letter)
        return np.array(numbers // 10**after % 10 ** form.count(letter))

    year = field("t") + 1911 if "t" in form else field("y") + century * (form.count("y") == 2)
    month, day = field("m"), field("d", 1)
    hour, minute, second = field("h"), field("i"), field("s")
    months = (12 * (year - 1970) + month - 1).astype("datetime64[M]")
    first, following = (start.astype("datetime64[D]").astype(int) for start in (months, months + 1))
    valid = (year >= 1900) & (year < 2200) & (month >= 1) & (month <= 12)
    valid &= (day >= 1) & (first + day <= following) & (hour <= 24) & (minute < 60) & (second < 60)
    return np.where(valid, first + day - 1 + (hour + minute / 60 + second / 3600) / 24, np.nan)
