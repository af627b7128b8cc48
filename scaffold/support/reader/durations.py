"""Times of day and durations, both in hours."""

import re
from collections.abc import Sequence

import numpy as np

CLOCK = r"(\d\d?)(?:[:.]([0-5]\d)(?:[:.]([0-5]\d(?:[.,]\d+)?))?|(?= ?[ap]m)) ?([ap]m)?"
ZONE_NAME = r"(?: ?\[?[a-z]+/[\w/]+\]?| \([\w ]+\))?"  # Europe/Paris, (Israel Standard Time)
ZONE = rf"(Z|UTC|GMT|(?-i:[A-Z]{{1,3}}T))? ?(?:([-+]\d\d?):?(\d\d)?)?{ZONE_NAME}"
TIME = re.compile(
    rf"(?=.*(?::|[ap]m$)|\d\d?\.\d\d\.\d\d$){CLOCK}(?:Z|(?<=:\d\d:\d\d)[-+]\d\d:\d\d)?",
    re.IGNORECASE,
)
DURATION = re.compile(r"(?:(\d{1,5}) days?,? )?(\d{1,5}):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?")
LAP = re.compile(r"(\d{1,3}):([0-5]\d\.\d+)")  # 1:23.456 can only be minutes and seconds
AMOUNT = r"(\d{1,6}(?:\.\d+)?) ?"
SPELLED = re.compile(
    rf"P?(?:{AMOUNT}(?:days?|d|天),? ?)?T?"
    rf"(?:{AMOUNT}(?:hours?|hrs?|h|小時|小时),? ?)?"
    rf"(?:{AMOUNT}(?:minutes?|mins?|m|分鐘|分钟|分|(?<=h\d\d)$),? ?)?"
    rf"(?:{AMOUNT}(?:seconds?|secs?|s|秒))?",
    re.IGNORECASE,
)
CODE = re.compile(r"\d+[A-Z]")  # 3D or 5S
HALVES = {"上": "am", "下": "pm"}
CHINESE_HALF = re.compile(r" ?([上下])午 ?(\d[\d:]+)?")
MINUTES_FIRST = "mm:ss"


def hour_of(text: str, minutes_first: bool = False) -> float:
    """18.5 for 18:30 or 6:30 PM, 30.5 for 30:30 or 30h 30m, and NaN for anything else."""
    if found := LAP.fullmatch(text):
        return _total([None, None, *found.groups()])
    if found := DURATION.fullmatch(text):
        return _total(found.groups()) / (60 if minutes_first and not found[4] else 1)
    if found := TIME.fullmatch(with_am_pm(text)):
        return hours_of_clock(*found.groups())
    found = None if CODE.fullmatch(text) else SPELLED.fullmatch(text)
    return _total(found.groups()) if found and found.lastindex else np.nan


def has_minutes_first(texts: Sequence[str]) -> bool:
    """Beside 1:02:10, a stopwatch's 59:30 is minutes and seconds."""
    if len({text.count(":") for text in texts} & {1, 2}) < 2:
        return False
    durations = [found for found in map(DURATION.fullmatch, texts) if found]
    short = [int(found[2]) for found in durations if not found[4]]
    long = [int(found[2]) for found in durations if found[4]]
    if not short or not long or max(short) > 59:
        return False
    return 0 < min(long) <= max(long) <= 5 or (max(short) > 24 and max(long) < 24)


def hours_of_clock(hour: str, minute: str | None, second: str | None, half: str | None) -> float:
    hours = int(hour) % 12 + 12 * (half.lower() == "pm") if half else int(hour)
    seconds = (second or "").replace(",", ".")
    return _total([None, str(hours), minute, seconds]) if hours <= 24 else np.nan


def with_am_pm(text: str) -> str:
    if text.isascii():
        return text
    return CHINESE_HALF.sub(lambda m: f" {m[2] or ''}{HALVES[m[1]]}", text).strip()


def _total(parts: Sequence[str | None]) -> float:
    days, hours, minutes, seconds = (float(part or 0) for part in parts)
    return 24 * days + hours + minutes / 60 + seconds / 3600
