"""Makes a GPU repeat a training step without Python, by recording it as a CUDA graph.

A small network keeps a GPU waiting for Python most of the time. A replay runs the same kernels, so
it gives the same weights, but it skips the step's Python. So the first steps of each epoch are
watched, and a step whose Python matters is simply never recorded.
"""

import inspect
import pickle
import random
import warnings
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim import Optimizer
from torch.overrides import TorchFunctionMode

Step = Callable[[Tensor, Tensor], Tensor]
WATCHED_STEPS = 3


class Replay:
    """Call it as you would call `step`. Make a new one for each epoch."""

    def __init__(
        self, step: Step, model: nn.Module, optimizer: Optimizer, enabled: bool = True
    ) -> None:
        self.step, self.model, self.optimizer = step, model, optimizer
        self.enabled = enabled
        self.graph: torch.cuda.CUDAGraph | None = None
        self.watched: list[list[str]] = []
        self.obstacle = ""  # why the step is not replayed
        if torch.distributed.is_available() and torch.distributed.is_initialized():
            self.obstacle = "several processes share it"
        for group in optimizer.param_groups:
            if not (group.get("fused") or group.get("capturable", True)):
                self.obstacle = "its optimizer was made without fused=True"

    def __call__(self, data: Tensor, targets: Tensor) -> Tensor:
        if not self.enabled or not data.is_cuda:
            return self.step(data, targets)
        if self.obstacle:
            say_once(f"The GPU does not replay the training step, because {self.obstacle}.")
            return self.step(data, targets)
        if len(self.watched) < WATCHED_STEPS:
            return self.watch(data, targets)
        if self.graph is None:
            self.graph = self.record(data, targets)
        if self.settings != optimizer_settings(self.optimizer):
            self.obstacle = "the optimizer's settings change within an epoch"
        if self.obstacle or (data.shape, targets.shape) != (self.data.shape, self.targets.shape):
            return self.step(data, targets)
        self.data.copy_(data)
        self.targets.copy_(targets)
        self.graph.replay()
        return self.loss.clone()

    def watch(self, data: Tensor, targets: Tensor) -> Tensor:
        """Take an ordinary step, and look for anything that a replay would get wrong."""
        before = python_state(self.step, self.model)
        with warnings.catch_warnings(record=True) as caught, CallLog() as log:
            warnings.simplefilter("always")
            torch.cuda.set_sync_debug_mode("warn")
            try:
                loss = self.step(data, targets)
            finally:
                torch.cuda.set_sync_debug_mode("default")
        self.watched.append(log.calls)
        if len(self.watched) == 1:  # in the first step, the optimizer sets itself up
            return loss
        if any("called a synchronizing" in str(warning.message) for warning in caught):
            self.obstacle = "it waits for the GPU, as .item() and print(loss) do"
        elif python_state(self.step, self.model) != before:
            self.obstacle = "it counts, collects or draws random numbers in Python"
        elif log.calls != self.watched[1]:
            self.obstacle = "it does something else for each batch"
        return loss

    def record(self, data: Tensor, targets: Tensor) -> torch.cuda.CUDAGraph:
        self.data, self.targets = data.clone(), targets.clone()
        self.settings = optimizer_settings(self.optimizer)
        fused = [group for group in self.optimizer.param_groups if group.get("capturable") is False]
        for group in fused:
            group["capturable"] = True  # a fused optimizer can be recorded, but wants to be told
        graph = torch.cuda.CUDAGraph()
        # thread_local lets a DataLoader's thread go on pinning memory meanwhile.
        with torch.cuda.graph(graph, capture_error_mode="thread_local"):
            self.loss = self.step(self.data, self.targets)  # recorded, not yet computed
        for group in fused:
            group["capturable"] = False
        return graph


@cache
def say_once(message: str) -> None:
    print(message)


class CallLog(TorchFunctionMode):
    """Lists the calls to PyTorch, with every argument but the tensors' contents."""

    def __init__(self) -> None:
        super().__init__()
        self.calls: list[str] = []

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        self.calls.append(f"{func.__name__}{outline([args, list(kwargs.values())])}")
        return func(*args, **kwargs)


def outline(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [outline(item) for item in value]
    if isinstance(value, Tensor):
        return value.shape
    return value if isinstance(value, int | float | str | slice) else type(value)


def python_state(step: Step, model: nn.Module) -> list[Any]:
    """The random generators, and the numbers and lists that the step and the model can reach."""
    reached = inspect.getclosurevars(step)
    state: list[Any] = [pickle.dumps([random.getstate(), np.random.get_state()])]
    state.append(torch.get_rng_state().numpy().tobytes())
    for names in (reached.nonlocals, reached.globals, *map(vars, model.modules())):
        for value in names.values():
            if isinstance(value, int | float):
                state.append(value)
            elif isinstance(value, list | dict):
                state.append(len(value))
            elif isinstance(value, Tensor):
                state.append(id(value))
    return state


def optimizer_settings(optimizer: Optimizer) -> list[Any]:
    groups = optimizer.param_groups
    return [outline(value) for group in groups for key, value in group.items() if key != "params"]
