"""Connects a lesson to the watcher of `scaffold diagnose`, which sees every cell."""

import linecache
import sys
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from typing import TYPE_CHECKING

from .kit import Mistake

if TYPE_CHECKING:  # the file of a lesson that is not watched holds no watcher
    from .watcher import Watcher

LEAKS = ("fitted_on_test", "fitted_on_all")
"""Outside the steps a student may try anything, except what spoils the test set."""


class Unwatched:
    fits = 0

    def __init__(self, outer: "Watcher | None" = None) -> None:
        self._outer = outer

    def paused(self) -> AbstractContextManager[None]:
        return self._outer.paused() if self._outer else nullcontext()

    def mistakes(self, only: Sequence[str] = ()) -> list[Mistake]:
        return []


class Watched:
    def __init__(self, known: Sequence[str]) -> None:
        self._known, self._watcher = known, _started_watcher()
        self._watcher.forget()

    @property
    def fits(self) -> int:
        return self._watcher.steps

    def paused(self) -> AbstractContextManager[None]:
        return self._watcher.paused()

    def mistakes(self, only: Sequence[str] = ()) -> list[Mistake]:
        """What was seen since the last call, each with the student's line."""
        findings = self._watcher.findings()
        self._watcher.forget()
        return [
            Mistake(found.mistake, {"at": linecache.getline(found.file, found.line)})
            for found in findings
            if found.mistake in (only or self._known)
        ]


Watch = Watched | Unwatched


def watch_for(mistakes: Sequence[str]) -> Watch:
    return Watched(mistakes) if mistakes else Unwatched()


def under_diagnose() -> Unwatched | None:
    """Only one watcher can run, so a student's file leaves watching to `scaffold diagnose`."""
    for finder in sys.meta_path:
        outer = getattr(finder, "scaffold_watcher", None)
        if type(outer).__module__.startswith("scaffold."):
            return Unwatched(outer)
    return None


@cache
def _started_watcher() -> "Watcher":
    from .watcher import Watcher

    watcher = Watcher()
    watcher.start()
    return watcher
