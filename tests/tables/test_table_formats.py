"""Every format reads like the plain CSV file, and what is refused gets its true cause."""

import bz2
import gzip
import io
import json
import lzma
import pickle
import random
import sys
import tarfile
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet

from scaffold.planning import plan_table
from scaffold.support.reader import formats
from scaffold.support.reader.table import Reading, TableError, read_table

NAMES = ["area", "city", "price"]
ROWS = [[50.5 + 7 * n, ["Alder", "Birch", "New Cedar"][n % 3], 1200 + n * n] for n in range(12)]
FRAME = pd.DataFrame(ROWS, columns=NAMES)
CSV = FRAME.to_csv(index=False, lineterminator="\n")


def lines(header, row):
    return header + "".join(row.format(*cells, n=n) + "\n" for n, cells in enumerate(ROWS, 1))


def zipped(files):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


def open_document(rows):
    """A cell is its value, or the XML attributes that stand for it."""

    def cell(value):
        if not isinstance(value, str):
            value = f'office:value-type="float" office:value="{value}"'
        elif "=" not in value:
            value = f'office:value-type="string" office:string-value="{value}"'
        return f"<table:table-cell {value}></table:table-cell>"

    lines = (f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    sheet = f'<table:table table:name="Data">{"".join(lines)}</table:table>'
    space = 'xmlns:{0}="urn:oasis:names:tc:opendocument:xmlns:{0}:1.0"'
    start = f"<office:spreadsheet {space.format('office')} {space.format('table')}>"
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest:manifest/>",
            "content.xml": f"{start}{sheet}</office:spreadsheet>",
        }
    )


def tarred():
    with tarfile.open(fileobj=(content := io.BytesIO()), mode="w:gz") as archive:
        archive.addfile(tarfile.TarInfo("t.csv"))
    return content.getvalue()


ARFF_HEAD = "% houses\n@RELATION h\n@attribute area real\n@attribute 'city' {a, b}\n"
ARFF_HEAD += "@attribute price numeric\n\n@DATA\n% a remark, with a comma\n"
FORMATS = {
    "gzip": gzip.compress(CSV.encode()),
    "bzip2": bz2.compress(CSV.encode()),
    "xz": lzma.compress(CSV.encode()),
    "zip made on a Mac": zipped({"t.csv": CSV, "__MACOSX/._t.csv": "x"}),
    "parquet": FRAME.to_parquet(),
    "parquet with an index": FRAME.astype({"city": "category"}).set_index("area").to_parquet(),
    "JSON lines": FRAME.to_json(orient="records", lines=True),
    "compressed JSON lines": gzip.compress(FRAME.to_json(orient="records", lines=True).encode()),
    "a JSON list": FRAME.to_json(orient="records", indent=2),
    "xls": (Path(__file__).parents[1] / "cases" / "houses.xls").read_bytes(),
    "ods": open_document([NAMES, *ROWS]),
    "ARFF": lines(ARFF_HEAD, "{}, '{}', {}"),
    "aligned": lines("  area city        price\n", '{:6} "{}" {:8}'),
    "aligned, with a tab": lines("area price\tcity\n", '{0:<7} {2}\t"{1}"'),
    "stray tabs": lines("area\tcity\tprice\n", '{}\t"{}"\t{}').replace("\t1204", "\t\t1204"),
    "savetxt": lines("# area city price\n", '{:.6e} "{}" {:.6e}'),
    "R with spaces": lines('"area" "city" "price"\n', '"{n}" {} "{}" {}'),
    "R with commas": lines('"area","city","price"\n', '"{n}",{},"{}",{}'),
    "R with commas and no quotes": lines("area,city,price\n", "{n},{},{},{}"),
    "R with tabs and no quotes": lines("area\tcity\tprice\n", "r{n}\t{}\t{}\t{}"),
    "each row in one cell": lines('"area,city,price"\n', '"{},{},{}"'),
    "rows with quotes in one cell": lines("area,city,price\n", '"{},""{}"",{}"'),
    "codes, then names": lines("area,city,price\n面積,都道府県,１５歳未満人口\n", "{},{},{}"),
    "Orange": lines("area\tcity\tprice\nc\tdiscrete\tcontinuous\n\t\tclass\n", "{}\t{}\t{}"),
    "Qualtrics": lines("area,city,price\nSize?,Where?,Cost?\n{QID1},{QID2},{QID3}\n", "{},{},{}"),
}


@pytest.fixture
def saved(tmp_path):
    """The name says nothing about the format."""

    def save(content):
        (tmp_path / "t").write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / "t"

    return save


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize("as_text", [False, True], ids=["training", "predicting"])
def test_a_format_reads_like_the_csv_file(saved, name, as_text):
    table = read_table(saved(FORMATS[name]), as_text=as_text)
    area, city, price = (table[name] for name in NAMES)
    assert [list(row) for row in zip(area.numbers, city.labels, price.numbers, strict=True)] == ROWS


