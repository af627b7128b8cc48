"""Projects from parts: new kinds of data and models, settings, and folders from release 0.1."""

import tomllib
from pathlib import Path

import pytest
from helpers import ROOT, make_tree, python, read_metrics, read_tree

RELEASED = ROOT / "tests/core/format-1"  # written from that release's docs; never change it
TABLE = "a,y\n" + "".join(f"{n * 7 % 11}.5,{n * 3.5}\n" for n in range(20))


def test_a_released_folder_gives_its_snippet_and_its_project(cli):
    assert "2 passed" in cli("--templates", RELEASED, "verify", "median_error", "tiny").stdout


def test_a_released_manifest_has_every_key_and_name(cli):
    make_tree(".", {"t.csv": TABLE})
    cli("--templates", RELEASED, "new", "licensed", "--data", "t.csv", "--target", "y")
    tree = read_tree("licensed")
    assert {"LICENSE", "pyproject.toml", "data/t.csv", ".vscode/scaffold.code-snippets"} < set(tree)
    first, second, *tables = tree["names.txt"].decode().splitlines()
    assert first == "licensed licensed True regression table 9"
    assert second.startswith('["openpyxl", "pandas>=2.2"] ["openpyxl", "pandas"] ["base"]')
    assert tomllib.loads("\n".join(tables))["data"]["target"] == "y"


def test_a_released_override_of_the_loop_still_trains_our_project(cli):
    cli("--templates", RELEASED, "new", "mlp-project", "--set", "epochs=5")
    assert "loss = criterion(logits, targets)" in Path("mlp-project/train.py").read_text("utf-8")
    assert Path("mlp-project/LICENSE").is_file()
    python("train.py", "--out", "run", cwd="mlp-project")
    assert read_metrics("mlp-project/run")["test"]["accuracy"] > 0.95


@pytest.mark.parametrize(
    ("old", "place"),
    [
        ("torch/loop.py.jinja", "parts/framework-torch"),
        ("mlp/model.py", "parts/model-mlp"),
        ("modle-mlp/model.py", "'model-mlp'"),
        ("base/report.py.jinja", "support/report/results.py"),
        ("framework-torch/support/replay.py", "support/torch/replay.py"),
        ("runs/support/unheard_of.py", "replaces no file of ours"),
    ],
)
def test_an_override_that_replaces_nothing_is_named(cli, old, place):
    make_tree(".", {f"own/parts/{old}": ""})
    assert place in cli("--templates", "own", "new", "mlp-project", ok=False).stderr


def test_a_file_can_still_join_ours_or_replace_one_of_support(cli):
    files = {
        "base/notes.py": "",  # support/ has a module of this name too
        "runs/support/report/page.py": "# mine\n",
        "model-mlp/model.py": "from support.my_layers import Swish\n",
        "model-mlp/support/my_layers.py": "class Swish: ...\n",
    }
    make_tree("own/parts", files)
    cli("--templates", "own", "new", "mlp-project")
    tree = read_tree("mlp-project")
    assert all(tree[name.partition("/")[2]] == text.encode() for name, text in files.items())


def test_an_override_that_imports_what_support_lacks_is_named(cli):
    make_tree("own/parts", {"data-digits/data.py": "from support.training import Training\n"})
    error = cli("--templates", "own", "new", "mlp-project", ok=False).stderr
    assert "data.py imports support.training" in error and "support/torch/training.py" in error


def test_a_model_that_was_copied_from_the_last_release_still_trains(cli):
    cli("--templates", RELEASED.with_name("format-1-copies"), "new", "cnn-project")
    python("train.py", "--epochs", 2, cwd="cnn-project")
    assert "0, 1, 7" in python("predict.py", "example.csv", cwd="cnn-project").stdout


def test_a_manifest_that_names_an_old_part_is_told_the_new_one(cli):
    make_tree(".", {"own/projects/p/template.toml": 'description = ""\nparts = ["base", "torch"]'})
    assert "parts/framework-torch" in cli("--templates", "own", "new", "p", ok=False).stderr


def test_a_part_of_the_users_own_may_have_an_old_name(cli):
    manifest = 'description = ""\n[data.none]\nparts = ["config"]'
    make_tree("own", {"projects/p/template.toml": manifest, "parts/config/mine.txt": "mine"})
    cli("--templates", "own", "new", "p")
    cli("--templates", "own", "new", "mlp-project")
    assert read_tree("p").keys() == {"mine.txt", ".scaffold.json"}


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ("cnn-project --set image_size=9", "image_size would have no effect with this data"),
        ("mlp-project --set steps=9", "Add --set epochs=0"),
        ("mlp-project --data t.csv --target y --set label_smoothing=0.1", "no effect"),
    ],
)
def test_a_setting_that_would_have_no_effect_is_refused(cli, args, message):
    make_tree(".", {"t.csv": TABLE})
    assert message in cli("new", *args.split(), ok=False).stderr
    cli("new", "mlp-project", "--set", "steps=9", "--set", "epochs=0")


def test_a_part_cannot_need_itself(cli):
    files = {"projects/p/template.toml": 'description = ""\nparts = ["a"]'}
    files |= {"parts/a/part.toml": 'parts = ["b"]', "parts/b/part.toml": 'parts = ["a"]'}
    make_tree("own", files)
    assert "the part a needs itself" in cli("--templates", "own", "new", "p", ok=False).stderr
