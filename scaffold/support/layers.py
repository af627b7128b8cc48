"""A container that makes convolutions quicker."""

import torch
from torch import Tensor, nn

__all__ = ["ChannelsLast"]


class ChannelsLast(nn.Sequential):
    """Inside, each pixel's channels lie side by side in memory. The results are the same."""

    def forward(self, x: Tensor) -> Tensor:
        if x.device.type != "mps":  # there, batch norm cannot train in this order
            x = x.to(memory_format=torch.channels_last)
        return super().forward(x).contiguous()
