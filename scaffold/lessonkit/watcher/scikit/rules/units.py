"""Numbers on one scale that meet numbers on another."""

import numpy as np

from ...findings import Rule
from ..events import Fitted, Question, Score
from ..tables import Numbers, Table, summary


class NotTransformed(Rule):
    """The model learned from scaled rows, and is asked about rows like those before the scaler."""

    def on_question(self, question: Question) -> None:
        fit = question.fit
        scaler = next((origin for origin in fit.origins if origin.kind == "scaler"), None)
        if scaler is None or scaler in question.origins or self.found:
            return
        table = summary(question.features)
        if table and table.width == fit.table.width == scaler.table.width:
            if _distances(table, fit.table).max() <= 10:
                return
            as_raw = _distances(table, scaler.table)
            if np.median(as_raw) < 2 and as_raw.max() < 5:
                line = scaler.site.place.line
                self.report("not_transformed", question.site.place, name=scaler.name, line=line)


def _distances(table: Table, usual: Table) -> Numbers:
    """For each column, how many standard deviations its typical value lies from the usual mean."""
    varied = usual.sample.std(0) > 0
    ours, theirs = table.sample[:, varied], usual.sample[:, varied]
    if not ours.size:
        return np.zeros(1, dtype=np.float32)
    distances = np.abs(np.median(ours, axis=0) - theirs.mean(0)) / theirs.std(0)
    return np.asarray(distances, dtype=np.float32)


class UnitsDiffer(Rule):
    """The answers follow the targets closely, but only one of the two was converted back."""

    def __init__(self) -> None:
        super().__init__()
        self._learned: Numbers | None = None

    def on_fit(self, fitted: Fitted) -> None:
        if fitted.fit.kind == "model":
            self._learned = None if fitted.fit.classifies else fitted.fit.target

    def on_score(self, score: Score) -> None:
        learned, actual, answers = self._learned, score.actual, score.answers
        if learned is None or actual is None or answers is None or len(actual) != len(answers):
            return
        if not _far_apart(actual, answers) or np.corrcoef(actual, answers)[0, 1] < 0.7:
            return
        # A model that has hardly learned is also far off, but with its very own answers.
        if _far_apart(actual, learned) or (_far_apart(answers, learned) and not score.unchanged):
            means = {"actual": f"{actual.mean():.3g}", "answers": f"{answers.mean():.3g}"}
            self.report("units_differ", score.site.place, **means)


def _far_apart(first: Numbers, second: Numbers) -> bool:
    narrow, wide = sorted((float(first.std()), float(second.std())))
    return 0 < 5 * narrow < wide and bool(abs(first.mean() - second.mean()) > 1.2 * wide)
