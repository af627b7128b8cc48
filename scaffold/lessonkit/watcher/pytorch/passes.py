"""Sorts forward passes into training and evaluation, by what becomes of their output."""

import weakref
from collections import deque
from collections.abc import Callable
from typing import Any

from torch import Tensor
from torch.optim import Optimizer

from .events import Pass
from .tensors import tensors_in

MOST_WAITING = 64


class Passes:
    def __init__(self, tell: Callable[[str, Any], None]) -> None:
        self.latest: Pass | None = None
        self._tell = tell
        self._waiting: deque[Pass] = deque(maxlen=MOST_WAITING)

    def finish(self, current: Pass, output: Any) -> None:
        """The model, or one layer of a `forward` that the user called directly, has returned."""
        is_new, self.latest = current is not self.latest, current
        nodes = [tensor.grad_fn for tensor in tensors_in(output) if tensor.grad_fn is not None]
        if nodes and not current.recorded:
            current.recorded = True
            for node in nodes:
                node.register_prehook(_marker(current))
            self._waiting.append(current)
        elif is_new:
            self._tell("evaluated", current)

    def score(self, values: Tensor | None = None) -> None:
        """Something was compared: by a loss, by `==` or by a metric."""
        latest = self.latest
        if latest is None or latest.scored:
            return
        if latest.recorded:
            latest.scored = True  # whether it trains is not known yet
        elif values is None or not values.requires_grad:
            latest.scored = True
            self._tell("scored", latest)

    def step(self, optimizer: Optimizer) -> None:
        reached = [waiting for waiting in self._waiting if waiting.reached]
        for trained in reached:
            trained.updated = trained.model.is_updated_by(optimizer)
        updated = {trained.model for trained in reached if trained.updated}
        if not updated:
            return
        # What is left for another optimizer waits on: a GAN's generator, a separate decoder.
        others = [waiting for waiting in self._waiting if waiting.model not in updated]
        unused = [w for w in self._waiting if w.model in updated and not w.reached]
        self._waiting = deque(others, MOST_WAITING)
        self._evaluated(unused)
        for model in updated:
            model.steps += 1
        for trained in reached:
            if trained.site == next(p.site for p in reversed(reached) if p.model is trained.model):
                self._tell("trained", trained)

    def settle(self) -> None:
        """No backward pass is coming for those that wait."""
        unused = [waiting for waiting in self._waiting if not waiting.reached]
        self._waiting.clear()
        self._evaluated(unused)

    def _evaluated(self, unused: list[Pass]) -> None:
        """Evaluation without `no_grad` looks like a part of training, but for its names."""
        for evaluated in unused:
            if evaluated.site.held_out:
                self._tell("evaluated", evaluated)
                if evaluated.scored:
                    self._tell("scored", evaluated)


def _marker(current: Pass) -> Callable[[Any], None]:
    reference = weakref.ref(current)  # a graph that the user keeps must not keep the batch

    def mark(_: Any) -> None:
        if reached := reference():
            reached.reached = True

    return mark
