"""Finding a class's files in zips, and telling whose each is. Nothing is graded here."""

import random
import zipfile

import pytest
from check_support import zipped

from scaffold.errors import ScaffoldError
from scaffold.grading import handins
from scaffold.grading.students import named_by


@pytest.fixture
def unpack(tmp_path, monkeypatch):
    """Each file in a class's zip, by its name in that zip."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a/scratch").mkdir(parents=True)

    def run(content):
        (tmp_path / "class.zip").write_bytes(content)
        found = handins.find_handins([tmp_path / "class.zip"], tmp_path / "a/scratch")
        return {file.name.partition("class.zip")[2].removeprefix("/"): file for file in found}

    return run


@pytest.mark.parametrize(
    "path, student",
    [
        ("levidana_12_900_lesson.ipynb", ("levidana", "Canvas", "12")),
        ("levidana_LATE_12_900_hw_1_2_final.ipynb", ("levidana", "Canvas", "12")),
        ("王小明_7_link.html", ("王小明", "Canvas", "7")),
        ("LATE_12_900_anonymous.py", ("", "Canvas", "12")),
        ("12_900_hw_1_2_anonymous.py", ("", "Canvas", "12")),
        ("דנה לוי_31_assignsubmission_file/hw_1_2_a.py", ("דנה לוי", "Moodle", "31")),
        ("Week 3/Ann O'Neil_31_assignsubmission_file_a.py", ("Ann O'Neil", "Moodle", "31")),
        ("Bo_5_assignsubmission_onlinetext/onlinetext.html", ("Bo", "Moodle", "5")),
        ("Bo_5_assignsubmission_file/Al_6_assignsubmission_file_a.py", ("Bo", "Moodle", "5")),
        ("dana/lesson_2.ipynb", None),
    ],
)
def test_a_name_tells_whose_file_it_is(path, student):
    found = named_by(path)
    assert (found and found[:3]) == student


def test_nothing_that_a_student_calls_a_file_makes_it_another_students():
    choose = random.Random(0).choices
    pieces = ["_", "7", "42", "LATE", "link.html", "a", " ", "_assignsubmission_file", "_9_"]
    for _ in range(2000):
        name = "".join(choose(pieces, k=6)) + ".py"
        assert named_by(f"ann_LATE_12_900_{name}")[1:3] == ("Canvas", "12")
        assert named_by(f"Ann_12_assignsubmission_file/{name}")[1:3] == ("Moodle", "12")


def test_a_students_zip_is_opened_and_stays_theirs(unpack):
    own = zipped({"hw/bo_2_3_a.py": "x", "__MACOSX/hw/._a.py": "", "hw/.DS_Store": "", "hw/": ""})
    files = unpack(zipped({"ann_1_9_work.zip": own}))
    assert list(files) == ["ann_1_9_work.zip/hw/bo_2_3_a.py"]
    (file,) = files.values()
    assert file.student.id == "1" and file.path.read_text() == "x"


def test_names_that_only_look_like_canvass_share_no_page(unpack):
    def students(*names):
        return len({file.student for file in unpack(zipped(dict.fromkeys(names, ""))).values()})

    assert students("ml_101_7_ann.py", "ml_101_8_bob.py") == 2
    assert students("ann/hw_1_2_a.py", "bob/hw_1_2_a.py", "cy/lab_1_2_a.py") == 3
    assert students("ann_101_7_a.py", "ann_101_8_b.py", "bob_102_9_a.py") == 2


def test_no_name_leads_out_of_the_scratch_folder(unpack, tmp_path):
    names = ["../up.py", "../../up.py", f"{tmp_path}/abs.py", "..\\back.py", "C:/a.py:b", "a" * 300]
    files = unpack(zipped(dict.fromkeys(names, "x")))
    assert len(files) == len(names)
    written = {path for path in tmp_path.rglob("*") if path.is_file()}
    assert written == {tmp_path / "class.zip", *(file.path for file in files.values())}
    assert {file.path.parent for file in files.values()} == {tmp_path / "a/scratch"}


def test_a_bad_zip_costs_only_its_student(unpack, monkeypatch):
    monkeypatch.setattr(handins, "MAX_STUDENT_UNPACKED", 1_000_000)
    good = zipped({"a.py": "x"})
    locked = bytearray(good)
    locked[good.index(b"PK\1\2") + 8] |= 1
    half = zipped({"a.py": bytes(600_000)})
    files = unpack(
        zipped(
            {
                "good.zip": zipped({"inner.zip": good}),
                "deep.zip": zipped({"b.zip": zipped({"c.zip": good})}),
                "big.zip": zipped({"a.py": bytes(1_000_001)}),
                "halves.zip": zipped({"1.zip": half, "2.zip": half}),
                "many.zip": zipped(dict.fromkeys(map(str, range(501)), "")),
                "cut.zip": good[:-30],
                "empty.zip": zipped({}),
                "locked.zip": bytes(locked),
                "bzip.zip": zipped({"a.py": "x"}, zipfile.ZIP_BZIP2),
                "flipped.zip": zipped({"a.py": "hello"}, zipfile.ZIP_STORED).replace(b"ll", b"LL"),
            }
        )
    )
    expected = {
        "good.zip/inner.zip/a.py": "",
        "deep.zip/b.zip/c.zip": "too many zips",
        "big.zip": "limit of 500 files or 1 MB",
        "halves.zip/1.zip/a.py": "",
        "halves.zip/2.zip": "limit of 500 files or 1 MB",
        "many.zip": "limit of 500 files",
        "cut.zip": "damaged",
        "empty.zip": "empty",
        "locked.zip/a.py": "password",
        "bzip.zip/a.py": "unusual compression",
        "flipped.zip/a.py": "damaged",
    }
    assert files.keys() == expected.keys()
    for name, words in expected.items():
        assert words in files[name].problem if words else not files[name].problem


def test_a_class_over_the_limit_is_refused_before_it_is_unpacked(unpack, tmp_path):
    (file,) = unpack(zipped(dict.fromkeys(map(str, range(5001)), ""))).values()
    assert "limit of 5,000 files" in file.problem
    assert not list((tmp_path / "a/scratch").iterdir())


def test_too_many_loose_files_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(handins, "MAX_FILES", 2)
    for name in "abc":
        (tmp_path / name).touch()
    with pytest.raises(ScaffoldError, match="one class at a time"):
        handins.find_handins([tmp_path], tmp_path)
