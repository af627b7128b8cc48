"""One import, and small questions about a node of a syntax tree."""

import ast
import builtins
import re
from typing import NamedTuple

ALWAYS_DEFINED = {*vars(builtins), "__file__"}


class Import(NamedTuple):
    module: str
    """What follows `from`, or empty in a plain `import`."""
    name: str

    @property
    def bound(self) -> str:
        return self.name.rpartition(" as ")[2].partition(".")[0]

    @property
    def path(self) -> str:
        """What `bound` refers to."""
        name, is_aliased, _ = self.name.partition(" as ")
        if self.module:
            return f"{self.module}.{name}"
        return name if is_aliased else self.bound


def name_of(node: ast.AST | None) -> str:
    """`model`, `self.model` or `loaders['train']`; empty for any other expression."""
    if isinstance(node, ast.Name):
        return node.id
    if isinstance(node, ast.Attribute):
        owner = name_of(node.value)
        return owner and f"{owner}.{node.attr}"
    if isinstance(node, ast.Subscript) and isinstance(key := constant(node.slice), str):
        owner = name_of(node.value)
        return owner and f"{owner}[{key!r}]"
    return ""


def root_of(name: str) -> str:
    return name if name.isidentifier() else re.split(r"[.\[]", name, maxsplit=1)[0]


def constant(node: ast.AST | None) -> object:
    return node.value if isinstance(node, ast.Constant) else None


def callee(node: ast.AST | None) -> str:
    """The last word of what a call calls, such as Adam; empty for anything but a call."""
    match node:
        case ast.Call(ast.Name(word)) | ast.Call(ast.Attribute(_, word)):
            return word
    return ""


def receiver(call: ast.Call) -> ast.expr | None:
    """The `model` of `model.fit(X, y)`."""
    return call.func.value if isinstance(call.func, ast.Attribute) else None


def argument(call: ast.Call, position: int | None, keyword: str = "") -> ast.expr | None:
    if position is not None and 0 <= position < len(call.args):
        return call.args[position]
    return next((given.value for given in call.keywords if given.arg == keyword), None)
