"""A document's lines, and positions in the units that the editor counts in."""

import re
from functools import cached_property

from lsprotocol import types
from pygls.workspace import PositionCodec

from scaffold.fitting.lines import NEWLINE

FIRST_INDENTATION = re.compile(
    r"^(?:def|class|for|while|if|with)\b.*:\s*\n([ \t]+)\S", re.MULTILINE
)


class Buffer:
    def __init__(self, text: str, codec: PositionCodec) -> None:
        self._text, self._codec = text, codec
        self.lines = NEWLINE.split(text)

    @cached_property
    def newline(self) -> str:
        found = NEWLINE.search(self._text)
        return found[0] if found else "\n"

    @cached_property
    def indent_unit(self) -> str:
        """One level of indentation, in the file's style."""
        found = FIRST_INDENTATION.search(self._text)
        return found[1] if found else "    "

    def line_and_column(self, position: types.Position) -> tuple[int, int]:
        """In characters. A position beyond the end of a line or of the text stands for that end."""
        if position.line >= len(self.lines):
            return len(self.lines) - 1, len(self.lines[-1])
        line = self.lines[position.line]
        units = min(position.character, self._codec.client_num_units(line))
        found = self._codec.position_from_client_units([line], types.Position(0, units))
        return position.line, found.character

    def position(self, line: int, column: int) -> types.Position:
        return types.Position(line, self._codec.client_num_units(self.lines[line][:column]))
