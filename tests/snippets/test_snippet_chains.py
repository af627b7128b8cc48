"""The two chains, expanded from the exported JSON and run as a user would run them."""

import json
import os
import re

import pytest
from helpers import GLOO_THREADS, ROOT, make_tree, python

TORCH = "imports device hparams data mlp model loss adam train eval"
TORCH_CHAIN = [f"torch_{name}" for name in TORCH.split()]
SKLEARN = "data split linear fit predict metrics"
SKLEARN_CHAIN = [f"sklearn_{name}" for name in SKLEARN.split()]
TOKEN = re.compile(
    r"\\(.)|\$\{(\d+)(?::((?:\\.|[^\\}])*)|\|((?:\\.|[^\\,|])*)(?:\\.|[^\\|])*\|)?\}"
)


def accept_defaults(body):
    """What an editor inserts when the user only presses Tab."""
    values = {}

    def fill(found):
        escaped, number, default, first_choice = found.groups("")
        return escaped or values.setdefault(number, re.sub(r"\\(.)", r"\1", default + first_choice))

    return TOKEN.sub(fill, "\n".join(body))


def write_chain(cli, tmp_path, names, *flags):
    cli(*flags, "export", "vscode", "--out", "all.code-snippets")
    table = json.loads((tmp_path / "all.code-snippets").read_bytes())
    text = "\n\n".join(accept_defaults(table[name]["body"]) for name in names)
    return make_tree(tmp_path, {"chain.py": text}) / "chain.py"


def figures(output):
    return {name: float(value) for name, value in re.findall(r"(?m)^(.+): (\S+)$", output)}


def on(device):
    return os.environ | ({"CUDA_VISIBLE_DEVICES": "-1"} if device == "cpu" else {})


def assert_torch_chain_learns(script, device):
    seeded = f"import runpy, torch; torch.manual_seed(0); runpy.run_path({str(script)!r})"
    printed = python("-W", "error::DeprecationWarning", "-c", seeded, env=on(device)).stdout
    assert re.search(r"training set: \d+\.\d\d\nAccuracy on test set: \d+\.\d\d\n$", printed)
    losses = [float(loss) for loss in re.findall(r"mean loss (\S+)", printed)]
    assert figures(printed)["Accuracy on test set"] >= 95, "it did not learn"
    assert losses[-1] < losses[0] / 10, "it did not learn"


def test_the_torch_chain_reads_digits(cli, tmp_path, device):
    assert_torch_chain_learns(write_chain(cli, tmp_path, TORCH_CHAIN), device)


@pytest.mark.parametrize("line", ["optimizer.step()", "optimizer.zero_grad()"])
def test_the_torch_chain_goes_red_without(line, cli, tmp_path, device):
    source = (ROOT / "templates/blocks/torch/torch_train.py.jinja").read_text(encoding="utf-8")
    assert source.count(line) == 1
    make_tree(tmp_path, {"own/blocks/torch_train.py.jinja": source.replace(line, "")})
    script = write_chain(cli, tmp_path, TORCH_CHAIN, "--templates", "own")
    with pytest.raises(AssertionError, match="it did not learn"):
        assert_torch_chain_learns(script, device)


def test_the_sklearn_chain_prints_its_four_metrics(cli, tmp_path):
    printed = figures(python("-W", "error", write_chain(cli, tmp_path, SKLEARN_CHAIN)).stdout)
    assert list(printed) == ["MAE", "MSE", "RMSE", "R2"]
    assert printed["MAE"] < printed["RMSE"] == pytest.approx(printed["MSE"] ** 0.5, abs=1e-3)
    assert printed["R2"] > 0.4


@pytest.mark.posix
def test_ddp_keeps_two_processes_in_step_and_shuts_down_under_torchrun(cli, tmp_path):
    script = write_chain(cli, tmp_path, [*TORCH_CHAIN[:-2], "torch_ddp", "torch_eval"])
    ending = "\nopen(os.environ['RANK'], 'w').write(f'{len(sampler)} {model.state_dict()}')\n"
    text = script.read_text().replace("num_epochs = 30", "num_epochs = 12") + ending
    shutdown = "dist.destroy_process_group()\n"
    assert text.count(shutdown) == 1
    # The probe must see the threads while they run, or finding none afterwards proves nothing.
    named = "torch.__version__ >= '2.13' and os.path.isdir('/proc')"
    before, after = f"assert {GLOO_THREADS} or not ({named})\n", f"assert not {GLOO_THREADS}\n"
    script.write_text(text.replace(shutdown, before + shutdown + after))
    launch = ["--nproc-per-node=2", "--rdzv-endpoint=127.0.0.1:0", "--rdzv-backend=c10d"]
    command = ["-m", "torch.distributed.run", *launch, "--local-addr=127.0.0.1", script]
    printed = python(*command, cwd=tmp_path, env=on("cpu")).stdout
    assert printed.count("Epoch ") == 12
    assert float(re.search(r"test set: (\d+\.\d\d)", printed)[1]) > 90
    assert (tmp_path / "0").read_text() == (tmp_path / "1").read_text()
    assert (tmp_path / "0").read_text().startswith("647 ")  # half of the 1,293 training rows


@pytest.mark.parametrize("chain", [TORCH_CHAIN, SKLEARN_CHAIN], ids=["torch", "sklearn"])
def test_the_chains_as_scripts(chain, cli, snapshot):
    snapshot.snapshot_dir = ROOT / "tests/snapshots/snippets"
    snapshot.assert_match(cli("show", *chain).stdout, f"{chain[0].partition('_')[0]}_chain.py")
