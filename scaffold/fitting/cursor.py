"""A position in a file, or in one cell of a notebook."""

from collections.abc import Sequence
from typing import NamedTuple


class Cursor(NamedTuple):
    text: str
    """The file, or the cell."""
    line: int
    column: int
    """Both count from 0, and the column counts characters."""
    above: Sequence[str] = ()
    below: Sequence[str] = ()
    """A notebook's other code cells."""
