"""Turns the table's columns into the matrix of numbers that a model needs."""

from support.tables import TextScores, most_labels

import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import OneHotEncoder, StandardScaler


def add_features(table: pd.DataFrame) -> pd.DataFrame:
    """Add computed columns here. They become features, in training and in predicting.

    The table has your column names, without the target. Compute each row from that row alone:
    a mean over the table would let the test rows leak into training.
    """
    # table["area per room"] = table["area"] / table["rooms"]
    return table


def make_preprocessor(X: pd.DataFrame) -> ColumnTransformer:
    """Fit it on training rows only: the means and labels that it learns are part of the model."""
    # By now every number is a float, every label a category, and prose a string.
    numbers = [name for name in X.columns if X[name].dtype == "float64"]
    categories = [name for name in X.columns if X[name].dtype == "category"]
    texts = [name for name in X.columns if X[name].dtype == "string"]

    # A missing value becomes the column's mean, and a further column marks where it was.
    # A column with no value at all is kept, so that the matrix always has the same columns.
    imputer = SimpleImputer(add_indicator=True, keep_empty_features=True)
    # Each label gets a column of 0 and 1. Past max_categories, the rarest labels share one.
    one_hot = OneHotEncoder(
        max_categories=most_labels(X[categories]),  # 100, or fewer if memory would run short
        handle_unknown="infrequent_if_exist",
        sparse_output=False,
        dtype="uint8",
    )
    # This is used only if the table has prose. TF-IDF counts a text's n-grams (words, or runs of
    # characters), and gives rare ones more weight. With sublinear_tf, each repeat counts for less.
    words_and_signs = TfidfVectorizer(
        token_pattern=r"\w+|\S", max_features=50_000, sublinear_tf=True
    )
    # Runs of 1 to 3 characters also work in scripts that put no spaces between words.
    characters = TfidfVectorizer(
        analyzer="char_wb", ngram_range=(1, 3), min_df=2, sublinear_tf=True
    )
    ngrams = make_union(words_and_signs, characters)
    return ColumnTransformer(
        [
            ("numbers", make_pipeline(imputer, StandardScaler()), numbers),
            ("categories", one_hot, categories),
            ("texts", TextScores(ngrams), texts),  # a linear model sums up each text's n-grams
        ]
    )
