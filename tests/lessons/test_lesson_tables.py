"""`scaffold lesson --data`: a teacher's own table."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from helpers import make_tree, python, read_tree
from lesson_support import edited, faults

from scaffold.errors import ScaffoldError
from scaffold.lessons.table import numeric_table

TARGET = 'price "$" {{ 7*7 }} \\ $^'


@pytest.fixture
def flats():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"שטח": rng.uniform(30, 150, 80).round(1)})
    table["town"] = rng.choice(["north", "south", "=west"], 80)
    table["owner"] = [f"person {number}" for number in range(80)]
    table[TARGET] = 3 * table["שטח"] + 40 * (table["town"] == "south") + rng.normal(0, 1, 80)
    table.loc[5, "שטח"] = None
    return table.round(2)


def test_the_lesson_runs_on_the_teachers_table(flats, cli, tmp_path):
    flats.to_csv("flats.csv", index=False)
    said = cli("lesson", "linear-regression", "out", "--data", "flats.csv", "--target", TARGET)
    assert "79 rows, 3 features" in said.stdout and "Left out 'owner'" in said.stdout
    assert "Left out 1 of 80 rows" in said.stdout
    (tmp_path / "flats.csv").unlink()
    script = (tmp_path / "out/teacher/solution.py").read_text(encoding="utf-8")
    assert "simulated" not in script and "newspaper" not in script
    printed = python("-X", "utf8", "out/teacher/solution.py").stdout
    assert "10 of 10 steps passed" in printed
    assert float(re.search(r"^שטח +(\S+)", printed, re.M)[1]) == pytest.approx(3, abs=0.02)
    assert float(re.search(r"^town=south +(\S+)", printed, re.M)[1]) == pytest.approx(40, abs=1)
    make_tree(tmp_path, {"leak.py": edited(script, "features", ("df.drop(columns=target)", "df"))})
    names = ["out/teacher/solution.ipynb", "leak.py", "out/student/lesson.ipynb"]
    solved, leak, starter = json.loads(cli("check", "--json", *names, ok=False).stdout)
    assert faults(solved) == {} and faults(leak) == {"features": "target_in_features"}
    assert set(faults(starter).values()) == {"not_attempted"} and starter["score"] == 0


@pytest.mark.parametrize(
    ("rows", "flags", "advice"),
    [
        (80, [], "--target"),
        (80, ["--target", "prise"], "prise"),
        (80, ["--target", "town"], "town"),
        (80, ["--target", "last", "--group", "town"], "Leave out --group"),
        (15, ["--target", "last"], "rows"),
    ],
)
def test_an_unfit_table_writes_nothing(rows, flags, advice, flats, cli, tmp_path):
    flats[:rows].to_csv("flats.csv", index=False)
    result = cli("lesson", "linear-regression", "--data", "flats.csv", *flags, ok=False)
    assert advice in result.stderr and list(read_tree(tmp_path)) == ["flats.csv"]


def test_each_change_to_the_table_is_told():
    columns = {
        "y": [float(n) for n in range(30)],
        "gappy": [1.0, None] * 15,
        "same": [2.0] * 30,
        "many": [str(n % 15) for n in range(30)],
        "kind": ["a", "b"] * 15,
        "kind=b": [0.0, 0.5, 1.0] * 10,
    }
    roles = {name: "category" if name in ("many", "kind") else "number" for name in columns}
    table, notes = numeric_table(columns, roles, "y")
    assert table == {"kind=b_": [0, 1] * 15, "kind=b": columns["kind=b"], "y": columns["y"]}
    assert [re.search("'(.*?)'", note)[1] for note in notes] == ["gappy", "many", "same", "kind"]


def test_a_table_too_large_for_a_notebook_is_refused():
    column = [float(n) for n in range(300_000)]
    with pytest.raises(ScaffoldError, match="Keep no more than"):
        numeric_table({"x": column, "y": column}, {"x": "number", "y": "number"}, "y")
