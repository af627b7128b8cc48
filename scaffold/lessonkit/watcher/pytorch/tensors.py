"""Cheap looks at tensors, optimizers and the autograd graph. None changes anything."""

import math
import random
import weakref
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import Any

import torch
from torch import Tensor
from torch.optim import Optimizer

COLUMNS = 192
RESHAPES = ("View", "Reshape", "Squeeze", "Unsqueeze", "Permute", "Transpose", "Clone", "ToCopy")


class TensorSet:
    """Tensors by identity, without keeping them alive."""

    def __init__(self, tensors: Iterable[Tensor] = ()) -> None:
        self._tensors = weakref.WeakValueDictionary({id(tensor): tensor for tensor in tensors})

    def __contains__(self, tensor: Tensor) -> bool:
        return id(tensor) in self._tensors

    def update(self, tensors: Iterable[Tensor]) -> None:
        self._tensors.update({id(tensor): tensor for tensor in tensors})


class Snapshot:
    """A few of a tensor's values, to tell later whether anything has written to it."""

    def __init__(self, tensor: Tensor) -> None:
        self.tensor, self._values = weakref.ref(tensor), self._sample(tensor)

    def is_finite(self) -> bool:
        return math.isfinite(sum(self._values))

    def changed(self) -> bool:
        tensor = self.tensor()
        return tensor is not None and self._sample(tensor) != self._values

    @staticmethod
    def _sample(tensor: Tensor) -> list[float]:
        if tensor.dim() == 1 and len(tensor) <= 32:
            return tensor.tolist()
        flat = tensor.detach().flatten()
        return flat[:: flat.numel() // 32 + 1].tolist()


def weights_of(optimizer: Optimizer) -> list[Tensor]:
    groups = getattr(optimizer, "param_groups", [])  # it has none if its constructor failed
    return [weights for group in groups for weights in group["params"]]


def last_with_gradient(optimizer: Optimizer) -> Tensor | None:
    """One tensor stands for all. The last is usually a small bias, whose gradient is never 0."""
    for group in reversed(optimizer.param_groups):
        for weights in reversed(group["params"]):
            if weights.requires_grad and has_gradient(weights):
                return weights  # type: ignore[no-any-return]
    return None


def has_gradient(weights: Tensor) -> bool:
    gradient = weights.grad
    return gradient is not None and (gradient.is_sparse or bool(gradient.any()))


def tensors_in(value: Any) -> Iterator[Tensor]:
    if isinstance(value, Tensor):
        yield value
    elif isinstance(value, tuple | list | Mapping):
        for item in value.values() if isinstance(value, Mapping) else value:
            if isinstance(item, Tensor):
                yield item


def is_finite(tensor: Tensor) -> bool:
    return bool(torch.isfinite(tensor).all())


def row_hashes(batch: Tensor | None) -> list[int]:
    """A number for each row, or none if the batch is no table."""
    if batch is None or batch.dim() < 2 or batch.is_sparse or batch.is_complex():
        return []
    table = batch.detach().flatten(1)
    if table.shape[1] > COLUMNS:
        table = table[:, :: table.shape[1] // COLUMNS + 1]
    bits = table.to("cpu", torch.float32).contiguous().view(torch.int32)
    return (bits * _multipliers(bits.shape[1])).sum(1).tolist()


@cache
def _multipliers(count: int) -> Tensor:
    own = random.Random(0)  # the user's random numbers stay untouched
    return torch.tensor([own.getrandbits(62) | 1 for _ in range(count)], device="cpu")


def last_operation(node: Any) -> Any:
    """The autograd node that last changed the values, and not just their shape or type."""
    while node is not None and node.name().removeprefix("Unsafe").startswith(RESHAPES):
        node = node.next_functions[0][0]
    return node


def leaves_of(loss: Tensor) -> list[Tensor]:
    """The tensors to which `loss.backward()` gives a gradient, nearest first."""
    nodes: list[Any] = [loss.grad_fn] if loss.grad_fn else []
    seen = set(nodes)
    for node in nodes:
        for earlier, _ in node.next_functions:
            if earlier is not None and earlier not in seen:
                seen.add(earlier)
                nodes.append(earlier)
    return [node.variable for node in nodes if hasattr(node, "variable")]
