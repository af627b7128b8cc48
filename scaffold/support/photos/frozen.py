"""Reads photos a few at a time, and puts them through a backbone that does not learn."""

import hashlib
import inspect
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import torch
from PIL import Image
from torch import Tensor, nn

from ..about import About
from ..core.files import checksum
from ..images.pictures import read_picture
from ..images.sets import ImageFiles, Images, cached_array
from ..runs import Run
from ..settings import Config
from ..torch.devices import pick_device
from .backbones import Backbone
from .hub import keep_backbone

ToPixels = Callable[[Image.Image, int], Tensor]

BATCH = 8  # a CPU is no faster with more, because they no longer fit in its cache
VIEW = 32  # the side of the small versions in which copies are looked for


@dataclass(frozen=True)
class PhotoFiles(ImageFiles):
    to_pixels: ToPixels

    def decode(self, files: list[Path]) -> Iterator[np.ndarray]:
        size = self.shape[-1]

        def pixels_of(row: int) -> Tensor:
            return self.to_pixels(read_picture(files[row], size, self.levels), size)

        return in_batches(pixels_of, len(files))


def with_view(images: Images, to_pixels: ToPixels) -> Images:
    """The images, along with a small version of what `to_pixels` lets the model see of each."""
    files = images.source.files

    def pixels_of(row: int) -> Tensor:
        return to_pixels(images.open(row, 2 * VIEW), VIEW).to(torch.uint8)

    recipe = Path(inspect.getfile(to_pixels)).read_bytes() + repr(images.source.levels).encode()
    shape = (len(files), *pixels_of(0).shape)
    view = cached_array("views", recipe, files, in_batches(pixels_of, len(files)), shape, np.uint8)
    return images._replace(other_views=(*images.other_views, view))


def describe_photos(images: Images, to_pixels: ToPixels, config: Config, run: Run) -> About:
    """What predict.py must know, with a copy of the backbone in the run's folder."""
    keep_backbone(config.backbone, run)
    shape = [3, config.image_size, config.image_size]
    inputs = PhotoFiles(shape, images.source.levels, to_pixels)
    return replace(images.about, inputs=inputs, training_checksum=checksum_of(images.source.files))


def checksum_of(files: list[Path]) -> str:
    """It follows the files' content and their order, so a folder that is moved keeps it."""
    each = (np.frombuffer(bytes.fromhex(checksum(file)), np.uint8) for file in files)
    sums = cached_array("checksums", b"", files, each, (len(files), 32), np.uint8)
    return hashlib.sha256(sums.tobytes()).hexdigest()


def in_batches(pixels_of: Callable[[int], Tensor], count: int) -> Iterator[np.ndarray]:
    """The photos in order. Several threads decode them."""
    with ThreadPoolExecutor(BATCH) as pool:
        for start in range(0, count, BATCH):
            rows = range(start, min(start + BATCH, count))
            yield torch.stack(list(pool.map(pixels_of, rows))).numpy()


class FrozenBackbone:
    """A preprocessor that turns photos into the backbone's features.

    It always computes in fp32, so that the test and predict.py agree on any machine.
    """

    def __init__(self, config: Config, device: torch.device | None = None) -> None:
        self.config, self.device = config, device or pick_device()
        # Convolutions run faster when the colours of a pixel are stored together.
        self.layout = torch.contiguous_format if self.device.type == "mps" else torch.channels_last
        network: Any = Backbone(config.backbone, config.image_size)
        self.network: nn.Module = network.to(self.device, memory_format=self.layout).eval()

    def __reduce__(self) -> tuple[type, tuple[Config]]:
        """The run's folder has the weights already, so a pickle needs only the settings."""
        return FrozenBackbone, (self.config,)

    @torch.no_grad()
    def transform(self, pixels: np.ndarray) -> np.ndarray:
        batch = torch.from_numpy(pixels).to(self.device, torch.float32, memory_format=self.layout)
        features: Tensor = self.network(batch)
        return features.cpu().numpy()

    def features_of(self, photos: Any, images: Images) -> Tensor:
        """A row for each photo of a Dataset. They are kept in data/, for the next run."""
        batches = map(self.transform, in_batches(lambda row: photos[row][0], len(photos)))
        first = next(batches)
        # Another backbone, size or device shows in the first features, and makes a new file.
        recipe = first.tobytes() + Path(inspect.getfile(type(photos))).read_bytes()
        shape, files = (len(photos), first.shape[1]), images.source.files
        array = cached_array("features", recipe, files, chain([first], batches), shape, np.float32)
        return torch.from_numpy(array)
