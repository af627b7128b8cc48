"""The error for data that cannot be used, and how a script shows it."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """A sentence or two that name the cause and the repair."""


@contextmanager
def as_script(expected: type[Exception] = InputError) -> Iterator[None]:
    """An expected error ends the script with its message, and no traceback."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name that the terminal cannot show is no error
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        yield
    except expected as error:
        raise SystemExit(str(error)) from None
