"""A scheduler that is stepped too seldom, or too often."""

import weakref
from collections.abc import Iterable
from dataclasses import dataclass

from torch.optim import Optimizer

from ...findings import Finding, Rule, finding
from ...sites import Place
from ..events import Pass, RoutineStep, Scheduled, Step
from ..tensors import row_hashes

NOTHING = 1e-4
"""As a share of the highest rate."""


@dataclass
class Waiting:
    place: Place
    name: str
    steps: int = 0
    epochs: int = 0
    first_row: int | None = None
    stepped_at_the_end: bool = False


class SchedulerNotStepped(Rule):
    def __init__(self) -> None:
        super().__init__()
        self._live: weakref.WeakKeyDictionary[Optimizer, Waiting] = weakref.WeakKeyDictionary()
        self._suspects: dict[Place, Waiting] = {}
        self._working: set[Place] = set()
        self._current: Waiting | None = None

    def on_scheduler(self, made: Scheduled) -> None:
        waiting = Waiting(made.site.place, type(made.scheduler).__name__)
        self._live[made.scheduler.optimizer] = waiting

    def on_schedule(self, stepped: Scheduled) -> None:
        if waiting := self._live.get(stepped.scheduler.optimizer):
            waiting.stepped_at_the_end = True

    def on_routine(self, step: RoutineStep) -> None:
        self.on_step(step)

    def on_step(self, step: Step | RoutineStep) -> None:
        waiting = self._current = self._live.get(step.optimizer)
        if waiting and waiting.stepped_at_the_end:
            self._working.add(waiting.place)
            self._current = None
            del self._live[step.optimizer]
        elif waiting:
            waiting.steps += 1
            self._suspects[waiting.place] = waiting

    def on_trained(self, trained: Pass) -> None:
        """An epoch has passed when the first row comes round again."""
        waiting = self._current
        if waiting and waiting.epochs < 3 and (rows := row_hashes(trained.inputs)):
            if waiting.first_row is None:
                waiting.first_row = rows[0]
            if len(set(rows)) == len(rows) > 1:
                waiting.epochs += waiting.first_row in rows

    def findings(self, complete: bool) -> Iterable[Finding]:
        for place, waiting in self._suspects.items():
            never = complete and not waiting.stepped_at_the_end and waiting.steps >= 3
            if place not in self._working and (never or waiting.epochs >= 3):
                yield finding(
                    "scheduler_not_stepped", place, name=waiting.name, steps=waiting.steps
                )


@dataclass
class Rates:
    place: Place
    highest: float = 0.0
    steps: int = 0
    wasted: int = 0


class RateVanishes(Rule):
    """Half of the steps are taken at a rate that a scheduler has brought down to nothing."""

    def __init__(self) -> None:
        super().__init__()
        self._rates: weakref.WeakKeyDictionary[Optimizer, Rates] = weakref.WeakKeyDictionary()

    def on_scheduler(self, made: Scheduled) -> None:
        self._rates[made.scheduler.optimizer] = Rates(made.site.place)

    def on_schedule(self, stepped: Scheduled) -> None:
        if rates := self._rates.get(stepped.scheduler.optimizer):
            rates.place = stepped.site.place

    def on_routine(self, step: RoutineStep) -> None:
        self.on_step(step)

    def on_step(self, step: Step | RoutineStep) -> None:
        if not (rates := self._rates.get(step.optimizer)):
            return
        if isinstance(step, Step) and step.witness is None:
            return  # nothing trains, as when a schedule is only plotted
        rate = max(float(group["lr"]) for group in step.optimizer.param_groups)
        rates.highest = max(rates.highest, rate)
        rates.steps += 1
        # A rate that comes back, as a cyclic one does, has not vanished.
        rates.wasted = rates.wasted + 1 if rate < 1.01 * NOTHING * rates.highest else 0
        if rates.wasted >= max(10, rates.steps / 2):
            self.report(
                "rate_vanishes",
                rates.place,
                highest=f"{rates.highest:.2g}",
                rate=f"{rate:.2g}",
                times=rates.wasted,
                steps=rates.steps,
            )
