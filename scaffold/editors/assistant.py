"""What the language server and the magic offer: blocks that are fitted to a cursor."""

import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from scaffold.catalog import Catalog, Entry
from scaffold.editors.ranking import Words, next_blocks, words_of
from scaffold.errors import ScaffoldError
from scaffold.fitting import Cursor
from scaffold.fitting.code import Unreadable
from scaffold.fitting.surroundings import Surroundings
from scaffold.fitting.syntax import Import
from scaffold.fitting.undefined import places_to_define, undefined_names
from scaffold.render import Renderer, Snippet
from scaffold.render.fitter import USUAL_IMPORTS, Fitted, Fitter
from scaffold.render.imports import format_imports
from scaffold.render.snippet import indented_with, joined

MAX_FIXES = 3
TOO_MUCH = (Unreadable, RecursionError)
"""The user's code is binary, huge or deeply nested, so its snippets are not fitted."""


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


class Block(NamedTuple):
    unfitted: Snippet
    words: Words


class Assistant:
    def __init__(self, catalog: Catalog) -> None:
        self._renderer = Renderer(catalog)
        self._fitter = Fitter(self._renderer)
        # An editor asks again for each letter of a word, while the rest of the file stays the same.
        self._surroundings = lru_cache(maxsize=1)(Surroundings)
        self._blocks: dict[str, Block] = {}
        self.problems: list[str] = []
        """A sentence for each broken template that has been met so far."""

    def prepare(self) -> None:
        """Compile the templates now, so that the first offer need not."""
        for entry in [] if self._blocks else self._renderer.catalog.entries("block"):
            try:
                snippet = self._renderer.snippet(entry.name)
                self._blocks[entry.name] = Block(snippet, words_of(snippet))
            except ScaffoldError as error:
                self.problems.append(str(error))

    def offers(self, cursor: Cursor) -> list[Offer]:
        """The blocks that the typed word finds, likeliest first; none inside a statement."""
        self.prepare()
        if not (typed := cursor.typed()):
            return []
        found = {name: block.words.match(typed[2]) for name, block in self._blocks.items()}
        blocks = [self._blocks[name] for name, words in found.items() if words]
        try:
            return list(self._fitted(blocks, cursor, typed, found)) if blocks else []
        except TOO_MUCH:
            return [Offer(b.unfitted, typed.start(2), None, found[b.words.own[0]]) for b in blocks]

    def fit(self, names: Sequence[str], cursor: Cursor) -> str:
        """The cursor's text with these blocks and their imports, in place of the cursor's line."""
        entries = [self._renderer.catalog.get(name, "block") for name in names]
        lines, at = cursor.lines(), cursor.line
        margin = lines[at][: len(lines[at]) - len(lines[at].lstrip())]
        for entry in entries:
            lines[at] = ""
            cursor = cursor._replace(text="\n".join(lines), line=at)
            for line, text in reversed(self._insertions(entry, cursor, margin)):
                added = text.split("\n")[:-1]
                lines[line:line] = added
                at += len(added)
            lines.insert(at, "")
            at += 1
        del lines[at - 1 : at + 1]
        return "\n".join(lines)

    def fixes(self, cursor: Cursor) -> list[Fix]:
        """For each name on the cursor's line that is never defined, the blocks that define it."""
        self.prepare()
        try:
            return [fix for name in undefined_names(cursor) for fix in self._fixes(name, cursor)]
        except TOO_MUCH:
            return []

    def _fitted(
        self,
        blocks: list[Block],
        cursor: Cursor,
        typed: re.Match[str],
        words: dict[str, tuple[str, ...]],
    ) -> Iterator[Offer]:
        lines = cursor.lines()
        lines[cursor.line] = ""
        cells = tuple(cursor.above), tuple(cursor.below)
        around = self._surroundings(Cursor("\n".join(lines), cursor.line, 0, *cells), typed[1])
        if not around.code.starts_statement:
            return
        for fitted in self._ranked(blocks, around, typed[2]):
            snippet, imports = _with_imports(fitted, around)
            if snippet.pieces:
                yield Offer(snippet, typed.start(2), imports, words[snippet.entry.name])

    def _fixes(self, name: str, cursor: Cursor) -> Iterator[Fix]:
        choices: list[tuple[int, list[Fix]]] = []
        for place, margin in places_to_define(name, cursor):
            around = Surroundings(place, margin)
            if needed := USUAL_IMPORTS.get(name):
                yield Fix(f"Import {name}", [Insertion(around.imports.line, _lines([needed]))])
                return
            found = self._ranked(self._blocks.values(), around)
            found = [fitted for fitted in found if name in fitted.binds.values()][:MAX_FIXES]
            fixes = [
                Fix(
                    f"Define {name} with {fitted.snippet.entry.name}",
                    _as_insertions(fitted, around),
                )
                for fitted in found
            ]
            choices += [(len(found[0].missing), fixes)] if found else []
        yield from min(choices, key=lambda choice: choice[0], default=(0, []))[1]

    def _insertions(self, entry: Entry, cursor: Cursor, margin: str) -> list[Insertion]:
        try:
            around = Surroundings(cursor, margin)
            return _as_insertions(self._fitter.fit(entry, around), around)
        except TOO_MUCH:
            return [_indented(self._renderer.snippet(entry.name), cursor.line, margin)]

    def _ranked(
        self, blocks: Iterable[Block], around: Surroundings, typed: str = ""
    ) -> list[Fitted]:
        """First what the code below expects, then the usual next step, then what lacks least."""
        expected = {variable.name for variable in around.expected}
        library = "sklearn" if typed.startswith("sk") else around.library
        library = "torch" if typed.startswith("torch") else library
        usual = next_blocks(around, library)
        ranked = []
        for unfitted, words in blocks:
            entry = unfitted.entry
            fitted = self._try(unfitted, around)
            roles = {own: name for own, name in fitted.binds.items() if own in words.own}
            rank = (
                typed != entry.name,
                entry.group in ("torch", "sklearn") and entry.group != library,
                not any(word.lower().startswith(typed.lower()) for word in words.own)
                and entry.name not in usual,
                expected.isdisjoint(roles.values()),
                usual.index(entry.name) if entry.name in usual else len(usual),
                len(fitted.missing),
                entry.name,
            )
            ranked.append((rank, fitted))
        return [fitted for _, fitted in sorted(ranked, key=lambda pair: pair[0])]

    def _try(self, unfitted: Snippet, around: Surroundings) -> Fitted:
        try:
            return self._fitter.fit(unfitted.entry, around)
        except ScaffoldError as error:  # a mistake in a template that only some facts bring out
            if str(error) not in self.problems:
                self.problems.append(str(error))
            return Fitted(unfitted, set(), {}, ())


