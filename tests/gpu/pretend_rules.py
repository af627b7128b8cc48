"""A GPU's rules, applied to every operator that PyTorch runs on the CPU.

A tensor is on the pretend GPU if its storage carries a mark. pretend_gpu.py puts the marks there.
"""

import warnings
from contextlib import contextmanager
from dataclasses import dataclass, field

import torch
from torch import Tensor
from torch.utils._python_dispatch import TorchDispatchMode, _disable_current_modes

# Where a tensor is. One that C++ makes for itself would follow its inputs, so it may be on either.
CPU, GPU, EITHER = "cpu", "gpu", "either"
WAITING = {
    "_linalg_check_errors",
    "_local_scalar_dense",
    "_unique2",
    "allclose",
    "bincount",
    "equal",
    "is_nonzero",
    "masked_select",
    "nonzero",
    "unique_consecutive",
    "unique_dim",
}
INDEXING = {"index", "index_put", "index_put_", "_index_put_impl_"}


@dataclass
class State:
    device: torch.device | None = None
    random: Tensor | None = None  # the state of the GPU's own generator
    graph: "Graph | None" = None  # the one that is being recorded
    making: str = EITHER  # where a tensor that is made from nothing goes
    moving: bool = False
    warns_of_waits: bool = False
    operators: set[str] = field(default_factory=set)  # all that have run on the GPU
    replays: int = 0


state = State()


@contextmanager
def without_rules():
    with _disable_current_modes(), torch._C.DisableTorchFunction():
        yield


def storage(tensor):
    with torch._C.DisableTorchFunction():
        return torch._C.TensorBase.untyped_storage(tensor)


def place(tensor):
    try:
        return getattr(storage(tensor), "place", CPU)
    except RuntimeError:  # a sparse tensor has no storage
        return EITHER


def mark(tensor, where):
    if where == GPU and state.device.type == "mps" and tensor.dtype == torch.float64:
        raise TypeError("Cannot convert a MPS Tensor to float64 dtype.")
    if not tensor.is_sparse:
        storage(tensor).place = where
    return tensor


def tensors_in(value):
    if isinstance(value, list | tuple):
        return [tensor for item in value for tensor in tensors_in(item)]
    return [value] if isinstance(value, Tensor) else []


def wait():
    """The CPU needs a value from the GPU, or must know that the GPU has received one."""
    if state.graph is not None:
        raise RuntimeError("CUDA error: operation not permitted when stream is capturing")
    if state.warns_of_waits:
        warnings.warn("called a synchronizing CUDA operation", stacklevel=3)


def execute(operator, args, kwargs, where):
    """On the GPU, random numbers come from a generator of its own."""
    if where != GPU or torch.Tag.nondeterministic_seeded not in operator.tags:
        return operator(*args, **kwargs)
    with without_rules():
        of_the_cpu = torch.get_rng_state()
        torch.set_rng_state(state.random)
        result = operator(*args, **kwargs)
        state.random = torch.get_rng_state()
        torch.set_rng_state(of_the_cpu)
    return result


class Rules(TorchDispatchMode):
    def __torch_dispatch__(self, operator, types, args=(), kwargs=None):
        with torch._C.DisableTorchFunction():
            return run(operator, args, kwargs or {})


def run(operator, args, kwargs):
    name, writes = operator._schema.name.partition("::")[2], operator._schema.is_mutable
    if state.moving or name in ("set_", "lift_fresh") or operator.namespace != "aten":
        return operator(*args, **kwargs)
    given = tensors_in([args, list(kwargs.values())])
    places = [place(tensor) for tensor in given]
    where = GPU if GPU in places else CPU if CPU in places else state.making
    if where == GPU:
        state.operators.add(name)
        check_devices(name, writes, args, given)

    recording = state.graph is not None and where != CPU
    if recording:
        state.graph.keep_contents(given)
    result = execute(operator, args, kwargs, where)

    old = {id(storage(tensor)) for tensor in given if not tensor.is_sparse}
    dense = [tensor for tensor in tensors_in(result) if not tensor.is_sparse]
    new = [mark(tensor, where) for tensor in dense if id(storage(tensor)) not in old]
    if where == GPU and writes and places[:1] == [EITHER]:
        mark(given[0], GPU)
    if recording and (new or writes):
        state.graph.calls.append((operator, alias(args), kwargs, where, alias(tensors_in(result))))
    return result


def check_devices(name, writes, args, given):
    """Only a copy, an index or a single number may come from the CPU."""
    on_cpu = [tensor for tensor in given if place(tensor) == CPU]
    has_cpu_array = any(tensor.dim() > 0 for tensor in on_cpu)
    if name == "copy_":
        non_blocking = len(args) > 2 and args[2]
        if on_cpu and not non_blocking:
            wait()
    elif name in INDEXING and place(args[0]) != CPU:
        if has_cpu_array or any(index.dtype == torch.bool for index in tensors_in(args[1])):
            wait()
    elif has_cpu_array or (writes and given and place(given[0]) == CPU):
        raise RuntimeError(
            "Expected all tensors to be on the same device, "
            f"but found at least two devices, {state.device} and cpu! ({name})"
        )
    if name in WAITING:
        wait()


def alias(value):
    """The same memory, without holding on to the tensor itself: autograd counts its owners."""
    if type(value) in (list, tuple):
        return type(value)(map(alias, value))
    return value.detach() if isinstance(value, Tensor) else value


class Graph:
    """Stands in for torch.cuda.CUDAGraph: it repeats operators, on the memory that they had."""

    def __init__(self):
        self.calls, self.contents = [], {}

    def keep_contents(self, tensors):
        for tensor in tensors:
            if tensor.numel() and place(tensor) == GPU:
                memory = storage(tensor)
                if id(memory) not in self.contents:
                    self.contents[id(memory)] = memory, memory.clone()

    def replay(self):
        state.replays += 1
        with without_rules(), torch.no_grad():
            for operator, args, kwargs, where, outputs in self.calls:
                results = tensors_in(execute(operator, args, kwargs, where))
                for output, result in zip(outputs, results, strict=True):
                    if storage(output) is not storage(result):
                        output.copy_(result)


@contextmanager
def capture(graph, **options):
    """Stands in for torch.cuda.graph. A real capture computes nothing, so this undoes its work."""
    state.graph, random = graph, state.random
    try:
        yield
    finally:
        state.graph, state.random = None, random
        with without_rules():
            for memory, content in graph.contents.values():
                memory.copy_(content)
