"""Takes each candidate through the folds of a cross-validation."""

import math
import time
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from ..answers import Answers
from ..core.errors import InputError
from ..report.summary import title_of
from ..runs import Run
from ..tables.estimators import answers_of
from ..tables.table import Data
from .candidates import Candidate, TrainingSet, choices_of, in_words
from .ngrams import NGRAMS, SCORES, preprocessors_in

MOST_ROWS = 50_000  # enough to rank the candidates; the winner then learns from every row


@dataclass
class Trial:
    """One candidate's way through the folds."""

    folds: list[Answers] = field(default_factory=list)
    choices: Counter[str] = field(default_factory=Counter)
    seconds: float = 0.0
    remark: str = ""
    class_weights: list[float] | None = None
    score: float = math.nan
    fold_scores: np.ndarray = field(default_factory=lambda: np.zeros(0))


def cross_validate(
    candidates: dict[str, Candidate], preprocessor: Any, data: Data, run: Run
) -> dict[str, Trial]:
    rows = data.train
    if len(rows) > MOST_ROWS:
        run.note(f"Comparing the models on {MOST_ROWS:,} of the {len(rows):,} training rows.")
        rows = np.sort(np.random.default_rng(run.config.seed).choice(rows, MOST_ROWS, False))
    preprocessors = needed(preprocessor, candidates, data, run)
    candidates = {
        name: candidate
        for name, candidate in candidates.items()
        if candidate.matrix in preprocessors or candidate.is_baseline
    }
    folds = data.table.splitter.folds(rows, run.config.folds)
    print(f"Cross-validating on {len(folds)} folds by {title_of(run.metric)}", end="", flush=True)

    trials: dict[str, Trial] = {}
    reasons: dict[str, str] = {}
    for kept, held in folds:
        # Each fold fits its own preprocessor, so that nothing is learned from the rows it scores.
        (X_kept, y_kept), (X_held, y_held) = data.table.take(kept), data.table.take(held)
        fitted = {name: clone(each) for name, each in preprocessors.items()}
        x_kept = {name: each.fit_transform(X_kept, y_kept) for name, each in fitted.items()}
        x_held = {name: each.transform(X_held) for name, each in fitted.items()}
        if not trials:
            # A refit must not meet a target, such as a negative one, that rules the winner out.
            y = data.table.y.iloc[data.all if run.refits else data.train]
            reasons = {n: reason_to_skip(each, x_kept, y, data) for n, each in candidates.items()}
            trials = start_trials(reasons, run.config.model)
        for name, trial in trials.items():
            if not trial.remark:
                began, candidate = time.perf_counter(), candidates[name]
                matrix = min(x_kept) if candidate.is_baseline else candidate.matrix
                try:
                    model = clone(candidate.model).fit(x_kept[matrix], y_kept)
                except ValueError as error:
                    cause = reasons[name] or str(error).strip()
                    raise InputError(f"\nThe candidate {name} cannot learn here. {cause}") from None
                trial.folds.append(answers_of(run, model, x_held[matrix], y_held))
                trial.choices[in_words(choices_of(model))] += 1
                trial.seconds += time.perf_counter() - began
        print(".", end="", flush=True)
    print()
    for trial in trials.values():
        if any(trial.choices):
            trial.remark = f"most folds chose {trial.choices.most_common(1)[0][0]}"
    return trials


def needed(
    preprocessor: Any, candidates: dict[str, Candidate], data: Data, run: Run
) -> dict[str, Any]:
    """The preprocessors to fit. Of prose alone, the scores would take long and add nothing."""
    offered = preprocessors_in(preprocessor)
    rivals = [each for each in candidates.values() if not each.is_baseline]
    wanted = {each.matrix for each in rivals} & offered.keys() or {SCORES}
    if len(wanted) > 1 and set(data.table.features.roles.values()) == {"text"}:
        run.note("The table has only prose, so only the models of n-grams compete.")
        wanted = {NGRAMS}
    return {name: offered[name] for name in wanted}


def reason_to_skip(candidate: Candidate, matrices: dict[str, Any], y: pd.Series, data: Data) -> str:
    if candidate.is_baseline:
        return ""
    X, classes = matrices[candidate.matrix], len(data.about.classes) or 1
    return candidate.reason_to_skip(TrainingSet(len(data.train), X.shape[1], classes, y, X))


def start_trials(reasons: dict[str, str], wanted: str) -> dict[str, Trial]:
    """A candidate that does not suit the table is skipped, unless it was asked for by name."""
    return {
        name: Trial(remark=f"skipped. {reason}" if reason and name != wanted else "")
        for name, reason in reasons.items()
    }
