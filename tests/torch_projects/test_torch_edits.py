"""The edits that users make to a PyTorch project, each with the effect that they expect.

Each edit either trains and predicts, or stops with a sentence.
"""

import re

import numpy as np
import pandas as pd
import pytest
from forked import script
from helpers import make_tree, read_metrics
from sklearn.datasets import load_digits
from torch_support import edit, rows_of, weights_of, write_images, write_table

TABLE = ("mlp-project", "--data", "t.csv", "--target")


def replace_statement(project, name, value):
    text = (project / "train.py").read_text(encoding="utf-8")
    [line] = re.findall(rf"^    {name} = .*", text, re.MULTILINE)
    edit(project / "train.py", line, f"    {name} = {value}")


def train(project, out, *flags):
    """predict.py must then give the test rows the answers that the test gave them."""
    script(project, "train.py", "--out", out, *flags)
    tested = pd.read_csv(project / out / "test_predictions.csv")
    inputs = next(project.glob("data/*.csv"), project / "digits.csv")
    if not inputs.exists():
        load_digits(as_frame=True).data.to_csv(inputs, index=False)
    script(project, "predict.py", inputs, "--run", out, "--out", "again.csv")
    again = pd.read_csv(project / "again.csv")["prediction"][tested["row"]]
    pd.testing.assert_series_equal(
        again, tested["predicted"], check_index=False, check_names=False, rtol=1e-4
    )
    return pd.read_csv(project / out / "history.csv"), read_metrics(project / out)


def refusal(project, *flags):
    """It comes before the first epoch is recorded, and leaves no run behind."""
    said = script(project, "train.py", *flags, ok=False)
    assert "epoch 1" not in said and not list(project.glob("runs/*"))
    return said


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
    assert "no code reads config.lr" in refusal(project, "--lr", 1)
    history, metrics = train(project, "run", "--epochs", 1)
    assert history["lr"][0] == 0.3 and "The setting lr had no effect" in " ".join(
        metrics["summary"]
    )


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
    edit(project / "train.py", "    scheduler = None\n", "")
    edit(project / "train.py", ", scheduler)", ")")
    edit(project / "train.py", "scheduler.step()", "")
    assert list(train(project, "run", "--epochs", 3)[0]["lr"]) == [0.005] * 3


@pytest.mark.parametrize(
    ("args", "activation", "inputs"),
    [
        (("mlp-project",), "nn.ReLU()", "example.csv"),
        ((*TABLE, "kind"), "nn.ReLU()", "data/t.csv"),
        (("ensemble-project", *TABLE[1:], "kind"), "nn.SiLU()", "data/t.csv"),
    ],
)
def test_batch_norm_and_dropout_from_a_new_setting(new, device, args, activation, inputs):
    write_table("t.csv", "kind")
    project, flags = new(*args), ("--epochs", 15, "--device", device)
    layers = ["nn.BatchNorm1d(size)", "nn.Dropout(config.dropout)", activation]
    lines = "\n        ".join(f"layers.append({layer})" for layer in layers)
    if args[0] == "mlp-project":
        lines = lines.replace("\n", "\n    ")
    edit(project / "model.py", f"layers.append({activation})", lines)
    assert "config.toml has no setting dropout. Add it" in refusal(project)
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


@pytest.mark.parametrize(
    "args", [("mlp-project",), (*TABLE, "kind"), ("mlp-project", "--data", "i")]
)
def test_the_users_own_dataset_takes_the_place_of_ours(new, device, args):
    write_table("t.csv", "kind")
    write_images("i", count=3)
    project = make_tree(new(*args), {"data.py": OWN_DATASET})
    script(
        project,
        "train.py",
        "--out",
        "runs/a",
        "--epochs",
        15,
        "--batch-size=64",
        "--device",
        device,
    )
    assert read_metrics(project / "runs/a")["test"]["accuracy"] > 0.9
    answers = rows_of(project / "runs/a/test_predictions.csv")
    assert len(answers) == 150 and {row["actual"] for row in answers} == {"0", "1", "2"}

    use = (
        "import numpy, predict; print(list(predict.load().predict(2 * numpy.eye(3, 5)).prediction))"
    )
    make_tree(project, {"new.csv": "a,b,c,d,e\n0,0,2,0,0\n2,0,0,0,0\n", "use.py": use})
    assert "The first answers: 2, 0\n" in script(project, "predict.py", "new.csv")
    assert script(project, "use.py") == "[0, 1, 2]\n"
    for content in ("a,b\n1,2\n", "0,0,2,0,1\n2,0,0,0,0\n", "a,b,c,d,e\n0,0,x,0,0\n"):
        make_tree(project, {"new.csv": content})
        assert "5 numbers in each row" in script(project, "predict.py", "new.csv", ok=False)


