"""The network: a multilayer perceptron."""

from support.about import About
from support.settings import Config

from torch import nn


def build_model(config: Config, about: About) -> nn.Module:
    layers: list[nn.Module] = []
    inputs = about.shape[0]  # the columns that features.py makes
    for size in config.hidden:
        layers.append(nn.Linear(inputs, size))
        layers.append(nn.ReLU())
        inputs = size
    # The last layer needs no activation. For classes it gives raw scores (logits), and the loss
    # applies the softmax. For an amount it gives the standardised value, which can be negative.
    layers.append(nn.Linear(inputs, about.outputs))
    return nn.Sequential(*layers)
