"""The candidates stay sane on strange rows, and those of n-grams see the n-grams themselves."""

import itertools

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression
from table_helpers import TASKS, Project, houses

from scaffold.support.answers import Answers
from scaffold.support.report.plots import plot_answers
from scaffold.support.tables import RegressionImputer

QUICK = ("--set", "folds=2")


def answers(project, rows):
    return np.array([float(row["prediction"]) for row in project.predict(rows)])


@pytest.fixture(scope="module")
def stays(tmp_path_factory):
    """The target follows the difference of two columns, and a rare label comes with a number."""
    random = np.random.default_rng(0)
    start = random.uniform(0, 3000, 300).round(1)
    table = houses(300).assign(start=start, end=start + random.uniform(1, 20, 300).round(1))
    table["pool"] = ["small", "large", "large"] + ["no"] * 297
    table["litres"] = np.where(table["pool"] == "no", 0, random.integers(500, 510, 300))
    table["y"] += 20_000 * (table["end"] - table["start"]) + random.normal(0, 20_000, 300)
    project = Project.of(tmp_path_factory.mktemp("stays"), table, "regression", *QUICK)
    return project, table


@pytest.mark.parametrize("model", ["auto", "ridge", "log-ridge", "svm"])
def test_a_missing_value_or_an_unseen_label_moves_no_answer_wildly(stays, model):
    project, table = stays
    run = project.train("--model", model)
    assert "linear" not in run.metrics["shares"]
    rows = table.drop(columns="y")[10:30]
    changes = [{"start": None}, {"end": None}, {"litres": None}, {"pool": None}, {"pool": "lake"}]
    usual, *others = answers(project, pd.concat(rows.assign(**c) for c in [{}, *changes])).reshape(
        -1, 20
    )
    assert np.abs(others - usual).max() < 2 * table["y"].std()


@pytest.mark.parametrize("seed", range(5))
def test_the_imputer_agrees_with_a_linear_regression_on_the_other_columns(seed):
    random = np.random.default_rng(seed)
    x = (random.normal(size=(5000, 5)) + random.normal(size=(5000, 1))) * [1, 10, 1e-3, 1e5, 2] + 7
    missing = random.random((20, 5)) < [0.4, 0.4, 0.4, 0.4, 0]
    filled = (
        RegressionImputer(keep_empty_features=True)
        .fit(x)
        .transform(np.where(missing, np.nan, x[:20]))
    )
    z, z_filled = ((values - x.mean(axis=0)) / x.std(axis=0) for values in (x, filled))
    for row, absent in enumerate(missing):
        assert list(filled[row, ~absent]) == list(x[row, ~absent])
        if absent.any():
            wanted = (
                LinearRegression().fit(z[:, ~absent], z[:, absent]).predict(z[[row]][:, ~absent])
            )
            assert z_filled[row, absent] == pytest.approx(wanted[0], abs=0.01)


def test_an_answer_far_outside_the_targets_range_is_named(tmp_path):
    project = Project.of(tmp_path, houses(), "regression", *QUICK)
    project.train("--model", "linear")
    project.predict("area,rooms,city\n100,3,Alder\n200,6,Birch\n")
    assert "The prediction lies" not in project.said
    project.predict("area,rooms,city\n100,3,Alder\n-6,1,Alder\n400,1,Alder\n")
    assert "far outside the range of y" in project.said
    assert "in 2 of 3 rows, reaching 810,000 in row 3" in project.said


def reviews(rows=300):
    """Whether a review is good depends on one of its words."""
    random = np.random.default_rng(0)
    is_good = random.random(rows) < 0.5
    filler = [" ".join(f"w{n}" for n in random.integers(50, size=8)) for _ in range(rows)]
    texts = [
        f"{text} {'fine' if good else 'poor'}" for text, good in zip(filler, is_good, strict=True)
    ]
    return pd.DataFrame({"review": texts, "y": is_good * 1})


@pytest.mark.parametrize("task", TASKS)
def test_prose_alone_goes_to_the_models_of_ngrams(tmp_path, task):
    run = Project.of(tmp_path, reviews(), task, *QUICK).train()
    assert all(name.startswith("ngram-") for name in run.metrics["shares"])
    assert run.metrics["test"][run.metrics["metric"]] > 0.9
    assert "only the models of n-grams compete" in run.said and "fine" in run.report


