"""Makes any image model of the transformers library into one layer: photos in, features out."""

import os
from pathlib import Path

import torch
from PIL import Image
from safetensors import SafetensorError
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel
from transformers import AutoImageProcessor, AutoModel
from transformers.utils import logging

from ..core.errors import InputError
from .hub import find_folder

FAILURES = (AttributeError, ImportError, OSError, RuntimeError, TypeError, ValueError)
TOO_MUCH = "its image processor does more to a pixel than scale its colours"
BLACK, WHITE, ORANGE = (0, 0, 0), (255, 255, 255), (230, 120, 30)


class Backbone(nn.Module):
    """It takes a batch of colour photos, with pixels from 0 to 255."""

    def __init__(self, name: str, image_size: int) -> None:
        super().__init__()
        folder = find_folder(name)
        logging.set_verbosity_error()  # it would report the old head, which we leave out on purpose
        logging.disable_progress_bar()
        try:
            self.network, self.has_pooler = load_network(folder)
            self.scaling = load_scaling(folder, image_size)
            self.eval()
            with torch.no_grad():
                self.features = self(torch.zeros(1, 3, image_size, image_size)).shape[1]
        except (*FAILURES, SafetensorError) as error:
            reason = str(error).strip().partition("\n")[0].partition(". ")[0].rstrip(".")
            raise InputError(f"Cannot use the backbone in {folder}: {reason}.") from None

    def forward(self, photos: Tensor) -> Tensor:
        if self.training and photos.is_cuda:
            # There, the quicker forms of attention give gradients that differ from run to run.
            with sdpa_kernel(SDPBackend.MATH):
                output = self.network(pixel_values=self.scaling(photos))
        else:
            output = self.network(pixel_values=self.scaling(photos))
        if self.has_pooler:
            return output.pooler_output.flatten(1)
        return output.last_hidden_state[:, 0]  # a transformer's first token sums up the photo


def load_network(folder: Path) -> tuple[nn.Module, bool]:
    """The network, and whether it has a trained layer that pools its features."""
    # Otherwise transformers fetches code for some layers from the hub when it trains on a GPU.
    os.environ.setdefault("USE_HUB_KERNELS", "NO")
    network, report = AutoModel.from_pretrained(
        folder, output_loading_info=True, trust_remote_code=False
    )
    missing = set(report["missing_keys"])
    if any(not name.startswith("pooler.") for name in missing):
        raise ValueError(f"it has no weights for {min(missing)}")
    for name, weights in network.named_parameters():
        if name in missing or name.endswith("mask_token"):
            weights.requires_grad = False  # unused, and torchrun would wait for them
        # They are interpolated to the photo's size, and on CUDA that has no repeatable gradient.
        if name.endswith(("position_embeddings", "position_bias_table")):
            weights.requires_grad = False
    return network.float(), not missing


class Scaling(nn.Module):
    """Gives pixels the range and the order of colours that a network learned from."""

    def __init__(self, black: Tensor, white: Tensor, is_bgr: bool) -> None:
        super().__init__()
        self.offset = nn.Buffer(black, persistent=False)
        self.factor = nn.Buffer((white - black) / 255, persistent=False)
        self.is_bgr = is_bgr

    def forward(self, photos: Tensor) -> Tensor:
        if self.is_bgr:
            photos = photos.flip(1)
        return photos * self.factor + self.offset


def load_scaling(folder: Path, image_size: int) -> Scaling:
    """What the model's own image processor does to a pixel, found by showing it three colours.

    The processor itself would also resize, which data.py has done, and it cannot run on a batch
    that is on the GPU.
    """
    processor = AutoImageProcessor.from_pretrained(folder, trust_remote_code=False)

    def processed(colour: tuple[int, int, int]) -> Tensor:
        photo = Image.new("RGB", (image_size, image_size), colour)
        output = processor(photo, return_tensors="pt")
        if "pixel_values" not in output or output["pixel_values"].dim() != 4:
            raise ValueError(TOO_MUCH)
        pixels = output["pixel_values"]
        _, _, height, width = pixels.shape
        return pixels[0, :, height // 2, width // 2].float().view(1, 3, 1, 1)

    black, white, orange = map(processed, (BLACK, WHITE, ORANGE))
    for is_bgr in (False, True):
        scaling = Scaling(black, white, is_bgr)
        if torch.allclose(scaling(torch.tensor(ORANGE).view(1, 3, 1, 1)), orange, atol=1e-3):
            return scaling
    raise ValueError(TOO_MUCH)
