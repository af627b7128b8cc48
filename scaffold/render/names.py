"""Where a piece of Python uses the names of its module, and which of them it expects to find."""

import ast
import re
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import NamedTuple

from scaffold.fitting.syntax import ALWAYS_DEFINED

GUARD = r'"(\w+)" (?:not )?in (?:globals|locals)\(\)'
"""How a plain snippet asks whether a variable exists."""
KEYWORD = re.compile(r"(async +)?def +|class +")
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


class Use(NamedTuple):
    name: str
    start: int
    """Its offset in the code; -1 in an import, where it cannot be changed."""
    is_own: bool
    """Whether the code binds the name here, or has done so by the time that it is read."""
    is_later: bool = False
    """Read inside a function, so that code further down may still define it."""


class Names(NamedTuple):
    defined: set[str]
    needed: set[str]
    """Read before the code has defined them."""
    needed_later: set[str]
    """Read only inside functions."""


def read_names(code: str) -> Names:
    uses = find_uses(code)
    optional = {*ALWAYS_DEFINED, *re.findall(GUARD, code)}
    free = [use for use in uses if not use.is_own and use.name not in optional]
    needed = {use.name for use in free if not use.is_later}
    later = {use.name for use in free if use.is_later}
    return Names({use.name for use in uses if use.is_own}, needed, later)


def called(code: str) -> set[str]:
    """Everything that the code calls, as written: `print`, `scheduler.step`."""
    nodes = ast.walk(ast.parse(code))
    return {ast.unparse(node.func) for node in nodes if isinstance(node, ast.Call)}


def find_uses(code: str) -> list[Use]:
    """In the order in which they run. A function's own variables are left out."""
    lines = code.split("\n")
    starts = [0, *accumulate(len(line) + 1 for line in lines)]
    events = list(_events(ast.parse(code).body, frozenset(), False))
    ever = {name for name, _, is_bound, _ in events if is_bound}
    uses, bound = [], set()
    for name, node, is_bound, is_later in events:
        if is_bound:
            bound.add(name)
        # The tree counts a line's bytes, and points at the `def` before a function's name.
        column = len(lines[node.lineno - 1].encode()[: node.col_offset].decode(errors="ignore"))
        start = starts[node.lineno - 1] + column
        if not isinstance(node, ast.Name):
            keyword = KEYWORD.match(code, start)
            start = keyword.end() if keyword else -1
        start = start if code.startswith(name, start) else -1
        uses.append(Use(name, start, name in (ever if is_later else bound), is_later))
    return uses


Event = tuple[str, ast.stmt | ast.expr | ast.alias, bool, bool]
"""A name, its node, whether it is bound there, and whether that is inside a function."""


def _events(nodes: Iterable[ast.AST], local: frozenset[str], is_later: bool) -> Iterator[Event]:
    for node in nodes:
        own: list[Event]
        if isinstance(node, ast.Name):
            own = [(node.id, node, isinstance(node.ctx, ast.Store), is_later)]
        elif isinstance(node, ast.alias):
            own = [((node.asname or node.name).partition(".")[0], node, True, is_later)]
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            own = [(node.name, node, True, is_later)]
        else:
            own = []
        outside, inside = _children(node)
        yield from _events(outside, local, is_later)
        if inside:
            is_deferred = is_later or isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
            yield from _events(inside, local | _locals(node, inside), is_deferred)
        yield from (event for event in own if event[0] not in local)


def _children(node: ast.AST) -> tuple[list[ast.AST], list[ast.AST]]:
    """Those that run in the node's surroundings, in order, and those in a scope of its own."""
    children = list(ast.iter_child_nodes(node))
    if isinstance(node, COMPREHENSIONS):
        first = node.generators[0]
        rest = [child for child in children if child is not first]
        return [first.iter], [first.target, *first.ifs, *rest]
    if isinstance(node, (*FUNCTIONS, ast.ClassDef)):
        body: list[ast.AST] = [node.body] if isinstance(node, ast.Lambda) else [*node.body]
        return [child for child in children if child not in body], body
    match node:
        case ast.AugAssign(ast.Name(name) as target, _, value):
            return [ast.copy_location(ast.Name(name, ast.Load()), target), value, target], []
        case ast.Assign(_, first_run) | ast.NamedExpr(_, first_run) | ast.For(_, first_run):
            return [first_run, *(child for child in children if child is not first_run)], []
    return children, []


def _locals(owner: ast.AST, body: list[ast.AST]) -> set[str]:
    parameters = ast.walk(owner.args) if isinstance(owner, FUNCTIONS) else []
    names = {node.arg for node in parameters if isinstance(node, ast.arg)}
    names |= {name for name, _, is_bound, _ in _events(body, frozenset(), False) if is_bound}
    declared = (node for part in body for node in ast.walk(part) if isinstance(node, ast.Global))
    return names - {name for node in declared for name in node.names}
