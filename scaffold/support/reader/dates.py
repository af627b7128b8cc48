"""Dates in their usual spellings, in the clock time as written, whatever zone follows it."""

import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .durations import CLOCK, ZONE, hours_of_clock, with_am_pm

MONTH_NAMES = (
    "january february march april may june july august september october november december"
)
MONTHS = {
    name[:length]: number
    for number, name in enumerate(MONTH_NAMES.split(), 1)
    for length in (3, 4, 9)
}
STAMP = re.compile(rf"(.{{6,}}?)(?:,? |T| at ){CLOCK} ?{ZONE}", re.IGNORECASE)
YEAR_AFTER_TIME = re.compile(r"(.+?) (\d\d:\d\d:\d\d.*) (\d{4})")  # Tue Jun 3 10:00:00 PDT 2009
NO_PUNCTUATION = re.compile(r"(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d)")  # 20240131T120000
ISO = re.compile(
    r"(\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d(?::\d\d(?:\.\d+)?)?)?)(?:Z|[-+]\d\d:?\d\d)?", re.ASCII
)
WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*,? |(?<=\d)(st|nd|rd|th)\b")
YEAR_FIRST = re.compile(r"([12]\d{3})[-/.年](\d\d?)[-/.月](\d\d?)日?")
YEAR_AND_MONTH = re.compile(r"(?P<y>[12]\d{3})(?:[-/]| ?m|年)(?P<m>\d\d?)月?")
MONTH_AND_YEAR = re.compile(r"(?P<m>\d\d?)[-/](?P<y>(?:19|20)\d\d)")
QUARTER = re.compile(r"([12]\d{3})[- /]?q([1-4])|q([1-4])[- /]?([12]\d{3})")
SEASON = re.compile(r"([12]\d{3})[-/\u2013]((?:[12]\d)?\d\d)")  # 2023-24
WEEK = re.compile(r"([12]\d{3})[- ]?w(\d\d?)")
YEAR_LAST = re.compile(r"(\d\d?)([-/]|\. ?)(\d\d?)\2([12]\d{3}|\d\d)")
YEAR_IN_TAIWAN = re.compile(r"(1[0-4]\d|0[1-9]\d)[-/.年](\d\d?)[-/.月](\d\d?)日?")  # from 1911
NAMED = re.compile(r"(?:(\d\d?)\.?[- /]?)?([a-z]{3,9})\.?[- /]?(?:(\d\d?),?[- /])?(\d{4}|\d\d)")
NAMED_YEAR_FIRST = re.compile(r"(\d{4})[- /]([a-z]{3,9})(?:[- /](\d\d?))?")
ORDERS = ("dmy", "mdy", "ymd")
EPOCH = pd.Timestamp("1970-01-01")
Days = NDArray[np.float64]


def is_date(text: str) -> bool:
    return len(text) < 80 and any(not np.isnan(_moment(text, order, 2000)) for order in ORDERS[:2])


def days_of(texts: Sequence[str], order: str, century: int = 2000) -> Days:
    """Days since 1970, and NaN for what is not a date when read in this order."""
    if sum(map(bool, map(ISO.fullmatch, texts[:100]))) < 90:
        return np.array([_moment(text, order, century) for text in texts], dtype=float)
    # Long columns are mostly written by programs, in the one spelling that pandas reads fast.
    iso = [found[1] if found else "" for found in map(ISO.fullmatch, texts)]
    stamps = pd.to_datetime(pd.Series(iso, dtype=object), format="ISO8601", errors="coerce")
    days = np.array((stamps - EPOCH) / pd.Timedelta(days=1), dtype=float)
    for position in map(int, np.flatnonzero(np.isnan(days))):
        days[position] = _moment(texts[position], order, century)
    return days


def needs_order(text: str) -> bool:
    return bool(YEAR_LAST.match(text))


def half_swapped(texts: Sequence[str]) -> bool:
    """Excel, set to the other order, swaps the dates that it can and leaves the rest as text."""
    converted = [int(text[8:10]) for text in texts if ISO.fullmatch(text)]
    left = [max(int(found[1]), int(found[3])) for found in map(YEAR_LAST.match, texts) if found]
    return min(len(converted), len(left)) >= 5 and max(converted) <= 12 < min(left)


def stamp_of(text: str) -> re.Match[str] | None:
    """The date, the parts of the time and those of the zone, if the text has a time."""
    if text[-5:-4] == " " and (late := YEAR_AFTER_TIME.fullmatch(text)):
        text = f"{late[1]} {late[3]} {late[2]}"
    if text[8:9] == "T":
        text = NO_PUNCTUATION.sub(r"\1-\2-\3 \4:\5:\6", text)
    return STAMP.fullmatch(with_am_pm(text))


def _moment(text: str, order: str, century: int) -> float:
    if not (found := stamp_of(text)):
        return _day(text, order, century)
    return _day(found[1], order, century) + hours_of_clock(*found.groups()[1:5]) / 24


@lru_cache(maxsize=50_000)
def _day(text: str, order: str, century: int) -> float:
    text = WEEKDAY.sub("", text.lower())
    try:
        if week := WEEK.fullmatch(text):
            return float((pd.Timestamp.fromisocalendar(int(week[1]), int(week[2]), 1) - EPOCH).days)
        year, month, day = _parts(text, order)
        full_year = int(year) + (0 if len(year) == 4 else century)
        return float((pd.Timestamp(full_year, int(month), int(day or 1)) - EPOCH).days)
    except (ValueError, OverflowError):
        return np.nan


def _parts(text: str, order: str) -> tuple[str, str | int, str | None]:
    """The year as it is written, the month and the day."""
    if found := YEAR_FIRST.fullmatch(text):
        return found[1], found[2], found[3]
    found = SEASON.fullmatch(text)
    if found and str(int(found[1]) + 1).endswith(found[2]) and not 1 <= int(found[2]) <= 12:
        return found[1], 7, None
    if found := YEAR_AND_MONTH.fullmatch(text) or MONTH_AND_YEAR.fullmatch(text):
        return found["y"], found["m"], None
    if found := QUARTER.fullmatch(text):
        return found[1] or found[4], 3 * int(found[2] or found[3]) - 2, None
    if (found := YEAR_IN_TAIWAN.fullmatch(text)) and (len(text) == 9 or "." not in text):
        return str(1911 + int(found[1])), found[2], found[3]
    if (found := YEAR_LAST.fullmatch(text)) and (found[2] != "." or len(text) >= 8):
        parts = dict(zip(order, found.group(1, 3, 4), strict=True))
        return parts["y"], parts["m"], parts["d"]
    if (found := NAMED_YEAR_FIRST.fullmatch(text)) and found[2] in MONTHS:
        return found[1], MONTHS[found[2]], found[3]
    if (found := NAMED.fullmatch(text)) and found[2] in MONTHS:
        day = found[1] or found[3]
        if day or len(found[4]) == 4:  # is "Jan 24" a day or a year?
            return found[4], MONTHS[found[2]], day
    raise ValueError(f"{text} is no date")
