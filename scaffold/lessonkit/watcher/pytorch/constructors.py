"""Notes where layers, optimizers, schedulers and loaders are made."""

import weakref
from typing import Any

from torch import nn
from torch.optim import Optimizer, lr_scheduler
from torch.utils.data import DataLoader

from ..dispatcher import Dispatcher
from ..sites import Place, Site, here, user_frames
from ..wrapping import Called, Wrappers
from .events import Layer, Made, Scheduled

ACTIVATIONS = (nn.Softmax, nn.Sigmoid, nn.ReLU)


class Constructors:
    def __init__(self, watcher: Dispatcher) -> None:
        self.optimizers: weakref.WeakKeyDictionary[Optimizer, Site] = weakref.WeakKeyDictionary()
        self.listed: weakref.WeakKeyDictionary[nn.Module, Place] = weakref.WeakKeyDictionary()
        """The line of each activation in a Sequential."""
        self.loader: Place | None = None
        """Where the loader that a loop last started on was made."""
        self._loaders: weakref.WeakKeyDictionary[Any, Place] = weakref.WeakKeyDictionary()
        self._tell = watcher.tell
        # PyTorch has hooks for layers, but none for these.
        self._wrappers = Wrappers(watcher)
        self._wrappers.wrap(Optimizer, "__init__", self._optimizer)
        for method in ("__init__", "__iter__"):
            self._wrappers.wrap(DataLoader, method, self._loader)
        for name in lr_scheduler.__all__:
            for method in ("__init__", "step"):
                self._wrappers.wrap(getattr(lr_scheduler, name), method, self._scheduler)

    def undo(self) -> None:
        self._wrappers.undo()

    def parameter(self, layer: nn.Module, name: str, weights: Any) -> None:
        if name == "weight" and (site := here()):
            methods = (f for f in user_frames() if f.f_code.co_varnames[:1] == ("self",))
            owners = (frame.f_locals.get("self") for frame in methods)
            owner = next((o for o in owners if isinstance(o, nn.Module) and o is not layer), None)
            in_forward = any(call.code.co_name == "forward" for call in site)
            self._tell("layer", Layer(layer, owner, site, in_forward))

    def child(self, parent: nn.Module, name: str, layer: Any) -> None:
        if (
            isinstance(parent, nn.Sequential)
            and isinstance(layer, ACTIVATIONS)
            and (site := here())
        ):
            listed = site[0].syntax.args if site[0].syntax else []
            known = name.isdecimal() and int(name) < len(listed)
            line = listed[int(name)].lineno if known else site.place.line
            self.listed.setdefault(layer, Place(site.place.file, line))

    def _optimizer(self, called: Called) -> None:
        if site := here():
            if not called.failed:
                self.optimizers[called.args[0]] = site
            self._tell("optimizer", Made(called.args[0], site))

    def _scheduler(self, called: Called) -> None:
        if not called.failed and (site := here()):
            event = "schedule" if called.name == "step" else "scheduler"
            self._tell(event, Scheduled(called.args[0], site))

    def _loader(self, called: Called) -> None:
        if called.name == "__iter__":
            self.loader = self._loaders.get(called.args[0])
        elif site := here():
            self._loaders[called.args[0]] = site.place
