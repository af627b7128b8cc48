"""From a Canvas or Moodle download to the filled-in gradebook and each student's page."""

import csv
import io
import json
import random
from pathlib import Path

import pytest
from check_support import zipped
from helpers import make_tree
from lesson_support import edited, files, solution

from scaffold.errors import ScaffoldError
from scaffold.grading.gradebook import Gradebook
from scaffold.grading.grades import Grade
from scaffold.grading.handins import HandIn
from scaffold.grading.roll import Row
from scaffold.grading.students import Student
from scaffold.lessons.stamp import Stamp

SCRIPT = solution("classification")
SLIP = edited(SCRIPT, "threshold", (">=", "<"))
CANVAS = """\
Student,ID,SIS User ID,Section,Quiz (70),Lab 1 (71),Current Score
,,,,,Manual Posting,
    Points Possible,,,,5.00,20.00,(read only)
"Levi, Dana",11,007,A,4.00,,80
"Wang, 明",12,008,A,5.00,,100
"Cole, Al",13,009,A,,,
"Dunn, Bo",14,010,A,,,
"Eng, Cy",15,011,A,,,
"Fox, Di",16,012,A,,,
"""
MOODLE = (
    '\ufeffמזהה,"שם מלא","מספר זיהוי",מצב,ציון,"ציון מירבי","ניתן לשנות","עדכון אחרון",משוב\r\n'
    '"משתתף 31","דנה לוי",123,הוגש,,100.00,כן,-,\r\n'
    '"משתתף 32","Al Cole",456,הוגש,,100.00,כן,-,\r\n'
)


def table(text, **options):
    return list(csv.reader(io.StringIO(text.removeprefix("\ufeff"), newline=""), **options))


def graded(system, number, points, most=3):
    steps = [{"points": points, "max_points": most}]
    file = HandIn("a.py", Path("a.py"), Student("ann", system, number))
    return Row(file, Grade(file.path, "mean", steps, [], Stamp("mean")), counts=True)


def filled(tmp_path, text, rows, column=None):
    (tmp_path / "book.csv").write_bytes(text.encode())
    content, remarks = Gradebook(tmp_path / "book.csv", column).fill(rows)
    return content.decode(), remarks


