"""The edits that users make to a PyTorch project, each with the effect that they expect."""

import re

import numpy as np
import pandas as pd
import pytest
from forked import script
from helpers import make_tree, read_metrics
from torch_support import edit, rows_of, weights_of, write_table

TABLE = ("mlp-project", "--data", "t.csv", "--target")


def replace_statement(project, name, value):
    text = (project / "train.py").read_text(encoding="utf-8")
    [line] = re.findall(rf"^    {name} = .*", text, re.MULTILINE)
    edit(project / "train.py", line, f"    {name} = {value}")


def train(project, out, *flags):
    script(project, "train.py", "--out", out, *flags)
    return pd.read_csv(project / out / "history.csv"), read_metrics(project / out)


def test_another_optimizer_trains_at_its_own_rate(new, device):
    project, flags = new(), ("--epochs", 4, "--device", device)
    replace_statement(project, "optimizer", "optim.SGD(model.parameters(), lr=config.lr)")
    quick, quick_metrics = train(project, "quick", "--lr", 0.5, *flags)
    slow, slow_metrics = train(project, "slow", "--lr", 0.0001, *flags)
    assert (quick["lr"][0], slow["lr"][0]) == (0.5, 0.0001)
    assert quick_metrics["test"]["accuracy"] > 0.9 > 0.4 > slow_metrics["test"]["accuracy"]


def test_a_rate_in_the_code_makes_the_flag_an_error(new):
    project = new()
    replace_statement(project, "optimizer", "optim.SGD(model.parameters(), lr=0.3)")
    assert "no code reads config.lr" in script(project, "train.py", "--lr", 1, ok=False)
    assert train(project, "run", "--epochs", 1)[0]["lr"][0] == 0.3


def test_layers_that_join_the_optimizer_later_learn_too(new):
    project = new()
    first, others = "model.layers[1].parameters()", "model.layers[2:].parameters()"
    replace_statement(project, "optimizer", f"optim.Adam({first}, lr=config.lr, fused=True)")
    train(project, "frozen", "--epochs", 1)
    added = f'    optimizer.add_param_group({{"params": {others}}})\n'
    edit(project / "train.py", "    scheduler = ", f"{added}    scheduler = ")
    train(project, "joined", "--epochs", 1)
    last_layer = [weights_of(project / run)[-1290:] for run in ("frozen", "joined")]
    assert (last_layer[0] != last_layer[1]).float().mean() > 0.8


def test_step_lr_steps_once_an_epoch(new, device):
    project = new()
    replace_statement(project, "scheduler", "optim.lr_scheduler.StepLR(optimizer, 3, gamma=0.1)")
    history, metrics = train(project, "run", "--epochs", 7, "--device", device)
    assert list(history["lr"]) == pytest.approx([0.005] * 3 + [0.0005] * 3 + [0.00005])
    assert metrics["test"]["accuracy"] > 0.96


def test_reduce_on_plateau_follows_the_validation_loss(new):
    project = new()
    plateau = "optim.lr_scheduler.ReduceLROnPlateau(optimizer, patience=0, threshold=0.02)"
    replace_statement(project, "scheduler", plateau)
    edit(project / "train.py", "scheduler.step()", "scheduler.step(validation.loss)")
    history, _ = train(project, "run", "--epochs", 9)
    rate, best, expected = 0.005, np.inf, []
    for loss in history["validation_loss"]:
        expected.append(rate)
        best, rate = (loss, rate) if loss < 0.98 * best else (best, rate / 10)
    assert list(history["lr"]) == pytest.approx(expected, abs=2e-8) and expected[-1] < 0.005


def test_no_scheduler_keeps_the_rate(new):
    project = new()
    replace_statement(project, "scheduler", "None")
    for gone in ("    scheduler = None\n", ", scheduler=scheduler", "        scheduler.step()\n"):
        edit(project / "train.py", gone, "")
    assert list(train(project, "run", "--epochs", 3)[0]["lr"]) == [0.005] * 3


@pytest.mark.parametrize(
    ("args", "activation", "inputs"),
    [(("mlp-project",), "nn.ReLU()", "example.csv"), ((*TABLE, "kind"), "nn.SiLU()", "data/t.csv")],
)
def test_batch_norm_and_dropout_from_a_new_setting(new, device, args, activation, inputs):
    write_table("t.csv", "kind")
    project, flags = new(*args), ("--epochs", 15, "--device", device)
    layers = ["nn.BatchNorm1d(size)", "nn.Dropout(config.dropout)", activation]
    lines = "\n        ".join(f"layers.append({layer})" for layer in layers)
    if inputs == "example.csv":
        lines = lines.replace("\n", "\n    ")
    edit(project / "model.py", f"layers.append({activation})", lines)
    with pytest.raises(AssertionError, match="config.toml has no setting dropout. Add it"):
        script(project, "train.py")
    edit(project / "config.toml", "[train]\n", "[train]\ndropout = 0\n")

    plain, metrics = train(project, "plain", *flags)
    dropped, _ = train(project, "dropped", "--dropout", 0.7, *flags)
    assert metrics["test"]["accuracy"] > 0.85
    assert dropped["train_loss"].iloc[-1] > 1.1 * plain["train_loss"].iloc[-1]
    assert [row["dropout"] for row in rows_of(project / "runs/summary.csv")] == ["0", "0.7"]
    for out in ("a.csv", "b.csv"):  # dropout is off, so the answers repeat
        script(project, "predict.py", inputs, "--run", "dropped", "--out", out)
    assert rows_of(project / "a.csv") == rows_of(project / "b.csv")


