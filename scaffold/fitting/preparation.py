"""What has been done to features or targets on their way to a model, so that it can be repeated."""

import ast
import re
from itertools import takewhile

from scaffold.fitting.origins import ARITHMETIC, RESCALES, Value, trail
from scaffold.fitting.syntax import callee, name_of, receiver
from scaffold.fitting.variables import Variables

HOLE = "\0"


def steps_of(variables: Variables, value: Value) -> list[str]:
    """Each as code around HOLE, the last first. One that cannot be repeated here is left out."""
    code, steps = variables.code, []
    for node, at, _ in trail(code, value):
        operand: ast.AST | None = None
        if isinstance(node, ast.BinOp) and type(node.op) in ARITHMETIC:
            operand = node.right
            text = ast.unparse(operand)
            text = f"({text})" if isinstance(operand, ast.BinOp) else text
            step = f"({HOLE} {ARITHMETIC[type(node.op)]} {text})"
        elif isinstance(node, ast.Call) and re.fullmatch(r"(fit_)?transform", callee(node)):
            operand = receiver(node)
            step = f"{name_of(operand)}.transform({HOLE})" if name_of(operand) else ""
        elif isinstance(node, ast.Call) and callee(node) in RESCALES and name_of(node.func):
            operand, step = node.func, f"{name_of(node.func)}({HOLE})"
        if operand and step:
            names = (inner.id for inner in ast.walk(operand) if isinstance(inner, ast.Name))
            if all(code.binding(name, at) == code.binding(name, code.here) for name in names):
                steps.append(step)
    return steps


def transformers(steps: list[str]) -> list[str]:
    return [step.partition(".transform(")[0] for step in steps if ".transform(" in step]


def prepared_like(variables: Variables, name: str, model: Value, is_training: bool) -> str:
    """An expression that takes `name` through the steps of `model` that it has not had."""
    had = steps_of(variables, variables.value(name))
    # Someone who has done arithmetic on both sets has written each in their own way.
    has_arithmetic = any(step.startswith("(") for step in had)
    wanted = [s for s in steps_of(variables, model) if not (has_arithmetic and s.startswith("("))]
    for step in reversed(list(takewhile(lambda step: step not in had, wanted))):
        for transformer in transformers([step]):
            fits = variables.calls(transformer, "fit fit_transform")
            if is_training and not any(at < variables.code.here for at, _ in fits):
                step = step.replace(".transform(", ".fit_transform(")
        name = step.replace(HOLE, name)
    return ast.unparse(ast.parse(name))  # without the brackets that it does not need