def test_a_canvas_class_from_its_zip_to_its_gradebook_and_pages(cli, tmp_path):
    written = SLIP.replace('r"""\n____', 'r"""\n=1+1 <script>alert(1)</script>\nשורה')
    assert written != SLIP
    handed_in = {
        "levidana_11_1_lesson.py": written,
        "levidana_11_2_starter.py": files("classification")["student/lesson.py"],
        "wang明_LATE_12_3_work.zip": zipped({"hw/a.py": SCRIPT, "hw/data.csv": "a,b"}),
        "coleal_13_4_lesson.pdf": b"%PDF\xff",
        "dunnbo_14_link.html": "<a href='https://example.com'>",
        "foxdi_16_5_last_week.py": solution("overfitting"),
        "dropped_99_6_a.py": SCRIPT,
    }
    make_tree(tmp_path, {"class.zip": zipped(handed_in), "book.csv": CANVAS.encode()})
    options = ["--gradebook", "book.csv", "--out", "out.csv", "--column", "lab 1"]
    more = ["--feedback", "pages", "--csv", "all.csv", "--json"]
    result = cli("check", "class.zip", *options, *more, ok=False)

    records = json.loads(result.stdout)
    assert [r["student_id"] for r in records] == ["13", "99", "14", "16", "11", "11", "12", "12"]
    dana = records[4]
    assert dana["score"] == dana["max_score"] - 1
    expected = table(CANVAS)
    expected[3][5], expected[4][5] = f"{20 * dana['score'] / dana['max_score']:.2f}", "20.00"
    assert table(Path("out.csv").read_text(encoding="utf-8")) == expected
    assert Path("book.csv").read_bytes() == CANVAS.encode()
    for remark in (
        "2 of 6 students got",
        "foxdi (16) is left blank",
        "dropped (99) matches nobody",
    ):
        assert remark in result.stderr

    answer = dana["answers"][0]
    assert answer["answer"] == "=1+1 <script>alert(1)</script>\nשורה"
    with open("all.csv", encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 8 and rows[4][f"answer: {answer['id']}"] == "'" + answer["answer"]

    pages = {path.stem: path.read_text(encoding="utf-8") for path in Path("pages").iterdir()}
    assert len(pages) == 6 and "it is a PDF" in pages["coleal_13"]
    own = pages["levidana_11"]
    assert "wrong way round" in own and "&lt;script&gt;" in own and "<script" not in own
    assert own.index("1_lesson.py") < own.index("2_starter.py") and "wang" not in own


def test_a_moodle_worksheet_in_hebrew_and_a_spare_file_that_spoils_nothing(cli, tmp_path):
    handed_in = {
        "דנה לוי_31_assignsubmission_file/lesson.py": SCRIPT,
        "דנה לוי_31_assignsubmission_onlinetext/onlinetext.html": "<p>Done</p>",
    }
    make_tree(tmp_path, {"class.zip": zipped(handed_in), "book.csv": MOODLE.encode()})
    result = cli("check", "class.zip", "--gradebook", "book.csv", "--out", "out.csv")
    content = Path("out.csv").read_bytes().decode()
    assert table(content) == table(MOODLE.replace("הוגש,,", "הוגש,100.00,", 1))
    assert content.startswith("\ufeff")
    assert "1 handed in nothing" in result.stdout


def test_a_tie_between_lessons_is_not_guessed(cli, tmp_path):
    handed_in = {"a_11_1_a.py": SCRIPT, "b_12_2_a.py": solution("overfitting")}
    make_tree(tmp_path, {"class.zip": zipped(handed_in), "book.csv": CANVAS})
    command = ["check", "class.zip", "--gradebook", "book.csv", "--column", "Quiz", "--out"]
    assert "--lesson" in cli(*command, "out.csv", ok=False).stderr
    assert "a different file" in cli(*command, "book.csv", "--force", ok=False).stderr
    assert "b (12) keeps 5.00" in cli(*command, "out.csv", "--lesson", "classification").stdout


def test_the_separator_and_the_decimal_mark_are_the_teachers(tmp_path):
    text = "Student; ID;Section;Übung (5) \n \nPunkte;;;10,00\nAnn;1;A;2,00\nBo;2;A;EX\n"
    content, remarks = filled(tmp_path, text, [graded("Canvas", "1", 2), graded("Canvas", "2", 3)])
    assert content.splitlines() == text.replace("2,00", "6,67").splitlines()
    assert remarks[1:] == ["ann (1) had 2,00, and now has 6,67.", "ann (2) stays excused."]


def test_a_worksheet_of_one_student_who_has_a_grade(tmp_path):
    text = "Identifier,ID number,Grade,Maximum Grade,Feedback\nParticipant 7,55,30.00,30.00,1\n"
    content, _ = filled(tmp_path, text, [graded("Moodle", "7", 1)])
    assert content.endswith("7,55,10.00,30.00,1\r\n")


def test_every_other_cell_comes_back_as_it_was(tmp_path):
    choose = random.Random(0).choices
    for _ in range(100):
        odd = ["".join(choose(list(',;"\t\n\r=1 é明\u2028'), k=5)) for _ in range(3)]
        rows = [["Student", "ID", odd[0], "Lab (1)"], ["", "", "", "3"], [odd[1], "1", odd[2], ""]]
        text = io.StringIO()
        csv.writer(text).writerows(rows)
        rows[2][3] = "1.00"
        assert table(filled(tmp_path, text.getvalue(), [graded("Canvas", "1", 1)])[0]) == rows


@pytest.mark.parametrize(
    "text, column, words",
    [
        (CANVAS, None, "--column. book.csv has 'Quiz (70)', 'Lab 1 (71)'"),
        (CANVAS, "Lab", "Did you mean 'Lab 1'?"),
        (CANVAS.replace("20.00", "0.00"), "Lab 1", "gives no points"),
        (CANVAS[:-18], "Lab 1", "damaged"),
        (MOODLE, None, "No file belongs to a student"),
        (MOODLE.replace("100.00", "Pass/Fail"), None, "uses a scale"),
        ("name,grade\nAnn,\n", None, "does not start as a gradebook"),
        ("", None, "does not start as a gradebook"),
    ],
)
def test_a_gradebook_that_cannot_be_filled_says_why(tmp_path, text, column, words):
    with pytest.raises(ScaffoldError) as raised:
        filled(tmp_path, text, [graded("Canvas", "31", 1)], column)
    assert words in str(raised.value)
