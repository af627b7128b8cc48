"""The same rows get the same answers, in any format and as a DataFrame. A failure names its seed.

SCAFFOLD_TEST_SEEDS=500 tries more random frames.
"""

import os
import warnings
from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import NamedTuple

import numpy as np
import openpyxl
import pandas as pd
import pytest
from table_helpers import Project, save

from scaffold.planning import plan_table
from scaffold.support.reader.frames import describe, load_inputs, load_table
from scaffold.support.reader.options import TableError
from scaffold.support.tables import make_table

SEEDS = int(os.environ.get("SCAFFOLD_TEST_SEEDS", "6"))
ROWS, NEW_ROWS = 70, 6
LABELS = ["NA", "None", "none", "N/A", "null", "red", "dark, blue", "北京", "7", "-", "Yes"]
ZONES = ["America/New_York", "Europe/Berlin", "Asia/Kolkata", "Australia/Sydney", "UTC"]


def instants(random, count):
    hours = pd.to_timedelta(random.integers(0, 20_000, count), "h")
    return pd.Timestamp("2022-01-01") + hours


def long_integers(random, count):
    return pd.array(1234567890123456001 + random.integers(0, 12, count), "Int64")


def homes(random, count):
    floors, kinds = random.integers(0, 5, count).tolist(), random.choice(LABELS[:6], count).tolist()
    return [{"floor": f, "plan": {"kind": kind}} for f, kind in zip(floors, kinds, strict=True)]


COLUMNS = {
    "amount": lambda random, count: random.normal(0, 50, count).round(3),
    "narrow": lambda random, count: random.normal(0, 5, count).round(3).astype("float32"),
    "count": lambda random, count: pd.array(random.integers(0, 9, count), "Int64"),
    "flag": lambda random, count: pd.array(random.random(count) < 0.5, "boolean"),
    "label": lambda random, count: random.choice(random.choice(LABELS, 4, replace=False), count),
    "kind": lambda random, count: pd.Categorical(random.choice(["None", "Basic", "Full"], count)),
    "zip": lambda random, count: random.choice(["01234", "02138", "10001"], count),
    "account": long_integers,
    "user_id": long_integers,
    "share": lambda random, count: [f"{n}%" for n in random.integers(0, 101, count)],
    "sold": instants,
    "seen": lambda random, count: (
        instants(random, count).tz_localize("UTC").tz_convert(str(random.choice(ZONES)))
    ),
    "home": homes,
    "tags": lambda random, count: [["a", "b"][:n] for n in random.integers(1, 3, count)],
}


def random_frame(seed):
    random, count = np.random.default_rng(seed), ROWS + NEW_ROWS
    frame = pd.DataFrame({"x": random.normal(size=count).round(3)})
    for name in map(str, random.choice(list(COLUMNS), 6, replace=False)):
        values = pd.Series(COLUMNS[name](random, count))
        frame[name] = values.mask(random.random(count) < random.choice([0, 0.05]))
    frame["y"] = (frame["x"] + random.normal(size=count)).round(3)
    days = pd.date_range("2021-01-01", periods=count)
    indexes = [frame.index, days, days.rename("day"), random.integers(count, size=count)]
    return frame.set_axis(indexes[random.integers(len(indexes))])


def to_text(frame, path, **options):
    frame.to_csv(path, index=not frame.index.equals(pd.RangeIndex(len(frame))), **options)


def to_workbook(frame, path):
    """A workbook has neither zones, nor 32-bit floats, nor numbers of 19 digits."""
    texts = {
        name: frame[name].astype("string")
        for name in ("seen", "narrow", "account", "user_id")
        if name in frame
    }
    frame.assign(**texts).to_excel(path, index=not frame.index.equals(pd.RangeIndex(len(frame))))


