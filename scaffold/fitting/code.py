"""The statements around a cursor, with their scopes, and where each name's value comes from."""

import ast
import re
import warnings
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from scaffold.fitting.cursor import Cursor
from scaffold.fitting.lines import NEWLINE, Line, logical_lines
from scaffold.fitting.statements import Bind, Statement, read_statement
from scaffold.fitting.syntax import root_of

MAX_CHARACTERS, MAX_LINES, MAX_DEPTH = 1_500_000, 30_000, 100
MAX_METHOD_CALLS = 10
MODULE = -1
FOREIGN_CELL = re.compile(r"\s*%%(?!time|capture|prun)")
CLAUSE = re.compile(r"(elif|else|except|finally)\b")
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)

Call = tuple[int, ast.Call]
"""With the statement that it is in."""


class Unreadable(Exception):
    """The text is binary, or too long or too deeply nested to be read while someone types."""


class Binding(NamedTuple):
    bind: Bind
    at: int
    """The statement that makes it."""
    scope: int


class Code:
    """A statement is known by its index, and a scope by the index of its `def` or `class`.

    The cursor is an empty statement at the index `here`.
    """

    def __init__(self, cursor: Cursor, margin: str) -> None:
        self.lines: list[Line] = []
        self.statements: list[Statement] = []
        self.parents: list[int] = []
        """For each statement, the header whose body it is in."""
        self.scopes: list[int] = []
        self.bindings: dict[str, list[Binding]] = defaultdict(list)
        self.reads: dict[str, list[int]] = defaultdict(list)
        self.calls: dict[str, list[Call]] = defaultdict(list)
        """By the last word of what is called."""
        self.clues: dict[str, list[tuple[int, str]]] = defaultdict(list)
        self._scoped: dict[tuple[int, str], list[Binding]] = {}
        self._callers: dict[str, dict[int, list[Call]]] = {}
        self._open: list[tuple[int, int]] = []  # the enclosing headers, with their indentation

        _refuse_unreadable([*cursor.above, cursor.text, *cursor.below])
        physical = self.physical = cursor.lines()
        """The lines of the cursor's own text, with nothing typed at the cursor."""
        physical[cursor.line] = ""
        own = list(logical_lines("\n".join(physical)))
        before = bisect_left(own, cursor.line, key=lambda line: line.number)
        with warnings.catch_warnings(action="ignore"):  # such as for an invalid escape
            self._add([line for cell in cursor.above for line in _cell_lines(cell)])
            self.first = len(self.lines)
            """The first statement of the cursor's own text."""
            self.here = self.first + before
            self._add([*own[:before], Line(cursor.line, margin, ""), *own[before:]])
            self._add([line for cell in cursor.below for line in _cell_lines(cell)])
        self.starts_statement = not FOREIGN_CELL.match(cursor.text) and self._starts_statement()

    def enclosing(self, at: int) -> Iterator[int]:
        """The headers around a statement, from the inside out."""
        while (at := self.parents[at]) != MODULE:
            yield at

    def body(self, header: int) -> range:
        end, indent = header + 1, self.lines[header].indent
        while end < len(self.lines) and self.lines[end].indent > indent:
            end += 1
        return range(header + 1, end)

    def loops(self, at: int) -> list[int]:
        """The loops of its own scope that a statement is in, or is the header of."""
        headers = (header for header in [at, *self.enclosing(at)] if header > self.scopes[at])
        return [h for h in headers if isinstance(self.statements[h].node, ast.For | ast.While)]

    def start_of(self, at: int) -> int:
        """Where a whole statement starts: at the `if` of an `elif`, or at a decorator."""
        indent = self.lines[at].indent
        for earlier in range(at - 1, -1, -1):
            if self.lines[earlier].indent > indent:
                continue
            if not CLAUSE.match(self.lines[at].code) and self.lines[earlier].code[:1] != "@":
                break
            at = earlier
        return at

    @cached_property
    def other_branches(self) -> list[range]:
        """The earlier branches of each `if` that the cursor is in. They do not run before it."""
        headers = (at for at in self.enclosing(self.here) if self.lines[at].code.startswith("el"))
        return [range(self.start_of(at), at) for at in headers]

    def scope_of(self, name: str, at: int) -> int:
        """The scope in which Python looks a name up."""
        if name.startswith("self."):
            return self._class_around(at)
        scope, root = self.scopes[at], root_of(name)
        while scope != MODULE and (scope, root) not in self._scoped:
            scope = self.scopes[scope]
            if self.is_class(scope):  # a method does not see its class's names
                scope = self.scopes[scope]
        return scope

    def binding(self, name: str, at: int) -> Binding | None:
        """What gave a name the value that it has just before a statement."""
        if at == self.here:
            return self.at_cursor.get(name)
        return self._look_up(name, at) if name in self.bindings else None

    @cached_property
    def at_cursor(self) -> dict[str, Binding]:
        """The binding of every name that has one at the cursor."""
        found = {name: self._look_up(name, self.here) for name in self.bindings}
        return {name: binding for name, binding in found.items() if binding}

    def _look_up(self, name: str, at: int) -> Binding | None:
        scope = self.scope_of(name, at)
        bindings = self._scoped.get((scope, name), [])
        if scope != self.scopes[at]:  # the function runs later, when more has been bound
            at = self._first_call(at, scope)
        earlier = bisect_left(bindings, at, key=lambda binding: binding.at)
        return bindings[earlier - 1] if earlier else None

    def same_variable(self, name: str, one: int, other: int) -> bool:
        return self.scope_of(name, one) == self.scope_of(name, other)

    def callers(self, function: int) -> list[Call]:
        """The calls of a function, or those of its class if it is `__init__`."""
        name = getattr(self.statements[function].node, "name", "")
        if self.is_class(self.scopes[function]):
            if name == "__init__":
                return self.callers(self.scopes[function])
            calls = self.calls.get(name, [])[:MAX_METHOD_CALLS]
            return [(at, call) for at, call in calls if not isinstance(call.func, ast.Name)]
        if name not in self._callers:
            self._callers[name] = self._calls_by_definition(name)
        return self._callers[name].get(function, [])

    def _calls_by_definition(self, name: str) -> dict[int, list[Call]]:
        """A name may be defined again, as in a notebook. A call means the last before it."""
        definitions = [b.at for b in self.bindings.get(name, []) if b.bind.how == "definition"]
        definitions = [at for at in definitions if not self.is_class(self.scopes[at])]
        found = defaultdict(list)
        for at, call in self.calls.get(name, []) if definitions else []:
            if isinstance(call.func, ast.Name):  # `model.train()` is no call of `def train`
                found[definitions[max(bisect_left(definitions, at) - 1, 0)]].append((at, call))
        return found

    def _first_call(self, at: int, scope: int) -> int:
        """The statement of `scope` that first calls the function around `at`, or else the end."""
        function = self.scopes[at]
        calls = [] if function == MODULE else self.callers(function)
        return next((at for at, _ in calls if self.scopes[at] == scope), len(self.lines))

    def is_class(self, scope: int) -> bool:
        return scope != MODULE and isinstance(self.statements[scope].node, ast.ClassDef)

    def _class_around(self, at: int) -> int:
        return next(filter(self.is_class, self.enclosing(at)), MODULE)

    def _starts_statement(self) -> bool:
        if self.here == self.first:
            return True
        line, previous = self.lines[self.here], self.lines[self.here - 1]
        statement = self.statements[self.here - 1]
        is_unfinished = not statement.node and previous.code.rstrip().endswith((*"([{,",))
        is_indented = line.indent > previous.indent and not statement.is_header
        return previous.end <= line.number and not is_unfinished and not is_indented

    def _add(self, lines: list[Line]) -> None:
        for line in lines:
            at, indent, statement = len(self.lines), line.indent, read_statement(line.code)
            while self._open and self._open[-1][1] >= indent:
                self._open.pop()
            parent = scope = self._open[-1][0] if self._open else MODULE
            if parent != MODULE and not isinstance(self.statements[parent].node, DEFINITIONS):
                scope = self.scopes[parent]
            self.lines.append(line)
            self.statements.append(statement)
            self.parents.append(parent)
            self.scopes.append(scope)
            if statement.is_header:
                self._open.append((at, indent))
                if len(self._open) > MAX_DEPTH:
                    raise Unreadable
            self._index(statement, at)

    def _index(self, statement: Statement, at: int) -> None:
        for bind in statement.binds:
            scope = at if bind.how == "parameter" else self.scopes[at]
            if bind.name.startswith("self."):
                scope = self._class_around(at)
            binding = Binding(bind, at, scope)
            self.bindings[bind.name].append(binding)
            self._scoped.setdefault((scope, bind.name), []).append(binding)
        for name in statement.reads:
            self.reads[name].append(at)
        for word, call in statement.calls:
            self.calls[word].append((at, call))
        for name, role in statement.clues:
            self.clues[name].append((at, role))


def _cell_lines(cell: str) -> list[Line]:
    return [] if FOREIGN_CELL.match(cell) else list(logical_lines(NEWLINE.sub("\n", cell)))


def _refuse_unreadable(texts: list[str]) -> None:
    is_long = sum(map(len, texts)) > MAX_CHARACTERS
    if is_long or sum(t.count("\n") for t in texts) > MAX_LINES or any("\0" in t for t in texts):
        raise Unreadable
