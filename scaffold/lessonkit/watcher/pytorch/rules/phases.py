"""Validation rows that are trained on, known by what is done with them and not by their names."""

import weakref
from dataclasses import dataclass, field

from ...findings import Rule
from ...overlap import FEWEST_ROWS
from ..events import Pass
from ..models import Model
from ..tensors import row_hashes

MOST_ROWS = 20_000


@dataclass
class Phases:
    training: set[int] = field(default_factory=set)
    validation: set[int] = field(default_factory=set)
    last: str = ""
    rounds: int = 0
    settled: bool = False


class StepsInValidation(Rule):
    """Training goes straight over to evaluation mode and other rows, and the steps go on."""

    def __init__(self) -> None:
        super().__init__()
        self._phases: weakref.WeakKeyDictionary[Model, Phases] = weakref.WeakKeyDictionary()

    def on_evaluated(self, evaluated: Pass) -> None:
        if phases := self._phases.get(evaluated.model):
            phases.last = "evaluation"  # if steps follow in this mode, `train()` was forgotten

    def on_trained(self, trained: Pass) -> None:
        phases = self._phases.setdefault(trained.model, Phases())
        if phases.settled or not trained.updated:
            return
        phases.settled = not trained.training_mode and phases.last in ("", "evaluation")
        phases.rounds += not trained.training_mode and phases.last == "training"
        phases.last = "training" if trained.training_mode else "validation"
        own, other = phases.training, phases.validation
        if not trained.training_mode:
            own, other = other, own
        if len(own) < MOST_ROWS:
            own.update(row_hashes(trained.inputs))
        if not trained.training_mode and phases.rounds >= 2 and len(own) >= FEWEST_ROWS:
            phases.settled = True  # one look is enough
            if len(own & other) < len(own) / 10:
                place = trained.site.outside_forward
                self.report("fitted_on_test", place, "steps_in_validation", rows=len(own))
