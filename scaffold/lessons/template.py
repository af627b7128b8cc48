"""Reads a lesson's folder: its steps, its checks and its text. Nothing in it is run."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from scaffold import lessonkit
from scaffold.catalog import Catalog, Entry, Folder, Source
from scaffold.errors import ScaffoldError
from scaffold.support.core.spelling import suggest
from scaffold.translations import Words, translations

KEYS = ("description", "edition", "parts", "table", "preload", "watch", "steps", "questions")
STEP_LISTS = ("needs", "gaps", "snippets", "allow")
TABLES = (False, True, "numbers", "classes", "raw")
LESSONKIT = Path(lessonkit.__file__).parent
COMMON_PART = "lesson"
WATCHER_PART = "watcher"
CHECKS = "checks.py"
NOT_OVERRIDABLE = (
    "would have no effect: the code that runs lessons cannot be overridden. "
    "Remove it, and keep helpers of your own in a part's checks.py."
)
WRONG_ANSWERS = "wrong_answers.toml"
RIGHT_TO_LEFT = ("ar", "fa", "he", "ur", "yi")
MAX_NUMBER = 1000


@dataclass(frozen=True)
class Step:
    name: str
    needs: list[str]
    gaps: list[str]
    snippets: list[str]
    allow: list[str]
    """Mistakes that the step makes on purpose, so the watcher must let them pass."""
    points: int
    since: int
    """The first edition of the lesson that has it."""


class Template:
    def __init__(
        self, catalog: Catalog, entry: Entry, lang: str, edition: int | None = None
    ) -> None:
        """An earlier `edition` lacks the steps and questions that came later."""
        self.catalog, self.entry, self.lang = catalog, entry, lang
        self._only(entry.header, KEYS)
        latest = self._number(entry.header, "edition")
        self.edition = latest if edition is None else edition
        if self.edition > latest:
            raise ScaffoldError(
                f"it is edition {edition} of {entry.name}, and the one here is edition {latest}. "
                "Upgrade scaffold, or name the lesson's folder with --templates."
            )
        if entry.header.get("table", False) not in TABLES:
            advice = 'write table = "numbers", "classes" or "raw".'
            raise entry.source.error(advice, entry.source.line_of("table"))
        self.preload = self._list(entry.header, "preload")
        self.right_to_left = lang.partition("-")[0] in RIGHT_TO_LEFT
        self._own = _files(entry.folder, entry.path.parent)
        self.watched = bool(entry.header.get("watch"))
        self._parts = [WATCHER_PART, COMMON_PART, *self._list(entry.header, "parts")]
        for name in self._parts:
            if not catalog.part(name):
                line = entry.source.line_of("parts")
                raise entry.source.error(f"there is no folder parts/{name}.", line)

    def source(self, name: str) -> Source:
        if name not in self._own:
            raise ScaffoldError(f"{self.entry.path.parent} needs a file named {name}.")
        return self.entry.folder.read(self._own[name])

    @cached_property
    def steps(self) -> dict[str, Step]:
        return {name: step for name, step in self.all_steps.items() if step.since <= self.edition}

    @cached_property
    def all_steps(self) -> dict[str, Step]:
        tables, source = self.entry.header.get("steps"), self.entry.source
        if not isinstance(tables, dict) or not tables:
            raise source.error("a lesson needs a [steps.NAME] table for each step.")
        steps: dict[str, Step] = {}
        for name, table in tables.items():
            line = source.line_of(f"steps.{name}")
            if not name.isidentifier() or not isinstance(table, dict):
                raise source.error("write [steps.NAME], with letters, digits and _.", line)
            self._only(table, (*STEP_LISTS, "points", "since"))
            needs, gaps, snippets, allow = (self._list(table, key) for key in STEP_LISTS)
            points, since = self._number(table, "points"), self._number(table, "since")
            step = Step(name, needs, gaps, snippets, allow, points, since)
            if unknown := set(step.needs) - steps.keys():
                raise source.error(f"{min(unknown)!r} is not a step before {name}.", line)
            steps[name] = step
        return steps

    @cached_property
    def questions(self) -> list[str]:
        return [name for name, since in self.all_questions.items() if since <= self.edition]

    @cached_property
    def all_questions(self) -> dict[str, int]:
        """Each written question, and the first edition that has it."""
        tables, source = self.entry.header.get("questions", {}), self.entry.source
        for name, table in tables.items() if isinstance(tables, dict) else [("", None)]:
            if not name.isidentifier() or not isinstance(table, dict) or name in self.all_steps:
                advice = "write [questions.NAME], with a name that no step has."
                raise source.error(advice, source.line_of("questions"))
            self._only(table, ("since",))
        return {name: self._number(table, "since") for name, table in tables.items()}

    @cached_property
    def words(self) -> Words:
        name = f"{self.lang}.toml"
        others = (self.entry.path.name, WRONG_ANSWERS)
        if name not in self._own or name in others:
            known = [Path(f).stem for f in self._own if f.endswith(".toml") and f not in others]
            advice = suggest(self.lang, known)
            raise ScaffoldError(f"{self.entry.name} has no text in {self.lang!r}. {advice}")
        shared = translations(self.catalog, self._parts, self.lang)
        # Our shared texts grow with each release, and a user's translation of them must still work.
        is_translated = translations(self.catalog, [COMMON_PART], self.lang)
        english = translations(self.catalog, self._parts, "en") if is_translated else []
        spare = [source for source in english if source.folder.built_in]
        return Words([*shared, self.source(name)], spare)

    @cached_property
    def checks(self) -> dict[str, Source]:
        """The modules of checks by name. Each may import the ones before it."""
        modules = {}
        for part in self._parts:
            for folder, top in self.catalog.part(part):  # the user's comes last, and replaces ours
                for name, path in _files(folder, top).items():
                    if name == CHECKS:
                        modules[part] = folder.read(path)
                    elif part == COMMON_PART and path.suffix == ".py":
                        raise ScaffoldError(f"{path} {NOT_OVERRIDABLE}")
        return modules | {"lesson_checks": self.source(CHECKS)}

    def watcher_mistakes(self) -> list[str]:
        return list(translations(self.catalog, [WATCHER_PART], "en")[0].toml()["mistakes"])

    def wrong_answers(self) -> Source | None:
        return self.source(WRONG_ANSWERS) if WRONG_ANSWERS in self._own else None

    def _only(self, table: dict[str, Any], keys: tuple[str, ...]) -> None:
        if unknown := sorted(table.keys() - keys):
            advice = f"there is no key {unknown[0]!r}. {suggest(unknown[0], keys)}"
            raise self.entry.source.error(advice, self.entry.source.line_of(unknown[0]))

    def _number(self, table: dict[str, Any], key: str) -> int:
        number = table.get(key, 1)
        if type(number) is not int or not 1 <= number <= MAX_NUMBER:
            advice = f"{key} is a whole number from 1 to {MAX_NUMBER:,}."
            raise self.entry.source.error(advice, self.entry.source.line_of(key))
        return number

    def _list(self, table: dict[str, Any], key: str) -> list[str]:
        items = table.get(key, [])
        if not isinstance(items, list) or not all(isinstance(item, str) for item in items):
            line = self.entry.source.line_of(key)
            raise self.entry.source.error(f'write a list: {key} = ["text"].', line)
        return items


def _files(folder: Folder, top: Path) -> dict[str, Path]:
    return {path.relative_to(top).as_posix(): path for path in folder.walk(top)}
