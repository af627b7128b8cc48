"""Values that no assignment names: `args.lr`, `loaders['train']`, `iris.data` and `self`."""

import ast
import re
from collections.abc import Iterator

from scaffold.fitting.code import Binding, Code
from scaffold.fitting.origins import flags, library_name, origin, value_of
from scaffold.fitting.roles import GUESSED, LIKELY, Role, is_network_class
from scaffold.fitting.roles_of_blocks import NUMBERS
from scaffold.fitting.spelling import spelled_kind, spelled_split
from scaffold.fitting.syntax import constant, root_of

KINDS = (*NUMBERS, "device", "loader", "set")
"""What people keep in a dictionary or in an object of settings."""
GIVES_A_BUNCH = re.compile(r"fetch_|load_(iris|wine|digits|breast|diabetes|boston)")


def members(code: Code, holders: list[Binding]) -> Iterator[tuple[str, Role, int]]:
    """Each with its role and where it was bound. `holders` are the variables with no role."""
    roots = {binding.bind.name: binding for binding in holders}
    paths = {name for name in code.reads if not name.isidentifier() and root_of(name) in roots}
    for name, binding in roots.items():
        value = value_of(code, binding)
        node, at, item = origin(code, value) if value else (ast.Pass(), 0, None)
        maker = library_name(code, node, at)
        if GIVES_A_BUNCH.match(maker) and item is None:
            yield f"{name}.data", Role("X", strength=GUESSED), binding.at
            yield f"{name}.target", Role("y", strength=GUESSED), binding.at
        elif maker == "parse_args" or name == "args":
            paths.update(f"{name}.{flag}" for flag in flags(code))
        paths.update(f"{name}[{key!r}]" for key in _keys(node) if isinstance(key, str))
    for path in sorted(paths - code.bindings.keys()):
        if (kind := spelled_kind(path)) in KINDS:
            yield path, Role(kind, spelled_split(path), LIKELY), roots[root_of(path)].at
    if any(is_network_class(code.statements[at].node) for at in code.enclosing(code.here)):
        yield "self", Role("network"), code.here


def _keys(node: ast.AST) -> list[object]:
    match node:
        case ast.Dict(keys):
            return [constant(key) for key in keys]
        case ast.DictComp(_, _, [ast.comprehension(_, ast.List(keys) | ast.Tuple(keys))]):
            return [constant(key) for key in keys]
    return []
