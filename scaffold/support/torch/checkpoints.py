"""Saves the state of a training, and refuses to continue one that would no longer be the same."""

from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from .. import PROJECT
from ..core.errors import InputError
from ..core.files import replacing
from ..core.sources import is_for_training, meaning_of
from ..predicting.saved_runs import FINISHED

CHECKPOINT = "checkpoint.pt"


def save(content: dict[str, Any], path: Path) -> None:
    # Given a path, torch.save would not say that the disk is full.
    with replacing(path) as temporary, temporary.open("wb") as file:
        torch.save(content, file)


def load(path: Path) -> dict[str, Any]:
    return torch.load(path, map_location="cpu", weights_only=True)


def pretrained_weights(model: nn.Module) -> dict[str, Tensor]:
    """Those of a pretrained backbone. A run in which it was frozen has saved only the head's."""
    weights: dict[str, Tensor] = {}
    for name, module in model.named_modules():
        if name and hasattr(module, "from_pretrained"):
            weights |= module.state_dict(prefix=f"{name}.")
    return weights


def find_unfinished(out: Path | None) -> Path:
    """The given run, or else the unfinished one that was started last."""
    if out is None:
        folders = [path.parent for path in PROJECT.glob(f"runs/*/{CHECKPOINT}")]
        folders = [folder for folder in folders if not (folder / FINISHED).exists()]
        if not folders:
            raise InputError("No run in runs/ is unfinished. To train one further: --start-from.")
        return max(folders, key=lambda folder: load(folder / CHECKPOINT)["started"])
    if (out / FINISHED).exists():
        raise InputError(f'{out} has finished. To train it further: --start-from "{out}"')
    if not (out / CHECKPOINT).is_file():
        raise InputError(f"{out} has no {CHECKPOINT} to resume from. Start a new run.")
    return out


def refuse_changes(then: dict[str, Any], now: dict[str, Any]) -> None:
    for name, value in then.items():
        if now.get(name) != value:
            raise InputError(f"Cannot resume: {name} has changed. Undo that, or start a new run.")


def refuse_edits(folder: Path, code: dict[str, bytes]) -> None:
    """Compare the project's code with the run's copy. Comments and layout do not count."""
    then, now = {}, {}
    for name, content in code.items():
        copy = folder / name
        if is_for_training(name) and copy.is_file() and copy.read_bytes() != content:
            then[name], now[name] = meaning_of(copy.read_bytes()), meaning_of(content)
    refuse_changes(then, now)
