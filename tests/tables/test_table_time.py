"""Rows in time order: the baseline is the last known value, and the model learns from all rows."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import r2_score
from table_helpers import Project, houses

QUICK = ("--set", "folds=2")
MONTHS = pd.date_range("2010-01-01", periods=120, freq="MS")


def panel(*keys):
    """Random walks of very different sizes, one for each combination of the keys."""
    random = np.random.default_rng(0)
    table = pd.MultiIndex.from_product([MONTHS, *keys]).to_frame(index=False)
    table.columns = ["month", "product", "shop"][: 1 + len(keys)]
    count = len(table) // len(MONTHS)
    walks = np.exp(random.normal(0, 0.02, (len(MONTHS), count)).cumsum(axis=0))
    table["offer"] = random.choice(["no", "yes"], len(table))
    return table.assign(y=(walks * 100 * 2.0 ** np.arange(count)).ravel().round(1))


@pytest.mark.parametrize(
    ("keys", "whose"),
    [
        ([], ""),
        (["ABCDE"], " of each product"),
        ([[101, 205, 317]], " of each product"),
        (["AB", "XYZ"], " of each product and shop"),
    ],
)
def test_the_baseline_is_the_last_known_value_of_each_series(tmp_path, keys, whose):
    table = panel(*map(list, keys))
    project = Project.of(tmp_path, table, "regression", *QUICK)
    said_by_new = project.said
    run = project.train("--model", "ridge")
    test, count = table.loc[run.test_rows], len(table) // len(MONTHS)
    last = np.resize(table["y"].drop(run.test_rows)[-count:], len(test))
    assert run.metrics["baseline"]["r2"] == pytest.approx(r2_score(test["y"], last))
    assert f"Repeating the last known value{whose} gives" in run.said
    assert "leak" not in run.warnings and "--drop" not in said_by_new


def test_a_model_that_only_beats_the_mean_is_no_better_than_the_baseline(tmp_path):
    table = panel(list("ABCDE"))
    table["y"] *= np.where(table.index < 250, 1, 1.3)  # every product has moved since
    run = Project.of(tmp_path, table, "regression", *QUICK).train("--model", "ridge")
    assert run.metrics["test"]["r2"] > 0.8 and "no_better_than_baseline" in run.warnings


def test_a_poor_last_value_does_not_flatter_a_model(tmp_path):
    table = houses(200).assign(day=pd.date_range("2020-01-01", periods=200))
    table["y"] = houses(200, seed=1)["y"].mask(table.index == 159, 600_000)
    run = Project.of(tmp_path, table, "regression", *QUICK).train("--model", "ridge")
    assert run.metrics["baseline"]["r2"] < -3 and "no_better_than_baseline" in run.warnings


def test_the_last_known_class_of_each_series_is_the_baseline(tmp_path):
    table = panel(list("ABCDE"))
    table["y"] = np.where(table["y"] > 600, "dear", "cheap")
    run = Project.of(tmp_path, table, "classification", *QUICK).train("--model", "linear")
    assert run.metrics["baseline"]["accuracy"] > 0.9 and "of each product" in run.said


def test_in_time_the_model_learns_from_the_latest_rows_and_keeps_its_test_figures(tmp_path):
    table = pd.DataFrame({"month": MONTHS, "plan": ["old", "basic"] * 50 + ["old", "new"] * 10})
    table["y"] = table["plan"].map({"old": 10, "basic": 20, "new": 90}) + np.arange(120) % 7 / 10
    project = Project.of(tmp_path, table, "regression", *QUICK)
    later = "month,plan\n2020-01-01,new\n"
    tested = project.train("--model", "ridge", "--refit", "no")
    assert float(project.predict(later)[0]["prediction"]) < 30 and "plan=new" in project.said
    refitted = project.train("--model", "ridge")
    assert float(project.predict(later)[0]["prediction"]) == pytest.approx(90, abs=2)
    assert "plan=new" not in project.said and "plan=new" in refitted.coefficients
    assert (tested.metrics["refit"], refitted.metrics["refit"]) == (False, True)
    assert refitted.metrics["test"] == tested.metrics["test"] and refitted.answers == tested.answers
    assert "fitted again on all 120 rows" in refitted.report


def test_under_a_random_split_it_refits_only_when_asked(tmp_path):
    table = houses(60).assign(y=lambda t: t["y"] + houses(60, seed=1)["y"])
    project = Project.of(tmp_path, table, "regression", *QUICK)
    everything = project.train("--model", "linear", "--test-size", "0").coefficients
    assert project.train("--model", "linear").coefficients != pytest.approx(everything)
    refitted = project.train("--model", "linear", "--refit", "yes")
    assert refitted.coefficients == pytest.approx(everything) and refitted.metrics["test"]


def test_a_series_is_found_though_neither_of_its_columns_says_anything_alone(tmp_path):
    table = panel(list("AB"), list("XY"))
    table["y"] = table["y"] / 2.0 ** (table.index % 4) * np.resize([1, 9, 9, 1], len(table))
    run = Project.of(tmp_path, table.round({"y": 1}), "regression", *QUICK).train(
        "--model", "ridge"
    )
    assert run.metrics["baseline"]["r2"] > 0.9 and "no_better_than_baseline" in run.warnings


def test_an_edit_to_fitting_reaches_the_refit(tmp_path):
    table = pd.DataFrame({"month": MONTHS, "x": np.arange(120) % 7, "y": [10.5, 90.5] * 60})
    project = Project.of(tmp_path, table, "regression", *QUICK)
    weighted = "model.fit(X_train, y_train, ridgecv__sample_weight=(y_train > 50) + 1e-6)"
    project.edit("train.py", "model.fit(X_train, y_train)", weighted)
    assert project.train("--model", "ridge").metrics["refit"]
    [row] = project.predict("month,x\n2020-01-01,3\n")
    assert float(row["prediction"]) == pytest.approx(90.5, abs=1)


def test_a_negative_target_in_the_latest_rows_does_not_break_the_refit(tmp_path):
    table = pd.DataFrame({"month": MONTHS, "y": (100 * 1.03 ** np.arange(120)).round(1)})
    table.loc[115, "y"] = -50
    run = Project.of(tmp_path, table, "regression", *QUICK).train()
    assert run.metrics["refit"] and "The target has values below 0" in run.said
