"""mlp-project on users' tables."""

import csv
import random
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from forked import script
from helpers import ROOT, make_tree, read_metrics
from torch_support import newest_run, rows_of, weights_of, write_table

CASES = ROOT / "tests/cases"


@pytest.fixture
def train(new):
    def generate_and_train(table, target, *flags):
        project = new("mlp-project", "--data", table, "--target", target, "--force")
        said = script(project, "train.py", *flags)
        return project, newest_run(project), said

    return generate_and_train


def rewrite(path, rows):
    with Path(path).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([rows[0].keys(), *(row.values() for row in rows)])


def test_regression_answers_in_the_users_units(train, device):
    project, run, _ = train(write_table("t.csv", "amount"), "amount", "--device", device)
    metrics, table = read_metrics(run), rows_of("t.csv")
    assert metrics["test"]["r2"] > 0.97 and metrics["baseline"]["r2"] <= 0
    script(project, "predict.py", "../t.csv")
    again = rows_of("t_predictions.csv")
    for row in rows_of(run / "test_predictions.csv"):
        at = int(row["row"])
        assert float(row["actual"]) == float(table[at]["amount"])
        assert float(row["predicted"]) == pytest.approx(float(again[at]["prediction"]), rel=1e-4)


def test_classes_come_back_as_labels_with_probabilities(train, device):
    project, run, _ = train(write_table("t.csv", "kind"), "kind", "--device", device)
    assert read_metrics(run)["test"]["accuracy"] > 0.9
    text = "CITY;Age;note;Size\nCedar;3;a;190,5\nAsh;;b;35,0\nDogwood;50;c;1e300\n"
    make_tree(".", {"new.csv": text})
    assert "city=Dogwood" in script(project, "predict.py", "../new.csv")
    answers = rows_of("new_predictions.csv")
    assert [row["prediction"] for row in answers[:2]] == ["dear", "'=cheap"]
    for row in answers:
        assert float(row["probability_dear"]) + float(row["probability_=cheap"]) == pytest.approx(1)


def test_shuffled_labels_score_at_chance(train):
    rows = rows_of(write_table("t.csv", "amount", rows=1000))
    amounts = random.Random(0).sample([row["amount"] for row in rows], len(rows))
    rewrite("t.csv", [row | {"amount": a} for row, a in zip(rows, amounts, strict=True)])
    assert -0.1 < read_metrics(train("t.csv", "amount")[1])["test"]["r2"] < 0.02


def test_changing_the_test_rows_changes_nothing_that_was_fitted(train):
    _, first, _ = train(write_table("t.csv", "amount"), "amount", "--epochs", 3, "--device", "cpu")
    rows = rows_of("t.csv")
    for number, row in enumerate(rows_of(first / "test_predictions.csv")):
        rows[int(row["row"])] |= {"size": 5000.5 + number, "city": "Elm", "amount": 7 * number}
    rewrite("t.csv", rows)
    _, second, _ = train("t.csv", "amount", "--epochs", 3, "--device", "cpu")
    assert weights_of(first).equal(weights_of(second))
    assert read_metrics(first)["test"] != read_metrics(second)["test"]


@pytest.mark.parametrize(
    ("case", "target", "labels"),
    [("02_labels_1_to_k", "grade", None), ("10_single_member", "kind", "quince")],
)
def test_awkward_labels(train, case, target, labels):
    _, run, said = train(CASES / f"{case}.csv", target)
    known = {row[target] for row in rows_of(CASES / f"{case}.csv")}
    assert {row["predicted"] for row in rows_of(run / "test_predictions.csv")} <= known
    assert labels is None or labels in said


@pytest.mark.parametrize("seed", range(3))
def test_large_targets(train, seed):
    _, run, _ = train(CASES / "11_big_target.csv", "price", "--seed", seed)
    assert read_metrics(run)["test"]["r2"] > 0.95


@pytest.mark.parametrize("seed", range(3))
def test_a_tiny_table_gets_a_sensible_model(train, seed):
    _, run, said = train(CASES / "15_tiny.csv", "price", "--seed", seed)
    metrics = read_metrics(run)
    assert metrics["test"]["rmse"] < metrics["baseline"]["rmse"] / 2
    assert "rough estimate" in said


def test_a_rare_class_is_found_and_predict_uses_the_same_threshold(train):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(3000, 2)).round(3)
    ill = rng.random(3000) < 0.25 * (x[:, 0] > 1)  # never likelier than not
    pd.DataFrame({"a": x[:, 0], "b": x[:, 1], "ill": ill.astype(int)}).to_csv("t.csv", index=False)
    project, run, said = train("t.csv", "ill", "--epochs", 10)
    metrics = read_metrics(run)
    assert metrics["test"]["recall"] > 0.3 and metrics["threshold"] < 0.4
    assert (metrics["metric"], metrics["positive_class"]) == ("roc_auc", 1)
    script(project, "predict.py", "../t.csv")
    again = rows_of("t_predictions.csv")
    for row in rows_of(run / "test_predictions.csv"):
        assert row["predicted"] == again[int(row["row"])]["prediction"]


def test_prose_is_a_feature_and_alike_rows_are_pointed_out(train):
    rng = np.random.default_rng(0)
    words = ["the parcel", "my order", "this phone", "a cable", "came", "today", "again", "was"]
    mood = rng.choice(["wonderful", "broken"], 300)
    texts = [" ".join([*rng.choice(words, 7), word]) for word in mood]
    pd.DataFrame({"review": texts, "happy": mood == "wonderful"}).to_csv("t.csv", index=False)
    _, run, _ = train("t.csv", "happy", "--epochs", 20)
    assert read_metrics(run)["test"]["accuracy"] == 1
    assert "wonderful" in (run / "report.html").read_text(encoding="utf-8")

    who = rng.permutation(np.arange(300) % 30)
    voice = rng.normal(size=(30, 2))[who] + rng.normal(0, 0.02, (300, 2))
    table = pd.DataFrame(voice.round(3), columns=["a", "b"])
    table.assign(who=[f"S{n}" for n in who], y=rng.normal(size=30)[who]).to_csv(
        "t.csv", index=False
    )
    [other] = read_metrics(train("t.csv", "y", "--epochs", 2)[1])["other_splits"]
    assert other["by"] == "who" and other["r2"] < 0.3
