"""A function mode: it sees losses, `backward` and a few other operations."""

import linecache
from collections.abc import Callable
from typing import Any, Protocol

import torch
from torch import Tensor
from torch.nn import functional
from torch.overrides import TorchFunctionMode

from ..dispatcher import Dispatcher
from ..sites import Place, here
from .events import Loss, Pass, Reshape
from .passes import Passes

CLASS_LOSSES = (
    "cross_entropy",
    "nll_loss",
    "binary_cross_entropy",
    "binary_cross_entropy_with_logits",
)
NUMBER_LOSSES = ("mse_loss", "l1_loss", "smooth_l1_loss", "huber_loss")
Arguments = tuple[Any, ...]


class Observer(Protocol):
    """What the function mode needs of the observer that owns it."""

    watcher: Dispatcher
    passes: Passes
    current: Pass | None

    def awake(self) -> bool: ...
    def backward(self, loss: Tensor) -> None: ...
    def clearing(self) -> None: ...
    def layer_place(self) -> Place | None: ...


def spellings(*names: str) -> list[Any]:
    owners = (torch, Tensor, functional)
    return [getattr(owner, name) for owner in owners for name in names if hasattr(owner, name)]


class Operations(TorchFunctionMode):
    """It costs a little for every operation, so it is turned off wherever none matters."""

    def __init__(self, observer: Observer) -> None:
        super().__init__()
        self.dispatching = False
        """PyTorch takes a mode off its stack during a call, so it cannot be switched then."""
        self._observer, self._on = observer, False
        losses = spellings(*CLASS_LOSSES, *NUMBER_LOSSES)
        self._before: dict[Any, Callable[[Any, Arguments, dict[str, Any]], None]] = {
            **dict.fromkeys(losses, self._loss),
            **dict.fromkeys(spellings("sub", "subtract", "__sub__"), self._difference),
            **dict.fromkeys(spellings("eq", "ne", "__eq__", "__ne__"), self._comparison),
            **dict.fromkeys(spellings("dropout", "dropout1d", "dropout2d"), self._dropout),
            **dict.fromkeys([Tensor.backward, torch.autograd.backward], self._backward),
            **dict.fromkeys(spellings("reshape", "view"), self._reshape),
            torch.autograd.grad: self._gradients,
            Tensor.grad.__set__: self._clearing,  # type: ignore[union-attr]
        }
        self._activations = set(spellings("softmax", "sigmoid", "relu"))

    def switch(self, on: bool) -> None:
        if on and not self._on:
            self.__enter__()  # type: ignore[no-untyped-call]
        elif self._on and not on:
            self.__exit__(None, None, None)  # type: ignore[no-untyped-call]
        self._on = on

    def __torch_function__(
        self, func: Any, types: Any, args: Arguments = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        kwargs = kwargs or {}
        if torch.compiler.is_compiling():
            return func(*args, **kwargs)
        observer = self._observer
        if func in self._before and observer.awake():
            observer.watcher.guarded(self._before[func], func, args, kwargs)
        outer, self.dispatching = self.dispatching, True
        try:
            result = func(*args, **kwargs)
        finally:
            self.dispatching = outer
        if func in self._activations and isinstance(result, Tensor) and observer.awake():
            observer.watcher.guarded(self._activation, result)
        return result

    def _loss(self, func: Any, args: Arguments, kwargs: dict[str, Any]) -> None:
        output, target = args[:2]
        passes = self._observer.passes
        current = self._observer.current or passes.latest
        if current and func.__name__ in CLASS_LOSSES and current.labels is None:
            current.labels = target
        if site := here():
            self._observer.watcher.tell("loss", Loss(func.__name__, output, target, site, current))
        if self._observer.current is None:
            passes.score(output)

    def _difference(self, func: Any, args: Arguments, kwargs: dict[str, Any]) -> None:
        if self._two_tensors(args):
            latest = self._observer.passes.latest
            if args[0].dim() != args[1].dim() and (site := here()):
                self._observer.watcher.tell("difference", Loss("-", args[0], args[1], site, latest))
            if latest and not latest.scored and self._may_be_an_error(latest, *args):
                self._comparison(func, args, kwargs)

    @staticmethod
    def _may_be_an_error(latest: Pass, first: Tensor, second: Tensor) -> bool:
        rows = latest.inputs.shape[:1] if latest.inputs is not None else None
        plain = not (latest.recorded or first.requires_grad or second.requires_grad)
        return bool(latest.site.held_out or (plain and first.shape[:1] == second.shape[:1] == rows))

    def _comparison(self, func: Any, args: Arguments, kwargs: dict[str, Any]) -> None:
        if self._two_tensors(args) and self._observer.current is None:
            self._observer.passes.score()

    @staticmethod
    def _two_tensors(args: Arguments) -> bool:
        return len(args) == 2 and all(isinstance(arg, Tensor) and arg.dim() for arg in args)

    def _dropout(self, func: Any, args: Arguments, kwargs: dict[str, Any]) -> None:
        current = self._observer.current
        if not current or not kwargs.get("training") or not kwargs.get("p") or current.noisy_layer:
            return
        place = here().place
        if current.training_mode:
            current.model.functional_dropout, current.noisy_layer = True, "Dropout"
        elif "True" not in linecache.getline(*place):  # `training=True` is meant
            current.stray_dropout = place

    def _backward(self, func: Any, args: Arguments, kwargs: dict[str, Any]) -> None:
        loss = args[0][0] if isinstance(args[0], tuple | list) else args[0]
        if isinstance(loss, Tensor) and loss.requires_grad:
            self._observer.backward(loss)

    def _reshape(self, func: Any, args: Arguments, kwargs: dict[str, Any]) -> None:
        current = self._observer.current
        if current and len(args) > 1 and id(args[0]) == id(current.inputs):
            shape = tuple(args[1]) if isinstance(args[1], tuple | list) else args[1:]
            self._observer.watcher.tell("reshape", Reshape(tuple(args[0].shape), shape, here()))

    def _gradients(self, func: Any, args: Arguments, kwargs: dict[str, Any]) -> None:
        self._observer.watcher.trained = True

    def _clearing(self, func: Any, args: Arguments, kwargs: dict[str, Any]) -> None:
        if args[1] is None:
            self._observer.clearing()

    def _activation(self, result: Tensor) -> None:
        """Note the line in the graph, for a loss that finds this operation just before it."""
        if result.grad_fn is not None and (place := self._observer.layer_place()):
            result.grad_fn.metadata["scaffold_place"] = place  # type: ignore[index]
