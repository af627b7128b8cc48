"""Turns the table's columns into the matrix of numbers that a model needs."""

from support.tables import RegressionImputer, TextScores, most_labels

import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import MissingIndicator
from sklearn.pipeline import FeatureUnion, make_pipeline, make_union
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

    # A missing value is estimated from the row's other numbers. A column with no value at all is
    # kept, so that the matrix always has the same columns.
    imputer = RegressionImputer(keep_empty_features=True)
    # That a value is missing can be telling, so a further column of 0 and 1 marks where it was.
    # Fewer than five such rows would teach only their own quirks.
    often_missing = [name for name in numbers if X[name].isna().sum() >= 5]
    # Each label gets a column of 0 and 1. Past max_categories, the rarest labels share one.
    one_hot = OneHotEncoder(
        max_categories=most_labels(X[categories]),  # 100, or fewer if memory would run short
        handle_unknown="infrequent_if_exist",
        sparse_output=False,
        dtype="uint8",
    )
    return ColumnTransformer(
        [
            ("numbers", make_pipeline(imputer, StandardScaler()), numbers),
            ("missing", MissingIndicator(features="all"), often_missing),
            ("categories", one_hot, categories),
            # A linear model sums up each text's n-grams in a score, which any model can use.
            ("texts", TextScores(make_vectorizer()), texts),
        ]
    )


def make_vectorizer() -> FeatureUnion:
    """For prose. TF-IDF counts a text's n-grams (runs of words or of characters), and gives rare
    ones more weight. With sublinear_tf, each repeat counts for less."""
    # Thai, Japanese and Chinese put no spaces between words, so each character counts as one.
    word_or_sign = r"[^\W\u0e00-\u0eff\u3040-\u9fff]+|\S"
    words = TfidfVectorizer(
        token_pattern=word_or_sign, ngram_range=(1, 2), max_features=100_000, sublinear_tf=True
    )
    # Runs of characters still match where a word is misspelt, or has another ending.
    characters = TfidfVectorizer(
        analyzer="char_wb", ngram_range=(1, 4), min_df=2, max_features=100_000, sublinear_tf=True
    )
    return make_union(words, characters)
