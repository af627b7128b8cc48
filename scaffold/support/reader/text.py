"""When two pieces of text are the same name or label, and which text means "no value"."""

import re
import unicodedata
from collections.abc import Iterable

from ..core.missing import LABELS_READ_AS_NAN, READ_AS_NAN
from ..core.spelling import suggest
from .options import TableError

NEVER_LABELS = (READ_AS_NAN - set(LABELS_READ_AS_NAN)) | {"?", "NaT", "\\N"}
NEVER_LABELS |= {"#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"}
# Among numbers or dates these are gaps too. Among labels, NA can be North America.
MARKERS = {text.lower() for text in NEVER_LABELS} | {"na", "n.a.", "none", "nil", "missing"}
MARKERS |= {"unknown", "-", "--", "---", "\u2013", "\u2014", ".", "..", "..."}
MARKERS |= {"0000-00-00", "0000-00-00 00:00:00"}
INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\0\u200b\u200e\u200f\u202a-\u202e\ufeff]")
THOUSAND_OR_ONE = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")
TRUTHS = dict.fromkeys(["true", "yes", "t", "y", "1."], True)
TRUTHS |= dict.fromkeys(["false", "no", "f", "n", "0."], False)
NUMERAL = re.compile(r"(-?)0*(\d+?)(?:[.,](\d*?)0*)?")


def tidy(text: str) -> str:
    """One line, with single spaces and no invisible marks."""
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFC", INVISIBLE.sub("", text))
    return " ".join(text.split()) if " " in text or not text.isprintable() else text


def name_key(name: str) -> str:
    """Equal for `Unit Price`, `unit_price` and `UnitPrice`."""
    return re.sub(r"[\s_]", "", unicodedata.normalize("NFKC", name).casefold())


def label_key(label: str) -> str:
    """Equal for `Yes`, `YES`, `yes.` and `Y`, or `7` and `7.0`, but not for `Aa` and `aa`."""
    label = unicodedata.normalize("NFKC", label)
    if number := NUMERAL.fullmatch(label):
        return "{}{}.{}".format(*number.groups(""))
    label = label.removesuffix(".")
    label = {"Y": "yes", "N": "no"}.get(label, label)
    usual_case = label in (label.upper(), label.title(), label.capitalize())
    return label.lower() if usual_case and (len(label) > 2 or label.lower() == "no") else label


def truth_of(label: str) -> bool | None:
    """True for yes, TRUE or 1, False for their opposites, and None for any other label."""
    return TRUTHS.get(label_key(label).lower())


def unmistakable(number: str) -> str:
    """A stored number is never in doubt, so do not let 1.234 look like a thousand."""
    return f"{number}0" if THOUSAND_OR_ONE.fullmatch(number) else number


def matching(name: str, columns: Iterable[str]) -> list[str]:
    """The column spelled exactly so, or else all that are spelled nearly so."""
    columns = list(columns)
    if tidy(name) in columns:
        return [tidy(name)]
    key = name_key(name)
    return [column for column in columns if name_key(column) == key]


def find_column(name: str, columns: Iterable[str], file: str) -> str:
    columns = list(columns)
    if len(found := matching(name, columns)) == 1:
        return found[0]
    advice = suggest(name, found or columns, f"Its columns are {listing(columns, 12)}.")
    raise TableError(f"{file} has no column {name!r}. {advice}")


def quoted(text: str) -> str:
    return repr(text if len(text) <= 60 else f"{text[:57]}...")


def listing(texts: Iterable[str], most: int = 5) -> str:
    texts = list(texts)
    more = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(map(quoted, texts[:most])) + more


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
