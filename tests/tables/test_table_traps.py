"""Spreadsheet habits that would give a wrong result without a word."""

import datetime

import numpy as np
import pandas as pd
import pytest
from table_helpers import Project, houses, save

from scaffold.errors import ScaffoldError
from scaffold.planning import plan_table

HOUSES = houses().sort_values("city", kind="stable").round(2)
DAYS = pd.date_range("2023-01-01", periods=len(HOUSES))


@pytest.fixture
def plan(tmp_path):
    def make(table, **flags):
        return plan_table(save(tmp_path / "t.csv", table), {"target": "y", **flags})

    return make


def repeated(*cells):
    return np.resize(cells, len(HOUSES))


@pytest.mark.parametrize("label", ["{} Ergebnis", 'סה"כ {}', "Total for {}", "{} ka jod", ""])
@pytest.mark.parametrize("summed", [["y"], ["area", "rooms", "y"]], ids=["one", "all"])
@pytest.mark.parametrize("on_top", [False, True])
def test_subtotals_are_skipped_whatever_their_label(plan, label, summed, on_top):
    parts = []
    for city, rows in HOUSES.groupby("city"):
        total = pd.DataFrame([{"city": label.format(city), **rows[summed].sum().round(2)}])
        parts += [total, rows] if on_top else [rows, total]
    grand = pd.DataFrame([{"city": "Grand Total", **HOUSES[summed].sum()}])
    found = plan(pd.concat([*parts, grand])[HOUSES.columns])
    assert found.table["y"].numbers.tolist() == HOUSES["y"].tolist()


def test_sums_that_happen_by_chance_cost_no_row(plan):
    random = np.random.default_rng(0)
    for _ in range(150):
        size = random.integers(6, 30)
        table = pd.DataFrame({"kind": ["a", "b", *random.choice(["a", "b"], size - 2)]})
        table["x"] = random.choice([0, 1, 2, None], size)
        table["y"] = [1, 2, *random.integers(0, 3, size - 2)]
        assert len(plan(table).table) == size


def test_a_gradebooks_extra_rows_are_skipped(plan):
    marks = HOUSES[["city", "area", "y"]]
    figures = {"Class average": "mean", "Std dev": "std", "Highest": "max", "Lowest": "min"}
    below = [{"city": name, **marks[["area", "y"]].agg(how)} for name, how in figures.items()]
    above = [{"city": "Points Possible", "area": 200, "y": 600_000}]
    found = plan(pd.concat([pd.DataFrame(above), marks, pd.DataFrame(below).round(2)]))
    assert found.table["y"].numbers.tolist() == HOUSES["y"].tolist()


def test_a_pupil_named_max_stays(plan):
    text = "name,x,y\nAva,1,100\nBo,2,60\nCy,2,70\nDi,1,80\nEd,1,50\nMax,2,100\n"
    assert len(plan(text).table) == 6


@pytest.mark.parametrize(
    ("cells", "numbers", "unit"),
    [
        (["$2975", "$4.5K", "$1.5 million"], [2975, 4500, 1.5e6], "$"),
        (["29752", "4.5萬", "1.5億"], [29752, 45_000, 1.5e8], ""),
        ([" $3.50 ", " $-   ", " $(2.00)"], [3.5, 0, -2], "$"),
        (["85 m²", "90 m2", "70"], [85, 90, 70], "m2"),
        (['85 מ"ר', '90 מ"ר', "70"], [85, 90, 70], 'מ"ר'),
        (["300 K", "280 K", "0"], [300, 280, 0], "K"),
        (["2.5%", "7", "0"], [2.5, 7, 0], "%"),
    ],
    ids=str,
)
def test_factors_and_units(plan, cells, numbers, unit):
    column = plan(HOUSES.assign(x=repeated(*cells))).table["x"]
    assert (column.numbers[:3].tolist(), column.unit) == (numbers, unit)


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["996", "1.6K"], "mixes '1.6K' with '996'"),
        (["2.5%", "0.0356"], "mixes '2.5%' with '0.0356'"),
        (["absent", "<400", "tbd", "about 9", *range(400, 430)], "'absent'.*same goes for '<400'"),
        (DAYS.strftime("%d-%b"), "'01-Jan'.*looks like a date.*--drop 'x'"),
        (
            [day.strftime("%Y-%d-%m" if day.day <= 12 else "%d/%m/%Y") for day in DAYS],
            "swapped day and month",
        ),
    ],
    ids=["thousands", "fractions", "words", "no year", "half swapped"],
)
def test_an_ambiguous_column_stops_with_its_cause(plan, cells, message):
    with pytest.raises(ScaffoldError, match=message):
        plan(HOUSES.assign(x=repeated(*cells)))


