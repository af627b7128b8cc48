"""What the blocks of one script tell those after them, so that their defaults fit together.

A header's [tells] states facts, such as that the target is a class. A later block reads them as
`earlier.NAME`: in its body, or under [follows], which gives its fields other defaults.
"""

from collections.abc import Mapping
from typing import Any

from scaffold.catalog import Catalog, Entry
from scaffold.render.language import Language


class Known(dict[str, Any]):
    """Facts by name. One that nobody has told is empty."""

    def __init__(self, facts: Mapping[str, Any]) -> None:
        super().__init__(facts)
        self.asked: set[str] = set()
        """The facts that templates have read: nothing else can have changed their text."""

    def __getitem__(self, name: str) -> Any:
        return self.get(name, "")

    def get(self, name: str, default: Any = None, /) -> Any:
        self.asked.add(name)
        return super().get(name, default)


class Facts:
    def __init__(self, language: Language, known: Mapping[str, Any] | None = None) -> None:
        self._language = language
        self.known = Known(known or {})

    @property
    def earlier(self) -> Known:
        """The facts so far, which what a block itself tells will not change."""
        earlier = Known(self.known)
        earlier.asked = self.known.asked
        return earlier

    def chosen(self, entry: Entry, catalog: Catalog) -> Entry:
        """The block itself, or the one that its [instead] names for a fact that holds."""
        for fact, name in _table(entry, "instead").items():
            if self.known[fact]:
                return catalog.get(str(name), "block")
        return entry

    def followed(self, entry: Entry) -> dict[str, str]:
        """The defaults that the facts give to a block's fields."""
        rules = _table(entry, "follows")
        if unknown := rules.keys() - entry.fields.keys():
            line = entry.source.line_of("follows")
            raise entry.source.error(f"[follows] names {min(unknown)!r}, which is no field.", line)
        if not self.known:
            return {}
        context = {"earlier": self.earlier}
        values = {key: self._run(entry, "follows", rule, context) for key, rule in rules.items()}
        return {key: str(value) for key, value in values.items() if value != ""}

    def learn(self, entry: Entry, context: Mapping[str, Any]) -> None:
        """Add what a block tells; `context` holds its fields and options."""
        for key, fact in _table(entry, "tells").items():
            self.known[key] = self._run(entry, "tells", fact, context)

    def _run(self, entry: Entry, heading: str, value: Any, context: Mapping[str, Any]) -> Any:
        if not isinstance(value, str) or "{" not in value:
            return value
        padding = "\n" * (entry.source.line_of(heading) - 1)  # so that an error names the heading
        return self._language.run(entry.source._replace(text=padding + value), context).strip()


def _table(entry: Entry, heading: str) -> dict[str, Any]:
    table = entry.header.get(heading, {})
    if not isinstance(table, dict):
        line = entry.source.line_of(heading)
        raise entry.source.error(f"write [{heading}], then one a line.", line)
    return table
