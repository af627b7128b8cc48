"""Fits a block to the code around a cursor: its facts, names and imports, and what it lacks."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, count
from typing import NamedTuple

from scaffold.catalog import Entry, Setting
from scaffold.fitting.cast import Found
from scaffold.fitting.roles_of_blocks import ALL_ROLES
from scaffold.fitting.surroundings import FACTS, Facts, Surroundings
from scaffold.fitting.syntax import Import
from scaffold.render.renderer import DEFINITION, Renderer
from scaffold.render.snippet import Draft, Name, Snippet, draft_of, joined

MAX_PLANS = 8
SUPPLIER = "missing.py.jinja"
NUMBER = re.compile(r"[\d._]+")
KEYWORD = re.compile(r"(\w+)=$")
RATES = ("lr", "max_lr", "learning_rate")
"""The user's learning rate may be meant for another method, so each block decides for itself."""
USUAL_IMPORTS = {
    "torch": Import("", "torch"),
    "nn": Import("torch", "nn"),
    "optim": Import("torch", "optim"),
    "DataLoader": Import("torch.utils.data", "DataLoader"),
    "TensorDataset": Import("torch.utils.data", "TensorDataset"),
    "tqdm": Import("tqdm", "tqdm"),
    "np": Import("", "numpy as np"),
}
"""What a block may use without importing it."""
OTHER_NAMES = {
    "data": ["inputs", "features"],
    "targets": ["labels"],
    "scores": ["outputs"],
    "grid": ["param_grid"],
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
    facts: Facts
    """Those that it was rendered from."""


class Fitter:
    def __init__(self, renderer: Renderer) -> None:
        self.renderer = renderer
        built_in = renderer.catalog.folders[0]
        self.supplier = Entry("missing", "block", built_in, built_in.root / SUPPLIER)
        self._plans: dict[tuple[str, str], deque[Plan]] = defaultdict(
            lambda: deque(maxlen=MAX_PLANS)
        )
        self._draft = lru_cache(maxsize=2048)(draft_of)

    def fit(self, entry: Entry, around: Surroundings) -> Fitted:
        named = (name for name in FACTS if name in (entry.group, entry.name.partition("_")[0]))
        library = next(named, around.library)
        is_whole_program = entry.header.get("file_template")
        plan = self.plan(entry, {} if is_whole_program else around.facts(library))
        return _Fitting(self, around, library, plan).result(entry)

    def plan(self, entry: Entry, facts: Facts, missing: str = "") -> Plan:
        """Rendering is the slow part, so a plan is kept for as long as its facts hold."""
        plans = self._plans[entry.name, missing]
        for plan in plans:
            if all(facts.get(name, "") == value for name, value in plan.facts.items()):
                return plan
        snippet, imports, asked = self.renderer.open_block(entry, {**facts, "missing": missing})
        read = {name: facts.get(name, "") for name in asked}
        plans.appendleft(Plan(self._draft(snippet), {item.bound: item for item in imports}, read))
        return plans[0]


class _Fitting:
    """One block, after any lines that define what it lacks."""

    def __init__(self, fitter: Fitter, around: Surroundings, library: str, plan: Plan) -> None:
        self._fitter, self._around, self._library, self._plan = fitter, around, library, plan
        self._cast = around.cast(library, "y_pred" in (*plan.draft.needs, *plan.draft.defines))
        self._names: dict[str, Found] = {}
        """What each of the blocks' names stands for so far."""
        self._claims: dict[str, str] = {}
        """For each name that the code below expects, the one role that binds it."""
        self._imports: set[Import] = set()
        self._missing: list[str] = []
        self._sections: list[list[str | Setting]] = []

    def result(self, entry: Entry) -> Fitted:
        draft = self._plan.draft
        self._add(self._plan, is_supply=False)
        is_new_model = "model" in draft.defines and "model" not in draft.needs
        if is_new_model and self._around.facts(self._library).get("unfitted"):
            self._add(self._supply("fit"), is_supply=True)
        if not draft.parts:  # a block of nothing but imports
            reached = (self._around.imports.reach(i, n)[1] for n, i in self._plan.imports.items())
            self._imports.update(filter(None, reached))
        binds = {name: self._names[name].name for name in draft.defines}
        pieces = joined(_with_gaps(self._sections))
        return Fitted(Snippet(entry, pieces), self._imports, binds, tuple(self._missing))

    def _add(self, plan: Plan, is_supply: bool) -> None:
        draft, imports = plan.draft, USUAL_IMPORTS | plan.imports
        for name in draft.needs:
            if name not in imports and name not in self._names:
                self._find(name, draft)
        read = dict(self._names)
        for name in draft.defines:
            is_updated = name in draft.needs and not is_supply and self._cast.find(name)
            self._names[name] = self._bind(name, draft, read.get(name) if is_updated else None)

        pieces: list[str | Setting] = []
        for stop, words in draft.parts:
            texts: list[str | Setting] = []
            for word in words:
                texts += [word] if isinstance(word, str) else self._written(word, read, imports)
            if stop and (own := self._own_number(stop, pieces, draft)):
                texts = [own]
            pieces += _as_stop(stop, words, texts) if stop else texts
        self._sections.append(pieces)

    def _written(
        self, word: Name, read: dict[str, Found], imports: dict[str, Import]
    ) -> list[str | Setting]:
        if word.name in imports and not word.is_own:
            text, needed = self._around.imports.reach(
                imports[word.name], word.name + word.attributes
            )
            self._imports.update(filter(None, [needed]))
            return [text]
        name, is_certain = (self._names if word.is_own else read).get(word.name, (word.name, True))
        return [name + word.attributes] if is_certain else [Setting("name", name), word.attributes]

    def _own_number(self, stop: Setting, before: list[str | Setting], draft: Draft) -> str:
        """The user's variable for a field such as `random_state=42`."""
        if not NUMBER.fullmatch(stop.default) or stop.name in RATES:
            return ""
        numbers = self._around.hyperparameters
        keyword = KEYWORD.search(before[-1]) if before and isinstance(before[-1], str) else None
        if not keyword:
            return ""
        defaults = (part.stop for part in draft.parts if part.stop)
        is_first = stop == next(other for other in defaults if NUMBER.fullmatch(other.default))
        tried = numbers.tried if is_first and "model" in draft.defines else ""
        return numbers.named(stop.name, keyword[1]) or tried

    def _find(self, name: str, draft: Draft) -> None:
        cast, code = self._cast, self._around.code
        binding = code.binding(name, code.here)
        is_for_model = name in ALL_ROLES and not {"model", "y_pred"}.isdisjoint(draft.needs)
        if found := cast.as_the_model_sees(name) if is_for_model else cast.find(name):
            self._names[name] = found
        elif binding and (name not in ALL_ROLES or binding.bind.how == "definition"):
            self._names[name] = Found(name)
        else:
            self._missing.append(name)
            self._names[name] = Found(cast.wanted(name) or name, is_certain=False)
            if (supply := self._supply(name)).draft.parts:
                self._add(supply, is_supply=True)

    def _supply(self, name: str) -> Plan:
        return self._fitter.plan(self._fitter.supplier, self._around.facts(self._library), name)

    def _bind(self, name: str, draft: Draft, updated: Found | None) -> Found:
        """The name that the code below expects; else the one that is updated; else a free one."""
        wanted = self._cast.wanted(name)
        if wanted and self._claims.setdefault(wanted, name) == name:
            return Found(wanted)
        if updated and updated == self._cast.find(name):
            return updated
        in_use = {found.name for own, found in self._names.items() if own != name}
        in_use |= {*draft.defines} - {name}
        names = chain([name, *OTHER_NAMES.get(name, [])], (f"{name}_{n}" for n in count(2)))
        free = next(n for n in names if n not in in_use and not self._cast.is_taken(n))
        return Found(free, is_certain=free == name or name not in ALL_ROLES)


def _as_stop(
    stop: Setting, words: tuple[str | Name, ...], texts: list[str | Setting]
) -> list[str | Setting]:
    """A field stays a tab stop, unless it is only a role. Tab stops cannot be nested."""
    match words:
        case [Name(name, "")] if name in ALL_ROLES:
            return texts
    text = "".join(piece if isinstance(piece, str) else piece.default for piece in texts)
    return [stop if text == stop.default else stop._replace(default=text, choices=())]


def _with_gaps(sections: list[list[str | Setting]]) -> Iterator[str | Setting]:
    """Added lines stand together, and apart from the block and from any class."""
    texts = ("".join(p for p in section if isinstance(p, str)) for section in sections)
    is_definition = [bool(DEFINITION.match(text)) for text in texts]
    for position, section in enumerate(sections):
        if position and any(is_definition[position - 1 : position + 1]):
            yield "\n\n\n"
        elif position:
            yield "\n\n" if position == len(sections) - 1 else "\n"
        yield from section
