"""A loop that has taken the same step many times, with nothing amiss, gets only spot checks."""

import weakref
from collections import Counter
from collections.abc import Callable, Hashable

from torch import Tensor
from torch.optim import Optimizer

from .events import RoutineStep
from .tensors import Snapshot

STEPS_TO_TRUST = 100
EVALUATIONS_TO_TRUST = 20
SPOT_CHECK_EVERY = 32


class Routine:
    """A kind of pass is a model, a site and a mode. Any new kind is watched in full."""

    def __init__(self, rules_are_content: Callable[[], bool]) -> None:
        self.streak = 0
        """Steps in a row by one optimizer, each after one kind of training pass."""
        self._rules_are_content = rules_are_content
        self._usual: tuple[Hashable, weakref.ref[Optimizer]] | None = None
        self._witness: weakref.ref[Tensor] | None = None
        self._evaluations: Counter[Hashable] = Counter()
        self._to_skip, self.skipping, self._trusted = 0, False, False

    def skips(self, kind: Hashable, recording: bool) -> bool:
        """Whether a pass that is about to begin needs no watching."""
        self.skipping = self._to_skip > 0 and self._usual is not None and kind == self._usual[0]
        if self.skipping:
            return True
        self._to_skip = 0  # whatever else has happened, the next step is looked at
        if recording or self.streak < STEPS_TO_TRUST:
            return False
        self._evaluations[kind] += 1
        return self._evaluations[kind] > EVALUATIONS_TO_TRUST and self._trusted

    def skipped_step(self, optimizer: Optimizer) -> RoutineStep | None:
        """The little that is noted of a step, if its pass was skipped."""
        skipping, self.skipping = self.skipping, False
        weights = self._witness() if self._witness else None
        if not skipping or not self._usual or self._usual[1]() is not optimizer or weights is None:
            return None
        self._to_skip -= 1
        return RoutineStep(optimizer, Snapshot(weights))

    def watched_step(
        self, optimizer: Optimizer, kinds: set[Hashable], witness: Tensor | None
    ) -> None:
        is_simple = len(kinds) == 1 and witness is not None
        usual = (kinds.pop(), weakref.ref(optimizer)) if is_simple else None
        if usual is None or usual != self._usual:
            self.streak = 0
        self.streak += usual is not None
        self._usual, self._witness = usual, None if witness is None else weakref.ref(witness)
        self._trusted = self.streak >= STEPS_TO_TRUST and self._rules_are_content()
        if not self._trusted:
            self._evaluations.clear()
        self._to_skip = SPOT_CHECK_EVERY - 1 if self._trusted else 0
