"""One column of a table, read as numbers, dates, times of day or labels."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, NoReturn

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..core.missing import LABELS_READ_AS_NAN
from .date_columns import days_of_digits, days_of_stamps, days_of_texts
from .dates import MONTHS, is_date
from .durations import MINUTES_FIRST, has_minutes_first, hour_of
from .layout import LABELS, NUMBERS
from .numerals import SHORT_FACTORS, Numerals, spelling
from .options import Context, TableError
from .serials import COMPACT, SERIAL, UNIX
from .text import (
    MARKERS,
    NEVER_LABELS,
    counted,
    label_key,
    listing,
    matching,
    quoted,
    tidy,
    truth_of,
)
from .zones import LOCAL, UNCLEAR, find_zone, in_zone, offsets_of

Numbers = NDArray[np.float64]
PERIODS = MONTHS | {f"q{quarter}": quarter for quarter in (1, 2, 3, 4)}
TESTS: dict[str, Callable[[str], object]] = {
    "date": is_date,
    "time": lambda text: not np.isnan(hour_of(text)),
    "number": spelling,
}


def is_scale(unit: str) -> bool:
    """True of 2.5% and 1.6K, which may be 0.025 and 1,600."""
    return unit == "%" or (unit.lower() in SHORT_FACTORS and unit != "m")


class Column:
    def __init__(self, name: str, cells: NDArray[Any], rows: NDArray[Any], file: Context) -> None:
        self.name, self.cells, self.rows, self.file = name, cells, rows, file
        self.is_text = cells.dtype == object
        self.declared = ""  # what the file itself says that it holds
        self.unit = ""  # of its numbers, once they have been read
        self.form = ""  # likewise, of its dates or times: yyyymmdd, a time zone or mm:ss
        self.missing = set()
        for marker in map(str, file.reading.missing):
            column, _, value = marker.rpartition("=")
            self.missing.add(tidy(value if column and matching(column, [name]) else marker))

    @property
    def is_labelled(self) -> bool:
        return self.declared == LABELS

    @cached_property
    def distinct(self) -> tuple[NDArray[np.intp], list[str]]:
        """Each text is read once, however many rows hold it."""
        codes, values = pd.factorize(self.cells, use_na_sentinel=False)
        if self.is_text:
            return codes, [tidy(text) for text in values]
        digits = np.where((np.abs(values) >= 1e15) & (np.abs(values) < 2**53), 16, 15)  # all exact
        return codes, [f"{value + 0:.{n}g}" for value, n in zip(values, digits, strict=True)]

    @cached_property
    def _values(self) -> list[str]:
        """The distinct texts, with an empty one for each marker of a gap."""
        texts = self.distinct[1]
        return ["" if text.lower() in MARKERS or text in self.missing else text for text in texts]

    @cached_property
    def kind(self) -> str:
        """What most cells hold: number, date, time, or else text."""
        if not self.is_text:
            return "number"
        step = max(1, len(self.cells) // 500)
        sample = [tidy(cell) for cell in self.cells[::step]]
        sample = [
            text for text in sample if text.lower() not in MARKERS and text not in self.missing
        ]
        sample = sample or [text for text in self._values if text][:500]
        fitting = {kind: [text for text in sample if test(text)] for kind, test in TESTS.items()}
        kind = max(reversed(fitting), key=lambda kind: len(fitting[kind]))  # 10.05.00 is a time
        good, strays = fitting[kind], len(sample) - len(fitting[kind])
        if len(good) <= strays:
            return "text"
        if kind == "number":
            units = Numerals(good).units
            words = any(unit.isalpha() for unit in units)
            if len(units) > 1 and len(fitting["time"]) >= len(good):
                return "time"  # 90 min, 2 h
            if words and len(units) > 1 and (len(set(good)) <= 20 or len(units) > 3):
                return "text"  # 1st, 2nd or 12A, 12B
        # A few strays are typing errors, for the user to settle. Many make it a column of labels.
        few_kinds = len(set(sample) - set(good)) <= 3 and len(set(good)) > 10
        most = (0.15 if len(set(good)) > 20 else 0.05) * len(sample)
        return kind if strays <= max(1, most) or few_kinds else "text"

    @cached_property
    def holds_codes(self) -> bool:
        """True of digits that a number would not keep: a postcode's first 0, or a long ID's end."""
        if not self.is_text:
            return False
        texts = [text.removeprefix("-") for text in self._values[:1000] if text]
        if not all(text.isdecimal() for text in texts):
            return False
        long = [text for text in texts if len(text) > 15]
        are_long = 2 * len(long) > len(texts) and any(f"{float(t):.0f}" != t for t in long)
        return are_long or any(re.fullmatch(r"0\d{3,}", text) for text in texts)

    @cached_property
    def numbers(self) -> Numbers:
        gaps = Numerals(sorted(self.missing)).values("point") if self.missing else np.empty(0)
        if self.is_text and self._are_truths(self._values):
            truths = [truth_of(text) if text else np.nan for text in self._values]
            values = np.array(truths, dtype=float)[self.distinct[0]]
        elif self.is_text:
            numerals = Numerals(self._values)
            values = self._checked(numerals.values(self._decimal(numerals)), "a number")
            if len({unit.lower() for unit in numerals.units}) > 1:
                raise TableError(
                    f"Column {self.name!r} mixes the units {listing(numerals.units)}. "
                    "Convert them to one unit"
                    f"{self.file.unless_frame(', or leave the column out with --drop')}."
                )
            self.unit = "".join(numerals.units[:1])
            if is_scale(self.unit):
                self._check_scale(numerals, values, gaps)
        else:
            values = self.cells.astype(float)
        for gap in gaps:
            values[values == gap] = np.nan
        if (infinite := np.abs(values) > 1e100).any():
            values[infinite] = np.nan
            count = counted(int(infinite.sum()), "infinite value")
            self.file.notes.append(f"Column {self.name!r} has {count}, read as missing.")
        return values

    @staticmethod
    def _are_truths(texts: list[str]) -> bool:
        """True of a mix of yes, TRUE and 1 and their opposites, but F may be a grade."""
        filled = (text for text in texts if text)
        return all(truth_of(text) is not None and text.lower() not in "tf" for text in filled)

    def _check_scale(self, numerals: Numerals, values: Numbers, gaps: Numbers) -> None:
        """Beside 3 kg, 4 is in kg. Beside 1.6K or 2.5%, a bare number may be on another scale."""
        codes, texts = self.distinct
        plain = np.array([bool(kind and not kind.unit) for kind in numerals.spellings])
        bare = plain[codes] & (values != 0) & ~np.isin(values, gaps)
        if bare.any() and (self.unit != "%" or np.abs(values[bare]).max() <= 1):
            marked = texts[
                next(n for n, kind in enumerate(numerals.spellings) if kind and kind.unit)
            ]
            row = int(bare.argmax())
            raise TableError(
                f"Column {self.name!r} mixes {quoted(marked)} with {quoted(texts[codes[row]])} "
                f"(row {self.rows[row]}), which may be on another scale. Write them all one way"
                f"{self.file.unless_frame(', or use --category if they are labels')}."
            )

    @cached_property
    def hours(self) -> Numbers:
        if self.kind == "number" and not self._is_spelled_duration():
            return self.numbers
        if self.file.units.get(self.name) == MINUTES_FIRST or has_minutes_first(self._values):
            self.form = MINUTES_FIRST
        hours = [hour_of(text, bool(self.form)) for text in self._values]
        return self._checked(np.array(hours), "a time of day or a duration")

    def _is_spelled_duration(self) -> bool:
        """Whole numbers can be hours as they stand, but not 90 min, and 18.30 is unclear."""
        return not all(re.fullmatch(r"\d*(\.0+)?", text) for text in self._values)

    @property
    def amounts(self) -> Numbers:
        """What a regression predicts: numbers, or durations in hours."""
        return self.hours if self.kind == "time" else self.numbers

    @cached_property
    def days(self) -> Numbers:
        """Days since 1970, to the second, on the clock of the column's time zone."""
        if self.kind == "number":
            days, self.form = days_of_digits(self.name, self.numbers, self.file)
            if (wrong := np.isnan(days) & ~np.isnan(self.numbers)).any():
                self._refuse(int(wrong.argmax()), "a date")
            if self.form in UNIX and self.given_zone:
                self.form = self.given_zone
                days = in_zone(days, np.zeros(len(days)), self.form)
        else:
            quick = days_of_stamps(self.name, self.cells, self.missing, self.file)
            days = self._in_own_zone(self._days_of_texts() if quick is None else quick)
        return np.round(days * 86_400) / 86_400

    @property
    def given_zone(self) -> str:
        """The time zone that config.toml or the run has for this column, if any."""
        given = self.file.units.get(self.name, "")
        if given in UNIX:
            return "" if self.kind == "number" else "UTC"
        return "" if given in COMPACT or given in SERIAL else given

    def _in_own_zone(self, days: Numbers) -> Numbers:
        offsets = offsets_of(self.cells)
        self.form = self.given_zone or find_zone(days, offsets, self.declared)
        if not self.form or np.isnan(offsets).all():
            return days
        if self.form != LOCAL and (unclear := offsets == UNCLEAR).any():
            self._refuse(int(unclear.argmax()), "a time with an offset from UTC, such as -08:00")
        converted = in_zone(days, offsets, self.form)
        if not self.given_zone and (np.abs(converted - days) > 1e-4).any():
            self.file.notes.append(
                f"{self.name!r} has several time zones, so it is converted to {self.form}. "
                f'To read each time as its own clock shows it, write "{LOCAL}" under [units] in '
                "config.toml."
            )
        return converted

    def _days_of_texts(self) -> Numbers:
        return self._checked(days_of_texts(self.name, self._values, self.file), "a date")

    @property
    def moments(self) -> Numbers:
        """What puts rows in order of time: dates, times, numbers such as years, or Jan and Q1."""
        if self.kind == "number":  # once read as dates, 31012024 comes before 01022024
            are_dates = self.form or self.file.units.get(self.name) in COMPACT
            return self.days if are_dates else self.numbers
        if self.kind == "time":
            return self.hours
        return self.days if self.periods is None else self.periods

    @cached_property
    def periods(self) -> Numbers | None:
        """The number of each row's month or quarter, if the column holds only their names."""
        if not self.is_text or tidy(self.cells[0]).lower() not in PERIODS.keys() | MARKERS:
            return None
        if not all(text.lower() in PERIODS for text in self._values if text):
            return None
        numbers = [PERIODS.get(text.lower(), np.nan) for text in self._values]
        return np.array(numbers, dtype=float)[self.distinct[0]]

    @cached_property
    def prose(self) -> NDArray[np.object_]:
        """Each row's text on one line, or NaN. No row's reading depends on the other rows."""
        codes, texts = self.distinct
        gaps = {*NEVER_LABELS, *LABELS_READ_AS_NAN, *self.missing}
        return np.array([np.nan if text in gaps else text for text in texts], dtype=object)[codes]

    @cached_property
    def labels(self) -> "pd.Categorical[str]":
        merged, labels = pd.factorize(self._distinct_labels)
        return pd.Categorical.from_codes(merged[self.distinct[0]], pd.Index(labels, dtype=object))

    @property
    def label_texts(self) -> NDArray[np.object_]:
        """Each row's label, or NaN."""
        return self._distinct_labels[self.distinct[0]]

    @cached_property
    def feature_labels(self) -> NDArray[np.object_]:
        """The same, but whatever pandas would read as NaN is one label. See core/missing.py."""
        codes, texts = self.distinct
        labels = pd.Series(self._distinct_labels, dtype=object)
        spelled = sorted(set(labels[[text in LABELS_READ_AS_NAN for text in texts]].dropna()))
        if spelled and (len(spelled) > 1 or labels.hasnans):
            labels = labels.mask(labels.isna() | labels.isin(spelled), spelled[-1])
            self.file.notes.append(
                f"In {self.name!r}, NA, None and missing values are one label, because pandas "
                "reads them all as NaN. To keep such a label apart, give it another name."
            )
        return labels.to_numpy()[codes]

    @cached_property
    def _distinct_labels(self) -> NDArray[np.object_]:
        """Spellings of one label (Yes, yes) become the most common of them."""
        codes, texts = self.distinct
        gaps = NEVER_LABELS | self.missing
        texts = self._values if self.kind == "number" else ["" if t in gaps else t for t in texts]
        if len(texts) <= 20_000:  # beyond that, hardly a label is common enough to matter
            texts = self._merged(texts, np.bincount(codes))
        return np.array([text or np.nan for text in texts], dtype=object)

    def _merged(self, texts: list[str], counts: NDArray[np.intp]) -> list[str]:
        spellings: dict[str, dict[str, int]] = defaultdict(lambda: defaultdict(int))
        key_of = truth_of if self._are_truths(texts) else label_key
        keys = [str(key_of(text)) if text else "" for text in texts]
        for key, text, count in zip(keys, texts, counts, strict=True):
            spellings[key][text] += count
        best = {key: max(found, key=found.__getitem__) for key, found in spellings.items()}
        gaps = set(map(label_key, self.missing))
        best |= {key: "" for key, text in best.items() if label_key(text) in gaps}
        mixed = next((found for key, found in spellings.items() if key and len(found) > 1), {})
        if rows := [self._first_row(texts.index(text)) for text in mixed]:
            self.file.notes.append(
                f"In {self.name!r}, spellings like those in rows {rows[0]} and {rows[1]} are one "
                "label."
            )
        return [best[key] for key in keys]

    def _first_row(self, code: int) -> int:
        return int(self.rows[(self.distinct[0] == code).argmax()])

    def _decimal(self, numerals: Numerals) -> str:
        file = self.file
        if not numerals.unclear or self.declared == NUMBERS:
            return "point"
        if len(numerals.marks) == 1:
            return min(numerals.marks)
        if mark := file.reading.decimal or (None if numerals.marks else file.decimal):
            return mark
        if file.usual.decimal and not numerals.marks:
            file.notes.append(
                f"Read {self.name!r} with a decimal {file.usual.decimal}, as in training."
            )
            return file.usual.decimal
        point, comma = (Numerals([numerals.unclear]).values(mark)[0] for mark in ("point", "comma"))
        raise TableError(
            f"{quoted(numerals.unclear)} in column {self.name!r} can be read in two ways. "
            f"Add {file.flag('decimal', 'point')} if it is {point:g}, "
            f"or {file.flag('decimal', 'comma')} if it is {comma:g}."
        )

    def _checked(self, values: Numbers, what: str) -> Numbers:
        """One value for each row, provided that every text was understood."""
        codes = self.distinct[0]
        if wrong := [n for n in np.flatnonzero(np.isnan(values)) if self._values[n]]:
            others = [self._values[n] for n in wrong[1:]]
            self._refuse(int((codes == wrong[0]).argmax()), what, others)
        return values[codes]

    def _refuse(self, row: int, what: str, others: Sequence[str] = ()) -> NoReturn:
        text = quoted(self.distinct[1][self.distinct[0][row]])
        raise TableError(
            f"{text} in row {self.rows[row]} of column {self.name!r} is not {what}. "
            f"Correct it, or add {self.file.flag('missing', text)} to read it as missing."
            + (f" The same goes for {listing(others, 8)}." if others else "")
        )
