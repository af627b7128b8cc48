"""Fits a block to the code around a cursor: its facts, its names, its imports, and what it lacks."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, count
from typing import NamedTuple

from scaffold.catalog import Entry, Setting
from scaffold.fitting.cast import Found
from scaffold.fitting.imports import Import
from scaffold.fitting.roles_of_blocks import ALL_ROLES
from scaffold.fitting.surroundings import FACTS, Facts, Surroundings
from scaffold.render.renderer import DEFINITION, Renderer
from scaffold.render.snippet import Draft, Name, Snippet, draft_of, joined

SUPPLIER = "missing.py.jinja"
OTHER_NAMES = {
    "data": ["inputs", "features"],
    "targets": ["labels"],
    "scores": ["outputs"],
    "loss": ["batch_loss"],
    "device": ["model_device"],
}
"""What a block's variable is called when the user has its name. Any other gets a number."""


class Fitted(NamedTuple):
    snippet: Snippet
    imports: set[Import]
    """Those that the file lacks."""
    binds: dict[str, str]
    """For each name that the block itself defines, what it is called here."""
    missing: tuple[str, ...]
    """What the block needs and the file lacks, whether or not lines were added that define it."""


class Plan(NamedTuple):
    """A block as some facts make it, still with its own names."""

    draft: Draft
    imports: dict[str, Import]


class Fitter:
    def __init__(self, renderer: Renderer) -> None:
        self.renderer = renderer
        built_in = renderer.catalog.folders[0]
        self.supplier = Entry("missing", "block", built_in, built_in.root / SUPPLIER)
        self.plan = lru_cache(maxsize=2048)(self._plan)
        self._draft = lru_cache(maxsize=2048)(draft_of)
        _, usual = renderer.open_block(renderer.catalog.get("torch_imports", "block"), {})
        self.usual_imports = {item.bound: item for item in [*usual, Import("", "numpy as np")]}
        """What a block may use without importing it."""

    def fit(self, entry: Entry, around: Surroundings) -> Fitted:
        named = (name for name in FACTS if name in (entry.group, entry.name.partition("_")[0]))
        library = next(named, around.library)
        plan = self.plan(entry, around.facts(library))
        return _Fitting(self, around, library, plan).result(entry)

    def _plan(self, entry: Entry, facts: Facts, missing: str = "") -> Plan:
        snippet, imports = self.renderer.open_block(entry, dict(facts, missing=missing))
        return Plan(self._draft(snippet), {item.bound: item for item in imports})


class _Fitting:
    """One block, after any lines that define what it lacks."""

    def __init__(self, fitter: Fitter, around: Surroundings, library: str, plan: Plan) -> None:
        self._fitter, self._around, self._library, self._plan = fitter, around, library, plan
        self._cast = around.cast(library, "y_pred" in (*plan.draft.needs, *plan.draft.defines))
        self._names: dict[str, Found] = {}
        """What each of the blocks' names stands for so far."""
        self._imports: set[Import] = set()
        self._missing: list[str] = []
        self._sections: list[list[str | Setting]] = []

    def result(self, entry: Entry) -> Fitted:
        draft = self._plan.draft
        self._add(self._plan, is_supply=False)
        is_new_model = "model" in draft.defines and "model" not in draft.needs
        if is_new_model and dict(self._around.facts(self._library)).get("unfitted"):
            self._add(self._supply("fit"), is_supply=True)
        if not draft.parts:  # a block of nothing but imports
            reached = (self._around.imports.reach(i, n)[1] for n, i in self._plan.imports.items())
            self._imports.update(filter(None, reached))
        binds = {name: self._names[name].name for name in draft.defines}
        pieces = joined(_with_gaps(self._sections))
        return Fitted(Snippet(entry, pieces), self._imports, binds, tuple(self._missing))

    def _add(self, plan: Plan, is_supply: bool) -> None:
        imports = self._fitter.usual_imports | plan.imports
        for name in plan.draft.needs:
            if name not in imports and name not in self._names:
                self._find(name)
        read = dict(self._names)
        for name in plan.draft.defines:
            is_updated = name in plan.draft.needs and not is_supply
            self._names[name] = self._bind(name, plan.draft, read[name] if is_updated else None)

        def written(word: Name) -> tuple[Found, str]:
            if word.name in imports and not word.is_own:
                text, needed = self._around.imports.reach(
                    imports[word.name], word.name + word.attributes
                )
                self._imports.update(filter(None, [needed]))
                return Found(text), ""
            names = self._names if word.is_own else read
            return names.get(word.name) or Found(word.name), word.attributes

        pieces: list[str | Setting] = []
        for stop, words in plan.draft.parts:
            texts: list[str | Setting] = []
            for word in words:
                found, rest = written(word) if isinstance(word, Name) else (Found(word), "")
                texts += [found.name if found.is_certain else Setting("name", found.name), rest]
            pieces += _as_stop(stop, words, texts) if stop else texts
        self._sections.append(pieces)

    def _find(self, name: str) -> None:
        code = self._around.code
        if found := self._cast.find(name):
            self._names[name] = found
        elif name not in ALL_ROLES and code.binding(name, code.here):
            self._names[name] = Found(name)
        else:
            self._missing.append(name)
            self._names[name] = Found(self._cast.wanted(name) or name, is_certain=False)
            if (supply := self._supply(name)).draft.parts:
                del self._names[name]
                self._add(supply, is_supply=True)

    def _supply(self, name: str) -> Plan:
        return self._fitter.plan(self._fitter.supplier, self._around.facts(self._library), name)

    def _bind(self, name: str, draft: Draft, updated: Found | None) -> Found:
        """The name that the code below expects; else the one that is updated; else a free one."""
        in_use = {found.name for own, found in self._names.items() if own != name}
        wanted = self._cast.wanted(name)
        if wanted and wanted not in in_use:
            return Found(wanted)
        if updated and updated.name.isidentifier() or updated and "self." in updated.name:
            return updated
        numbered = (f"{name}_{number}" for number in count(2))
        others = {*in_use, *draft.defines} - {name} | ({name} & in_use)
        for free in chain([name, *OTHER_NAMES.get(name, [])], numbered):
            if free not in others and not self._cast.is_taken(free):
                return Found(free, is_certain=free == name or name not in ALL_ROLES)
        raise AssertionError


def _as_stop(
    stop: Setting, words: tuple[str | Name, ...], texts: list[str | Setting]
) -> list[str | Setting]:
    """A field stays a tab stop, unless it is only a role. Tab stops cannot be nested."""
    if len(words) == 1 and isinstance(words[0], Name) and words[0].name in ALL_ROLES:
        if not words[0].attributes:
            return texts
    text = "".join(piece if isinstance(piece, str) else piece.default for piece in texts)
    return [stop if text == stop.default else stop._replace(default=text, choices=())]


def _with_gaps(sections: list[list[str | Setting]]) -> Iterator[str | Setting]:
    for position, section in enumerate(sections):
        if position:
            text = "".join(piece for piece in section if isinstance(piece, str))
            is_last = position == len(sections) - 1
            yield "\n\n\n" if DEFINITION.match(text) else "\n\n" if is_last else "\n"
        yield from section
