"""What the extras hold, and the advice about libraries. tests/installers runs the real tools."""

import os
import shlex
import subprocess
import sys
import tomllib
import venv
from pathlib import Path

import pytest
from helpers import ROOT, make_tree

from scaffold import environment

pytestmark = pytest.mark.posix
NEEDS_MORE = {
    "own/projects/mine/template.toml": (
        'description = "Mine"\nparts = ["base"]\ndependencies = ["click", "not-here>=1"]'
    ),
    "own/projects/mine/train.py": "",
}


@pytest.fixture
def programs(tmp_path, monkeypatch):
    """The only folder on the PATH."""
    monkeypatch.delenv("UV", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    return tmp_path / "bin"


def add_uv(programs):
    (make_tree(programs, {"uv": '#!/bin/sh\necho "$@" > called\nexit 3'}) / "uv").chmod(0o755)


def test_only_the_extras_for_pytorch_bring_it():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    extras = project["optional-dependencies"]
    light = " ".join(project["dependencies"] + extras["sklearn"])
    assert "torch" not in light and "scaffold-ml" not in light
    assert "scaffold-ml[sklearn]" in extras["ml"]


def test_the_next_step_names_the_python_that_has_the_libraries(cli, programs, monkeypatch):
    last_line = cli("new", "mlp-project").stdout.splitlines()[-1]
    assert shlex.split(last_line) == [sys.executable, "train.py"]
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent))
    assert cli("new", "mlp-project").stdout.endswith("cd mlp-project\n  python train.py\n")


def test_missing_libraries_are_left_to_uv_if_it_is_there(cli, programs):
    make_tree(".", NEEDS_MORE)
    command = ("--templates", "own", "new", "mine")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(environment, "installer", lambda: "pip")
        assert " -m pip install not-here\n" in cli(*command).stdout
    add_uv(programs)
    assert cli(*command).stdout.endswith("  uv run train.py\n")
    done = subprocess.run(
        [sys.executable, "-m", "scaffold", *command, "--run"], capture_output=True
    )
    assert done.returncode == 3 and Path("mine/called").read_text() == "run train.py\n"


def test_a_project_offers_only_what_this_computer_can_do(cli, tmp_path, programs):
    cli("new", "regression-project", "my project")
    project, bare = tmp_path / "my project", tmp_path / "bare/bin/python"
    venv.create(tmp_path / "bare", symlinks=True)

    def advice(folder=project):
        command = [bare, os.path.relpath(project / "predict.py", folder), "a b.csv"]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        return [shlex.split(line) for line in done.stderr.splitlines() if line.startswith("  ")]

    own = str(project / ".venv/bin/python")
    assert advice() == [
        [str(bare), "-m", "venv", str(project / ".venv")],
        [own, "-m", "pip", "install", "-e", str(project)],
        [own, "predict.py", "a b.csv"],
    ]
    add_uv(programs)
    assert advice() == [["uv", "run", "python", "predict.py", "a b.csv"]]
    assert advice(tmp_path)[0][:4] == ["uv", "run", "--project", str(project)]
    make_tree(next(tmp_path.glob("bare/lib/*/site-packages")), {"pip.py": ""})
    assert advice()[0][:5] == [str(bare), "-m", "pip", "install", "filelock"]
    venv.create(project / ".venv", symlinks=True)
    assert advice() == [[own, "predict.py", "a b.csv"]]
