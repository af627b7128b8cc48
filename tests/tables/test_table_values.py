"""Values keep their meaning from `scaffold new`, through training, to the rows to predict for."""

import io
import pickle

import numpy as np
import pandas as pd
import pytest

from scaffold.errors import ScaffoldError
from scaffold.planning import plan_table
from scaffold.support.reader.frames import describe, load_inputs, load_table
from scaffold.support.reader.options import TableError

ROWS = 120
RANDOM = np.random.default_rng(0)
BASE = pd.DataFrame({"a": RANDOM.normal(size=ROWS), "y": RANDOM.normal(size=ROWS)}).round(2)
DAYS = pd.Timestamp("2019-01-01") + pd.to_timedelta(RANDOM.permutation(1000)[:ROWS], "D")


class Trained:
    """What a project knows about its table."""

    def __init__(self, folder, columns, **flags):
        self.path = folder / "t.csv"
        columns = {name: np.resize(cells, ROWS) for name, cells in columns.items()}
        BASE.assign(**columns).to_csv(self.path, index=False)
        self.plan = plan_table(self.path, {"target": "y", **flags})
        self.config = self.plan.config("t.csv")
        self.loaded = load_table(self.path, self.config)
        self.table = self.loaded.table
        self.known = pickle.loads(pickle.dumps(describe(self.table, self.config)))

    def inputs(self, source, **flags):
        """The table, and the notes as one text."""
        if isinstance(source, str):
            self.path.with_name("new.csv").write_text(source, encoding="utf-8")
            source = self.path.with_name("new.csv")
        _, table, notes = load_inputs(source, self.config, self.known, flags)
        return table, " ".join(notes)


@pytest.fixture
def trained(tmp_path):
    return lambda columns, **flags: Trained(tmp_path, columns, **flags)


@pytest.mark.parametrize(
    "zone", ["+08:00", "-0500", "Z", " UTC", " PST", " Europe/Paris", " GMT+0200 (Israel Time)"]
)
def test_a_time_is_read_as_its_clock_shows_it(trained, zone):
    project = trained({"at": DAYS.strftime(f"%Y-%m-%dT12:00:00{zone}")})
    assert set(project.table["at"].dt.hour) == {12}
    table, notes = project.inputs("a,at\n0,2020-03-04 12:00\n0,2020-03-04 03:00\n")
    assert (table["at"].dt.hour.tolist(), notes) == ([12, 3], "")


@pytest.mark.parametrize(
    "noon",
    ["2020-07-04T16:00Z", "2020-07-05 00:00:00+08:00", "7/4/2020 6:00 PM GMT+2", "2020-07-04 12:00"]
    + ["2020-01-04T17:00:00.000Z", "20200704T160000Z", "1593878400000"],
)
def test_new_times_are_converted_to_the_zone_of_training(trained, noon):
    """A CSV file has only the offsets of winter and summer time."""
    project = trained({"at": DAYS.tz_localize("America/New_York").astype(str)}, date_order="mdy")
    assert set(project.table["at"].dt.hour) == {0}
    table, notes = project.inputs(f"a,at\n0,{noon}\n", date_order="mdy")
    assert (table["at"][0].hour, table["at"][0].day, notes) == (12, 4, "")


@pytest.mark.parametrize(
    ("zone", "new", "message"),
    [
        ("", "12:00Z", "'at' has a time zone here, and had none in training"),
        ("+08:00", "12:00 CST", "column 'at' is not a time with an offset"),
        ("+08:00", "12:00 Europe/Paris", "column 'at' is not a time with an offset"),
    ],
)
def test_a_time_that_cannot_be_converted_is_refused(trained, zone, new, message):
    project = trained({"at": DAYS.strftime(f"%Y-%m-%dT12:00:00{zone}")})
    with pytest.raises(TableError, match=message):
        project.inputs(f"a,at\n0,2020-03-04 {new}\n")


