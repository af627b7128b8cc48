"""Serves a Dataset in batches. It is a DataLoader with a short cut for tensors in memory."""

import math
from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor
from torch.utils.data import DataLoader, Dataset, Subset, TensorDataset
from tqdm import tqdm

from ..about import as_floats
from ..core.errors import InputError
from ..predicting.plain_rows import VALUES_AT_A_TIME
from .devices import PROCESSES, RANK

Batch = tuple[Tensor, Tensor]


class Loader:
    """With `shuffle`, it is for training: the order is new each epoch, and every batch is full."""

    def __init__(
        self,
        dataset: Dataset[Any],
        device: torch.device,
        batch_size: int | None = None,
        shuffle: bool = False,
    ) -> None:
        self.dataset, self.device, self.shuffle = dataset, device, shuffle
        self.count = length_of(dataset)
        self.at_a_time = rows_at_a_time(torch.as_tensor(dataset[0][0]))
        self.batch_size = min(batch_size or self.at_a_time, self.count)
        if shuffle and self.batch_size < PROCESSES:
            raise InputError(f"{PROCESSES} processes cannot share {self.batch_size} rows a batch.")
        self.tensors, self.rows = tensors_of(dataset)
        if self.tensors and device.type != "cpu" and fits(self.tensors[0], self.count, device):
            self.tensors = [
                without_float64(tensor[self.rows]).to(device) for tensor in self.tensors
            ]
            self.rows = torch.arange(self.count)

    def __len__(self) -> int:
        if self.shuffle:  # a few rows sit out, different ones each epoch
            return self.count // self.batch_size
        return math.ceil(self.count / self.batch_size)

    def __iter__(self) -> Iterator[Batch]:
        if not self.shuffle:
            return self.batches(torch.arange(self.count), self.batch_size)
        order = torch.randperm(self.count)[: len(self) * self.batch_size]
        mine = order.view(len(self), self.batch_size)[:, RANK::PROCESSES]  # this process's share
        batches = self.batches(mine.flatten(), mine.shape[1])
        return iter(tqdm(batches, total=len(self), delay=2, leave=False, disable=RANK > 0 or None))

    def batches(self, order: Tensor, size: int) -> Iterator[Batch]:
        if not self.tensors:
            lists = [batch.tolist() for batch in order.split(size)]
            # With a generator of its own, it leaves the numbers that dropout draws as they are.
            loader = DataLoader(self.dataset, batch_sampler=lists, generator=torch.Generator())
            for data, targets in loader:
                data, targets = tidy(data, targets)
                yield data.to(self.device), targets.to(self.device)
            return
        rows = self.rows[order].to(self.tensors[0].device)
        for several in rows.split(size * max(1, self.at_a_time // size)):
            data, targets = tidy(*(tensor.index_select(0, several) for tensor in self.tensors))
            yield from zip(data.split(size), targets.split(size), strict=True)


def as_tensor(matrix: Any) -> Tensor:
    """What a scikit-learn transformer returns, sparse or not, as a tensor of floats."""
    return torch.from_numpy(as_floats(matrix))


def without_float64(tensor: Tensor) -> Tensor:
    """Apple's GPU has no such type, and `tidy` would convert it anyway."""
    return tensor.float() if tensor.dtype == torch.float64 else tensor


def tidy(data: Tensor, targets: Tensor) -> Batch:
    """The types that layers and losses expect. Amounts get the shape of the model's output."""
    if data.dtype in (torch.float64, torch.uint8):
        data = data.float()
    if targets.is_floating_point():
        return data, targets.float().view(len(targets), -1)
    return data, targets.long()


def tensors_of(dataset: Any) -> tuple[list[Tensor], Tensor]:
    """The tensors behind a TensorDataset or a Subset of one, and its rows in them."""
    if type(dataset) is TensorDataset:
        return list(dataset.tensors), torch.arange(len(dataset))
    if type(dataset) is Subset:
        tensors, rows = tensors_of(dataset.dataset)
        if tensors:
            return tensors, rows[torch.as_tensor(dataset.indices)]
    return [], torch.arange(0)


def on_cpu(dataset: Any) -> Dataset[Any]:
    """A TensorDataset, or a Subset of one, that is on a GPU comes back. A Loader moves it there."""
    tensors, rows = tensors_of(dataset)
    if all(tensor.is_cpu for tensor in tensors):
        return dataset
    return TensorDataset(*(tensor[rows].cpu() for tensor in tensors))


def fits(data: Tensor, rows: int, device: torch.device) -> bool:
    """If it does not, each batch moves to the device when it is needed."""
    room = torch.cuda.mem_get_info(device)[0] / 3 if device.type == "cuda" else 1e9
    return rows * data[0].nbytes < room


def rows_at_a_time(example: Tensor) -> int:
    return max(1, min(4096, VALUES_AT_A_TIME // max(1, example.numel())))


def length_of(dataset: Any) -> int:
    if len(dataset) == 0:
        raise InputError("load_data in data.py returned a Dataset with no rows.")
    return len(dataset)
