"""Makes Helix start the server. It reads only the user's own languages.toml, so we edit that.

The edits are made in the text, which keeps comments and layout. Each is a guess, and is taken
only if the file then parses to the same settings as before, apart from ours.
"""

import re
import tomllib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from scaffold.errors import ScaffoldError
from scaffold.install.files import update
from scaffold.output import Change, remove_file
from scaffold.render import toml_literal

DEFAULTS = ["ty", "ruff", "jedi", "pylsp", "zuban"]
"""Helix's own servers for Python. A list in the user's file replaces them, so ours repeats them."""
MARK = "# added by scaffold install --server"
LIST = f"language-servers = {toml_literal([*DEFAULTS, 'scaffold'])}  {MARK}\n"
LANGUAGE = f'\n[[language]]  {MARK}\nname = "python"\n{LIST}'
SERVER = f"\n[language-server.scaffold]  {MARK}\ncommand = {{}}\nargs = {{}}\n"

NAME_LINE = re.compile(r"""^[ \t]*name\s*=\s*["']python["'].*\n""", re.MULTILINE)
OPEN_LIST = re.compile(r"""language-servers["']?\s*=\s*\[(?:[^][#]|#.*|\[[^]]*\])*+(?=\])""")
OUR_TABLE = re.compile(r"(?:\r?\n)?^\[language-server\.scaffold\].*\n(?:\w.*\n?)*", re.MULTILINE)
OUR_NAME = [re.compile(pattern) for pattern in ('"scaffold",', ', "scaffold"', '"scaffold"')]


def connect(path: Path, command: Sequence[str], *, dry_run: bool) -> list[Change]:
    text = _without_us(before := _read(path), path)
    server = SERVER.format(toml_literal(command[0]), toml_literal(list(command[1:])))
    guesses = (guess + _with_line_ends(server, text) for guess in _listings(text))
    added = _first_right(guesses, text, listed=True)
    if added is None:
        raise ScaffoldError(
            f'{path} was left as it is. Add "scaffold" to the language-servers of Python there '
            f"yourself, and define it:\n{server}"
        )
    if not path.exists() or _all_ours(before, text):
        added = added.lstrip()
    return [update(path, added, dry_run=dry_run)]


def disconnect(path: Path, *, dry_run: bool) -> list[Change]:
    if not path.is_file() or MARK.encode() not in path.read_bytes():
        return []
    text = _read(path)
    theirs = _without_us(text, path)
    if _all_ours(text, theirs):
        return [remove_file(path, dry_run=dry_run)]
    return [update(path, theirs, dry_run=dry_run)]


def _all_ours(text: str, theirs: str) -> bool:
    """Whether we created the file, which then starts without our blank line, and it is unedited."""
    return not theirs and text.startswith(LANGUAGE.lstrip())


def _listings(text: str) -> Iterator[str]:
    """Ways to name us as Python's last server. Helix shows the completions of the last one last."""
    for found in OPEN_LIST.finditer(text):
        for name in (', "scaffold"', '"scaffold",'):
            yield text[: found.end()] + name + text[found.end() :]
    for found in NAME_LINE.finditer(text):
        yield text[: found.end()] + _with_line_ends(LIST, text) + text[found.end() :]
    yield text + _with_line_ends(LANGUAGE, text)


def _without_us(text: str, path: Path) -> str:
    if MARK not in text:
        return text
    theirs = _first_right(_unlistings(OUR_TABLE.sub("", text)), text, listed=False)
    if theirs is None:
        raise ScaffoldError(f"{path} was left as it is. Remove scaffold from it yourself.")
    return theirs


def _unlistings(text: str) -> Iterator[str]:
    yield text
    for ours in (LANGUAGE, LANGUAGE.lstrip(), LIST):
        yield text.replace(_with_line_ends(ours, text), "")
    for pattern in OUR_NAME:  # the list is the user's, or the user has edited ours
        for found in pattern.finditer(text):
            yield text[: found.start()] + text[found.end() :]


def _first_right(guesses: Iterable[str], before: str, *, listed: bool) -> str | None:
    theirs, _ = _settings(before)
    for guess in guesses:
        with suppress(tomllib.TOMLDecodeError):
            if _settings(guess) == (theirs, listed):
                return guess
    return None


def _settings(text: str) -> tuple[dict[str, Any], bool]:
    """What the file means without us, and whether Python's servers include us."""
    settings: dict[str, Any] = {"language-server": {}} | tomllib.loads(text)
    settings["language-server"].pop("scaffold", None)
    # Helix merges the entries of one language, in their order, into its defaults.
    languages: dict[str, dict[str, Any]] = {"python": {"name": "python"}}
    for entry in settings.get("language", []):
        languages.setdefault(entry["name"], {}).update(entry)
    servers = languages["python"].get("language-servers", DEFAULTS)
    languages["python"]["language-servers"] = [name for name in servers if name != "scaffold"]
    return settings | {"language": languages}, "scaffold" in servers


def _with_line_ends(addition: str, text: str) -> str:
    return addition.replace("\n", "\r\n") if "\r\n" in text else addition


def _read(path: Path) -> str:
    try:
        text = path.read_bytes().decode() if path.exists() else ""
        _settings(text)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise ScaffoldError(
            f"{path} is not a valid languages.toml ({error}), so it was left as it is. "
            "Repair it, and run this again."
        ) from None
    return text
