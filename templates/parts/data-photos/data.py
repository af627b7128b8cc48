"""Loads the photos, splits them, and prepares them for the backbone."""

import random
from dataclasses import replace

from support.about import About
from support.images.sets import Images, load_images, split_images
from support.photos import FrozenBackbone, describe_photos, with_view
from support.settings import Config
from support.torch import Training

import numpy as np
import torch
from PIL import Image, ImageOps
from torch import Tensor
from torch.utils.data import Dataset, Subset, TensorDataset


def make_square(photo: Image.Image, size: int) -> Image.Image:
    """Cut out the middle, so that nothing is stretched."""
    return ImageOps.fit(photo, (size, size))


def to_pixels(photo: Image.Image, size: int) -> Tensor:
    """A photo as the backbone takes it, in training and in predict.py."""
    pixels = torch.tensor(np.array(make_square(photo, size)))  # height, width, colour
    return pixels.permute(2, 0, 1)  # PyTorch wants the colour first


def vary(photo: Image.Image) -> Image.Image:
    """A random part of the photo, perhaps mirrored, so that memorising it does not pay."""
    side = round(min(photo.size) * random.uniform(0.7, 1.0))
    left = random.randint(0, photo.width - side)
    top = random.randint(0, photo.height - side)
    photo = photo.crop((left, top, left + side, top + side))
    if random.random() < 0.5:
        photo = ImageOps.mirror(photo)
    return photo


class Photos(Dataset):
    """Reads each photo only when it is needed, so that there can be more than fit in memory."""

    def __init__(self, images: Images, size: int, varied: bool = False) -> None:
        self.images = images
        self.targets = images.targets.tolist()  # each photo's class, as a number from 0
        self.size = size
        self.varied = varied

    def __len__(self) -> int:
        return len(self.targets)

    def __getitem__(self, row: int) -> tuple[Tensor, int]:
        photo = self.images.open(row, self.size)
        if self.varied:
            photo = vary(photo)
        return to_pixels(photo, self.size), self.targets[row]


def load_data(config: Config, run: Training) -> tuple[Dataset, Dataset, Dataset, About]:
    """The training, validation and test sets, and what predict.py must know about them."""
    # Versions of 32 pixels are enough to find copies, which must stay on one side of the split.
    images = load_images(config.path, 32, run, config.label_column, config.group_column)
    images = with_view(images, to_pixels)  # photos whose squares look the same are copies too
    train, validation, test = split_images(images, config, run)  # lists of row numbers
    about = describe_photos(images, to_pixels, config, run)

    photos = Photos(images, config.image_size)
    run.test_images = Subset(photos, test)  # the report shows those that the model gets wrong
    if config.fine_tune:
        varied = Photos(images, config.image_size, varied=True)
        return Subset(varied, train), Subset(photos, validation), Subset(photos, test), about

    # A frozen backbone gives the same features in every epoch, so once is enough.
    backbone = FrozenBackbone(config, run.device)
    dataset = TensorDataset(backbone.features_of(photos, images), torch.tensor(images.targets))
    about = replace(about, preprocessor=backbone)  # new photos go through it too
    return Subset(dataset, train), Subset(dataset, validation), Subset(dataset, test), about
