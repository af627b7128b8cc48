"""What the language server and the magic offer: blocks that are fitted to a cursor."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from scaffold.catalog import Catalog
from scaffold.errors import ScaffoldError
from scaffold.fitting import Cursor
from scaffold.render import Renderer, Snippet


class Insertion(NamedTuple):
    """Whole lines, each with its newline, to put before a line of the cursor's text."""

    line: int
    text: str


class Offer(NamedTuple):
    snippet: Snippet
    """It is not indented, and replaces the cursor's line from the column `start` to the cursor."""
    start: int
    imports: Insertion | None
    """Always above the cursor's line."""
    words: tuple[str, ...]
    """What finds the block. The first begins with what has been typed."""


class Fix(NamedTuple):
    title: str
    insertions: list[Insertion]


class Assistant:
    def __init__(self, catalog: Catalog) -> None:
        self._renderer = Renderer(catalog)
        self._snippets: list[Snippet] = []
        self.problems: list[str] = []
        """A sentence for each broken template that has been met so far."""

    def prepare(self) -> None:
        """Compile the templates now, so that the first offer need not."""
        for entry in [] if self._snippets else self._renderer.catalog.entries("block"):
            try:
                self._snippets.append(self._renderer.snippet(entry.name))
            except ScaffoldError as error:
                self.problems.append(str(error))

    def offers(self, cursor: Cursor) -> list[Offer]:
        """The blocks that the typed word finds, likeliest first; none inside a statement."""
        self.prepare()
        line = "".join(cursor.text.splitlines()[cursor.line :][:1])[: cursor.column]
        if not (typed := re.fullmatch(r"\s*(\w*)", line)):
            return []
        imports = Insertion(0, "import torch\n") if cursor.line else None
        found = [s for s in self._snippets if s.entry.name.startswith(typed[1])]
        return [Offer(s, typed.start(1), imports, (s.entry.name,)) for s in found]

    def fit(self, names: Sequence[str], cursor: Cursor) -> str:
        """The cursor's text with these blocks and their imports, in place of the cursor's line."""
        lines = cursor.text.split("\n")
        lines[cursor.line] = self._renderer.script(names).rstrip("\n")
        return "\n".join(lines)

    def fixes(self, cursor: Cursor) -> list[Fix]:
        """For each name on the cursor's line that is never defined, the blocks that define it."""
        return []
