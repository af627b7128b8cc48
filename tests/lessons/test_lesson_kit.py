"""What an author can use: points, questions, values, editions and wrong answers."""

import pytest
from helpers import make_tree, python, read_tree
from lesson_support import answered, check, faults, message

OWN = ("--templates", "mine")
LESSON = {
    "template.toml": """
description = "Ours"
edition = 2
[steps.total]
points = 3
[steps.mean]
needs = ["total"]
[steps.side]
needs = ["mean"]
since = 2
[questions.why]
since = 2
""",
    "lesson.py.jinja": """
# %%
values = [1, 2, 9]

# %%
with lesson.step("total"):
    total = sum(values)

# %%
with lesson.step("mean"):
    mean = total / len(values)

# %%
with lesson.step("side"):
    side = "above"

# %% [question] why
""",
    "checks.py": """
from lesson_kit import check_choice, check_number, mistake

def check_total(total):
    assert total != 3, mistake("counted", count=total)
    check_number(total, 12)

def check_mean(total, mean):
    assert abs(mean - total / 3) < 0.01

def check_side(mean, side):
    check_choice(side, ["above", "below"], "above" if mean > 2 else "below")
""",
    "en.toml": """
title = "Ours"
intro = "Three steps."
steps.total = { title = "Total", text = "Add.", hints = ["Add."] }
steps.mean = { title = "Mean", text = "Divide.", hints = ["Divide."] }
steps.side = { title = "Side", text = "Compare with the median.", hints = ["Look."] }
questions.why = { text = "Why?", answer = "Nine pulls it up." }
mistakes.counted = "You counted {count} values."
""",
    "wrong_answers.toml": """
[[total]]
is = "counted"
edit = ["sum", "len"]

[[side]]
is = "wrong_choice"
code = "side = 'below'"
""",
}


@pytest.fixture
def make(cli, tmp_path):
    """Writes the lesson with one replacement, and returns what `scaffold lesson` printed."""

    def run(name="", old="", new="", *options, ok=True):
        assert old in LESSON.get(name, "")
        changed = {name: LESSON[name].replace(old, new)} if name else {}
        make_tree(tmp_path / "mine/lessons/ours", LESSON | changed)
        return cli(*OWN, "lesson", "ours", *options, ok=ok)

    return run


def made(name="teacher/solution.py"):
    return read_tree("ours")[name].decode()


def test_points_values_and_carrying_on(make, tmp_path):
    make()
    answers = {
        "counted": {"total": "total = len(values)"},
        "eleven": {"total": "total = 11.0"},
        "none": {"total": "total = print(12)"},
        "list": {"total": "total = values"},
        "skipped": {"total": "____"},
        "two_slips": {"total": "total = oops", "mean": "mean = total / 2"},
        "capitals": {"side": "side = ' Above'"},
        "no_choice": {"side": "side = 'over'"},
        "own_cell": {"mean": "count = 3"},
    }
    scripts = {name: answered(made(), **steps) for name, steps in answers.items()}
    scripts["own_cell"] = scripts["own_cell"].replace("= 3\n", "= 3\n# %%\nmean = total / count\n")
    reports = check(tmp_path / "class", scripts, before=OWN)[0]
    assert {name: (report["score"], faults(report)) for name, report in reports.items()} == {
        "counted": (2, {"total": "counted"}),
        "eleven": (2, {"total": "failed"}),
        "none": (2, {"total": "no_value"}),
        "list": (2, {"total": "not_a_number"}),
        "skipped": (2, {"total": "not_attempted"}),
        "two_slips": (1, {"total": "failed", "mean": "failed"}),
        "capitals": (5, {}),
        "no_choice": (4, {"side": "not_a_choice"}),
        "own_cell": (5, {}),
    }
    assert reports["counted"]["max_score"] == 5
    assert message(reports["counted"], "total") == "You counted 3 values."
    assert message(reports["eleven"], "total").endswith("Expected `12`, but found `11`.")
    assert "`above, below`" in message(reports["no_choice"], "side")
    assert "earlier steps were put right" in message(reports["skipped"], "mean")