def test_a_blend_can_hold_models_of_ngrams_and_of_scores(tmp_path):
    table = reviews().assign(x=np.random.default_rng(1).uniform(-2, 2, 300).round(3))
    table["y"] = (5 * table["y"] + table["x"] + np.random.default_rng(2).normal(size=300)).round(3)
    project = Project.of(tmp_path, table, "regression", *QUICK)
    two = '{"ngrams": Candidate(Ridge(alpha=2), ngrams=True), "forest": forest(seed)}'
    project.edit("models.py", "    return {\n", f"    return {two} or {{\n")
    run = project.train()
    assert set(run.metrics["shares"]) == {"ngrams", "forest"}
    again = answers(project, table.loc[run.test_rows])
    assert again == pytest.approx([float(row["predicted"]) for row in run.answers])


def test_a_model_of_ngrams_is_refused_without_prose(tmp_path):
    with pytest.raises(SystemExit, match="ngram-svm needs the n-grams of a column of prose"):
        Project.of(tmp_path, houses(task="classification"), "classification").train(
            "--model", "ngram-svm"
        )


def test_a_support_vector_machine_copes_with_a_class_of_one_row(tmp_path):
    table = houses(task="classification")
    table.loc[0, "y"] = "odd"
    run = Project.of(tmp_path, table, "classification", *QUICK).train("--model", "svm")
    assert run.metrics["test"]["accuracy"] > 0.85 and "probability_odd" in run.answers[0]


def test_a_numeric_id_gets_both_figures_beside_a_column_that_explains_more(tmp_path):
    random = np.random.default_rng(0)
    table = pd.DataFrame(itertools.product(range(1, 51), range(0, 22, 2)), columns=["chick", "age"])
    growth = np.repeat(random.normal(9, 2.5, 50), 11)
    table["y"] = (40 + growth * table["age"] + random.normal(0, 3, 550)).round()
    run = Project.of(tmp_path, table, "regression", *QUICK).train("--model", "boosting")
    [other] = run.metrics["other_splits"]
    assert other["by"] == "chick" and other["r2"] < run.metrics["test"]["r2"] - 0.1


@pytest.mark.parametrize(("low", "high"), [(0, 1), (1e5, 9e5), (999_990, 999_999), (-5e9, 5e9)])
def test_the_ticks_of_a_plot_do_not_overlap_and_show_whole_values(low, high):
    actual = np.linspace(low, high, 50)
    figure = plot_answers(Answers(actual, actual + (high - low) * np.sin(actual) / 20))
    figure.draw_without_rendering()
    for axes in figure.axes:
        left, right = axes.get_xlim()
        ticks = [tick for tick in axes.get_xticklabels() if left <= tick.get_position()[0] <= right]
        boxes = [tick.get_window_extent() for tick in ticks]
        assert len(ticks) >= 2
        assert all(one.x1 + 5 < other.x0 for one, other in itertools.pairwise(boxes))
        for tick in ticks:
            assert float(
                tick.get_text().replace(",", "").replace("\N{MINUS SIGN}", "-")
            ) == pytest.approx(tick.get_position()[0])


def test_one_odd_row_with_a_missing_value_does_not_answer_for_all_such_rows(tmp_path):
    table = houses(200).assign(noise=np.random.default_rng(1).normal(size=200).round(3))
    table.loc[:1, ["noise", "y"]] = [np.nan, 900_000]
    project = Project.of(tmp_path, table, "regression", *QUICK)
    project.train("--model", "linear", "--test-size", "0")
    known, lacking = answers(project, "area,rooms,city,noise\n100,3,Alder,0\n100,3,Alder,\n")
    assert lacking == pytest.approx(known, rel=0.02)


def test_prose_that_add_features_computes_is_prose(tmp_path):
    project = Project.of(tmp_path, reviews(), "classification", *QUICK)
    joined = '    return pd.DataFrame({"all": "said: " + table["review"]})\n'
    project.edit("features.py", "    return table\n", joined)
    assert project.train().metrics["test"]["accuracy"] > 0.9


def test_durations_in_milliseconds_are_refused(tmp_path):
    table = houses().assign(stay=[f"{n % 30}:15:00" for n in range(120)])
    project = Project.of(tmp_path, table, "regression", *QUICK)
    project.train("--model", "linear")
    assert len(project.predict("area,rooms,city,stay\n100,3,Alder,2\n")) == 1
    with pytest.raises(SystemExit, match="'stay' has bare numbers that are too large for hours"):
        project.predict("area,rooms,city,stay\n100,3,Alder,9000000\n")
