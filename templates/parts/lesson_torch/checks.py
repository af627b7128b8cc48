"""Checks that the PyTorch lessons share. They try copies, so the student's model is untouched."""

import copy
import re
from contextlib import contextmanager, suppress

import torch
from lesson_kit import mistake, near, number
from torch import nn
from torch.overrides import TorchFunctionMode

IMAGE, CLASSES = (1, 8, 8), 10
LAYERS = ("linear", "conv2d")
ACTIVATIONS = ("relu", "leaky_relu", "gelu", "elu", "silu", "selu", "sigmoid", "tanh", "softplus")


def explain(line, error):
    assert "before Module.__init__" not in error, "no_super_init"
    assert not re.search(r"\.parameters\s*[,)]", line), "parameters_not_called"
    assert "is not a Module subclass" not in error, "not_created"
    assert "more than one value is ambiguous" not in error or "Loss(" not in line, "not_created"
    assert "empty parameter list" not in error or "parameters()" not in line, "no_layers"
    assert "'bool' object has no attribute" not in error, "predictions_not_a_tensor"
    assert not re.search(r"does not require grad|'float'.* 'backward'", error), "graph_cut"
    assert not re.search(r"Expected input batch_size", error), "other_batch"
    assert not re.search(r"'DataLoader' object (has no attr|is not callable)", error), (
        "loader_as_model"
    )


def noise(*shape, seed=0):
    return torch.rand(*shape, generator=torch.Generator().manual_seed(seed))


class Calls(TorchFunctionMode):
    """Lists the PyTorch functions that are called, however the layers were written."""

    def __init__(self):
        super().__init__()
        self.names, self.weights = [], []

    def __torch_function__(self, function, types, args=(), kwargs=None):
        name = getattr(function, "__name__", "").rstrip("_")
        self.names.append(name)
        if name in LAYERS and len(args) > 1 and isinstance(args[1], nn.Parameter):
            self.weights.append(args[1])
        return function(*args, **(kwargs or {}))


@contextmanager
def trying():
    """No gradients, and no cuDNN, whose convolutions round too coarsely for the comparisons."""
    cudnn = torch.backends.cudnn
    was_enabled, cudnn.enabled = cudnn.enabled, False
    try:
        with torch.set_grad_enabled(False):
            yield
    finally:
        cudnn.enabled = was_enabled


def scores_of(model, images):
    """None if the model cannot take these images. It stays on the device that it expects."""
    device = next(model.parameters(), images).device
    try:
        with trying():
            return copy.deepcopy(model).eval()(images.to(device)).cpu()
    except (RuntimeError, ValueError, IndexError):
        return None


def sums_to_one(scores):
    return bool(scores.min() >= 0) and torch.allclose(
        scores.sum(-1), scores.new_ones(()), atol=1e-4
    )


def check_runs(model, images):
    try:
        scores = model(images)
    except (RuntimeError, ValueError, IndexError) as error:
        problem = str(error)
    except AttributeError:
        assert list(model.parameters()), "no_layers"
        raise
    else:
        assert scores is not None, "nothing_returned"
        assert isinstance(scores, torch.Tensor), "layers_not_called"
        assert scores is not images, "layers_unused"
        return
    sizes = re.search(r"\((\d+)x(\d+) and (\d+)x\d+\)", problem)
    assert not sizes or int(sizes[1]) <= len(images), "no_flatten"
    assert not sizes or int(sizes[1]) == len(images), "batch_flattened"
    assert not sizes, mistake("layer_sizes", given=sizes[2], taken=sizes[3])
    channels = re.search(r"to have (\d+) channels, but got (\d+)", problem)
    assert not channels, mistake("layer_sizes", given=channels[2], taken=channels[1])
    assert scores_of(model, noise(64, *IMAGE)) is None, "batch_flattened"
    assert not problem, mistake("network_fails", error=problem)


