"""Makes any image model of the transformers library into one layer: photos in, features out."""

import json
from pathlib import Path

import torch
from safetensors import SafetensorError
from torch import Tensor, nn
from transformers import AutoModel
from transformers.utils import logging

from ..core.errors import InputError
from .hub import find_folder


class Backbone(nn.Module):
    """It takes a batch of colour photos, with pixels from 0 to 255."""

    def __init__(self, name: str, image_size: int) -> None:
        super().__init__()
        folder = find_folder(name)
        logging.set_verbosity_error()  # it would report the old head, which we leave out on purpose
        logging.disable_progress_bar()
        try:
            self.load(folder)
            self.eval()
            with torch.no_grad():
                self.features = self(torch.zeros(1, 3, image_size, image_size)).shape[1]
        except (OSError, ValueError, TypeError, AttributeError, RuntimeError, SafetensorError) as e:
            reason = str(e).strip().splitlines()[0].rstrip(".")
            raise InputError(f"Cannot use the backbone in {folder}: {reason}.") from None

    def load(self, folder: Path) -> None:
        self.network, report = AutoModel.from_pretrained(
            folder, output_loading_info=True, trust_remote_code=False
        )
        self.network.float()
        missing = set(report["missing_keys"])
        if any(not name.startswith("pooler.") for name in missing):
            raise ValueError(f"it has no weights for {min(missing)}")
        self.has_pooler = not missing
        for name, weights in self.network.named_parameters():
            if name in missing or name.endswith("mask_token"):
                weights.requires_grad = False  # unused, and torchrun would wait for them

        # Photos must be scaled as those were that it learned from.
        preparation = json.loads((folder / "preprocessor_config.json").read_bytes())
        mean = torch.tensor(preparation.get("image_mean", 0.0)).view(-1, 1, 1)
        std = torch.tensor(preparation.get("image_std", 1.0)).view(-1, 1, 1)
        self.mean = nn.Buffer(mean, persistent=False)
        self.std = nn.Buffer(std, persistent=False)

    def forward(self, photos: Tensor) -> Tensor:
        output = self.network(pixel_values=(photos / 255 - self.mean) / self.std)
        if self.has_pooler:
            return output.pooler_output.flatten(1)
        return output.last_hidden_state[:, 0]  # a transformer's first token sums up the photo
