"""Loads the tumour data that comes with scikit-learn, and holds rows out for the test."""

from support.runs import Run
from support.settings import Config
from support.tables import Data, describe_table, make_table

from sklearn.datasets import load_breast_cancer

from features import add_features


def load_data(config: Config, run: Run) -> Data:
    X, y = load_breast_cancer(return_X_y=True, as_frame=True)
    diagnosis = y.map({0: "malignant", 1: "benign"}).rename("diagnosis")
    table = make_table(X, diagnosis, add_features, "classification", config.seed)

    train, test = table.train_test_split(config.test_size)  # row numbers, from 0
    about = describe_table(table, train, test, run)  # what predict.py must know of the columns
    return Data(table, train, test, about)
