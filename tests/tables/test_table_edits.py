"""The edits that users make to a scikit-learn project, each with the effect that they expect."""

import re

import numpy as np
import pandas as pd
import pytest
from table_helpers import Project, houses, save

IMPORTS = """
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier, GridSearchCV
from sklearn.model_selection import TunedThresholdClassifierCV
from sklearn.neighbors import KNeighborsRegressor
from sklearn.svm import SVC
"""


def add_candidate(project, line):
    project.edit("models.py", "\n\ndef candidates", f"{IMPORTS}\n\ndef candidates")
    project.edit(
        "models.py", '        "boosting":', f'        "mine": {line},\n        "boosting":'
    )


def assert_predict_agrees(project, run, table):
    again = [float(row["prediction"]) for row in project.predict(table.iloc[run.test_rows])]
    assert again == pytest.approx([float(answer["predicted"]) for answer in run.answers])


def add_feature(project, line):
    project.edit("features.py", "    return table\n", f"    {line}\n    return table\n")


def test_a_grid_search_joins_the_comparison_and_its_choice_is_reported(tmp_path):
    project = Project.of(tmp_path, houses(), "regression", "--set", "folds=2")
    add_candidate(project, 'GridSearchCV(KNeighborsRegressor(), {"n_neighbors": [2, 30]})')
    assert "most folds chose n_neighbors=2" in project.train().report
    run = project.train("--model", "mine")
    assert run.metrics["parameters"] == {"mine": {"n_neighbors": 2}}
    assert "mine chose n_neighbors=2" in run.report
    assert_predict_agrees(project, run, houses())
    with pytest.raises(SystemExit, match="Did you mean 'mine'?"):
        project.train("--model", "mien")


@pytest.mark.parametrize(
    ("line", "chosen"),
    [
        (
            'TunedThresholdClassifierCV(LogisticRegression(), scoring="balanced_accuracy")',
            "threshold",
        ),
        ('GridSearchCV(SVC(), {"C": [0.5, 2]})', "C"),
    ],
)
def test_predict_agrees_with_the_report_whatever_the_classifier(tmp_path, line, chosen):
    table = houses(400)
    noisy = table["area"] + np.random.default_rng(1).normal(0, 40, 400)
    table["y"] = np.where(noisy > 200, "rare", "usual")
    project = Project.of(tmp_path, table, "classification", "--set", "folds=2")
    add_candidate(project, line)
    run = project.train("--model", "mine")
    assert list(run.metrics["parameters"]["mine"]) == [chosen]
    rows = project.predict(table.iloc[run.test_rows])
    assert [row["prediction"] for row in rows] == [answer["predicted"] for answer in run.answers]
    assert any(row["prediction"] == "rare" and float(row["probability_rare"]) < 0.5 for row in rows)


def test_a_computed_column_sees_parsed_values_and_matched_labels(tmp_path):
    table = houses().assign(garden=lambda t: np.where(t.index % 3, "Yes", "No"))
    table["y"] = table["area"] * (table["garden"] == "Yes")
    project = Project.of(tmp_path, table.assign(area=table["area"].map("${}".format)))
    add_feature(project, 'table["green"] = table["area"] * (table["garden"] == "Yes")')
    assert project.train("--model", "linear").coefficients["green"] == pytest.approx(1)
    rows = project.predict(
        "garden,area,rooms,city\nyes,$90,1,Alder\nYES,$90,1,Alder\nno,$90,1,Alder"
    )
    assert [float(row["prediction"]) for row in rows] == pytest.approx([90, 90, 0], abs=1e-6)


def test_a_column_that_was_left_out_can_feed_a_computed_label(tmp_path):
    titles = np.random.default_rng(0).choice(["Mr", "Dr"], 120)
    table = houses().assign(name=[f"{title}-{n}" for n, title in enumerate(titles)])
    project = Project.of(tmp_path, table.assign(y=100.0 * (titles == "Dr")))
    assert project.config["columns"]["name"].startswith("left out")
    add_feature(project, 'table["title"] = table["name"].str[:2]')
    assert project.train("--model", "linear").metrics["test"]["r2"] == pytest.approx(1)
    [row] = project.predict("area,rooms,city,name\n90,1,Alder,Dr-500\n")
    assert float(row["prediction"]) == pytest.approx(100)
    with pytest.raises(SystemExit, match="add_features in features.py needs 'name'"):
        project.predict("area,rooms,city\n90,1,Alder\n")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('table["cheat"] = table["y"]', "needs 'y', which the table lacks"),
        ('table = table[table["area"] > 100]', "must keep every row"),
        ("table = None", "must end with: return table"),
    ],
)
def test_a_slip_in_add_features_is_named(tmp_path, line, message):
    add_feature(project := Project.of(tmp_path, houses()), line)
    with pytest.raises(SystemExit, match=message):
        project.train()


def test_a_new_metric_and_a_new_setting_decide_the_winner(tmp_path):
    table = houses(200).assign(y=lambda t: t["area"] + 3000.0 * (t.index % 10 == 0))
    project = Project.of(tmp_path, table, "regression", "--set", "folds=2")
    median = "def median_error(a):\n    return np.median(abs(a.actual - a.predicted))\n\n\n"
    project.edit("task.py", "METRICS = [", f"import numpy as np\n{median}METRICS = [median_error, ")
    project.edit("config.toml", "[train]\n", "[train]\nneighbours = 30\n")
    project.edit(
        "train.py", "candidates(config.seed)", "candidates(config.seed, config.neighbours)"
    )
    add_candidate(project, "KNeighborsRegressor(neighbours)")
    project.edit("models.py", "def candidates(seed: int", "def candidates(seed: int, neighbours")
    run = project.train("--metric", "median_error", "--neighbours", 1)
    answers = pd.DataFrame(run.answers).astype(float)
    error = (answers["actual"] - answers["predicted"]).abs().median()
    assert run.metrics["test"]["median_error"] == pytest.approx(error)
    assert_predict_agrees(project, run, table)
    assert run.metrics["model"] == "mine" != project.train("--neighbours", 1).metrics["model"]


