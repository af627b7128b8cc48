"""The texts of a lesson or a diagnosis in one language, from files named LANG.toml."""

import re
from collections.abc import Sequence
from itertools import chain
from typing import Any

from scaffold.catalog import Catalog, Source


def translations(catalog: Catalog, parts: Sequence[str], lang: str) -> list[Source]:
    """Each part's file in `lang`, where it has one: ours, and then the user's."""
    return [
        folder.read(path)
        for part in parts
        for folder, top in catalog.part(part)
        for path in folder.walk(top)
        if path == top / f"{lang}.toml"
    ]


class Words:
    def __init__(self, sources: Sequence[Source], spare: Sequence[Source] = ()) -> None:
        """Later `sources` override earlier ones. A missing text is asked for in the last.

        `spare` has texts in another language, and `borrowed` lists those that had to be used.
        """
        self.borrowed: set[str] = set()
        self._spare = [source for source in spare if source not in sources]
        self._own = sources[-1]
        self._tables = [(source, source.toml()) for source in reversed(sources)]

    def text(self, key: str) -> str:
        source, value = self._find(key)
        if not isinstance(value, str) or not value.strip():
            raise source.error(f"{key} must be text.", source.line_of(key.rpartition(".")[2]))
        return value.strip()

    def pattern(self, key: str, names: Sequence[str]) -> str:
        """Text for `str.format`, which may mention `names` and nothing else."""
        text = self.text(key)
        for found in re.findall(r"\{\w*\}|[{}]", text):
            if found[1:-1] not in names:
                source, known = self._find(key)[0], ", ".join(f"{{{name}}}" for name in names)
                advice = f"{key} cannot hold {found}. It takes {known or 'no braces'}."
                raise source.error(advice, source.line_of(key.rpartition(".")[2]))
        return text

    def texts(self, key: str) -> list[str]:
        source, value = self._find(key)
        if not (isinstance(value, list) and value and all(isinstance(v, str) for v in value)):
            line = source.line_of(key.rpartition(".")[0])
            raise source.error(f"{key} must be a list of one or more texts.", line)
        return value

    def _find(self, key: str) -> tuple[Source, Any]:
        spare = ((source, source.toml()) for source in self._spare)
        for source, table in chain(self._tables, spare):
            value: Any = table
            for name in key.split("."):
                value = value.get(name) if isinstance(value, dict) else None
            if value is not None:
                if source in self._spare:
                    self.borrowed.add(key)
                return source, value
        line = self._own.line_of(key.rpartition(".")[0])
        raise self._own.error(f"the text {key} is missing. Add it.", line)
