"""A model in the wrong mode, where it has layers that care."""

import weakref
from collections import Counter
from collections.abc import Iterable

from ...findings import Finding, Rule, finding
from ...sites import Site
from ..events import Pass, Step
from ..models import Model
from ..tensors import row_hashes


class EvaluatesInTrainingMode(Rule):
    def __init__(self) -> None:
        super().__init__()
        self._suspects: dict[Site, Finding] = {}
        self._sampling: set[Site] = set()
        self._first_batch: dict[Site, tuple[int, int]] = {}
        self._anything_trained = False  # a model that took no step may have loaded its weights

    def on_step(self, step: Step) -> None:
        self._first_batch.clear()
        self._anything_trained = True

    def on_evaluated(self, evaluated: Pass) -> None:
        if evaluated.noisy_layer or evaluated.stray_dropout:
            self._notice_sampling(evaluated)
            # A GAN draws samples with batch normalization in training mode, and means to.
            dropout = evaluated.noisy_layer != "BatchNorm"
            named = evaluated.site.held_out or evaluated.site.in_evaluation
            if dropout and evaluated.model.steps and named:
                self._suspect(evaluated)

    def on_scored(self, scored: Pass) -> None:
        noisy = scored.noisy_layer or scored.stray_dropout
        if noisy and not scored.site.training and (self._anything_trained or scored.site.held_out):
            self._suspect(scored)

    def _suspect(self, suspect: Pass) -> None:
        if suspect.stray_dropout:
            self._suspects[suspect.site] = finding("dropout_always_on", suspect.stray_dropout)
        elif suspect.training_mode:  # otherwise someone turned on just that layer, on purpose
            found = finding("no_eval", suspect.site.outside_forward, layer=suspect.noisy_layer)
            self._suspects[suspect.site] = found

    def _notice_sampling(self, evaluated: Pass) -> None:
        """Monte Carlo dropout puts the same rows through the same weights many times."""
        inputs, site = evaluated.inputs, evaluated.site
        if inputs is None or not inputs.dim():
            return
        batch = hash(tuple(row_hashes(inputs.float().reshape(len(inputs), -1))))
        first, times = self._first_batch.get(site, (batch, 0))
        self._first_batch[site] = first, times + (batch == first)
        if self._first_batch[site][1] >= 5:
            self._sampling.add(site)

    def findings(self, complete: bool) -> Iterable[Finding]:
        return [found for site, found in self._suspects.items() if site not in self._sampling]


class TrainsInEvaluationMode(Rule):
    def __init__(self) -> None:
        super().__init__()
        self._started_right: weakref.WeakSet[Model] = weakref.WeakSet()
        self._steps: Counter[Site] = Counter()

    def on_trained(self, trained: Pass) -> None:
        model, module = trained.model, trained.model.module()
        if not trained.updated or module is None:
            return
        if trained.training_mode:
            self._started_right.add(model)
            return
        layer = model.noisy_layer()
        if layer is None or trained.noisy_layer:
            return
        # Fine-tuning keeps a frozen body, or its batch statistics, in evaluation mode on purpose.
        frozen = not all(weights.requires_grad for weights in module.parameters())
        if model in self._started_right or (layer == "Dropout" and not frozen):
            self._steps[trained.site] += 1
            if (steps := self._steps[trained.site]) >= 3:
                self.report(
                    "trains_in_eval_mode", trained.site.outside_forward, layer=layer, steps=steps
                )
