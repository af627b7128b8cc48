"""Decides whether a column of numbers holds dates, such as 20240131, 1130131 or 45322."""

import re

import numpy as np
import pandas as pd

from scaffold.planning.suspects import is_ordered, sample
from scaffold.support.reader.column import Column, Numbers
from scaffold.support.reader.options import TableError
from scaffold.support.reader.serials import COMPACT, SERIAL, days_of_numbers, fitting_forms

DATE_WORD = r"(date|datetime|timestamp|datum|fecha)"
DATE_NAME = re.compile(rf"(.*[\W_])?{DATE_WORD}|{DATE_WORD}[\W_].*", re.IGNORECASE)
AMOUNT_NAME = re.compile(r".*[\W_](to|by|per)[\W_]date.*", re.IGNORECASE)  # sales to date
CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
RECENT = (25 * 365, 66 * 365)  # days since 1970: from 1995 to 2035
CALENDAR_STEPS = [14, 28, 29, 30, 31, 90, 91, 92, 365, 366]


def holds_dates(column: Column) -> bool:
    try:
        numbers = column.numbers
    except TableError:  # whoever uses it as numbers will say why not
        return False
    distinct = pd.unique(sample(numbers))
    distinct = distinct[~np.isnan(distinct)]
    if column.unit or not len(distinct) or np.median(distinct) < 10_000:
        return False
    name = CAMEL_HUMP.sub(" ", column.name)
    forms = fitting_forms(distinct, [*COMPACT, *SERIAL])
    if not forms or AMOUNT_NAME.fullmatch(name):
        return False
    days, named = days_of_numbers(distinct, forms[0]), bool(DATE_NAME.fullmatch(name))
    if forms[0] in COMPACT:
        return named or _fills_a_calendar(days[~np.isnan(days)], forms[0])
    if np.isnan(days).any() or _look_like_money(distinct):
        return False
    # Any amount of the right size is a serial date, so there has to be another sign.
    if named:
        return bool(days.max() < RECENT[1] or np.ptp(days) < 50 * 365)
    if len(days) < 10 or days.min() < RECENT[0] or days.max() > RECENT[1]:
        return False
    steps = np.diff(np.sort(days))
    regular = np.isin(steps, CALENDAR_STEPS).mean() > 0.9
    return is_ordered(numbers, 0.02) and bool(regular or np.median(steps) <= 7)


def _look_like_money(distinct: Numbers) -> bool:
    """Cents, or round sums. The hours of a day are not hundredths of it, and days are not round."""
    cents = np.round(distinct % 1 * 100, 4)
    if (cents % 1 == 0).all() and (cents % 25).any():
        return True
    return bool(len(distinct) > 4 and distinct.max() < 1e5 and not (distinct % 100).any())


def _fills_a_calendar(days: Numbers, form: str) -> bool:
    """Few numbers are valid dates, but codes such as 10101 and 10203 are, in a few months."""
    dates = pd.to_datetime(np.floor(days), unit="D")
    if form.startswith("yyyymmdd"):
        return len(days) > 4
    if form == "yyyymm":
        return dates.month.nunique() >= 6
    if "yyyy" in form:
        return len(days) >= 10 and dates.day.nunique() > 4
    return len(days) >= 20 and dates.month.nunique() >= 4 and bool(dates.day.max() >= 26)
