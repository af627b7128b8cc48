"""What a rule is, and what it reports."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from .sites import Place


class Finding(NamedTuple):
    mistake: str
    file: str
    line: int
    evidence: str
    """A key of the table [evidence] in the texts."""
    values: dict[str, Any]

    def message(self, words: Mapping[str, Mapping[str, str]]) -> str:
        evidence = words["evidence"][self.evidence].format(**self.values)
        return f"{evidence} {words['mistakes'][self.mistake]}"


def finding(mistake: str, place: Place, evidence: str = "", **values: Any) -> Finding:
    return Finding(mistake, place.file, place.line, evidence or mistake, values)


class Rule:
    """A rule has a method `on_NAME` for each event that it needs. It must not grow with the run."""

    def __init__(self) -> None:
        self.found: dict[str, Finding] = {}

    def report(self, mistake: str, place: Place, evidence: str = "", **values: Any) -> None:
        """The first place stands. A later report from there renews the evidence."""
        earlier = self.found.get(mistake)
        if earlier is None or (earlier.file, earlier.line) == place:
            self.found[mistake] = finding(mistake, place, evidence, **values)

    def is_content(self) -> bool:
        """Whether a long loop may go on with spot checks. Evidence is counted in full."""
        return not list(self.findings(complete=False))

    def findings(self, complete: bool) -> Iterable[Finding]:
        """`complete` says that the file has ended, so what has not happened never will."""
        return self.found.values()
