"""--refit trains a network again on all rows, and the report keeps the first one's figures."""

import numpy as np
import pandas as pd
import pytest
from forked import script
from helpers import make_tree, read_metrics
from torch_support import edit, newest_run, rows_of, weights_of

QUICK = ("--epochs", 25, "--batch-size", 32, "--lr", 0.01)


@pytest.fixture
def project(new):
    """The plan "new" comes only in the latest rows."""
    plans = ["old", "basic"] * 100 + ["old", "new"] * 20
    table = pd.DataFrame({"day": pd.date_range("2020-01-01", periods=240), "plan": plans})
    table["y"] = table["plan"].map({"old": 10, "basic": 20, "new": 90}) + np.arange(240) % 5 / 10
    table.to_csv("t.csv", index=False)
    return new("mlp-project", "--data", "t.csv", "--target", "y")


def answer_for_the_new_plan(project):
    make_tree(".", {"new.csv": "day,plan\n2020-08-28,new\n"})
    script(project, "predict.py", "../new.csv", "--out", "../out.csv")
    return float(rows_of("out.csv")[0]["prediction"])


def test_in_time_the_network_learns_from_the_latest_rows(project, device):
    script(project, "train.py", *QUICK, "--device", device, "--refit", "no")
    tested = read_metrics(newest_run(project))
    assert answer_for_the_new_plan(project) < 30
    assert "fitted again on all 240 rows" in script(project, "train.py", *QUICK, "--device", device)
    run = newest_run(project)
    assert answer_for_the_new_plan(project) == pytest.approx(90, abs=10)
    assert read_metrics(run)["test"] == tested["test"] and read_metrics(run)["refit"]
    assert len(rows_of(run / "history.csv")) == 25

    # Training on from there must not start from weights that know the test rows.
    script(project, "train.py", "--start-from", run.resolve(), "--epochs", 1, "--lr", 1e-9)
    assert read_metrics(newest_run(project))["test"] == pytest.approx(tested["test"], rel=1e-4)


def test_a_run_that_stops_while_refitting_is_unfinished_and_resumes(project):
    script(project, "train.py", "--epochs", 3, "--out", "whole")
    stop = 'if run.refitting and os.path.exists("stop"): raise KeyboardInterrupt'
    edit(project / "train.py", "import torch\n", "import os\nimport torch\n")
    edit(
        project / "train.py",
        "        scheduler.step()",
        f"        {stop}\n        scheduler.step()",
    )
    (project / "stop").touch()
    assert "--resume" in script(project, "train.py", "--epochs", 3, "--out", "broken", ok=False)
    assert not (project / "broken/finished.json").exists()
    (project / "stop").unlink()
    script(project, "train.py", "--resume", "--out", "broken")
    assert weights_of(project / "broken").equal(weights_of(project / "whole"))


def test_any_data_can_be_refitted(new):
    project = new("mlp-project")
    assert "on all 1,797 rows" in script(project, "train.py", "--epochs", 2, "--refit", "yes")
    script(project, "predict.py", "example.csv", "--out", "out.csv")
    assert all(row["prediction"] == row["drawn"] for row in rows_of(project / "out.csv"))


def test_a_train_py_without_the_refit_says_so_and_finishes(project):
    edit(project / "train.py", "main(run.config, Refit(run))", "pass")
    assert "no step that refits" in script(project, "train.py", "--epochs", 1)
    assert not read_metrics(newest_run(project))["refit"]
