"""`scaffold new` with no arguments, through a real pseudo-terminal."""

import os
import shlex
import sys

import pytest
from helpers import make_tree, read_tree

pexpect = pytest.importorskip("pexpect")
pytestmark = pytest.mark.posix

TABLE = "size,the price,rooms\n" + "".join(f"{n * 7 % 41},{n * 3.5},{n % 4}\n" for n in range(40))


def converse(folder, answers, *args):
    command = ["-m", "scaffold", "new", *args]
    child = pexpect.spawn(sys.executable, command, cwd=folder, encoding="utf-8", timeout=120)
    for question, answer in answers:
        child.expect_exact(question)
        child.send(answer if answer == "\x03" else f"{answer}\n")
    rest = child.read()
    child.close()
    return child.exitstatus, rest


def test_the_printed_command_makes_the_same_project(tmp_path, cli):
    make_tree(tmp_path, {"my sales.csv": TABLE})
    status, said = converse(
        tmp_path,
        [
            ("What do you want to build?", "regresion-project"),
            ("Did you mean 'regression-project'?", "regression-project"),
            ("1  my sales.csv", "typo.csv"),
            ("There is no file or folder typo.csv", "my\\ sales.csv "),
            ("2  the price", "2"),
            ("In which folder?", "shop"),
            ("Train it straight away?", "n"),
        ],
        *("--set", "seed=3", "--drop", "rooms"),
    )
    assert status == 0, said
    words = shlex.split(said.split("The same in one line:")[1].strip().splitlines()[0])
    words = words[words.index("scaffold") :]
    assert words[:8] == [
        *("scaffold", "new", "regression-project", "shop"),
        *("--data", "my sales.csv", "--target", "the price"),
    ]
    (tmp_path / "shop").rename(tmp_path / "guided")
    cli(*words[1:])
    assert read_tree("shop") == read_tree("guided")


def test_pressing_enter_throughout_trains_on_the_example(tmp_path):
    make_tree(tmp_path, {"mlp-project/mine.txt": "mine"})
    questions = ("to build?", "Which data?", "In which folder?", "straight away?")
    status, said = converse(tmp_path, [(question, "") for question in questions])
    assert status == 0, said
    assert "scaffold new mlp-project mlp-project-2 --run" in said
    assert len(list(tmp_path.glob("mlp-project-2/runs/*/report.html"))) == 1


def test_ctrl_c_writes_nothing(tmp_path):
    status, said = converse(tmp_path, [("to build?", "1"), ("for the example", "\x03")])
    assert status == 1 and "Traceback" not in said
    assert not os.listdir(tmp_path)


def test_photos_lead_to_the_photo_project(tmp_path):
    make_tree(tmp_path, {f"pets/{kind}/{n}.jpg": "" for kind in ("cat", "dog") for n in range(3)})
    answers = [("to build?", "cnn-project"), ("Which data?", "pets"), ("Use photo-project?", "")]
    status, said = converse(tmp_path, [*answers, ("In which folder?", ""), ("straight away?", "n")])
    assert status == 0 and "new photo-project photo-project --data pets" in said, said
