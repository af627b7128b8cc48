"""Decides what each column is good for."""

import re
import unicodedata
from typing import NamedTuple

import numpy as np
import pandas as pd

from scaffold.planning.hidden_dates import holds_dates
from scaffold.support.reader.column import Column, Numbers
from scaffold.support.reader.dates import MONTHS
from scaffold.support.reader.layout import BINARY
from scaffold.support.reader.options import LEFT_OUT, TableError
from scaffold.support.reader.text import MARKERS, NEVER_LABELS, counted, listing, quoted, tidy

ID_NAME = re.compile(r"(^|[\W_])(?i:id|uuid|guid)$|[a-z](ID|Id)$|^(?i:id)[\W_]")
SERIAL_NAME = re.compile(r"[\W_](no|nr|number|key)\.?$|^(index|row|no\.?|#|unnamed: \d+)$", re.I)
ROW_NAME = re.compile(r"column_1|row.?(names?|num(ber)?)|rank(ing)?|.+[\W_]rank", re.IGNORECASE)
POSTCODE_NAME = re.compile(r"(^|[\W_])(zip|zip.?code|post(al)?.?code|plz)$", re.IGNORECASE)
PERSON_NAME = re.compile(
    r"(patient|student|pupil|participant|respondent)(.?(id|no|number|name))?"
    r"|(subject|person|user|customer|client|member|employee).?(id|no|number)",
    re.IGNORECASE,
)
MAYBE_PERSON_NAME = re.compile(r"subject|subj|user|customer|client|employee", re.IGNORECASE)
FEWEST_PEOPLE = 10
WORDS_A_LETTER = {"CJK": 0.6, "HIRAGANA": 0.4, "KATAKANA": 0.25}
WORDS_A_LETTER |= dict.fromkeys(["THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN"], 0.2)
MONTH = "|".join(MONTHS)
DATE_LIKE = re.compile(
    rf"({MONTH})\W?\d\d?|\d\d?\W?({MONTH})"
    r"|(\d{4}[-/.][01]?\d[-/.][0-3]?\d|[0-3]?\d/[0-3]?\d/\d{4}),? .{0,6}\d:\d\d.{0,25}",
    re.IGNORECASE,
)


class Role(NamedTuple):
    name: str
    """number, category, text, date, calendar, time or LEFT_OUT."""
    detail: str
    """What the column holds, or the reason for leaving it out."""


def find_role(column: Column, *, first: bool, has_index: bool) -> Role:
    if column.declared == BINARY:
        return Role(LEFT_OUT, "binary")
    if column.is_labelled:
        return describe(column, "category", leave_constant=True)
    if column.kind == "number" and names_people(column):
        return _text_role(column)
    if column.kind == "number" and not _is_named_as_code(column.name) and holds_dates(column):
        return describe(column, "date", leave_constant=True)
    if column.kind == "number" and not column.holds_codes:
        return _number_role(column, first, has_index)
    if column.kind in ("date", "time"):
        return describe(column, column.kind, leave_constant=True)
    return _text_role(column)


def names_people(column: Column) -> bool:
    """Whether by numbers or by text. A `subject` may be History, so it has to hold codes."""
    is_sure = bool(PERSON_NAME.fullmatch(column.name))
    if not is_sure and not MAYBE_PERSON_NAME.fullmatch(column.name):
        return False
    texts = [text for text in column.distinct[1][:1000] if text.lower() not in MARKERS]
    are_codes = all(re.fullmatch(r"[^\s\d.]*\d[\w-]*(\.0)?", text) for text in texts)
    return len(texts) >= FEWEST_PEOPLE and (is_sure or are_codes)


def is_named_as_index(name: str) -> bool:
    return bool(ID_NAME.search(name) or SERIAL_NAME.search(name) or ROW_NAME.fullmatch(name))


def _is_named_as_code(name: str) -> bool:
    return bool(ID_NAME.search(name) or SERIAL_NAME.search(name) or POSTCODE_NAME.search(name))


def describe(
    column: Column, role: str, *, leave_constant: bool = False, is_target: bool = False
) -> Role:
    """Read the whole column in this role, so that a bad cell shows now and not in training."""
    if role == "text":
        first = next((text for text in map(tidy, map(str, column.cells)) if text), "")
        return Role(role, f"such as {quoted(first)}")
    if role == "category":
        codes, labels = pd.factorize(column.label_texts if is_target else column.feature_labels)
        count, gaps = len(labels), int((codes < 0).sum())
        detail = f"{counted(count, 'value')}: {listing(labels[:3])}"
        detail += ", ..." * (count > 3)
        constant = count + bool(gaps) < 2  # a tick or a blank is two values
    else:
        values = values_of(column, role)
        gaps = int(np.isnan(values).sum())
        ends = [] if gaps == len(values) else [np.nanmin(values), np.nanmax(values)]
        detail = " to ".join(_shown(value, role) for value in ends)
        constant = len(set(ends)) < 2
    if leave_constant and constant:
        return Role(LEFT_OUT, "empty" if gaps == len(column.cells) else "constant")
    return Role(role, f"{detail}; {gaps:,} missing" if gaps else detail)