def _lines(imports: Iterable[Import]) -> str:
    return format_imports(imports) + "\n"


def _with_imports(fitted: Fitted, around: Surroundings) -> tuple[Snippet, Insertion | None]:
    """The imports go into the snippet itself where the top of the file is the cursor's line."""
    snippet, code, line = fitted.snippet, around.code, around.imports.line
    if not fitted.imports:
        return snippet, None
    text = _lines(fitted.imports)
    if line < code.lines[code.here].number and snippet.pieces:
        is_followed_by_code = code.physical[line].strip()
        return snippet, Insertion(line, text + "\n" if is_followed_by_code else text)
    pieces = [text, "\n", *snippet.pieces] if snippet.pieces else [text.rstrip()]
    return snippet._replace(pieces=joined(pieces)), None


def _as_insertions(fitted: Fitted, around: Surroundings) -> list[Insertion]:
    snippet, imports = _with_imports(fitted, around)
    line, margin, _ = around.code.lines[around.code.here]
    return [*([imports] if imports else []), _indented(snippet, line, margin)]


def _indented(snippet: Snippet, line: int, margin: str) -> Insertion:
    text = indented_with("\t" if "\t" in margin else "    ", snippet.text())
    return Insertion(line, textwrap.indent(text, margin) + "\n")
