"""What the fitted model has learned: its coefficients, or the columns that it relies on."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.impute import MissingIndicator, SimpleImputer
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import (
    MaxAbsScaler,
    MinMaxScaler,
    OneHotEncoder,
    RobustScaler,
    StandardScaler,
)

from ..answers import direction, measure
from ..report.page import Grid, new_figure
from ..report.plots import write_in_full
from ..report.summary import title_of
from ..runs import Run
from ..tables.estimators import answers_of
from ..tables.text import TextScores

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_SHOWN = 20
MOST_CLASSES = 6
SCALERS = (StandardScaler, MinMaxScaler, MaxAbsScaler, RobustScaler)
KEEPING_UNITS = (SimpleImputer, MissingIndicator, OneHotEncoder, TextScores)


def coefficients(steps: list[Any]) -> pd.DataFrame | None:
    """A linear model's coefficients in the table's own units, the most influential first.

    `steps` are the fitted pipeline's. If one of them bends the units, there is no such table.
    """
    preprocessor, *scalers, linear = flattened(steps)
    is_plain = isinstance(preprocessor, ColumnTransformer) and hasattr(linear, "coef_")
    if not is_plain or not all(isinstance(step, SCALERS) for step in scalers):
        return None

    # Undo each scaler, from the model backwards: first its own, then the preprocessor's.
    scaled = np.atleast_2d(linear.coef_)
    weights, intercept = scaled.astype(float), np.array(linear.intercept_, float, ndmin=1)
    for scaler in reversed(scalers):
        unscale(weights, intercept, scaler)
    names, varies = [], np.ones(weights.shape[1], bool)
    for name, transformer, _ in preprocessor.transformers_:
        columns = preprocessor.output_indices_[name]
        if columns.start == columns.stop:
            continue
        inner = flattened([transformer])
        while inner and isinstance(inner[-1], SCALERS):
            varies[columns] &= getattr(inner[-1], "var_", None) != 0
            unscale(weights[:, columns], intercept, inner.pop())
        if not all(isinstance(step, KEEPING_UNITS) for step in inner):
            return None
        names += feature_names(transformer)

    order = np.argsort(-np.abs(scaled).max(axis=0), kind="stable")
    order = order[varies[order]]  # a constant, such as the hour of plain dates, has no effect
    features = ["intercept", *(names[position] for position in order)]
    values = np.column_stack([intercept, weights[:, order]])
    table = pd.DataFrame({"feature": features * len(values), "coefficient": values.ravel()})
    if hasattr(linear, "classes_"):  # with two classes, only the second has coefficients
        table["class"] = np.repeat(linear.classes_[-len(values) :], len(features))
    return table


def flattened(steps: list[Any]) -> list[Any]:
    nested = (flattened(list(step)) if isinstance(step, Pipeline) else [step] for step in steps)
    return [step for inner in nested for step in inner]


def unscale(weights: np.ndarray, intercept: np.ndarray, scaler: Any) -> None:
    """The model saw (x - offset) / scale. Change its coefficients, in place, into those for x."""
    offset, one = scaler.inverse_transform(np.outer([0.0, 1.0], np.ones(weights.shape[1])))
    weights /= one - offset
    intercept -= weights @ offset


def feature_names(transformer: Any) -> list[str]:
    names = []
    encoders = [step for step in flattened([transformer]) if isinstance(step, OneHotEncoder)]
    for encoder in encoders:
        encoder.set_params(feature_name_combiner="{}={}".format)
    for name in transformer.get_feature_names_out():
        name = name.replace("=infrequent_sklearn", "=(rare labels)")
        if name.startswith("missingindicator_"):
            name = f"{name.removeprefix('missingindicator_')} is missing"
        names.append(name)
    return names


def coefficient_grid(table: pd.DataFrame) -> Grid:
    """The top of the table for the report, with a column for each class."""
    titles = list(map(str, table["class"].unique())) if "class" in table else ["coefficient"]
    values = table["coefficient"].to_numpy().reshape(len(titles), -1).T
    shown = values[:MOST_SHOWN, :MOST_CLASSES]
    rows = [["feature", *titles[:MOST_CLASSES]]]
    for name, row in zip(table["feature"][: len(shown)], shown, strict=True):
        rows.append([name, *(f"{value:,.6g}" for value in row)])
    return Grid(rows if shown.size == values.size else [*rows, ["more in coefficients.csv"]])


def plot_importance(run: Run, model: Pipeline, X: pd.DataFrame, y: pd.Series) -> "Figure | str":
    """Shuffle one column at a time. The worse the score gets, the more the model relies on it."""
    if X.shape[1] > 200:
        return f"Not measured, because shuffling each of {X.shape[1]:,} columns takes long."
    random = np.random.default_rng(run.config.seed)
    rows = random.permutation(len(X))[: min(2000, 15_000 // X.shape[1])]
    X, y = X.iloc[rows], y.iloc[rows]
    # All the shuffled copies go through the model in one call, which is many times quicker.
    copies = [X]
    for name in X.columns:
        copies.append(X.copy())
        copies[-1][name] = X[name].array.take(random.permutation(len(X)))
    answers = answers_of(run, model, pd.concat(copies), pd.concat([y] * len(copies)))
    copy_rows = np.split(np.arange(len(answers.actual)), len(copies))
    usual, *scores = (measure(run.metric, answers.take(rows)) for rows in copy_rows)
    sign = direction(run.metric, answers.take(copy_rows[0]))
    losses = pd.Series(sign * (usual - np.array(scores)), index=X.columns).fillna(0)
    losses = losses.nlargest(MOST_SHOWN)[::-1]

    figure = new_figure(height=1 + 0.28 * len(losses))
    axes = figure.subplots()
    axes.barh(range(len(losses)), losses, tick_label=[name[:40] for name in losses.index])
    axes.set(xlabel=f"how much worse {title_of(run.metric)} gets when the column is shuffled")
    write_in_full(axes)
    return figure