def test_aligned_numbers_need_no_header(saved):
    rows = [[n / 8 - 1, 296 + n, -n] for n in range(20)]
    table = read_table(saved("".join(f"{a:8.3f} {b:6} {c:5}\n" for a, b, c in rows)))
    assert np.column_stack([c.numbers for c in table.columns.values()]).tolist() == rows


@pytest.mark.parametrize("cell", ["New York", "2024-01-31 12:00", "3 kg", "1 234", "Route 66"])
@pytest.mark.parametrize("rest", ["", "\t7", ",7"])
def test_a_space_inside_a_cell_is_no_separator(saved, cell, rest):
    header = "x" + rest.replace("7", "y")
    table = read_table(saved(f"{header}\n" + f"{cell}{rest}\n" * 9), names=["x"])
    assert list(table["x"].cells) == [cell] * 9


def test_an_old_workbook_keeps_its_dates(saved):
    assert read_table(saved(FORMATS["xls"]))["sold"].days[0] == 19_723


def test_an_ods_file_keeps_its_percents_and_merged_cells(saved):
    merged = 'office:value-type="string" office:string-value="Alder" table:number-rows-spanned="2"'
    twice = 'office:value-type="percentage" office:value="0.5" table:number-columns-repeated="2"'
    rows = [["city", "a", "b"], [merged, twice], ['table:style-name="blank"', twice]]
    table = read_table(saved(open_document(rows)))
    assert (list(table["city"].labels), list(table["b"].numbers)) == (["Alder"] * 2, [50] * 2)


def test_declared_labels_are_labels_even_as_numbers(saved):
    head = (
        "@relation r\n@attribute grade {3,7,9}\n@attribute x real\n@attribute y {10,20,50}\n@data\n"
    )
    rows = "".join(f"{(3, 7, 9)[n % 3]},{n / 3},{(10, 20, 50, 50)[n % 4]}\n" for n in range(24))
    plan = plan_table(saved(head + rows + "?,?,10\n"), {"target": "y"})
    assert (plan.task, plan.roles["grade"].name) == ("classification", "category")
    assert plan.roles["x"].detail.endswith("1 missing")


def test_json_keeps_nested_keys_gaps_and_leading_zeros(saved):
    records = [{"home": {"zip": "01234"}, "x": 1.234}, {"home": {"zip": "02138"}, "x": None}]
    table = read_table(saved("\n".join(map(json.dumps, records))))
    assert list(table["home.zip"].labels) == ["01234", "02138"]
    np.testing.assert_equal(table["x"].numbers, [1.234, np.nan])


def test_messages_without_a_header_keep_every_row_and_quote(saved):
    texts = [
        "see you at the station then",
        '"Lunch is on me',
        "call now",
        'he said "no" and 5" more',
    ]
    content = "".join(f"{'ham' if n % 3 else 'spam'}\t{text}\n" for n, text in enumerate(texts * 2))
    assert list(read_table(saved(content))["column_2"].cells) == texts * 2


