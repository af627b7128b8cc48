"""Makes a GPU repeat a training step without Python, by recording it as a CUDA graph.

A small network keeps a GPU waiting for Python most of the time. A replay runs the same kernels, so
it gives the same weights, but it skips the step's Python. So a step is replayed only while all that
it can reach is known to be safe (see reach.py) and stays as it is. Any other step runs as usual.
"""

import inspect
import pickle
import random
import warnings
from collections import OrderedDict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim import Optimizer

from .reach import Reach, Unsafe

Step = Callable[[Tensor, Tensor], Tensor]
WATCHED_STEPS = 3
WAIT = "called a synchronizing"  # the words of PyTorch's warning
SHOWN: set[str] = set()  # Python forgets which warnings it has shown whenever their filters change
# PyTorch keeps the hooks for all layers, and those for all optimizers, beside their base classes.
GLOBAL_HOOKS = [
    value
    for base in (nn.Module, Optimizer)
    for value in vars(inspect.getmodule(base)).values()
    if isinstance(value, OrderedDict)
]


class Replay:
    """Call it as you would call `step`. Make a new one for each epoch."""

    def __init__(
        self, step: Step, model: nn.Module, optimizer: Optimizer, enabled: bool = True
    ) -> None:
        self.step, self.model, self.optimizer = step, model, optimizer
        self.enabled = enabled
        self.graph: torch.cuda.CUDAGraph | None = None
        self.watched = 0
        self.form: list[Any] = []  # of the first batch
        self.reach = Reach({})
        self.obstacle = ""  # why the step is not replayed
        if torch.distributed.is_available() and torch.distributed.is_initialized():
            self.obstacle = "several processes share it"
        for group in optimizer.param_groups:
            if not (group.get("fused") or group.get("capturable", True)):
                self.obstacle = "its optimizer was made without fused=True"

    def __call__(self, data: Tensor, targets: Tensor) -> Tensor:
        if not self.enabled or not data.is_cuda:
            return self.step(data, targets)
        self.obstacle = self.obstacle or self.find_change()
        if self.obstacle:
            explain(self.obstacle)
            return self.step(data, targets)
        form = [data.shape, data.dtype, targets.shape, targets.dtype, torch.is_autocast_enabled()]
        self.form = self.form or form
        if form != self.form:  # a smaller last batch is usual, so only a further one explains this
            self.obstacle = "its batches differ in shape or type"
            return self.step(data, targets)
        if self.watched < WATCHED_STEPS:
            return self.watch(data, targets)
        if self.graph is None:
            self.graph = self.record(data, targets)
            self.reach.hold_gradients()
        self.data.copy_(data)
        self.targets.copy_(targets)
        self.graph.replay()
        return self.loss.clone()

    def find_change(self) -> str:
        if any(GLOBAL_HOOKS):
            return "a global hook watches it, as under scaffold diagnose"
        if changed := self.reach.change():
            return f"`{changed}` changes within an epoch"
        return ""

    def watch(self, data: Tensor, targets: Tensor) -> Tensor:
        """Take an ordinary step, and look for anything that a replay would get wrong."""
        before = random_state()
        with noting_waits() as waits:
            loss = self.step(data, targets)
        self.watched += 1
        if self.watched == 1:  # in the first step, the optimizer sets itself up
            try:
                self.reach = Reach({"model": self.model, "": self.step})
            except Unsafe as name:
                self.obstacle = f"it uses `{name}`, which is not known to be safe to replay"
        elif waits:
            self.obstacle = "it waits for the GPU, as .item() does"
        elif random_state() != before:
            self.obstacle = "it draws random numbers on the CPU"
        elif not isinstance(loss, Tensor) or loss.requires_grad:
            self.obstacle = "it returns something other than loss.detach()"
        elif data.requires_grad or targets.requires_grad:
            self.obstacle = "it needs the gradient of its batch"
        else:
            self.obstacle = self.find_change()
        return loss

    def record(self, data: Tensor, targets: Tensor) -> torch.cuda.CUDAGraph:
        self.data, self.targets = data.clone(), targets.clone()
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


def explain_short_epochs(batches: int) -> None:
    """A Replay never learns that its epoch has ended, so it cannot say this itself."""
    if batches <= WATCHED_STEPS:
        explain(f"an epoch has fewer than {WATCHED_STEPS + 1} batches")


@cache
def explain(obstacle: str) -> None:
    """Each reason is printed once."""
    print(f"The GPU does not replay the training step, because {obstacle}.")


@contextmanager
def noting_waits() -> Iterator[list[str]]:
    """Lists the waits for the GPU, which PyTorch reports as warnings. Other warnings are shown."""
    waits: list[str] = []
    try:
        with warnings.catch_warnings(record=True) as caught:
            warnings.filterwarnings("always", f".*{WAIT}")
            warnings.filterwarnings("ignore", ".*Synchronization debug mode is a prototype")
            torch.cuda.set_sync_debug_mode("warn")
            try:
                yield waits
            finally:
                torch.cuda.set_sync_debug_mode("default")
    finally:
        for warning in caught:
            text = str(warning.message)
            if WAIT in text:
                waits.append(text)
            elif text not in SHOWN:
                SHOWN.add(text)
                warnings.showwarning(text, warning.category, warning.filename, warning.lineno)


def random_state() -> bytes:
    """The state of the CPU's shared generators, which a trusted library may draw from."""
    return pickle.dumps([random.getstate(), np.random.get_state(), torch.get_rng_state().numpy()])
