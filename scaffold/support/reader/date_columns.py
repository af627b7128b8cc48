"""What only a whole column says about its dates: the order of day and month, and the century."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .dates import EPOCH, ISO, STAMP, Days, days_of, half_swapped, is_date, needs_order
from .options import Context, TableError
from .serials import COMPACT, SERIAL, days_of_numbers, fitting_forms
from .text import MARKERS, quoted

LONG = 5000  # rows
ISO_LENGTH = len("2024-01-31 12:00:00")
YEAR = 365.25
LATEST_MIDDLE = (2035 - 1970) * YEAR  # two-digit years that centre later than this are 19xx
FULL_YEAR = re.compile(r"[^:]*?\d{4}")  # before any time, whose zone may have four digits too


def days_of_texts(name: str, texts: Sequence[str], file: Context) -> Days:
    order, days = _in_order(name, texts, file)
    short = [n for n, text in enumerate(texts) if text and not FULL_YEAR.match(text)]
    if not short:
        return days
    earlier = days.copy()
    earlier[short] = days_of([texts[n] for n in short], order, 1900)
    return _in_century(name, days, earlier, file)


def days_of_stamps(name: str, cells: NDArray[Any], missing: set[str], file: Context) -> Days | None:
    """A quick way through a long log, whose every cell differs. None if a cell needs more care."""
    if len(cells) < LONG or not (stamp := STAMP.fullmatch(cells[0])) or " " in stamp[1]:
        return None
    if any(map(is_date, missing)):
        return None
    if ISO.fullmatch(cells[0]) and stamp[4]:
        to_the_second = pd.Series([cell[:ISO_LENGTH] for cell in cells], dtype=object)
        pattern = f"%Y-%m-%d{cells[0][10]}%H:%M:%S"
        stamps = pd.to_datetime(to_the_second, format=pattern, errors="coerce")
        days = np.array((stamps - EPOCH) / pd.Timedelta(days=1), dtype=float)
    else:  # there are few dates, and few times of day
        cut = cells[0][stamp.end(1)]
        date_codes, dates = pd.factorize(np.array([c.partition(cut)[0] for c in cells], object))
        time_codes, times = pd.factorize(np.array([c.partition(cut)[2] for c in cells], object))
        parts_of_day = days_of([f"1970-01-01 {time}" for time in times], "ymd")
        days = days_of_texts(name, list(dates), file)[date_codes] + parts_of_day[time_codes]
    unread = set(cells[np.isnan(days)]) - missing
    return days if all(cell.lower() in MARKERS for cell in unread) else None


def days_of_digits(name: str, numbers: Days, file: Context) -> tuple[Days, str]:
    """The days, and the form in which the numbers hold them."""
    forms = fitting_forms(numbers, [*COMPACT, *SERIAL])
    if not forms:  # the likeliest form shows which value is at fault
        middle = np.sort(numbers[~np.isnan(numbers)])[::-1][: len(numbers) // 2 + 1][-1:]
        forms = fitting_forms(middle, ["yyyymmdd", "tttmmdd", *SERIAL]) or ["yyyymmdd"]
    trained = file.units.get(name, "")
    form = trained if trained in forms else _one_form(name, forms, file)
    days = days_of_numbers(numbers, form)
    if form.count("y") == 2 and form in COMPACT:
        days = _in_century(name, days, days_of_numbers(numbers, form, 1900), file)
    return days, form


def _one_form(name: str, forms: list[str], file: Context) -> str:
    """240131 can be read in three orders, and 01022024 in two."""
    orders = {"".join(dict.fromkeys(form)): form for form in forms if len(form) == len(forms[0])}
    if len(orders) == 1 or forms[0].startswith("yyyy") or forms[0] in SERIAL:
        return forms[0]
    if (order := file.reading.date_order or "") in orders:
        return orders[order]
    flags = " or ".join(file.flag("date_order", order) for order in orders)
    other = file.unless_frame(", or --number if they are no dates")
    raise TableError(
        f"The digits in column {name!r} are dates in more than one order. Add {flags}{other}."
    )


def _in_century(name: str, late: Days, early: Days, file: Context) -> Days:
    """Choose between 20xx and 19xx for each date, so that the column's dates lie together."""
    open_ = np.nan_to_num(late - early) > 0
    if not open_.any():
        return late
    middle = file.middles.get(name)
    if middle is None:
        settled = late[~open_ & ~np.isnan(late)]
        middle = float(np.median(settled)) if len(settled) > open_.sum() else _middle(late[open_])
    days = np.where(open_ & (np.abs(early - middle) < np.abs(late - middle)), early, late)
    if (days[open_] < late[open_]).any():
        file.notes.append(f"Read two-digit years in {name!r} as 19xx, where that is nearer.")
    return days


def _middle(late: Days) -> float:
    """The years lie on a circle. Cut it at the widest gap, and take the middle of the rest."""
    days = np.unique(late)
    gaps = np.diff(days, append=days[0] + 100 * YEAR)
    middle = days[gaps.argmax()] - (100 * YEAR - gaps.max()) / 2
    return float(middle - 100 * YEAR if middle > LATEST_MIDDLE else middle)


def _in_order(name: str, texts: Sequence[str], file: Context) -> tuple[str, Days]:
    example = next(filter(needs_order, [*texts[:1000], *texts[1000::100]]), None)
    if example and half_swapped(texts[:1000]):
        raise TableError(
            f"Column {name!r} mixes dates whose day is at most 12 with text such as "
            f"{quoted(example)}, as when a spreadsheet has swapped day and month. "
            "Use the file that it was imported from"
            f"{file.unless_frame(', or leave the column out with --drop')}."
        )
    if file.reading.date_order or not example:
        order = file.reading.date_order or "dmy"
        return order, days_of(texts, order)
    days = {order: days_of(texts, order) for order in ("dmy", "mdy")}
    failures = {order: int(np.isnan(found).sum()) for order, found in days.items()}
    if failures["dmy"] != failures["mdy"]:
        order = file.date_order = min(failures, key=failures.__getitem__)
        short = re.match(r"\d\d\D\d\d\D\d\d\b", example)
        if short and file.usual.date_order != order and _may_start_with_year(texts, days[order]):
            raise TableError(
                f"{quoted(short[0])} in column {name!r} may start with the year. "
                f"Add {file.flag('date_order', 'ymd')} if it does, "
                f"or else {file.flag('date_order', order)}."
            )
        return order, days[order]
    differing = np.flatnonzero(np.nan_to_num(days["dmy"] - days["mdy"]))
    if not len(differing) or "." in example[:3]:  # dotted dates always start with the day
        return "dmy", days["dmy"]
    if not (order := file.date_order or file.usual.date_order or ""):
        raise TableError(
            f"{quoted(texts[int(differing[0])])} in column {name!r} can be read in two ways. "
            f"Add {file.flag('date_order', 'dmy')} if the day comes first, "
            f"or {file.flag('date_order', 'mdy')} if the month does."
        )
    file.notes.append(
        f"Read {name!r} as {order}, like the other dates; {file.flag('date_order', 'ORDER')} "
        "chooses another order."
    )
    return order, days_of(texts, order)


def _may_start_with_year(texts: Sequence[str], usual: Days) -> bool:
    """24/01/15 is 2024 if reading it so gives valid dates that lie closer together."""
    other = days_of(texts, "ymd")
    if np.isnan(other).sum() > np.isnan(usual).sum():
        return False
    return bool(np.nanstd(other) < np.nanstd(usual))
