"""What a spreadsheet adds to a table: percent formats, and a row of averages."""

import openpyxl
import pytest

from scaffold.planning import clean_table

ROWS = [[n * 37 % 101, n * 3 % 17 + 0.5] for n in range(1, 31)]


@pytest.mark.parametrize(("shown", "stored"), [("0%", 0.01), ("0.0 %", 0.01), ('0"%"', 1)])
def test_a_percent_cell_reads_as_it_is_shown(tmp_path, shown, stored):
    book = openpyxl.Workbook()
    sheet = book.create_sheet("Data & more")
    sheet.append([None, "attendance", "grade"])
    for share, grade in ROWS:
        sheet.append([None, share * stored, grade])
        sheet.cell(sheet.max_row, 2).number_format = shown
    book.save(tmp_path / "t.xlsx")
    (tmp_path / "t.csv").write_text("attendance,grade\n" + "".join(f"{a}%,{g}\n" for a, g in ROWS))
    for name in ("t.xlsx", "t.csv"):
        columns = clean_table(tmp_path / name, "grade").columns
        assert columns["attendance"] == [share for share, _ in ROWS]


@pytest.mark.parametrize("label", ["Class average", "ממוצע", "平均", "班級平均分", "Moyenne"])
def test_a_row_of_averages_is_no_data(tmp_path, label):
    means = [round(sum(column) / len(column), 2) for column in zip(*ROWS, strict=True)]
    lines = [f"{'abc'[n % 3]},{a},{g}\n" for n, (a, g) in enumerate(ROWS)]
    text = f"group,attendance,grade\n{''.join(lines)}{label},{means[0]},{means[1]}\n"
    (tmp_path / "t.csv").write_text(text, encoding="utf-8")
    assert clean_table(tmp_path / "t.csv", "grade").columns["grade"] == [g for _, g in ROWS]