def test_several_zones_become_the_commonest_unless_the_config_says_otherwise(trained):
    zones = np.resize(["+05:30", "+05:30", "-03:30", "Z"], ROWS)
    project = trained({"at": DAYS.strftime("%Y-%m-%dT12:00") + zones})
    assert "converted to UTC+05:30" in project.plan.notes[0]
    assert project.table["at"].dt.strftime("%H:%M")[:4].tolist() == [
        "12:00",
        "12:00",
        "21:00",
        "17:30",
    ]
    project.config["units"]["at"] = "local"
    assert set(load_table(project.path, project.config).table["at"].dt.hour) == {12}
    project.config["units"]["at"] = "Paris"
    with pytest.raises(TableError, match="no time zone 'Paris'"):
        load_table(project.path, project.config)


def test_unix_time_is_in_utc(trained):
    project = trained({"timestamp": (DAYS - pd.Timestamp("1970")).days * 86_400})
    assert project.inputs("a,timestamp\n0,2020-03-04T20:00+08:00\n")[0]["timestamp"][0].hour == 12


@pytest.mark.parametrize("years", [(1945, 1999), (1930, 2010), (2019, 2024), (2024, 2040)], ids=str)
@pytest.mark.parametrize("spelling", ["%m/%d/%y", "%d-%b-%y"])
def test_two_digit_years_lie_together(trained, years, spelling):
    dates = pd.date_range(*(f"{year}-06-21" for year in years), periods=ROWS).normalize()
    dates = dates[RANDOM.permutation(ROWS)]
    project = trained({"born": dates.strftime(spelling)}, date_order="mdy")
    assert project.table["born"].tolist() == dates.tolist()
    for date in (dates.min(), dates.max()):  # alone, a year could be in either century
        table, _ = project.inputs(f"a,born\n0,{date:{spelling}}\n0,{date:%Y-%m-%d}\n")
        assert table["born"].tolist() == [date, date]


SERIALS = (DAYS - pd.Timestamp("1899-12-30")).days
COMPACT = {
    "20190131": DAYS.strftime("%Y%m%d"),
    "20190131000000": DAYS.strftime("%Y%m%d%H%M%S"),
    "31012019": DAYS.strftime("%d%m%Y"),
    "01312019": DAYS.strftime("%m%d%Y"),
    "1080131": [f"{day.year - 1911}{day:%m%d}" for day in DAYS],
}


@pytest.mark.parametrize("form", COMPACT)
def test_compact_dates_need_no_telling_name(trained, form):
    project = trained({"交易": COMPACT[form]})
    assert project.table["交易"].tolist() == DAYS.tolist()
    row = int(np.argmax(DAYS.day <= 12))  # alone, its digits could be in another order
    assert project.inputs(f"a,交易\n0,{COMPACT[form][row]}\n")[0]["交易"][0] == DAYS[row]


def test_taiwans_years_below_100_with_or_without_their_zero(trained):
    dates = DAYS - pd.to_timedelta(np.arange(ROWS) * 100, "D")
    for width in (2, 3):
        cells = [f"{day.year - 1911:0{width}}{day:%m%d}" for day in dates]
        assert trained({"built": cells}).table["built"].tolist() == dates.tolist()


def test_six_digits_stop_until_their_order_is_given(trained):
    columns = {"x": DAYS.strftime("%y%m%d")}
    with pytest.raises(ScaffoldError, match="--date-order ymd or --date-order dmy"):
        trained(columns)
    assert trained(columns, date_order="ymd").table["x"].tolist() == DAYS.tolist()


@pytest.mark.parametrize(
    ("name", "role"),
    [("Order date", "date"), ("saleDate", "date"), ("date_sold", "date"), ("income", "number")]
    + [("Sales to date", "number"), ("paid_to_date", "number"), ("Due date amount", "number")],
)
def test_a_spreadsheets_serial_is_a_date_only_under_the_name_of_one(trained, name, role):
    project = trained({name: SERIALS})
    assert project.config["columns"][name] == role
    assert project.table[name].tolist() == (DAYS if role == "date" else SERIALS).tolist()


