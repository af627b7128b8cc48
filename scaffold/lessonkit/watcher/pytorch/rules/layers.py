"""Layers that no optimizer can train."""

import weakref
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from torch import nn

from ...findings import Finding, Rule, finding
from ...sites import Place
from ..events import Layer, Made, Pass, Step
from ..tensors import Snapshot, TensorSet, weights_of


class LayersInList(Rule):
    """A model keeps layers in a plain list or dict, and no optimizer is given them."""

    def __init__(self) -> None:
        super().__init__()
        self._born: weakref.WeakKeyDictionary[nn.Module, Place] = weakref.WeakKeyDictionary()
        self._owners: weakref.WeakSet[nn.Module] = weakref.WeakSet()
        self._held = TensorSet()
        self._suspects: dict[Place, tuple[Finding, weakref.ref[nn.Parameter]]] = {}

    def on_layer(self, made: Layer) -> None:
        if made.owner is not None and not made.in_forward:
            self._born[made.layer] = made.site.place
            self._owners.add(made.owner)

    def on_optimizer(self, made: Made) -> None:
        self._held.update(weights_of(made.optimizer))
        for owner in self._owners:
            registered = set(owner.modules())
            for name, value in vars(owner).items():
                hidden = [m for m in _layers_in(value) if m in self._born and m not in registered]
                weights = [w for layer in hidden for w in layer.parameters() if w.requires_grad]
                if weights:
                    place = self._born[hidden[0]]
                    found = finding("layers_in_list", place, name=name)
                    self._suspects[place] = found, weakref.ref(weights[0])
        for place, (_, reference) in list(self._suspects.items()):
            if (tensor := reference()) is not None and tensor in self._held:
                del self._suspects[place]

    def findings(self, complete: bool) -> Iterable[Finding]:
        return [found for found, _ in self._suspects.values()]


def _layers_in(value: Any) -> Iterator[nn.Module]:
    if isinstance(value, list | tuple | dict):
        for item in value.values() if isinstance(value, dict) else value:
            if isinstance(item, nn.Module):
                yield from item.modules()


class LayerInForward(Rule):
    """Step after step, `forward` creates a layer with new random weights."""

    def __init__(self) -> None:
        super().__init__()
        self._since_step: set[Place] = set()
        self._steps: Counter[Place] = Counter()

    def on_layer(self, made: Layer) -> None:
        if made.in_forward and isinstance(made.layer, nn.Linear | nn.Conv1d | nn.Conv2d):
            self._since_step.add(made.site.place)

    def on_step(self, step: Step) -> None:
        while self._since_step:
            place = self._since_step.pop()
            self._steps[place] += 1
            if self._steps[place] >= 5:
                self.report("layer_in_forward", place, steps=self._steps[place])


class LayersNotOptimized(Rule):
    """Weights get gradients in training, but no optimizer holds them and nothing changes them."""

    def __init__(self) -> None:
        super().__init__()
        self._held = TensorSet()
        self._step: tuple[Place, int] | None = None
        self._suspects: dict[Place, tuple[Finding, Snapshot]] = {}
        self._updated_by_hand = False

    def on_optimizer(self, made: Made) -> None:
        self._held.update(weights_of(made.optimizer))
        self._acquit()

    def on_step(self, step: Step) -> None:
        place = step.created.place
        count = self._step[1] + 1 if self._step else 1
        self._step = place, count
        if _is_due(count):
            for optimizer in step.backward.optimizers if step.backward else [step.optimizer]:
                self._held.update(weights_of(optimizer))
            self._acquit()

    def on_trained(self, trained: Pass) -> None:
        module = trained.model.module()
        if not self._step or not _is_due(self._step[1]) or module is None:
            return
        missed = {
            name or type(layer).__name__: weights
            for name, layer in module.named_modules()
            for weights in layer.parameters(recurse=False)
            if layer.training and weights.grad is not None and weights.requires_grad
            if weights not in self._held
        }
        place = self._step[0]
        if missed and place not in self._suspects and not self._updated_by_hand:
            names = ", ".join(list(missed)[:4]) + (", …" if len(missed) > 4 else "")
            found = finding("layers_not_optimized", place, names=names)
            self._suspects[place] = found, Snapshot(list(missed.values())[-1])

    def _acquit(self) -> None:
        for place, (_, snapshot) in list(self._suspects.items()):
            weights = snapshot.tensor()
            if weights is not None and (weights in self._held or snapshot.changed()):
                self._updated_by_hand |= weights not in self._held
                del self._suspects[place]

    def findings(self, complete: bool) -> Iterable[Finding]:
        self._acquit()
        enough = self._step and self._step[1] >= 3
        return [found for found, _ in self._suspects.values()] if enough else []


def _is_due(step: int) -> bool:
    """Going through every weight is slow, so do it at the start and then now and again."""
    return step <= 4 or step % 7 == 0
