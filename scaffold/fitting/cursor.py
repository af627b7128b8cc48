"""A position in a file, or in one cell of a notebook."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from scaffold.fitting.lines import NEWLINE


class Cursor(NamedTuple):
    text: str
    """The file, or the cell."""
    line: int
    column: int
    """Both count from 0, and the column counts characters."""
    above: Sequence[str] = ()
    below: Sequence[str] = ()
    """A notebook's other code cells."""

    def lines(self) -> list[str]:
        """The physical lines, of which the cursor's is always one."""
        lines = NEWLINE.split(self.text)
        return lines + [""] * (self.line + 1 - len(lines))

    def typed(self) -> re.Match[str] | None:
        """The margin and the word before the cursor, if its line holds no other code."""
        line = self.lines()[self.line]
        if re.fullmatch(r"\w*\s*(#.*)?", line[self.column :]):
            return re.fullmatch(r"\ufeff?([ \t]*)(\w*)", line[: self.column])
        return None
