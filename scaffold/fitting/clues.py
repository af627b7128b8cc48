"""What the way a name is used says about its role: only a model has `.parameters()`."""

import ast
import re
from collections.abc import Iterator, Sequence

from scaffold.fitting.syntax import argument, callee, constant, name_of, receiver

RECEIVERS = {
    **dict.fromkeys(["parameters", "named_parameters", "train", "eval"], "network"),
    **dict.fromkeys(["predict", "predict_proba", "score", "decision_function"], "estimator"),
    **dict.fromkeys(["transform", "fit_transform", "inverse_transform"], "scaler"),
    **dict.fromkeys(["get_last_lr", "get_lr"], "scheduler"),
    "zero_grad": "optimizer",
}
KEYWORDS = {
    "lr": "learning_rate",
    "batch_size": "batch_size",
    "device": "device",
    "map_location": "device",
    "cv": "folds",
    "estimator": "estimator",
    "transform": "transform",
}
ARGUMENTS = {
    r"fit": ["X_train", "y_train"],
    r"score": ["X_test", "y_test"],
    r"predict|predict_proba": ["X_test"],
    r"train_test_split|TensorDataset": ["X", "y"],
    r"cross_val\w+|learning_curve": ["estimator", "X", "y"],
    r"\w+SearchCV": ["estimator"],
    r"(?!roc_auc|silhouette)\w+_(score|error)|confusion_matrix|classification_report": [
        "y",
        "pred",
    ],
    r"DataLoader|random_split": ["set"],
    r"to": ["device"],
    r"iter": ["loader"],
    r"\w+LR|ReduceLROnPlateau": ["optimizer"],
}
"""For each function or method, the roles of its first arguments."""
TAKES_ARGUMENTS = re.compile("|".join(f"(?P<_{n}>{call})" for n, call in enumerate(ARGUMENTS)))
ROLES_OF_ARGUMENTS = {f"_{n}": roles for n, roles in enumerate(ARGUMENTS.values())}
LOSS_VALUE = re.compile(r"(?i)loss|cost|err|^[lj]$")


def clues_in(node: ast.stmt, calls: Sequence[tuple[str, ast.Call]]) -> Iterator[tuple[str, str]]:
    """Names, each with a role."""
    for expression, role in _clues(node, calls):
        if name := name_of(expression):
            yield name, role


def iterated(node: ast.expr) -> ast.expr:
    """The loader in `enumerate(tqdm(loader))`."""
    while isinstance(node, ast.Call) and callee(node) in ("enumerate", "tqdm") and node.args:
        node = node.args[0]
    return node


def pipeline_steps(call: ast.Call) -> list[tuple[object, ast.expr]]:
    """Each with its name, if it was given one."""
    steps = argument(call, 0, "steps")
    if callee(call) == "make_pipeline":
        return [(None, step) for step in call.args]
    pairs = (pair.elts for pair in getattr(steps, "elts", []) if isinstance(pair, ast.Tuple))
    return [(constant(pair[0]), pair[1]) for pair in pairs if len(pair) == 2]


def _clues(
    node: ast.stmt, calls: Sequence[tuple[str, ast.Call]]
) -> Iterator[tuple[ast.expr | None, str]]:
    for word, call in calls:
        if word == "train" and (call.args or call.keywords):
            pass  # a trainer's method, and not a network's mode
        elif word in RECEIVERS:
            yield receiver(call), RECEIVERS[word]
        elif word == "fit":
            yield receiver(call), "estimator" if len(call.args) > 1 else "scaler"
        elif word == "step":
            yield receiver(call), "optimizer"
        elif word in ("Pipeline", "make_pipeline") and (steps := pipeline_steps(call)):
            yield from ((step, "preprocess") for _, step in steps[:-1])
            yield steps[-1][1], "estimator"
        if known := TAKES_ARGUMENTS.fullmatch(word):
            yield from zip(call.args, ROLES_OF_ARGUMENTS[str(known.lastgroup)], strict=False)
        for given in call.keywords:
            if given.arg in KEYWORDS:
                yield given.value, KEYWORDS[given.arg]
    match node:
        case ast.For(ast.Name(word), ast.Call() as call) if "epoch" in word.lower():
            yield argument(call, len(call.args) - 1), "num_epochs"
        case ast.For(_, ast.Call(ast.Attribute(splitter, "split"), [ast.Name(), *_])):
            yield splitter, "folds"
        case ast.For(ast.Tuple(), items):
            yield iterated(items), "loader"
        case ast.Assign([target], _) | ast.AugAssign(target, _, _):
            if LOSS_VALUE.search(name_of(target)):
                pairs = (call for _, call in calls if len(call.args) == 2)
                yield from ((c.func, "criterion") for c in pairs if isinstance(c.func, ast.Name))
