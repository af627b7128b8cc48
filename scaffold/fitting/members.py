"""Roles that no single assignment shows: `args.lr`, `loaders['train']`, `X[test]` and `self`."""

import ast
import re
from collections.abc import Iterator

from scaffold.fitting.clues import iterated
from scaffold.fitting.code import Binding, Code
from scaffold.fitting.origins import flags, library_name, origin, value_of
from scaffold.fitting.roles import GUESSED, LIKELY, Role, Variable, is_network_class
from scaffold.fitting.roles_of_blocks import NUMBERS
from scaffold.fitting.spelling import spelled_kind, spelled_split
from scaffold.fitting.syntax import callee, constant, root_of

KINDS = (*NUMBERS, "device", "loader", "set")
"""What people keep in a dictionary or in an object of settings."""
GIVES_A_BUNCH = re.compile(r"fetch_|load_(iris|wine|digits|breast|diabetes|boston)")


def members(code: Code, holders: list[Binding]) -> Iterator[Variable]:
    """`holders` are the variables with no role."""
    roots = {binding.bind.name: binding for binding in holders}
    paths = {name for name in code.reads if not name.isidentifier() and root_of(name) in roots}
    for name, binding in roots.items():
        value = value_of(code, binding)
        node, at, item = origin(code, value) if value else (ast.Pass(), 0, None)
        maker = library_name(code, node, at)
        if GIVES_A_BUNCH.match(maker) and item is None:
            yield Variable(f"{name}.data", Role("X", strength=GUESSED), binding.at)
            yield Variable(f"{name}.target", Role("y", strength=GUESSED), binding.at)
        elif maker == "parse_args" or name == "args":
            paths.update(f"{name}.{flag}" for flag in flags(code))
        paths.update(f"{name}[{key!r}]" for key in _keys(node) if isinstance(key, str))
    for path in sorted(paths - code.bindings.keys()):
        if (kind := spelled_kind(path)) in KINDS:
            yield Variable(path, Role(kind, spelled_split(path), LIKELY), roots[root_of(path)].at)
    if any(is_network_class(code.statements[at].node) for at in code.enclosing(code.here)):
        yield Variable("self", Role("network"), code.here)


def fold_rows(code: Code, variables: list[Variable]) -> Iterator[Variable]:
    """`X[train]` and its like, inside a loop such as `for train, test in folds.split(X)`."""
    for loop in code.loops(code.here):
        items = getattr(code.statements[loop].node, "iter", None)
        is_over_folds = items and callee(iterated(items)) == "split"
        targets = getattr(code.statements[loop].node, "target", None)
        rows = (
            [node.id for node in ast.walk(targets) if isinstance(node, ast.Name)] if targets else []
        )
        if is_over_folds and len(rows) > 1:
            is_pandas = any(f".iloc[{rows[-2]}" in code.lines[at].code for at in code.body(loop))
            for name, (kind, split, _), _ in variables:
                for index, part in zip(rows[-2:], ("train", "test"), strict=True):
                    if kind in ("X", "y") and not split:
                        text = f"{name}{'.iloc' * is_pandas}[{index}]"
                        yield Variable(text, Role(kind, part, GUESSED), loop)


def with_loader_splits(code: Code, variables: list[Variable]) -> list[Variable]:
    """Where nothing tells two loaders apart, the shuffled or the first one is for training."""
    loaders = [v for v in variables if v.role.kind == "loader" and v.role.split in ("", "train")]
    has_test = any(v.role.kind == "loader" and v.role.split in ("val", "test") for v in variables)
    if len(loaders) < 2 or has_test:
        return variables
    loaders.sort(
        key=lambda v: (not v.role.split, "shuffle=True" not in code.lines[v.at].code, v.at)
    )
    guesses = {loaders[0]: "train", loaders[-1]: "test"}
    return [
        v._replace(role=Role("loader", guesses[v], GUESSED))
        if v in guesses and not v.role.split
        else v
        for v in variables
    ]


def _keys(node: ast.AST) -> list[object]:
    match node:
        case ast.Dict(keys):
            return [constant(key) for key in keys]
        case ast.DictComp(_, _, [ast.comprehension(_, ast.List(keys) | ast.Tuple(keys))]):
            return [constant(key) for key in keys]
    return []
