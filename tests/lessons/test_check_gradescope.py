"""The autograder's own `run_autograder`, in the folders that Gradescope gives it."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from helpers import make_tree
from lesson_support import edited, solution

pytestmark = pytest.mark.posix
SCRIPT = solution("classification")


@pytest.fixture
def autograde(cli, tmp_path):
    make_tree(tmp_path / "own", {"parts/lesson/en.toml": '[feedback]\npassed = "Well done."'})
    command = ["--templates", "own", "lesson", "classification", "--gradescope"]
    cli(*command)
    assert "create" not in cli(*command).stdout  # the same zip again
    shutil.rmtree("own")
    root = tmp_path / "autograder"
    with zipfile.ZipFile("classification/teacher/autograder.zip") as archive:
        for entry in archive.infolist():
            os.chmod(archive.extract(entry, root / "source"), entry.external_attr >> 16)
    shutil.copy(root / "source/run_autograder", root)

    def run(submission, python=Path(sys.executable).parent):
        shutil.rmtree(root / "submission", ignore_errors=True)
        (root / "submission").mkdir()
        make_tree(root / "submission", submission)
        path = f"{python}{os.pathsep}{os.environ['PATH']}"
        subprocess.run([root / "run_autograder"], env=os.environ | {"PATH": path})
        return json.loads((root / "results/results.json").read_text())

    return run


def test_a_submission_gets_a_test_for_each_step_and_question(autograde):
    slip = edited(SCRIPT, "threshold", (">=", "<"))
    slip = slip.replace('r"""\n____', 'r"""\nBecause.').replace("default_rng(0)", "default_rng(1)")
    results = autograde({"work/lesson.py": slip, "notes.pdf": b"%PDF\xff"})
    first, *_, written = results["tests"]
    assert first == {
        "name": "Split fairly",
        "score": 1,
        "max_score": 1,
        "status": "passed",
        "output": "Well done.",
    }
    (failed,) = (test for test in results["tests"] if test["status"] == "failed")
    assert failed["score"] == 0 and "wrong way round" in failed["output"]
    assert written["max_score"] == 0 and written["output"].endswith("Because.")
    assert "were changed: rng" in results["output"] and "it is a PDF" in results["output"]


def test_there_is_a_result_when_nothing_can_be_graded(autograde, tmp_path):
    other = autograde({"a.py": solution("overfitting")})
    assert other["score"] == 0 and "It is the lesson overfitting" in other["output"]
    assert "Nothing could be graded" in autograde({})["output"]
    make_tree(tmp_path, {"broken/python3": "#!/bin/sh\nexit 137\n"})
    (tmp_path / "broken/python3").chmod(0o755)
    assert "did not finish" in autograde({"a.py": SCRIPT}, tmp_path / "broken")["output"]


def test_the_image_gets_the_teachers_versions_and_no_torch_without_need(autograde, tmp_path):
    import sklearn

    source = tmp_path / "autograder/source"
    requirements = (source / "requirements.txt").read_text().split()
    assert f"scikit-learn=={sklearn.__version__}" in requirements
    assert not any(line.startswith("torch") for line in requirements)
    assert subprocess.run(["sh", "-n", source / "setup.sh"]).returncode == 0
