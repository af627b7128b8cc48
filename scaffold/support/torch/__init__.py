"""The bookkeeping around a PyTorch training loop."""

from .batches import Loader, as_tensor
from .devices import pick_device, speed_up
from .refit import Refit
from .replay import Replay
from .starting import start_run
from .training import Evaluation, Training

__all__ = [
    "Evaluation",
    "Loader",
    "Refit",
    "Replay",
    "Training",
    "as_tensor",
    "pick_device",
    "speed_up",
    "start_run",
]
