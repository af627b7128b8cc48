"""Finds rows that copy each other, so that a split can keep them on one side.

A row in training with its copy in the test would reward memorising. Copies are judged by the
features, because a column that the model never sees cannot help it to tell two rows apart.
"""

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import normalize

from .features import MISSING

BY_CHANCE = 0.2  # a row that chance would draw this many times over may well come twice
LARGEST_SHARE = 0.05  # a row that is more common will come in new data too, so both sides get it
FEW_VALUES = 20
SIMILARITY = 0.8  # the cosine of two texts' weighted words, from which they are near copies
ROUNDS = 20
# A word, or one character of a script that puts no spaces between words.
WORD = r"[^\W\u0e00-\u0eff\u3040-\u9fff]+|\w"


def find_copies(
    frame: pd.DataFrame, X: pd.DataFrame, y: pd.Series, in_time: bool = False
) -> np.ndarray | None:
    """A number for each row, which its copies share. None if there are no copies.

    `frame` has all the file's columns, which may prove a copy where the features `X` are few.
    """
    features = telling_codes(X)
    # Rows that agree in all these are copies even if a label, such as that of an export, differs.
    varied = [codes for codes in features if codes.max() >= FEW_VALUES]
    groupings = [
        unlikely_repeats(each) for each in (telling_codes(frame), features, varied) if each
    ]
    for name in X.columns:
        if X[name].dtype == "string":
            groupings += [pd.factorize(X[name])[0], near_copies(X[name])]
    copies = merged([with_one_target(groups, y, in_time) for groups in groupings], len(X))
    return copies if copies.max() < len(X) - 1 else None


def telling_codes(table: pd.DataFrame) -> list[np.ndarray]:
    """Each column's values as codes. One that never repeats is an ID, or else a measurement."""
    columns = [(pd.factorize(each, use_na_sentinel=False)[0], each) for _, each in table.items()]
    return [codes for codes, each in columns if codes.max() < len(table) - 1 or has_fractions(each)]


def has_fractions(values: pd.Series) -> bool:
    return pd.api.types.is_float_dtype(values) and bool((values % 1 > 0).any())


def unlikely_repeats(columns: list[np.ndarray]) -> np.ndarray:
    """Group equal rows, but not those whose values are so common that chance explains them."""
    hashes = pd.util.hash_pandas_object(pd.DataFrame(dict(enumerate(columns))), index=False)
    groups = pd.factorize(hashes)[0]
    firsts = np.flatnonzero(~hashes.duplicated())
    expected = np.full(len(firsts), float(len(firsts)))
    for codes in columns:
        expected *= np.bincount(codes[firsts])[codes[firsts]] / len(firsts)
    return set_apart(groups, expected[groups] >= BY_CHANCE)


def with_one_target(groups: np.ndarray, y: pd.Series, in_time: bool) -> np.ndarray:
    """Equal rows with different targets are separate cases, and memorising does not answer them.

    In time, such rows follow a customer or the like. Then so do those whose target has not changed.
    """
    targets = pd.factorize(y)[0]
    one_of_them = np.zeros(groups.max() + 1, int)
    one_of_them[groups] = targets
    is_mixed = np.bincount(groups, weights=targets != one_of_them[groups]) > 0
    if in_time and is_mixed.sum() > 0.01 * np.sum(np.bincount(groups) > 1):
        return np.arange(len(y))
    is_common = np.bincount(groups) > max(5, LARGEST_SHARE * len(y))
    return set_apart(groups, (is_mixed | is_common)[groups])


def set_apart(groups: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """Each chosen row becomes a group of its own."""
    return np.where(chosen, groups.max() + 1 + np.arange(len(groups)), groups)


def near_copies(texts: pd.Series) -> np.ndarray:
    """Group texts that share nearly all their words, without comparing every pair.

    This is MinHash. Each round draws two words from each text in such a way that similar texts
    tend to draw the same two, and compares only texts that did.
    """
    codes, distinct = pd.factorize(texts)
    counter = CountVectorizer(token_pattern=WORD, binary=True)
    words = counter.fit_transform([*distinct, MISSING])[:-1]  # so that there is always a word
    # A rare word says more, but one that no other text has, such as a serial number, says little.
    texts_with = np.bincount(words.indices, minlength=words.shape[1])
    weights = 1 + np.log(len(distinct) / texts_with.clip(min=1)) * (texts_with > 1)
    vectors = normalize(words.multiply(weights).tocsr())
    filled = np.flatnonzero(np.diff(vectors.indptr))
    random = np.random.default_rng(0)
    pairs = [np.zeros((2, 0), int)]
    for _ in range(ROUNDS if len(filled) else 0):
        lots = random.exponential(size=(2, len(weights))) / weights
        drawn = np.minimum.reduceat(lots[:, vectors.indices], vectors.indptr[filled], axis=1)
        order = np.lexsort(drawn)
        alike = np.flatnonzero((np.diff(drawn[:, order]) == 0).all(axis=0))
        pair = filled[order[[alike, alike + 1]]]
        cosines = np.ravel(vectors[pair[0]].multiply(vectors[pair[1]]).sum(axis=1))
        pairs.append(pair[:, cosines >= SIMILARITY])
    return np.asarray(linked(np.hstack(pairs), len(distinct))[codes])


def merged(groupings: list[np.ndarray], rows: int) -> np.ndarray:
    """Rows that share a group in any of the groupings share one in the result."""
    pairs = [np.zeros((2, 0), int)]
    for groups in groupings:
        codes = pd.factorize(groups, use_na_sentinel=False)[0]
        one_member = np.zeros(rows, int)
        one_member[codes] = np.arange(rows)
        pairs.append(np.array([np.arange(rows), one_member[codes]]))
    return linked(np.hstack(pairs), rows)


def linked(pairs: np.ndarray, count: int) -> np.ndarray:
    """A number from 0 for each item, which it shares with all that a chain of pairs leads to."""
    links = coo_array((np.ones(pairs.shape[1]), tuple(pairs)), shape=(count, count))
    return np.asarray(connected_components(links, directed=False)[1])
