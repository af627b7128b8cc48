"""Writes a run's results: report.html for people, and metrics.json and CSV files for programs."""

import inspect
import warnings
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import precision_recall_fscore_support

from .. import PROJECT
from ..answers import Answers, answer_columns, measure_all, name_of
from ..core.files import write_json, write_text
from ..core.spreadsheets import write_csv
from ..runs import Run
from ..thresholds import threshold_of
from .page import Grid, make_page
from .plots import plot_answers
from .summary import shown, summarize

MOST_TRAINING_ROWS = 100_000  # enough to compare with the test rows
SETS = ("train", "validation", "cross_validation", "test", "baseline")


def write_results(
    run: Run, sets: dict[str, Answers], opening: str, refit_rows: int, **facts: Any
) -> None:
    """`sets` has the answers for "train", and for those others of SETS that the run has."""
    scored = sets.get("test", sets["train"])
    for name in run.settings.unread():
        run.remarks.append(f"The setting {name} had no effect: training did not read it.")
    constant = scored.baseline(sets["train"].actual)
    sets = sets | {"constant": constant, "baseline": constant}
    if run.last_known is not None and len(run.last_known) == len(scored.actual) and "test" in sets:
        sets["baseline"] = scored.sure_of(run.last_known)
    sets["train"] = sets["train"].sample(MOST_TRAINING_ROWS)

    results: dict[str, Any] = {
        "task": "classification" if scored.has_classes else "regression",
        "seed": run.config.seed,
        **facts,
        "metric": name_of(run.metric),
        "split": run.split,
        "refit": refit_rows > 0,
        "test": {},
    }
    for kind in SETS:
        if kind in sets:
            results[kind] = measure_all(run.metrics, sets[kind])
    summary = [opening, *summarize(run, sets, results), *run.remarks]
    if refit_rows:
        summary.append(
            f"After the test, the model was fitted again on all {refit_rows:,} rows, and "
            "predict.py uses that one. The figures here are those of the first fit."
        )
    elif run.refits and "test" in sets:
        summary.append("train.py has no step that refits, so predict.py uses the tested model.")
    sections: dict[str, Any] = {"Metrics": metrics_grid(run, results)}
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "A single label|The number of unique classes")
        sections["Test rows" if "test" in sets else "All rows"] = plot_answers(scored)
        if scored.has_classes:
            results["classes"] = each_class(scored)
            sections["Each class"] = class_grid(results["classes"])
    if scored.positive is not None:
        labels, weights = list(scored.probabilities), run.about.class_weights
        results["positive_class"] = scored.positive
        results["threshold"] = threshold_of(labels, weights, scored.positive)
    results.update(summary=summary, warnings=run.warnings, notes=run.notes)
    results["other_splits"] = run.other_splits

    sections.update(run.sections)
    if run.notes:
        sections["About the data"] = run.notes
    settings = [[name, str(value)] for name, value in run.config.values().items()]
    sections["Settings"] = Grid([["setting", "value"], *settings], ends_in_words=True)
    cautions = [warning["message"] for warning in run.warnings]
    subtitle = ": ".join(filter(None, [f"Run {run.folder.name}", run.users_note]))
    page = make_page(PROJECT.name, subtitle, summary, cautions, sections)
    write_text(run.folder / "report.html", page)
    write_test_predictions(run, sets.get("test", scored.take(np.arange(0))))
    write_json(run.folder / "metrics.json", results)

    print_results(sections["Metrics"], summary, cautions)
    # The test figures stay out of runs/summary.csv, so that nobody chooses a run by them.
    figures: dict[str, Any] = {
        name: facts[name] for name in ("model", "best_epoch") if name in facts
    }
    for kind in ("validation", "cross_validation"):
        figures.update({f"{kind}_{name}": value for name, value in results.get(kind, {}).items()})
    run.close(figures)
    print(f"Open {run.folder / 'report.html'}")


def metrics_grid(run: Run, results: dict[str, Any]) -> Grid:
    sets = [kind for kind in SETS if results.get(kind)]
    rows = [["", *(kind.replace("_", "-") for kind in sets), "what it means"]]
    for metric in run.metrics:
        figures = [results[kind].get(name_of(metric)) for kind in sets]
        cells = ["-" if figure is None else shown(figure) for figure in figures]
        meaning = (inspect.getdoc(metric) or "").partition("\n")[0]
        rows.append([name_of(metric), *cells, meaning])
    return Grid(rows, chosen=name_of(run.metric), ends_in_words=True)


def each_class(answers: Answers) -> list[dict[str, Any]]:
    labels = answers.probabilities.columns.tolist()
    precision, recall, _, rows = precision_recall_fscore_support(
        answers.actual, answers.predicted, labels=labels, average=None, zero_division=0
    )
    table = pd.DataFrame({"class": labels, "rows": rows, "precision": precision, "recall": recall})
    return [dict(row) for _, row in table.astype(object).iterrows()]


def class_grid(classes: list[dict[str, Any]]) -> Grid:
    rows = [["class", "rows", "precision", "recall"]]
    for item in classes:
        recall = shown(item["recall"]) if item["rows"] else "-"
        rows.append([str(item["class"]), f"{item['rows']:,.0f}", shown(item["precision"]), recall])
    return Grid(rows)


def write_test_predictions(run: Run, test: Answers) -> None:
    origins = run.test_rows
    if origins is None or len(origins) != len(test.actual):
        origins = pd.DataFrame({"row": range(len(test.actual))})
    origins = origins.reset_index(drop=True)
    answers = answer_columns(test.predicted, test.probabilities)
    answers = answers.rename(columns={"prediction": "predicted"})
    answers.insert(0, "actual", test.actual)
    others = origins.drop(columns=["row", "actual"], errors="ignore")
    columns = [origins[["row"]], answers.iloc[:, :2], others, answers.iloc[:, 2:]]
    table = pd.concat(columns, axis="columns").sort_values("row")
    write_csv(run.folder / "test_predictions.csv", table)


def print_results(metrics: Grid, summary: list[str], cautions: list[str]) -> None:
    print()
    for name, *cells, _ in metrics.rows:
        print(f"{name:18}", *(f"{cell:>16}" for cell in cells))
    print()
    for sentence in [*summary, *(f"Take care: {caution}" for caution in cautions)]:
        print(sentence)