@pytest.mark.parametrize("low", [10_000, 100_000, 1_000_000, 19_000_000, 1_000_000_000])
def test_amounts_and_codes_are_no_dates(trained, low):
    columns = {"x": RANDOM.integers(low, 1.5 * low, ROWS), "room": [10101, 10102, 10203, 20311]}
    assert set(trained(columns).config["columns"].values()) == {"number", "target"}


@pytest.mark.parametrize(
    ("cells", "minutes"),
    [
        (["59:30", "1:02:30", "25:00"], [59.5, 62.5, 25]),
        (["9:30", "14:15:30", "18:00"], [570, 855.5, 1080]),
        (["1:30.000", "0:45.0", "2:15.00"], [1.5, 0.75, 2.25]),
        (["2h 50m", "19h", "5m"], [170, 1140, 5]),
        (["3 PM", "12 am", "9:30 AM"], [900, 0, 570]),
        (["90 min", "2 h", "30 s"], [90, 120, 0.5]),
        (["1h30", "PT2H5M", "1 hour, 5 minutes"], [90, 125, 65]),
        (["0 days 01:30:00", "2 days 00:00:30", "1 day, 1:00:00"], [90, 2880.5, 1500]),
    ],
    ids=str,
)
def test_durations_are_in_hours(trained, cells, minutes):
    project = trained({"took": cells})
    assert 60 * project.table["took"][:3].to_numpy() == pytest.approx(minutes)
    for cell, right in zip(cells, minutes, strict=True):
        assert 60 * project.inputs(f'a,took\n0,"{cell}"\n')[0]["took"][0] == pytest.approx(right)


def test_codes_are_no_durations_and_a_plural_is_no_other_unit(trained):
    project = trained({"kind": ["3D", "5S", "1H"], "term": ["1 month", "6 months", "24 months"]})
    assert project.config["columns"]["kind"] == "category"
    assert project.inputs("a,kind,term\n0,3D,1 month\n")[0]["term"][0] == 1


def test_a_duration_can_be_the_target(trained):
    project = trained({"y": [f"{3 + n % 3}:{n % 60:02}:00" for n in range(ROWS)]})
    assert project.loaded.target[30] == 3.5 and "predicted in hours" in project.plan.notes[0]


@pytest.mark.parametrize(
    ("training", "new"),
    [
        ([True, False], "1 0"),
        (["yes", "no"], "TRUE FALSE"),
        ([1, 0], "True no"),
        (["Y", "N"], "1.0 0"),
    ],
)
def test_true_and_false_match_in_any_spelling(trained, training, new):
    project = trained({"member": training})
    table, notes = project.inputs("a,member\n0,{}\n0,{}\n".format(*new.split()))
    assert (table["member"].tolist(), notes) == (project.table["member"][:2].tolist(), "")


def test_truths_are_merged_within_a_column_but_letters_are_not(trained):
    table = trained(
        {"ok": ["True", "True", "1", "False", "False", "0"], "grade": list("FNT")}
    ).table
    assert (set(table["ok"]), set(table["grade"])) == ({"True", "False"}, set("FNT"))


@pytest.mark.parametrize(
    ("code", "values"),
    [(-200, range(-15, 35)), (-1, range(20, 80)), (999, range(20, 80)), (99, range(1, 6))],
    ids=["-200", "-1", "999", "99"],
)
@pytest.mark.parametrize("name", ["x", "y"])
def test_a_code_for_missing_stops_until_a_flag_settles_it(trained, code, values, name):
    cells = np.where(np.arange(ROWS) % 11 == 0, code, np.resize(values, ROWS))
    with pytest.raises(ScaffoldError, match=f"--missing.*={code}.* --not-missing={code} "):
        trained({name: cells})
    for flag, count in (("missing", 0), ("not_missing", 11)):
        project = trained({name: cells}, **{flag: [str(code)]})
        assert (project.table.assign(y=project.loaded.target)[name] == code).sum() == count
        assert not project.plan.warnings


