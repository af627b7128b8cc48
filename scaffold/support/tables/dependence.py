"""Measures whether rows depend on each other, as the rows of one person or one place do.

If they do, a model scores better on a group that it has met than on a new one. Only you know which
of the two it will be asked about, so the summary gives both figures.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

from ..answers import Answers, measure, measure_all
from ..report.summary import shown, skill, title_of
from ..runs import Run
from ..splits import Rows, Split, Splitter
from .estimators import answers_of, joined, squared_error
from .table import Data

PROBE_ROWS = 2000  # a small forest looks for dependence in this many rows
MODEL_ROWS = 20_000  # the real model then measures it in this many
FOLDS = 4
FEWEST_GROUPS = 10
RUNS = 20  # of neighbouring rows
NOTICEABLE, SERIOUS = 0.03, 0.25  # of the way from the baseline to a perfect score
GROWTH = 1.5  # of the squared error, from a known group to a new one
NEIGHBOURS = "neighbouring rows"


class Finding(NamedTuple):
    by: str
    groups: np.ndarray
    known: Answers  # the forest's, for rows of a group that it has met
    new: Answers
    drop: float  # in the share of the variance that is explained


def measure_dependence(
    run: Run, data: Data, model: Any = None, test: Answers | None = None
) -> None:
    """Given the chosen model and its test answers, the figures are its own, not the forest's."""
    if not run.writes or len(data.test) == 0 or len(data.train) < 50:
        return
    finding = strongest_dependence(run, data)
    if finding is None:
        return
    known, new = finding.known, finding.new
    by_group = run.split == "group"  # the test figure is then the one for a new group
    if model is not None and test is not None:
        rows = sample(data.train, finding.groups, MODEL_ROWS)
        folds = make_folds(data, rows, None if by_group else finding.groups)
        other = cross_predict(run, model, data.table.X, data, folds)
        if other is not None:
            known, new = (other, test) if by_group else (test, other)
    met, unmet = (skill(run.metric, side, side.baseline(side.actual)) for side in (known, new))
    drop = met - unmet
    if not drop > NOTICEABLE:
        return
    figures = measure_all(run.metrics, known if by_group else new)
    scorer = "the chosen model" if model is not None else "a small forest"
    run.other_splits.append({"by": "random" if by_group else finding.by, **figures})
    run.other_splits[-1]["measured_with"] = scorer

    first, second = (shown(measure(run.metric, answers)) for answers in (known, new))
    if finding.by == NEIGHBOURS:
        sentence = f"{first} for a row whose neighbours are in the data, {second} for a new stretch"
        opening = "Rows that stand together in the file are alike, as one person's or one day's are"
    else:
        sentence = f"{first} for a {finding.by} in the data, {second} for a new one"
        opening = f"The rows of one {finding.by} are alike"
    message = f"{opening}. For {scorer}, {title_of(run.metric)} is {sentence}."
    if drop > SERIOUS and not by_group:
        run.warn("dependent_rows", message)
    else:
        run.remarks.append(message)


def strongest_dependence(run: Run, data: Data) -> Finding | None:
    # A date's month and weekday would only distract the forest from which rows resemble which.
    X = plain_numbers(
        data.table.X[[name for name in data.table.X.columns if name in data.table.features.roles]]
    )
    if X.empty:
        return None
    kind = RandomForestClassifier if run.about.classes else RandomForestRegressor
    forest = kind(n_estimators=20, max_features=min(X.shape[1], 6), random_state=0)
    findings, controls = [], {}
    for by, groups in possible_groups(run, data):
        rows = sample(data.train, groups, PROBE_ROWS)
        key = rows.tobytes()
        if key not in controls:
            controls[key] = cross_predict(run, forest, X, data, make_folds(data, rows, None))
        known = controls[key]
        if known is None:
            continue
        variance = squared_error(known.baseline(known.actual))
        if squared_error(known) >= variance:  # there is nothing to lose
            continue
        new = cross_predict(run, forest, X, data, make_folds(data, rows, groups))
        if new is None:
            continue
        drop = (squared_error(new) - squared_error(known)) / variance
        if squared_error(new) > GROWTH * squared_error(known) and drop > NOTICEABLE:
            findings.append(Finding(by, groups, known, new, drop))
    # A column says more than "neighbours" does, so it wins unless it explains far less.
    return max(findings, key=lambda f: f.drop / (2 if f.by == NEIGHBOURS else 1), default=None)


def possible_groups(run: Run, data: Data) -> Iterator[tuple[str, np.ndarray]]:
    """The split's own groups; or the three likeliest columns, and runs of neighbouring rows."""
    table = data.table
    if run.split == "group" and table.splitter.groups is not None:
        yield " and ".join(data.table.split_columns), table.splitter.groups
        return
    y = table.y
    y = (y == y.iloc[data.train].mode()[0]).astype(float) if run.about.classes else y
    rows = data.train[:MODEL_ROWS]
    numbers = table.X.select_dtypes("number").iloc[rows, :100]
    found, shares = {}, {}
    for name in table.frame.columns[:200]:
        values = table.frame[name]
        if name in table.split_columns or table.features.roles.get(name) == "text":
            continue
        if (groups := groups_in(values, data.train)) is None:
            continue
        # A subject's own level may show only beside the other columns, such as its age.
        targets = [
            y.iloc[rows],
            unexplained(y.iloc[rows], numbers.drop(columns=name, errors="ignore")),
        ]
        is_number = pd.api.types.is_numeric_dtype(values)
        targets = [each for each in targets if not (is_number and is_smooth(groups[rows], each))]
        if targets:
            by = f"{name} prefix" if is_id(values) else name
            found[by], shares[by] = (
                groups,
                max(share_between(groups[rows], each) for each in targets),
            )
    for name in sorted(shares, key=lambda name: -round(shares[name], 2))[:3]:
        if shares[name] > 0.1:
            yield name, found[name]

    if run.split != "random":
        return
    # Tables are often sorted by class, so the runs are taken within each class.
    classes = pd.factorize(table.y)[0] if run.about.classes else np.zeros(len(y))
    if not is_sorted(data.table.X.select_dtypes("number").assign(**{"(target)": y}), classes):
        place = pd.Series(np.arange(len(y))).groupby(classes).rank(pct=True).to_numpy()
        yield NEIGHBOURS, classes * (RUNS + 1) + np.ceil(place * RUNS)


