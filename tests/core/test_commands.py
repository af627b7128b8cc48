"""`new`, `list` and `show`, their errors, shell completion and start-up."""

import json
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from helpers import python, read_tree

from scaffold import __version__
from scaffold.cli import VERBS
from scaffold.cli.common import print_table


def test_version_and_help(cli):
    assert __version__ in cli("--version").stdout
    for verb in VERBS:
        assert f"\n  {verb} " in cli("--help").stdout
        assert "Options:" in cli(verb, "--help").stdout


def test_list_as_json(cli):
    kinds = {item["name"]: item["kind"] for item in json.loads(cli("list", "--json").stdout)}
    assert (kinds["torch_train"], kinds["mlp-project"]) == ("block", "project")
    assert kinds["neural-network"] == "lesson"
    assert json.loads(cli("list", "no such thing", "--json").stdout) == []


def test_list_shows_the_keys_of_a_whole_name(cli):
    assert "--set hidden=256,128" in cli("list", "mlp-project").stdout
    assert "or: MSELoss" in cli("list", "torch_loss").stdout


def test_columns_line_up_in_any_script(capsys):
    print_table([["銷售", "x"], ["שָׁלוֹם", "x"], ["abc", "x"]])
    assert capsys.readouterr().out == "銷售  x\nשָׁלוֹם  x\nabc   x\n"


def test_show_joins_blocks_and_sets_fields(cli):
    shown = cli("show", "torch_loss", "torch_adam", "--set", "loss=MSELoss", "--set", "lr=0.1")
    assert shown.stdout == (
        "criterion = nn.MSELoss()\n\noptimizer = optim.Adam(model.parameters(), lr=0.1)\n"
    )


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ("new mlp-projet", "Did you mean 'mlp-project'?"),
        ("new torch_train", "scaffold show torch_train"),
        ("new mlp-project --set hiden=3", "Did you mean 'hidden'?"),
        ("new mlp-project --set lr=fast", "lr must be a number"),
        ("new mlp-project --set lr=nan", "lr must be a number"),
        ("new mlp-project --set hidden=0", "at least 1"),
        ("new mlp-project --set lr", "KEY=VALUE"),
        ("new mlp-project --data nothing.csv", "There is no file or folder nothing.csv"),
        ("new mlp-project --target price", "needs --data"),
        ("new regression-project --data mnist", "was given mnist"),
        ("new cnn-project --data .", "There are no images in"),
        ("new", "Name a project"),
        ("nwe", "Did you mean 'new'?"),
        ("show torch_trian", "Did you mean 'torch_train'?"),
        ("show torch_loss --set los=L1Loss", "Did you mean 'loss'?"),
        ("show torch_adam --set lr=(", "not valid Python with --set lr="),
        ("--templates nowhere list", "not a templates folder"),
    ],
)
def test_an_error_names_the_repair_and_writes_nothing(cli, args, message):
    result = cli(*args.split(), ok=False)
    assert message in result.stderr
    assert not result.stdout and not os.listdir()


def test_new_records_its_answers_and_is_repeatable(cli):
    cli("new", "mlp-project", "--set", "hidden=8,4", "--dry-run")
    assert not os.listdir()
    cli("new", "mlp-project", "--set", "hidden=8,4")
    tree = read_tree("mlp-project")
    assert tomllib.loads(tree["config.toml"].decode())["train"]["hidden"] == [8, 4]
    assert tomllib.loads(tree["pyproject.toml"].decode())["tool"]["scaffold"] == {
        "template": "mlp-project",
        "version": __version__,
        "answers": {"hidden": [8, 4]},
    }
    assert "create" not in cli("new", "mlp-project", "--set", "hidden=8,4").stdout
    assert "--force" in cli("new", "mlp-project", ok=False).stderr
    assert read_tree("mlp-project") == tree


@pytest.mark.parametrize(
    "args",
    [
        "new mlp-project",
        "new regression-project",
        "list",
        "show torch_train",
        "install --workspace .",
        "export vsix",
        "lesson linear-regression",
        "--help",
    ],
)
def test_start_up_imports_no_heavy_library(tmp_path, args):
    log = python("-X", "importtime", "-m", "scaffold", *args.split(), cwd=tmp_path).stderr
    imported = {line.split("|")[-1].strip().split(".")[0] for line in log.splitlines()}
    assert "click" in imported
    assert not imported & {"torch", "sklearn", "numpy", "pandas", "matplotlib"}


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("scaffold ne", ["new"]),
        ("scaffold new m", ["mlp-project"]),
        ("scaffold show torch_loss torch_ada", ["torch_adam", "torch_adamw"]),
        ("scaffold lesson ne", ["neural-network"]),
        ("scaffold new mlp-project --set hi", ["hidden="]),
        ("scaffold show torch_loss --set l", ["loss="]),
    ],
)
@pytest.mark.posix
def test_completion_in_real_bash(line, offered):
    if not shutil.which("bash"):
        pytest.skip("no bash")
    script = f"""eval "$(_SCAFFOLD_COMPLETE=bash_source scaffold)"
        COMP_WORDS=({line}); COMP_CWORD={len(line.split()) - 1}
        _scaffold_completion scaffold; echo "${{COMPREPLY[@]}}" """
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        ["bash", "-c", script], env=os.environ | {"PATH": path}, capture_output=True, text=True
    )
    assert done.stdout.split() == offered, done.stderr
