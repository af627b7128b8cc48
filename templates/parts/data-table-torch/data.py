"""Loads the table, splits its rows, and turns them into tensors."""

from support.about import About
from support.runs import Run
from support.settings import Config
from support.table_file import load_table
from support.tables import describe_for_network
from support.torch import as_tensor

import numpy as np
import torch
from torch.utils.data import Dataset, TensorDataset

from features import add_features, make_preprocessor


def load_data(config: Config, run: Run) -> tuple[Dataset, Dataset, Dataset, About]:
    """The training, validation and test sets, and what predict.py must know about them."""
    # The file is read as config.toml describes it. table.X has the features, table.y the target.
    table = load_table(config, run, add_features)
    # Three arrays of row numbers. Unlike train_test_split, this respects groups and time.
    train, validation, test = table.splitter.three_ways(
        len(table.y), config.validation_size, config.test_size
    )
    if run.refitting:  # the test is over, and the network for predict.py learns from all rows
        train = np.concatenate([train, validation, test])

    # The preprocessor learns its means and labels from the training rows alone.
    X_train, y_train = table.take(train)
    preprocessor = make_preprocessor(X_train)
    x_train = as_tensor(preprocessor.fit_transform(X_train, y_train))
    x_validation = as_tensor(preprocessor.transform(table.X.iloc[validation]))
    x_test = as_tensor(preprocessor.transform(table.X.iloc[test]))

    # In `targets`, a class is its number from 0. An amount is standardised: it has a mean of 0 and
    # a standard deviation of 1, and the report and predict.py convert it back.
    about, targets = describe_for_network(table, train, test, preprocessor, run)
    return (
        TensorDataset(x_train, torch.tensor(targets[train])),
        TensorDataset(x_validation, torch.tensor(targets[validation])),
        TensorDataset(x_test, torch.tensor(targets[test])),
        about,
    )
