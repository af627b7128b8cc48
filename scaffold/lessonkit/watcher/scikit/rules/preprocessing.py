"""A transformer that is fitted on the wrong rows."""

from collections import deque
from collections.abc import Iterable
from typing import TYPE_CHECKING

from ...findings import Finding, Rule, finding
from ...sites import Place
from ..events import Fit, Fitted, Prediction, Score, Split, Validation
from ..kinds import LEARNERS

if TYPE_CHECKING:
    from ...pytorch.events import Pass


class PreparedBeforeSplit(Rule):
    """A transformer was fitted on more rows than the model, and the extra ones were scored.

    One that goes on to transform new rows was fitted on a training set. That the training set is
    split once more, for validation, leaves the final score honest.
    """

    def __init__(self) -> None:
        super().__init__()
        self._suspects: dict[Place, tuple[Fit, int]] = {}
        self._before_split: list[Fit] = []

    def on_score(self, score: Score) -> None:
        prediction = score.prediction
        if prediction and prediction.table.count_in(prediction.fit.table) < len(prediction.table):
            rows = len(prediction.fit.table) + len(prediction.table)
            shared = [fit for fit in prediction.origins if fit in prediction.fit.origins]
            self._suspect([fit for fit in shared if len(fit.table) >= rows], score.site.place)
            for fit in shared:  # or it was fitted on the test rows alone
                same_size = len(fit.table) == len(prediction.table) != len(prediction.fit.table)
                if fit.kind in LEARNERS and fit.site.held_out and same_size:
                    values = {
                        "name": fit.name,
                        "rows": len(fit.table),
                        "line": score.site.place.line,
                    }
                    self.report(
                        "scaled_before_split", fit.site.place, "scaled_before_split", **values
                    )

    def on_validation(self, validation: Validation) -> None:
        rows = len(validation.table or ())
        fits = [fit for fit in validation.origins if len(fit.table) >= rows]
        self._suspect(fits, validation.site.place)

    def on_split(self, split: Split) -> None:
        self._before_split = [fit for fit in split.origins if len(fit.table) >= split.rows]

    def on_scored(self, scored: "Pass") -> None:
        """The model is PyTorch's."""
        if place := scored.site.held_out:
            self._suspect(self._before_split, place)

    def _suspect(self, fits: list[Fit], scored: Place) -> None:
        for fit in fits:
            if fit.kind in LEARNERS and not fit.site.training:
                self._suspects.setdefault(fit.site.place, (fit, scored.line))

    def findings(self, complete: bool) -> Iterable[Finding]:
        yield from self.found.values()
        for place, (fit, line) in self._suspects.items():
            if not fit.met_new_rows:
                rows = len(fit.table)
                yield finding("scaled_before_split", place, name=fit.name, rows=rows, line=line)


class EncoderRefitted(Rule):
    """An encoder is fitted again on test rows that lack a category, or have a new one."""

    def __init__(self) -> None:
        super().__init__()
        self._first_fits: deque[tuple[Fit, set[str]]] = deque(maxlen=64)

    def on_fit(self, fitted: Fitted) -> None:
        fit, encoder = fitted.fit, fitted.estimator
        if fit.kind != "encoder":
            return
        columns = encoder.categories_ if hasattr(encoder, "categories_") else [encoder.classes_]
        categories = {f"{n} {value}" for n, values in enumerate(columns) for value in values}
        if fit.site.training:
            self._first_fits.append((fit, categories))
        elif fit.site.held_out and all(known != categories for _, known in self._first_fits):
            for first, known in self._first_fits:
                if first.name == fit.name and 2 * len(known & categories) > len(categories):
                    values = {
                        "name": fit.name,
                        "rows": len(fit.table),
                        "line": first.site.place.line,
                    }
                    self.report("scaler_refitted", fit.site.held_out, "scaler_refitted", **values)


class Refitted(Rule):
    """The rows to predict went through a fit of their own, in place of the training rows' fit."""

    def __init__(self) -> None:
        super().__init__()
        self._first_fits: dict[tuple[str, int], Fit] = {}

    def on_prediction(self, prediction: Prediction) -> None:
        for own in prediction.origins:
            kinds = (*LEARNERS, "vectorizer", *(["encoder"] if prediction.failed else []))
            if own.kind in kinds and own not in prediction.fit.origins:
                for first in prediction.fit.origins:
                    if len(own.table) == len(prediction.table):
                        self._compare(first, own)

    def on_fit(self, fitted: Fitted) -> None:
        """By its names, for a model that is not scikit-learn's."""
        fit = fitted.fit
        if fit.kind in ("scaler", "imputer", "vectorizer"):
            if fit.site.training:
                self._first_fits[fit.name, fit.table.width] = fit
            elif fit.site.held_out and (first := self._first_fits.get((fit.name, fit.table.width))):
                self._compare(first, fit)

    def _compare(self, first: Fit, own: Fit) -> None:
        if first.name == own.name and own.table.count_in(first.table) < len(own.table):
            place, line = own.site.held_out or own.site.place, first.site.place.line
            self.report("scaler_refitted", place, name=own.name, rows=len(own.table), line=line)
