"""Train, compare, predict, train on: what every project offers between one run and the next."""

import os
import shutil

import pytest
from forked import script, start
from helpers import make_tree, read_metrics
from torch_support import edit, newest_run, rows_of, write_table

QUICK = {
    "mlp-project": ("--epochs", 2),
    "classification-project": ("--model", "linear", "--folds", 2),
}


@pytest.fixture(params=QUICK)
def project(request, new):
    write_table("t.csv", "kind", rows=200)
    return new(request.param, "--data", "t.csv", "--target", "kind")


def train(project, *flags, **options):
    return script(project, "train.py", *QUICK[project.name], *flags, **options)


def test_a_run_predicts_alone_wherever_it_is_copied(project, tmp_path):
    own_step = "def halve(x):\n    return x / 2\n\n\ndef add_features"
    edit(project / "features.py", "def add_features", own_step)
    edit(
        project / "features.py", "import OneHotEncoder", "import FunctionTransformer, OneHotEncoder"
    )
    edit(
        project / "features.py",
        "StandardScaler())",
        "StandardScaler(), FunctionTransformer(halve))",
    )
    train(project)
    said = script(project, "predict.py", "../t.csv", "--out", "../before.csv")
    assert f"Predicting kind with the run {newest_run(project)}" in said

    edit(project / "features.py", "x / 2", "-x")  # the pickle names this function
    script(project, "predict.py", "../t.csv", "--out", "../edited.csv")
    shutil.copytree(newest_run(project), "elsewhere")
    shutil.rmtree(project)
    script(tmp_path / "elsewhere", "predict.py", "../t.csv", "--out", "../copied.csv")
    assert rows_of("before.csv") == rows_of("edited.csv") == rows_of("copied.csv")


def test_predict_can_be_imported_and_can_write_a_submission(project):
    train(project)
    script(project, "predict.py", "../t.csv", "--keep", "age", "--keep", "CITY", "--out", "s.csv")
    rows = rows_of(project / "s.csv")
    assert list(rows[0]) == ["age", "city", "prediction"] and len(rows) == 200
    assert "Did you mean 'size'?" in script(
        project, "predict.py", "../t.csv", "--keep=sise", ok=False
    )
    use = """
import pandas as pd
import features
from predict import predict
table = pd.read_csv("../t.csv").iloc[::-1]
answers = predict(table)
assert answers[table.columns].equals(table)
assert list(answers["prediction"])[::-1] == list(predict("../t.csv")["prediction"])
assert __import__("features") is features
print(list(answers.columns))
"""
    said = script(make_tree(project, {"use.py": use}), "use.py")
    assert "'kind', 'prediction', 'probability_=cheap', 'probability_dear']" in said


def test_the_summary_lists_each_run_and_the_newest_is_the_last_to_finish(project):
    for seed, out in enumerate(["runs/z", "../outside", "runs/a"]):
        train(project, "--seed", seed, "--out", out)
    for path in (project / "runs/z").rglob("*"):
        os.utime(path, (2**32, 2**32))  # as copying or a sync might leave it
    assert f"{project / 'runs/a'}\n" in script(project, "predict.py", "../t.csv")
    rows = rows_of(project / "runs/summary.csv")
    assert [(row["run"], row["seed"]) for row in rows] == [
        ("z", "0"),
        (str(project.parent / "outside"), "1"),
        ("a", "2"),
    ]
    part = "validation" if project.name == "mlp-project" else "cross_validation"
    assert float(rows[2][f"{part}_accuracy"]) == read_metrics(project / "runs/a")[part]["accuracy"]
    assert not [name for name in rows[0] if name.startswith("test_") and name != "test_size"]


def test_predictions_never_replace_the_input_or_the_training_data(project):
    train(project)
    make_tree(".", {"new.csv": "size,age,city\n50,3,Ash\n", "bad.csv": "a\n1\n", "old.csv": "mine"})
    for out, message in [
        ("../new.csv", "overwrite the input"),
        ("data/t.csv", "overwrite the training data"),
        ("../t.csv", "overwrite the training data"),
    ]:
        assert message in script(project, "predict.py", "../new.csv", "--out", out, ok=False)
    script(project, "predict.py", "../bad.csv", "--out", "../old.csv", ok=False)
    assert (project.parent / "old.csv").read_text() == "mine"
    assert len(rows_of("t.csv")) == len(rows_of(project / "data/t.csv")) == 200


def test_two_runs_cannot_share_a_folder(project, tmp_path):
    words = ["train.py", *QUICK[project.name], "--out", "shared"]
    processes = [start(project, tmp_path / f"log{seed}", *words, "--seed", seed) for seed in (0, 1)]
    for process in processes:
        process.join()
    [winner] = [seed for seed, process in enumerate(processes) if process.exitcode == 0]
    assert "already in use" in (tmp_path / f"log{1 - winner}").read_text()
    assert read_metrics(project / "shared")["seed"] == winner


def test_a_misspelling_in_config_toml_is_named_and_leaves_no_run(project):
    original = (project / "config.toml").read_bytes()
    for old, mistaken, message in [
        ("[columns]", "[colums]", "Did you mean 'columns'?"),
        ("\nseed =", "\nsede =", "Did you mean 'seed'?"),
        ('split = "random"', 'split = "randm"', "split must be 'random' or 'time' or 'group'"),
        ('"category"', '"categroy"', "Did you mean 'category'?"),
        ("[reading]", '[reading]\nencodng = "cp1252"', "Did you mean 'encoding'?"),
        ('target = "kind"', 'target = "knd"', "Did you mean 'kind'?"),
    ]:
        edit(project / "config.toml", old, mistaken)
        assert message in train(project, ok=False)
        (project / "config.toml").write_bytes(original)
    assert not list(project.glob("runs/*"))


def test_start_from_trains_further_and_guards_the_test_rows(new, device):
    project, flags = new(), ("--device", device, "--epochs", 2)
    script(project, "train.py", *flags, "--hidden", 20, "--seed", 3, "--out", "first")
    script(project, "train.py", *flags, "--start-from", "first", "--out", "second")
    first, second = (rows_of(project / run / "history.csv") for run in ("first", "second"))
    assert float(second[0]["train_loss"]) < float(first[-1]["train_loss"])
    assert read_metrics(project / "second")["seed"] == 3
    for flag, message in [
        ("--seed=4", "may already know the new test"),
        ("--hidden=9", "other layers"),
    ]:
        assert message in script(project, "train.py", "--start-from", "first", flag, ok=False)
    assert [path.name for path in project.glob("runs/*")] == ["summary.csv"]
