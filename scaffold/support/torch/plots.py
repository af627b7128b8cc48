"""Plots for a network's report: how it learned, and the images that it got most wrong."""

from typing import TYPE_CHECKING, Any

import numpy as np
import torch

from ..answers import Answers
from ..report.page import new_figure

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def plot_history(history: list[dict[str, float]], best_epoch: int) -> "Figure":
    figure = new_figure(height=3.5)
    axes = figure.add_subplot(xlabel="epoch", ylabel="loss")
    epochs = [line["epoch"] for line in history]
    axes.plot(epochs, [line["train_loss"] for line in history], ".-", label="training")
    axes.plot(epochs, [line["validation_loss"] for line in history], ".-", label="validation")
    axes.axvline(best_epoch, color="grey", linestyle=":", label="the epoch that was kept")
    axes.locator_params(axis="x", integer=True)
    axes.legend()
    return figure


def plot_mistakes(images: Any, names: list[str], answers: Answers) -> "Figure | str":
    """`images[n][0]` is the test set's nth image, as channels, height and width."""
    wrong = np.flatnonzero(answers.predicted != answers.actual)
    if len(wrong) == 0:
        return "Every test image was classified correctly."
    confidence = answers.confidence
    worst = wrong[np.argsort(-confidence[wrong])][:15]

    lines = (len(worst) + 4) // 5
    figure = new_figure(height=2.1 * lines)
    for place, row in enumerate(worst, 1):
        pixels = torch.as_tensor(images[int(row)][0]).cpu().float().permute(1, 2, 0).numpy()
        pixels = (pixels - pixels.min()) / (np.ptp(pixels) or 1)
        axes = figure.add_subplot(lines, 5, place, xticks=[], yticks=[])
        axes.imshow(pixels, cmap="gray")
        said = f"said {answers.predicted[row]} ({confidence[row]:.0%})"
        axes.set_title(f"is {answers.actual[row]}\n{said}", fontsize=9)
        axes.set_xlabel(names[row][-20:], fontsize=8)
    return figure
