"""Trains the network once more, on all rows, and puts it in the place of the tested one."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor
from torch.utils.data import ConcatDataset, Dataset, TensorDataset

from ..about import About
from .batches import length_of, on_cpu, tensors_of
from .describe import describe
from .devices import seed_everything
from .training import Evaluation, Training, as_number, check_loss


class Refit(Training):
    """No row is left to pick an epoch by, so it stops after the one that did best before."""

    refitting = True

    def __init__(self, tested: Training) -> None:
        super().__init__(tested.settings, tested.metrics, tested.code, tested.device)
        self.tested = tested
        self.folder, self.earlier, self.notes = tested.folder, tested.earlier, tested.notes.copy()

    @property
    def best_weights(self) -> dict[str, Tensor]:
        return self.model.state_dict()

    def describe(
        self, data: Sequence[Any]
    ) -> tuple[Dataset[Any], Dataset[Any], Dataset[Any], About]:
        (train, validation, test), given = map(on_cpu, data[:3]), data[3:]
        if length_of(train) == self.tested.training_rows:  # data.py has not joined them itself
            train = joined([train, validation, test])
        about, targets = describe(given[0] if given else About(), [train])
        self.adopt(about, about.decode(targets.numpy()).ravel())
        self.training_rows = length_of(train)
        print(f"Training again, on all {self.training_rows:,} rows.")
        seed_everything(self.config.seed)
        return train, validation, test, about

    def epochs(self, *saved: Any, **also_saved: Any) -> Iterator[int]:
        return itertools.islice(
            super().epochs(*saved, **also_saved), self.tested.state["best_epoch"]
        )

    def record(
        self, epoch: int, train_loss: Tensor | float, validation: Evaluation, **more: Tensor | float
    ) -> None:
        check_loss(validation.loss, epoch)
        print(f"epoch {epoch}  train_loss {as_number(train_loss):.4g}")

    def save_checkpoint(self) -> None:
        """The checkpoint stays the first training's, so --resume starts the refit again."""

    def finish(self, train: Evaluation, validation: Evaluation, test: Evaluation) -> None:
        if self.writes:
            tested = self.tested
            tested.about = replace(self.about, class_weights=tested.about.class_weights)
            tested.refit_rows = self.training_rows
            tested.save_model(self.best_weights)
            tested.report()


def joined(datasets: list[Dataset[Any]]) -> Dataset[Any]:
    """Tensors stay tensors, which a Loader serves quicker."""
    parts = [[tensor[rows] for tensor in tensors] for tensors, rows in map(tensors_of, datasets)]
    if not all(parts):
        return ConcatDataset(datasets)
    return TensorDataset(*map(torch.cat, zip(*parts, strict=True)))
