"""The report's plots of a model's answers."""

from typing import TYPE_CHECKING

import numpy as np
from sklearn.metrics import ConfusionMatrixDisplay, confusion_matrix, precision_recall_curve

from ..answers import Answers
from .page import new_figure

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MOST_CLASSES = 20  # more would be unreadable
IN_FULL = "{x:z,.10g}"
CHARACTERS = 40  # that fit side by side under a plot of half the page's width


def plot_answers(answers: Answers) -> "Figure":
    figure = new_figure(height=4)
    if not answers.has_classes:
        plot_errors(figure, answers.sample(20_000))
    elif answers.positive is not None and answers.positive in answers.actual:
        plot_confusion(figure, answers, columns=2)
        plot_precision_and_recall(figure, answers)
    else:
        figure.set_figheight(5)
        plot_confusion(figure, answers, columns=1)
    return figure


def plot_errors(figure: "Figure", answers: Answers) -> None:
    actual, predicted = answers.actual, answers.predicted
    left, right = figure.subplots(1, 2)
    left.plot(actual, predicted, ".", alpha=0.5, rasterized=True)
    left.axline((actual.mean(), actual.mean()), slope=1, color="black", linewidth=1)
    left.set(title="Predicted against actual", xlabel="actual", ylabel="predicted")
    right.plot(predicted, actual - predicted, ".", alpha=0.5, rasterized=True)
    right.axhline(0, color="black", linewidth=1)
    right.set(title="Residuals", xlabel="predicted", ylabel="actual - predicted")
    for axes in (left, right):
        write_in_full(axes)
        axes.yaxis.set_major_formatter(IN_FULL)


def write_in_full(axes: "Axes") -> None:
    """Ticks such as 250,000 along x, with no offset or power of ten, and no more than fit."""
    longest = max(len(f"{tick:,.10g}") for tick in axes.get_xticks())
    axes.locator_params(axis="x", nbins=max(1, min(8, CHARACTERS // (longest + 3))))
    axes.xaxis.set_major_formatter(IN_FULL)


def plot_confusion(figure: "Figure", answers: Answers, columns: int) -> None:
    axes = figure.add_subplot(1, columns, 1, title="Confusion matrix")
    both = np.concatenate([answers.actual, answers.predicted])
    classes, counts = np.unique(both, return_counts=True)
    shown = classes[np.sort(np.argsort(-counts)[:MOST_CLASSES])]
    if len(shown) < len(classes):
        axes.set_title(f"Confusion matrix of the {len(shown)} most common classes")
    matrix = confusion_matrix(answers.actual, answers.predicted, labels=shown)
    labels = [str(label)[:30] for label in shown]
    crowded = sum(map(len, labels)) > 30
    ConfusionMatrixDisplay(matrix, display_labels=labels).plot(
        ax=axes,
        cmap="Blues",
        colorbar=False,
        values_format="d",
        xticks_rotation="vertical" if crowded else "horizontal",
    )


def plot_precision_and_recall(figure: "Figure", answers: Answers) -> None:
    actual, named = answers.actual == answers.positive, answers.predicted == answers.positive
    precision, recall, _ = precision_recall_curve(actual, answers.probabilities[answers.positive])
    axes = figure.add_subplot(1, 2, 2, title="Precision-recall curve")
    axes.plot(recall, precision, drawstyle="steps-post", label="every threshold")
    axes.axhline(actual.mean(), color="grey", linestyle=":", label="guessing")
    if named.any():
        found = np.sum(actual & named)
        axes.plot(found / actual.sum(), found / named.sum(), "o", label="the one in use")
    axes.set(xlabel=f"recall of {answers.positive}", ylabel="precision", ylim=(0, 1.05))
    axes.legend()
