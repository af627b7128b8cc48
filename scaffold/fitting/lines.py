"""Cuts Python into logical lines, so that one which does not parse spoils no other."""

import re
from collections.abc import Iterator
from typing import NamedTuple

NEWLINE = re.compile(r"\r\n?|\n")
TOKEN = re.compile(
    r"""
      \"{3}(?:\\.|[^\\])*?(?:\"{3}|\\?\Z) | '{3}(?:\\.|[^\\])*?(?:'{3}|\\?\Z)
    | "(?:\\.|[^\\"\n])*"? | '(?:\\.|[^\\'\n])*'?
    | \#[^\n]* | \\\n | [()\[\]{}\n]
    """,
    re.VERBOSE | re.DOTALL,
)
"""A string, a comment, a continuation, a bracket or a newline."""


class Line(NamedTuple):
    number: int
    """Its first physical line, from 0."""
    margin: str
    code: str

    @property
    def indent(self) -> int:
        return len(self.margin.expandtabs())

    @property
    def end(self) -> int:
        """The number of the physical line after it."""
        return self.number + self.code.count("\n") + 1


def logical_lines(text: str) -> Iterator[Line]:
    """Every line that holds code. A bracket that is never closed joins no lines."""
    start = number = 0
    for end in [*_breaks(text), len(text)]:
        line = text[start:end]
        code = line.lstrip(" \t\f\ufeff")
        if code and not code.startswith("#"):
            yield Line(number, line[: -len(code)].lstrip("\ufeff"), code)
        start, number = end + 1, number + line.count("\n") + 1


def _breaks(text: str) -> list[int]:
    """The newlines that end a logical line."""
    breaks: list[int] = []
    opened: list[int] = []  # for each open bracket, the number of breaks before it
    for token in TOKEN.finditer(text):
        mark = token[0]
        if mark == "\n":
            breaks.append(token.start())
        elif mark in "([{":
            opened.append(len(breaks))
        elif mark in ")]}" and opened:
            del breaks[opened.pop() :]
    return breaks
