"""A table reads the same however it was saved, or stops with the flag that settles it."""

import datetime

import numpy as np
import openpyxl
import pytest
from table_helpers import save

from scaffold.support.reader.table import Reading, TableError, read_table

NAMES = ["area", "city", "price"]
ROWS = [[50.5 + 7 * n, ["Alder", "Birch", "New Cedar"][n % 3], 1200 + n * n] for n in range(12)]
TOTAL = [sum(row[0] for row in ROWS), "Total", sum(row[2] for row in ROWS)]


def text(separator=",", rows=(NAMES, *ROWS), end="\n", cell=str):
    return "".join(separator.join(map(cell, row)) + end for row in rows)


def rows_of(table, names=NAMES):
    area, city, price = (table[name] for name in names)
    return [list(row) for row in zip(area.numbers, city.labels, price.numbers, strict=True)]


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


@pytest.fixture
def column(tmp_path):
    """Reads these cells as the column `x` of a file with semicolons."""

    def read(cells, **reading):
        rows = [("n", "x"), *((f"r{n}", cell) for n, cell in enumerate(cells))]
        path = save(tmp_path / "t.csv", text(";", rows))
        return read_table(path, Reading(**reading), ["x"])["x"]

    return read


DIALECTS = {
    "semicolons": text(";"),
    "tabs": text("\t"),
    "bars": text("|"),
    "sep line": "sep=;\n" + text(";"),
    "byte-order mark and CRLF": "\ufeff" + text(end="\r\n"),
    "CR": text(end="\r"),
    "no last line end": text().rstrip(),
    "title": "House prices, 2024\n\n" + text(),
    "padded title": "House prices,,\nExported:,2024-01-31,\n,,\n" + text(),
    "comments": "# made by hand, with care, today\n" + text(),
    "empty rows": text(rows=[NAMES, [], *ROWS[:5], [""] * 3, *ROWS[5:], [], [""] * 3]),
    "empty columns": text(rows=[["", row[0], "", *row[1:]] for row in (NAMES, *ROWS)]),
    "trailing separators": text(end=",,\n"),
    "trailing separators below the header": text(rows=[NAMES]) + text(rows=ROWS, end=",\n"),
    "trailing separators in the header alone": text(";", [[*NAMES, ""]]) + text(";", ROWS),
    "decimal commas": text(";").replace(".", ","),
    "quoted decimal commas": text(cell=lambda cell: f'"{cell}"'.replace(".", ",")),
    "stray spaces": text(cell=lambda cell: f" {cell}\u00a0 "),
    "capitals in the header": text(rows=[["AREA", "City", "Price"], *ROWS]),
    "units below the header": text(rows=[NAMES, ["m2", "", "EUR"], *ROWS]),
    "repeated header": text(rows=[NAMES, *ROWS[:6], NAMES, *ROWS[6:]]),
    "totals": text(rows=[NAMES, *ROWS, TOTAL]),
    "totals with no label": text(rows=[NAMES, *ROWS, [TOTAL[0], "", TOTAL[2]]]),
    "totals labelled among numbers": text(rows=[NAMES, *ROWS, ["Total", "", TOTAL[2]]]),
    "totals on top": text(rows=[NAMES, TOTAL, *ROWS]),
    "footnote": text() + "\nSource: the town hall\n",
}


@pytest.mark.parametrize("dialect", DIALECTS)
@pytest.mark.parametrize("as_text", [False, True], ids=["training", "predicting"])
def test_a_dialect_reads_like_the_clean_file(tmp_path, dialect, as_text):
    table = read_table(save(tmp_path / "t.csv", DIALECTS[dialect]), as_text=as_text)
    assert len(table.columns) == 3
    assert rows_of(table) == ROWS


def test_a_file_without_a_header_keeps_its_first_row(tmp_path):
    table = read_table(save(tmp_path / "t.csv", text(rows=ROWS)))
    assert rows_of(table, ["column_1", "column_2", "column_3"]) == ROWS


def test_total_can_be_an_ordinary_label(tmp_path):
    rows = [[area, city.replace("Birch", "Total"), price] for area, city, price in ROWS]
    assert rows_of(read_table(save(tmp_path / "t.csv", text(rows=[NAMES, *rows])))) == rows


def test_flags_name_a_layout_that_cannot_be_found(tmp_path):
    path = save(tmp_path / "t.csv", text("~", [["a", "b", "c"], NAMES, *ROWS]))
    assert rows_of(read_table(path, Reading(separator="~", header_row=2))) == ROWS


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_an_encoding_is_named_and_never_guessed(tmp_path, encoding):
    path = save(tmp_path / "t.csv", text().replace("Alder", "Zürich").encode(encoding))
    with pytest.raises(TableError, match="--encoding"):
        read_table(path)
    assert read_table(path, Reading(encoding=encoding))["city"].labels[0] == "Zürich"


def test_a_workbook_with_its_data_on_a_later_sheet(tmp_path):
    data = [["House prices"], [], *([None, *row] for row in (NAMES, *ROWS, TOTAL))]
    path = workbook(tmp_path / "t.xlsx", About=[["Read me first"]], Empty=[], Data=data)
    assert rows_of(read_table(path)) == ROWS


def test_sheets_with_the_same_columns_need_a_choice(tmp_path):
    path = workbook(tmp_path / "t.xlsx", North=[NAMES, *ROWS[:7]], South=[NAMES, *ROWS[7:]])
    with pytest.raises(TableError, match="'North', 'South'.*--sheet"):
        read_table(path)
    for sheet in ("south", "2"):
        assert rows_of(read_table(path, Reading(sheet=sheet))) == ROWS[7:]


