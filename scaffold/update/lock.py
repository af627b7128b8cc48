"""One update at a time. The operating system holds the lock, so a kill leaves none behind."""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from scaffold.errors import ScaffoldError


@contextmanager
def locked(root: Path) -> Iterator[None]:
    with ExitStack() as stack:
        try:
            if sys.platform == "win32":  # a folder cannot be locked there
                deleted_on_close = os.O_CREAT | os.O_EXCL | os.O_TEMPORARY
                stack.callback(os.close, os.open(root / ".scaffold.lock", deleted_on_close))
            else:
                import fcntl

                folder = os.open(root, os.O_RDONLY)
                stack.callback(os.close, folder)
                fcntl.flock(folder, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, FileExistsError):
            raise ScaffoldError("Another update of this project is running.") from None
        yield
