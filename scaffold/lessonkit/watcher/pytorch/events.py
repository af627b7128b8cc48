"""What the PyTorch rules are told. A rule's method `on_NAME` gets:

layer        Layer       a layer with weights was created
optimizer    Made        an optimizer was created, or failed to be
scheduler    Scheduled   a scheduler was created
schedule     Scheduled   a scheduler was stepped
loss         Loss        one of PyTorch's losses was computed
difference   Loss        two tensors of different shapes were subtracted
reshape      Reshape     a model is about to reshape its input
backward     Backward    the gradients are about to be computed
step         Step        an optimizer has stepped
routine      RoutineStep an optimizer has stepped, in place of all the events of a routine step
trained      Pass        that step followed this forward pass
evaluated    Pass        a forward pass had no part in training
scored       Pass        and its output was compared with something
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from torch import Tensor, nn
from torch.optim import Optimizer

from ..sites import Place, Site
from .models import Model
from .tensors import Snapshot


@dataclass(eq=False)
class Pass:
    """One call of a model."""

    model: Model
    site: Site
    inputs: Tensor | None
    training_mode: bool
    noisy_layer: str | None
    """The kind of layer, such as Dropout, that is acting as in training."""
    recorded: bool = False
    """Its output can be differentiated."""
    reached: bool = False
    """A backward pass went through it."""
    updated: bool = False
    """The step that followed was of this model's own weights."""
    scored: bool = False
    labels: Tensor | None = None
    loader: Place | None = None
    stray_dropout: Place | None = None
    """Dropout that is on although the whole model is in evaluation mode."""


class Layer(NamedTuple):
    layer: nn.Module
    owner: nn.Module | None
    """The user's module whose method is creating it."""
    site: Site
    in_forward: bool


class Made(NamedTuple):
    optimizer: Optimizer
    site: Site


class Scheduled(NamedTuple):
    scheduler: Any
    site: Site


class Loss(NamedTuple):
    name: str
    output: Tensor
    target: Tensor
    site: Site
    latest: Pass | None


class Reshape(NamedTuple):
    before: tuple[int, ...]
    asked: tuple[Any, ...]
    site: Site


class Backward(NamedTuple):
    loss: Tensor
    site: Site
    optimizers: Mapping[Optimizer, Site]
    """Every live optimizer, and where it was created."""
    latest: Pass | None
    in_closure: bool
    """An optimizer's step is making this call, as L-BFGS does several times."""


class Step(NamedTuple):
    optimizer: Optimizer
    site: Site
    created: Site
    witness: Tensor | None
    """One of its tensors that had a gradient."""
    backward: Backward | None
    """The latest, if it came after this optimizer's previous step."""
    cleared: Site | None
    """Where gradients were cleared since that backward pass, if that was seen."""


class RoutineStep(NamedTuple):
    optimizer: Optimizer
    after: Snapshot
    """One of its tensors."""