def test_the_flag_for_a_code_spares_a_column_in_which_it_is_real(trained):
    with pytest.raises(ScaffoldError, match='--missing "children=99"'):
        trained({"children": [0, 1, 2, 3, 99], "score": range(60, 101)})


def test_another_repeated_extreme_is_a_warning_and_zeros_are_none(trained):
    project = trained({"x": [*range(20), 500], "spend": [0, 0, 0, *range(900, 920)]})
    [warning] = project.config["notes"]["warnings"]
    assert (warning["id"], warning["column"]) == ("missing-code", "x")
    assert project.config["notes"]["remarks"] == []


def test_empty_columns_far_values_and_unseen_labels_are_named_and_nothing_is_clipped(trained):
    project = trained({"price": range(100, 140), "city": ["Alder", "Birch"], "day": DAYS})
    table, notes = project.inputs("a,price,city,day\n1e6,,ALDER,2020-01-01\n0,,Oak,2040-01-01\n")
    assert table["a"][0] == 1e6 and table["city"].tolist() == ["Alder", "Oak"]
    for part in (
        "city=Oak",
        "no missing value in 'price'",
        "'a' is far",
        "1,000,000",
        "reaching 2040-01-01",
    ):
        assert part in notes
    assert project.inputs(project.table)[1] == ""


def test_a_missing_value_is_named_only_where_training_had_none(trained):
    project = trained({"n": [1, 2, np.nan], "city": ["Alder", "Birch"], "day": DAYS})
    notes = project.inputs("a,n,city,day\n0,1,Alder,2020-01-01\n,,,\n?,,,\n")[1]
    assert notes.startswith("Training had no missing value in 'a', 'city', 'day', so")
    assert project.inputs("a,n,city,day\n0,,Alder,2020-01-01\n")[1].startswith("Empty in every row")


def test_a_label_is_read_the_same_whatever_the_other_rows_hold(trained):
    project = trained({"level": ["1", "2", "unknown", "high", "low"]})
    labels = project.inputs("a,level\n0,1\n0,2.0\n0,unknown\n")[0]["level"]
    assert labels.tolist() == ["1", "2", "unknown"]


def test_text_in_a_dataframe_has_the_decimal_mark_of_training(trained):
    project = trained({"a": ["1,5", "2,25"], "b": ["1,5", "2,25"], "y": range(7)})
    table, _ = project.inputs(pd.DataFrame({"a": ["1,234"], "b": [1.234]}, dtype=object))
    assert table.iloc[0].tolist() == [1.234, 1.234]


@pytest.mark.parametrize(
    ("cells", "advice"),
    [
        ({"a": ["large"]}, r"add missing=\['large'\] to"),
        ({"a": ["1 kg", "2 g"]}, r"to one unit\.$"),
        ({"a": ["1.6K", "996"]}, r"all one way\.$"),
        ({"day": ["01/02/2020"]}, "Add date_order='dmy' if"),
        ({"day": ["010203"]}, "Add date_order='ymd' or"),
    ],
    ids=str,
)
def test_an_error_for_a_dataframe_advises_no_flag(trained, cells, advice):
    frame = pd.DataFrame({"a": 0, "day": "2020-01-01", **cells})
    with pytest.raises(TableError, match=advice) as error:
        trained({"day": DAYS}).inputs(frame)
    assert "--" not in str(error.value)


