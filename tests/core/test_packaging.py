"""The package as users get it: from a wheel, and from a git URL, outside the checkout."""

import os
import shutil
import zipfile

import pytest
from helpers import SHIPPED, commit_all, copy_source, python, read_metrics, read_tree


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return copy_source(tmp_path_factory.mktemp("source"))


def listing(root):
    paths = (path for name in SHIPPED for path in (root / name).rglob("*") if path.is_file())
    names = (path.relative_to(root).as_posix() for path in paths)
    return {name if name.startswith("scaffold/") else f"scaffold/{name}" for name in names}


def installed(tmp_path, requirement, *args):
    """Run the copy that pip installs, with the libraries of this environment."""
    site = tmp_path / "site"
    options = ("--no-deps", "--no-build-isolation", "--no-index", "--target", site)
    python("-m", "pip", "install", *options, requirement)
    env = os.environ | {"PYTHONPATH": str(site)}
    where = "import scaffold.templates as t; print(t.__file__)"
    assert python("-c", where, cwd=tmp_path, env=env).stdout.startswith(str(site))
    python("-m", "scaffold", *args, cwd=tmp_path, env=env)


def test_the_wheel_holds_every_file_and_trains(source, tmp_path):
    python("-m", "build", "--no-isolation", "--outdir", tmp_path, source)  # by way of the sdist
    [wheel] = tmp_path.glob("*.whl")
    names = {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name}
    assert names == listing(source)
    installed(tmp_path, wheel, "new", "mlp-project", "--run")
    [run] = tmp_path.glob("mlp-project/runs/*/")
    assert read_metrics(run)["test"]["accuracy"] > 0.95
    assert (tmp_path / "mlp-project/.gitignore").is_file()
    assert not list(tmp_path.glob("mlp-project/tests/__pycache__"))


@pytest.mark.skipif(not shutil.which("git"), reason="no git")
def test_an_install_from_a_git_url_makes_the_same_project(source, tmp_path, cli):
    commit_all(source)
    installed(tmp_path, f"git+{source.as_uri()}", "new", "mlp-project", "git/mlp-project")
    cli("new", "mlp-project")
    assert read_tree("git/mlp-project") == read_tree("mlp-project")