@pytest.mark.parametrize(
    ("spelling", "hour"),
    [
        ("%Y%m%d", 0),
        ("112/%m/%d", 0),
        ("%Y/%m/%d 下午 3:00:00", 15),
        ("%Y/%m/%d 3:00 PM GMT+2", 15),
    ],
)
def test_more_spellings_of_dates_are_split_in_time(plan, spelling, hour):
    found = plan(HOUSES.assign(x=DAYS.strftime(spelling)))
    assert found.split == {"split": "time", "split_column": "x"}
    assert found.table["x"].days[1] == pytest.approx(19_359 + hour / 24, abs=1e-6)


def test_durations_ticks_and_postcodes_are_used(plan, tmp_path):
    table = HOUSES.assign(
        took=[f"{n}:30" for n in range(len(HOUSES))],
        tick=repeated("1", "", ""),
        zip=repeated(90210, 10001),
    )
    found = plan(table)
    roles = [found.roles[name].name for name in ("took", "tick", "zip")]
    assert roles == ["time", "category", "category"] and found.table["took"].hours[40] == 40.5
    with pd.ExcelWriter(tmp_path / "t.xlsx") as writer:
        HOUSES.to_excel(writer, index=False)
        for row in range(len(HOUSES)):
            writer.book.active.cell(row + 2, 1).value = datetime.timedelta(hours=row + 0.5)
    assert plan_table(tmp_path / "t.xlsx", {"target": "y"}).table["area"].hours[40] == 40.5


def test_a_header_of_two_rows(plan):
    rows = HOUSES[["area", "rooms", "area", "y"]].to_csv(index=False, header=False)
    found = plan(f"Before,,After,y\narea,rooms,area,\n{rows}")
    assert list(found.roles) == ["Before area", "rooms", "After area", "y"]


