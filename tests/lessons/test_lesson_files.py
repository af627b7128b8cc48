"""What `scaffold lesson` writes. Renew the snapshots with --snapshot-update."""

import ast
import base64
import itertools
import json
import re
import tomllib
import zlib

import nbformat
import pytest
from helpers import ROOT, python, read_tree
from lesson_support import LANGUAGES, LESSONS, LEVELS, files, solution, steps_of

from scaffold.lessons.rtl import right_to_left

VERSIONS = list(itertools.product(LESSONS, LANGUAGES, LEVELS))
PACKED = re.compile(r'(?<=b64decode\(")[^"]+')
NAMES = [
    "student/lesson.ipynb",
    "student/lesson.py",
    "teacher/solution.ipynb",
    "teacher/solution.py",
]


def code_of(script):
    return [line for line in PACKED.sub("", script).split("\n") if line and line[0] != "#"]


def texts_of(path):
    """Every text in a language's file, by its dotted key."""

    def walk(key, value):
        if isinstance(value, str):
            yield key, value
        else:
            for name, item in value.items() if isinstance(value, dict) else enumerate(value):
                yield from walk(f"{key}.{name}", item)

    return dict(walk("", tomllib.loads(path.read_text(encoding="utf-8"))))


def test_one_command_writes_four_files_and_loses_no_edit(cli, tmp_path):
    cli("lesson", "overfitting", "--dry-run")
    assert read_tree(tmp_path) == {}
    assert "scaffold check FOLDER" in cli("lesson", "overfitting").stdout
    assert list(read_tree(tmp_path / "overfitting")) == NAMES
    (tmp_path / "overfitting/student/lesson.py").write_text("# my edit")
    before = read_tree(tmp_path)
    assert "--force" in cli("lesson", "overfitting", ok=False).stderr
    assert read_tree(tmp_path) == before
    cli("lesson", "overfitting", "--force")
    assert (tmp_path / "overfitting/student/lesson.py.bak").read_text() == "# my edit"


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["overfiting"], "Did you mean 'overfitting'?"),
        (["overfitting", "--lang", "fr"], "Choose from: en, he, zh-TW."),
        (["overfitting", "--lang", "zh-tw"], "Did you mean 'zh-TW'?"),
        (["overfitting", "--lang", "template"], "has no text in 'template'"),
        (["linear-regression", "--target", "y"], "needs --data"),
        (["neural-network", "--data", __file__], "Leave out --data"),
        (["overfitting", "--seed", "-1"], "--seed"),
    ],
)
def test_bad_arguments_write_nothing(arguments, advice, cli, tmp_path):
    assert advice in cli("lesson", *arguments, ok=False).stderr
    assert read_tree(tmp_path) == {}


def test_making_a_lesson_imports_no_heavy_library(tmp_path):
    report = python("-X", "importtime", "-m", "scaffold", "lesson", LESSONS[0], cwd=tmp_path).stderr
    imported = set(re.findall(r"\| +(\w+)", report))
    assert "jinja2" in imported
    assert not imported & {"numpy", "pandas", "torch", "sklearn", "nbformat", "psutil"}


@pytest.mark.parametrize(("lesson", "lang", "level"), VERSIONS)
def test_the_notebook_is_valid_and_holds_the_scripts_code(lesson, lang, level):
    made = files(lesson, lang, level)
    for name in ("student/lesson", "teacher/solution"):
        notebook = json.loads(made[f"{name}.ipynb"])
        nbformat.validate(notebook)
        cells = ["".join(c["source"]) for c in notebook["cells"] if c["cell_type"] == "code"]
        assert code_of("\n".join(cells)) == code_of(made[f"{name}.py"])
        assert code_of(made[f"{name}.py"]) == code_of(files(lesson, "en", level)[f"{name}.py"])
    assert made["teacher/solution.ipynb"] == files(lesson, lang)["teacher/solution.ipynb"]


