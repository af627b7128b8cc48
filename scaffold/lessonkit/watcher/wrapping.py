"""The only place that changes a library, for calls that have no hook. `undo` puts all back."""

import functools
import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

from .dispatcher import Dispatcher


class Called(NamedTuple):
    name: str
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    result: Any
    failed: bool

    def argument(self, position: int, *names: str) -> Any:
        if position < len(self.args):
            return self.args[position]
        return next((self.kwargs[name] for name in names if name in self.kwargs), None)


Listener = Callable[[Called], object]


class Wrappers:
    """A listener hears of a call after it ends, unless another wrapped call made it."""

    def __init__(self, watcher: Dispatcher) -> None:
        self._watcher, self._inside = watcher, False
        self._originals: list[tuple[Any, str, Any]] = []

    def wrap(self, owner: Any, name: str, listener: Listener) -> None:
        """Wrap what a class or a module itself holds under `name`, if anything."""
        original = vars(owner).get(name)
        if isinstance(original, FunctionType):
            wrapper: Any = self._wrapper(original, name, listener)
            if isinstance(owner, ModuleType):
                wrapper.__module__ = owner.__name__  # where pickle will find this very object
        elif hasattr(original, "fn"):  # made by scikit-learn's `available_if`
            wrapper = Conditional(original, lambda method: self._wrapper(method, name, listener))
        else:
            return
        self._originals.append((owner, name, original))
        setattr(owner, name, wrapper)

    def undo(self) -> None:
        while self._originals:
            setattr(*self._originals.pop())

    def _wrapper(self, function: Callable[..., Any], name: str, listener: Listener) -> Any:
        bound_to = (function.__self__,) if hasattr(function, "__self__") else ()
        hear = functools.partial(self._hear, function, name, listener, bound_to)

        @functools.wraps(function)
        def wrapper(*args: Any, **kwargs: Any) -> Any:
            return hear(args, kwargs)

        return wrapper

    def _hear(
        self,
        function: Callable[..., Any],
        name: str,
        listener: Listener,
        bound_to: tuple[Any, ...],
        args: tuple[Any, ...],
        kwargs: dict[str, Any],
    ) -> Any:
        if self._inside or not self._watcher.awake():
            return function(*args, **kwargs)
        self._inside, result, failed = True, None, True
        try:
            result, failed = function(*args, **kwargs), False
            return result
        finally:
            self._inside = False
            self._watcher.guarded(listener, Called(name, bound_to + args, kwargs, result, failed))


class Conditional:
    """Wraps a method that only some objects have, as a pipeline has `predict`."""

    def __init__(self, descriptor: Any, wrap: Callable[[Any], Any]) -> None:
        self._descriptor, self._wrap = descriptor, wrap

    def __get__(self, instance: Any, owner: type | None = None) -> Any:
        return self._wrap(self._descriptor.__get__(instance, owner))


class AfterImport:
    """A finder for `sys.meta_path` that hands over each wanted module once it has run."""

    def __init__(self, wanted: Callable[[str], bool], then: Callable[[ModuleType], None]) -> None:
        self._wanted, self._then = wanted, then

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if not self._wanted(name):
            return None
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            spec = finder.find_spec(name, path, target)
            if spec is not None:
                if spec.loader is not None:
                    spec.loader = Loader(spec.loader, self._then)  # type: ignore[assignment]
                return spec
        return None


class Loader:
    def __init__(self, loader: Any, then: Callable[[ModuleType], None]) -> None:
        self._loader, self._then = loader, then

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: Any) -> None:
        module.__loader__ = module.__spec__.loader = self._loader
        self._loader.exec_module(module)
        self._then(module)
