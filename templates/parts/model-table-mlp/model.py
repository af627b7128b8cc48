"""The network: an ensemble of small multilayer perceptrons, with periodic embeddings.

On a table, one plain perceptron tends to lose to decision trees, and these two additions make up
for that. Both are optional: build_model may return any nn.Module.
"""

import math

from support.about import About
from support.settings import Config

import torch
from torch import Tensor, nn

FREQUENCIES_EACH = 8  # for each continuous column
MOST_FREQUENCIES = 500  # in all, so that a wide table stays quick


def build_model(config: Config, about: About) -> nn.Module:
    members = [build_network(config, about) for _ in range(config.members)]
    return Ensemble(members)


def build_network(config: Config, about: About) -> nn.Module:
    embedding = PeriodicEmbedding(about.continuous)  # columns of 0 and 1 need no embedding
    layers: list[nn.Module] = [embedding]
    inputs = about.shape[0] + embedding.size
    for size in config.hidden:
        layers.append(nn.Linear(inputs, size))
        layers.append(nn.SiLU())  # a ReLU with a rounded corner
        inputs = size
    # The last layer needs no activation. For classes it gives raw scores (logits), and the loss
    # applies the softmax. For an amount it gives the standardised value, which can be negative.
    layers.append(nn.Linear(inputs, about.outputs))
    return nn.Sequential(*layers)


class PeriodicEmbedding(nn.Module):
    """Adds columns of the form amplitude * cos(frequency * x + phase), for each chosen column x.

    A network learns sharp bends slowly, such as a price that jumps at one street. A sum of cosines
    can bend sharply anywhere. They are also known as Fourier features.
    """

    def __init__(self, columns: list[int]) -> None:
        super().__init__()
        copies = min(FREQUENCIES_EACH, MOST_FREQUENCIES // max(len(columns), 1))
        self.size = copies * len(columns)
        self.columns = nn.Buffer(torch.tensor(columns * copies, dtype=torch.long))
        # Training adjusts all three. The amplitude starts small, so the plain columns count first.
        self.frequency = nn.Parameter(2 * torch.randn(self.size))
        self.phase = nn.Parameter(2 * math.pi * torch.rand(self.size))
        self.amplitude = nn.Parameter(0.3 * torch.ones(self.size))

    def forward(self, x: Tensor) -> Tensor:
        chosen = x.index_select(1, self.columns)  # a copy of a column for each of its frequencies
        embedded = self.amplitude * torch.cos(self.frequency * chosen + self.phase)
        return torch.cat([x, embedded], dim=1)


class Ensemble(nn.Module):
    """Networks that learn apart and answer together. Their errors differ, and partly cancel."""

    def __init__(self, members: list[nn.Module]) -> None:
        super().__init__()
        self.members = nn.ModuleList(members)

    def forward(self, x: Tensor) -> Tensor:
        # asinh is nearly a straight line around 0 and flattens far from it, which tames outliers.
        x = 2 * torch.asinh(x / 2)

        if not self.training:
            scores = [member(x) for member in self.members]
            return torch.stack(scores).mean(dim=0)

        # In training, the batch is dealt out, and each row is answered by one member alone.
        # So each learns from its own mistakes, and the usual loop trains them all at once.
        shares = x.tensor_split(len(self.members))
        scores = [member(share) for member, share in zip(self.members, shares, strict=True)]
        return torch.cat(scores)
