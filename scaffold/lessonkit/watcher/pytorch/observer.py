"""Turns PyTorch's global hooks into events."""

import sys
import warnings
import weakref
from collections.abc import Callable, Hashable
from types import FrameType
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.modules import module as hooks
from torch.optim import Optimizer
from torch.optim.optimizer import (
    register_optimizer_step_post_hook,
    register_optimizer_step_pre_hook,
)

from ..dispatcher import Dispatcher
from ..sites import Place, Site, here, user_frames
from .constructors import Constructors
from .events import Backward, Pass, Step
from .models import Model
from .operations import Operations
from .passes import Passes
from .routine import Routine
from .rules import RULES
from .tensors import last_with_gradient, tensors_in

ATTENTIVE_STEPS = 20
"""After so many alike, the function mode rests from a step to the end of the next pass."""
LONGEST_ACCUMULATION = 100


class TorchObserver:
    def __init__(self, watcher: Dispatcher) -> None:
        self.watcher, self.passes = watcher, Passes(watcher.tell)
        self.current: Pass | None = None
        """The forward pass in progress."""
        self._running: tuple[nn.Module, FrameType] | None = None
        self._layer: weakref.ref[nn.Module] | None = None
        self._models: weakref.WeakKeyDictionary[nn.Module, Model] = weakref.WeakKeyDictionary()
        self._backward: Backward | None = None
        self._backwards_since_step = 0
        self._cleared: Site | None = None
        self._in_step = False
        self._witness: Tensor | None = None
        self._routine = Routine(watcher.rules_are_content)
        self._kinds: set[Hashable] = set()
        """The kinds of pass that a backward pass has followed since the last step."""
        self._made, self._mode = Constructors(watcher), Operations(self)
        self._handles = [
            hooks.register_module_forward_pre_hook(self._before_module),
            hooks.register_module_forward_hook(self._after_module),
            register_optimizer_step_pre_hook(self._hook(self._before_step)),
            register_optimizer_step_post_hook(self._hook(self._after_step)),
            hooks.register_module_parameter_registration_hook(self._hook(self._made.parameter)),
            hooks.register_module_module_registration_hook(self._hook(self._made.child)),
        ]
        warnings.filterwarnings("ignore", r"Using `torch.compile\(module\)` when there are global")
        watcher.add_rules(RULES)
        self._mode.switch(watcher.on_its_thread())

    def stop(self) -> None:
        for handle in self._handles:
            handle.remove()
        self._made.undo()
        self._mode.switch(False)
        self.passes.settle()

    def start_afresh(self) -> None:
        self.passes.settle()
        self._routine = Routine(self.watcher.rules_are_content)
        self._mode.switch(True)

    def awake(self) -> bool:
        """While code is traced or captured for a GPU to replay, its values cannot be read."""
        if not self.watcher.awake() or self._mode.dispatching or torch.jit.is_tracing():  # type: ignore
            return False
        return not (torch.cuda.is_initialized() and torch.cuda.is_current_stream_capturing())  # type: ignore

    def _hook(self, action: Callable[..., None]) -> Callable[..., None]:
        def hook(*args: Any) -> None:
            if not torch.compiler.is_compiling() and self.awake():
                self.watcher.guarded(action, *args)

        return hook

    def _before_module(self, module: nn.Module, args: tuple[Any, ...]) -> None:
        if torch.compiler.is_compiling():
            return
        caller = frame = sys._getframe(1)
        if self._running:
            # An exception skips the hook that ends a pass, so ask the stack whether it still runs.
            while frame is not self._running[1] and frame.f_back:
                frame = frame.f_back
            if frame is self._running[1]:
                self._layer = weakref.ref(module)
                return
        if self.awake():
            self.watcher.guarded(self._begin_pass, module, args, caller)

    def _after_module(self, module: nn.Module, args: tuple[Any, ...], output: Any) -> None:
        if torch.compiler.is_compiling():
            return
        if self._running and self._running[1] is sys._getframe(1):
            self.watcher.guarded(self._end_pass, output)

    def _begin_pass(self, module: nn.Module, args: tuple[Any, ...], caller: FrameType) -> None:
        self._running = self.current = self._layer = None
        if not self._model(module).has_weights or not (site := here()):
            return
        self._mode.switch(False)
        self._running = module, caller
        owner = _owner(module) if site[0].code.co_name == "forward" else module
        model, latest = self._model(owner), self.passes.latest
        model.first_layer = model.first_layer or weakref.ref(module)
        goes_on = owner is not module and model.first_layer() is not module
        if goes_on and latest and latest.model is model:
            self.current = latest
            return
        recording = torch.is_grad_enabled()
        if owner is module and self._routine.skips((model, site, owner.training), recording):
            self.passes.latest = None
            return
        inputs = next(tensors_in(args), None)
        noisy = model.noisy_layer(training=True)
        self.current = Pass(model, site, inputs, owner.training, noisy, loader=self._made.loader)
        self._mode.switch(model.deserves_a_close_look(owner.training, recording))

    def _end_pass(self, output: Any) -> None:
        current, self.current, self._running, self._layer = self.current, None, None, None
        if current:
            try:
                self.passes.finish(current, output)
            finally:
                self._mode.switch(True)

    def _model(self, module: nn.Module) -> Model:
        model = self._models.get(module)
        if model is None:
            model = self._models[module] = Model(module)
        return model

    def layer_place(self) -> Place | None:
        """The line of the operation in progress; in a Sequential, the line that lists it."""
        layer = self._layer() if self._layer else None
        if layer is not None and (listed := self._made.listed.get(layer)):
            return listed
        frame = next(user_frames(), None)
        return Place(frame.f_code.co_filename, frame.f_lineno) if frame else None

    def backward(self, loss: Tensor) -> None:
        if not (site := here()):
            return
        made = self._made.optimizers
        self._backward = Backward(loss, site, made, self.passes.latest, self._in_step)
        self._cleared = None
        if (latest := self.passes.latest) and len(self._kinds) < 2:
            self._kinds.add((latest.model, latest.site, latest.training_mode))
        self._backwards_since_step += 1
        self.watcher.trained = True
        self.watcher.tell("backward", self._backward)
        if self._backwards_since_step > LONGEST_ACCUMULATION:
            self.watcher.count_step()

    def clearing(self) -> None:
        if self._backward and self._cleared is None:
            self._cleared = here()

    def _before_step(self, optimizer: Optimizer, *_: Any) -> None:
        self._mode.switch(False)
        self._in_step = True
        self._witness = None if self._routine.skipping else last_with_gradient(optimizer)

    def _after_step(self, optimizer: Optimizer, *_: Any) -> None:
        self._mode.switch(False)
        self._in_step = False
        if routine := self._routine.skipped_step(optimizer):
            self.watcher.tell("routine", routine)
        else:
            self._watched_step(optimizer)
        self.watcher.count_step()

    def _watched_step(self, optimizer: Optimizer) -> None:
        witness = last_with_gradient(optimizer) if self._witness is None else self._witness
        backward, self._backward, self._witness = self._backward, None, None
        kinds, self._kinds, self._backwards_since_step = self._kinds, set(), 0
        try:
            if site := here():
                created = self._made.optimizers.setdefault(optimizer, site)
                step = Step(optimizer, site, created, witness, backward, self._cleared)
                self.watcher.tell("step", step)
                if witness is not None:
                    self.passes.step(optimizer)
            self._routine.watched_step(optimizer, kinds, witness)
        finally:
            self._mode.switch(self._routine.streak < ATTENTIVE_STEPS)


def _owner(layer: nn.Module) -> nn.Module:
    """The outermost model whose `forward` the user's code has called directly."""
    for frame in user_frames():
        owner = frame.f_locals.get("self") if frame.f_code.co_name == "forward" else None
        if not isinstance(owner, nn.Module):
            break
        layer = owner
    return layer
