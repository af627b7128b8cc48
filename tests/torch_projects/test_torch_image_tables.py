"""A table beside the images keeps a patient on one side of the split, and keeps its secrets."""

import tomllib
from pathlib import Path

import numpy as np
import pytest
from forked import script
from helpers import read_metrics, read_tree
from PIL import Image
from torch_support import rows_of


def write_patients(column="patient_id", id_of="Zq{}x".format, folders=False, sets=None):
    """Six images of each of 40 patients. The label has nothing to do with the pixels."""
    rng, patients = np.random.default_rng(0), {}
    rows = [f"image,{column},doctor,label" + ",split" * bool(sets)]
    for patient in range(40):
        look, label = rng.integers(45, 210, (4, 4)), ["benign", "malignant"][patient % 2]
        for number in range(6):
            name = f"{label if folders else 'images'}/{rng.integers(10**7)}.png"
            pixels = np.kron(look + rng.integers(-45, 46, (4, 4)), np.ones((4, 4)))
            Path("scans", name).parent.mkdir(parents=True, exist_ok=True)
            Image.fromarray(pixels.astype(np.uint8)).save(Path("scans", name))
            row = f"{name},{id_of(patient)},Dr Zqname{patient % 3},{label}"
            rows.append(f"{row},{sets(patient, number)}" if sets else row)
            patients[name] = patient
    Path("scans/labels.csv").write_text("\n".join(rows))
    return patients


def group_column(project):
    return tomllib.loads(Path(project, "config.toml").read_text())["data"]["group_column"]


def patients_tested(project, patients):
    return [patients[row["image"]] for row in rows_of(project / "run/test_predictions.csv")]


@pytest.mark.parametrize("folders", [False, True])
def test_a_patient_stays_on_one_side_and_out_of_every_file(new, folders):
    patients = write_patients(folders=folders)
    Path("scans/visits.csv").write_text('a,b\n1,2\nZq7x,"Dr Zqname1,3,4\n')
    project = new("mlp-project", "--data", "scans")
    script(project, "train.py", "--epochs", 20, "--out", "run")
    tested, metrics = patients_tested(project, patients), read_metrics(project / "run")
    assert len(tested) == 48 and len(set(tested)) == 8
    assert metrics["split"] == "group" and metrics["test"]["accuracy"] < 0.7
    planted = [b"Zqname", *(f"Zq{patient}x".encode() for patient in range(10, 40)), b"Zq7x"]
    files = {name: text for name, text in read_tree(project).items() if "data/" not in name}
    assert "run/report.html" in files and ".scaffold.json" in files
    assert [name for name, text in files.items() if any(v in text for v in planted)] == []


@pytest.mark.parametrize("template", ["cnn-project", "mlp-project", "photo-project"])
def test_numeric_ids_and_the_flags_of_a_table(cli, template):
    write_patients(id_of=lambda patient: 1000 + 7 * patient)
    for name, flags, expected in [
        ("a", [], "patient_id"),
        ("b", ["--shuffle"], ""),
        ("c", ["--group", "Doctor"], "doctor"),
        ("d", ["--group", "doctor,patient_id"], ["doctor", "patient_id"]),
    ]:
        cli("new", template, name, "--data", "scans", *flags)
        assert group_column(name) == expected
        assert "config.group_column" in Path(name, "data.py").read_text()


def test_a_wrong_group_is_named(cli):
    write_patients()
    for flags, said in [
        (["--group", "patint_id"], "Did you mean 'patient_id'"),
        (["--group", "label"], "cannot name the target"),
        (["--group", "doctor", "--shuffle"], "two ways to split"),
    ]:
        assert said in cli("new", "cnn-project", "--data", "scans", *flags, ok=False).output


def test_a_patient_of_the_given_test_set_is_not_trained_on(new):
    def sets(patient, number):
        return "test" if patient < 10 and number < 2 else "dev" if patient >= 36 else "train"

    patients = write_patients("case", sets=sets)
    project = new("cnn-project", "--data", "scans", "--group", "case")
    said = script(project, "train.py", "--epochs", 1, "--out", "run")
    assert "Left out 40 train image(s)" in said and "156 train, 24 validation, 20 test" in said
    assert sorted(patients_tested(project, patients)) == sorted([*range(10)] * 2)


def test_any_id_that_repeats_is_a_group(cli):
    write_patients("lesion_id")
    cli("new", "cnn-project", "a", "--data", "scans")
    cli("new", "cnn-project", "b", "--data", "scans", "--shuffle")
    assert (group_column("a"), group_column("b")) == ("lesion_id", "")
