"""Training on rows that are later scored as held out."""

import weakref
from collections import Counter
from dataclasses import dataclass, field

from torch import Tensor

from ...findings import Rule
from ...overlap import FEWEST_ROWS, Twins, leaked
from ...sites import Site
from ..events import Pass, RoutineStep, Step
from ..models import Model
from ..tensors import Snapshot, row_hashes

MOST_ROWS = 50_000
"""Augmented rows never repeat, and memory must not grow with the steps."""


@dataclass
class Scoring:
    rows: set[int] = field(default_factory=set)
    learned_at: Counter[Site] = field(default_factory=Counter)
    learned_lately: int = 0


@dataclass(eq=False)
class History:
    learned: dict[int, Site] = field(default_factory=dict)
    twins: Twins = field(default_factory=Twins)
    scorings: dict[Site, Scoring] = field(default_factory=dict)
    after_step: Snapshot | None = None
    lately: set[int] = field(default_factory=set)
    """The rows that were trained on since the evaluation before."""
    honest_sites: set[Site] = field(default_factory=set)
    """Where only unseen rows have been scored at some time."""

    def holds_out(self, site: Site, scoring: Scoring) -> bool:
        """By its names, or as a later fold does: it has trained on most rows but these."""
        left_out = not scoring.learned_lately and 2 * len(self.lately) > len(self.learned)
        return bool(site.held_out or (site in self.honest_sites and left_out))


class TrainedOnHeldOut(Rule):
    def __init__(self) -> None:
        super().__init__()
        self._histories: weakref.WeakKeyDictionary[Model, History] = weakref.WeakKeyDictionary()
        self._sites: dict[Site, Site] = {}
        self._witness: Tensor | None = None
        self._latest: weakref.ref[History] | None = None
        self._has_new_rows = False

    def on_backward(self, _: object) -> None:
        """Weights that changed with no step were reset, as for the next fold."""
        for model, history in list(self._histories.items()):
            if history.after_step and history.after_step.changed():
                del self._histories[model]
            history.after_step = None

    def on_step(self, step: Step) -> None:
        self._witness = step.witness

    def on_routine(self, step: RoutineStep) -> None:
        if self._latest and (history := self._latest()):
            history.after_step = step.after
            history.lately.clear()  # it is no longer complete
            history.scorings.clear()

    def is_content(self) -> bool:
        return not self._has_new_rows

    def on_trained(self, trained: Pass) -> None:
        inputs, self._has_new_rows = trained.inputs, False
        if not trained.updated or inputs is None or inputs.grad_fn is not None:
            return
        if inputs.shape[1:].numel() == 1:
            return  # a curve is tested at the same points, with fresh noise in its targets
        history = self._histories.get(trained.model)
        if history is None:
            history = self._histories[trained.model] = History()
        self._latest = weakref.ref(history)
        if history.scorings:
            history.lately.clear()
        history.scorings.clear()
        if self._witness is not None:
            history.after_step = Snapshot(self._witness)
        if len(history.learned) < MOST_ROWS:
            rows = row_hashes(inputs)
            history.twins.add(rows)
            site = self._sites.setdefault(trained.site, trained.site)  # one copy for all its rows
            self._has_new_rows = bool(rows) and not history.learned.keys() >= set(rows)
            history.lately.update(rows)
            history.learned.update(dict.fromkeys(rows, site))

    def on_evaluated(self, evaluated: Pass) -> None:
        history = self._histories.get(evaluated.model)
        if history and not evaluated.site.training:
            scoring = history.scorings.setdefault(evaluated.site, Scoring())
            if len(scoring.rows) < MOST_ROWS:
                new = set(row_hashes(evaluated.inputs)) - scoring.rows
                scoring.rows |= new
                scoring.learned_lately += len(new & history.lately)
                scoring.learned_at.update(history.learned[r] for r in new & history.learned.keys())

    def on_scored(self, scored: Pass) -> None:
        history = self._histories.get(scored.model)
        scoring = history.scorings.get(scored.site) if history else None
        if not history or not scoring:
            return
        seen, rows = scoring.learned_at.total(), len(scoring.rows)
        if not seen and rows >= FEWEST_ROWS:
            history.honest_sites.add(scored.site)
        chance = history.twins.chance(len(history.learned))
        if leaked(seen, rows, chance) and history.holds_out(scored.site, scoring):
            site = scoring.learned_at.most_common(1)[0][0]
            line = (scored.site.held_out or scored.site.outside_forward).line
            place = site.held_out or site.outside_forward
            self.report("fitted_on_test", place, "trained_on_test", seen=seen, rows=rows, line=line)
