"""A score has to say how the model does on rows that it has never seen."""

import numpy as np
import pandas as pd
import pytest
from table_helpers import TASKS, Project, houses, save

DAYS = np.datetime64("2024-01-01") + np.arange(120) // 3


def splits_of(project, seed=0):
    """The file's row numbers on both sides of the test split, and then of each fold."""
    data = project.data(seed=seed)
    folds = data.table.splitter.folds(data.train, 5)
    assert sorted([*data.train, *data.test]) == list(range(len(data.table.X))) and len(folds) == 5
    return [(data.train, data.test), *folds]


@pytest.mark.parametrize("task", TASKS)
def test_shuffled_labels_score_at_chance_even_when_every_row_has_a_copy(tmp_path, task):
    table = houses(400, task)
    table["y"] = np.random.default_rng(0).permutation(table["y"])
    project = Project.of(tmp_path, pd.concat([table] * 2), task, "--set", "folds=2")
    metric, most = ("r2", 0.05) if task == "regression" else ("balanced_accuracy", 0.62)
    assert project.train().metrics["test"][metric] < most
    memoriser = project.train("--model", "forest")
    assert memoriser.metrics["test"][metric] < most < 0.9 < memoriser.metrics["train"][metric]
    assert {"overfitting", "no_better_than_baseline"} <= set(memoriser.warnings)


@pytest.mark.parametrize("task", TASKS)
def test_changing_the_test_rows_changes_nothing_that_was_fitted(tmp_path, task):
    table = houses(task=task)
    table.loc[::9, "area"] = np.nan
    project = Project.of(tmp_path, table, task, "--set", "folds=2")
    before, changed = project.train(), table.copy()
    rows = before.test_rows
    changed.loc[rows, "area"] = np.arange(len(rows)) * 1000
    changed.loc[rows, ["rooms", "city"]] = None, "Dogwood"
    if task == "regression":  # classes decide the stratified split, so they have to stay
        changed.loc[rows, "y"] *= -7
    save(project.folder / "data/table.csv", changed)
    after = project.train()

    assert after.test_rows == rows and after.metrics["test"] != before.metrics["test"]
    assert after.metrics["train"] == before.metrics["train"]
    comparisons = [run.report.split("Comparison")[1].split("<h2>")[0] for run in (before, after)]
    assert comparisons[0] == comparisons[1]
    assert project.predict(changed) == project.predict(changed, "--run", before.folder)


def test_each_fold_fits_its_own_preprocessing(tmp_path, monkeypatch):
    from sklearn.impute import SimpleImputer

    sizes, fit = [], SimpleImputer.fit
    monkeypatch.setattr(
        SimpleImputer, "fit", lambda s, X, y=None: sizes.append(len(X)) or fit(s, X)
    )
    Project.of(tmp_path, houses(50), "regression", "--set", "folds=2").train()
    assert set(sizes) == {20, 40}  # half of the training rows, or all of them, but never all 50
    assert sizes.count(20) == 2


def test_classes_keep_their_share_on_both_sides(tmp_path):
    table = houses(250).assign(y=["rare"] * 25 + ["usual"] * 225)
    project = Project.of(tmp_path, table, "classification")
    for seed in range(3):
        for _, held in splits_of(project, seed):
            assert (table["y"][held] == "rare").mean() == 0.1
    assert "stratified by class" in project.said