@pytest.mark.parametrize(("lesson", "lang", "level"), VERSIONS)
def test_no_solution_leaks(lesson, lang, level):
    made = files(lesson, lang, level)
    starters, answers = steps_of(made["student/lesson.py"]), steps_of(solution(lesson))
    notebook = json.loads(made["student/lesson.ipynb"])
    hidden = zlib.decompress(base64.b64decode(PACKED.search(made["student/lesson.py"])[0])).decode()
    # The watcher is the same in every lesson, and its comments quote PyTorch's calls.
    hidden = re.sub(r"(?s)MODULES\['\w+\.watcher.*?(?=\nMODULES)", "", hidden)
    shown = [made["student/lesson.py"], *("".join(cell["source"]) for cell in notebook["cells"])]
    everything = "\n".join([*shown, hidden])
    assert "def check_" in hidden and "sklearn_split" not in everything
    assert "class Lesson" in hidden and "class Grader" not in hidden
    for step, answer in answers.items():
        assert "____" in starters[step]
        assert (level == "blank") == starters[step].startswith("____  # replace this line")
        guided = steps_of(files(lesson, lang)["student/lesson.py"])[step]
        pairs = zip(answer.split("\n"), guided.split("\n"), strict=True)
        for line in (full.partition("  #")[0].strip() for full, cut in pairs if full != cut):
            if f"def {line}:" in solution(lesson):
                continue  # a call that reads as the task's own signature
            assert not re.search(rf"(?<![\w.]){re.escape(line)}", everything), line
    for sample in re.findall("a good answer:. (.*)", solution(lesson)):
        assert sample not in everything


@pytest.mark.parametrize("lesson", LESSONS)
def test_each_step_names_snippets_that_exist(lesson, cli):
    blocks = {entry["name"] for entry in json.loads(cli("list", "--json").stdout)}
    sections = solution(lesson).split("# ## Step ")[1:]
    notes = [re.search("For the teacher, the snippets.*", section) for section in sections]
    assert any(notes) and len(notes) == len(steps_of(solution(lesson)))
    for note in filter(None, notes):
        assert set(re.findall("`(.+?)`", note[0])) <= blocks


def test_another_seed_gives_other_numbers():
    def sales(seed):
        cell = re.search(r"^rng = .*?(?=^# %%)", solution(LESSONS[0], seed=seed), re.M | re.S)[0]
        namespace = {}
        exec(f"import numpy as np, pandas as pd\n{cell}", namespace)
        return list(namespace["df"]["sales"])

    assert sales(1) == sales(1) != sales(2)


@pytest.mark.parametrize("lang", LANGUAGES[1:])
def test_a_translation_has_every_text_with_the_same_formulas(lang):
    letters = {"he": "[א-ת]", "zh-TW": "[一-鿿]"}[lang]
    for english in ROOT.glob("templates/*/*/en.toml"):
        ours, theirs = texts_of(english), texts_of(english.with_name(f"{lang}.toml"))
        assert ours.keys() == theirs.keys()
        for key, text in theirs.items():
            assert re.search(letters, text), key
            for pattern in (r"\$+[^$]+\$+", r"\{\w+\}"):
                assert sorted(re.findall(pattern, text)) == sorted(re.findall(pattern, ours[key]))


def test_right_to_left_text_keeps_code_and_formulas_left_to_right():
    text = right_to_left(
        "## כותרת\n\nקראו `fit()` עם $x-1$.\n\n$$a=b$$\n\n```\nf(`x`)\n```\n\n- אחד"
    )
    formula = '<span style="display:inline-block"><span dir="ltr">&lrm;$x-1$</span></span>'
    right = '<span style="display:block;text-align:right">'
    assert text.split("\n\n") == [
        '<div dir="rtl">',
        f"## {right}כותרת</span>",
        f'{right}קראו <span dir="ltr">`fit()`</span> עם {formula}.</span>',
        *("</div>", "$$a=b$$", "```\nf(`x`)\n```", '<div dir="rtl">'),
        f"- {right}אחד</span>",
        "</div>",
    ]
    for lang in LANGUAGES:
        notebook = files(LESSONS[0], lang)["student/lesson.ipynb"]
        assert (r"<div dir=\"rtl\">" in notebook) == (lang == "he")


@pytest.mark.parametrize("lesson", LESSONS)
def test_the_solution_is_clean_code(lesson, tmp_path):
    script = PACKED.sub("", solution(lesson))
    ast.parse(script, feature_version=(3, 9))
    (tmp_path / "solution.py").write_text(script, encoding="utf-8")
    python("-m", "ruff", "check", "--no-cache", "--select", "B,F,UP,W", ".", cwd=tmp_path)
    python("-m", "ruff", "format", "--no-cache", "--diff", ".", cwd=tmp_path)


@pytest.mark.parametrize("lesson", LESSONS)
@pytest.mark.parametrize("name", ["student/lesson.py", "teacher/solution.py"])
def test_snapshot(lesson, name, snapshot):
    snapshot.snapshot_dir = ROOT / "tests/snapshots/lessons" / lesson
    snapshot.assert_match(PACKED.sub("...", files(lesson)[name]).encode(), name.partition("/")[2])