def test_a_persons_rows_stay_on_one_side(plan):
    visits = HOUSES.assign(student_id=1001 + np.arange(len(HOUSES)) // 5)
    assert plan(visits).split == {"split": "group", "split_column": "student_id"}
    assert plan(visits, shuffle=True).split == {"split": "random"}
    shops = plan(visits.rename(columns={"student_id": "shop_id"}))
    assert shops.split == {"split": "random"}


@pytest.mark.parametrize("name", ["patient_id", "patient", "subject", "shop_id"])
@pytest.mark.parametrize("first", [1, 2001, 20240101])
@pytest.mark.parametrize("flag", [None, "shuffle", "group"])
def test_an_id_is_treated_the_same_as_a_number_and_as_text(plan, name, first, flag):
    """Sorted, and beside a visit from 1 to 12, such numbers could pass for years."""
    person, visit = np.divmod(np.arange(len(HOUSES)), 12)
    level = np.random.default_rng(0).normal(0, 300_000, 10)[person]
    visits = HOUSES.assign(y=HOUSES["y"] + level, **{name: first + person, "visit": visit + 1})
    flags = {flag: name} if flag else {}
    number = plan(visits, **flags)
    text = plan(visits.assign(**{name: "P" + visits[name].astype(str)}), **flags)
    assert (number.split, number.roles[name].name) == (text.split, text.roles[name].name)
    is_group = flag == "group" or (flag is None and name != "shop_id")
    assert number.split["split"] == ("group" if is_group else "random")


def test_a_school_subject_is_no_person(plan):
    subjects = [f"Course {letter}" for letter in "ABCDEFGHIJKL"]
    assert plan(HOUSES.assign(subject=repeated(*subjects))).split == {"split": "random"}


@pytest.mark.parametrize("products", [list("ABCD"), [7, 3, 12, 5]], ids=str)
def test_the_column_that_names_the_series_is_no_leak(plan, products):
    panel = pd.DataFrame({"day": DAYS[:30].repeat(4), "product": repeated(*products)})
    panel["y"] = repeated(100, 400, 1500, 6000) + HOUSES["rooms"].to_numpy()
    found = plan(panel.assign(with_tax=1.2 * panel["y"]))
    assert found.split["split"] == "time"
    assert [warning["column"] for warning in found.warnings] == ["with_tax"]


def test_a_named_column_that_counts_up_is_pointed_out(plan):
    [note] = plan(HOUSES.assign(hours=range(1, len(HOUSES) + 1))).notes
    assert "--number 'hours'" in note


def test_predict_refuses_a_number_on_another_scale(tmp_path):
    project = Project.of(tmp_path, HOUSES)
    project.train("--model", "linear")
    with pytest.raises(SystemExit, match="Write them in full"):
        project.predict("area,rooms,city\n1.5k,3,Alder\n")
    with pytest.raises(SystemExit, match="--decimal comma if it is 1500"):
        project.predict("area;rooms;city\n1.500;3;Alder\n")
    gaps = "area,rooms,city\n100,3,Alder\n100,,Alder\n50,1,Birch\n50,,Birch\n"
    assert len(project.predict(gaps)) == 4


def test_a_replaced_table_is_read_as_new_would_read_it(tmp_path):
    project = Project.of(tmp_path, HOUSES)
    german = HOUSES.assign(area=[f"1.{n:03}" for n in range(len(HOUSES))]).astype({"y": int})
    save(project.folder / "data/table.csv", german.to_csv(index=False, sep=";"))
    with pytest.raises(SystemExit, match="'1.000' in column 'area' can be read in two ways"):
        project.load()
    project.edit("config.toml", "[reading]", '[reading]\ndecimal = "comma"')
    assert project.load()[0]["area"][7] == 1007


def test_the_training_files_order_of_day_and_month_settles_a_few_new_rows(tmp_path):
    project = Project.of(tmp_path, HOUSES.assign(x=DAYS.strftime("%m/%d/%Y")))
    project.train("--model", "linear")
    rows = project.predict("area,rooms,city,x\n90,3,Alder,02/03/2023\n90,3,Alder,2023-02-03\n")
    assert rows[0]["prediction"] == rows[1]["prediction"] and "as mdy" in project.said


def test_noon_in_any_zone_predicts_as_noon(tmp_path):
    times = pd.date_range("2024-01-01", periods=len(HOUSES), freq="7h", tz="+08:00")
    table = pd.DataFrame({"at": times, "y": 100 * (abs(times.hour - 13) < 5) + HOUSES["rooms"] / 9})
    project = Project.of(tmp_path, table, "regression", "--shuffle")
    project.train("--model", "boosting")
    rows = project.predict("at\n2024-01-04 12:00\n2024-01-04 03:00\n")
    assert [float(row["prediction"]) for row in rows] == pytest.approx([100, 0], abs=15)


def test_a_trend_over_the_weeks_is_learned_from_a_parquet_file(tmp_path):
    random, weeks = np.random.default_rng(0), np.arange(1, 41)
    table = pd.DataFrame({"week": weeks, "promo": random.integers(2, size=40)})
    table.assign(y=100 + 5 * weeks + random.normal(0, 4, 40)).to_parquet(tmp_path / "t.parquet")
    project = Project(tmp_path / "project", "regression", tmp_path / "t.parquet")
    assert "pyarrow" in (project.folder / "pyproject.toml").read_text(encoding="utf-8")
    assert project.train("--model", "linear").metrics["test"]["r2"] > 0.98