def is_sorted(numbers: pd.DataFrame, classes: np.ndarray) -> bool:
    """In a table that is sorted by a quantity, neighbours are alike for that reason alone."""
    step = max(1, len(numbers) // 5000)
    numbers = numbers.iloc[::step]
    steps = numbers.groupby(classes[::step]).diff()
    up, down = (steps > 0).sum(), (steps < 0).sum()
    one_way = (up + down >= FEWEST_GROUPS) & ((up <= 0.02 * down) | (down <= 0.02 * up))
    return bool(one_way.any())


def groups_in(values: pd.Series, rows: Rows) -> np.ndarray | None:
    """A number for each row's group, if the column can be read as naming groups."""
    head = values.iloc[:20_000]
    is_number = pd.api.types.is_numeric_dtype(values)
    if (is_number and (head % 1 > 0).any()) or head.isna().mean() > 0.5:
        return None
    if is_id(values):  # rec_S07_1 and rec_S07_2 may be one person
        values = values.str.replace(r"[\W_][^\W_]*$", "", regex=True)
    codes = pd.factorize(values, sort=is_number, use_na_sentinel=False)[0]
    sizes = np.bincount(codes[rows])
    if (sizes > 1).sum() < FEWEST_GROUPS or sizes[sizes > 1].sum() < len(rows) / 2:
        return None
    if sizes.max() > len(rows) / 3:
        return None
    return codes


def is_smooth(groups: np.ndarray, y: pd.Series) -> bool:
    """An age or an hour is a quantity, and no name: values next to each other behave alike."""
    means = y.groupby(groups).mean().to_numpy()
    return bool(np.mean(np.diff(means) ** 2) <= means.var())


def unexplained(y: pd.Series, numbers: pd.DataFrame) -> pd.Series:
    """The residuals of a linear model, which is fitted to a sample of the rows."""
    x = np.column_stack([np.ones(len(y)), ((numbers - numbers.mean()) / numbers.std()).fillna(0)])
    some = slice(None, None, 1 + len(y) // PROBE_ROWS)
    weights = np.linalg.lstsq(x[some], y.iloc[some], rcond=None)[0]
    return pd.Series(y - x @ weights)


def is_id(values: pd.Series) -> bool:
    return values.dtype == object and values.iloc[:20_000].is_unique


def share_between(groups: np.ndarray, y: pd.Series) -> float:
    """The share of the target's variance that lies between the groups, less what chance gives."""
    within = ((y - y.groupby(groups).transform("mean")) ** 2).sum()
    return float(1 - within / (len(y) - len(pd.unique(groups))) / (y.var() or 1))


def sample(rows: Rows, groups: np.ndarray, most: int) -> Rows:
    """About `most` rows, with enough of each chosen group for its likeness to show."""
    if len(rows) <= most:
        return rows
    codes = pd.factorize(groups[rows])[0]
    count = codes.max() + 1
    early = pd.Series(codes).groupby(codes).cumcount().to_numpy() < max(20, most // count)
    turn = np.random.default_rng(0).permutation(count)[codes[early]]
    return np.sort(rows[early][np.argsort(turn, kind="stable")[:most]])


def make_folds(data: Data, rows: Rows, groups: np.ndarray | None) -> list[Split]:
    """Whole groups are held out, or with None single rows. In time, only the latest are scored."""
    usual = data.table.splitter
    groups = data.table.copies if groups is None else groups
    folds = Splitter(usual.seed, usual.classes, groups).folds(rows, FOLDS)
    if usual.times is None:
        return folds
    late = rows[usual.line_up(rows) < 0.25]
    folds = [(np.setdiff1d(kept, late), np.intersect1d(held, late)) for kept, held in folds]
    return [(kept, held) for kept, held in folds if len(held) and usual.can_learn_from(kept)]


def cross_predict(
    run: Run, model: Any, X: pd.DataFrame, data: Data, folds: list[Split]
) -> Answers | None:
    answers, y = [], data.table.y
    for kept, held in folds:
        if len(kept) > 1:
            fitted = clone(model).fit(X.iloc[kept], y.iloc[kept])
            answers.append(answers_of(run, fitted, X.iloc[held], y.iloc[held]))
    return joined(answers) if answers else None


def plain_numbers(X: pd.DataFrame) -> pd.DataFrame:
    """Enough for a forest: each label is a code, and a missing value lies below all others."""
    numbers = X.select_dtypes("number").iloc[:, :100].clip(-1e30, 1e30)
    columns = dict(numbers.fillna(numbers.min().fillna(0) - 1).astype("float32").items())
    for name in X.select_dtypes("category").columns[:100]:
        columns[name] = X[name].cat.codes
    return pd.DataFrame(columns)
