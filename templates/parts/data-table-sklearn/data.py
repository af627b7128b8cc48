"""Loads the table, and holds some of its rows out for the test."""

from support.runs import Run
from support.settings import Config
from support.table_file import load_table
from support.tables import Data, describe_table

from features import add_features


def load_data(config: Config, run: Run) -> Data:
    # The file is read as config.toml describes it. table.X has the features, table.y the target.
    table = load_table(config, run, add_features)

    train, test = table.train_test_split(config.test_size)  # row numbers, from 0
    about = describe_table(table, train, test, run)  # what predict.py must know of the columns
    return Data(table, train, test, about)