def test_a_threshold_counts_as_a_candidate_and_is_named_in_evaluate(tmp_path):
    table = houses(300, "classification")
    project = Project.of(tmp_path, table, "classification", "--set", "folds=2")
    add_candidate(project, "FixedThresholdClassifier(LogisticRegression(), threshold=0.1)")
    run = project.train("--model", "mine")
    rows = project.predict(table.iloc[run.test_rows])
    assert all(
        (row["prediction"] == "dear") == (float(row["probability_dear"]) >= 0.1) for row in rows
    )
    eager = "model.classes_[1 * (model.predict_proba(X)[:, 1] > 0.1)]"
    project.edit("train.py", "model.predict(X)", eager)
    assert "predict_differs" in project.train("--model", "linear", predict_agrees=False).warnings


def test_an_oversampled_row_stays_in_one_fold(tmp_path):
    data = Project.of(tmp_path, houses()).data()
    for kept, held in data.table.splitter.folds(np.tile(data.train, 3), 5):
        assert len(held) > 0 and not set(kept) & set(held)


def test_a_renamed_candidate_keeps_its_conditions(tmp_path):
    table = houses().assign(y=lambda t: t["y"] - 300_000)
    project = Project.of(tmp_path, table, "regression", "--set", "folds=2")
    project.edit("models.py", '"log-boosting"', '"logs"')
    run = project.train()
    assert re.search("logs +skipped. The target has values below 0", run.said)
    assert_predict_agrees(project, run, table)
    with (
        pytest.raises(SystemExit, match="logs cannot learn here. The target has values below 0"),
        np.errstate(invalid="ignore"),
    ):
        project.train("--model", "logs")


def test_another_scaler_still_gives_coefficients_in_the_users_units(tmp_path):
    project = Project.of(tmp_path, houses())
    project.edit("features.py", "StandardScaler", "MinMaxScaler")
    run = project.train("--model", "linear")
    assert run.coefficients["area"] == pytest.approx(2000)
    assert_predict_agrees(project, run, houses())
    project.edit("features.py", "MinMaxScaler", "PowerTransformer")
    assert not (project.train("--model", "linear").folder / "coefficients.csv").exists()


def test_leaving_rows_out_of_training(tmp_path):
    project = Project.of(tmp_path, houses())
    project.edit("data.py", "    about = ", "    train = train[table.y[train] < 3e5]\n    about = ")
    run = project.train("--model", "linear")
    rows = (houses().drop(run.test_rows)["y"] < 3e5).sum()
    assert f"from {rows} rows" in run.said
    assert_predict_agrees(project, run, houses())


def test_a_dataframe_of_the_users_in_the_example_project(tmp_path):
    project = Project(tmp_path / "project", "regression")
    table = houses().assign(y=lambda t: t["y"].astype(int), new=lambda t: t.index % 2 == 0)
    read = f"import pandas; X = pandas.read_csv({str(save(tmp_path / 't.csv', table))!r})"
    project.edit("data.py", "    table = ", f"    {read}; y = X.pop('y')\n    table = ")
    run = project.train("--model", "linear")
    assert run.metrics["test"]["r2"] == pytest.approx(1)
    assert_predict_agrees(project, run, table)


@pytest.mark.parametrize(
    ("file", "old", "changed", "message"),
    [
        ("train.py", "comparison.winner)", 'candidates(0)["ridge"])', "your own to models.py"),
        (
            "train.py",
            "(preprocessor, comparison",
            '(preprocessor, "passthrough", comparison',
            "cross-validated",
        ),
        ("config.toml", 'task = "regression"', 'task = "classification"', "written for amounts"),
        (
            "data.py",
            "    train, test =",
            "    table.X = table.X[9:]\n    train, test =",
            "all its rows",
        ),
        ("data.py", "    about = ", "    train = test\n    about = ", "both training and test"),
        ("models.py", '"ridge":', '"blend":', "cannot be called blend"),
    ],
)
def test_an_edit_that_would_spoil_the_run_stops_it(tmp_path, file, old, changed, message):
    (project := Project.of(tmp_path, houses())).edit(file, old, changed)
    with pytest.raises(SystemExit, match=message):
        project.train("--model", "linear")
    assert not list(project.folder.glob("runs/*"))


@pytest.mark.parametrize(
    ("file", "old", "changed", "advice"),
    [
        (
            "data.py",
            "    train, test =",
            '    table.X["area"] /= 10\n    train, test =',
            "features.py",
        ),
        ("train.py", "model.predict(X)", "model.predict(X).clip(max=4e5)", "features.py"),
        ("features.py", "return table", 'return table.assign(area=table["area"].rank())', "alone"),
    ],
)
def test_an_edit_that_predict_does_not_share_is_named(tmp_path, file, old, changed, advice):
    (project := Project.of(tmp_path, houses())).edit(file, old, changed)
    run = project.train("--model", "linear", predict_agrees=False)
    assert advice in run.warnings["predict_differs"]
