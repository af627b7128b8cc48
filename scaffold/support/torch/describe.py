"""Looks at the three Datasets, so that any Dataset can take the place of the project's own."""

import zlib
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.utils.data import Dataset, Subset

from ..about import About
from ..core.errors import InputError
from ..predicting.plain_rows import Arrays
from .batches import Loader, length_of, tensors_of, tidy

CPU = torch.device("cpu")
SAMPLE = 1000  # training rows that the mean and spread are taken from


def describe(about: About, datasets: Sequence[Dataset[Any]]) -> tuple[About, Tensor]:
    """`about` with what the Datasets show of their inputs and classes, and all their targets."""
    for dataset in datasets:
        length_of(dataset)
        if not isinstance(item := dataset[0], tuple | list) or len(item) != 2:
            raise InputError("Each item of a Dataset must be a pair: the input, and its target.")
    targets = torch.cat([targets_of(dataset) for dataset in datasets])
    if targets.is_floating_point():
        if about.classes:
            raise InputError("The targets are floats, but a class is a whole number from 0.")
        about = replace(about, outputs=targets.shape[1])
    else:
        count = int(targets.max()) + 1
        if targets.dim() > 1 or targets.min() < 0:
            raise InputError("A Dataset's target is one class number from 0, or else a float.")
        named = about.classes or list(getattr(datasets[0], "classes", []))
        classes = named if len(named) >= count else list(range(count))
        about = replace(about, classes=classes, outputs=len(classes))

    size = length_of(datasets[0])
    spread = Subset(datasets[0], range(0, size, size // SAMPLE + 1))
    total, squares, values, flat = 0.0, 0.0, 0, []
    for data, _ in Loader(spread, CPU):
        total += data.double().sum().item()
        squares += data.double().square().sum().item()
        values += data.numel()
        if data.dim() == 2:
            flat.append(data.cpu())
    mean, shape = total / values, list(data.shape[1:])
    columns = list(torch.cat(flat).T) if flat else []
    return replace(
        about,
        inputs=about.inputs or Arrays(shape, str(data.dtype).removeprefix("torch.")),
        shape=shape,
        mean=mean,
        std=max(squares / values - mean**2, 0) ** 0.5 or 1.0,
        continuous=[n for n, column in enumerate(columns) if len(column.unique()) > 2],
    ), targets


def targets_of(dataset: Any) -> Tensor:
    tensors, rows = tensors_of(dataset)
    if tensors:
        return tidy(tensors[0][:0], tensors[1][rows])[1]
    if type(dataset) is Subset and hasattr(dataset.dataset, "targets"):
        return targets_of(dataset.dataset)[torch.as_tensor(dataset.indices)]
    if len(getattr(dataset, "targets", ())) == len(dataset):  # as torchvision's have
        return tidy(torch.zeros(0), torch.as_tensor(dataset.targets))[1]
    return torch.cat([targets for _, targets in Loader(dataset, CPU)])


def fingerprint(datasets: Sequence[Dataset[Any]], targets: Tensor, about: About) -> list[int]:
    """Differs when the data or its split does.

    A checksum of the data's files stands in for the inputs, which may be computed from them in
    several ways, and with another device's rounding.
    """
    marks = [zlib.crc32(targets.numpy().tobytes() + about.training_checksum.encode())]
    seen = set()
    for dataset in datasets:
        tensors, rows = tensors_of(dataset)
        if type(dataset) is Subset and not tensors:
            rows = torch.as_tensor(dataset.indices)
        marks += [length_of(dataset), zlib.crc32(rows.numpy().tobytes())]
        if tensors and not about.training_checksum and id(tensors[0]) not in seen:
            seen.add(id(tensors[0]))
            marks.append(zlib.crc32(np.ascontiguousarray(tensors[0].cpu().numpy()).data))
    return marks
