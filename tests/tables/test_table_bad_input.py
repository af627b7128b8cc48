"""A file that cannot be trained on gets a short message, and nothing is written."""

import zipfile

import numpy as np
import openpyxl
import pytest
from table_helpers import Project, houses, save

from scaffold.support.reader.options import MAX_BYTES, MAX_COLUMNS, MAX_WORKBOOK_BYTES

GOOD = houses(30).to_csv(index=False, lineterminator="\n")


@pytest.fixture
def refusal(cli, tmp_path):
    def refuse(content, *flags, task="regression", name="t.csv"):
        path = tmp_path / name if content is None else save(tmp_path / name, content)
        result = cli("new", f"{task}-project", "--data", path, "--target", "y", *flags, ok=False)
        assert list(tmp_path.iterdir()) == [path]
        assert result.stderr.count("\n") == 1 and len(result.stderr) < 300
        return result.stderr

    return refuse


FILES = {
    "empty": ("", "The file is empty"),
    "only separators": (",,\n,,\n", "The file is empty"),
    "a header alone": ("x,y\n", "column names but no rows"),
    "duplicate names": (GOOD.replace("rooms", "area"), "2 columns are named 'area'"),
    "constant target": (houses(30).assign(y=7), "'y' is constant"),
    "empty target": (houses(30).assign(y=np.nan), "has a value in 0 rows"),
    "text target": (houses(30, "classification"), "Use classification-project"),
    "date target": (houses(30).assign(y="2024-01-31"), "holds dates"),
    "misspelt target": (GOOD.replace(",y", ",yy"), "Did you mean 'yy'?"),
    "three rows": (houses(3), "needs at least 5"),
    "target alone": (houses(30)[["y"]], "No column is left"),
    "image": (b"\x89PNG\r\n\x1a\n" + bytes(99), "is an image"),
    "cut-off old workbook": (b"\xd0\xcf\x11\xe0" + bytes(99), "damaged"),
    "cut-off workbook": (b"PK\x03\x04" + bytes(99), "damaged"),
    "random bytes": (np.random.default_rng(0).bytes(999), "--encoding"),
    "a cell too many": (GOOD + "1,2,Birch, east,3\n", "Row 32 has more cells"),
    "open quote": (GOOD + '1,2,"Birch,3\n1,2,Birch,3\n', "quote in row 32 is never closed"),
    "too wide": (("1," * MAX_COLUMNS + "y\n") * 9, f"the limit is {MAX_COLUMNS:,}"),
}


@pytest.mark.parametrize("name", FILES)
def test_a_bad_file(refusal, name):
    content, message = FILES[name]
    assert message in refusal(content)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--drop aera", "Did you mean 'area'?"),
        ("--drop y", "cannot name the target"),
        ("--drop area --number area", "Keep one"),
        ("--number city", "of column 'city' is not a number"),
        ("--date area", "of column 'area' is not a date"),
        ("--group city --shuffle", "two ways to split"),
        ("--task classification", "use classification-project"),
        ("--encoding klingon", "There is no encoding 'klingon'"),
        ("--separator ab", "one character"),
        ("--header-row 99", "Correct --header-row"),
        ("--header-row -3", "Correct --header-row"),
    ],
)
def test_a_bad_flag(refusal, flags, message):
    assert message in refusal(GOOD, *flags.split())


def test_amounts_are_not_learned_as_classes(refusal):
    assert "use regression-project" in refusal(GOOD, task="classification")


def test_a_file_past_the_size_limit_is_refused_unread(refusal, tmp_path):
    with (tmp_path / "t.csv").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    assert f"the limit is {MAX_BYTES:,}" in refusal(None)


def test_a_workbook_that_unpacks_past_the_limit_is_refused_unpacked(refusal, tmp_path):
    with zipfile.ZipFile(tmp_path / "t.xlsx", "w") as archive:
        archive.writestr("xl/workbook.xml", "")
        archive.getinfo("xl/workbook.xml").file_size = MAX_WORKBOOK_BYTES + 1
    assert f"or {MAX_WORKBOOK_BYTES // 10**6} MB" in refusal(None, name="t.xlsx")


def test_one_far_off_cell_does_not_make_a_sheet_enormous(refusal, tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = "y"
    book.save(tmp_path / "t.xlsx")
    assert "reaches to cell XFD1048576" in refusal(None, name="t.xlsx")


def test_infinities_are_missing_values(tmp_path):
    table = houses()
    table.loc[3, "area"], table.loc[4, "y"] = np.inf, -np.inf
    project = Project.of(tmp_path, table)
    assert "'area' has 1 infinite value, read as missing" in project.said
    run = project.train("--model", "linear")
    assert "119 are used" in run.said
    assert run.metrics["test"]["r2"] > 0.9


def test_a_category_with_100000_values_makes_a_small_matrix(tmp_path):
    table = houses(100_000).assign(city=[f"c{n}" for n in range(100_000)])
    project = Project.of(tmp_path, table, "regression", "--category", "city")
    X, _ = project.load()
    with project.imported():
        matrix = __import__("features").make_preprocessor(X).fit_transform(X)
    assert X["city"].nunique() == 100_000
    assert matrix.nbytes < 100e6


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('rooms = "number"', 'rooms = "amount"', "rooms cannot be 'amount'"),
        ('rooms = "number"', 'roms = "number"', "Did you mean 'rooms'?"),
        ('rooms = "number"', "rooms = number", "config.toml has a mistake"),
        ('split = "random"', 'split = "luck"', "'random' or 'time' or 'group'"),
        ('split = "random"', 'split = "group"', "needs a split_column"),
        ("[reading]", "[reading]\nsep = ';'", "Did you mean 'separator'"),
        ("test_size = 0.2", "test_size = 20", "at most 0.9"),
        ("[columns]", "[column]", "Did you mean 'columns'"),
        ("folds = 5", "", "has no setting folds"),
        ("data/table.csv", "data/gone.csv", "There is no file"),
    ],
)
def test_a_mistake_in_the_config_is_named(tmp_path, old, new, message):
    project = Project.of(tmp_path, GOOD)
    project.edit("config.toml", old, new)
    with pytest.raises(SystemExit, match=message):
        project.train()
    assert not list(project.folder.glob("runs/*"))
