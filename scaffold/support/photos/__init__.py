"""Pretrained backbones for photos."""

from .backbones import Backbone
from .frozen import FrozenBackbone, describe_photos, with_view

__all__ = ["Backbone", "FrozenBackbone", "describe_photos", "with_view"]
