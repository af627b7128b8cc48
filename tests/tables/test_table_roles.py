"""What `scaffold new --data` decides about a table, and how flags overrule it."""

import subprocess

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT
from table_helpers import Project, houses, save

from scaffold.planning import clean_table, column_names, plan_table

ROWS = 120


@pytest.fixture
def plan(tmp_path):
    return lambda table, **flags: plan_table(
        save(tmp_path / "t.csv", table), {"target": "y", **flags}
    )


def every_kind():
    random = np.random.default_rng(1)
    table = houses(ROWS).assign(
        sold=np.datetime64("2024-01-01") + random.integers(365, size=ROWS),
        ticket=[f"T-{n * 37}" for n in range(ROWS)],
        owner=[f"Owner Number {n}" for n in range(ROWS)],
        postcode=random.choice(["01234", "02138", "10001"], ROWS),
        country="Utopia",
        blank="",
    )
    return table.to_csv()


def test_each_role_is_printed_and_saved_with_its_reason(tmp_path):
    project = Project.of(tmp_path, every_kind())
    assert project.config["columns"] == {
        "column_1": "left out: row index",
        "area": "number",
        "rooms": "number",
        "city": "category",
        "y": "target",
        "sold": "date",
        "ticket": "left out: ID",
        "owner": "left out: free text",
        "postcode": "category",
        "country": "left out: constant",
        "blank": "left out: empty",
    }
    printed = " ".join(project.said.split())
    for name, role in project.config["columns"].items():
        assert f"{name} {role.replace(':', '')}" in printed
    X, _ = project.load()
    sold = pd.read_csv(tmp_path / "table.csv", parse_dates=["sold"])["sold"].dt
    assert X["sold (month)"].tolist() == sold.month.tolist()
    assert X["sold (weekday)"].tolist() == sold.day_of_week.tolist()


def test_the_data_and_the_reader_are_copied_and_git_ignores_the_data(tmp_path):
    folder = Project.of(tmp_path, houses()).folder
    assert (folder / "data/table.csv").read_bytes() == (tmp_path / "table.csv").read_bytes()
    shipped = (folder / "support/reader/table.py").read_bytes()
    assert shipped == (ROOT / "scaffold/support/reader/table.py").read_bytes()
    subprocess.run(["git", "init", "-q"], cwd=folder, check=True)
    ignored = subprocess.check_output(
        ["git", "check-ignore", "data/table.csv", "train.py"], cwd=folder
    )
    assert ignored.split() == [b"data/table.csv"]


def test_flags_overrule_the_roles(plan):
    roles = plan(every_kind(), drop=["area,SOLD"], category=["rooms"], number=["1"]).roles
    chosen = [roles[name].name for name in ("area", "sold", "rooms", "column_1")]
    assert chosen == ["left out", "left out", "category", "number"]


@pytest.mark.parametrize(
    ("values", "task"),
    [
        (["cat", "dog"], "classification"),
        ([0, 1], "classification"),
        ([1, 2, 3], "classification"),
        ([3, 4, 5, 6, 7, 8], "regression"),
        ([0.5, 1.25, 9.75], "regression"),
        (range(1, 30), "regression"),
    ],
    ids=str,
)
def test_the_task_comes_from_the_target(plan, values, task):
    assert plan(houses(ROWS).assign(y=np.resize(values, ROWS))).task == task


def test_a_copy_of_the_target_is_left_out_and_a_near_copy_pointed_out(plan):
    table = houses()
    found = plan(table.assign(again=table["y"], with_tax=(1.2 * table["y"]).round(-2)))
    assert found.roles["again"] == ("left out", "a copy of the target")
    [note] = found.notes
    assert note.startswith("'with_tax' all but copies the target") and "--drop" in note


def test_a_label_that_gives_the_class_away_is_pointed_out(plan):
    table = houses(task="classification")
    [note] = plan(table.assign(band=table["y"].map({"dear": "A", "cheap": "B"}))).notes
    assert note.startswith("'band' all but copies the target")


def test_lessons_and_the_guided_start_get_plain_python(tmp_path):
    path = save(
        tmp_path / "t.csv", "id;x;kind;y\n1;1,5;a;2\n2;?;b;4\n3;2;a;\n4;3;b;5\n5;4;a;1\n6;5;;3\n"
    )
    assert column_names(path, {}) == ["id", "x", "kind", "y"]
    assert clean_table(path, "Y").columns == {
        "x": [1.5, None, 3, 4, 5],
        "kind": ["a", "b", "b", "a", None],
        "y": [2, 4, 5, 1, 3],
    }
