"""Takes the observers' events to the rules, and keeps both out of the watched code's way."""

import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from threading import get_ident
from typing import Any

from .findings import Rule


class Dispatcher:
    """All that an observer needs of the watcher."""

    def __init__(self, on_step: Callable[[int], None] | None = None) -> None:
        self.steps = 0
        """Optimizer steps and fits. Without an optimizer's steps, backward passes count."""
        self.trained = False
        self.errors: list[str] = []
        """The watcher's own first tracebacks. They never reach the watched code."""
        self._on_step = on_step
        self._thread: int | None = None
        self._pauses = 0
        self._rules: list[Rule] = []
        self._handlers: dict[str, list[Callable[[Any], None]]] = {}

    @contextmanager
    def paused(self) -> Iterator[None]:
        self._pauses += 1
        try:
            yield
        finally:
            self._pauses -= 1

    def on_its_thread(self) -> bool:
        return self._thread == get_ident()

    def awake(self) -> bool:
        return not self._pauses and self._thread == get_ident()

    def guarded(self, action: Callable[..., object], *args: Any) -> None:
        """Do the watcher's own work, unwatched. A fault in it must not stop the user's code."""
        self._pauses += 1
        try:
            action(*args)
        except Exception:
            if len(self.errors) < 5:
                self.errors.append(traceback.format_exc())
        finally:
            self._pauses -= 1

    def add_rules(self, rules: Sequence[type[Rule]]) -> None:
        self._rules += [rule() for rule in rules]
        self._handlers.clear()

    def tell(self, name: str, event: Any) -> None:
        if name not in self._handlers:
            handlers = (getattr(rule, f"on_{name}", None) for rule in self._rules)
            self._handlers[name] = [handler for handler in handlers if handler]
        for handler in self._handlers[name]:
            self.guarded(handler, event)

    def rules_are_content(self) -> bool:
        return all(rule.is_content() for rule in self._rules)

    def count_step(self) -> None:
        self.steps += 1
        self.trained = True
        if self._on_step:
            self._on_step(self.steps)
