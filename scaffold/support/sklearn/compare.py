"""Chooses a model by cross-validation. It is given the training rows and never sees the test."""

import math
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from sklearn.ensemble import VotingRegressor
from sklearn.pipeline import make_pipeline
from threadpoolctl import threadpool_limits

from ..answers import Answers, direction, measure
from ..core.errors import InputError
from ..core.spelling import suggest
from ..report.page import Grid
from ..report.summary import shown, title_of
from ..runs import Run
from ..tables.estimators import joined, squared_error
from ..tables.table import Data
from ..thresholds import choose_weights, decide
from .blend import Classifier, cross_validate_blend, find_shares
from .candidates import Candidate, as_candidate, has_own_threshold
from .ngrams import Matrices, Pick, preprocessors_in
from .trials import Trial, cross_validate

FEW_ROWS = 20_000
AUTO, BLEND = "auto", "blend"


@dataclass
class Comparison:
    name: str
    preprocessor: Any
    winner: Any  # not fitted yet
    shares: dict[str, float] = field(default_factory=dict)  # of each model in the winner
    answers: Answers | None = None  # the winner's, for training rows that it had not seen
    grid: Grid | None = None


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
        if candidates[wanted].matrix not in preprocessors_in(preprocessor):
            raise InputError(f"The candidate {wanted} needs the n-grams of a column of prose.")

    if len(data.train) < FEW_ROWS:  # threads would mostly wait, and far longer on a busy machine
        threadpool_limits(1)
    trials = cross_validate(candidates, preprocessor, data, run)
    run.settings.refuse_idle_flags()
    if not trials and wanted == AUTO:
        simplest = next((name for name in candidates if name not in baselines), "NAME")
        raise InputError(f"There are too few rows or groups to compare on. Try --model {simplest}.")
    if not trials:
        winner = assemble(candidates, {wanted: 1.0}, preprocessor, run)
        return Comparison(wanted, preprocessor, winner, {wanted: 1.0})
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
            has_own = name in candidates and has_own_threshold(candidates[name].model)
            score(trial, run, may_tune=name not in baselines and not has_own)

    name = pick(trials, rivals, run)
    shares = shares if name == BLEND else {name: 1.0}
    run.about = replace(run.about, class_weights=trials[name].class_weights)
    grid = show(trials, name, run)
    winner = assemble(candidates, shares, preprocessor, run)
    return Comparison(name, preprocessor, winner, shares, joined(trials[name].folds), grid)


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


def assemble(
    candidates: dict[str, Candidate], shares: dict[str, float], preprocessor: Any, run: Run
) -> Any:
    """The winner as one model. The preprocessor then makes only the matrices that it reads."""
    members, weights = [(name, candidates[name].model) for name in shares], list(shares.values())
    if isinstance(preprocessor, Matrices):
        preprocessor.set_params(wanted=sorted({candidates[name].matrix for name in shares}))
        members = [(n, make_pipeline(Pick(candidates[n].matrix), model)) for n, model in members]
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
