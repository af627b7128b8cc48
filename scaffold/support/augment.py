"""Varies each image of a batch by itself. A batch is images, channels, height and width."""

import torch
from torch import Tensor

__all__ = ["flip_each", "shift_each"]


def shift_each(images: Tensor, most: int) -> Tensor:
    """Move each image by up to `most` pixels in each direction. Its edge fills the space."""
    for dim in (2, 3):
        size = images.shape[dim]
        moves = torch.randint(-most, most + 1, (len(images), 1), device=images.device)
        sources = (torch.arange(size, device=images.device) + moves).clamp(0, size - 1)
        sources = sources[:, None, :, None] if dim == 2 else sources[:, None, None, :]
        images = images.gather(dim, sources.expand_as(images))
    return images


def flip_each(images: Tensor) -> Tensor:
    """Mirror each image from left to right, with a chance of one in two."""
    chosen = torch.rand(len(images), 1, 1, 1, device=images.device) < 0.5
    return torch.where(chosen, images.flip(3), images)
