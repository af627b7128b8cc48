"""Scores that do not say what they seem to."""

from collections.abc import Iterable

import numpy as np

from ...findings import Finding, Rule, finding
from ...sites import Place
from ..events import Prediction, Score, Validation
from ..tables import Numbers

NEEDS_SCORES = (
    "roc_auc_score",
    "roc_curve",
    "precision_recall_curve",
    "average_precision_score",
    "log_loss",
)
ORDER_MATTERS = (
    *NEEDS_SCORES,
    "r2_score",
    "explained_variance_score",
    "mean_absolute_percentage_error",
    "precision_score",
    "recall_score",
    "fbeta_score",
    "balanced_accuracy_score",
    "precision_recall_fscore_support",
    "confusion_matrix",
    "classification_report",
)


class MetricSwapped(Rule):
    """Accuracy and the squared error are the same either way round, so they pass."""

    def on_score(self, score: Score) -> None:
        weighted_f1 = score.metric == "f1_score" and score.options.get("average") == "weighted"
        matters = score.metric in ORDER_MATTERS and score.options.get("average") != "micro"
        if score.swapped and (matters or weighted_f1):
            mistake = "r2_swapped" if score.metric == "r2_score" else "metric_swapped"
            self.report(mistake, score.site.place, "metric_swapped", name=score.metric)


class ClassesForScores(Rule):
    """A metric that ranks the rows gets the classes that `predict` gives."""

    def on_score(self, score: Score) -> None:
        prediction = score.prediction
        if score.metric in NEEDS_SCORES and prediction and score.unchanged and not score.swapped:
            fit = prediction.fit
            if prediction.method == "predict" and fit.kind == "model" and fit.classifies:
                self.report("classes_for_scores", score.site.place, name=score.metric)


class OnlyATrainingScore(Rule):
    def __init__(self) -> None:
        super().__init__()
        self._has_another_score = False

    def on_score(self, score: Score) -> None:
        prediction = score.prediction
        if prediction and not prediction.site.held_out and _is_on_training_rows(prediction):
            self.report("scored_on_training", score.site.place, rows=len(prediction.table))
        else:
            self._has_another_score = True

    def on_prediction(self, prediction: Prediction) -> None:
        """The test rows may be scored by hand."""
        if prediction.site.held_out or prediction.in_test_set:
            self._has_another_score |= not _is_on_training_rows(prediction)

    def on_validation(self, validation: Validation) -> None:
        self._has_another_score = True

    def on_scored(self, _: object) -> None:
        self._has_another_score = True

    def findings(self, complete: bool) -> Iterable[Finding]:
        return self.found.values() if complete and not self._has_another_score else []


def _is_on_training_rows(prediction: Prediction) -> bool:
    table, learned = prediction.table, prediction.fit.table
    if table.digest == learned.digest:
        return True
    return table.count_in(learned) == len(table) and learned.chance < 0.2


class NoBetterThanMajority(Rule):
    """No model of the file beats the commonest class. A weak one among others is a comparison."""

    def __init__(self) -> None:
        super().__init__()
        self._best: Finding | None = None
        self._beaten = False

    def on_score(self, score: Score) -> None:
        prediction, actual, answers = score.prediction, score.actual, score.answers
        if actual is None or (prediction and prediction.fit.kind == "baseline"):
            return
        if prediction and _is_on_training_rows(prediction):
            return
        if score.metric == "accuracy_score" and not score.options:
            self._judge(float(score.value), actual, score.site.place if prediction else None)
        elif score.metric != "confusion_matrix" and answers is not None:
            # The author looks past accuracy, and may be trading it for recall.
            self._beaten |= 1 - _commonest_share(answers) > (1 - _commonest_share(actual)) / 4

    def on_validation(self, validation: Validation) -> None:
        if validation.accuracy is not None and validation.actual is not None:
            self._judge(validation.accuracy, validation.actual, validation.site.place)

    def _judge(self, accuracy: float, actual: Numbers, place: Place | None) -> None:
        share = _commonest_share(actual)
        if accuracy > share + 0.03 * (1 - share):
            self._beaten = True
        elif place and len(actual) >= 30 and share < 1:
            values = {"accuracy": f"{accuracy:.1%}", "share": f"{share:.1%}"}
            self._best = self._best or finding("no_better_than_majority", place, **values)

    def findings(self, complete: bool) -> Iterable[Finding]:
        return [self._best] if self._best and not self._beaten else []


def _commonest_share(labels: Numbers) -> float:
    return float(np.unique(labels, return_counts=True)[1].max() / len(labels))
