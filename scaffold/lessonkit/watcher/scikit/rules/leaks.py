"""A model that has seen the answers."""

from typing import Any

import numpy as np

from ...findings import Rule
from ...overlap import leaked
from ..events import Fitted, Score
from ..kinds import reaches_model
from ..tables import Numbers, as_array, as_numbers

ENOUGH_ROWS = 30


class FittedOnHeldOut(Rule):
    """A final refit on all rows is never scored, and a training score is not called a test's."""

    def on_score(self, score: Score) -> None:
        prediction = score.prediction
        if prediction is None or prediction.fit.kind != "model":
            return
        if prediction.table.width == 1 and _is_a_grid(prediction.table.sample[:, 0]):
            return  # a curve is tested at the same points, with fresh noise in its targets
        fit, table = prediction.fit, prediction.table
        is_subset = prediction.in_test_set and len(table) < len(fit.table)
        if not (prediction.site.held_out or (is_subset and not prediction.site.training)):
            return
        seen = table.count_in(fit.table)
        same_table = table.digest == fit.table.digest
        if same_table or (seen and leaked(seen, len(table), fit.table.chance)):
            on_all = seen == len(table) < len(fit.table)
            self.report(
                "fitted_on_all" if on_all else "fitted_on_test",
                fit.site.held_out or fit.site.place,
                "fitted_on_test",
                seen=seen,
                rows=len(table),
                line=score.site.place.line,
            )


def _is_a_grid(values: Numbers) -> bool:
    return bool(np.allclose(np.diff(values), values[1] - values[0], rtol=1e-2))


class TargetInFeatures(Rule):
    def on_fit(self, fitted: Fitted) -> None:
        fit = fitted.fit
        if fit.kind != "model" or fit.table.width < 2 or len(fit.table) < ENOUGH_ROWS:
            return
        target, features = fit.target, as_array(fitted.features)
        if target is None or features is None or features.ndim != 2:
            return
        # A made-up target may well be a multiple of a feature, so that counts only after a scaler.
        rescaled = fit.classifies or any(origin.kind == "scaler" for origin in fit.origins)
        some = slice(None, None, len(target) // 64 + 1)
        for index in _copies(as_numbers(features[some]), target[some], rescaled):
            is_copy = _copies(as_numbers(features[:, [index]]), target, rescaled)
            if is_copy and _is_used(fitted, index):
                self.report(
                    "target_in_features", fit.site.place, name=_name(fitted.features, index)
                )
                return


class TargetCutFromFeature(Rule):
    """A named target is one column cut at a threshold. Classes that truly differ leave a gap."""

    def on_fit(self, fitted: Fitted) -> None:
        fit, target = fitted.fit, fitted.fit.target
        named = hasattr(fitted.features, "columns") and getattr(fitted.target, "name", None)
        if not named or not fit.classifies or target is None or fit.table.width < 3:
            return
        first = target == target[0]
        if len(np.unique(target)) != 2 or min(first.sum(), (~first).sum()) < ENOUGH_ROWS:
            return
        for index, column in enumerate(as_numbers(np.asarray(fitted.features)).T):
            low, high = sorted((column[first], column[~first]), key=np.min)
            no_gap = 0 < high.min() - low.max() < 0.02 * np.ptp(column)
            if no_gap and len(np.unique(column)) > 20 and _is_used(fitted, index):
                name, cut = _name(fitted.features, index), f"{high.min():.4g}"
                self.report("target_in_features", fit.site.place, "target_cut", name=name, cut=cut)


def _is_used(fitted: Fitted, index: int) -> bool:
    return reaches_model(fitted.estimator, _name(fitted.features, index), index)


def _copies(columns: Numbers, target: Numbers, rescaled: bool) -> list[int]:
    with np.errstate(all="ignore"):
        if rescaled:
            same = np.abs(np.abs((_standard(columns).T * _standard(target)).mean(1)) - 1) < 1e-9
        else:
            same = (target == columns.T).all(1) & (np.ptp(target) > 0)
    return [int(index) for index in np.flatnonzero(same)]


def _standard(values: Numbers) -> Any:
    precise = values.astype(np.float64)
    return (precise - precise.mean(0)) / precise.std(0)


def _name(features: Any, index: int) -> str:
    return str(features.columns[index] if hasattr(features, "columns") else index)
