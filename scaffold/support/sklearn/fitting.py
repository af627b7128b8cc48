"""Starts a scikit-learn run, and finishes it: saves the model and gathers the report."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from sklearn.pipeline import Pipeline

from .. import PROJECT
from ..answers import Answers, Metric
from ..core.errors import InputError, as_script
from ..core.sources import read_code
from ..core.spreadsheets import write_csv
from ..report.rehearsal import rehearse
from ..report.results import write_results
from ..runs import Run, make_parser
from ..settings import Settings
from ..tables.dependence import measure_dependence
from ..tables.table import Data
from ..tables.text import telling_ngrams
from .candidates import choices_of, in_words
from .compare import Comparison
from .explain import coefficient_grid, coefficients, plot_importance
from .ngrams import SCORES, Matrices, preprocessors_in


@contextmanager
def start_run(metrics: Sequence[Metric]) -> Iterator[Run]:
    with as_script():
        code = read_code(PROJECT)
        settings = Settings(code)
        args = settings.parse(make_parser())
        settings.apply({})
        run = Run(settings, metrics, code)
        run.users_note = args.note or ""
        run.claim(args.out)
        try:
            yield run
        except BaseException as error:
            if not (run.folder / "model.pkl").exists():
                run.discard()
            if isinstance(error, KeyboardInterrupt):
                raise SystemExit("\nStopped.") from None
            raise


def finish(
    run: Run,
    model: Pipeline,
    data: Data,
    comparison: Comparison,
    train: Answers,
    test: Answers | None,
    final: Pipeline | None = None,
) -> None:
    """`model` is the one that was tested, and `final` the same after learning from all rows."""
    preprocessor, winner = comparison.preprocessor, comparison.winner
    if not isinstance(model, Pipeline) or list(model) != [preprocessor, winner]:
        raise InputError(
            "The pipeline in train.py must be the one that was cross-validated: the preprocessor, "
            "then the winner. Add a step to make_preprocessor in features.py, or add a model of "
            "your own to models.py and name it with --model."
        )
    run.save("model.pkl", {"model": model, "settings": run.config.sections})
    run.save_about()
    rehearse(run, test or train)
    if final is not None:
        inputs = data.table.inputs_for(data.table.frame.iloc[data.all])
        run.about = replace(run.about, inputs=inputs)
        run.save("model.pkl", {"model": final, "settings": run.config.sections})
        run.save_about()
    fitted_preprocessor, members = parts_of(model if final is None else final, comparison, run)

    name = f"The {comparison.name} model"
    if len(members) > 1:
        name = f"A blend of {len(members)} models ({', '.join(members)})"
    opening = f"{name} learned to predict {run.about.target} from {len(data.train):,} rows."
    facts: dict[str, Any] = {"device": "cpu", "model": comparison.name}
    facts.update(shares=comparison.shares, parameters={})
    for member, fitted in members.items():
        if choices := choices_of(fitted):
            facts["parameters"][member] = choices
            opening += f" {member} chose {in_words(choices)}."

    if comparison.grid is not None:
        run.sections["Comparison, by cross-validation"] = comparison.grid
    table = coefficients([fitted_preprocessor, *members.values()]) if len(members) == 1 else None
    if table is not None:
        write_csv(run.folder / "coefficients.csv", table)
        unit = "log-odds" if run.about.classes else "your units"
        run.sections[f"Coefficients, in {unit}"] = coefficient_grid(table)
    elif data.table.X.shape[1] > 1:
        X, y = data.table.take(data.test if len(data.test) else data.train)
        run.sections["What the model relies on"] = plot_importance(run, model, X, y)
    X_train, y_train = data.table.take(data.train)
    run.sections.update(telling_ngrams(preprocessors_in(preprocessor)[SCORES], X_train, y_train))
    measure_dependence(run, data, model, test)
    sets = {"train": train, "cross_validation": comparison.answers, "test": test}
    answers = {name: found for name, found in sets.items() if found is not None}
    write_results(run, answers, opening, 0 if final is None else len(data.all), **facts)


def parts_of(model: Pipeline, comparison: Comparison, run: Run) -> tuple[Any, dict[str, Any]]:
    """The fitted preprocessor, unless that gives n-grams, and the members of the fitted winner."""
    preprocessor, winner = model
    is_wrapped = len(comparison.shares) > 1 or run.about.class_weights is not None
    members = dict(winner.named_estimators_) if is_wrapped else {comparison.name: winner}
    if isinstance(preprocessor, Matrices):
        return preprocessor.fitted_.get(SCORES), {name: each[-1] for name, each in members.items()}
    return preprocessor, members