def test_own_datasets_can_name_their_classes(new):
    named = OWN_DATASET.replace("Points(150, 2)", 'Points(150, 2), About(classes=["x", "y", "z"])')
    project = make_tree(new(), {"data.py": f"from support.about import About{named}"})
    script(project, "train.py", "--epochs", 5)
    make_tree(project, {"new.csv": "a,b,c,d,e\n0,0,2,0,0\n"})
    assert "The first answers: z\n" in script(project, "predict.py", "new.csv")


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
    [shown] = re.findall(r"weight=.*", (project / "task.py").read_text(encoding="utf-8"))
    weights = shown.replace("5.0", "1000.0").replace("rare", "dear")
    edit(project / "task.py", "CrossEntropyLoss(", f"CrossEntropyLoss({weights}, ")
    train(project, "run", "--epochs", 3)
    assert {row["predicted"] for row in rows_of(project / "run/test_predictions.csv")} == {"dear"}


def test_a_tutorial_cnn_may_flatten_with_view(new):
    project = new("cnn-project")
    view = "self.classifier(self.features(x).view(len(x), -1))"
    edit(project / "model.py", "self.classifier(self.features(x))", view)
    assert train(project, "run", "--epochs", 2)[1]["test"]["accuracy"] > 0.8


LOOP = "run.epochs(model, optimizer, scheduler)"
LAST_LAYER = "layers.append(nn.Linear(inputs, about.outputs))"


def test_the_run_finds_the_model_and_the_optimizer_under_any_name(new):
    project = new()
    train(project, "ours", "--epochs", 2)
    edit(project / "train.py", LOOP, "run.epochs(criterion, opt=optimizer, s=scheduler, net=model)")
    train(project, "mine", "--epochs", 2)
    assert weights_of(project / "ours").equal(weights_of(project / "mine"))


def test_one_cycle_in_epochs_reaches_its_peak(new):
    project = new()
    [shown] = re.findall(r"OneCycleLR\(.*\)", (project / "README.md").read_text(encoding="utf-8"))
    replace_statement(project, "scheduler", f"optim.lr_scheduler.{shown}")
    assert train(project, "run", "--epochs", 10)[0]["lr"].max() == pytest.approx(0.005)


def test_a_last_log_softmax_is_harmless(new):
    project = new()
    edit(project / "model.py", "return self.layers(x)", "return self.layers(x).log_softmax(1)")
    assert train(project, "run", "--epochs", 3)[1]["test"]["accuracy"] > 0.9


def scheduled(scheduler):
    return "train.py", "CosineAnnealingLR(optimizer, T_max=config.epochs)", scheduler


def ending_in(layer):
    return "model.py", LAST_LAYER, f"{LAST_LAYER}; layers.append(nn.{layer})"


STOPPED = {
    "no model": ("kind", "train.py", LOOP, "run.epochs(opt=optimizer)", LOOP),
    "range": ("kind", "train.py", LOOP, "range(config.epochs)", LOOP),
    "relu": ("amount", *ending_in("ReLU()"), "standardises an amount"),
    "tanh": ("amount", *ending_in("Tanh()"), "standardises an amount"),
    "softmax": ("kind", *ending_in("Softmax(dim=1)"), "apply the softmax themselves"),
    "sigmoid": ("kind", *ending_in("Sigmoid()"), "apply the softmax themselves"),
    "more outputs": ("kind", "model.py", "about.outputs", "5", "must have the shape (rows, 2)"),
    "one cycle": (
        "kind",
        *scheduled("OneCycleLR(optimizer, config.lr, epochs=config.epochs, steps_per_epoch=9)"),
        "total_steps=config.epochs",
    ),
    "cosine in batches": (
        "kind",
        *scheduled("CosineAnnealingLR(optimizer, config.epochs * len(train_loader) * 3)"),
        "once an epoch",
    ),
    "no about": ("amount", "data.py", "        about,\n", "", "must return `about`"),
    "lambda": (
        "amount",
        "features.py",
        "StandardScaler())",
        "__import__('sklearn').preprocessing.FunctionTransformer(lambda x: x))",
        "define yours with def",
    ),
}


