"""Optimizer steps that are missing, or that cannot do their work."""

import weakref
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from torch.optim import Optimizer

from ...findings import Finding, Rule, finding
from ...sites import Place, Site
from ..events import Backward, Loss, Made, Scheduled, Step
from ..tensors import Snapshot, TensorSet, leaves_of, weights_of


class StepWithoutGradients(Rule):
    """Every step of an optimizer finds no gradient. What came before the step says why."""

    def __init__(self) -> None:
        super().__init__()
        self._empty: Counter[Place] = Counter()
        self._working: set[Place] = set()
        self._steps_first: set[Place] = set()
        self._suspects: dict[Place, Finding] = {}
        self._only_schedules = False
        self._has_loss = False

    def on_loss(self, loss: Loss) -> None:
        self._has_loss = True

    def on_schedule(self, stepped: Scheduled) -> None:
        """A schedule is plotted by stepping it and its optimizer, with no loss in between."""
        self._only_schedules, self._has_loss = not self._has_loss, False

    def on_step(self, step: Step) -> None:
        key = step.created.place
        if step.witness is not None:
            self._working.add(key)
            self._suspects.pop(key, None)
        if key in self._working:
            return
        self._empty[key] += 1
        if self._empty[key] == 1 and not step.backward:
            self._steps_first.add(key)
        if self._empty[key] > 3 and key in self._suspects:
            self._suspects[key].values["steps"] = self._empty[key]
        elif self._empty[key] == 3 and (cause := self._cause(step, key in self._steps_first)):
            self._suspects[key] = finding(*cause, steps=3)

    def _cause(self, step: Step, steps_first: bool) -> tuple[str, Place] | None:
        weights = [tensor for tensor in weights_of(step.optimizer) if tensor.requires_grad]
        if not step.backward and self._only_schedules:
            return None
        if not step.backward:
            # One backward pass may serve two optimizers, of which one has nothing to do yet.
            return None if self._working or not weights else ("no_backward", step.site.place)
        leaves = leaves_of(step.backward.loss)
        reached = TensorSet(leaves)
        if any(tensor in reached for tensor in weights):
            if steps_first:
                return "step_before_backward", step.site.place
            if step.cleared or all(tensor.grad is None for tensor in weights):
                return "zero_grad_too_late", (step.cleared or step.site).place
            return None  # the gradients are truly 0
        if self._working:
            return None
        latest = step.backward.latest
        if latest and latest.model.is_updated_by(step.optimizer) or not leaves:
            return "graph_cut", step.backward.site.place
        return "other_parameters", step.created.place

    def findings(self, complete: bool) -> Iterable[Finding]:
        return self._suspects.values()


@dataclass
class Idle:
    snapshot: Snapshot
    place: Place
    times: int = 1


class NeverStepped(Rule):
    """Gradients reach an optimizer's weights again and again, and nothing changes them."""

    def __init__(self) -> None:
        super().__init__()
        self._idle: dict[Place, Idle] = {}
        self._used: set[Place] = set()

    def on_backward(self, backward: Backward) -> None:
        inputs = backward.latest.inputs if backward.latest else None
        if inputs is not None and inputs.is_leaf and inputs.requires_grad:
            return  # a saliency map or an attack
        for optimizer, created in backward.optimizers.items():
            if created.place not in self._used:
                self._count(optimizer, created.place, backward)

    def _count(self, optimizer: Optimizer, key: Place, backward: Backward) -> None:
        idle = self._idle.get(key)
        if idle is None or idle.snapshot.tensor() is None:
            held = TensorSet(weights_of(optimizer))
            weights = next((leaf for leaf in leaves_of(backward.loss) if leaf in held), None)
            if weights is not None:
                self._idle[key] = Idle(Snapshot(weights), backward.site.place)
        elif idle.snapshot.changed():  # by hand, or by another optimizer
            self._used.add(key)
            del self._idle[key]
        elif idle.place == backward.site.place:
            idle.times += 1

    def on_step(self, step: Step) -> None:
        self._used.add(step.created.place)
        self._idle.pop(step.created.place, None)

    def findings(self, complete: bool) -> Iterable[Finding]:
        enough = 5 if complete else 100  # so far, it may still be accumulating
        for idle in self._idle.values():
            if idle.times >= enough:
                yield finding("no_step", idle.place, times=idle.times)


@dataclass
class Remade:
    optimizer: weakref.ref[Optimizer]
    rate: float
    times: int = 1
    after_step: Snapshot | None = None


class OptimizerInLoop(Rule):
    """One line makes optimizer after optimizer for weights that go on from where they were."""

    def __init__(self) -> None:
        super().__init__()
        self._made: dict[Site, Remade] = {}

    def on_optimizer(self, made: Made) -> None:
        weights = weights_of(made.optimizer)
        if not weights:
            return
        rate, earlier = (
            float(made.optimizer.param_groups[0].get("lr") or 0),
            self._made.get(made.site),
        )
        remade = self._made[made.site] = Remade(weakref.ref(made.optimizer), rate)
        snapshot = earlier.after_step if earlier else None
        if earlier and snapshot and snapshot.tensor() is weights[-1] and not snapshot.changed():
            remade.times = earlier.times + 1
            # A few stages, each at its own rate, are a schedule.
            if remade.times >= (3 if rate == earlier.rate else 10):
                name = type(made.optimizer).__name__
                self.report("optimizer_in_loop", made.site.place, name=name, times=remade.times)

    def on_step(self, step: Step) -> None:
        remade = self._made.get(step.created)
        # Plain SGD remembers nothing, so a new one loses nothing.
        if remade and remade.optimizer() is step.optimizer and step.optimizer.state:
            remade.after_step = Snapshot(weights_of(step.optimizer)[-1])
