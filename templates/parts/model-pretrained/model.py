"""The network: a backbone that already knows how to see, and a new head that names your classes.

The backbone turns a photo into features: a list of numbers that says what is in it.
"""

from typing import Any

from support.about import About
from support.photos import Backbone
from support.settings import Config

from torch import Tensor, nn


class Classifier(nn.Module):
    def __init__(self, backbone: nn.Module, features: int, classes: int, config: Config) -> None:
        super().__init__()
        self.backbone = backbone
        self.backbone_lr = config.backbone_lr

        scorer = nn.Linear(features, classes)
        nn.init.zeros_(scorer.weight)  # a few photos are too few to wash out a random start
        self.head = nn.Sequential(
            nn.LayerNorm(features),  # each backbone's features have a scale of their own
            scorer,
        )

    def forward(self, x: Tensor) -> Tensor:
        return self.head(self.backbone(x))  # raw scores: the loss applies the softmax itself

    def parameter_groups(self) -> list[dict[str, Any]]:
        """For the optimizer. The backbone takes small steps, so that it keeps what it knows."""
        return [
            {"params": self.head.parameters()},
            {"params": self.backbone.parameters(), "lr": self.backbone_lr},
        ]


def build_model(config: Config, about: About) -> Classifier:
    if config.fine_tune:
        backbone = Backbone(config.backbone, config.image_size)
        return Classifier(backbone, backbone.features, about.outputs, config)
    # data.py has already put each photo through the backbone, so only the head is left.
    return Classifier(nn.Identity(), about.shape[0], about.outputs, config)
