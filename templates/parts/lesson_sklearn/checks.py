"""Checks and comparisons that the scikit-learn lessons share."""

import re
from collections import Counter

import numpy as np
from lesson_kit import mistake
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.preprocessing import MaxAbsScaler, MinMaxScaler, RobustScaler, StandardScaler

SCALERS = (StandardScaler, MinMaxScaler, MaxAbsScaler, RobustScaler)


def explain(line, error):
    assert not error.startswith("NotFittedError"), "not_fitted"
    assert "provide an instance" not in error and "is a class, not an inst" not in error, (
        "not_created"
    )
    assert "estimator instance instead of a class" not in error, "not_created"
    assert "All intermediate steps should be" not in error, "not_a_model"
    sizes = re.search(r"inconsistent numbers of samples: \[(\d+), (\d+)", error)
    assert not sizes, mistake("rows_differ", line=line, first=sizes[1], second=sizes[2])
    flat_table = re.search(r"Expected (2D array|a 2-dimensional)", error)
    assert not flat_table, mistake("table_expected", line=line)
    assert not re.search(r"not found in axis", error) or re.search("columns|axis", line), (
        "drops_rows"
    )
    assert not re.search(r"""["']target["']""", line) or "KeyError" not in error, "target_quoted"
    assert not re.search(r"(too many|not enough) values to unpack \(expected", error) or (
        "train" not in line and "X_" not in line
    ), "split_results"


def flat(values):
    return np.asarray(values, dtype=float).ravel()


def close(answer, expected, noise=1e-9):
    """The same numbers, perhaps rounded to two decimals or more."""
    answer, expected = flat(answer), flat(expected)
    return answer.shape == expected.shape and (
        np.allclose(answer, expected, rtol=1e-5, atol=noise)
        or any(np.allclose(answer, expected.round(n), rtol=0, atol=1e-12) for n in range(2, 9))
    )


def rms(differences):
    return np.sqrt(np.mean(np.square(differences)))


def explained(actual, predicted):
    return 1 - np.mean((flat(actual) - flat(predicted)) ** 2) / flat(actual).var()


def joined(first, second):
    """The rows of both, as the kind of table that the first is."""
    if hasattr(first, "iloc"):
        import pandas as pd

        return pd.concat([first, second])
    return np.concatenate([first, second])


def ranks(values):
    """Each value's place in its column. Scaling a column does not change it."""
    table = np.asarray(values, dtype=float).reshape(len(values), -1)
    return np.column_stack([np.unique(column, return_inverse=True)[1] for column in table.T])


def rows(*tables):
    return Counter(map(tuple, np.column_stack([ranks(table) for table in tables]).tolist()))


def is_scaled(values):
    table = np.asarray(values, dtype=float)
    standard = np.allclose(table.mean(0), 0) and np.allclose(table.std(0), 1, rtol=1 / len(table))
    return standard or (np.allclose(table.min(0), 0) and np.allclose(table.max(0), 1))


def check_unscaled(X_train, X_test):
    """When every extreme is a training row, an honest MinMaxScaler also fits all the rows."""
    assert is_scaled(X_train) or not is_scaled(np.vstack([X_train, X_test])), "scaled_before_split"


def check_parts(X, y, X_large, X_small, y_large, y_small):
    """The two sets hold every row once, and each row is still beside its own answer."""
    assert len(X_large) == len(y_large) and len(X_small) == len(y_small), "split_order"
    swapped = np.shape(X_large)[1:] != np.shape(X)[1:] == np.shape(y_large)[1:]
    assert not swapped, "split_arguments_swapped"
    assert np.shape(X_large)[1:] == np.shape(X_small)[1:] == np.shape(X)[1:], "split_order"
    assert len(X_large) + len(X_small) <= len(X), "split_overlap"
    both_X, both_y = np.concatenate([X_large, X_small]), np.concatenate([y_large, y_small])
    assert rows(both_X) == rows(X), "split_loses_rows"
    assert rows(both_X, both_y) == rows(X, y), "split_mismatch"
    assert 0 < len(X_small) < len(X_large), "split_sizes"


def check_share(part, whole, asked, low, high):
    right = int(low * len(whole)) <= len(part) <= high * len(whole) + 1
    share = len(part) / len(whole)
    assert right, mistake("split_share", expected=f"{asked:.0%}", actual=f"{share:.0%}")


def check_about_a_fifth(subset, whole):
    check_share(subset, whole, 0.2, 0.15, 0.3)


def stages(model):
    """A pipeline's stages, or the model alone."""
    if not hasattr(model, "steps"):
        return [model]
    return [stage for _, step in model.steps for stage in stages(step)]


def check_created(model):
    assert not any(isinstance(stage, type) for stage in [model, *stages(model)]), "not_created"
    assert hasattr(model, "fit") and hasattr(model, "predict"), "not_a_model"


def check_fitted_on(model, X_train, X_test, y_train, y_test, part=None):
    """Fresh copies learn from each set of rows, to see which one predicts as `model` does.

    `part` is the training set less its validation rows, in a lesson that has them.
    """
    X_all, y_all = joined(X_train, X_test), joined(y_train, y_test)
    try:
        predicted = flat(model.predict(X_all))
    except NotFittedError:
        predicted = None
    assert predicted is not None, "not_fitted"

    def refitted(X, y):
        return flat(clone(model).fit(X, y).predict(X_all))

    honest, tolerance = refitted(X_train, y_train), 1e-4 * flat(y_all).std()
    if (distance := rms(predicted - honest)) > tolerance:
        tolerance += 4 * rms(refitted(X_train, y_train) - honest)  # an unseeded forest varies

        def learned_from(X, y):
            return rms(predicted - refitted(X, y)) <= min(tolerance, distance / 2)

        assert not learned_from(X_test, y_test), "fitted_on_test"
        assert not learned_from(X_all, y_all), "fitted_on_all"
        assert not (part and learned_from(*part)), "fitted_on_part"
        assert distance <= tolerance
    if isinstance(first := stages(model)[0], StandardScaler) and first.with_mean:
        # A linear model predicts the same whichever rows its scaler saw.
        assert close(first.mean_, np.asarray(X_train, dtype=float).mean(0)), "scaled_before_split"
