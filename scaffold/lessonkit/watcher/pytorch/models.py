"""What is known about a module that the user's code calls."""

import weakref
from collections import Counter

from torch import nn
from torch.optim import Optimizer

from .tensors import TensorSet, weights_of

DROPOUTS = (nn.Dropout, nn.Dropout1d, nn.Dropout2d, nn.Dropout3d, nn.AlphaDropout)
BATCH_NORMS = (nn.BatchNorm1d, nn.BatchNorm2d, nn.BatchNorm3d, nn.SyncBatchNorm)
CLOSE_LOOKS = 3


class Model:
    def __init__(self, module: nn.Module) -> None:
        self.module = weakref.ref(module)
        self.has_weights = next(module.parameters(), None) is not None
        self.first_layer: weakref.ref[nn.Module] | None = None
        """Where a pass starts if the user calls `model.forward(x)`, which no hook reports."""
        self.functional_dropout = False
        self.steps = 0
        layers = list(module.modules())
        self._attention = any(isinstance(layer, nn.MultiheadAttention) for layer in layers)
        dropouts = [layer for layer in layers if isinstance(layer, DROPOUTS) and layer.p > 0]
        norms = [m for m in layers if isinstance(m, BATCH_NORMS) and m.track_running_stats]
        self._noisy = [weakref.ref(layer) for layer in [*dropouts, *norms]]
        self._looks: Counter[tuple[bool, bool]] = Counter()
        self._optimizers: weakref.WeakSet[Optimizer] = weakref.WeakSet()

    def noisy_layer(self, training: bool | None = None) -> str | None:
        """The kind of a layer that acts otherwise in training, and is in the given mode."""
        module = self.module()
        if self.functional_dropout and module and training in (None, module.training):
            return "Dropout"
        for layer in (reference() for reference in self._noisy):
            if layer is not None and training in (None, layer.training):
                return "Dropout" if isinstance(layer, DROPOUTS) else "BatchNorm"
        return None

    def deserves_a_close_look(self, training: bool, recording: bool) -> bool:
        """Only the first passes of each kind are watched operation by operation."""
        if self._attention and not training:
            return False  # a function mode turns off attention's fast path, and so changes results
        self._looks[training, recording] += 1
        return self._looks[training, recording] <= CLOSE_LOOKS

    def is_updated_by(self, optimizer: Optimizer) -> bool:
        module = self.module()
        if optimizer not in self._optimizers and module is not None:
            held = TensorSet(weights_of(optimizer))
            if any(weights in held for weights in module.parameters()):
                self._optimizers.add(optimizer)
        return optimizer in self._optimizers
