"""No value of a left-out column is in a run folder or in any other file outside data/."""

import re
import struct
from base64 import b64decode

import numpy as np
import pandas as pd
import pytest
from table_helpers import Project, houses, save

ROWS = 60
NUMBERS = [7_654_321 + 1009 * n for n in range(ROWS - 4)] + [
    98_765_432
] * 4  # the last is warned of
BIRTHDAYS = pd.date_range("1961-03-17", periods=ROWS, freq="97D")[np.arange(ROWS) * 7 % ROWS]
PRIVATE = {
    "name": [f"Zyx{n % 20} Quorv" for n in range(ROWS)],
    "email": [f"qz{n}@private.example" for n in range(ROWS)],
    "diagnosis": np.resize(["Wuvitis", "WUVITIS", "Plorkosis"], ROWS),  # its spellings get a note
    "patient_id": np.resize([f"Pqx{n}" for n in range(12)] + ["PQX0"], ROWS),
    "salary": NUMBERS,
    "born": BIRTHDAYS.strftime("%m/%d/%y"),
    "street": np.resize([f"{n} Vexroad" for n in range(1, 30)], ROWS),  # it looks like a unit
}
PLANTED = [b"zyx", b"quorv", b"private.example", b"wuvitis", b"plorkosis", b"pqx"]
PLANTED += [text.encode() for text in PRIVATE["born"]]
PLANTED += [f"{day:%Y-%m-%d}".encode() for day in BIRTHDAYS]
PLANTED += [f"{number:{form}}".encode() for number in NUMBERS for form in ("", ",")]
PLANTED += [struct.pack(f"{order}d", number) for number in NUMBERS for order in "<>"]


def leaks(folder, planted):
    found = {}
    for path in folder.rglob("*"):
        if path.is_file() and path.relative_to(folder).parts[0] != "data":
            content = path.read_bytes()
            plots = map(b64decode, re.findall(rb'svg\+xml;base64,([^"]+)', content))
            # Base64, also of a picture inside a plot, holds any three letters by chance.
            text = re.sub(rb'base64,[^"]+', b"", content + b"".join(plots)).lower()
            if values := [value for value in planted if value.lower() in text]:
                found[path.name] = values
    return found


def private_table(tmp_path):
    table = pd.DataFrame(PRIVATE).join(houses(ROWS)).to_csv(index=False)
    return save(tmp_path / "t.csv", f"Prepared for Zyx Quorv\n\n{table}Source: Zyx Quorv\n")


@pytest.mark.parametrize("template", ["regression", "mlp", "ensemble"])
def test_columns_that_are_dropped_or_left_out_do_not_travel(tmp_path, template):
    drop = ["--drop", "name,diagnosis,salary,born,street"]
    project = Project(tmp_path / "project", template, private_table(tmp_path), "y", *drop)
    assert project.config["columns"]["email"] == "left out: ID"
    assert project.config["columns"]["patient_id"] == "left out: the group"
    project.train(*(["--model", "linear"] if template == "regression" else ["--epochs", "1"]))
    assert leaks(project.folder, [*PLANTED, b"vexroad"]) == {}
    assert "inputs.pkl" in leaks(project.folder, [b"birch"])  # a feature's labels are found


def test_nor_do_columns_that_are_left_out_later_and_used_by_add_features(tmp_path):
    project = Project(tmp_path / "project", "regression", private_table(tmp_path))
    assert "98765432 repeats in 'salary'" in project.said
    for name in ("name", "diagnosis", "salary", "born", "street"):
        role = project.config["columns"][name]
        project.edit("config.toml", f'{name} = "{role}"', f'{name} = "left out"')
    computed = 'table["letters"] = table["diagnosis"].str.len() + table["salary"] % 2'
    project.edit("features.py", "    return table\n", f"    {computed}\n    return table\n")
    assert "letters" in project.train("--model", "linear").coefficients
    assert leaks(project.folder, PLANTED) == {}