def test_a_written_answer_reaches_the_teacher_and_costs_nothing(make, tmp_path):
    make()
    assert "Nine pulls" in made() and "Nine pulls" not in made("student/lesson.py")
    text = 'כי 9 "גדול" \\N \\beta'
    scripts = {"written": made().replace("\n____\n", f"\n{text}\n"), "empty": made()}
    reports = check(tmp_path / "class", scripts, before=OWN)[0]
    assert reports["written"]["answers"] == [{"id": "why", "question": "Why?", "answer": text}]
    assert reports["empty"]["answers"][0]["answer"] == "" and reports["empty"]["score"] == 5
    printed = python("-X", "utf8", "ours/teacher/solution.py").stdout
    assert "Points: 5 of 5." in printed and "`why` has no answer yet" in printed


def test_a_file_is_graded_on_the_steps_of_its_own_edition(make, tmp_path):
    make()
    first = made().replace(" edition=2", "").partition('with lesson.step("side")')[0]
    scripts = {"first": first, "third": made().replace("edition=2", "edition=3")}
    reports, result = check(tmp_path / "class", scripts, before=OWN)
    assert (reports["first"]["score"], reports["first"]["max_score"]) == (4, 4)
    assert reports["first"]["answers"] == [] and "edition 3 of ours" in result.output


@pytest.mark.parametrize(("bug", "error"), [("maen", "NameError"), ("mean[0]", "TypeError")])
def test_a_bug_in_a_check_is_shown_to_the_author_and_fails_nobody(bug, error, make, cli, tmp_path):
    make("checks.py", "abs(mean", f"abs({bug}")
    report = check(tmp_path / "class", {"work": made()}, before=OWN)[0]["work"]
    assert faults(report) == {"mean": "unchecked"} and report["score"] == report["max_score"] == 4
    own_run = python("-X", "utf8", "ours/teacher/solution.py").stdout
    for said in (cli(*OWN, "verify", "ours", ok=False).stdout, own_run):
        assert "line 9, in check_mean" in said and f"abs({bug}" in said and error in said


def test_a_value_that_the_check_cannot_read_is_no_bug(make, tmp_path):
    make()
    scripts = {"work": answered(made(), mean="mean = 'four'")}
    assert faults(check(tmp_path / "class", scripts, before=OWN)[0]["work"]) == {"mean": "failed"}


def test_verify_confirms_that_each_wrong_answer_is_named(make, cli):
    make()
    assert "wrong answers 2" in cli(*OWN, "verify", "ours").stdout
    make("checks.py", "!= 3", "!= 4", "--force")
    assert "to total is failed, not counted" in cli(*OWN, "verify", "ours", ok=False).stdout


@pytest.mark.parametrize(
    ("old", "new", "advice"),
    [("[[side]]", "[[sied]]", "'side'?"), ('"sum"', '"max"', "no 'max'"), ("is =", "as =", "is =")],
)
def test_a_slip_in_the_wrong_answers_is_explained(old, new, advice, make, cli):
    make("wrong_answers.toml", old, new)
    said = cli(*OWN, "verify", "ours", ok=False).output
    assert "wrong_answers.toml, line" in said and advice in said


@pytest.mark.parametrize(
    ("name", "old", "new", "advice"),
    [
        ("template.toml", "points = 3", "points = 0.5", "a whole number"),
        ("template.toml", "questions.why", "questions.mean", "a name that no step has"),
        ("template.toml", "edition = 2", "table = 'words'", '"classes" or "raw"'),
        ("lesson.py.jinja", "# %% [question] why", "", "ask the question once"),
        ("lesson.py.jinja", "] why", "] how", "[questions.NAME]"),
        ("en.toml", "{count}", "{total}", "It takes {count}"),
    ],
)
def test_a_slip_in_a_template_is_explained(name, old, new, advice, make):
    assert advice in make(name, old, new, ok=False).stderr


def test_a_translation_that_lacks_a_newer_shared_text_still_works(make, tmp_path):
    translation = {"lessons/ours/fr.toml": LESSON["en.toml"]}
    make_tree(tmp_path / "mine", translation)
    assert "is missing" in make("", "", "", "--lang", "fr", ok=False).stderr
    make_tree(tmp_path / "mine", {"parts/lesson/fr.toml": "feedback.passed = 'Réussi.'"})
    said = make("", "", "", "--lang", "fr").stdout
    assert "in English" in said and "feedback.carried_on" in said and "feedback.passed" not in said
