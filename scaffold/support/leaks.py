"""Measures two causes of a misleading score: columns that give the target away, and outliers."""

import numpy as np
import pandas as pd

NEAR_COPY = 0.98  # the share of the target's variance that one column or a plain sum explains
FORMULA = 0.999  # the same for a weighted sum of several
MOST_COLUMNS = 60  # only those that go most closely with the target are tried
FEWEST_ROWS = 20
MOST_LABELS = 12  # more are people or places, and it is no leak that those differ


def give_aways(X: pd.DataFrame, y: pd.Series) -> list[list[str]]:
    """Each item is one column that all but copies the target, or several that add up to it."""
    if len(y) < FEWEST_ROWS or y.nunique() < 2:
        return []
    is_amount = pd.api.types.is_float_dtype(y)
    target = y if is_amount else pd.Series(pd.factorize(y)[0], index=y.index)
    numbers = X.select_dtypes("number")
    numbers = numbers.loc[:, numbers.nunique() > 1]
    closeness = numbers.corrwith(target).fillna(0) ** 2
    numbers = numbers[closeness.nlargest(MOST_COLUMNS).index]

    found = []
    for name in [*numbers.columns, *X.select_dtypes("category").columns[:MOST_COLUMNS]]:
        are_labels = name not in numbers
        x = X[name].cat.codes if are_labels else X[name]
        if is_near_copy(x.to_numpy(), target.to_numpy(), are_labels, is_amount):
            found.append([name])
    if is_amount:
        terms = terms_of_sum(numbers, y)
        if len(terms) > 1:
            return [*(item for item in found if item[0] not in terms), terms]
    return found


def is_near_copy(x: np.ndarray, y: np.ndarray, are_labels: bool, is_amount: bool) -> bool:
    """Whether the column x gives the target y away. Labels and classes come as their codes."""
    pairs = pd.DataFrame({"x": x, "y": y}, dtype=float).dropna()
    pairs = pairs.sample(frac=1, random_state=0)  # or ties in x would keep a sorted table's order
    values, targets = pairs["x"].nunique(), pairs["y"].nunique()
    if len(pairs) < 10 or values < 2 or targets < 2:
        return False
    repeats = 4 * values <= len(pairs)
    if are_labels and (not repeats or values > max(MOST_LABELS, 0 if is_amount else 3 * targets)):
        return False
    explained = share_of_variance if is_amount else share_of_errors
    return explained(pairs, are_labels or (repeats and values <= 200)) >= NEAR_COPY


def share_of_variance(pairs: pd.DataFrame, by_value: bool) -> float:
    """What x explains of an amount y: by each value's mean, or else by a line or any curve."""
    x, y = pairs["x"], pairs["y"]
    if by_value:
        return float(1 - np.var(y - y.groupby(x).transform("mean")) / np.var(y))
    steps = np.diff(y.to_numpy()[np.argsort(x.to_numpy(), kind="stable")])
    by_curve = 1 - np.mean(steps**2) / 2 / np.var(y)  # neighbours in x then have the same y
    return float(max(x.corr(y) ** 2, x.rank().corr(y.rank()) ** 2, by_curve))


def share_of_errors(pairs: pd.DataFrame, by_value: bool) -> float:
    """The share of the baseline's errors on a class y that knowing x avoids."""
    if by_value:
        wrong = len(pairs) - pairs.groupby(["x", "y"]).size().groupby("x").max().sum()
    elif len(pairs) < 100:  # an honest predictor can separate a few rows too
        return 0
    else:  # sorted by a copy, the class changes only as often as it must
        wrong = (np.diff(pairs.sort_values("x")["y"]) != 0).sum() + 1 - pairs["y"].nunique()
    return float(1 - wrong / (len(pairs) - pairs["y"].value_counts().max()))


def terms_of_sum(numbers: pd.DataFrame, y: pd.Series) -> list[str]:
    """The fewest columns of which the target is a weighted sum, or none."""
    numbers = numbers.loc[:, numbers.isna().mean() < 0.2].iloc[:, : len(y) // 4].dropna()
    numbers = numbers.loc[:, numbers.nunique() > 1]
    y = y.loc[numbers.index]
    if numbers.empty or len(y) < 3 * numbers.shape[1] or y.nunique() < 2:
        return []
    x, wanted = (numbers - numbers.mean()) / numbers.std(), (y - y.mean()) / y.std()

    def unexplained(names: list[str]) -> float:
        weights = np.linalg.lstsq(x[names], wanted, rcond=None)[0]
        return float(np.mean((x[names] @ weights - wanted) ** 2))

    terms = list(numbers.columns)
    with_all = unexplained(terms)
    if with_all > 1 - NEAR_COPY:
        return []
    for name in reversed(numbers.columns):
        others = [term for term in terms if term != name]
        if others and unexplained(others) < 2 * with_all + 1e-9:
            terms = others
    weights = np.linalg.lstsq(x[terms], wanted, rcond=None)[0] * y.std() / numbers[terms].std()
    is_plain_sum = np.allclose(np.abs(weights), 1, atol=0.2)  # such as fare + tip + a small fee
    return terms if is_plain_sum or with_all <= 1 - FORMULA else []


def outliers(y: pd.Series) -> list[int]:
    """Up to three rows that lie far beyond all others, and outweigh them all in a squared error."""
    distance = (y - y.median()).abs()
    largest = distance.nlargest(4)
    if len(y) < FEWEST_ROWS:
        return []
    for count in (3, 2, 1):
        far, next_farthest = largest.iloc[:count], largest.iloc[count]
        stands_apart = far.min() > 5 * next_farthest > 0
        if stands_apart and (far**2).sum() > (distance**2).sum() / 2:
            return list(far.index)
    return []