def check_network(model, device):
    """It turns a batch of digits into raw scores. Returns the names of the functions it calls."""
    assert not isinstance(model, type), "not_created"
    assert isinstance(model, nn.Module), "no_layers"
    lists = [held for held in vars(model).values() if isinstance(held, (list, tuple))]
    assert not any(isinstance(item, nn.Module) for held in lists for item in held), "layers_in_list"
    assert type(model).forward is not nn.Module.forward, "no_forward"
    places = {weights.device.type for weights in model.parameters()}
    assert places <= {torch.device(device).type}, "wrong_device"
    trial = copy.deepcopy(model).eval()
    images = (4 * noise(24, *IMAGE) - 2).to(device)
    with torch.random.fork_rng(devices=[]), trying():
        # A lazy layer gets its weights here. A layer that `forward` makes fails here on a GPU.
        with Calls() as calls, suppress(RuntimeError, ValueError, IndexError, AttributeError):
            trial(images)
        assert {*map(id, calls.weights)} <= {*map(id, trial.parameters())}, "layer_in_forward"
        check_runs(trial, images)
        with Calls() as calls:
            scores = trial(images)
        check_scores(trial, images, scores, calls.names)
    return calls.names


def check_scores(model, images, scores, called):
    assert scores.ndim != 4 or scores.shape[-1] != CLASSES, "no_flatten"
    assert len(scores) == len(images), "batch_flattened"
    shape = (len(images), CLASSES)
    assert scores.shape == shape, mistake("output_size", expected=shape, actual=scores.shape)
    assert torch.allclose(scores, model(images), atol=1e-4), "random_scores"
    assert not sums_to_one(scores) and not sums_to_one(scores.T), "softmax_before_loss"
    last = max((place for place, name in enumerate(called) if name in LAYERS), default=0)
    assert not {"softmax", "log_softmax"} & set(called[:last]), "softmax_as_activation"
    assert torch.allclose(scores[:4], model(images[:4]), atol=1e-3), "mixes_images"
    assert not last or not set(ACTIVATIONS) & set(called[last:]), "activation_on_scores"
    opposite, centre = model(-images), model(0 * images)
    assert not torch.allclose(scores + opposite, 2 * centre, atol=1e-5), "no_activation"


def check_cross_entropy(criterion):
    assert not isinstance(criterion, type), "not_created"
    if isinstance(criterion, nn.CrossEntropyLoss):
        assert criterion.reduction == "mean", "loss_reduction"
        return
    assert not isinstance(criterion, nn.NLLLoss), "nll_without_log"
    assert not isinstance(criterion, nn.Module), "wrong_loss"
    scores, labels = 4 * noise(6, CLASSES), torch.arange(6)
    answer, entropy = criterion(scores, labels), nn.functional.cross_entropy
    assert not near(answer, entropy(scores.softmax(1), labels)), "softmax_before_loss"
    assert near(answer, entropy(scores, labels)), "wrong_loss"


def check_holds(optimizer, model):
    assert not isinstance(optimizer, type), "not_created"
    held = {id(weights) for group in optimizer.param_groups for weights in group["params"]}
    own = set(map(id, model.parameters()))
    assert not held < own, "layers_not_optimized"
    assert held == own, "other_parameters"


def check_adam(optimizer, model, rates):
    """`rates` are the learning rate that was asked for, and any others to accept."""
    assert not isinstance(optimizer, type), "not_created"
    assert isinstance(optimizer, (torch.optim.Adam, torch.optim.AdamW)), "not_adam"
    check_holds(optimizer, model)
    for group in optimizer.param_groups:
        rate = number(group.get("initial_lr", group["lr"]))
        right = min(rates) <= rate <= max(rates)
        assert right, mistake("learning_rate", expected=rates[0], actual=rate)
        assert 1e-5 <= rate <= 0.1, mistake("learning_rate", actual=rate)


def updates(optimizer):
    """How many steps Adam has taken."""
    return max((int(state.get("step", 0)) for state in optimizer.state.values()), default=0)


def accuracy_of(model, images, labels):
    return (scores_of(model, images).max(1).indices == labels.cpu()).double().mean().item()
