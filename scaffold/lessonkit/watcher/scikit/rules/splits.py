"""A split that does not give a fair test set."""

import numpy as np

from ...findings import Rule
from ...overlap import FEWEST_ROWS
from ...sites import Place
from ..events import Score, Split
from ..tables import is_among


class SplitRule(Rule):
    """It reports at the split that made the scored rows, or failing that at the fit."""

    def __init__(self) -> None:
        super().__init__()
        self._splits: dict[tuple[int, int], Place] = {}

    def on_split(self, split: Split) -> None:
        self._splits = {(split.rows, split.test_rows): split.site.place}

    def report_split(self, mistake: str, score: Score, **values: object) -> None:
        assert score.prediction
        fit, table = score.prediction.fit, score.prediction.table
        place = self._splits.get((len(fit.table) + len(table), len(table)), fit.site.place)
        self.report(mistake, place, mistake, **values)


class OversampledBeforeSplit(SplitRule):
    """The model has seen most test rows of one class, and next to none of the others."""

    def on_score(self, score: Score) -> None:
        prediction, actual = score.prediction, score.actual
        if not prediction or not prediction.fit.classifies or actual is None:
            return
        rows = prediction.table.rows
        seen = is_among(rows, prediction.fit.table.distinct)
        if len(actual) != len(rows) or seen.all() or len(np.unique(rows[seen])) < FEWEST_ROWS:
            return
        classes = [actual == label for label in np.unique(actual)]
        shares = [seen[members].mean() for members in classes if members.sum() >= 2 * FEWEST_ROWS]
        if shares and max(shares) >= 0.7 and min(shares) <= 0.05:
            self.report_split(
                "oversampled_before_split", score, seen=int(seen.sum()), rows=len(rows)
            )


class SplitInOrder(SplitRule):
    """Rows that are sorted by class were cut in two."""

    def on_score(self, score: Score) -> None:
        prediction, actual = score.prediction, score.actual
        learned = prediction.fit.target if prediction and prediction.fit.classifies else None
        if learned is None or actual is None or np.count_nonzero(np.diff(learned)) > 100:
            return
        labels = np.concatenate([learned, actual])
        classes = len(np.unique(labels))
        in_order = np.count_nonzero(np.diff(labels)) == classes - 1
        if in_order and len(labels) >= classes * FEWEST_ROWS:
            self.report_split(
                "split_in_order", score, count=len(np.unique(actual)), classes=classes
            )
