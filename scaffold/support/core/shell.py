"""Commands that users copy into their shell."""

import os
import re
import shlex

WINDOWS = os.name == "nt"
POWERSHELL_QUOTES = "'\u2018\u2019\u201a\u201b"


def shell_line(*words: object, windows: bool = WINDOWS) -> str:
    """A command to copy: for PowerShell on Windows, and for bash and zsh elsewhere."""
    if not windows:
        return " ".join(map(_for_posix, map(str, words)))
    line = " ".join(map(_for_powershell, map(str, words)))
    return f"& {line}" if line.startswith(("'", '"')) else line  # or it would be only a string


def _for_posix(word: str) -> str:
    quoted = shlex.quote(word)
    return f"'{word}'" if quoted.startswith("=") else quoted  # zsh takes =name for a program


def _for_powershell(word: str) -> str:
    if re.fullmatch(r"(--?[a-z][\w-]*)|[\w./\\][\w./\\:=+-]*", word):
        return word
    if not re.search('[$`"\u201c\u201d\u201e]', word):
        return f'"{word}"'  # cmd understands these quotes too
    return "'" + re.sub(f"[{POWERSHELL_QUOTES}]", r"\g<0>\g<0>", word) + "'"