REFUSED = {
    "is a tar archive": tarred(),
    "holds 'a.csv', 'b.csv'": zipped({"a.csv": CSV, "b.csv": CSV}),
    "archive inside an archive": gzip.compress(FORMATS["gzip"]),
    "damaged, cut off": FORMATS["gzip"][:-20],
    "Parquet file is damaged": FORMATS["parquet"][:-20],
    "is a Word document": zipped({"word/document.xml": ""}),
    "is a web page": FRAME.to_html(),
    "is a pickle": pickle.dumps(ROWS),
    "in Git LFS": "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n",
    "Line 2 is not complete JSON": '{"a": 1}\n{"a": \n',
    "not a list of rows": FRAME.to_json(),
    "reaches to row 1 and column 30,000,000": open_document(
        [['office:value-type="float" table:number-columns-repeated="30000000"']]
    ),
    "key in 'seen' becomes a column.*6,000 columns": "".join(
        json.dumps({"y": n, "seen": {f"k{n}": 1}}) + "\n" for n in range(6000)
    ),
    "6,001 columns": "".join(json.dumps({"y": n, f"k{n}": 1}) + "\n" for n in range(6000)),
    "6,000 rows and 4,000 columns": "".join(f'{{"k{n % 4000}": 1}}\n' for n in range(6000)),
    "6,001 rows and 4,000 columns": ",".join(f"k{n}" for n in range(4000)) + "\n" + "1,2\n" * 6000,
    "7,000 rows and 4,000 columns": "@relation r\n"
    + "@attribute a real\n" * 4000
    + "@data\n"
    + "1\n" * 7000,
    "Sparse": ARFF_HEAD + "{0 1.5, 2 7}\n",
    "row 5 has fewer cells": lines("a b c\n", "{0} {n} {2}").replace(" 4 ", "   "),
    "Row 4 has more cells.*a space": lines("area city price\n", "{} {} {}"),
    "one cell more than the header": lines("id,price\n", "{n},{2:,}"),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_refusal_names_its_true_cause(saved, cause):
    with pytest.raises(TableError, match=cause):
        read_table(saved(REFUSED[cause]))


@pytest.mark.parametrize("name", ["gzip", "zip made on a Mac"])
def test_a_file_that_unpacks_past_the_limit_is_refused(saved, monkeypatch, name):
    monkeypatch.setattr(formats, "MAX_BYTES", len(CSV) - 1)
    with pytest.raises(TableError, match="unpacks past the limit"):
        read_table(saved(FORMATS[name]))


def test_a_parquet_file_that_repeats_a_long_text_is_refused_unread(saved):
    texts = pa.DictionaryArray.from_arrays(np.zeros(300_000, "int32"), ["x" * 10_000])
    parquet.write_table(pa.table({"text": texts}), path := saved(""), store_schema=False)
    with pytest.raises(TableError, match="unpacks past the limit"):
        read_table(path)


def test_a_folder_of_parquet_parts_is_called_that(cli, tmp_path):
    FRAME.to_parquet(tmp_path / "parts", partition_cols=["city"])
    (tmp_path / "parts" / "_SUCCESS").touch()
    for template in ("regression-project", "mlp-project"):
        said = cli("new", template, "--data", tmp_path / "parts", "--target", "price", ok=False)
        assert "is a folder, and a table is one file" in said.stderr


@pytest.mark.parametrize("quote", ['"', ""])
@pytest.mark.parametrize("row_name", ["'{n}' ", ""])
def test_r_leaves_a_date_and_its_time_unquoted(saved, quote, row_name):
    text = lines("'at' 'area' 'price'\n", row_name + "2024-01-{n:02} 18:{n:02}:00 {0} {2}")
    table = read_table(saved(text.replace("'", quote)))
    assert table["at"].days[2] == pytest.approx(19_725 + 18.05 / 24, abs=1e-6)
    assert table["price"].numbers.tolist() == FRAME["price"].tolist()


@pytest.mark.parametrize("row_name", ["{n} ", ""])
def test_a_date_and_a_time_with_a_name_each_stay_apart(saved, row_name):
    table = read_table(saved(lines("day at price\n", row_name + "2024-01-{n:02} 18:30:00 {2}")))
    assert (table["day"].days[0], table["at"].hours[0]) == (19_723, 18.5)


def test_parquet_has_binary_and_nested_columns(saved):
    homes = [{"floor": n % 3, "rooms": n % 4} if n else None for n in range(len(FRAME))]
    path = saved(FRAME.assign(blob=[b"\xff\0", b"\xfe"] * 6, home=homes).to_parquet())
    roles = plan_table(path, {"target": "price"}).roles
    assert roles["blob"] == ("left out", "binary")
    assert roles["home.floor"] == ("number", "0 to 2; 1 missing")
    roles = plan_table(path, {"target": "home.floor", "drop": ["home"]}).roles
    assert roles["home"].name == "left out" and "home.rooms" not in roles


@pytest.mark.parametrize("write", [pd.DataFrame.to_parquet, pd.DataFrame.to_csv])
def test_an_index_without_a_name_is_data_unless_it_numbers_the_rows(saved, write):
    days = pd.date_range("2020-01-01", periods=len(FRAME))
    for index in (days, pd.MultiIndex.from_product([days[:6], ["a", "b"]])):
        plan = plan_table(
            saved(write(FRAME[["area", "price"]].set_axis(index))), {"target": "price"}
        )
        assert plan.split == {"split": "time", "split_column": "column_1"}
    plan = plan_table(saved(write(pd.concat([FRAME, FRAME]))), {"target": "price"})
    assert plan.roles["column_1"] == ("left out", "row index")


def test_parquet_names_its_library(saved, monkeypatch):
    assert read_table(saved(FORMATS["parquet"])).needs == ("pyarrow>=14",)
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(TableError, match="pip install pyarrow"):
        read_table(saved(FORMATS["parquet"]))


@pytest.mark.parametrize(
    ("encoding", "word"),
    [("cp1255", "מחיר"), ("cp950", "總價"), ("cp1252", "Größe"), ("gbk", "总价")],
)
@pytest.mark.parametrize("place", ["area", "Birch"], ids=["header", "cell"])
def test_an_undecodable_file_is_shown_in_likely_encodings(saved, encoding, word, place):
    path = saved(CSV.replace(place, word).encode(encoding))
    with pytest.raises(TableError, match=f"--encoding {encoding} .*{word},"):
        read_table(path)
    assert len(read_table(path, Reading(encoding=encoding))) == len(ROWS)


def test_a_damaged_file_of_any_format_is_read_or_refused_but_never_crashes(saved):
    outcomes = set()
    for seed in range(250):
        rng = random.Random(seed)
        content = bytearray(saved(rng.choice(list(FORMATS.values()))).read_bytes())
        for _ in range(rng.randint(1, 3)):
            start = rng.randrange(4, len(content))
            content[start : start + rng.randint(0, 3)] = bytes([rng.choice(b"\"'\n, \\{\0\xff")])
        try:
            outcomes.add(len(read_table(saved(bytes(content)))) > 0)
        except TableError:
            outcomes.add(False)
    assert outcomes == {True, False}
