"""regression-project and classification-project: their files, their runs and their reports."""

import os
import re
from html import escape
from importlib import import_module

import numpy as np
import pytest
from helpers import ROOT, assert_clean_code, assert_declared_imports, python, read_tree
from table_helpers import CASES, TASKS, Project, Run, houses, read_rows, save

MODELS = ["baseline", "linear", "ridge", "polynomial", "splines", "svm"]
MODELS += ["forest", "shallow-boosting", "boosting"]
RENDERED = ("README.md", "config.toml", "data.py")


def new(tmp_path, task, data):
    return (
        Project.of(tmp_path, houses(task=task), task)
        if data == "table"
        else Project(tmp_path / "project", task)
    )


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("data", ["example", "table"])
def test_the_rendered_files_are_as_recorded_and_clean(tmp_path, snapshot, task, data):
    folder = new(tmp_path, task, data).folder
    files = read_tree(folder)
    names = [*RENDERED, *["models.py", "train.py"] * (data == "example")]
    texts = {f"{name}.txt": files[name].decode() for name in names}
    texts["files.txt"] = "".join(f"{name}\n" for name in files if "support/" not in name)
    snapshot.snapshot_dir = ROOT / "tests/snapshots/tables"
    snapshot.assert_match_dir(texts, f"{task}_{data}")
    assert_clean_code(folder)
    assert_declared_imports(folder)


@pytest.mark.parametrize(
    ("task", "metric", "least"), [("regression", "r2", 0.35), ("classification", "accuracy", 0.93)]
)
def test_the_example_data_trains_and_predicts(tmp_path, task, metric, least):
    project = Project(tmp_path / "project", task, None, None, "--set", "folds=2")
    run = project.train()
    assert run.metrics["test"][metric] > least > run.metrics["baseline"][metric]
    assert len({row["prediction"] for row in project.predict(project.folder / "example.csv")}) > 1
    with pytest.raises(SystemExit, match="has no column"):
        project.predict("a,b\n1,2\n")


@pytest.mark.parametrize(("task", "data"), [("regression", "table"), ("classification", "example")])
def test_a_project_passes_its_own_tests(tmp_path, task, data):
    project = new(tmp_path, task, data)
    project.edit("config.toml", 'model = "auto"', 'model = "linear"')
    assert "1 passed" in python("-m", "pytest", "-q", cwd=project.folder).stdout


def test_coefficients_are_those_of_least_squares_in_the_users_units(tmp_path):
    table = houses().drop(columns="city")
    run = Project.of(tmp_path, table.to_csv()).train("--model", "linear", "--test-size", 0)
    inputs = np.column_stack([np.ones(len(table)), table[["area", "rooms"]]])
    solution = np.linalg.lstsq(inputs, table["y"], rcond=None)[0]
    assert run.coefficients == pytest.approx(
        dict(zip(["intercept", "area", "rooms"], solution, strict=True))
    )
    assert run.answers == [] and "No rows were held out" in run.report


@pytest.mark.parametrize("model", ["linear", "ridge"])
def test_logistic_coefficients_give_the_models_own_log_odds(tmp_path, model):
    project = Project.of(tmp_path, houses(task="classification"), "classification")
    weights = project.train("--model", model).coefficients
    [row] = project.predict("area,rooms,city\n110,2,Birch\n")
    odds = (
        weights["intercept"] + 110 * weights["area"] + 2 * weights["rooms"] + weights["city=Birch"]
    )
    assert float(row["probability_dear"]) == pytest.approx(1 / (1 + np.exp(-odds)), abs=1e-5)


def test_the_report_has_a_column_of_coefficients_for_each_class(tmp_path):
    project = Project(tmp_path / "p", "classification", CASES / "03_string_labels.csv", "kind")
    run = project.train("--model", "linear")
    rows = read_rows(run.folder / "coefficients.csv")
    lengths = [row for row in rows if row["feature"] == "length"]
    assert len(lengths) == 3
    assert "".join(f"<th>{row['class']}</th>" for row in lengths) in run.report
    assert "".join(f"<td>{float(row['coefficient']):.6g}</td>" for row in lengths) in run.report


def test_a_tree_model_wins_on_steps_and_the_report_says_what_it_relies_on(tmp_path):
    table = houses(300).assign(y=lambda t: t["area"] // 20 % 2 * 10 + t.index % 7 / 10)
    run = Project.of(tmp_path, table, "regression", "--set", "folds=2").train()
    assert set(run.metrics["shares"]) <= {*MODELS[-3:]}
    assert run.metrics["test"]["r2"] > 0.7
    assert all(name in run.said and f"<td>{name}</td>" in run.report for name in MODELS)
    assert [text for text in run.plot_texts if text in table.columns][-1] == "area"  # on top
    assert not (run.folder / "coefficients.csv").exists()


def test_a_candidate_that_would_not_scale_is_skipped_with_the_reason(tmp_path):
    table = houses(50).assign(**{f"x{n}": houses(50, seed=n)["area"] for n in range(1, 30)})
    project = Project.of(tmp_path, table, "regression", "--set", "folds=2")
    run = project.train()
    assert re.search(r"polynomial +skipped. There would be too many squares", run.said)
    assert "There would be too many squares" in run.report
    with project.imported():
        X = np.random.default_rng(0).normal(size=(500, 40))
        large = import_module("support.sklearn").TrainingSet(10**6, 40, 1, table["y"], X)
        candidates = import_module("models").candidates(0)
        conditional = [name for name in MODELS if hasattr(candidates[name], "skip_if")]
        skipped = [name for name in conditional if candidates[name].reason_to_skip(large)]
    assert skipped == ["polynomial", "splines", "svm", "forest"]


def test_names_stay_text_under_an_ascii_locale(tmp_path):
    names = {
        "area": '<script>a("1")</script>',
        "rooms": "$x^$ it's",
        "city": "עיר",
        "y": "价格 {{y}}",
    }
    table = houses(task="classification").replace(
        {"dear": "יקר <b>", "cheap": "$便宜_$", "Birch": "北京"}
    )
    table.loc[0, "y"] = "独"
    data = save(tmp_path / "נתונים $1 '2'.csv", table.rename(columns=names))
    folder = tmp_path / "my '项目' $HOME"
    locale = {**os.environ, "LC_ALL": "C"}
    new = ("-m", "scaffold", "new", "classification-project", folder, "--set", "model=linear")
    python(*new, "--data", data, "--target", names["y"], env=locale)
    locale["PYTHONIOENCODING"] = "ascii"
    run = Run(folder / "run", python("train.py", "--out", "run", cwd=folder, env=locale).stdout)
    assert "\\u72ec" in run.said
    assert "<script>" not in run.report and "<b>" not in run.report
    assert escape(names["area"]) in run.report and "עיר=北京" in run.report
    assert {"יקר <b>", "$便宜_$"} <= set(run.plot_texts)
    python("predict.py", data, "--run", "run", "--out", "out.csv", cwd=folder, env=locale)
    rows = read_rows(folder / "out.csv")
    assert list(rows[0])[:4] == list(names.values())
    assert np.mean([row["prediction"] == row[names["y"]] for row in rows]) > 0.9
    assert not any("script>" in path.read_text(encoding="utf-8") for path in folder.rglob("*.py"))


def test_plain_dates_have_no_coefficient_for_the_hour(tmp_path):
    table = houses()
    table["sold"] = np.datetime64("2020-01-01") + np.random.default_rng(0).permutation(len(table))
    coefficients = Project.of(tmp_path, table).train("--model", "linear").coefficients
    assert "sold (weekday)" in coefficients and "sold (hour)" not in coefficients
