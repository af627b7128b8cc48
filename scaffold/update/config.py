"""Merges config.toml key by key, so that no value changes and neighbouring lines never conflict."""

import re
import tomllib
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from typing import Any, NamedTuple, TypeVar

from scaffold.output import syntax_problem
from scaffold.record import Lines
from scaffold.update.text import has_conflict, merge_lines

T = TypeVar("T")
KeyPath = tuple[str, ...]
KEY = re.compile(r"""(?:[^=\["']|"(?:\\.|[^"\\])*"|'[^']*')+=""")
"""A statement up to its equals sign. A quoted key may hold one too."""


class Place(NamedTuple):
    """Where an entry stands. A heading has no key."""

    table: KeyPath = ()
    repeat: int = 0
    """Tells the tables of an array apart, which share their heading."""
    key: KeyPath = ()


class Entry(NamedTuple):
    """A heading or a `key = value`, and the comments and blank lines above it."""

    comments: Lines = []
    statement: Lines = []

    def value(self) -> dict[str, Any]:
        return tomllib.loads("".join(self.statement))


Entries = dict[Place, Entry]
END = Place(repeat=-1)
"""The place of the comments at the end of the file."""


def merge_config(
    base: Lines, yours: Lines, ours: Lines, chosen: Collection[str]
) -> tuple[Lines, list[str]]:
    """The merged lines, and the keys that stay only because the user edited or chose them.

    Raises a ValueError if the result would not be valid TOML.
    """
    old, present, new = _entries(base), _entries(yours), _entries(ours)
    merged = {
        place: _merge_entry(old.get(place, Entry()), entry, new.get(place, Entry()))
        for place, entry in present.items()
    }
    arrived = [place for place in new if place not in old and place not in present]
    for place in arrived:
        heading = place._replace(key=())
        if heading in new:
            merged.setdefault(heading, new[heading])  # the user may have deleted the table
        merged[place] = new[place]

    left_over = []
    for place in [place for place in present if place.key and place in old and place not in new]:
        statement = present[place].statement
        if moved := [other for other in arrived if other.key == place.key]:
            merged[moved[0]] = merged[moved[0]]._replace(statement=statement)
            arrived.remove(moved[0])
        elif statement != old[place].statement or place.key[0] in chosen:
            merged[place] = present[place]
            left_over.append(".".join(place.table + place.key))
            continue
        merged[place] = merged[place]._replace(statement=[])

    _drop_emptied_tables(merged, old, new)
    lines = list(_lines(merged, present, new))
    tomllib.loads("".join(lines))
    return lines, left_over


def _merge_entry(base: Entry, yours: Entry, ours: Entry) -> Entry:
    """The user's value always stays, and so does their comment where both sides changed it."""
    comments = merge_lines(base.comments, yours.comments, ours.comments)
    is_reworded = yours.statement == base.statement and yours.value() == ours.value()
    return Entry(
        yours.comments if has_conflict(comments) else comments,
        ours.statement if is_reworded else yours.statement,
    )


def _drop_emptied_tables(merged: Entries, old: Entries, new: Entries) -> None:
    in_use = {place._replace(key=()) for place in merged if place.key and merged[place].statement}
    for place, entry in merged.items():
        is_obsolete = not place.key and place not in new and place not in in_use
        if is_obsolete and entry.statement == old.get(place, Entry()).statement:
            merged[place] = entry._replace(statement=[])


def _lines(merged: Entries, present: Entries, new: Entries) -> Iterator[str]:
    """The user's order, with each table's keys under its heading and the last comments last."""
    tables = _interleave(_tables(present), _tables(new))
    places = [place for place in _interleave(present, new) if place in merged]
    places.sort(key=lambda place: (tables.index(place._replace(key=())), bool(place.key)))
    for place in places:
        yield from merged[place].comments
        yield from merged[place].statement


def _tables(entries: Entries) -> list[Place]:
    return [Place(), *(place for place in entries if not place.key)]


def _interleave(yours: Iterable[T], ours: Iterable[T]) -> list[T]:
    """Your items in their order, and each other one after the item that it follows in ours."""
    items, position = list(yours), 0
    for item in ours:
        if item not in items:
            items.insert(position, item)
        position = items.index(item) + 1
    return items


def _entries(lines: Lines) -> Entries:
    tomllib.loads("".join(lines))
    entries: Entries = {}
    headings: Counter[KeyPath] = Counter()
    table, entry = Place(), Entry([], [])
    for line in lines:
        if not entry.statement and line.strip()[:1] in ("", "#"):
            entry.comments.append(line)
            continue
        entry.statement.append(line)
        if syntax_problem("config.toml", "".join(entry.statement)):
            continue  # the value goes on in the next line
        if key := KEY.match(entry.statement[0].lstrip()):
            entries[table._replace(key=_key_path(tomllib.loads(f"{key[0]} 0")))] = entry
        else:
            path = _key_path(entry.value())
            headings[path] += 1
            table = Place(path, headings[path])
            entries[table] = entry
        entry = Entry([], [])
    return entries | {END: entry}


def _key_path(value: Any) -> KeyPath:
    """The keys that lead to the one thing that a statement defines: a.b = 1 gives (a, b)."""
    if isinstance(value, dict) and len(value) == 1:
        [(key, inner)] = value.items()
        return (key, *_key_path(inner))
    return ()
