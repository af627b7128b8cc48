"""Loads the table, splits its rows, and turns them into tensors."""

from support.about import About
from support.runs import Run
from support.settings import Config
from support.table_file import load_table
from support.tables import describe_for_network
from support.torch import as_tensor

import torch
from torch.utils.data import Dataset, TensorDataset

from features import add_features, make_preprocessor


def load_data(config: Config, run: Run) -> tuple[Dataset, Dataset, Dataset, About]:
    """The training, validation and test sets, and what predict.py must know about them."""
    table = load_table(config, run, add_features)  # read as config.toml describes it
    X, y = table.X, table.y
    # Three arrays of row numbers. Unlike train_test_split, this respects groups and time.
    train, validation, test = table.splitter.three_ways(
        len(y), config.validation_size, config.test_size
    )

    # The preprocessor learns its means and labels from the training rows alone.
    preprocessor = make_preprocessor(X.iloc[train])
    x_train = as_tensor(preprocessor.fit_transform(X.iloc[train], y.iloc[train]))
    x_validation = as_tensor(preprocessor.transform(X.iloc[validation]))
    x_test = as_tensor(preprocessor.transform(X.iloc[test]))

    about = describe_for_network(table, train, test, preprocessor, run)
    # A class becomes its number from 0. An amount is standardised: it gets a mean of 0 and a
    # standard deviation of 1, and the report and predict.py convert it back.
    targets = torch.from_numpy(about.encode(y))

    return (
        TensorDataset(x_train, targets[train]),
        TensorDataset(x_validation, targets[validation]),
        TensorDataset(x_test, targets[test]),
        about,
    )
