"""What `scaffold check` prints, writes and exits with."""

import csv
import json
import os
import sys

import pytest
from helpers import make_tree
from lesson_support import HERE, check, edited, faults, files, solution

from scaffold.grading.submissions import NO_STAMP
from scaffold.lessons.stamp import FORMAT

SCRIPT = solution("linear-regression")
LEAK = edited(SCRIPT, "fit", ("X_train, y_train", "X, y"))
SWAPPED = edited(SCRIPT, "residuals", ("y_test - y_pred", "y_pred - y_test"))


def test_a_class_gets_a_table_and_a_spreadsheet(cli, tmp_path):
    work = {"=1+1.ipynb": SWAPPED, "b.py": LEAK, "王.py": LEAK, "full.py": SCRIPT}
    others = {"notes.txt": "hi", "scan.pdf": b"%PDF\xff", ".ipynb_checkpoints/b.py": LEAK}
    make_tree(tmp_path, work | others | {"empty.ipynb": "", "other.ipynb": '{"cells": 3}'})
    result = cli("check", ".", "b.py", "--csv", "grades.csv", ok=False)
    table, _, common = result.stdout.partition("The most common mistakes:\n")
    assert "b.py linear-regression 9/10 +++x++++++ fitted_on_all" in " ".join(table.split())
    assert common.split()[:4] == ["2", "of", "4", "fitted_on_all"]
    assert "1 of 4  residuals_reversed  The residuals have the wrong sign." in common
    assert "scan.pdf not graded: it is a PDF." in " ".join(table.split())
    with open("grades.csv", encoding="utf-8-sig", newline="") as file:
        rows = [(r["file"], r["score"], r["fit"], r["mistakes"]) for r in csv.DictReader(file)]
    assert rows == [
        ("'=1+1.ipynb", "9", "passed", "residuals_reversed"),
        ("b.py", "9", "failed", "fitted_on_all"),
        ("empty.ipynb", "", "", "not graded: this notebook is empty. Ask for it again."),
        ("full.py", "10", "passed", ""),
        ("notes.txt", "", "", f"not graded: {NO_STAMP}"),
        ("other.ipynb", "", "", f"not graded: {NO_STAMP}"),
        ("scan.pdf", "", "", "not graded: it is a PDF. Ask for the .ipynb or .py file."),
        ("王.py", "9", "failed", "fitted_on_all"),
    ]


def test_one_file_gets_each_steps_sentence_and_an_old_spreadsheet_is_kept(cli, tmp_path):
    make_tree(tmp_path, {"work.py": LEAK, "grades.csv": "last week"})
    result = cli("check", "work.py", "--csv", "grades.csv", ok=False)
    assert "fit failed The model learned from all the rows" in " ".join(result.stdout.split())
    assert "9 of 10 steps passed." in result.stdout
    assert "--force" in result.stderr and (tmp_path / "grades.csv").read_text() == "last week"


def test_a_file_that_is_no_lesson_is_in_the_json_and_is_no_success(tmp_path):
    reports, result = check(tmp_path, {"work.py": SCRIPT, "link.txt": "https://example.com"})
    assert result.exit_code == 1 and reports["link.txt"].keys() == reports["work.py"].keys()
    assert (reports["link.txt"]["score"], reports["link.txt"]["not_graded"]) == (None, NO_STAMP)
    first = {"id": "features", "status": "passed", "mistake": None, "message": "Passed."}
    assert reports["work.py"]["steps"][0].items() >= first.items()


def test_a_lesson_that_cannot_be_graded_is_no_success(tmp_path):
    ungradable = {
        "newer.py": SCRIPT.replace(f"format={FORMAT}", f"format={FORMAT + 1}"),
        "unknown.py": SCRIPT.replace("name=linear-regression", "name=clustering"),
        "cut.ipynb": files("linear-regression")["teacher/solution.ipynb"][:-200],
        "pasted.ipynb": "My work:\n" + files("linear-regression")["teacher/solution.ipynb"],
    }
    reports, result = check(tmp_path, {"work.py": SCRIPT, **ungradable})
    assert result.exit_code == 1 and not faults(reports.pop("work.py"))
    assert reports.keys() == ungradable.keys() and all(r["not_graded"] for r in reports.values())
    for advice in (
        "Upgrade scaffold",
        "Name its folder with --templates",
        "is damaged",
        "an export",
    ):
        assert advice in result.stderr


def test_a_student_whose_file_cannot_be_read_is_still_listed(cli, tmp_path):
    make_tree(tmp_path, {"a/.ipynb": SCRIPT, "b.zip": b"PK\3\4", "c.py": SCRIPT.encode("utf-16")})
    result = cli("check", ".", ok=False)
    table = " ".join(result.stdout.split())
    assert "b.zip not graded: this zip is damaged" in table and ".ipynb linear-regression" in table
    assert "c.py not graded: it is not UTF-8" in table


def test_the_spreadsheet_is_written_when_nobody_could_be_graded(cli, tmp_path):
    make_tree(tmp_path, {"a.pdf": b"%PDF\xff"})
    for _ in range(2):  # the second time, it is not taken for a student's file
        cli("check", ".", "--csv", "grades.csv", ok=False)
    assert len((tmp_path / "grades.csv").read_text(encoding="utf-8").splitlines()) == 2


def test_what_differs_from_the_class_is_pointed_out(tmp_path):
    last_cell = "lesson.summary()"
    differing = {
        "lesson": (solution("overfitting"), "the lesson overfitting"),
        "stamp": (solution("linear-regression", seed=5), "the seed 5, and the class has 0"),
        "seed": (SCRIPT.replace("default_rng(0)", "default_rng(1)"), "changed: rng."),
        "rows": (SCRIPT.replace("df.head()", "df = df[:150]"), "changed: df."),
        "later": (SCRIPT.replace(last_cell, 'df.loc[0, "TV"] = 0'), "changed: df."),
    }
    same = {
        "hebrew": solution("linear-regression", lang="he"),
        "tidied": SCRIPT.replace('target = "sales"', "target='sales'  # mine\nmine = df.sum()"),
    }
    reports = check(tmp_path, same | {name: text for name, (text, _) in differing.items()})[0]
    assert [reports[name]["notes"] for name in same] == [[], []]
    for name, (_, words) in differing.items():
        assert words in " ".join(reports[name]["notes"]) and reports[name]["score"]


def test_nothing_to_check_is_an_error(cli):
    assert "No lesson was checked" in cli("check", ".", ok=False).stderr


@pytest.mark.posix
def test_a_terminal_sees_progress_and_no_control_code_from_a_name(tmp_path):
    import pexpect

    make_tree(tmp_path, {"a.py": SCRIPT, "b\x1b[2J.py": SCRIPT})
    arguments = ["-m", "scaffold", "check", os.fspath(tmp_path)]
    screen = pexpect.spawn(sys.executable, arguments, timeout=120, encoding="utf-8").read()
    assert "1/2" in screen and "2/2" in screen
    assert "\x1b[2J" not in screen and r"b\x1b[2J.py" in screen


def test_files_from_the_first_release_keep_their_grades(cli):
    """Students still hold such files. Never edit or regenerate the ones in format-1/."""
    reports = json.loads(cli("check", "--json", HERE / "format-1", ok=False).stdout)
    assert {os.path.basename(r["file"]): (r["score"], faults(r)) for r in reports} == {
        "linear-regression-table.py": (8, {"fit": "fitted_on_all"}),
        "neural-network.ipynb": (6, {"epoch": "no_zero_grad"}),
        "overfitting-he.py": (8, {"scaling": "scaler_refitted"}),
    }
