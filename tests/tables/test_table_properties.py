"""A random table, written in a random dialect, reads back equal. A failure names its seed."""

import csv
import datetime
import io
import random

import numpy as np
import openpyxl
from table_helpers import save

from scaffold.errors import ScaffoldError
from scaffold.planning import plan_table
from scaffold.support.reader.table import Reading, TableError, read_table

NAMES = ["size", "Unit Price", "a,b", "גיל", "价格", 'the "x"', "x;y", "$ paid", "<b>", "rate (%)"]
LABELS = ["red", "NA", "None", "dark, blue", 'say "hi"', "שלום", "北京", "a;b", "x|y", "it's"]
DATES = {"%Y-%m-%d": None, "%d/%m/%Y": "dmy", "%m/%d/%Y": "mdy", "%d.%m.%Y": None, "%d %b %Y": None}
EPOCH = datetime.date(1970, 1, 1)


def random_column(rng, kind, count, decimal, date_format):
    """The true values, and the cells that spell them."""
    if kind == "labels":
        values = rng.choices(rng.sample(LABELS, 3), k=count)
        return values, values
    if kind == "days":
        values = [rng.randrange(15_000, 20_000) for _ in range(count)]
        return values, [(EPOCH + datetime.timedelta(day)).strftime(date_format) for day in values]
    places, size = rng.choice([0, 1, 2, 3]), 10 ** rng.randint(1, 7)
    values = [round(rng.uniform(-size / 5, size), places) + 0 for _ in range(count)]
    grouping, unit = rng.choice(["", ","]), rng.choice(["{}", "{}", "${}", "{} €", "{}%"])
    marks = str.maketrans(",.", rng.choice([".,", " ,"]) if decimal == "comma" else ",.")
    cells = [unit.format(f"{value:{grouping}.{places}f}".translate(marks)) for value in values]
    marker = rng.choice(["", "NA", "?", "n/a", "NULL"])
    for row in rng.sample(range(count), rng.choice([0, count // 8])):
        values[row], cells[row] = np.nan, marker
    return values, cells


def random_file(rng, folder):
    """A file, what is in it as {name: (kind, values)}, and the flags that would settle it."""
    count, decimal = rng.choice([8, 30, 250]), rng.choice(["point", "comma"])
    date_format = rng.choice(list(DATES))
    kinds = ["labels", "numbers", *rng.choices(["numbers", "labels", "days"], k=rng.randint(0, 4))]
    rng.shuffle(kinds)
    names = rng.sample(NAMES, len(kinds))
    values, cells = zip(
        *(random_column(rng, kind, count, decimal, date_format) for kind in kinds), strict=True
    )
    pad, case = rng.choice(["{}", "{}", " {} "]), rng.choice([str, str.upper, str.lower])
    rows = [list(map(case, names)), *zip(*cells, strict=True)]
    left, right = [""] * rng.choice([0, 0, 1]), [""] * rng.choice([0, 0, 2])
    rows = [[*left, *map(pad.format, row), *right] for row in rows]
    for _ in range(rng.choice([0, 2])):
        rows.insert(rng.randint(1, len(rows)), rng.choice([[], [""] * len(rows[0])]))
    rows = rng.choice([[], [["Quarterly report"], []]]) + rows
    truth = dict(zip(names, zip(kinds, values, strict=True), strict=True))
    return write(rng, folder, rows), truth, Reading(decimal=decimal, date_order=DATES[date_format])


def write(rng, folder, rows):
    if rng.random() < 0.1:
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save(folder / "t.xlsx")
        return folder / "t.xlsx"
    separator, file = rng.choice(",;\t|"), io.StringIO()
    file.write(rng.choice(["", "\ufeff"]) + rng.choice(["", "", f"sep={separator}\n"]))
    quoting, end = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]), rng.choice(["\n", "\r\n"])
    csv.writer(file, delimiter=separator, quoting=quoting, lineterminator=end).writerows(rows)
    return save(folder / "t.csv", file.getvalue())


def assert_reads_back(path, truth, reading, seed):
    table = read_table(path, reading)
    assert len(table.columns) == len(truth), f"seed {seed}"
    for name, (kind, values) in truth.items():
        assert table[name].kind == {"labels": "text", "days": "date"}.get(kind, "number"), seed
        np.testing.assert_equal(list(getattr(table[name], kind)), values, f"seed {seed}")


def test_a_random_table_in_a_random_dialect_reads_back_equal(tmp_path):
    seeds, asked = range(300), 0
    for seed in seeds:
        path, truth, flags = random_file(random.Random(seed), tmp_path)
        try:
            assert_reads_back(path, truth, Reading(), seed)
        except TableError as error:
            assert "can be read in two ways" in str(error), f"seed {seed}"
            assert_reads_back(path, truth, flags, seed)
            asked += 1
    assert asked < len(seeds) / 10


def test_a_damaged_file_is_read_or_refused_but_never_crashes(tmp_path):
    outcomes = set()
    for seed in range(300):
        rng = random.Random(seed)
        path, truth, _ = random_file(rng, tmp_path)
        content = bytearray(path.read_bytes()[: rng.choice([40, 400, None])])
        for _ in range(rng.randint(1, 6)):
            start = rng.randrange(len(content) + 1)
            content[start : start + rng.randint(0, 9)] = rng.choice(
                [b'"', b"\n", b",", b"\0", b"9"]
            )
        try:
            plan_table(save(path, bytes(content)), {"target": rng.choice(list(truth))})
            outcomes.add("read")
        except ScaffoldError:
            outcomes.add("refused")
    assert outcomes == {"read", "refused"}
