"""Follows a value back to where it was made: through names, conversions, parameters and returns."""

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from scaffold.fitting.code import Binding, Code
from scaffold.fitting.syntax import argument, callee, constant, name_of, receiver

MAX_STEPS = 30
CONVERTS_ARGUMENT = re.compile(
    r"\w*Tensor|tensor|as_tensor|from_numpy|Variable|array|asarray|DataFrame|Series|get_dummies"
    r"|factorize"
    r"|(fit_)?transform|scale|normalize|tqdm|deepcopy|\w*DataParallel|compile|int|float"
)
CONVERTS_RECEIVER = re.compile(
    r"to|cuda|cpu|float|double|long|int|type|astype|view|reshape|(un)?squeeze|flatten|ravel|permute"
    r"|contiguous|copy|clone|detach|numpy|to_numpy|toarray|fillna|map|replace|fit|train|eval|apply"
)
CONVERTS = re.compile(f"{CONVERTS_ARGUMENT.pattern}|{CONVERTS_RECEIVER.pattern}")
ARITHMETIC = {ast.Sub: "-", ast.Div: "/"}
RESCALES = ("log", "log1p", "log10", "sqrt")
LIBRARIES = ("torch", "np", "numpy", "pd", "F")


class Value(NamedTuple):
    node: ast.AST
    at: int
    item: int | None = None
    """Which of the values that `node` gives is meant."""


def trail(code: Code, value: Value | None) -> Iterator[Value]:
    """The value, then each expression that it was made from."""
    for _ in range(MAX_STEPS):
        if value is None:
            return
        yield value
        value = _source(code, value)


def origin(code: Code, value: Value) -> Value:
    *_, last = trail(code, value)
    return last


def number(code: Code, node: ast.AST | None, at: int) -> float | None:
    found = constant(origin(code, Value(node, at)).node) if node else None
    return found if isinstance(found, int | float) else None


def value_of(code: Code, binding: Binding) -> Value | None:
    """What was assigned, or what a caller passes for a parameter."""
    bind = binding.bind
    if bind.how == "parameter":
        for at, call in code.callers(binding.at):
            if given := argument(call, bind.item, bind.name):
                return Value(given, at)
        return Value(bind.value, binding.at) if bind.value else None
    if bind.value is None or bind.how == "loop":
        return None
    return Value(bind.value, binding.at, bind.item)


def definition(code: Code, call: ast.AST, at: int) -> Binding | None:
    """The user's own function, class or method that is called."""
    if not isinstance(call, ast.Call):
        return None
    binding = code.binding(name_of(call.func), at)
    if not binding and receiver(call) and not CONVERTS.fullmatch(callee(call)):
        methods = [b for b in code.bindings.get(callee(call), []) if code.is_class(b.scope)]
        binding = methods[0] if len(methods) == 1 else None
    return binding if binding and binding.bind.how == "definition" else None


def returned(code: Code, function: int) -> Value | None:
    for at in reversed(code.body(function)):
        node = code.statements[at].node
        if isinstance(node, ast.Return) and node.value and code.scopes[at] == function:
            return Value(node.value, at)
    return None


def library_name(code: Code, call: ast.AST, at: int) -> str:
    """The last word of what is called, under the name that its library gives it."""
    binding = code.binding(name_of(call.func), at) if isinstance(call, ast.Call) else None
    return binding.bind.path.rpartition(".")[2] if binding and binding.bind.path else callee(call)


def holds_flags(code: Code, name: str, at: int) -> bool:
    binding = code.binding(name, at)
    return name == "args" or bool(binding and callee(binding.bind.value) == "parse_args")


def flags(code: Code) -> dict[str, Value | None]:
    """The attributes that argparse will give, with their defaults."""
    found: dict[str, Value | None] = {}
    for at, call in code.calls.get("add_argument", []):
        spellings = [constant(node) for node in [argument(call, None, "dest"), *call.args]]
        if texts := [text for text in spellings if isinstance(text, str)]:
            name = spellings[0] or next((text for text in texts if text[:2] == "--"), texts[0])
            default = argument(call, None, "default")
            found[str(name).lstrip("-").replace("-", "_")] = Value(default, at) if default else None
    return {name: default for name, default in found.items() if name.isidentifier()}


def _source(code: Code, value: Value) -> Value | None:
    node, at, item = value
    if binding := code.binding(name_of(node), at):
        source = value_of(code, binding)
        return source._replace(item=item) if source and item is not None else source
    match node:
        case ast.Tuple(items) if item is not None:
            return Value(items[item], at) if item < len(items) else None
        case ast.Attribute(inner, "values" | "best_estimator_" | "T") | ast.IfExp(_, inner):
            return Value(inner, at)
        case ast.Attribute(ast.Name(holder), flag) if holds_flags(code, holder, at):
            return flags(code).get(flag)
        case ast.BinOp(inner, operator) if type(operator) in ARITHMETIC and not constant(inner):
            return Value(inner, at)
        case ast.Call():
            return _source_of_call(code, node, value)
    return None


def _source_of_call(code: Code, call: ast.Call, value: Value) -> Value | None:
    own = definition(code, call, value.at)
    if own and isinstance(own.bind.value, ast.FunctionDef):
        result = returned(code, own.at)
        return result and result._replace(item=value.item)
    if value.item:  # a conversion gives the converted value first, as pd.factorize does
        return None
    word, owner = callee(call), receiver(call)
    if CONVERTS_RECEIVER.fullmatch(word) and owner and name_of(owner) not in LIBRARIES:
        return Value(owner, value.at)
    if call.args and (word in RESCALES or CONVERTS.fullmatch(word)):
        return Value(call.args[0], value.at)
    return None
