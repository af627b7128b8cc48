"""The error for data that cannot be used."""


class InputError(ValueError):
    """A sentence or two that name the cause and the repair. Commands show it with no traceback."""
