"""Loads the 8x8 handwritten digits that come with scikit-learn, and splits them."""

from support.about import About
from support.predicting import Columns
from support.runs import Run
from support.settings import Config

import pandas as pd
import torch
from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import FunctionTransformer
from torch.utils.data import Dataset, TensorDataset


def load_data(config: Config, run: Run) -> tuple[Dataset, Dataset, Dataset, About]:
    """The training, validation and test sets, and what predict.py must know about them."""
    pixels, digits = load_digits(return_X_y=True, as_frame=True)
    images = to_images(pixels)
    targets = torch.tensor(digits.to_numpy()).long()

    # Split the rows' numbers twice. With `stratify`, each digit keeps its share in each set.
    rest, test = train_test_split(
        range(len(digits)), test_size=config.test_size, stratify=digits, random_state=config.seed
    )
    train, validation = train_test_split(
        rest, test_size=config.validation_size, stratify=digits[rest], random_state=config.seed
    )
    run.set_test_rows(test, pixels.iloc[test])  # for the report, and to try predict.py on them

    # predict.py reads these columns, and puts them through to_images as well.
    about = About(
        target="the digit",
        inputs=Columns(list(pixels.columns)),
        preprocessor=FunctionTransformer(to_images),
    )
    return (
        TensorDataset(images[train], targets[train]),
        TensorDataset(images[validation], targets[validation]),
        TensorDataset(images[test], targets[test]),
        about,
    )


def to_images(pixels: pd.DataFrame) -> torch.Tensor:
    """Each row of 64 pixels becomes an image with 1 channel, 8 high and 8 wide."""
    return torch.tensor(pixels.to_numpy(), dtype=torch.float32).reshape(-1, 1, 8, 8)
