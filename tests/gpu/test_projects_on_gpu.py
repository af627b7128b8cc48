"""Each PyTorch project trains and predicts on the pretend CUDA and the pretend MPS."""

import pytest
import torch
from click.testing import CliRunner
from forked import script
from gpu_support import KINDS, UNREPEATABLE, needs_pretend_gpu, on_gpu
from helpers import make_tree, read_metrics
from tiny_backbones import save_backbone
from torch_support import edit, rows_of, weights_of, write_images, write_table

from scaffold.cli import main
from scaffold.diagnose.launch import read_result

pytestmark = needs_pretend_gpu
PHOTOS = "photo-project --data photos --set backbone={folder}/dinov2 --set image_size=32"
# How each project is made, and what it predicts.
PROJECTS = {
    "mlp": ("mlp-project --set batch_size=256", "example.csv"),
    "cnn": (
        "cnn-project --data photos --set flip=true --set batch_size=4 --set refit=yes",
        "../photos/top",
    ),
    "ensemble": ("ensemble-project --data t.csv --target amount --set batch_size=32", "../t.csv"),
    "frozen": (f"{PHOTOS} --set batch_size=4", "../photos/top"),
    "fine-tuned": (f"{PHOTOS} --set batch_size=4 --set fine_tune=true", "../photos/top"),
}


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gpu")
    write_images(folder / "photos", count=12)
    write_table(folder / "t.csv", "amount", rows=250)
    # It learned at another size, so it interpolates its position embeddings, as the real one does.
    save_backbone(folder / "dinov2", "dinov2", image_size=48)
    return folder


@pytest.fixture
def new(inputs, tmp_path, monkeypatch):
    def generate(name):
        monkeypatch.chdir(inputs)
        template, *options = [word.format(folder=inputs) for word in PROJECTS[name][0].split()]
        arguments = ["new", template, tmp_path.name, *options, "--set", "epochs=2"]
        result = CliRunner().invoke(main, arguments, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return inputs / tmp_path.name

    return generate


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("name", PROJECTS)
def test_a_project_trains_and_predicts(new, name, kind):
    project = new(name)
    work = on_gpu(kind, project, "train.py", "--out", "run")
    assert read_metrics(project / "run")["device"] == kind
    assert "_fused_adam_" in work.operators and "does not replay" not in work.said
    if kind == "cuda":
        assert work.replays > 0 and not work.operators & UNREPEATABLE

    on_gpu(kind, project, "predict.py", PROJECTS[name][1], "--run", "run", "--out", "answers.csv")
    assert all(row["prediction"] for row in rows_of(project / "answers.csv")[:3])


def test_replaying_and_resuming_change_nothing_and_a_cpu_predicts(new):
    project = new("cnn")
    record = "run.record(epoch, train_loss, validation)"
    stop = "if run.folder.name == 'cut' and epoch == 1 and not run.refitting"
    edit(project / "train.py", record, f"{record}\n        {stop}: raise KeyboardInterrupt")
    assert on_gpu("cuda", project, "train.py", "--no-replay", "--out", "plain").replays == 0
    assert on_gpu("cuda", project, "train.py", "--out", "cut", ok=False).replays > 0
    assert on_gpu("cuda", project, "train.py", "--resume", "--out", "cut").replays > 0

    with pytest.raises(RuntimeError, match="CUDA"):
        torch.load(project / "cut/model.pt")  # the file really is a GPU's
    assert weights_of(project / "cut").equal(weights_of(project / "plain"))
    script(project, "predict.py", "../photos/top", "--run", "cut", "--out", "answers.csv")
    assert len(rows_of(project / "answers.csv")) == 12


def test_an_epoch_that_is_too_short_to_replay_says_so(new):
    work = on_gpu("cuda", new("mlp"), "train.py", "--batch-size", 400)
    assert work.replays == 0 and work.said.count("an epoch has fewer than 4 batches") == 1


OWN_DATA = """
import torch
from torch.utils.data import Subset, TensorDataset

class Rows(TensorDataset):
    pass

def load_data(config, run):
    x = torch.randn(200, 5, dtype=torch.{dtype}, device={device})
    y = x[:, 0] + x[:, 1]
    train = Subset(TensorDataset(x, y), range(140))
    return train, Rows(x[140:170], y[140:170]), TensorDataset(x[170:], y[170:])
"""


@pytest.mark.parametrize(
    ("kind", "dtype", "device"), [("cuda", "float32", "run.device"), ("mps", "float64", "'cpu'")]
)
def test_the_users_tensors_may_be_on_the_gpu_or_of_float64(new, kind, dtype, device):
    project = make_tree(new("ensemble"), {"data.py": OWN_DATA.format(dtype=dtype, device=device)})
    on_gpu(kind, project, "train.py", "--members", 1, "--epochs", 4, "--lr", 0.01, "--out", "run")
    assert read_metrics(project / "run")["test"]["r2"] > 0.8


@pytest.mark.parametrize(
    ("file", "old", "changed", "said"),
    [
        ("support/augment.py", "1, 1, 1, device=images.device)", "1, 1, 1)", "same device"),
        ("train.py", "    return mean_loss", "    return mean_loss.numpy()", "Use Tensor.cpu"),
    ],
)
def test_the_pretend_gpu_sees_a_planted_slip(new, file, old, changed, said):
    edit((project := new("cnn")) / file, old, changed)
    with pytest.raises(AssertionError, match=said):
        on_gpu("cuda", project, "train.py")


DIAGNOSE = """
from scaffold.diagnose.runner import Run
Run({"file": "train.py", "cells": None, "steps": None, "result": "found.json"}).run([])
"""


@pytest.mark.parametrize("kind", KINDS)
def test_diagnose_sees_every_step_and_blames_only_the_users_slip(new, kind):
    project = make_tree(new("mlp"), {"watch.py": DIAGNOSE})
    edit(project / "train.py", "optimizer.zero_grad()", "pass")
    work = on_gpu(kind, project, "watch.py")
    found = read_result(project / "found.json")
    assert (found.ending, found.steps, found.errors) == ("finished", 10, [])
    assert [finding.mistake for finding in found.findings] == ["no_zero_grad"]
    assert work.replays == 0 and ".item()" not in work.said
    assert ("as under scaffold diagnose" in work.said) == (kind == "cuda")
