"""Says in plain words how good the model is, how sure that is, and why it may mislead."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..answers import Answers, Metric, direction, measure, name_of
from ..runs import Run
from ..thresholds import threshold_of

RESAMPLES = 200
MOST_ROWS = 10_000  # in one resample; the spread of more is worked out from theirs
NAMES = {"r2": "R2", "roc_auc": "ROC AUC", "f1": "F1", "f1_macro": "macro F1"}
NAMES |= {"mae": "MAE", "mse": "MSE", "rmse": "RMSE"}


class Interval(NamedTuple):
    low: float
    high: float
    beats_baseline: bool


def title_of(metric: Metric) -> str:
    return NAMES.get(name_of(metric), name_of(metric).replace("_", " "))


def shown(figure: float) -> str:
    if abs(figure) >= 1000:
        return f"{figure:,.0f}"
    if abs(figure) >= 10:
        return f"{figure:.1f}"
    return f"{figure:.2g}" if 1e-9 < figure < 0.01 else f"{figure:z.3f}"


def summarize(run: Run, sets: Mapping[str, Answers], results: dict[str, Any]) -> list[str]:
    """The summary's sentences. It adds to the run's warnings, and an interval to `results`."""
    name, title = name_of(run.metric), title_of(run.metric)
    if "test" not in sets:
        return ["No rows were held out, so there is no test of how the model does on new data."]
    test, constant = sets["test"], sets["constant"]
    rows = len(test.actual)
    if rows < 30:
        run.warn("few_test_rows", f"With only {rows} test rows, this is a rough estimate.")
    if name not in results["test"]:
        run.warn("no_score", f"These test rows give no {title}: they lack a class that it needs.")
        return class_sentences(run, test) if test.has_classes else []

    always = repr(constant.predicted.tolist()[0]) if test.has_classes else "the training mean"
    guesses = {f"Always answering {always}": constant}
    if sets["baseline"] is not constant:
        whose = f" of each {' and '.join(run.series)}" if run.series else ""
        guesses = {f"Repeating the last known value{whose}": sets["baseline"], **guesses}
    scores = {words: measure(run.metric, answers) for words, answers in guesses.items()}
    sign = direction(run.metric, test)
    hardest = max(scores, key=lambda words: sign * scores[words])
    figure, guess, baseline = results["test"][name], scores[hardest], guesses[hardest]

    interval = bootstrap(run, test, baseline)
    results["interval"] = {"metric": name, "low": interval.low, "high": interval.high}
    which = "the latest" if run.split == "time" else "the"
    verdict = (
        f"On {which} {rows:,} test rows, which the model never saw, {title} is {shown(figure)} "
        f"(95% interval {shown(interval.low)} to {shown(interval.high)}). "
    )
    verdict += " ".join(f"{words} gives {shown(score)}." for words, score in scores.items())
    sentences = [verdict]
    if test.has_classes:
        sentences += class_sentences(run, test)
    else:
        error = shown(np.abs(test.actual - test.predicted).mean())
        sentences.append(f"A prediction of {run.about.target} is off by {error} on average.")

    if sign * figure <= sign * guess:
        run.warn("no_better_than_baseline", "The model does no better than the baseline.")
    elif not interval.beats_baseline or skill(run.metric, test, baseline) < 0.01:
        message = "The model does no better than the baseline, beyond what luck could explain."
        run.warn("no_better_than_baseline", message)
    elif results["test"].get("r2", 0) < 0:
        message = "R2 is below 0: the model does no better than a baseline that knew the test mean."
        run.warn("no_better_than_baseline", message)
    return sentences + overfitting(run, sets["train"], test, constant)


def class_sentences(run: Run, test: Answers) -> list[str]:
    if test.positive is None:
        found = pd.Series(test.actual == test.predicted).groupby(test.actual).agg(["sum", "size"])
        hardest = int((found["sum"] / found["size"]).argmin())
        label = found.index.tolist()[hardest]
        right, rows = found.iloc[hardest]
        if right == rows:
            return []
        return [
            f"The hardest class is {label!r}: the model finds {right:,} of those {rows:,} rows."
        ]
    actual, named = test.actual == test.positive, test.predicted == test.positive
    sentence = (
        f"The model finds {np.sum(actual & named):,} of the {actual.sum():,} rows of the class "
        f"{test.positive!r}, and wrongly gives that answer for {np.sum(named & ~actual):,}."
    )
    threshold = threshold_of(list(test.probabilities), run.about.class_weights, test.positive)
    if threshold is not None:
        sentence += (
            f" That class is rare, so it is the answer from a probability of {threshold:.2g}, "
            "a threshold that was chosen without the test rows."
        )
    return [sentence]


def overfitting(run: Run, train: Answers, test: Answers, baseline: Answers) -> list[str]:
    """Compares how far the model gets from the baseline towards perfect, here and there."""
    if any(warning["id"] in ("leak", "outlier") for warning in run.warnings):
        return []  # those explain the figures better
    train = train.sample(MOST_ROWS)
    on_train = skill(run.metric, train, train.baseline(train.actual))
    on_test = skill(run.metric, test, baseline)
    if not on_train - on_test > 0.2:
        return []
    figures = f"{title_of(run.metric)} is {shown(measure(run.metric, train))} on the training rows"
    if on_test > on_train / 4:
        why = "later rows are harder" if run.split == "time" else "it partly knows those by heart"
        return [f"Its {figures}, but {why}. Expect the test figure."]
    cause = "The model overfits"
    if run.split != "random":
        others = "later rows" if run.split == "time" else "new groups"
        cause = f"What the model learned does not carry over to {others}"
    run.warn("overfitting", f"{cause}: its {figures}, and far worse on the test rows.")
    return []


def skill(metric: Metric, answers: Answers, baseline: Answers) -> float:
    """0 for the baseline's score, and 1 for a perfect one."""
    worst, best = measure(metric, baseline), measure(metric, answers.perfect())
    return (measure(metric, answers) - worst) / (best - worst) if best != worst else math.nan


def bootstrap(run: Run, test: Answers, baseline: Answers) -> Interval:
    """Score many samples of the test rows. Rows that belong together are drawn together."""
    rows = len(test.actual)
    groups = run.test_groups
    if groups is None or len(groups) != rows or len(pd.unique(groups)) < 5:
        groups = np.arange(rows)
    codes = pd.factorize(groups)[0]
    count = int(codes.max()) + 1
    drawn = max(5, min(count, round(count * MOST_ROWS / rows)))
    random = np.random.default_rng(0)
    scores = []
    for _ in range(RESAMPLES):
        times_drawn = np.bincount(random.integers(count, size=drawn), minlength=count)
        sample = np.repeat(np.arange(rows), times_drawn[codes])
        scores.append([measure(run.metric, side.take(sample)) for side in (test, baseline)])

    figures = np.array([measure(run.metric, side) for side in (test, baseline)])
    resampled = figures + (np.array(scores) - figures) * math.sqrt(drawn / count)
    resampled = np.vstack([figures, resampled[np.isfinite(resampled).all(axis=1)]])
    low, high = np.quantile(resampled[:, 0], [0.025, 0.975]).tolist()
    if test.has_classes and low == 1:  # no mistake in n rows still allows for 3 in n
        rarest = np.unique(test.actual, return_counts=True)[1].min()
        low = max(0, 1 - 3 / (rows if name_of(run.metric) == "accuracy" else rarest))
    lead = direction(run.metric, test) * (resampled[:, 0] - resampled[:, 1])
    return Interval(float(low), float(high), bool(np.quantile(lead, 0.05) > 0))
