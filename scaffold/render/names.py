"""Which names a piece of Python defines, and which it expects to find."""

import ast
import builtins
from collections.abc import Iterator
from symtable import SymbolTable, symtable
from typing import NamedTuple

ALWAYS_DEFINED = {*vars(builtins), "__file__"}
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


class Names(NamedTuple):
    defined: set[str]
    needed: set[str]
    """Read before the code has defined them."""
    needed_later: set[str]
    """Read only inside functions, so that code further down may still define them."""


def read_names(code: str) -> Names:
    defined, needed, later = set[str](), set[str](), set[str]()
    for statement in ast.parse(code).body:
        table = symtable(ast.unparse(statement), "block", "exec")
        symbols = table.get_symbols()
        stored = {s.get_name() for s in symbols if s.is_assigned() or s.is_imported()}
        read = {s.get_name() for s in symbols if s.is_referenced()}
        # From Python 3.12, the table lists a comprehension's own variables among the others.
        private = _comprehension_names(statement)
        stored, read = stored - private, read - private
        inner = set(_globals_below(table))
        if isinstance(statement, DEFINITIONS):
            later |= inner
        else:
            read |= inner
        if isinstance(statement, ast.AugAssign):
            read |= stored
        elif not isinstance(statement, ast.Assign):  # a loop reads what it has just stored
            read -= stored
        needed |= read - defined
        defined |= stored
    return Names(defined, needed - ALWAYS_DEFINED, later - defined - ALWAYS_DEFINED)


def called(code: str) -> set[str]:
    """Everything that the code calls, as written: `print`, `scheduler.step`."""
    nodes = ast.walk(ast.parse(code))
    return {ast.unparse(node.func) for node in nodes if isinstance(node, ast.Call)}


def _comprehension_names(statement: ast.stmt) -> set[str]:
    """The names that occur nowhere but in the comprehensions that bind them."""
    names = {node for node in ast.walk(statement) if isinstance(node, ast.Name)}
    private = set()
    for node in ast.walk(statement):
        if isinstance(node, ast.ListComp | ast.SetComp | ast.DictComp):
            targets = [name for loop in node.generators for name in ast.walk(loop.target)]
            bound = {name.id for name in targets if isinstance(name, ast.Name)}
            inside = set(ast.walk(node)) - set(ast.walk(node.generators[0].iter))
            private |= {name for name in names & inside if name.id in bound}
    return {name.id for name in private} - {name.id for name in names - private}


def _globals_below(table: SymbolTable) -> Iterator[str]:
    for child in table.get_children():
        symbols = child.get_symbols()
        yield from (s.get_name() for s in symbols if s.is_global() and s.is_referenced())
        yield from _globals_below(child)
