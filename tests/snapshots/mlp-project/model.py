"""The network: a multilayer perceptron."""

import math

from support.about import About
from support.settings import Config

from torch import Tensor, nn


class MLP(nn.Module):
    def __init__(self, config: Config, about: About) -> None:
        super().__init__()
        self.mean, self.std = about.mean, about.std  # of all the numbers in the training inputs

        layers: list[nn.Module] = [nn.Flatten()]
        inputs = math.prod(about.shape)  # an image's pixels, or a table's columns
        for size in config.hidden:
            layers.append(nn.Linear(inputs, size))
            layers.append(nn.ReLU())
            inputs = size
        # The last layer has no activation. For classes it gives raw scores (logits), and the loss
        # applies the softmax. For an amount it gives the standardised value, which can be negative.
        layers.append(nn.Linear(inputs, about.outputs))
        self.layers = nn.Sequential(*layers)

    def forward(self, x: Tensor) -> Tensor:
        x = (x - self.mean) / self.std  # a network learns best from numbers near 0
        return self.layers(x)


def build_model(config: Config, about: About) -> nn.Module:
    return MLP(config, about)