@pytest.mark.parametrize("name", STOPPED)
def test_an_edit_that_would_spoil_the_run_stops_it_with_a_sentence(new, name):
    target, file, old, changed, sentence = STOPPED[name]
    write_table("t.csv", target)
    edit((project := new(*TABLE, target)) / file, old, changed)
    assert sentence in refusal(project)


def test_a_last_activation_is_found_inside_an_ensemble_too(new):
    write_table("t.csv", "amount")
    project = new("ensemble-project", *TABLE[1:], "amount")
    edit(project / "model.py", *ending_in("ReLU()")[1:])
    assert "standardises an amount" in refusal(project)


@pytest.mark.parametrize(
    ("file", "old", "changed", "warning"),
    [
        ("data.py", "= to_images(pixels)", "= to_images(pixels) / 16", "predict_differs"),
        (
            "train.py",
            "best_weights)",
            "best_weights); model.layers[-1].weight.data *= 1.1",
            "predict_differs",
        ),
        (
            "train.py",
            "build_model(config, about)",
            "nn.Sequential(nn.Flatten(), nn.Linear(64, 10))",
            "predict_fails",
        ),
    ],
)
def test_an_edit_that_predict_does_not_share_is_named(new, file, old, changed, warning):
    edit((project := new()) / file, old, changed)
    script(project, "train.py", "--epochs", 2, "--out", "run", predict_agrees=False)
    assert [found["id"] for found in read_metrics(project / "run")["warnings"]] == [warning]


def test_dropout_outside_training_is_named_in_training_and_in_predicting(new):
    project = new()
    edit(project / "model.py", "self.layers(x)", "self.layers(nn.functional.dropout(x, 0.3))")
    assert "training=self.training" in script(
        project, "train.py", "--epochs", 2, predict_agrees=False
    )
    assert "training=self.training" in script(project, "predict.py", "example.csv")


def test_a_shuffled_test_set_is_named(new):
    project = new()
    shuffled = "torch.utils.data.DataLoader(test_set, 64, shuffle=True)"
    edit(project / "train.py", "Loader(test_set, device)", shuffled)
    assert "shuffle=False" in script(project, "train.py", "--epochs", 2)


def test_a_transformed_target_is_standardised_as_it_now_is(new):
    write_table("t.csv", "amount")
    project = new(*TABLE, "amount")
    logarithm = "    table.y = table.y.map(__import__('math').log)\n    # Three arrays"
    edit(project / "data.py", "    # Three arrays", logarithm)
    assert train(project, "run")[1]["test"]["r2"] > 0.9


def test_scaling_in_to_images_reaches_predict(new):
    project = new()
    edit(project / "data.py", "reshape(-1, 1, 8, 8)", "reshape(-1, 1, 8, 8) / 16")
    assert train(project, "run", "--epochs", 3)[1]["test"]["accuracy"] > 0.9


def test_a_setting_of_the_users_may_be_read_late_or_only_for_predicting(new):
    project = new()
    edit(project / "config.toml", "[train]\n", "[train]\nlast = 9\ndigits = 2\n")
    stop = (
        "\n        if epoch > 1 and epoch >= config.last:\n            break\n\n    # The test rows"
    )
    edit(project / "train.py", "\n\n    # The test rows", stop)
    edit(
        project / "predict.py", "self.device = ", "self.digits = run.config.digits; self.device = "
    )
    assert len(train(project, "run", "--last", 3)[0]) == 3
