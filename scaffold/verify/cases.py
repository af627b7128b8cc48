"""Turns a block and its [check] into cases: the steps to run with its defaults and each choice."""

import ast
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from scaffold.catalog import Catalog, Entry
from scaffold.errors import ScaffoldError
from scaffold.render import Renderer
from scaffold.support.core.spelling import suggest

KEYS = ("context", "setup", "test")
USUAL_CONTEXT = {"sklearn": "sklearn_predict", "torch": "torch_adam"}
"""What runs before a block that has no check."""


@dataclass(frozen=True)
class Step:
    role: Literal["context", "setup", "snippet", "test"]
    label: str
    code: str
    fields: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Case:
    name: str
    choice: str
    """Such as loss=MSELoss, or empty for the defaults."""
    steps: list[Step]
    blocks: dict[str, str]
    """The blocks that the steps ask for with check.run."""

    @property
    def tested(self) -> bool:
        return self.steps[-1].role == "test"


@dataclass(frozen=True)
class Recipe:
    """A [check] table, and the block whose header holds it."""

    owner: Entry
    context: tuple[str, ...] = ()
    setup: str = ""
    test: str = ""


class Planner:
    def __init__(self, catalog: Catalog) -> None:
        self.catalog, self.renderer = catalog, Renderer(catalog)
        self._built_in = {entry.name: entry for entry in Catalog().entries("block")}

    def cases(self, name: str) -> list[Case]:
        recipe = self._recipe(name)
        context = list(self._context(recipe, [name], set()))
        cases = []
        for choice, code, fields in self._variants(name):
            fields = self._defaults(recipe.owner) | fields
            steps = [
                *context,
                Step("setup", f"the setup of {name}", recipe.setup, fields),
                Step("snippet", name, code),
                Step("test", f"the test of {name}", recipe.test, fields),
            ]
            steps = [step for step in steps if step.code or step.role == "snippet"]
            asked = [block for step in steps for block in _asked_for(step)]
            cases.append(Case(name, choice, steps, {block: self._text(block) for block in asked}))
        return cases

    def _variants(self, name: str) -> Iterator[tuple[str, str, dict[str, Any]]]:
        """The defaults, then each other choice of each field and option, one at a time."""
        snippet = self.renderer.snippet(name)
        defaults = self._defaults(snippet.entry) | {s.name: s.default for s in snippet.stops}
        yield "", snippet.text(), defaults
        for stop in snippet.stops:
            for text in stop.choices[1:]:
                code = snippet.text({stop: text})
                yield f"{stop.name}={text}", code, defaults | {stop.name: text}
        for key, option in snippet.entry.options.items():
            flipped = [not option.default] if isinstance(option.default, bool) else []
            for value in option.choices[1:] or flipped:
                code = self.renderer.script([name], {key: str(value)})
                yield f"{key}={value}", code, defaults | {key: value}

    def _context(self, recipe: Recipe, path: list[str], done: set[str]) -> Iterator[Step]:
        """Each block of the context, once, after its own context and setup."""
        source = recipe.owner.source
        for name in recipe.context:
            if name in path:
                circle = " > ".join([*path, name])
                raise source.error(f"this context is a circle: {circle}.", _line(recipe, "context"))
            if name not in done:
                done.add(name)
                inner = self._recipe(name, guess=False)
                yield from self._context(inner, [*path, name], done)
                fields = self._defaults(inner.owner) | self._defaults(self._block(name))
                yield Step("setup", f"the setup of {name}", inner.setup, fields)
                yield Step("context", name, self._text(name))

    def _recipe(self, name: str, *, guess: bool = True) -> Recipe:
        """The block's own check, else that of the built-in block it replaces, else a guess."""
        entry = self._block(name)
        for owner in (entry, self._built_in.get(name)):
            if owner and owner.check is not None:
                return self._read(owner)
        return Recipe(entry, self._usual_context(entry) if guess else ())

    def _read(self, entry: Entry) -> Recipe:
        table, plain = entry.check, Recipe(entry)

        def error(message: str, key: str = "check") -> ScaffoldError:
            return entry.source.error(message, _line(plain, key))

        if not isinstance(table, dict):
            raise error(f"write [check], then any of: {', '.join(KEYS)}.")
        if unknown := sorted(table.keys() - KEYS):
            key = unknown[0]
            raise error(f"[check] has no key {key!r}. {suggest(key, KEYS)}", key)
        context = table.get("context", [])
        if not isinstance(context, list):
            raise error('write a list: context = ["block_name"].', "context")
        named = {"context": list(map(str, context))}
        for key in ("setup", "test"):
            try:
                named[key] = _asked_for(Step("test", key, table.get(key, "")))
            except (SyntaxError, TypeError) as problem:
                reason = f": {problem.msg}" if isinstance(problem, SyntaxError) else ""
                raise error(f"{key} must be Python between ''' marks{reason}.", key) from None
            except ValueError:
                raise error("check.run takes names in quotes.", key) from None
        for key, names in named.items():
            try:
                list(map(self._block, names))
            except ScaffoldError as problem:
                raise error(str(problem), key) from None
        return Recipe(entry, tuple(context), table.get("setup", ""), table.get("test", ""))

    def _usual_context(self, entry: Entry) -> tuple[str, ...]:
        """The chain that the block is filed under, else the one with most of its names."""
        for library, last in USUAL_CONTEXT.items():
            if library in (entry.group, entry.name.partition("_")[0]):
                return (last,)
        used = _names(self._text(entry.name), ast.Load)

        def shared(last: str) -> int:
            steps = self._context(Recipe(entry, (last,)), [], set())
            return len(used & set().union(*(_names(step.code, ast.Store) for step in steps)))

        best = max(USUAL_CONTEXT.values(), key=shared)
        return (best,) if shared(best) else ()

    def _block(self, name: str) -> Entry:
        return self.catalog.get(name, "block")

    def _text(self, name: str) -> str:
        return self.renderer.snippet(name).text()

    @staticmethod
    def _defaults(entry: Entry) -> dict[str, Any]:
        return {name: setting.default for name, setting in (entry.options | entry.fields).items()}


def _asked_for(step: Step) -> list[str]:
    """The names in the step's calls of check.run("name", ...)."""
    if step.role not in ("setup", "test"):
        return []
    calls = [node for node in ast.walk(ast.parse(step.code)) if isinstance(node, ast.Call)]
    runs = [call for call in calls if ast.unparse(call.func) == "check.run"]
    return [str(ast.literal_eval(argument)) for call in runs for argument in call.args]


def _names(code: str, use: type[ast.expr_context]) -> set[str]:
    """The names that the code reads (ast.Load), or that it sets or imports (ast.Store)."""
    names = set()
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.Name) and isinstance(node.ctx, use):
            names.add(node.id)
        elif isinstance(node, ast.alias) and use is ast.Store:
            names.add(node.asname or node.name)
    return names


def _line(recipe: Recipe, key: str) -> int:
    found = re.search(rf"(?m)^[ \[]*{re.escape(key)}\b", text := recipe.owner.source.text)
    return text.count("\n", 0, found.start()) + 1 if found else 1