def values_of(column: Column, role: str) -> Numbers:
    return column.days if role == "date" else column.hours if role == "time" else column.numbers


def _shown(value: float, role: str) -> str:
    if role == "date":
        return str(np.datetime64(int(np.floor(value)), "D"))
    return f"{int(value):02}:{int(value * 60 % 60):02}" if role == "time" else f"{value:.10g}"


def _number_role(column: Column, first: bool, has_index: bool) -> Role:
    values = column.numbers[~np.isnan(column.numbers)]
    is_tick = 0 < len(values) < len(column.cells) and (values == 1).all()
    if is_tick or POSTCODE_NAME.search(column.name):
        return describe(column, "category", leave_constant=True)
    if len(values) > 2 and (values == values.round()).all():
        distinct = len(pd.unique(values))
        counts_up = distinct == len(values) == np.ptp(values) + 1
        years = values.min() >= 1800 and values.max() <= 2100
        unnamed = first and column.name == "column_1"
        if ID_NAME.search(column.name) and distinct > 1:
            few = distinct <= min(100, len(values) / 5)
            return describe(column, "category") if few else Role(LEFT_OUT, "ID")
        if SERIAL_NAME.search(column.name) and distinct > 0.95 * len(values):
            return Role(LEFT_OUT, "row index" if counts_up else "ID")
        if counts_up and not years and (unnamed or len(values) >= 20):
            return Role(LEFT_OUT, "row index" if values.min() <= 1 else "ID")
        if unnamed and (np.diff(values) > 0).all() and values[0] <= 10 and len(values) >= 20:
            return Role(LEFT_OUT, "row index")
        if unnamed and has_index and not years:  # of rows that were shuffled, picked or joined
            return Role(LEFT_OUT, "row index")
    return describe(column, "number", leave_constant=True)


def _text_role(column: Column) -> Role:
    # A look at the raw cells spares tidying a million IDs.
    cells = column.cells if column.is_text else column.prose[~pd.isna(column.prose)]
    sample = [c for c in cells[:: max(1, len(cells) // 50_000)] if c.strip() not in NEVER_LABELS]
    distinct = list(dict.fromkeys(sample))
    examples = distinct[:: 1 + len(distinct) // 200]
    words = float(np.mean([_word_count(text) for text in examples] or [0]))
    is_prose = words >= 6 or (words >= 3 and not _are_names(examples))
    share = len(distinct) / max(1, len(sample))
    most = 0.5 if len(column.cells) < 100_000 else 0.95  # a sample has fewer repeats
    if (share > most and len(distinct) > 20) or (share == 1 and len(distinct) >= 8):
        if all(DATE_LIKE.fullmatch(text.strip()) for text in distinct[:200]):
            raise TableError(
                f"{quoted(distinct[0])} in column {column.name!r} looks like a date, but not in a "
                "spelling that is clear. Save the dates as 2024-01-31, or leave them out: "
                f"--drop {column.name!r}."
            )
        if not is_prose:
            return Role(LEFT_OUT, "free text" if words > 1.5 else "ID")
    elif len(distinct) <= 100:
        return describe(column, "category", leave_constant=True)
    if is_prose and (words >= 6 or share > 0.1):
        return describe(column, "text")
    return Role(LEFT_OUT, "ID") if ID_NAME.search(column.name) else describe(column, "category")


def _word_count(text: str) -> float:
    """Chinese, Japanese and Thai put no space between words, so count their letters."""
    text = text[:500]
    spaced = sum(any(map(str.isalpha, word)) for word in text.split())
    if text.isascii():
        return spaced
    scripts = [unicodedata.name(letter, "").partition(" ")[0] for letter in text]
    return max(spaced, sum(WORDS_A_LETTER.get(script, 0) for script in scripts))


def _are_names(texts: list[str]) -> bool:
    """People, places and titles start most of their words with a capital."""
    words = [word for text in texts for word in text.split()[1:] if word[0].isalpha()]
    return 2 * sum(word[0].isupper() for word in words) > len(words)
