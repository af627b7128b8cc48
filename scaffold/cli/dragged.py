"""Paths that users drag into a terminal."""

import re
import shlex

from scaffold.support.core.shell import WINDOWS


def unquoted(typed: str, windows: bool = WINDOWS) -> str:
    """A file that is dragged into a terminal arrives quoted, or with escaped spaces."""
    if for_powershell := re.fullmatch(r"(?:& )?'((?:[^']|'')+)'", typed):
        return for_powershell[1].replace("''", "'")
    if windows:
        return typed.removeprefix('& "').strip('"')  # no name on Windows holds a "
    try:
        words = shlex.split(typed)
    except ValueError:  # a name with one apostrophe
        return typed
    return words[0] if len(words) == 1 else typed
