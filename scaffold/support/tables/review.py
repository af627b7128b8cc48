"""Describes a split table for predict.py, and looks for what would make its score mislead."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ..about import About, as_floats
from ..core.errors import InputError
from ..leaks import give_aways, outliers
from ..report.rehearsal import ROWS
from ..runs import Run, as_array
from ..splits import Rows
from .dependence import measure_dependence
from .series import find_series, last_known, one_row_at_a_time
from .table import Data, Table
from .text import telling_ngrams

TIME_BLOCKS = 20  # neighbours in time are alike, so the interval resamples them in blocks


def describe_table(table: Table, train: Rows, test: Rows, run: Run) -> About:
    """What predict.py must know. It also tells the report of the split, leaks and outliers."""
    if len(table.X) != len(table.frame) or len(table.y) != len(table.frame):
        raise InputError(
            "The table must keep all its rows. To leave some out, take their numbers out of the "
            "training rows in data.py, as in: train = train[table.y[train] < 1000]"
        )
    if np.isin(train, test).any() and not run.refitting:
        raise InputError("Some rows are both training and test rows. Check the split in data.py.")
    labels = as_array(table.y)
    about = About(
        target=str(table.y.name),
        classes=[] if pd.api.types.is_float_dtype(table.y) else np.unique(labels).tolist(),
        inputs=table.inputs_for(table.frame.iloc[train]),
        training_data=table.path,
    )
    run.adopt(about, labels)
    if len(test):
        run.set_test_rows(table.file_rows[test], actual=labels[test])
    run.test_source = table.cells.iloc[(test if len(test) else train)[:ROWS]]
    if table.splitter.times is not None:
        run.test_groups = (table.splitter.line_up(test) * TIME_BLOCKS).astype(int)
    elif table.splitter.groups is not None:
        run.test_groups = table.splitter.groups[test]
    series = set_baseline(run, table, test)
    review(run, Data(table, train, test, about), series)
    return about


def describe_for_network(
    table: Table, train: Rows, test: Rows, preprocessor: Any, run: Run
) -> tuple[About, np.ndarray]:
    """The same, with the fitted preprocessor. Also table.y as a network's targets."""
    about = replace(describe_table(table, train, test, run), preprocessor=preprocessor)
    if not run.refitting:
        measure_dependence(run, Data(table, train, test, about))
        run.sections.update(telling_ngrams(preprocessor, *table.take(train)))
    if about.classes:
        return about, pd.Index(about.classes).get_indexer(pd.Index(table.y)).astype(np.int64)
    mean, std = float(table.y.iloc[train].mean()), float(table.y.iloc[train].std()) or 1.0
    standardised = (table.y.to_numpy()[:, None] - mean) / std
    return replace(about, target_mean=mean, target_std=std), as_floats(standardised)


def set_baseline(run: Run, table: Table, test: Rows) -> list[str]:
    """In time, a model must beat the last known value. Returns the columns that name a series."""
    times = table.splitter.times
    if times is None or len(test) == 0:
        return []
    known = np.setdiff1d(np.arange(len(times)), test)
    series = find_series(table, times, known)
    if series or not run.about.classes:  # one last class for all rows would be too easy to beat
        run.last_known = as_array(last_known(table, times, series, known, test))
        run.series = series
    side_by_side = not one_row_at_a_time(table, times, [], known)
    return series if side_by_side and one_row_at_a_time(table, times, series, known) else []


def review(run: Run, data: Data, series: list[str]) -> None:
    table = data.table
    run.note(how_it_was_split(run, data))
    if run.about.classes:
        review_classes(run, data)
    elif far := outliers(table.y):
        named = ", ".join(f"{table.y[row]:.15g} in row {table.lines[row]}" for row in far)
        others = table.y.drop(far)
        run.warn(
            "outlier",
            f"{run.about.target} has an outlier: {named}, where all the others lie between "
            f"{others.min():.6g} and {others.max():.6g}. It sways the model and every score. "
            "If it is a typing error, correct it in the table.",
        )
    review_leaks(run, data, series)


def how_it_was_split(run: Run, data: Data) -> str:
    splitter, rows = data.table.splitter, len(data.table.X)
    if len(data.test) == 0:
        return f"Using all {rows:,} rows and holding none out."
    column = " and ".join(data.table.split_columns)
    if run.split == "time":
        how = f"in time: the latest by {column}"
    elif run.split == "group":
        how = f"by group: each {column} stays on one side"
    else:
        how = "at random" if splitter.classes is None else "at random, stratified by class"
    if data.table.copies is not None and run.split != "group":
        repeats = rows - len(pd.unique(data.table.copies))
        how += f". Rows that repeat another ({repeats:,}) stay on the same side as that one"
    return f"Holding out {len(data.test):,} of {rows:,} rows {how}."


def review_classes(run: Run, data: Data) -> None:
    y = data.table.y
    shares = y.value_counts(normalize=True)
    if shares.max() >= 2 * shares.min() and shares.max() > 0.5:
        run.remarks.append(
            f"The classes are imbalanced: {shares.idxmax()} has {shares.max():.1%} of the rows "
            f"and {shares.idxmin()} has {shares.min():.1%}, so accuracy alone would flatter."
        )
    taught, tested = set(pd.unique(y.iloc[data.train])), set(pd.unique(y.iloc[data.test]))
    if tested and (untested := sorted(taught - tested)):
        names = ", ".join(map(str, untested[:10]))
        run.warn("untested_class", f"No held-out row tests the class {names}.")
    if unlearned := sorted(tested - taught):
        names = ", ".join(map(str, unlearned[:10]))
        run.warn("unlearned_class", f"No training row teaches the class {names}.")


def review_leaks(run: Run, data: Data, series: list[str]) -> None:
    """A date may well explain a trend, and a series its level. A lone feature is no surprise."""
    names = [
        name for name, role in data.table.features.roles.items() if role in ("number", "category")
    ]
    names = [
        name
        for name in names
        if name not in [*data.table.split_columns, *series] and not counts(data.table.X[name])
    ]
    if not names or len(data.table.features.roles) == 1:
        return
    X, y = data.table.take(np.random.default_rng(0).permutation(data.train)[:2000])
    named_by_new = [warning.get("column") for warning in run.warnings if warning["id"] == "leak"]
    for columns in give_aways(X[names], y):
        if len(columns) == 1 and columns[0] in named_by_new:
            continue
        listed = " and ".join(map(repr, columns))
        subject = f"{listed} gives" if len(columns) == 1 else f"Added up, {listed} give"
        run.warn(
            "leak",
            f"{subject} the target away. Unless you know that much at the time of predicting, "
            'the score means nothing: write "left out" under [columns] in config.toml.',
        )


def counts(values: pd.Series) -> bool:
    """True of 1, 2, 3 and of 2000, 2005, 2010."""
    return values.dtype == float and values.iloc[:1000].diff().nunique() == 1
