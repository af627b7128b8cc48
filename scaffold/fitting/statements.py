"""What one logical line binds, reads and calls. The answer is cached by the line's text."""

import ast
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from scaffold.fitting.clues import clues_in
from scaffold.fitting.syntax import callee, name_of

MAX_CHARACTERS = 100_000
HEADER = re.compile(r"(async +)?(if|elif|else|for|while|with|try|except|finally|def|class)\b")
NO_EXPRESSION = re.compile(r"(else|try|finally|except\b[^:]*) *:")
TIMING_MAGIC = re.compile(r"%time(it)? +")

How = Literal["assignment", "loop", "parameter", "import", "definition"]


class Bind(NamedTuple):
    name: str
    how: How
    value: ast.AST | None = None
    """What is assigned or iterated over, a parameter's default, or the definition itself."""
    item: int | None = None
    """The name's position among those that are unpacked, or among the parameters."""
    path: str = ""
    """What an import refers to, such as torch.nn."""


class Statement(NamedTuple):
    node: ast.stmt | None = None
    """None if the line does not parse. A header such as `for` has `pass` as its body."""
    is_header: bool = False
    binds: tuple[Bind, ...] = ()
    reads: frozenset[str] = frozenset()
    """Names, and every longer path that starts at one: `args` and `args.lr`."""
    calls: tuple[tuple[str, ast.Call], ...] = ()
    """Each with the last word of what it calls."""
    clues: tuple[tuple[str, str], ...] = ()
    """Names, each with the role that the way it is used here suggests."""


@lru_cache(maxsize=65_536)
def read_statement(code: str) -> Statement:
    is_header = bool(HEADER.match(code))
    code = NO_EXPRESSION.sub("if True:", code, count=1) if NO_EXPRESSION.match(code) else code
    code = code.removeprefix("el") if is_header else code
    if magic := TIMING_MAGIC.match(code):
        code = code[magic.end() :]
    tree = (is_header and _parse(f"{code}\n pass")) or _parse(code)
    if not tree or not tree.body:
        # An assignment that is still being typed already claims its name.
        unfinished = re.match(r"(\w+) *=(?!=)", code)
        binds = (Bind(unfinished[1], "assignment"),) if unfinished else ()
        return Statement(is_header=is_header, binds=binds)
    return _summary(tree, is_header)


def _parse(code: str) -> ast.Module | None:
    try:
        return ast.parse(code) if len(code) <= MAX_CHARACTERS else None
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def _summary(tree: ast.Module, is_header: bool) -> Statement:
    binds: list[Bind] = []
    calls, reads, private = [], set[str](), set[str]()
    for node in ast.walk(tree):
        if isinstance(node, ast.Name | ast.Attribute | ast.Subscript):
            if isinstance(node.ctx, ast.Load):
                reads.add(name_of(node))
        elif isinstance(node, ast.Call):
            calls.append((callee(node), node))
        elif isinstance(node, ast.comprehension):
            private.update(bind.name for bind in _targets(node.target, "loop", None))
        elif isinstance(node, ast.arg):
            private.add(node.arg)
        elif isinstance(node, ast.stmt | ast.withitem | ast.NamedExpr):
            binds += _binds(node)
            if isinstance(node, ast.AugAssign):
                reads.add(name_of(node.target))
    first = tree.body[0]
    clues = tuple(clue for clue in clues_in(first, calls) if clue[0] not in private)
    names = frozenset(reads - private - {""})
    return Statement(first, is_header, tuple(binds), names, tuple(calls), clues)


def _binds(node: ast.AST) -> Iterator[Bind]:
    match node:
        case ast.Assign(targets, value):
            for target in targets:
                yield from _targets(target, "assignment", value)
        case ast.AnnAssign(target, _, ast.expr() as value) | ast.NamedExpr(target, value):
            yield from _targets(target, "assignment", value)
        case ast.withitem(value, ast.expr() as target):
            yield from _targets(target, "assignment", value)
        case ast.For(target, items):
            yield from _targets(target, "loop", items)
        case ast.Import(aliases):
            for alias in aliases:
                top = alias.name.partition(".")[0]
                yield Bind(alias.asname or top, "import", path=alias.name if alias.asname else top)
        case ast.ImportFrom(module, aliases):
            for alias in aliases:
                yield Bind(alias.asname or alias.name, "import", path=f"{module}.{alias.name}")
        case ast.ClassDef(name):
            yield Bind(name, "definition", node)
        case ast.FunctionDef(name, arguments) | ast.AsyncFunctionDef(name, arguments):
            yield Bind(name, "definition", node)
            yield from _parameters(arguments)


def _parameters(arguments: ast.arguments) -> Iterator[Bind]:
    positional = [*arguments.posonlyargs, *arguments.args]
    defaults = [None] * (len(positional) - len(arguments.defaults)) + [*arguments.defaults]
    skipped = 1 if positional and positional[0].arg == "self" else 0  # no caller passes it
    for position, (parameter, default) in enumerate(zip(positional, defaults, strict=True)):
        yield Bind(parameter.arg, "parameter", default, position - skipped)
    for parameter, default in zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True):
        yield Bind(parameter.arg, "parameter", default)
    for rest in filter(None, [arguments.vararg, arguments.kwarg]):
        yield Bind(rest.arg, "parameter")


def _targets(
    target: ast.expr, how: How, value: ast.expr | None, item: int | None = None
) -> Iterator[Bind]:
    if isinstance(target, ast.Tuple | ast.List):
        paired = isinstance(value, ast.Tuple) and how == "assignment"
        values = value.elts if isinstance(value, ast.Tuple) and paired else []
        for position, inner in enumerate(target.elts):
            if len(values) == len(target.elts):
                yield from _targets(inner, how, values[position])
            else:
                yield from _targets(inner, how, value, position)
    elif name := name_of(target.value if isinstance(target, ast.Starred) else target):
        yield Bind(name, how, value, item)
        if isinstance(value, ast.Dict):
            for key, entry in zip(value.keys, value.values, strict=True):
                if isinstance(key, ast.Constant) and isinstance(key.value, str):
                    yield Bind(f"{name}[{key.value!r}]", how, entry)