def to_json(frame, path, **options):
    """JSON records have no index, and pandas would write 1.234 in 32 bits as 1.2339999676."""
    if isinstance(frame.index, pd.DatetimeIndex):
        frame = frame.reset_index(names=frame.index.name or "column_1")
    frame.to_json(path, orient="records", date_format="iso", double_precision=3, **options)


class Format(NamedTuple):
    write: Callable
    read: Callable


read_excel = partial(pd.read_excel, engine="openpyxl")
FORMATS = {
    "t.parquet": Format(pd.DataFrame.to_parquet, pd.read_parquet),
    "t.csv": Format(to_text, pd.read_csv),
    "t.tsv.gz": Format(partial(to_text, sep="\t"), pd.read_table),
    "t.xlsx": Format(to_workbook, read_excel),
    "t.jsonl": Format(partial(to_json, lines=True), partial(pd.read_json, lines=True)),
    "t.json": Format(to_json, pd.read_json),
}


def written(frame, folder):
    folder.mkdir()
    for name, (write, _) in FORMATS.items():
        write(frame, folder / name)
    return [folder / name for name in FORMATS]


class Training:
    def __init__(self, path):
        self.config = plan_table(path, {"target": "y"}, "regression").config(path.name)
        loaded = load_table(path, self.config)
        self.roles, self.table, self.split_by = loaded.roles, loaded.table, loaded.split_by
        self.known = describe(self.table, self.config)
        table = make_table(self.table, loaded.target, lambda t: t, "regression", 0, self.roles)
        self.test_rows = table.train_test_split(0.2)[1]

    def features(self, source):
        return load_inputs(source, self.config, self.known)[1][list(self.roles)]


def assert_same(one, other, note):
    pd.testing.assert_frame_equal(one, other, check_like=True, rtol=1e-12, obj=note)


@pytest.mark.parametrize("seed", range(SEEDS))
def test_a_random_frame_is_read_the_same_in_every_format(tmp_path, seed):
    frame = random_frame(seed)
    paths = written(frame[:ROWS], tmp_path / "training")
    trainings = [Training(path) for path in paths]
    # pandas writes JSON in UTC, which leaves no trace of the zone.
    in_utc = frame.assign(seen=frame["seen"].dt.tz_convert("UTC")) if "seen" in frame else frame
    in_utc[:ROWS].to_parquet(tmp_path / "utc.parquet")
    from_utc = Training(tmp_path / "utc.parquet")
    for path, other in zip(paths[1:], trainings[1:], strict=True):
        first = from_utc if "json" in path.name else trainings[0]
        assert other.roles == first.roles, path.name
        assert {**other.config["data"], "path": ""} == {**first.config["data"], "path": ""}
        np.testing.assert_equal(
            (other.split_by, other.test_rows), (first.split_by, first.test_rows)
        )
        assert_same(other.table[list(first.roles)], first.table[list(first.roles)], path.name)

    training = trainings[seed % len(trainings)]
    assert_same(training.features(frame[:ROWS]), training.table[list(training.roles)], "direct")
    new = frame[ROWS:].drop(columns="y")
    right = training.features(new)
    alone = pd.concat([training.features(new[n : n + 1]) for n in range(NEW_ROWS)])
    assert_same(alone.reset_index(drop=True), right, "one row at a time")
    for path in written(new, tmp_path / "new"):
        assert_same(training.features(path), right, path.name)
        read_back = FORMATS[path.name].read(path)
        long_ids = read_back[list(training.roles.keys() & {"account", "user_id"})]
        if any(dtype.kind == "f" for dtype in long_ids.dtypes):  # pandas has rounded them
            with pytest.raises(TableError, match="has lost the last digits"):
                training.features(read_back)
        else:
            assert_same(training.features(read_back), right, f"{path.name} through pandas")


def answers(project, *sources):
    with project.imported(), warnings.catch_warnings(action="ignore"):
        model = import_module("predict").load()
        return [model.predict(source)["prediction"].tolist() for source in sources]