def test_an_imbalanced_target_gets_metrics_that_do_not_flatter(tmp_path):
    from sklearn.metrics import balanced_accuracy_score, roc_auc_score

    table = houses(300).assign(
        y=lambda t: np.where(t["area"] + 30 * t.index.isin(range(0, 300, 4)) > 190, "rare", "usual")
    )
    project = Project.of(tmp_path, table, "classification")
    run = project.train("--model", "linear")
    assert "imbalanced" in run.said and "imbalanced" in run.report
    rows = pd.DataFrame(project.predict(table.iloc[run.test_rows]))
    area = roc_auc_score(rows["y"] == "rare", rows["probability_rare"].astype(float))
    assert run.metrics["test"]["roc_auc"] == pytest.approx(area, abs=0.01)
    balanced = balanced_accuracy_score(rows["y"], rows["prediction"])
    assert run.metrics["test"]["balanced_accuracy"] == pytest.approx(balanced)
    assert run.metrics["baseline"]["accuracy"] > 0.8
    assert run.metrics["baseline"]["balanced_accuracy"] == run.metrics["baseline"]["roc_auc"] == 0.5


def test_exact_copies_stay_on_one_side(tmp_path):
    project = Project.of(tmp_path, pd.concat([houses(40)] * 3))
    for kept, held in splits_of(project):
        assert not set(kept % 40) & set(held % 40)
    assert "repeat another (80)" in project.said


def test_repeats_are_natural_where_few_rows_are_possible(tmp_path):
    project = Project.of(tmp_path, houses(200, "classification")[["city", "y"]], "classification")
    assert len(splits_of(project)[0][1]) == 40
    assert "repeat another" not in project.said


@pytest.mark.parametrize("days", [DAYS, DAYS[::-1]], ids=["oldest first", "newest first"])
def test_a_table_in_order_of_date_is_trained_on_the_past(tmp_path, days):
    project = Project.of(tmp_path, houses().assign(day=days))
    assert "ordered by 'day'" in project.said
    for kept, held in splits_of(project):
        assert days[kept].max() < days[held].min()
    assert "in time" in project.said


@pytest.mark.parametrize(("growth", "role"), [(0, "calendar"), (9000, "date")])
def test_a_date_keeps_its_trend_only_if_the_early_rows_show_one(tmp_path, growth, role):
    table = houses().assign(day=DAYS)
    table["y"] += growth * (table.index // 3) + np.random.default_rng(1).normal(0, 5000, 120)
    project = Project.of(tmp_path, table)
    assert project.config["columns"]["day"] == role
    run = project.train("--model", "linear")
    assert run.coefficients.get("day (days since 1970)", 0) == pytest.approx(growth, rel=0.05)
    table.loc[run.test_rows, "y"] = 1e7 * np.arange(len(run.test_rows))
    assert Project.of(tmp_path / "project", table).config["columns"]["day"] == role


def test_the_split_does_not_follow_a_table_made_up_with_the_same_seed(tmp_path):
    table = houses(500, seed=0)
    _, held = splits_of(Project.of(tmp_path, table), seed=0)[0]
    assert table["area"][held].mean() == pytest.approx(120, abs=15)


def test_shuffle_and_time_choose_the_split(tmp_path):
    data = save(tmp_path / "t.csv", houses().assign(day=DAYS, year=lambda t: 2000 + t.index % 20))
    kept, held = splits_of(Project(tmp_path / "a", "regression", data, "y", "--shuffle"))[0]
    assert DAYS[held].min() < DAYS[kept].max()
    project = Project(tmp_path / "b", "regression", data, "y", "--time", "year")
    assert {row % 20 for row in project.train("--model", "forest").test_rows} == {16, 17, 18, 19}
    assert len(project.predict(data)) == 120


@pytest.mark.parametrize("task", TASKS)
def test_a_group_stays_on_one_side_and_is_no_feature(tmp_path, task):
    patients = np.arange(150) // 3
    table = houses(150).assign(patient=patients, y=patients % 2)
    project = Project.of(tmp_path, table, task, "--group", "patient")
    for kept, held in splits_of(project):
        assert not set(patients[kept]) & set(patients[held])
        assert task == "regression" or table["y"][held].mean() == 0.5
    features = project.train("--model", "linear").coefficients
    assert {name.partition("=")[0] for name in features} == {"intercept", "area", "rooms", "city"}
    assert len(project.predict(houses(4))) == 4
