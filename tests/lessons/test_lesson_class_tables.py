"""The lessons about classes, on a teacher's own table."""

import json

import numpy as np
import pandas as pd
import pytest
from helpers import read_tree
from lesson_support import faults

from scaffold.lessons.table import lesson_table

LESSONS = ("classification", "preprocessing", "trees")
TARGET = 'kind "$" {{ 7*7 }} \\'


@pytest.fixture
def birds(tmp_path):
    rng = np.random.default_rng(0)
    kind = rng.permutation(["gull $^$"] * 70 + ["דרור"] * 50 + ["=owl"] * 25 + ["dodo"] * 3)
    table = pd.DataFrame({"wing $^$": pd.factorize(kind)[0] + rng.normal(5, 0.6, 148).round(2)})
    table["mass"] = rng.normal(300, 40, 148).round()
    table["島"] = rng.choice(["north", "south", None], 148, p=[0.5, 0.45, 0.05])
    table["ringed"] = rng.integers(0, 2, 148)
    table[TARGET] = kind
    table.to_csv(tmp_path / "birds.csv", index=False)
    return table


def read(kind, folder, target=TARGET, **flags):
    table, notes = lesson_table(kind, folder / "birds.csv", {"target": target, **flags})
    return table, " ".join(notes)


def test_each_lesson_runs_on_the_teachers_table(birds, cli):
    for lesson in LESSONS:
        said = cli("lesson", lesson, "--data", "birds.csv", "--target", TARGET).stdout
        assert "rows of small classes" in said
    names = ["teacher/solution.ipynb", "student/lesson.ipynb"]
    files = [f"{lesson}/{name}" for lesson in LESSONS for name in names]
    reports = json.loads(cli("check", "--json", *files, ok=False).stdout)
    assert [faults(solved) for solved in reports[::2]] == [{}] * len(LESSONS)
    for starter in reports[1::2]:
        assert {step["status"] for step in starter["steps"]} == {"not_attempted"}


def test_gaps_and_categories_stay_where_the_lesson_is_about_them(birds, tmp_path):
    raw, notes = read("raw", tmp_path)
    assert set(raw["島"]) == {"north", "south", None} and len(raw[TARGET]) == 145
    assert raw["wing $^$"].count(None) == 14 and "a tenth of 'wing $^$' was blanked" in notes
    numeric, _ = read("classes", tmp_path)
    assert set(numeric["島=south"]) == {0, 1}
    assert set(numeric[TARGET]) == {"gull $^$", "דרור", "=owl"}


def test_an_amount_becomes_two_classes_and_that_is_told(birds, tmp_path):
    table, notes = read("raw", tmp_path, "mass")
    median = birds["mass"].quantile(0.5, interpolation="lower")
    assert table["mass"] == ["high" if mass > median else "low" for mass in birds["mass"]]
    assert f"'high', above {median:g}" in notes


def test_labels_become_a_regression_only_when_asked(birds, cli, tmp_path):
    command = ["lesson", "linear-regression", "--data", "birds.csv", "--target"]
    for labels in ("ringed", TARGET):
        assert "holds classes" in cli(*command, labels, ok=False).stderr
    assert list(read_tree(tmp_path)) == ["birds.csv"]
    assert set(read("numbers", tmp_path, "ringed", task="regression")[0]["ringed"]) == {0, 1}


@pytest.mark.parametrize(
    ("lesson", "rows", "columns", "advice"),
    [
        ("trees", 40, ["mass"], "two classes"),
        ("preprocessing", 148, ["mass"], "--category"),
        ("preprocessing", 148, ["島"], "--number"),
    ],
)
def test_an_unfit_table_writes_nothing(lesson, rows, columns, advice, birds, cli, tmp_path):
    birds[:rows][[*columns, TARGET]].to_csv("birds.csv", index=False)
    result = cli("lesson", lesson, "--data", "birds.csv", "--target", TARGET, ok=False)
    assert advice in result.stderr and list(read_tree(tmp_path)) == ["birds.csv"]
