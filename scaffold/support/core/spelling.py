"""Advice on a misspelt name."""

from collections.abc import Iterable
from difflib import get_close_matches

MOST_LISTED = 20


def closest(word: str, known: Iterable[str]) -> str | None:
    """The known word that was probably meant, if there is one."""
    by_lower_case = {name.lower(): name for name in known}
    close = get_close_matches(word.lower(), by_lower_case, n=1)
    close += [name for name in by_lower_case if len(word) > 2 and name.startswith(word.lower())]
    return by_lower_case[close[0]] if close else None


def suggest(word: str, known: Iterable[str], otherwise: str = "") -> str:
    """A sentence that offers the closest known word, else `otherwise`, else the known words."""
    known = list(known)
    if close := closest(word, known):
        return f"Did you mean {close!r}?"
    listed = ", ".join(known[:MOST_LISTED]) + (", ..." if len(known) > MOST_LISTED else "")
    return otherwise or (f"Choose from: {listed}." if known else "There are none.")
