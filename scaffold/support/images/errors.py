"""The error that every file of this package raises."""

from ..core.errors import InputError


class ImageError(InputError):
    """Images cannot be found or read as they are."""
