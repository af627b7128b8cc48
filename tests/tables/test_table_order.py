"""Rows in time order are split in time however the time is written, and other rows are not."""

import numpy as np
import pandas as pd
import pytest

from scaffold.planning import plan_table
from scaffold.support.reader.frames import load_table

ROWS = 240
RANDOM = np.random.default_rng(0)
NOISE, X = RANDOM.normal(size=(2, ROWS)).round(2)
WALK = NOISE.cumsum().round(2)
COUNT = np.arange(1, ROWS + 1)
HOURS, DAYS, MONTHS, QUARTERS, WEEKS = (
    pd.date_range("2001-01-01", periods=ROWS, freq=step) for step in ("h", "D", "MS", "QS", "7D")
)


@pytest.fixture
def plan(tmp_path):
    def make(columns, y=WALK, step=1, **flags):
        pd.DataFrame({**columns, "x": X, "y": y})[::step].to_csv(tmp_path / "t.csv", index=False)
        return plan_table(tmp_path / "t.csv", {"target": "y", **flags})

    return make


CLOCKS = {
    "four parts": {"year": HOURS.year, "month": HOURS.month, "day": HOURS.day, "hour": HOURS.hour},
    "year and month": {"year": MONTHS.year, "month": MONTHS.month},
    "finest first": {"Tag": DAYS.day, "Monat": DAYS.month, "Jahr": DAYS.year},
    "in Chinese": {"年": MONTHS.year, "月": MONTHS.month},
    "Taiwan's years": {"年": MONTHS.year - 1911, "月": MONTHS.month},
    "1/2001": {"period": [f"{day.month}/{day.year}" for day in MONTHS]},
    "2001/2002": {"season": [f"{year}/{year + 1}" for year in 1780 + COUNT]},
    "names of months": {"Year": MONTHS.year, "Month": MONTHS.strftime("%b")},
    "no year": {"Month": DAYS.month, "Day": DAYS.day},
    "year and quarter": {"yr": QUARTERS.year, "q": [f"Q{n}" for n in QUARTERS.quarter]},
    "two days": {
        "on": np.repeat(["2024-01-30", "2024-01-31"], 120),
        "at": [f"{n % 120 // 6}:{n % 6}0" for n in range(ROWS)],
    },
    "a year alone": {"año": 1780 + COUNT},
    "fractional years": {"when": (2001 + COUNT / 12).round(3)},
    "a spreadsheet's days": {"תאריך": 44_000 + COUNT},
    "Unix seconds": {"ts": 1_600_000_000 + RANDOM.integers(1, 9999, ROWS).cumsum()},
    "200101": {"period": MONTHS.strftime("%Y%m")},
    "31012001": {"on": DAYS.strftime("%d%m%Y")},
    "2001Q1": {"period": QUARTERS.to_period("Q").astype(str)},
    "2001-W01": {"period": WEEKS.strftime("%G-W%V")},
    "a count": {"Woche": COUNT},
    "elapsed time": {"Time": RANDOM.uniform(0.1, 5, ROWS).cumsum().round(2)},
}


@pytest.mark.parametrize("clock", CLOCKS)
@pytest.mark.parametrize("step", [1, -1], ids=["oldest first", "newest first"])
def test_a_random_walk_is_split_in_time(plan, tmp_path, clock, step):
    found = plan(CLOCKS[clock], step=step)
    assert found.split["split"] == "time"
    times = load_table(tmp_path / "t.csv", found.config("t.csv")).split_by
    assert (step * np.diff(times) > 0).all()


def test_a_dropped_date_still_orders_the_rows(plan, tmp_path):
    found = plan(CLOCKS["31012001"], drop=["on"])
    assert (np.diff(load_table(tmp_path / "t.csv", found.config("t.csv")).split_by) == 1).all()


NO_CLOCKS = {
    "years in no order": {"year": RANDOM.integers(1990, 2020, ROWS), "month": COUNT % 12 + 1},
    "by month, then by year": {"month": (COUNT - 1) // 20 + 1, "year": 2000 + (COUNT - 1) % 20},
    "a panel": {"country": [f"c{n // 12}" for n in range(ROWS)], "year": 2000 + (COUNT - 1) % 12},
    "one year, sorted by age": {"year": np.full(ROWS, 2024), "age": 18 + COUNT // 9},
    "sorted by size": {"size": 100 + COUNT // 2},
    "a running total": {"Total": np.sort(RANDOM.integers(36_000, 48_000, ROWS))},
    "sales to date": {"Sales to date": 40_000 + RANDOM.integers(1, 5, ROWS).cumsum()},
    "a row index": {"id": COUNT},
    "independent weeks": {"week": COUNT},
}


@pytest.mark.parametrize("name", NO_CLOCKS)
def test_other_rows_are_split_at_random(plan, name):
    assert plan(NO_CLOCKS[name], y=NOISE + COUNT / 50).split == {"split": "random"}


@pytest.mark.parametrize(("slope", "role"), [(0.02, "date"), (0, "calendar")])
def test_a_trend_is_found_beneath_the_seasons(plan, slope, role):
    y = 20 * np.sin(COUNT * np.pi / 6) + slope * COUNT + NOISE
    assert plan({"on": MONTHS}, y=y.round(2)).roles["on"].name == role


def test_time_takes_several_columns_of_rows_in_any_order(plan, tmp_path):
    months = MONTHS[RANDOM.permutation(ROWS)]
    found = plan({"m": months.strftime("%B"), "yr": months.year}, time="yr,m")
    times = load_table(tmp_path / "t.csv", found.config("t.csv")).split_by
    assert list(times.argsort()) == list(months.argsort())


@pytest.mark.parametrize("name", ["week", "dose", "Alter"])
@pytest.mark.parametrize("effect", [COUNT / 10, (COUNT - 120) ** 2 / 1000], ids=["rise", "dip"])
def test_a_predictor_that_counts_up_is_kept(plan, name, effect):
    found = plan({name: COUNT}, y=(effect + NOISE).round(2))
    assert (found.roles[name].name, found.split["split"], found.warnings) == (
        "number",
        "random",
        [],
    )


@pytest.mark.parametrize(
    ("columns", "y"),
    [
        ({}, NOISE),
        ({}, np.sort(NOISE)),
        ({}, np.repeat(["a", "b", "c"], ROWS // 3)),
        ({"day": DAYS}, WALK),
    ],
    ids=["unrelated", "a ranking", "sorted by class", "beside a date"],
)
def test_a_count_that_only_numbers_the_rows_is_left_out(plan, columns, y):
    assert plan({"z": X[::-1], "序号": COUNT, **columns}, y=y).roles["序号"].name == "left out"