def test_a_merged_cell_counts_for_each_of_its_rows(tmp_path):
    book = openpyxl.load_workbook(workbook(tmp_path / "t.xlsx", Data=[["Prices"], NAMES, *ROWS]))
    for cells in ("A1:C1", "B3:B5"):
        book.active.merge_cells(cells)
    book.save(tmp_path / "t.xlsx")
    assert list(read_table(tmp_path / "t.xlsx")["city"].labels[:5]) == ["Alder"] * 4 + ["Birch"]


def test_a_workbooks_own_dates_and_numbers_are_never_ambiguous(tmp_path):
    rows = [["day", "x"], [datetime.date(1970, 1, 2), 1.234], [datetime.date(1970, 2, 1), "?"]]
    table = read_table(workbook(tmp_path / "t.xlsx", Data=rows))
    assert table["day"].days.tolist() == [1, 31]
    np.testing.assert_equal(table["x"].numbers, [1.234, np.nan])


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1,234.5", "12,000", "7"], [1234.5, 12000, 7]),
        (["1.234,5", "12.000", "7"], [1234.5, 12000, 7]),
        (["1 234,5", "12\u202f000", "1'000"], [1234.5, 12000, 1000]),
        (["1,23,456.5", "1,000"], [123456.5, 1000]),
        (["$1,200.50", "-$3.00", "($4.00)"], [1200.5, -3, -4]),
        (["12,5 €", "3 €"], [12.5, 3]),
        (["12.5%", "7 %"], [12.5, 7]),
        (["1e3", "\u22122", "+.5"], [1000, -2, 0.5]),
        (["1", "NA", "?", "", "n/a", "-", "#DIV/0!", "2"], [1, *[np.nan] * 6, 2]),
        (["1", "inf", "-Infinity", "1e999", "2"], [1, np.nan, np.nan, np.nan, 2]),
    ],
    ids=str,
)
def test_numbers_as_people_write_them(column, cells, numbers):
    np.testing.assert_equal(column(cells).numbers, numbers)


@pytest.mark.parametrize(
    "spelling",
    ["%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%m-%Y", "%m/%d/%y"]
    + ["%d %b %Y", "%d-%b-%y", "%B %d, %Y", "%a, %d %b %Y", "%Y-%m-%dT00:00:00Z", "%Y%m%d"],
)
def test_dates_in_their_usual_spellings(column, spelling):
    days = [19_724, 19_754, 19_777, 19_800]  # the first two could be read either way round
    dates = [datetime.date(1970, 1, 1) + datetime.timedelta(day) for day in days]
    assert column([date.strftime(spelling) for date in dates]).days.tolist() == days


@pytest.mark.parametrize(
    "spelling",
    ["%Y-%m-%d %H:%M:00", "%Y-%m-%dT%H:%M:00.0+08:00", "%Y-%m-%dT%H:%MZ", "%m/%d/%y %I:%M %p"],
)
def test_a_long_log_reads_like_a_short_one(column, spelling):
    days = 10_000 + np.arange(6000) * 7 / 1440
    start, step = datetime.datetime(1997, 5, 19), datetime.timedelta(minutes=7)
    cells = [(start + n * step).strftime(spelling) for n in range(len(days))]
    np.testing.assert_allclose(column([*cells, "NA"]).days, [*days, np.nan], rtol=0, atol=1e-6)
    with pytest.raises(TableError, match="'soon' in row 6002"):
        _ = column([*cells, "soon"]).days


def test_an_ambiguous_date_stops_until_a_flag_settles_it(column):
    cells = ["01/02/1970", "03/02/1970"]
    with pytest.raises(TableError, match="'01/02/1970' in column 'x'.*--date-order dmy"):
        _ = column(cells).days
    assert column(cells, date_order="dmy").days.tolist() == [31, 33]
    assert column(cells, date_order="mdy").days.tolist() == [1, 60]


def test_one_column_has_one_order_of_day_and_month(column):
    with pytest.raises(TableError, match="'01/25/2024' in row 4 of column 'x' is not a date"):
        _ = column(["13/01/2024", "14/01/2024", "01/25/2024"]).days


def test_a_typing_error_far_down_is_named_with_its_row(column):
    cells = [*map(str, range(500)), "1O5", "7"]
    with pytest.raises(TableError, match="'1O5' in row 502 of column 'x'.*--missing '1O5'"):
        _ = column(cells).numbers
    assert np.isnan(column(cells, missing=["1O5"]).numbers[500])


def test_a_missing_code_can_be_limited_to_one_column(column):
    cells = ["-200", "3,5", "-200,0"]
    np.testing.assert_equal(column(cells, missing=["x=-200"]).numbers, [np.nan, 3.5, np.nan])
    assert column(cells, missing=["n=-200"]).numbers.tolist() == [-200, 3.5, -200]


def test_two_currencies_in_a_column_are_refused(column):
    with pytest.raises(TableError, match="mixes the units"):
        _ = column(["$5", "€6", "$7"]).numbers


def test_spellings_of_one_label_are_merged(column):
    labels = column(["Yes", "yes", "YES ", "Yes", "No", "NA"]).labels
    assert list(labels) == ["Yes"] * 4 + ["No", "NA"]
