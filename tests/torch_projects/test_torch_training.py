"""The projects on digits: metrics, the run folder, predict.py, and mistakes that must show."""

import json
import os
import runpy
import statistics

import pytest
from forked import script
from helpers import make_tree, python, read_metrics, read_tree
from torch_support import edit, rows_of, weights_of, write_images, write_table


def test_digits_accuracy_and_the_run_folder(new, device):
    project = new()
    for seed in range(3):
        script(project, "train.py", "--seed", seed, "--device", device)
    runs = sorted(path.parent for path in project.glob("runs/*/model.pt"))
    assert statistics.mean(read_metrics(run)["test"]["accuracy"] for run in runs) >= 0.97

    metrics, answers = read_metrics(runs[-1]), rows_of(runs[-1] / "test_predictions.csv")
    assert (metrics["task"], metrics["seed"], metrics["device"]) == ("classification", 2, device)
    assert metrics["baseline"]["accuracy"] == pytest.approx(0.1, abs=0.01)
    right = [row["actual"] == row["predicted"] for row in answers]
    assert len(right) == pytest.approx(360, abs=2)
    assert statistics.mean(right) == pytest.approx(metrics["test"]["accuracy"])
    history = rows_of(runs[-1] / "history.csv")
    best = min(history, key=lambda line: float(line["validation_loss"]))
    assert float(best["validation_accuracy"]) == pytest.approx(metrics["validation"]["accuracy"])
    assert [int(line["epoch"]) for line in history] == list(range(1, 31))
    assert (runs[-1] / "report.html").read_text(encoding="utf-8").count("<img") == 3

    edit(project / "model.py", "nn.ReLU()", "nn.Linear(1, 1)")  # old runs keep their own copy
    saved_elsewhere = (project / "example.csv").read_text().replace(",", ";")
    make_tree(project, {"other.csv": saved_elsewhere})
    script(project, "predict.py", "other.csv", "--out", "new/folder.csv")
    script(project, "predict.py", "example.csv")
    assert rows_of(project / "new/folder.csv") == rows_of(runs[-1] / "predictions.csv")
    assert [row["prediction"] for row in rows_of(runs[-1] / "predictions.csv")] == ["0", "1", "7"]


def test_the_cnn_on_digits(new, device):
    project = new("cnn-project")
    script(project, "train.py", "--device", device, "--out", "run")
    assert read_metrics(project / "run")["test"]["accuracy"] >= 0.97
    assert "The worst mistakes" in (project / "run/report.html").read_text(encoding="utf-8")


def test_its_own_tests_pass_in_an_awkward_folder_and_locale(cli, tmp_path):
    cli("new", "mlp-project", name := "my <script> 'פרויקט' 專案 $HOME")
    env = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0"}
    assert "1 passed" in python("-m", "pytest", "-q", cwd=tmp_path / name, env=env).stdout


@pytest.mark.parametrize("line", ["optimizer.step()", "optimizer.zero_grad()"])
def test_a_loop_that_lacks_a_line_misses_the_target(cli, line):
    source = cli("show", "torch_train", "--source").stdout
    assert source.count(f"        {line}") == 1
    make_tree(".", {"own/blocks/torch_train.py.jinja": source.replace(line, "pass")})
    cli("--templates", "own", "new", "mlp-project")
    python("train.py", "--out", "run", cwd="mlp-project")
    assert read_metrics("mlp-project/run")["test"]["accuracy"] < 0.9


def test_flags_and_their_mistakes(new):
    project = new()
    flags = ("--epochs", 2, "--hidden", "12,7", "--batch-size", 100_000, "--lr", 0.01)
    script(project, "train.py", *flags, "--out", "run")
    settings = json.loads((project / "run/settings.json").read_text())["train"]
    assert (settings["hidden"], settings["lr"]) == ([12, 7], 0.01)
    assert len(rows_of(project / "run/history.csv")) == 2
    before = read_tree(project / "run")
    for args, message in [
        ("train.py --out run", "already in use"),
        ("train.py --epochs -1", "--epochs must be at least 0"),
        ("train.py --lr nan", "--lr must be a number"),
        ("train.py --steps 5", "--steps would have no effect"),
        ("train.py --metric acuracy", "Did you mean 'accuracy'?"),
        ("train.py --lr 1e30 --out nan", "NaN or infinite in epoch 1. Try a lower --lr"),
        ("predict.py example.csv", "Run train.py first"),
        ("predict.py example.csv --run run --out example.csv", "would overwrite the input"),
        ("predict.py config.toml --run run", "config.toml"),
    ]:
        assert message in script(project, *args.split(), ok=False)
    assert read_tree(project / "run") == before


def test_a_mistake_in_config_toml_is_named(new):
    project = new("cnn-project", "--data", write_images("images", count=3))
    original = (project / "config.toml").read_bytes()
    for old, mistaken, message in [
        ("flip = false", 'flip = "false"', "flip must be true or false"),
        ("flip = false", "flip = True", "has a mistake: Invalid value (at line"),
        ('precision = "auto"', 'precision = "fp16"', "precision must be"),
        ("image_size =", "imagesize =", "Did you mean 'image_size'?"),
        ("[train]\n", "[train]\nweight_decay = 0.1\n", "nothing reads the setting weight_decay"),
        ("[data]", "[data]\nepochs = 5", "It belongs under [train]"),
        ("[train]", "epochs = 5\n[train]", "epochs must stand below a heading"),
        ("shift = ", "# shift = ", "config.toml has no setting shift"),
        ("channels = [16, 32, 64]", "channels = 32", "channels must be a list"),
        ("test_size = 0.2", "test_size = 20", "test_size must be at most 0.9"),
        ("[data]", "[dat]", "no section [dat]. Did you mean 'data'?"),
        ('metric = "auto"', 'metric = "recal"', "Did you mean 'recall'?"),
    ]:
        edit(project / "config.toml", old, mistaken)
        assert message in script(project, "train.py", ok=False)
        (project / "config.toml").write_bytes(original)


