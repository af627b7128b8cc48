"""Numbers as people write them: 1,234.5 and 1.234,5, $12, 7%, (40), 3 kg."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

CURRENCY = r"[A-Z]{0,2}[$¢£¤¥֏؋৳฿₠-₿]|(?:USD|EUR|GBP|CHF|JPY|CNY|INR|ILS|CAD|AUD|Rs\.?|kr\.?)"
UNIT = r"(?:[ck]?m|ft|in)1|sq\.? ?(?:ft|m)|°?[^\W\d_]{1,8}(?:[/\"״][^\W\d_]{1,3})?"
NUMBER = re.compile(
    rf"(?P<open>\()?(?P<sign>[-+])? ?(?P<before>{CURRENCY}|%)? ?(?P<inner>[-+(])?"
    r"(?P<body>(?P<digits>[01][01.,' ]*[01]|[01]|[.,][01]+)\.?(?:[eE][-+]?[01]+)?|(?i:inf(inity)?))"
    rf"(?P<minus>-)? ?(?P<after>{CURRENCY}|%|{UNIT})?(?P<close>\))?"
)
ACCOUNTING_ZERO = re.compile(rf"({CURRENCY}) ?-|- ?({CURRENCY})")
FACTORS = {"thousand": 1e3, "million": 1e6, "billion": 1e9, "lakh": 1e5, "crore": 1e7}
FACTORS |= {"千": 1e3, "萬": 1e4, "万": 1e4, "億": 1e8, "亿": 1e8}
# Beside a currency these are factors too. Alone, K can be kelvin and m metres.
SHORT_FACTORS = {"k": 1e3, "m": 1e6, "mn": 1e6, "b": 1e9, "bn": 1e9, "cr": 1e7}
GROUPINGS = {
    mark: re.compile(
        rf"(?:[01]*|1[01]{{0,2}}([{other}' ])(?:[01]{{3}}\1|[01]{{2}},)*[01]{{3}})(?:\{sign}[01]+)?"
    )
    for mark, sign, other in (("point", ".", ","), ("comma", ",", "."))
}
# A million numbers have few shapes ($1,101.11), so only shapes meet the regular expressions.
SHAPE = str.maketrans("23456789", "11111111")
TYPOGRAPHY = str.maketrans("\u2212\u2013\u2019", "--'")
PLAIN = {"point": str.maketrans("", "", ",' "), "comma": str.maketrans(",", ".", ".' ")}


class Spelling(NamedTuple):
    body: slice
    factor: float  # with the sign
    unit: str
    marks: tuple[str, ...]  # the decimal marks under which it is a number
    has_mark: bool

    @property
    def unclear(self) -> bool:
        """True of 1.910, which is nearly two or nearly two thousand."""
        return self.has_mark and len(self.marks) == 2


def plain_digits(text: str) -> str:
    return text if text.isascii() else unicodedata.normalize("NFKC", text).translate(TYPOGRAPHY)


def spelling(text: str) -> Spelling | None:
    """How one number is written, or None if the text is not a number."""
    return _spelling(plain_digits(text).translate(SHAPE))


@lru_cache(maxsize=10_000)
def _spelling(shape: str) -> Spelling | None:
    if zero := ACCOUNTING_ZERO.fullmatch(shape):
        return Spelling(slice(0), 0, zero[1] or zero[2], tuple(GROUPINGS), False)
    if len(shape) > 60 or not (found := NUMBER.fullmatch(shape)):
        return None
    bracket = bool(found["open"] or found["inner"] == "(")
    digits = found["digits"] or ""
    marks = tuple(mark for mark, grouping in GROUPINGS.items() if grouping.fullmatch(digits))
    if not marks or bracket != bool(found["close"]) or (not digits and found["after"]):
        return None
    if "." in digits and found["body"].startswith(f"{digits}."):  # 17.03. is a day of the year
        return None
    negative = bracket or "-" in (found["sign"], found["inner"], found["minus"])
    factor, unit = _factor_and_unit(found["before"] or "", found["after"] or "")
    body = slice(*found.span("body"))
    has_mark = "." in digits or "," in digits
    return Spelling(body, -factor if negative else factor, unit, marks, has_mark)


def _factor_and_unit(before: str, after: str) -> tuple[float, str]:
    factors, word = FACTORS | SHORT_FACTORS if before else FACTORS, after.lower().rstrip("元円")
    if word in factors:
        return factors[word], before or after[len(word) :]
    return 1, before if before and re.fullmatch(CURRENCY, after) else before + after


class Numerals:
    """Many tidy texts, read as numbers."""

    def __init__(self, texts: Sequence[str]) -> None:
        joined = plain_digits("\n".join(texts))
        self.texts = joined.split("\n")[: len(texts)]
        shapes = joined.translate(SHAPE).split("\n")[: len(texts)]
        known = {shape: _spelling(shape) for shape in set(shapes)}
        self.spellings = [known[shape] for shape in shapes]
        kinds = [kind for kind in known.values() if kind]
        units = {kind.unit for kind in kinds} - {""}
        if powers := {unit for unit in units if unit.endswith("1")}:  # the shape of m2 and of m3
            units -= powers
            for text, kind in zip(self.texts, self.spellings, strict=True):
                if kind and kind.unit in powers:
                    units.add(kind.unit[:-1] + text.rstrip(")")[-1])
        singulars = {unit for unit in units if len(unit) > 1 and f"{unit}s" in units}
        self.units = sorted(units - singulars)
        self.marks = {kind.marks[0] for kind in kinds if len(kind.marks) == 1}
        self.unclear = None
        if any(kind.unclear for kind in kinds):
            pairs = zip(texts, self.spellings, strict=True)
            self.unclear = next(text for text, kind in pairs if kind and kind.unclear)

    def values(self, decimal: str) -> NDArray[np.float64]:
        """NaN for what is not a number. `decimal` settles only those that are unclear."""
        values = np.full(len(self.texts), np.nan)
        for position, (text, kind) in enumerate(zip(self.texts, self.spellings, strict=True)):
            if kind:
                mark = decimal if kind.unclear else kind.marks[0]
                values[position] = kind.factor * float(text[kind.body].translate(PLAIN[mark]) or 0)
        return values
