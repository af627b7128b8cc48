"""The error for data that cannot be used, and how a script shows it and a failing disk."""

import errno
import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager

NO_ROOM = "Cannot write {place} ({reason}), so make room there and run this again."
NO_RIGHT = "Cannot use {place} ({reason}), so change its permissions or choose another place."
DISK_FAILURES = {
    errno.ENOSPC: NO_ROOM,
    errno.EDQUOT: NO_ROOM,
    errno.EFBIG: NO_ROOM,
    errno.EROFS: "Cannot write {place} ({reason}), so choose another place.",
    errno.EACCES: NO_RIGHT,
    errno.EPERM: NO_RIGHT,
}


class InputError(ValueError):
    """A sentence or two that name the cause and the repair."""


@contextmanager
def as_script(expected: type[Exception] = InputError) -> Iterator[None]:
    """An expected error, or a full or read-only disk, ends the script with no traceback."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name that the terminal cannot show is no error
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        yield
    except expected as error:
        raise SystemExit(str(error)) from None
    except Exception as error:
        if str(error).startswith("[Errno 2] No usable temporary directory"):  # PyTorch needs one
            raise SystemExit("Every folder for temporary files is full or read-only.") from None
        if not (failure := disk_failure(error)):
            raise
        sentence, place = DISK_FAILURES[failure.errno or 0], failure.filename or "to the disk"
        raise SystemExit(sentence.format(place=place, reason=failure.strerror)) from None


def disk_failure(error: BaseException | None) -> OSError | None:
    """The full or read-only disk behind an error. torch.save hides it in a RuntimeError."""
    while error is not None:
        if isinstance(error, OSError) and error.errno in DISK_FAILURES:
            return error
        error = error.__cause__ if error.__suppress_context__ else error.__context__
    return None
