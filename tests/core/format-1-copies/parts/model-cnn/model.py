"""The network: convolutions that find patterns, then a small perceptron that weighs them."""

from support.augment import flip_each, shift_each
from support.layers import ChannelsLast
from support.runs import About
from support.settings import Config

from torch import Tensor, nn


class CNN(nn.Module):
    def __init__(self, config: Config, about: About) -> None:
        super().__init__()
        self.mean, self.std = about.mean, about.std  # of the training set's pixels
        self.shift, self.flip = config.shift, config.flip

        layers: list[nn.Module] = []
        inputs, height, width = about.shape
        for channels in config.channels:
            # It needs no bias, because the batch norm below adds one.
            layers.append(nn.Conv2d(inputs, channels, kernel_size=3, padding=1, bias=False))
            # Halve the picture while there is enough of it. The layers below then have less to do.
            if min(height, width) >= 8:
                layers.append(nn.MaxPool2d(2))
                height, width = height // 2, width // 2
            layers.append(nn.BatchNorm2d(channels))
            layers.append(nn.ReLU())
            inputs = channels
        self.features = ChannelsLast(*layers)  # an nn.Sequential that is quicker for convolutions

        self.classifier = nn.Sequential(
            nn.Flatten(),
            nn.Linear(inputs * height * width, 128),
            nn.ReLU(),
            nn.Linear(128, about.outputs),  # a score for each class
        )

    def forward(self, x: Tensor) -> Tensor:
        if self.training:  # vary each image at random, so that memorising its pixels does not pay
            x = shift_each(x, self.shift)
            if self.flip:
                x = flip_each(x)
        x = (x - self.mean) / self.std  # a network learns best from numbers near 0
        return self.classifier(self.features(x))  # raw scores: the loss applies the softmax itself


def build_model(config: Config, about: About) -> nn.Module:
    return CNN(config, about)
