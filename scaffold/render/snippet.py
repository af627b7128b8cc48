"""A block for an editor: text, tab stops, and the names in them that can be changed."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from scaffold.catalog import Entry, Setting
from scaffold.fitting.roles_of_blocks import ROLES
from scaffold.fitting.syntax import ALWAYS_DEFINED
from scaffold.render.names import GUARD, find_uses

MAX_DEFINED_STOPS = 4
ATTRIBUTES = re.compile(r"(\.[A-Za-z_]\w*)*")
MENTION = re.compile(rf"#.*?\b({'|'.join(ROLES)})(?=\.\w|\[)|{GUARD}")
"""A name outside the code proper: `# Call scheduler.step()`, or `if "folds" in locals()`."""


class Snippet(NamedTuple):
    """A setting that occurs twice is one tab stop with a mirror."""

    entry: Entry
    pieces: tuple[str | Setting, ...]

    @property
    def stops(self) -> list[Setting]:
        return list(dict.fromkeys(p for p in self.pieces if isinstance(p, Setting)))

    def text(self, values: Mapping[Setting, str] | None = None) -> str:
        """What the editor inserts, with `values` typed in and the defaults elsewhere."""
        typed = values or {}
        return "".join(p if isinstance(p, str) else typed.get(p, p.default) for p in self.pieces)


class Name(NamedTuple):
    """One place where a snippet uses a variable of the file that it lands in."""

    name: str
    attributes: str
    """What follows it, such as `.lr_scheduler.StepLR`."""
    is_own: bool
    """Whether it is the snippet's own value, and not one that was there before."""


class Part(NamedTuple):
    stop: Setting | None
    words: tuple[str | Name, ...]


class Draft(NamedTuple):
    """A snippet with its names found."""

    parts: tuple[Part, ...]
    needs: tuple[str, ...]
    defines: tuple[str, ...]


def draft_of(snippet: Snippet) -> Draft:
    text = snippet.text()
    uses = [use for use in find_uses(text) if use.is_own or use.name not in ALWAYS_DEFINED]
    needs = tuple(dict.fromkeys(use.name for use in uses if not use.is_own))
    fixed = {use.name for use in uses if use.start < 0}
    defines = tuple(dict.fromkeys(u.name for u in uses if u.is_own and u.name not in fixed))
    mentions = [(m.start(m.lastindex or 0), m[m.lastindex or 0]) for m in MENTION.finditer(text)]
    places = {start: (name, name in defines) for start, name in mentions}
    places |= {use.start: (use.name, use.is_own) for use in uses if use.name not in fixed}
    parts, position = [], 0
    for piece in snippet.pieces:
        end = position + len(piece if isinstance(piece, str) else piece.default)
        words: list[str | Name] = []
        for start in sorted(start for start in places if position <= start < end):
            name, is_own = places[start]
            if start + len(name) <= end:  # else a tab stop is only a part of this name
                rest = ATTRIBUTES.match(text, start + len(name), end)
                assert rest
                words += [text[position:start], Name(name, rest[0], is_own)]
                position = rest.end()
        words.append(text[position:end])
        parts.append(Part(None if isinstance(piece, str) else piece, tuple(filter(None, words))))
        position = end
    return Draft(tuple(parts), needs, defines)


def with_role_stops(snippet: Snippet) -> Snippet:
    """Make mirrored tab stops of names such as `model`, which differ from file to file.

    A block that defines many, such as one for example data, is a start that needs none for them.
    """
    draft = draft_of(snippet)
    defined = [name for name in draft.defines if name in ROLES]
    names = [*draft.needs, *(defined if len(defined) <= MAX_DEFINED_STOPS else [])]
    stops = {name: Setting(name, name) for name in names if name in ROLES}
    stops |= {s.default: s for s in snippet.stops if s.default in stops and not s.choices}
    pieces: list[str | Setting] = []
    for stop, words in draft.parts:
        for word in [stops.get(stop.default, stop)] if stop else words:
            if isinstance(word, Name):
                pieces += [stops.get(word.name, word.name), word.attributes]
            else:
                pieces.append(word)
    return Snippet(snippet.entry, joined(pieces))


def indented_with(unit: str, code: str) -> str:
    """Blocks are indented with four spaces, and a user's file may have a tab or two spaces."""
    return re.sub(r"(?m)^(    )+", lambda indent: unit * (len(indent[0]) // 4), code)


def joined(pieces: Iterable[str | Setting]) -> tuple[str | Setting, ...]:
    """The same pieces, with neighbouring texts as one."""
    result: list[str | Setting] = []
    for piece in filter(None, pieces):
        if isinstance(piece, str) and result and isinstance(result[-1], str):
            result[-1] += piece
        else:
            result.append(piece)
    return tuple(result)
