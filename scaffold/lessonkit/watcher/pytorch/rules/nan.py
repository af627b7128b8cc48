"""The first loss that is not a number."""

import math

from ...findings import Rule
from ...sites import Place
from ..events import Backward, Loss, Pass, RoutineStep
from ..tensors import is_finite


class FirstNan(Rule):
    def __init__(self) -> None:
        super().__init__()
        self._count = 0
        self._previous: float | None = None
        self._loss: Loss | None = None
        self._place: Place | None = None

    def on_loss(self, loss: Loss) -> None:
        self._loss = loss
        # This loss refuses a NaN, so no backward pass will follow.
        if loss.name == "binary_cross_entropy" and not self.found and not is_finite(loss.output):
            self._first(math.nan, loss.site.place, loss.latest)

    def on_backward(self, backward: Backward) -> None:
        if not self.found and backward.loss.numel() == 1:
            value = backward.loss.item()
            self._place = (self._loss or backward).site.place
            if math.isfinite(value):
                self._count, self._previous = self._count + 1, value
            else:
                self._first(value, self._place, backward.latest)
        self._loss = None

    def on_routine(self, step: RoutineStep) -> None:
        """The loss went unseen, but a NaN reaches the weights in the same step."""
        if not self.found and self._place and not step.after.is_finite():
            self._first(math.nan, self._place, None)
        self._count += 1

    def _first(self, value: float, place: Place, latest: Pass | None) -> None:
        data = [latest.inputs if latest else None, self._loss.target if self._loss else None]
        if not all(is_finite(tensor) for tensor in data if tensor is not None):
            evidence = "nan_in_data"
        else:
            evidence = "nan_at_once" if self._previous is None else "nan_later"
        previous = f"{self._previous or 0:.3g}"
        self.report("nan_loss", place, evidence, value=value, step=self._count + 1, last=previous)