def test_a_dataframe_gives_the_same_as_its_csv(trained):
    columns = {"n": range(7), "ok": [True, False], "city": ["NA", "Birch"]}
    columns["day"] = DAYS.strftime("%Y-%m-%d 00:00+08:00")
    project = trained({**columns, "took": ["1:30:00", "26:00:00"]})
    frame = pd.DataFrame(
        {
            "a": np.array([1.234, np.nan], dtype="float32"),
            "N": pd.array([3, None], dtype="Int64"),
            "ok": [True, False],
            "city": pd.Categorical(["NA", None]),
            "day": pd.to_datetime(["2020-01-31 12:00", None]).tz_localize("+08:00"),
            "took": pd.to_timedelta([1.5, 26], "h"),
        },
        index=[7, 3],
    )
    table, _ = project.inputs(frame)
    pd.testing.assert_frame_equal(table, project.inputs(frame.to_csv(index=False))[0])
    assert table.iloc[0].tolist() == [1.234, 3, "True", "NA", pd.Timestamp("2020-01-31 12:00"), 1.5]
    assert table.iloc[1].isna().tolist() == [True, True, False, False, True, False]


def test_the_training_table_has_every_column_and_each_rows_place(tmp_path):
    path = tmp_path / "t.csv"
    path.write_text("Shop\n\nid,x,cost,y\n7,1,$1,5\n8,2,€2,\n\n9,3,$3,6\n", encoding="utf-8")
    columns = {"id": "left out: ID", "x": "number", "cost": "left out", "y": "target"}
    data = {"target": "y", "task": "regression", "split": "group", "split_column": ["id", "x"]}
    table, target, groups, lines, notes, *_ = load_table(path, {"data": data, "columns": columns})
    assert table.to_dict("index") == {
        0: {"id": 7, "x": 1, "cost": "$1"},
        2: {"id": 9, "x": 3, "cost": "$3"},
    }
    assert (target.to_dict(), list(lines), len(set(groups))) == ({0: 5, 2: 6}, [4, 7], 2)
    assert notes[-1] == "Dropped 1 row with no y; 2 are used."


def test_inputs_need_no_more_than_a_target_and_roles():
    config = {"data": {"target": "y"}, "columns": {"a": "number"}}
    cells, table, notes = load_inputs(pd.read_csv(io.StringIO("note,a\nhi,2\n")), config, {})
    assert (cells.iloc[0].tolist(), table["a"][0], notes) == (["hi", 2], 2, [])


@pytest.mark.parametrize(
    ("section", "key", "value", "message"),
    [
        ("reading", "encodng", "cp1252", "Did you mean 'encoding'"),
        ("reading", "decimal", "coma", "Did you mean 'comma'"),
        ("reading", "missing", -200, "is a list"),
        ("reading", "header_row", "two", "a row's number"),
        ("columns", "a", "nubmer", "Did you mean 'number'"),
        ("columns", "aa", "number", "Did you mean 'a'"),
        ("units", "aa", "kg", "Did you mean 'a'"),
        ("data", "split", "time", "needs a split_column"),
    ],
)
def test_a_slip_in_the_config_is_named(trained, section, key, value, message):
    project = trained({})
    project.config.setdefault(section, {})[key] = value
    with pytest.raises(TableError, match=message):
        load_table(project.path, project.config)


def phrases(words, count, joint=" "):
    return [joint.join(RANDOM.choice(words.split(), count)) for _ in range(ROWS)]


@pytest.mark.parametrize(
    ("cells", "role"),
    [
        (phrases("the room was clean but too loud", 8), "text"),
        (phrases("great poor value fast slow delivery", 3), "text"),
        (phrases("החדר היה נקי אבל רועש מאוד", 4), "text"),
        (phrases("房間 很 乾淨 但是 太吵 服務 不錯", 5, ""), "text"),
        (phrases("ห้อง สะอาด มาก แต่ เสียงดัง", 6, ""), "text"),
        (phrases("Ava Bo Cy Di Ed Flo Gus", 3), "left out: free text"),
        (["I agree with most of what was said", "I do not agree with any of it"], "category"),
    ],
    ids=["English", "short", "Hebrew", "Chinese", "Thai", "names", "two answers"],
)
def test_prose_in_any_script_is_text(trained, cells, role):
    assert trained({"x": cells}).config["columns"]["x"] == role
    assert trained({"x": cells}, text=["x"]).table["x"][0] == cells[0]
