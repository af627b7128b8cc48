"""The facts that PyTorch blocks follow."""

import ast
import re

from scaffold.fitting.batches import Batches
from scaffold.fitting.cast import Cast
from scaffold.fitting.code import MODULE, Code
from scaffold.fitting.losses import loss_facts
from scaffold.fitting.networks import Network
from scaffold.fitting.origins import number
from scaffold.fitting.roles import kind_made_by
from scaffold.fitting.syntax import name_of
from scaffold.fitting.task import task_kind

SCHEDULES = {"ReduceLROnPlateau": "plateau", "OneCycleLR": "batch", "CyclicLR": "batch"}


def training_facts(cast: Cast) -> dict[str, object]:
    code, network = cast.code, Network(cast)
    batches = Batches(cast, network)
    about_loss = loss_facts(cast, network)
    loss, one_output = about_loss["loss"], str(about_loss["one_output"])
    targets = "targets" if batches.has_long_targets or not loss else "targets.long()"
    targets = "targets.float()" if one_output else targets
    if one_output and {"self.encoder", "self.decoder"} <= code.bindings.keys():
        one_output, targets = "", batches.inputs  # an autoencoder rebuilds its input
    dtypes = {
        "X": "float32" if batches.is_continuous else "long",
        "y": "float32" if one_output else "long",
    }
    tensors = [f"{kind}_{split}" for kind in dtypes for split in ("train", "val", "test")]
    whole = {role: batches.tensor(role, dtypes[role[0]]) for role in tensors}
    has_batches = cast.find("train_loader") or cast.find("batch_size")
    scheduler = cast.maker("scheduler")
    return {
        **about_loss,
        "one_output": one_output,
        "inputs": batches.inputs,
        "targets": targets,
        **whole,
        "whole": bool(whole["X_train"] and whole["y_train"] and not has_batches),
        **_evaluated(cast, whole),
        "in_epoch": _is_in_epoch(code, code.here),
        "trained": _is_trained(cast),
        "schedule": scheduler and SCHEDULES.get(scheduler, "epoch"),
        "resumes": bool(code.binding("start_epoch", code.here)),
        "progress": bool(code.binding("tqdm", code.here)),
        "scaled": any(word.endswith("Scaler") for word in code.calls),
        "drop_last": _needs_whole_batches(cast),
        "percent": _is_percentage(cast),
        "transforms": True,
        "head": network.head,
        **_rate_facts(cast),
        **_creation_facts(cast, network, batches, one_output),
    }


def _evaluated(cast: Cast, tensors: dict[str, str]) -> dict[str, str | None]:
    """The batches of each split, as an expression; None for a split that the user lacks."""
    facts: dict[str, str | None] = {}
    for split in ("train", "test"):
        X, y = tensors[f"X_{split}"], tensors[f"y_{split}"]
        is_whole = (X, y) == (f"X_{split}", f"y_{split}") and not cast.find(f"{split}_loader")
        is_there = cast.find(f"{split}_loader") or cast.find(f"{split}_set") or (X and y)
        loader = f"{split}_loader" if is_there else None
        facts[f"{split}_batches"] = f"[({X}, {y})]" if is_whole else loader
    return facts if any(facts.values()) else {}


def _is_trained(cast: Cast) -> bool:
    since = cast.model.at if cast.model else 0
    return any(since < at < cast.code.here for at in cast.variables.trainings)


def _needs_whole_batches(cast: Cast) -> str:
    """In which loaders a smaller last batch would fail: all, those for training, or none."""
    code = cast.code
    size = cast.name("batch_size")
    for at in code.reads.get(size, []):
        is_in_forward = any(
            code.lines[h].code.startswith("def forward") for h in code.enclosing(at)
        )
        if is_in_forward and code.same_variable(size, at, code.here):
            return "all"
    return "train" if "BatchNorm1d" in code.calls else ""


def _is_percentage(cast: Cast) -> bool:
    """Whether the code below prints the accuracy that it expects before a % sign, as it is."""
    name = cast.wanted("accuracy")
    lines = (
        cast.code.lines[at].code for at in cast.code.reads.get(name, []) if at > cast.code.here
    )
    return any(re.search(r"\} ?%|%%", line) and "100" not in line for line in lines)


def _is_in_epoch(code: Code, at: int, depth: int = 3) -> bool:
    """Whether a statement runs once in each epoch, in a loop or in a function that one calls."""
    for loop in code.loops(at)[:1]:
        # A loop over folds or over learning rates makes a new optimizer each time.
        is_counted = re.search(r"(?i)epoch|range\(", code.lines[loop].code)
        return bool(is_counted) and not _makes_optimizer(code, loop)
    function = code.scopes[at]
    if function == MODULE or not depth or _makes_optimizer(code, function):
        return False
    if any(bind.name == "epoch" for bind in code.statements[function].binds):
        return True
    return any(_is_in_epoch(code, call, depth - 1) for call, _ in code.callers(function))


def _makes_optimizer(code: Code, header: int) -> bool:
    calls = (call for at in code.body(header) for _, call in code.statements[at].calls)
    return any(kind_made_by(call) == "optimizer" for call in calls)


def _rate_facts(cast: Cast) -> dict[str, str]:
    """The size of the user's learning rate, and the optimizer that it was chosen for."""
    code, name = cast.code, cast.name("learning_rate")
    if not name:
        return {"rate": "none"}
    rate = number(code, cast.variables.value(name).node, code.here) or 0
    users = (
        word
        for at in code.reads.get(name, [])
        for word, call in code.statements[at].calls
        if kind_made_by(call) == "optimizer" and name in map(name_of, ast.walk(call))
    )
    size = "small" if rate <= 0.01 else "medium" if rate <= 0.1 else "large"
    return {"rate": size, "rate_of": next(users, "")}


def _creation_facts(
    cast: Cast, network: Network, batches: Batches, one_output: str
) -> dict[str, str | None]:
    """What torch_model and the blocks of networks need to know."""
    channels, side = batches.images or (0, 0)
    guesses = {"input_size": "", "num_classes": "", "channels": str(channels or 1)}
    if side:
        guesses |= {"input_size": str(channels * side * side), "num_classes": "10"}
    elif cast.find("X_train") and cast.find("y_train"):
        outputs = "len(np.unique(y_train))" if task_kind(cast) == "Classifier" else "1"
        guesses |= {"input_size": "X_train.shape[1]", "num_classes": outputs}
    elif cast.find("train_set") or cast.find("train_loader"):
        rows = "train_set" if cast.find("train_set") else "train_loader.dataset"
        guesses["input_size"] = f"torch.as_tensor({rows}[0][0]).numel()"
    if width := network.width or bool(one_output):
        guesses["num_classes"] = str(int(width))
    facts: dict[str, str | None] = {f"guessed_{kind}": value for kind, value in guesses.items()}
    if batches.images:
        facts |= {"data": "images", "channels": str(channels), "row_size": str(side or "")}
    if network.to_create:
        arguments = network.arguments(guesses)
        facts |= {"network": network.to_create.bind.name, "arguments": arguments or None}
    return facts
