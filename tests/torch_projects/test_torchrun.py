"""Real torchrun on loopback: several processes do as well as one."""

import os
import socket
import subprocess
import sys
import time

import pytest
from forked import script
from helpers import GLOO_THREADS, make_tree, read_metrics
from torch_support import edit, weights_of, write_table

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="names Linux's loopback interface")


@pytest.fixture
def torchrun(device):
    if device == "cuda":
        import torch

        if torch.cuda.device_count() < 2:
            pytest.skip("NCCL needs a GPU for each process")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        place = ["--master-addr", "127.0.0.1", "--master-port", probe.getsockname()[1]]
    started = []

    def launch(project, layout, *flags, **env):
        words = [sys.executable, "-m", "torch.distributed.run", *place, *layout.split()]
        process = subprocess.Popen(
            list(map(str, [*words, "train.py", "--device", device, *flags])),
            cwd=project,
            env=os.environ | {"GLOO_SOCKET_IFNAME": "lo", **env},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        started.append(process)
        return process

    yield launch
    for process in started:
        process.terminate()


def finish(process):
    said = process.communicate(timeout=300)[0]
    assert process.returncode == 0, said
    return said


def assert_like_one_process(project, device, *flags, within=0.05):
    [run] = project.glob("runs/*/metrics.json")
    script(project, "train.py", *flags, "--device", device, "--out", "one")
    ours, one = read_metrics(run.parent), read_metrics(project / "one")
    name = ours["metric"]
    assert ours["test"][name] == pytest.approx(one["test"][name], abs=within)
    assert ours["test"][name] > 0.8
    return run.parent


@pytest.mark.parametrize("args", ["cnn-project", "mlp-project --data t.csv --target amount"])
def test_two_ranks_with_an_odd_batch(new, torchrun, device, args):
    write_table("t.csv", "amount", rows=1003)
    project, flags = new(*args.split()), ("--epochs", 12, "--batch-size", 101)
    ending = "main(run.config, Refit(run))\n"
    edit(project / "train.py", ending, f"{ending}    assert not {GLOO_THREADS}\n")
    assert finish(torchrun(project, "--nproc-per-node 2", *flags)).count("epoch 2 ") == 1
    assert_like_one_process(project, device, *flags)


def test_two_ranks_refit_together(new, torchrun, device):
    project = new()
    said = finish(torchrun(project, "--nproc-per-node 2", "--epochs", 2, "--refit", "yes"))
    assert said.count("Training again, on all 1,797 rows") == 1
    [run] = project.glob("runs/*/finished.json")
    assert read_metrics(run.parent)["refit"]


def test_two_nodes_carry_on_after_one_dies(new, torchrun, device):
    project, flags = new(), ("--epochs", 3, "--batch-size", 128)
    die = 'if epoch == 3 and os.getenv("DIE") == os.getenv("RANK", "0"): os.kill(os.getpid(), 9)'
    edit(project / "train.py", "        train_loss = ", f"        {die}\n        train_loss = ")
    edit(project / "train.py", "import torch\n", "import os\nimport torch\n")

    def nodes(*flags, **env):
        layout = "--nnodes 2 --nproc-per-node 1 --node-rank"
        return [
            torchrun(project, f"{layout} {n}", *flags, CUDA_VISIBLE_DEVICES=n, **env) for n in "01"
        ]

    began = time.monotonic()
    for node in nodes(*flags, DIE="1"):
        node.communicate(timeout=began + 200 - time.monotonic())  # a hang would last 30 minutes
        assert node.returncode != 0
    assert "epoch 2 " not in "".join(map(finish, nodes("--resume")))
    run = assert_like_one_process(project, device, *flags)
    # With no batch norm and an even batch, the processes together take the steps of one.
    assert (weights_of(run) - weights_of(project / "one")).abs().mean() < 3e-4


def test_more_processes_than_gpus_get_one_sentence(new):
    pretend = """
import os, torch
os.environ.update(WORLD_SIZE="2", LOCAL_WORLD_SIZE="2", RANK="1", LOCAL_RANK="1")
torch.cuda.device_count = lambda: 1
from support.core.errors import as_script
from support.torch.devices import process_group
with as_script(), process_group(torch.device("cuda")):
    pass
"""
    project = make_tree(new(), {"pretend.py": pretend})
    assert script(project, "pretend.py", ok=False) == (
        "2 processes need a GPU each, and this machine has 1: "
        "use --nproc-per-node 1, or add --device cpu.\n"
    )
