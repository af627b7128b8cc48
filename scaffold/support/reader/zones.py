"""A column of dates has one time zone, and a time with an offset from UTC is converted to it."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo, available_timezones

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .dates import EPOCH, Days, stamp_of
from .options import TableError
from .text import tidy

LOCAL = "local"  # in place of a zone: each time is read as its own clock shows it
FIXED = re.compile(r"UTC(?:([-+][01]\d):([0-5]\d))?")
UNCLEAR = np.inf  # the offset of a zone that is only named: CST is in America and in China
MINUTES_A_DAY = 1440
SAMPLE = 2000


def offsets_of(cells: Sequence[str] | NDArray[np.object_]) -> Days:
    """Each time's minutes ahead of UTC, and NaN for one without a zone."""
    # Few texts follow the digits of the clock, so one cell is read for each of them.
    endings = [c.partition(":")[2].lstrip("0123456789:.,") if ":" in c else c for c in cells]
    examples = dict(zip(endings, cells, strict=True))
    offsets = {ending: _offset(tidy(cell)) for ending, cell in examples.items()}
    return np.array([offsets[ending] for ending in endings], dtype=float)


def _offset(text: str) -> float:
    if not (stamp := stamp_of(text)):
        return np.nan
    name, hours, minutes = stamp.groups()[-3:]
    if hours:
        return _minutes(hours, minutes or "0")
    if name:
        return 0 if name.upper() in ("Z", "UTC", "GMT") else UNCLEAR
    return UNCLEAR if re.search(r"[a-z]/|\)$", stamp.string[stamp.end(2) :]) else np.nan


def _minutes(hours: str, minutes: str) -> int:
    return int(hours) * 60 + int(minutes) * (-1 if hours.startswith("-") else 1)


def find_zone(days: Days, offsets: Days, declared: str) -> str:
    """A zone whose clock shows these times as they are written, or else the commonest offset."""
    known = np.isfinite(days) & (np.abs(offsets) < MINUTES_A_DAY)
    if not known.any():
        return ""
    if "/" in declared and declared in available_timezones():
        return declared
    distinct, counts = np.unique(offsets[known], return_counts=True)
    if len(distinct) == 2:  # perhaps winter time and summer time
        rows = np.flatnonzero(known)[:: 1 + known.sum() // SAMPLE]
        start = datetime(1970, 1, 1, tzinfo=UTC)
        shown = [timedelta(minutes=offset) for offset in offsets[rows]]
        moments = [start + timedelta(day) - o for day, o in zip(days[rows], shown, strict=True)]
        for name in sorted(name for name in available_timezones() if "/" in name):
            zone = ZoneInfo(name)
            pairs = zip(moments, shown, strict=True)
            if all(moment.astimezone(zone).utcoffset() == offset for moment, offset in pairs):
                return name
    commonest = int(distinct[counts.argmax()])
    hours, minutes = divmod(abs(commonest), 60)
    return f"UTC{'-' if commonest < 0 else '+'}{hours:02}:{minutes:02}"


def in_zone(days: Days, offsets: Days, zone: str) -> Days:
    """The times as the zone's clock shows them. One without an offset is in that zone already."""
    if zone == LOCAL:
        return days
    clock, known = _clock_of(zone), np.isfinite(days) & np.isfinite(offsets)
    seconds = np.round(days[known] * 86_400 - offsets[known] * 60)
    there = pd.DatetimeIndex(seconds.astype("datetime64[s]"), tz=UTC).tz_convert(clock)
    converted = days.copy()
    converted[known] = (there.tz_localize(None) - EPOCH) / pd.Timedelta(days=1)
    return converted


def _clock_of(zone: str) -> tzinfo:
    if fixed := FIXED.fullmatch(zone):
        return timezone(timedelta(minutes=_minutes(*fixed.groups("0"))))
    try:
        return ZoneInfo(zone)
    except (KeyError, ValueError, OSError):
        raise TableError(
            f"There is no time zone {zone!r}. Under [units] in config.toml, write one such as "
            f'"Europe/Paris" or "UTC+08:00", or "{LOCAL}" to read each time as its clock shows it.'
        ) from None
