"""Real projects: one that is trained, edited and updated, and ones from before the record."""

import os
import shlex
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from helpers import ROOT, make_tree, python, read_tree
from update_support import PROJECT, statuses

from scaffold.cli.new import new_command

TABLE = ROOT / "tests/cases/07_currency.csv"


def read_toml(path):
    return tomllib.loads(Path(path).read_text(encoding="utf-8"))


def test_an_old_run_predicts_the_same_after_an_update(cli):
    cli("new", "regression-project", PROJECT, "--data", TABLE, "--target", "price")
    python("train.py", "--out", "runs/old", cwd=PROJECT)
    predict = ("predict.py", TABLE, "--run", "runs/old", "--out")
    python(*predict, "../before.csv", cwd=PROJECT)
    kept = read_tree(PROJECT / "runs"), read_tree(PROJECT / "data")

    models = (PROJECT / "models.py").read_text(encoding="utf-8")
    make_tree(PROJECT, {"models.py": "# Mine.\n" + models})
    folder = "projects/regression-project"
    own = Path("own", folder)
    shutil.copytree(ROOT / "templates" / folder, own, ignore=shutil.ignore_patterns("models.py*"))
    manifest = (own / "template.toml").read_text(encoding="utf-8")
    template = {
        "template.toml": manifest + "\n[options.shrink]\ndefault = 0.5\n",
        "models.py": models + "\nNEWER = True\n",
    }
    make_tree(own, template)
    changed = statuses(cli("--templates", "own", "update", PROJECT))

    assert (changed["models.py"], changed["config.toml"]) == ("merge", "update")
    assert (PROJECT / "models.py").read_text("utf-8") == f"# Mine.\n{template['models.py']}"
    assert (read_tree(PROJECT / "runs"), read_tree(PROJECT / "data")) == kept
    python(*predict, "../after.csv", cwd=PROJECT)
    assert Path("after.csv").read_bytes() == Path("before.csv").read_bytes()
    assert read_toml(PROJECT / "config.toml")["train"]["shrink"] == 0.5
    python("train.py", cwd=PROJECT)


def old_project(folder, template, answers, config):
    made = f'[tool.scaffold]\ntemplate = "{template}"\nversion = "0.1.0"\nanswers = {answers}\n'
    return make_tree(folder, {"pyproject.toml": made, "config.toml": config})


def advice(cli, project):
    """The error, and the command in it."""
    before = read_tree(".")
    error = cli("update", project, ok=False).stderr
    assert read_tree(".") == before
    [command] = [line for line in error.splitlines() if line.startswith("  ")]
    return error, command


@pytest.mark.posix
def test_an_old_project_gets_a_command_that_makes_it_anew(cli):
    flags = 'data = "it\'s $5.csv", target = "price", drop = ["rooms"], shuffle = true'
    flags += ', header_row = 1, missing = ["-1", "n a"], seed = 7'
    config = '[data]\npath = "data/it\'s $5.csv"\ntarget = "price"\n'
    old = old_project("my sales", "regression-project", f"{{ {flags}, obsolete = 1 }}", config)
    make_tree(old, {"data/it's $5.csv": TABLE.read_bytes()})
    error, command = advice(cli, old)
    assert "no longer takes: obsolete" in error

    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    subprocess.run(command, shell=True, check=True, cwd=old, env=os.environ | {"PATH": path})
    answers = read_toml("my sales-new/pyproject.toml")["tool"]["scaffold"]["answers"]
    assert answers == tomllib.loads(f"answers = {{ {flags} }}")["answers"]
    assert "already up to date" in cli("update", "my sales-new").stdout


@pytest.mark.posix
@pytest.mark.parametrize(
    ("answers", "config", "data", "values"),
    [
        ("{ hidden = [8, 4], compile = true }", "", None, {"hidden": "8,4", "compile": "true"}),
        ('{ data = "mnist" }', '[data]\npath = "data/mnist"', Path("mnist"), {}),
        ('{ data = "cats" }', '[data]\npath = "/photos/cats"', Path("/photos/cats"), {}),
    ],
)
def test_the_command_names_the_data_and_the_settings(cli, answers, config, data, values):
    words = shlex.split(advice(cli, old_project("old", "mlp-project", answers, config))[1])
    given = new_command.make_context("new", words[words.index("new") + 1 :]).params
    assert (given["data"], given["values"]) == (data, values)


def test_a_folder_that_is_no_project_is_named(cli):
    make_tree(".", {"pyproject.toml": '[project]\nname = "other"\n'})
    assert "is not a project that scaffold made" in cli("update", ok=False).stderr
    assert "does not exist" in cli("update", "nowhere", ok=False).stderr
