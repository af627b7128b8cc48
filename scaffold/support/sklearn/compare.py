"""Chooses a model by cross-validation. It is given the training rows and never sees the test."""

import math
import time
from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.ensemble import VotingRegressor

from ..answers import Answers, direction, measure
from ..core.errors import InputError
from ..core.spelling import suggest
from ..report.page import Grid
from ..report.summary import shown, title_of
from ..runs import Run
from ..tables.estimators import answers_of, joined, squared_error
from ..tables.table import Data
from ..thresholds import choose_weights, decide
from .blend import Classifier, cross_validate_blend, find_shares
from .candidates import (
    Candidate,
    TrainingSet,
    as_candidate,
    choices_of,
    has_own_threshold,
    in_words,
)

MOST_ROWS = 50_000  # enough to rank the candidates; the winner then learns from every row
AUTO, BLEND = "auto", "blend"


@dataclass
class Comparison:
    name: str
    preprocessor: Any
    winner: Any  # not fitted yet
    shares: dict[str, float] = field(default_factory=dict)  # of each model in the winner
    answers: Answers | None = None  # the winner's, for training rows that it had not seen
    grid: Grid | None = None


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


def compare(models: dict[str, Any], preprocessor: Any, data: Data, run: Run) -> Comparison:
    wanted = run.config.model
    if wanted not in [AUTO, *models]:
        raise InputError(f"models.py has no candidate {wanted}. {suggest(wanted, models)}")
    if taken := {AUTO, BLEND}.intersection(models):
        raise InputError(f"A candidate cannot be called {min(taken)}. Rename it in models.py.")
    candidates = {name: as_candidate(model) for name, model in models.items()}
    baselines = [name for name in candidates if candidates[name].is_baseline]
    if wanted != AUTO:
        candidates = {name: c for name, c in candidates.items() if name in [wanted, *baselines]}
    models = {name: candidate.model for name, candidate in candidates.items()}

    trials = cross_validate(candidates, preprocessor, data, run)
    run.settings.refuse_idle_flags()
    if not trials and wanted == AUTO:
        simplest = next((name for name in models if name not in baselines), "NAME")
        raise InputError(f"There are too few rows or groups to compare on. Try --model {simplest}.")
    if not trials:
        return Comparison(wanted, preprocessor, models[wanted], {wanted: 1.0})
    tried = [name for name, trial in trials.items() if trial.folds]
    if not tried:
        raise InputError("No candidate suits this table. Name one with --model, or add one.")
    rivals = [name for name in tried if name not in baselines] or tried
    shares = find_shares({name: joined(trials[name].folds) for name in rivals})
    if len(shares) > 1 and len(trials[rivals[0]].folds) > 1:
        folds = cross_validate_blend({name: trials[name].folds for name in rivals})
        mix = ", ".join(f"{share:.0%} {name}" for name, share in shares.items())
        trials[BLEND] = Trial(folds, remark=mix)
    for name, trial in trials.items():
        if trial.folds:
            score(trial, run, name not in baselines and not has_own_threshold(models.get(name)))

    name = pick(trials, rivals, run)
    shares = shares if name == BLEND else {name: 1.0}
    run.about = replace(run.about, class_weights=trials[name].class_weights)
    grid = show(trials, name, run)
    winner = assemble(models, shares, run)
    return Comparison(name, preprocessor, winner, shares, joined(trials[name].folds), grid)