def test_a_new_metric_sees_the_users_labels_and_can_pick_the_epoch(new):
    write_table("t.csv", "kind")
    project = new(*TABLE, "kind")
    metric = (
        "def missed(answers):\n"
        '    return np.mean(answers.predicted[answers.actual == "dear"] != "dear")\n\n\n'
    )
    edit(project / "task.py", "METRICS = [", f"{metric}METRICS = [missed, ")
    for seed in range(2):
        history, metrics = train(
            project, f"{seed}", "--seed", seed, "--epochs", 9, "--metric=missed"
        )
        answers = pd.read_csv(project / f"{seed}/test_predictions.csv").query("actual == 'dear'")
        assert metrics["test"]["missed"] == pytest.approx((answers["predicted"] != "dear").mean())
        assert metrics["best_epoch"] == 1 + history["validation_missed"].argmin()


def test_a_computed_column_is_used_in_training_and_in_predicting(new):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"code": rng.integers(1000, 9999, 300), "size": rng.normal(size=300)})
    table.assign(y=np.where(table["code"] % 2, "odd", "even")).to_csv("t.csv", index=False)
    project = new(*TABLE, "y")
    edit(
        project / "features.py",
        "    return table\n",
        '    return table.assign(rest=table["code"] % 2)\n',
    )
    assert train(project, "runs/a", "--epochs", 40)[1]["test"]["accuracy"] == 1
    edit(project / "features.py", "% 2)", "% 7)")  # an old run keeps its own features
    make_tree(project, {"new.csv": "size,code\n0.1,2001\n0.1,2002\n"})
    script(project, "predict.py", "new.csv")
    assert [row["prediction"] for row in rows_of(project / "new_predictions.csv")] == [
        "odd",
        "even",
    ]


OWN_DATASET = """
import torch

class Points(torch.utils.data.Dataset):
    def __init__(self, count, seed):
        self.points = torch.randn(count, 5, generator=torch.Generator().manual_seed(seed)).numpy()

    def __len__(self):
        return len(self.points)

    def __getitem__(self, index):
        point = self.points[index].astype(float)
        return point, int(point[:3].argmax())

def load_data(config, run):
    return Points(600, 0), Points(100, 1), Points(150, 2)
"""


def test_the_users_own_dataset_takes_the_place_of_ours(new, device):
    project = make_tree(new(), {"data.py": OWN_DATASET})
    _, metrics = train(project, "run", "--epochs", 5, "--device", device)
    assert metrics["test"]["accuracy"] > 0.9
    answers = rows_of(project / "run/test_predictions.csv")
    assert len(answers) == 150 and {row["actual"] for row in answers} == {"0", "1", "2"}


def test_a_dataset_around_ours_keeps_the_labels_and_the_units(new):
    write_table("t.csv", "amount")
    project = new(*TABLE, "amount")
    train(project, "ours", "--epochs", 3)
    wrapper = (
        "class Mine(Dataset):\n"
        "    def __init__(self, x, y): self.x, self.y = x, y\n"
        "    def __len__(self): return len(self.x)\n"
        "    def __getitem__(self, index): return self.x[index], float(self.y[index])\n\n\n"
    )
    edit(project / "data.py", "TensorDataset(x", "Mine(x")
    edit(project / "data.py", "def load_data", f"{wrapper}def load_data")
    train(project, "mine", "--epochs", 3)
    ours, mine = (rows_of(project / run / "test_predictions.csv") for run in ("ours", "mine"))
    assert ours == mine


def test_stopping_early_with_break_still_finishes_the_run(new):
    project = new()
    edit(
        project / "train.py",
        "\n\n    # The test rows",
        "\n        if epoch == 2:\n            break\n\n    # The test rows",
    )
    history, metrics = train(project, "run")
    assert len(history) == 2 and metrics["test"]["accuracy"] > 0.8


def test_class_weights_can_be_given_by_label(new):
    write_table("t.csv", "kind")
    project = new(*TABLE, "kind")
    weights = 'torch.tensor([1000.0 if label == "dear" else 1.0 for label in about.classes])'
    edit(project / "task.py", "CrossEntropyLoss(", f"CrossEntropyLoss(weight={weights}, ")
    edit(project / "task.py", "from torch import", "import torch\nfrom torch import")
    train(project, "run", "--epochs", 3)
    assert {row["predicted"] for row in rows_of(project / "run/test_predictions.csv")} == {"dear"}


def test_a_tutorial_cnn_may_flatten_with_view(new):
    project = new("cnn-project")
    view = "self.classifier(self.features(x).view(len(x), -1))"
    edit(project / "model.py", "self.classifier(self.features(x))", view)
    assert train(project, "run", "--epochs", 2)[1]["test"]["accuracy"] > 0.8