@pytest.mark.parametrize(
    ("old", "mistaken", "message"),
    [
        ("compile = false", "compile = False", "has a mistake: Invalid value (at line"),
        ("lr = 0.005", 'lr = "0.005"', "lr must be a number, not '0.005'"),
        ("\nepochs = ", "\nepoch = ", "Did you mean 'epochs'?"),
    ],
)
def test_the_digits_project_names_a_mistake_in_config_toml(new, old, mistaken, message):
    edit((project := new()) / "config.toml", old, mistaken)
    assert message in script(project, "train.py", ok=False)


def test_an_absent_device_is_an_error(new):
    import torch

    absent = "cuda" if torch.backends.mps.is_available() else "mps"
    assert f"no {absent} device" in script(new(), "train.py", "--device", absent, ok=False)


@pytest.mark.parametrize("file", ["train.py", "predict.py"])
def test_missing_libraries_give_the_install_command(new, file):
    error = python("-S", "-E", new() / file, ok=False).stderr  # -S hides every installed package
    assert error.startswith("Libraries are missing: filelock, matplotlib, numpy, pandas")
    assert "Run:" in error and "Traceback" not in error


@pytest.mark.posix
def test_a_gpu_that_this_pytorch_cannot_use_is_pointed_out(new, tmp_path):
    project = new()
    edit(project / "support/torch/devices.py", "torch.backends.cuda.is_built()", "False")
    (make_tree(tmp_path, {"bin/nvidia-smi": ""}) / "bin/nvidia-smi").chmod(0o755)
    on_path = f"import os\nos.environ['PATH'] = {str(tmp_path / 'bin')!r}\n"
    edit(project / "train.py", "def main(", f"{on_path}def main(")
    assert script(project, "train.py", "--epochs", 1).count("cannot use your NVIDIA GPU") == 1
    assert "NVIDIA" not in script(project, "train.py", "--epochs", 1, "--device", "cpu")


ON_META = """
import torch, train
from support.torch import batches
with train.start_run(train.METRICS) as run:
    config, device = run.config, torch.device("meta")
    *sets, about = run.describe(train.load_data(config, run))
    model = train.build_model(config, about).to(device)
    optimizer = torch.optim.Adam(model.parameters())
    criterion = train.make_criterion(config, run.about)
    for fits in (True, False):  # a set that is too big stays behind, and its batches move
        batches.fits = lambda *_: fits
        loader = train.Loader(torch.utils.data.Subset(sets[0], range(8)), device, 4, shuffle=True)
        print(train.train_epoch(model, loader, criterion, optimizer, device, config).device)
"""


@pytest.mark.parametrize(
    "args",
    ["mlp-project", "cnn-project --data images", "ensemble-project --data t.csv --target amount"],
)
def test_every_tensor_is_on_the_device_and_an_epoch_never_waits_for_it(new, args):
    """The meta device raises on a tensor that was left behind, and on reading a value."""
    write_images("images", count=5)
    write_table("t.csv", "amount")
    project = make_tree(new(*args.split()), {"on_meta.py": ON_META})
    assert script(project, "on_meta.py").split()[-2:] == ["meta", "meta"]
    edit(project / "train.py", "step(data.to(device),", "step(data,")
    with pytest.raises(AssertionError, match="meta"):
        script(project, "on_meta.py")


def test_a_step_that_is_not_replayed_says_why_once(new):
    pretend = """
from types import SimpleNamespace
import torch
from support.torch import Replay
model, on_gpu = torch.nn.Linear(1, 1), SimpleNamespace(is_cuda=True)
for enabled in (False, True, True):
    print(enabled)
    Replay(lambda *_: None, model, torch.optim.Adam(model.parameters()), enabled)(on_gpu, None)
"""
    said = script(make_tree(new(), {"pretend.py": pretend}), "pretend.py").splitlines()
    reason = "because its optimizer was made without fused=True."
    assert said == ["False", "True", f"The GPU does not replay the training step, {reason}", "True"]


def test_one_seed_gives_the_same_weights_with_and_without_replay(new, device):
    project = new("cnn-project")
    for flag in ("--replay", "--no-replay"):
        said = script(
            project, "train.py", flag, "--epochs", 2, "--device", device, "--out", flag[2:]
        )
        assert "does not replay" not in said
    assert weights_of(project / "replay").equal(weights_of(project / "no-replay"))


def test_each_image_of_a_batch_is_varied_by_itself(new):
    import torch

    augment = runpy.run_path(str(new("cnn-project") / "support/augment.py"))
    torch.manual_seed(0)
    images = torch.zeros(200, 2, 5, 5)
    images[:, :, 2, 1] = 1
    places = augment["shift_each"](images, 1)[:, 1].nonzero()[:, 1:].tolist()
    assert {tuple(place) for place in places} == {(r, c) for r in (1, 2, 3) for c in (0, 1, 2)}
    assert 60 < augment["flip_each"](images)[:, 0, 2, 3].sum() < 140
