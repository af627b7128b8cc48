"""A table's features and split, and the checks that keep its score honest."""

from .features import most_labels
from .imputing import RegressionImputer
from .review import describe_for_network, describe_table
from .table import Data, Table, make_table
from .text import TextScores

__all__ = [
    "Data",
    "RegressionImputer",
    "Table",
    "TextScores",
    "describe_for_network",
    "describe_table",
    "make_table",
    "most_labels",
]
