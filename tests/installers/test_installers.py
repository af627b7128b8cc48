"""uvx, uv tool and pipx, for real: they download, so only `.ci/run` or their path runs these.

The projects are scikit-learn's, because PyPI's torch for Linux takes gigabytes.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import commit_all, copy_source, read_metrics

pytestmark = pytest.mark.posix
PROGRAMS = Path(sys.executable).parent


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return commit_all(copy_source(tmp_path_factory.mktemp("source")))


class Computer:
    """A shell that has Python, git and the given installer, and none of our libraries."""

    def __init__(self, home, *installers):
        self.home = home
        (programs := home / "bin").mkdir()
        (programs / "python").symlink_to(Path(sys.executable).resolve())
        (programs / "git").symlink_to(shutil.which("git"))
        for name in installers:
            (programs / name).symlink_to(PROGRAMS / name)
        inherited = os.environ.items()
        self.env = {name: value for name, value in inherited if name not in ("UV", "VIRTUAL_ENV")}
        self.env |= dict.fromkeys(("UV_TOOL_BIN_DIR", "PIPX_BIN_DIR"), str(programs))
        self.env |= {"UV_TOOL_DIR": str(home / "tools"), "UV_PYTHON_DOWNLOADS": "never"}
        self.env |= {"PIPX_HOME": str(home / "pipx"), "PIPX_MAN_DIR": str(home / "man")}
        self.env |= {"PATH": f"{programs}:/usr/bin:/bin", "UV_HTTP_TIMEOUT": "300"}

    def run(self, line, inside=".", ok=True):
        done = subprocess.run(
            shlex.split(line),
            cwd=self.home / inside,
            env=self.env,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        assert (done.returncode == 0) == ok and "Traceback" not in done.stdout, done.stdout
        return done.stdout

    def assert_trained(self, project):
        [report] = self.home.glob(f"{project}/runs/*/report.html")
        assert read_metrics(report.parent)["test"]["r2"] > 0.25
        assert not list(self.home.glob("**/site-packages/torch"))

    def assert_the_advice_predicts(self, project):
        """With -S the user's own `python` has no libraries, so it says what to run instead."""
        said = self.run("python -S predict.py example.csv --out a.csv", project, ok=False)
        self.run(said.splitlines()[-1].replace(" -S ", " "), project)
        assert "prediction" in (self.home / project / "a.csv").read_text(encoding="utf-8")

    def assert_the_advice_lets_check_grade(self):
        self.run("scaffold lesson linear-regression")
        check = "scaffold check linear-regression/teacher/solution.py"
        self.run(re.search("Install it with: (.*)", self.run(check, ok=False))[1])
        self.run(check)


def test_uvx_from_a_git_url(tmp_path, source):
    computer, uvx = Computer(tmp_path, "uv", "uvx"), f"uvx --from git+{source.as_uri()} scaffold"
    assert "uv run train.py" in computer.run(f"{uvx} new regression-project sales --run")
    computer.assert_trained("sales")
    computer.assert_the_advice_predicts("sales")

    check = computer.run(f"{uvx} lesson linear-regression").splitlines()[-1]
    check = check.replace("FOLDER", "linear-regression/teacher")
    options = re.search("after uvx: (.*)", computer.run(check, ok=False))[1]
    computer.run(check.replace("uvx", f"uvx {options}", 1))


def test_uv_tool(tmp_path, source):
    computer = Computer(tmp_path, "uv")
    computer.run(f"uv tool install {source}")
    said = computer.run("scaffold new regression-project sales")
    assert said.endswith("Next:\n  cd sales\n  uv run train.py\n")
    computer.run("uv run train.py", "sales")
    computer.assert_trained("sales")
    computer.assert_the_advice_lets_check_grade()


def test_pipx_without_uv(tmp_path, source):
    computer = Computer(tmp_path, "pipx")
    computer.env |= {"PIPX_DEFAULT_BACKEND": "pip", "PIP_NO_COMPILE": "0"}  # 0 skips compiling
    computer.run(f"pipx install {source}")
    assert ".venv/bin/python train.py" in computer.run("scaffold new regression-project a --run")
    computer.assert_trained("a")
    computer.assert_the_advice_predicts("a")
    computer.assert_the_advice_lets_check_grade()
