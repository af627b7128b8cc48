"""A teacher's own lessons and blocks, in a --templates folder."""

import re
import shutil

import pytest
from helpers import ROOT, make_tree, read_tree
from lesson_support import answered, check, faults, steps_of

MANUAL = (ROOT / "docs/lessons.md").read_text(encoding="utf-8")
EXAMPLE = dict(re.findall(r"^`(lessons/\S+)`.*\n\n```\w+\n((?s:.*?))^```", MANUAL, re.MULTILINE))
OWN = ("--templates", "mine")


def example(folder, name="", old="", new=""):
    """The manual's lesson, with one replacement in one file."""
    path = f"lessons/mean/{name}"
    assert not name or old in EXAMPLE[path]
    return make_tree(folder, EXAMPLE | ({path: EXAMPLE[path].replace(old, new)} if name else {}))


def test_the_manuals_lesson_works(cli, tmp_path):
    example(tmp_path / "mine")
    assert "scaffold --templates mine check" in cli(*OWN, "lesson", "mean").stdout
    starter = (tmp_path / "mean/student/lesson.py").read_text(encoding="utf-8")
    assert steps_of(starter) == {"mean": "def mean(values):\n    return ____ / ____"}
    slip = answered(starter, mean="def mean(values): return sum(values)")
    reports = check(tmp_path / "mean", {"slip.py": slip}, before=OWN)[0]
    assert faults(reports["slip.py"]) == {"mean": "not_divided"}
    assert faults(reports["student/lesson.ipynb"]) == {"mean": "not_attempted"}
    assert faults(reports["teacher/solution.ipynb"]) == {}


def test_overriding_a_block_changes_the_lesson(cli, tmp_path):
    block = (ROOT / "templates/blocks/torch/torch_train.py.jinja").read_text(encoding="utf-8")
    ours = block.replace("optimizer.zero_grad()", "model.zero_grad(set_to_none=True)")
    make_tree(tmp_path, {"mine/blocks/torch_train.py.jinja": ours})
    cli(*OWN, "lesson", "neural-network", "out")
    made = {name: text.decode() for name, text in read_tree("out").items()}
    assert "model.zero_grad(set_to_none=True)" in made["teacher/solution.ipynb"]
    assert "model.____(set_to_none=True)" in made["student/lesson.ipynb"]
    cli(*OWN, "check", "out/teacher/solution.py")


def test_a_block_that_the_gaps_do_not_fit_is_hidden_whole(cli, tmp_path):
    block = '{# description = "Ours" #}\ncriterion = nn.functional.cross_entropy\n'
    make_tree(tmp_path, {"mine/blocks/torch_loss.py.jinja": block})
    cli(*OWN, "lesson", "neural-network", "out")
    starter = steps_of(read_tree("out")["student/lesson.py"].decode())
    assert starter["loss"] == "____  # replace this line with your code"


@pytest.mark.parametrize("key", ["title =", "no_penalty =", "curves ="])
def test_a_missing_translation_fails_the_build(key, cli, tmp_path):
    folder = shutil.copytree(ROOT / "templates/lessons/overfitting", tmp_path / "mine/lessons/ours")
    text = (folder / "he.toml").read_text(encoding="utf-8")
    (folder / "he.toml").write_text(text.replace(key, f"was_{key}", 1), encoding="utf-8")
    error = cli(*OWN, "lesson", "ours", "--lang", "he", ok=False).stderr
    assert re.search(rf"he\.toml, line \d+: the text \S*{key[:-2]} is missing", error)
    assert not (tmp_path / "ours").exists()


@pytest.mark.parametrize(
    ("name", "old", "new", "culprit", "advice"),
    [
        ("template.toml", "gaps", "gap", "gap =", "Did you mean 'gaps'?"),
        ("template.toml", "{sum(", "{total(", "[steps.mean]", "must quote the solution"),
        ("template.toml", "gaps =", 'needs = ["x"]\ngaps =', "[steps.mean]", "not a step before"),
        ("template.toml", "gaps = [", "gaps = ", "gaps =", "not valid TOML"),
        ("lesson.py.jinja", "{{ seed }}", "{{ sed }}", "{{ sed }}", "'sed' is undefined"),
        ("lesson.py.jinja", "{{ seed }}", "{{ seed.__class__ }}", "__class__", "is unsafe"),
        ("lesson.py.jinja", "(values):", "(values)", "def mean", "not valid Python"),
        ("lesson.py.jinja", '"mean"', '"maen"', "maen", "Make them the same"),
        ("lesson.py.jinja", "# %%\nwith", "with", "with lesson", "a cell of its own"),
        (
            "lesson.py.jinja",
            "len(values)",
            "len(values)\nanswer = 1",
            "answer",
            "a cell of its own",
        ),
        ("lesson.py.jinja", "# %%", "#", "with lesson", "a cell of its own"),
        ("checks.py", "(mean):", "(mean)", "def check_mean", "not valid Python"),
        ("checks.py", '"not_divided"', '"Divide it!"', "Divide it!", "in one word"),
        ("checks.py", "check_mean", "check_it", "check_it", "add a function check_mean"),
        ("en.toml", "hints =", "hint =", "[steps.mean]", "steps.mean.hints is missing"),
        ("en.toml", "[text]", '[feedback]\nask = "{x}"\n[text]', "ask =", "cannot hold {x}"),
    ],
)
def test_a_mistake_is_reported_with_its_file_and_line(
    name, old, new, culprit, advice, cli, tmp_path
):
    lines = (example(tmp_path / "mine", name, old, new) / "lessons/mean" / name).read_text()
    line = lines[: lines.index(culprit)].count("\n") + 1
    error = cli(*OWN, "lesson", "mean", ok=False).stderr
    assert f"{name}, line {line}: " in error and advice in error
    assert not (tmp_path / "mean").exists()


def test_an_override_of_the_code_that_runs_lessons_is_named(cli, tmp_path):
    cli("lesson", "overfitting", "class")
    make_tree(tmp_path, {"mine/parts/lesson/judge.py": ""})
    assert "judge.py would have no effect" in cli(*OWN, "lesson", "overfitting", ok=False).stderr
    assert "judge.py would have no effect" in cli(*OWN, "check", "class", ok=False).output
    assert not (tmp_path / "overfitting").exists()


def test_rendering_runs_no_code_from_a_template(cli, tmp_path):
    line = f"open({str(tmp_path / 'ran')!r}, 'w')\n"
    code = {name: line + text for name, text in EXAMPLE.items() if ".py" in name}
    make_tree(tmp_path / "mine", EXAMPLE | code)
    cli(*OWN, "lesson", "mean")
    assert line.encode() in read_tree("mean")["teacher/solution.py"]
    assert not (tmp_path / "ran").exists()


def test_a_lesson_whose_library_is_missing_costs_no_other_student(cli, tmp_path):
    example(tmp_path / "mine", "lesson.py.jinja", "import random", "import not_installed")
    make_tree(tmp_path / "mine", {k.replace("/mean/", "/fine/"): v for k, v in EXAMPLE.items()})
    cli(*OWN, "lesson", "mean", "class/a")
    cli(*OWN, "lesson", "fine", "class/b")
    reports, result = check(tmp_path / "class", {}, before=OWN)
    assert {report["lesson"] for report in reports.values()} == {"fine", None}
    assert "No module named 'not_installed'" in result.stderr and result.exit_code == 1
