"""The watcher: it joins each library once that is imported, and collects the rules' findings."""

import sys
from collections.abc import Callable
from threading import get_ident
from types import ModuleType
from typing import TYPE_CHECKING

from .dispatcher import Dispatcher
from .findings import Finding
from .wrapping import AfterImport

if TYPE_CHECKING:
    from .pytorch.observer import TorchObserver
    from .scikit.observer import ScikitObserver

EXPLAINED_BY = {
    "scored_on_training": ("fitted_on_test", "fitted_on_all"),
    "scaled_before_split": ("fitted_on_all",),
    "trains_in_eval_mode": ("steps_in_validation",),
    "no_zero_grad": ("other_parameters",),
    "no_better_than_majority": ("not_transformed", "split_in_order"),
    "no_step": ("optimizer_in_loop",),
    "scheduler_not_stepped": ("optimizer_in_loop",),
    "layers_not_optimized": ("layer_in_forward",),
}
"""A mistake that only follows from another, or from such evidence, is not reported beside it."""


class StepLimit(BaseException):
    """Raised by `on_step` to end the run. As with Ctrl-C, `except Exception` lets it pass."""


class Watcher(Dispatcher):
    def __init__(self, on_step: Callable[[int], None] | None = None) -> None:
        super().__init__(on_step)
        self._torch: TorchObserver | None = None
        self._scikit: ScikitObserver | None = None
        self._finder = Finder(self)

    def start(self) -> None:
        """Watch this thread. An earlier watcher is stopped, even one from another copy of us."""
        for finder in list(sys.meta_path):
            if earlier := getattr(finder, "scaffold_watcher", None):
                earlier.stop()
        self._thread = get_ident()
        for name, module in list(sys.modules.items()):
            if _wanted(name) and module is not None:
                self.guarded(self._join, module)
        sys.meta_path.insert(0, self._finder)

    def stop(self) -> None:
        """Leave the libraries as they were. The findings stay."""
        if self._finder in sys.meta_path:
            sys.meta_path.remove(self._finder)
        if self._torch:
            self.guarded(self._torch.stop)
        if self._scikit:
            self._scikit.stop()
        self._thread = self._torch = self._scikit = None

    def forget(self) -> None:
        """Drop the findings and their evidence. Which rows a fitted estimator saw stays known."""
        if self._torch:
            self.guarded(self._torch.start_afresh)
        rules, self._rules = self._rules, []
        self.add_rules([type(rule) for rule in rules])

    def findings(self, complete: bool = False) -> list[Finding]:
        """Each mistake once. `complete` says that the file has run to its end."""
        if self._torch:
            self.guarded(self._torch.passes.settle)
        return self.findings_so_far(complete)

    def findings_so_far(self, complete: bool = False) -> list[Finding]:
        """Like `findings`, but safe in the middle of a training step."""
        found: list[Finding] = []
        for rule in self._rules:
            self.guarded(lambda rule: found.extend(rule.findings(complete)), rule)
        first = {finding.mistake: finding for finding in reversed(found)}
        seen = {name for finding in found for name in (finding.mistake, finding.evidence)}
        causes = [f for f in first.values() if seen.isdisjoint(EXPLAINED_BY.get(f.mistake, ()))]
        return sorted(causes, key=lambda finding: (finding.file, finding.line, finding.mistake))

    def _on_metric(self) -> None:
        """A metric of scikit-learn's may be scoring a PyTorch model."""
        if self._torch:
            self._torch.passes.score()

    def _join(self, module: ModuleType) -> None:
        if module.__name__ == "torch":
            from .pytorch.observer import TorchObserver

            self._torch = self._torch or TorchObserver(self)
        elif module.__name__ == "sklearn":
            from .scikit.observer import ScikitObserver

            self._scikit = self._scikit or ScikitObserver(self, self._on_metric)
        if self._scikit:
            self._scikit.catch_up(module)


class Finder(AfterImport):
    def __init__(self, watcher: Watcher) -> None:
        super().__init__(_wanted, lambda module: watcher.guarded(watcher._join, module))
        self.scaffold_watcher = watcher


def _wanted(module: str) -> bool:
    return module in ("torch", "sklearn") or module.startswith("sklearn.")
