"""A run that is killed or interrupted carries on to exactly the same weights."""

import os
import random
import signal
import time

import pytest
from forked import script, start
from helpers import read_metrics
from torch_support import edit, rows_of, weights_of, write_table

KILLS = int(os.getenv("SCAFFOLD_TEST_KILLS", "6"))
DIE_WHILE_SAVING = """
import os
def save_half(content, file, save=torch.save):
    save(content, file)
    if os.path.exists("die"):
        os.remove("die")
        file.truncate(1000)
        os.kill(os.getpid(), 9)
torch.save = save_half
"""


def wait_for(condition, process):
    while not condition():
        assert process.is_alive(), "the run ended before it could be stopped"
        time.sleep(0.0002)


def stamp(path):
    try:
        return path.stat().st_mtime_ns
    except FileNotFoundError:
        return None


@pytest.mark.parametrize("args", ["cnn-project", "mlp-project --data t.csv --target amount"])
def test_kills_at_random_moments_change_nothing(new, tmp_path, args, device):
    write_table("t.csv", "amount", rows=3000)
    project, rng = new(*args.split()), random.Random(0)
    edit(project / "train.py", "def train_epoch(", f"{DIE_WHILE_SAVING}def train_epoch(")
    flags = ("--device", device, "--epochs", 6 * KILLS)
    script(project, "train.py", *flags, "--out", "whole")
    epoch = min(float(line["seconds"]) for line in rows_of(project / "whole/history.csv"))

    run, during_a_save = project / "killed", 0
    saved = run / "checkpoint.pt"
    for kill in range(KILLS):
        before = stamp(saved)
        resume = ["--resume", "--device", device] if kill else flags
        process = start(project, tmp_path / "log", "train.py", *resume, "--out", run)
        wait_for(lambda: stamp(saved) != before, process)  # noqa: B023
        if kill % 2:
            (project / "die").touch()
            process.join()
            during_a_save += [path.stat().st_size for path in run.glob(".*.tmp")] == [1000]
        else:
            time.sleep(rng.uniform(0, 1.5 * epoch))
            process.kill()
            process.join()
        assert not (run / "metrics.json").exists()
    script(project, "train.py", "--resume", "--device", device, "--out", run)

    assert during_a_save == KILLS // 2
    assert weights_of(run).equal(weights_of(project / "whole"))
    assert read_metrics(run) == read_metrics(project / "whole")
    losses = [
        [e["train_loss"] for e in rows_of(r / "history.csv")] for r in (run, project / "whole")
    ]
    assert losses[0] == losses[1]


@pytest.mark.posix
def test_ctrl_c_says_how_to_continue_and_changes_are_refused(new, tmp_path, device):
    write_table("t.csv", "kind")
    project, log = new("mlp-project", "--data", "t.csv", "--target", "kind"), tmp_path / "log"
    process = start(project, log, "train.py", "--epochs", 150, "--device", device)
    wait_for(lambda: any(project.glob("runs/*/history.csv")), process)
    os.kill(process.pid, signal.SIGSTOP)
    assert "already in use" in script(project, "train.py", "--resume", ok=False)
    os.kill(process.pid, signal.SIGCONT)
    os.kill(process.pid, signal.SIGINT)
    process.join()
    [run] = project.glob("runs/*")
    assert log.read_text().endswith(f" train.py --resume --out {run}\n")
    assert "Run train.py first" in script(project, "predict.py", "data/t.csv", ok=False)

    for file, old, changed, name in [
        ("data/t.csv", "Ash,dear", "Birch,dear", "data"),
        ("model.py", "nn.ReLU()", "nn.GELU()", "model.py"),
        ("train.py", "loss.backward()", "(2 * loss).backward()", "train.py"),
        ("features.py", "StandardScaler()", "StandardScaler(copy=False)", "features.py"),
        ("config.toml", "hidden = [256, 128]", "hidden = [64]", "hidden"),
    ]:
        original = (project / file).read_bytes()
        edit(project / file, old, changed)
        assert f"{name} has changed" in script(project, "train.py", "--resume", ok=False)
        (project / file).write_bytes(original)
    edit(project / "train.py", "def main(", "# A comment changes nothing.\ndef main(")
    script(project, "train.py", "--resume", "--device", device)
    assert list(project.glob("runs/*/model.pt")) == [run / "model.pt"]
    assert "--start-from" in script(project, "train.py", "--resume", ok=False)
    assert [int(line["epoch"]) for line in rows_of(run / "history.csv")] == list(range(1, 151))
