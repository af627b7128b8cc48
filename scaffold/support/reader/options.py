"""What a user can say about how a file was saved, and the error that asks for it."""

from dataclasses import dataclass, field
from typing import Any

from ..core.errors import InputError

MAX_BYTES = 2_000_000_000
MAX_COLUMNS = 5_000
MAX_WORKBOOK_BYTES = 500_000_000  # unpacked
MAX_SHEET_CELLS = 20_000_000
MAX_ABSENT_CELLS = 20_000_000  # those that short rows leave out, which take memory all the same

ROLES = ("number", "category", "text", "date", "calendar", "time")
LEFT_OUT = "left out"

# Each field of Reading as a flag: its keywords for argparse, in `scaffold new` and predict.py.
FLAGS: dict[str, dict[str, Any]] = {
    "encoding": {"metavar": "NAME", "help": "The text encoding, such as cp1252. Default: UTF-8."},
    "separator": {"metavar": "CHAR", "help": "Between cells: a character, tab or spaces."},
    "sheet": {"metavar": "NAME", "help": "The workbook's sheet, by name or number."},
    "header_row": {"metavar": "N", "type": int, "help": "The row of column names; 0 for none."},
    "decimal": {"choices": ["point", "comma"], "help": "The decimal mark, where it is unclear."},
    "date_order": {"choices": ["dmy", "mdy", "ymd"], "help": "Says which date 01/02/03 is."},
    "missing": {
        "metavar": "[COLUMN=]VALUE",
        "action": "append",
        "help": "A value that means missing, such as -999. Repeatable.",
    },
}
# Further keys of [reading]: what the training file showed. They settle what a new file leaves open.
HABITS = {"usual_decimal": "decimal", "usual_date_order": "date_order"}


class TableError(InputError):
    """A table cannot be read as it is."""


@dataclass
class Reading:
    """Whatever is left as None is worked out from the file."""

    encoding: str | None = None
    separator: str | None = None
    sheet: str | None = None
    header_row: int | None = None
    decimal: str | None = None
    date_order: str | None = None
    missing: list[str] = field(default_factory=list)


@dataclass
class Context:
    """What the columns of one file share."""

    reading: Reading
    usual: Reading  # the training file's habits, for what this file leaves open
    decimal: str | None  # the mark that the file as a whole shows
    notes: list[str]  # they are saved in config.toml and in reports, so none may quote a cell
    date_order: str | None = None  # the order that a column has shown
    units: dict[str, str] = field(default_factory=dict)  # how each column was written in training
    middles: dict[str, float] = field(default_factory=dict)  # the middle of its dates in training
    is_frame: bool = False

    def flag(self, name: str, value: str) -> str:
        """How the user gives an option: on the command line, or beside a DataFrame."""
        if self.is_frame:
            return f"{name}=[{value}]" if name == "missing" else f"{name}={value!r}"
        return f"--{name.replace('_', '-')} {value}"

    def unless_frame(self, advice: str) -> str:
        """For advice on a column's role, which a DataFrame's run has fixed."""
        return "" if self.is_frame else advice
