"""Gradients that are cleared too seldom, or too often."""

import weakref
from collections.abc import Iterable
from dataclasses import dataclass

from torch import Tensor
from torch.optim import Optimizer

from ...findings import Finding, Rule
from ...sites import Site
from ..events import Backward, Step
from ..tensors import Snapshot, has_gradient, leaves_of


@dataclass
class Pile:
    steps: int = 0
    carried: int = 0
    spent: tuple[weakref.ref[Tensor], weakref.ref[Tensor]] | None = None
    """Weights and the gradient that their last step used, until that is cleared."""

    def is_uncleared(self) -> bool:
        weights, gradient = (self.spent[0](), self.spent[1]()) if self.spent else (None, None)
        if weights is None or gradient is None:
            return False
        return weights.grad is gradient and has_gradient(weights)


class GradientsPileUp(Rule):
    """A step uses a gradient that the previous step has used. Accumulation never does."""

    def __init__(self) -> None:
        super().__init__()
        self._piles: weakref.WeakKeyDictionary[Optimizer, Pile] = weakref.WeakKeyDictionary()

    def on_backward(self, backward: Backward) -> None:
        for pile in self._piles.values():
            if not pile.is_uncleared():
                pile.spent = None

    def on_step(self, step: Step) -> None:
        pile = self._piles.setdefault(step.optimizer, Pile())
        pile.steps += 1
        if step.backward and pile.is_uncleared() and self._adds_up(pile, step.backward):
            pile.carried += 1
            if pile.carried >= 3 and pile.carried >= 0.4 * pile.steps:
                never = pile.carried == pile.steps - 1
                self.found.pop("zero_grad_once" if never else "no_zero_grad", None)
                mistake = "no_zero_grad" if never else "zero_grad_once"
                self.report(mistake, step.backward.site.place, steps=pile.steps, times=pile.carried)
        pile.spent = None
        if step.witness is not None and step.witness.grad is not None:
            pile.spent = weakref.ref(step.witness), weakref.ref(step.witness.grad)

    @staticmethod
    def _adds_up(pile: Pile, backward: Backward) -> bool:
        """Weights that have left the model keep their last gradient, and nothing is added to it."""
        weights = pile.spent[0]() if pile.spent else None
        return pile.carried >= 3 or any(leaf is weights for leaf in leaves_of(backward.loss))


class GradientsPileUpByHand(Rule):
    """With no optimizer, weights change between backward passes and keep their gradient."""

    def __init__(self) -> None:
        super().__init__()
        self._snapshot: Snapshot | None = None
        self._site: Site | None = None
        self._updates, self._ever_cleared = 0, False

    def on_backward(self, backward: Backward) -> None:
        if backward.optimizers:
            return
        weights = self._snapshot.tensor() if self._snapshot else None
        if weights is None or backward.site != self._site:
            weights = next(iter(leaves_of(backward.loss)), None)
            self._site, self._updates, self._ever_cleared = backward.site, 0, False
        elif self._ever_cleared or not has_gradient(weights):
            self._ever_cleared = True
            return
        elif self._snapshot and self._snapshot.changed():
            self._updates += 1
            if self._updates >= 3:
                self.report("no_zero_grad", backward.site.place, steps=self._updates + 1)
        self._snapshot = None if weights is None else Snapshot(weights)


class GradientsThrownAway(Rule):
    """One line computes gradients for many batches, and only the last batch's reach a step."""

    def __init__(self) -> None:
        super().__init__()
        self._site: Site | None = None
        self._weights: weakref.ref[Tensor] | None = None
        self._discarded = self._steps = self._wasteful_steps = self._total = 0

    def on_backward(self, backward: Backward) -> None:
        if backward.site != self._site or backward.in_closure:
            self._site, self._weights, self._discarded = backward.site, None, 0
            return
        weights = self._weights() if self._weights else None
        if weights is None:
            weights = next(iter(leaves_of(backward.loss)), None)
            self._weights = None if weights is None else weakref.ref(weights)
        if weights is not None and not has_gradient(weights):
            self._discarded += 1

    def on_step(self, step: Step) -> None:
        self._steps += 1
        weights = self._weights() if self._weights else None
        if self._discarded >= 2 and weights is not None and has_gradient(weights):
            self._wasteful_steps += 1
            self._total += self._discarded + 1
            self.report("outside_loop", step.site.place, steps=self._steps, times=self._total)
        self._site, self._weights, self._discarded = None, None, 0

    def findings(self, complete: bool) -> Iterable[Finding]:
        return self.found.values() if self._wasteful_steps == self._steps else []
