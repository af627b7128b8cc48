"""The network: a multilayer perceptron."""

import math

from support.about import About
from support.settings import Config

from torch import Tensor, nn


class MLP(nn.Module):
    def __init__(self, config: Config, about: About) -> None:
        super().__init__()
        self.mean, self.std = about.mean, about.std  # of the training set's pixels

        layers: list[nn.Module] = [nn.Flatten()]
        inputs = math.prod(about.shape)  # channels times height times width
        for size in config.hidden:
            layers.append(nn.Linear(inputs, size))
            layers.append(nn.ReLU())
            inputs = size
        layers.append(nn.Linear(inputs, about.outputs))  # a score for each class
        self.layers = nn.Sequential(*layers)

    def forward(self, x: Tensor) -> Tensor:
        x = (x - self.mean) / self.std  # a network learns best from numbers near 0
        return self.layers(x)  # raw scores: the loss applies the softmax itself


def build_model(config: Config, about: About) -> nn.Module:
    return MLP(config, about)
