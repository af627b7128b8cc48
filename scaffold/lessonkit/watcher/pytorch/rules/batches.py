"""Batches whose rows are in the wrong order, or get mixed up."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import groupby

from ...findings import Finding, Rule, finding
from ...sites import Place, Site
from ..events import Pass, Reshape

MOST_CLASSES = 1000


@dataclass
class Order:
    place: Place
    counts: Counter[float] = field(default_factory=Counter)
    follows: dict[float, float] = field(default_factory=dict)
    last: float | None = None
    changes: int = 0
    batches: int = 0
    classes_in_batches: int = 0
    mixed: bool = False
    """The order is plainly not sorted, so it needs no more looks."""

    def add(self, labels: list[float]) -> None:
        self.batches += 1
        self.counts.update(labels)
        self.classes_in_batches += len(set(labels))
        for label, _ in groupby(labels):
            if self.last is not None and label != self.last:
                self.changes += 1
                self.mixed |= self.follows.setdefault(self.last, label) != label
            self.last = label
        too_often = self.changes > 2 * len(self.counts) + self.counts.total() / 10
        self.mixed |= too_often or len(self.counts) > MOST_CLASSES

    def is_sorted(self) -> bool:
        rows, classes = self.counts.total(), len(self.counts)
        by_chance = rows * (1 - sum((count / rows) ** 2 for count in self.counts.values()))
        if self.mixed or by_chance < 20 or self.changes > 0.15 * by_chance:
            return False
        if classes == 2 and self.changes == self.batches - 1:
            return False  # a real batch, then a fake one
        return self.classes_in_batches / self.batches <= 0.7 * classes


class SortedBatches(Rule):
    def __init__(self) -> None:
        super().__init__()
        self._orders: dict[Site, Order] = {}
        self._latest: Order | None = None

    def on_trained(self, trained: Pass) -> None:
        order, labels, inputs = self._orders.get(trained.site), trained.labels, trained.inputs
        self._latest = order
        if (order and order.mixed) or labels is None or inputs is None or not trained.updated:
            return
        if inputs.dim() and labels.numel() == len(inputs):  # one label for each row
            if order is None:
                order = self._orders[trained.site] = Order(
                    trained.loader or trained.site.outside_forward
                )
            order.add(labels.flatten().tolist())

    def is_content(self) -> bool:
        return self._latest is None or self._latest.mixed

    def findings(self, complete: bool) -> Iterable[Finding]:
        for order in self._orders.values():
            if order.is_sorted():
                rows = order.counts.total()
                yield finding("sorted_batches", order.place, rows=rows, times=order.changes)


class ReshapeForPermute(Rule):
    """The input is reshaped to the same sizes in another order, which scrambles its values."""

    def on_reshape(self, reshape: Reshape) -> None:
        before, asked = reshape.before, reshape.asked
        if self.found or not all(isinstance(size, int) and size for size in asked):
            return
        rest = math.prod(before) // abs(math.prod(asked))
        after = tuple(rest if size == -1 else size for size in asked)
        old, new = ([size for size in shape if size != 1] for shape in (before, after))
        if len(old) >= 3 and old != new and sorted(old) == sorted(new):
            self.report("reshape_for_permute", reshape.site.place, first=before, second=after)
