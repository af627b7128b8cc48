"""Finds edits to the network or the scheduler that would spoil a run without any error."""

import torch
from torch import Tensor, nn
from torch.func import functional_call
from torch.optim.lr_scheduler import LRScheduler

from ..about import About
from ..core.errors import InputError

DRAWS = 30


def check_shape(scores: Tensor, about: About) -> None:
    if scores.shape[1:] != (about.outputs,):
        each = "a score for each class" if about.classes else "one number for each amount"
        raise InputError(
            f"The model's output has the shape {tuple(scores.shape)}, and it must have the shape "
            f"(rows, {about.outputs}): {each}. End it with a linear layer of that many outputs, "
            "and use a loss that takes those."
        )


def check_range(model: nn.Module, inputs: Tensor, targets: Tensor, about: About) -> None:
    """A last activation limits the output, so the model could never give some of the answers."""
    lowest = -2.0 if about.classes else max(-2.0, float(targets.min()))
    if lowest >= 0 or can_reach(model, inputs, lowest):
        return
    reason = (
        "The loss and predict.py apply the softmax themselves, so they need raw scores (logits)."
        if about.classes
        else "The target that it learns goes below 0: data.py standardises an amount to a mean of "
        "0, even one that is always positive. To keep answers in a range, clip them in predict.py."
    )
    raise InputError(
        "The model's output is limited to a range, as by a last ReLU, Sigmoid, Softmax or Tanh. "
        f"{reason} Remove that last activation from model.py."
    )


@torch.no_grad()
def can_reach(model: nn.Module, inputs: Tensor, lowest: float) -> bool:
    """Whether large random weights, in place of the model's own, can give an output this low."""
    generator, was_training = torch.Generator().manual_seed(0), model.training
    model.eval()
    try:
        for _ in range(DRAWS):
            weights = {
                name: 10 * torch.randn(own.shape, generator=generator).to(own)
                for name, own in model.named_parameters()
            }
            if not functional_call(model, weights, (inputs,)).min() > lowest:  # NaN proves nothing
                return True
    except (RuntimeError, TypeError, ValueError, AttributeError):
        return True  # train.py calls this model in some way of its own, so it cannot be probed
    finally:
        model.train(was_training)
    return False


def check_schedule(scheduler: LRScheduler, epochs: int, batches: int) -> None:
    """Called after the first epoch. A schedule that counts batches would hardly get started."""
    taken = max(1, scheduler.last_epoch) * epochs
    planned = getattr(scheduler, "total_steps", 0) or getattr(scheduler, "total_size", 0)
    if getattr(scheduler, "T_max", 0) >= epochs * batches:
        planned = getattr(scheduler, "T_max", 0)
    if planned > 2 * taken:
        raise InputError(
            f"{type(scheduler).__name__} is set up for {planned:,.0f} steps, but it will take only "
            f"{taken:,}, because train.py steps it once an epoch. Give it its length in epochs, "
            "as in OneCycleLR(optimizer, max_lr=config.lr, total_steps=config.epochs)."
        )