def cross_validate(
    candidates: dict[str, Candidate], preprocessor: Any, data: Data, run: Run
) -> dict[str, Trial]:
    rows = data.train
    if len(rows) > MOST_ROWS:
        run.note(f"Comparing the models on {MOST_ROWS:,} of the {len(rows):,} training rows.")
        rows = np.sort(np.random.default_rng(run.config.seed).choice(rows, MOST_ROWS, False))
    folds = data.table.splitter.folds(rows, run.config.folds)
    print(f"Cross-validating on {len(folds)} folds by {title_of(run.metric)}", end="", flush=True)

    trials: dict[str, Trial] = {}
    reasons: dict[str, str] = {}
    for kept, held in folds:
        # Each fold fits its own preprocessor, so that nothing is learned from the rows it scores.
        (X_kept, y_kept), (X_held, y_held) = data.table.take(kept), data.table.take(held)
        prepare = clone(preprocessor)
        x_kept = prepare.fit_transform(X_kept, y_kept)
        x_held = prepare.transform(X_held)
        if not trials:
            classes, y = len(run.about.classes) or 1, data.table.y.iloc[data.train]
            facts = TrainingSet(len(data.train), x_kept.shape[1], classes, y)
            reasons = {name: item.reason_to_skip(facts) for name, item in candidates.items()}
            trials = start_trials(reasons, run.config.model)
        for name, trial in trials.items():
            if not trial.remark:
                began = time.perf_counter()
                try:
                    model = clone(candidates[name].model).fit(x_kept, y_kept)
                except ValueError as error:
                    cause = reasons[name] or str(error).strip()
                    raise InputError(f"\nThe candidate {name} cannot learn here. {cause}") from None
                trial.folds.append(answers_of(run, model, x_held, y_held))
                trial.choices[in_words(choices_of(model))] += 1
                trial.seconds += time.perf_counter() - began
        print(".", end="", flush=True)
    print()
    for trial in trials.values():
        if any(trial.choices):
            trial.remark = f"most folds chose {trial.choices.most_common(1)[0][0]}"
    return trials


def start_trials(reasons: dict[str, str], wanted: str) -> dict[str, Trial]:
    """A candidate that does not suit the table is skipped, unless it was asked for by name."""
    return {
        name: Trial(remark=f"skipped. {reason}" if reason and name != wanted else "")
        for name, reason in reasons.items()
    }


def score(trial: Trial, run: Run, may_tune: bool) -> None:
    """With a rare class, each model is judged with the threshold that suits it."""
    if may_tune and run.about.classes:
        trial.class_weights = choose_weights(joined(trial.folds), run.config.metric)
    if trial.class_weights is not None:
        for number, fold in enumerate(trial.folds):
            predicted = decide(fold.probabilities, trial.class_weights)
            trial.folds[number] = replace(fold, predicted=predicted)
    trial.score = measure(run.metric, joined(trial.folds))
    trial.fold_scores = np.array([measure(run.metric, fold) for fold in trial.folds])


def pick(trials: dict[str, Trial], rivals: list[str], run: Run) -> str:
    """The best score wins, and in a tie the earlier model. A blend wins if it is as good and
    steadier: its score is no worse than luck allows, and its squared error is lower."""
    sign = direction(run.metric, joined(trials[rivals[0]].folds))
    best = max(rivals, key=lambda n: round(np.nan_to_num(sign * trials[n].score, nan=-np.inf), 10))
    if BLEND not in trials:
        return best
    blend, single = trials[BLEND], trials[best]
    leads = np.nan_to_num(blend.fold_scores - single.fold_scores)
    luck = leads.std() / math.sqrt(len(leads))
    as_good = sign * (blend.score - single.score) >= -luck
    steadier = squared_error(joined(blend.folds)) < squared_error(joined(single.folds))
    exact = squared_error(joined(single.folds)) < 1e-12 * variance(single.folds)
    return BLEND if as_good and steadier and not exact else best


def variance(folds: list[Answers]) -> float:
    answers = joined(folds)
    return squared_error(answers.baseline(answers.actual))


def assemble(models: dict[str, Any], shares: dict[str, float], run: Run) -> Any:
    members, weights = [(name, models[name]) for name in shares], list(shares.values())
    classes, class_weights = run.about.classes, run.about.class_weights
    if len(members) == 1 and class_weights is None:
        return members[0][1]
    if not classes:
        return VotingRegressor(members, weights=weights)
    by_label = None if class_weights is None else dict(zip(classes, class_weights, strict=True))
    return Classifier(members, weights, by_label)


def show(trials: dict[str, Trial], winner: str, run: Run) -> Grid:
    rows = [["model", title_of(run.metric), "spread over the folds", ""]]
    for name, trial in trials.items():
        if not trial.folds:
            rows.append([name, "", "", trial.remark])
            print(f"  {name:18}{trial.remark}")
            continue
        known = trial.fold_scores[np.isfinite(trial.fold_scores)]
        spread = shown(known.std()) if len(known) else ""
        rows.append([name, shown(trial.score), spread, trial.remark])
        seconds = f"({trial.seconds:.1f} s)" if trial.seconds else ""
        print(
            f"  {name:18}{shown(trial.score):>10}", *filter(None, [seconds, trial.remark]), sep="  "
        )
    print(f"Fitting {winner}.", flush=True)
    return Grid(rows, chosen=winner, ends_in_words=True)
