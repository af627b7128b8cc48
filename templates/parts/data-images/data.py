"""Loads the images, and splits them."""

from support.about import About
from support.images.sets import load_images, split_images
from support.runs import Run
from support.settings import Config

import torch
from torch.utils.data import Dataset, Subset, TensorDataset


def load_data(config: Config, run: Run) -> tuple[Dataset, Dataset, Dataset, About]:
    """The training, validation and test sets, and what predict.py must know about them."""
    images = load_images(
        config.path, config.image_size, run, config.label_column, config.group_column
    )
    train, validation, test = split_images(images, config, run)  # lists of row numbers

    pixels = torch.from_numpy(images.pixels)  # images, channels, height, width; from 0 to 255
    targets = torch.tensor(images.targets)  # each image's class, as a number from 0
    dataset = TensorDataset(pixels, targets)
    about = images.about  # the classes, and how predict.py reads new images
    return Subset(dataset, train), Subset(dataset, validation), Subset(dataset, test), about