def test_a_table_like_house_prices_gets_the_same_answers_through_pandas(tmp_path):
    random = np.random.default_rng(0)
    kinds = {
        "pool": {"NA": 0, "Gd": 300},
        "cover": {"None": 0, "Basic": 600, "Full": 1200},
        "veneer": {"None": 0, "NA": 0, "": 0, "Stone": 50},
    }
    table = pd.DataFrame({name: random.choice(list(kinds[name]), 120) for name in kinds})
    table["y"] = sum(table[name].map(kinds[name]) for name in kinds) + np.arange(120) % 7
    project = Project.of(tmp_path, table)
    assert "In 'veneer', NA, None and missing values are one label" in project.said
    assert "In 'pool'" not in project.said
    project.train("--model", "linear")
    path = tmp_path / "table.csv"
    by_path, *others = answers(project, path, pd.read_csv(path), table)
    assert by_path == pytest.approx(table["y"].tolist(), abs=6)
    assert others == [by_path, by_path]


def test_a_table_that_data_py_made_holds_new_rows_to_its_labels_and_zone(tmp_path):
    at = pd.date_range("2024-01-01", periods=4, freq="67D", tz="America/New_York")
    frame = pd.DataFrame({"x": [1.0, 2, 3, 4], "cover": ["None", "Full"] * 2, "at": at})
    table = make_table(frame, frame["x"], lambda t: t, "regression", 0)
    inputs = table.inputs_for(table.frame)
    new = frame.assign(x=[1, 2, 3, np.nan], at=at.tz_convert("UTC"))
    path = save(tmp_path / "new.csv", new)
    for source in (new, path, pd.read_csv(path), new.assign(at=at.tz_localize(None))):
        with warnings.catch_warnings(record=True, action="always") as notes:
            [X] = inputs.read(source)[1]
        assert_same(X[:3], table.X[:3], "the features")
        assert "Training had no missing value in 'x'" in str(notes[0].message)


def test_a_class_called_none_is_no_missing_target(tmp_path):
    path = save(tmp_path / "t.csv", "x,y\n" + "1,None\n2,Mild\n3,\n" * 9)
    loaded = load_table(path, plan_table(path, {"target": "y"}).config(path.name))
    assert loaded.target.value_counts().to_dict() == {"None": 9, "Mild": 9}


def save_percents(path, shares):
    book = openpyxl.Workbook()
    book.active.append(["area", "y"])
    for share in shares:
        book.active.append([share, 10 + 70 * share])
        book.active.cell(book.active.max_row, 1).number_format = "0%"
    book.save(path)
    return path


def test_a_percentage_that_has_lost_its_sign_is_refused_if_it_may_be_a_fraction(tmp_path):
    training = Training(save_percents(tmp_path / "t.xlsx", np.arange(10, 101, 3) / 100))
    new = save_percents(tmp_path / "new.xlsx", [1, 0.8, 0.4])
    for source in (
        new,
        pd.DataFrame({"area": [100, 80, 40]}),
        save(tmp_path / "new.csv", "area\n100%\n80%\n40%\n"),
    ):
        assert training.features(source)["area"].tolist() == [100, 80, 40]
    for source in (read_excel(new), read_excel(new)[:1], pd.DataFrame({"area": [1.2]})):
        with pytest.raises(TableError, match="'area' was in % for training"):
            training.features(source)


def test_the_run_fixes_the_unit_of_a_column_that_was_left_out_at_first(tmp_path):
    table = pd.DataFrame({"x": range(30), "share": [f"{n * 7 % 100}%" for n in range(30)]})
    project = Project.of(
        tmp_path, table.assign(y=table["x"] % 9), "regression", "--drop", "share", "--number", "x"
    )
    project.edit("config.toml", "left out: --drop", "number")
    project.train("--model", "linear")
    with pytest.raises(ValueError, match="'share' was in % for training"):
        answers(project, pd.DataFrame({"x": [1], "share": [0.5]}))
