"""The loss that the user has or needs, and what it says about the network's output."""

import ast

from scaffold.fitting.cast import Cast
from scaffold.fitting.code import MODULE
from scaffold.fitting.networks import Network, output_of
from scaffold.fitting.origins import Value, origin
from scaffold.fitting.syntax import argument, constant
from scaffold.fitting.task import task_kind

LOSSES = {
    "CrossEntropyLoss": ("cross_entropy", ""),
    "NLLLoss": ("nll_loss", ""),
    "BCELoss": ("binary_cross_entropy", "yes or no"),
    "BCEWithLogitsLoss": ("binary_cross_entropy_with_logits", "yes or no"),
    "MSELoss": ("mse_loss", "number"),
    "L1Loss": ("l1_loss", "number"),
    "SmoothL1Loss": ("smooth_l1_loss", "number"),
    "HuberLoss": ("huber_loss", "number"),
}
"""For each, its function, and what a model with one output predicts when it is trained with it."""
OUTPUT_FOR = {"BCELoss": "probability", "BCEWithLogitsLoss": "logits", "CrossEntropyLoss": "logits"}
FINISHES = {"BCELoss": ".sigmoid()", "NLLLoss": ".log_softmax(dim=1)"}
"""What a loss needs after a network that ends in a linear layer."""


def loss_facts(cast: Cast, network: Network) -> dict[str, object]:
    loss = _used_loss(cast) or _suitable_loss(cast, network)
    finish = FINISHES.get(loss, "") if network.output == "logits" else ""
    one_output = LOSSES[loss][1] if loss else ""
    if one_output and network.output == "probability" and task_kind(cast) == "Classifier":
        one_output = "yes or no"
    return {
        "loss": loss,
        "one_output": one_output,
        "output": OUTPUT_FOR.get(loss, "") if finish or not network.output else network.output,
        "then": "[0]" * network.gives_several + finish,
        "summed": _is_summed(cast),
    }


def _used_loss(cast: Cast) -> str:
    if cast.wanted("criterion"):
        return ""
    if (maker := cast.maker("criterion")) in LOSSES:
        return maker
    # The loss may be a function, or a criterion that is made further down.
    code = cast.code
    names = {name.rpartition(".")[2] for name in code.reads}
    below = {word for word in LOSSES for at, _ in code.calls.get(word, []) if at > code.here}
    return next(
        (loss for loss, (plain, _) in LOSSES.items() if plain in names or loss in below), ""
    )


def _suitable_loss(cast: Cast, network: Network) -> str:
    kind, width = task_kind(cast), network.width
    output = _given_to_loss(cast) or network.output
    if output == "log probabilities":
        return "NLLLoss"
    if output == "probability" and kind != "Regressor":
        has_classes = width not in (None, 1) and not network.has("decoder")
        return "CrossEntropyLoss" if has_classes and kind else "BCELoss"
    sigmoids = (at for at, _ in cast.code.calls.get("sigmoid", []))
    is_given_a_sigmoid = any(cast.code.scopes[at] == MODULE for at in sigmoids)
    if width == 1 or (width is None and is_given_a_sigmoid):
        return "BCEWithLogitsLoss" if kind == "Classifier" else "MSELoss"
    if kind == "Regressor" or network.has("decoder"):
        return "MSELoss"
    return "CrossEntropyLoss" if kind or width or network.output == "probabilities" else ""


def _given_to_loss(cast: Cast) -> str:
    """What the code below makes of the scores first, as in `criterion(scores.sigmoid(), y)`."""
    calls = cast.code.calls.get(cast.wanted("criterion"), [])
    made = (origin(cast.code, Value(call.args[0], at)) for at, call in calls if call.args)
    return next((output_of(value.node) for value in made), "")


def _is_summed(cast: Cast) -> bool:
    """Whether the criterion gives a batch's total, and not its mean."""
    name = cast.name("criterion")
    made = origin(cast.code, cast.variables.value(name)).node if name else None
    return isinstance(made, ast.Call) and constant(argument(made, None, "reduction")) == "sum"
