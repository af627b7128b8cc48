"""predict.py, on files that were not saved like the training file."""

from importlib import import_module

import numpy as np
import pandas as pd
import pytest
from table_helpers import Project, houses, read_rows, save

NEW = "area,rooms,city\n100.5,3,Alder\n50,1,Birch\n"
PRICES = [231_000, 160_000]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = Project.of(tmp_path_factory.mktemp("predict"), houses())
    project.train("--model", "linear")
    return project


def prices(rows):
    return [float(row["prediction"]) for row in rows]


@pytest.mark.parametrize(
    "content",
    [
        NEW,
        "New listings\n\nCITY;note;Rooms;Area\nalder;x;3;100,5\nBIRCH ;y;1;50\n",
        "area\trooms\tcity\ty\n100.5\t3\tAlder\t\n\n50\t1\tBirch\tsoon\n",
    ],
    ids=["plain", "another dialect", "with the target"],
)
def test_columns_are_found_by_name(project, content):
    assert prices(project.predict(content)) == pytest.approx(PRICES)


def test_a_workbook_and_an_encoding(project, tmp_path):
    table = houses(5, seed=1)
    table.to_excel(tmp_path / "new.xlsx", index=False)
    assert prices(project.predict(tmp_path / "new.xlsx")) == pytest.approx(list(table["y"]))
    rows = project.predict(NEW.encode("utf-16"), "--encoding", "utf-16")
    assert prices(rows) == pytest.approx(PRICES)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("area,city\n100,Alder\n", "no column 'rooms'"),
        ("100,3,Alder\n50,1,Birch\n", "has no header"),
        ("area,rooms,city\n", "no rows"),
        (NEW + "large,2,Birch\n", "'large' in row 4 of column 'area' is not a number"),
    ],
)
def test_a_file_that_cannot_be_answered_is_refused(project, content, message):
    with pytest.raises(SystemExit, match=message):
        project.predict(content)


def test_every_row_is_answered_whatever_it_lacks(project):
    rows = project.predict(NEW + "?,3,Alder\n80,,\nNA,NA,NA\n50,1,Birch\ninf,2,Dogwood\n")
    assert [row["area"] for row in rows] == ["100.5", "50", "?", "80", "NA", "50", "inf"]
    assert all(100_000 < price < 500_000 for price in prices(rows))
    assert "city=Dogwood" in project.said


def test_a_row_that_only_resembles_a_total_is_answered(project):
    rows = "".join(f"{10 * n},{n},Alder\n" for n in range(1, 6))
    assert len(project.predict(f"area,rooms,city\n{rows}150,15,Alder\n")) == 6


def test_the_inputs_cells_come_back_as_typed_but_never_as_formulas(project):
    cells = ["007", "-5", "=1+1", "+A1", "-A1", "@SUM(A1)", "\t=1+1"]
    content = "=note,area,rooms,city,prediction\n" + "".join(f"{c},50,1,Birch,old\n" for c in cells)
    rows = project.predict(content)
    assert [row["'=note"] for row in rows] == [*cells[:2], *(f"'{cell}" for cell in cells[2:])]
    assert rows[0]["input_prediction"] == "old"


def test_neither_the_input_nor_an_earlier_output_is_overwritten(project, tmp_path):
    path = save(tmp_path / "new.csv", NEW)
    (tmp_path / "link.csv").hardlink_to(path)
    for out in (path, tmp_path / "link.csv"):
        with pytest.raises(SystemExit, match="would overwrite the input"):
            project.run("predict.py", path, "--out", out)
    earlier = save(tmp_path / "new_predictions.csv", "mine")
    project.run("predict.py", path)
    assert (path.read_text(), earlier.read_text()) == (NEW, "mine")
    assert prices(read_rows(tmp_path / "new_predictions_2.csv")) == pytest.approx(PRICES)


def test_classes_come_with_probabilities_and_as_text(tmp_path):
    table = houses(task="classification").replace("dear", "=dear")
    project = Project.of(tmp_path, table, "classification")
    with pytest.raises(SystemExit, match="Run train.py first"):
        project.predict(NEW)
    run = project.train("--model", "linear")
    assert {answer["actual"] for answer in run.answers} == {"cheap", "'=dear"}
    rows = project.predict("area,rooms,city\n45,1,Alder\n190,6,Birch\n")
    assert [row["prediction"] for row in rows] == ["cheap", "'=dear"]
    chances = [[float(row[f"probability_{c}"]) for c in ("cheap", "=dear")] for row in rows]
    np.testing.assert_allclose(chances, np.eye(2), atol=0.02)


def test_the_training_file_settles_dates_and_units(tmp_path):
    days = np.random.default_rng(0).permutation(120)
    table = houses().assign(y=days, area=lambda t: t["area"].map("${}".format))
    table["day"] = [f"{day:%d/%m/%Y}" for day in (np.datetime64("2024-01-01") + days).tolist()]
    project = Project.of(tmp_path, table)
    project.train("--model", "linear")
    assert prices(project.predict("area,rooms,city,day\n50,1,Birch,01/02/2024\n")) == [
        pytest.approx(31)
    ]
    with pytest.raises(SystemExit, match="'area' is in €, not"):
        project.predict("area,rooms,city,day\n€50,1,Birch,01/02/2024\n")


def test_other_scripts_are_marked_as_utf8_for_excel(project):
    project.predict(NEW)
    assert (project.folder / "out.csv").read_bytes().startswith(b"area,")
    assert project.predict(NEW + "80,2,חיפה\n")[-1]["city"] == "חיפה"
    assert (project.folder / "out.csv").read_bytes().startswith(b"\xef\xbb\xbfarea,")


@pytest.mark.parametrize("name", ["t.jsonl", "t.parquet"])
def test_long_ids_beside_a_null_are_groups_and_come_back_as_given(tmp_path, name):
    ids = [None if n == 5 else 1234567890123456000 + n % 30 for n in range(120)]
    table = houses().assign(user_id=pd.Series(ids, dtype=object))
    table.to_json(tmp_path / "t.jsonl", orient="records", lines=True)
    table.to_parquet(tmp_path / "t.parquet")
    project = Project(tmp_path / "project", "regression", tmp_path / name)
    assert len(set(project.data().table.splitter.groups)) == 31  # the null is a group of its own
    project.train("--model", "linear")
    rows = project.predict(tmp_path / name, "--keep", "user_id")
    assert [row["user_id"] for row in rows] == [str(number or "") for number in ids]


def test_an_example_project_reads_plain_files_and_frames_alike(tmp_path):
    project = Project(tmp_path / "project", "regression")
    project.train("--model", "linear")
    table = pd.read_csv(project.folder / "example.csv")
    table.loc[1, "bmi"] = np.nan
    right = prices(project.predict(table))
    untidy = table.rename(columns=str.upper).iloc[:, ::-1].to_csv(sep=";", na_rep="NA")
    assert prices(project.predict(f"\ufeff{untidy};;;;;;;;;;\n")) == right
    with project.imported():
        model = import_module("predict").load()
        for frame in (table, table.astype(object), table.convert_dtypes(), pd.concat([table] * 50)):
            before = frame.copy()
            assert list(model.predict(frame)["prediction"][:3]) == pytest.approx(right)
            assert frame.equals(before)
    for content, message in [
        (table.to_csv(sep=";", decimal=","), "Cannot read the column 'age'"),
        ("Title\n" + table.to_csv(), "names in the first line"),
        (table.iloc[:, [0, *range(10)]].to_csv(), "several columns 'age'"),
    ]:
        with pytest.raises(SystemExit, match=message):
            project.predict(content)
