"""lessonkit works where it lies, and as the copy in a lesson's file."""

import re

from helpers import ROOT, make_tree, python
from lesson_support import HERE, files, solution

from scaffold.lessons.packing import PACKAGE

LESSONKIT = ROOT / "scaffold/lessonkit"


def first_cell(script):
    return re.search(r"(?ms)^import base64$.*?^lesson = .*?\n", script)[0]


def test_every_module_imports_in_place_and_needs_nothing_else_of_scaffold():
    program = """
import importlib, pkgutil, sys
import scaffold.lessonkit as kit
for module in pkgutil.walk_packages(kit.__path__, "scaffold.lessonkit."):
    importlib.import_module(module.name)
print(*(name for name in sys.modules if name.startswith("scaffold.")))
"""
    imported = python("-c", program).stdout.split()
    assert len(imported) == len(list(LESSONKIT.rglob("*.py")))
    assert all(name.startswith("scaffold.lessonkit") for name in imported)


def test_a_students_file_carries_the_packages_own_files_except_the_grader(tmp_path):
    show = f"""
from pathlib import Path
for name, text in packed_checks["MODULES"].items():
    if name.startswith({PACKAGE!r}):
        Path(name).write_text(text, encoding="utf-8")
"""
    python("-c", first_cell(files("trees")["student/lesson.py"]) + show, cwd=tmp_path)
    carried = {path.read_text(encoding="utf-8") for path in tmp_path.iterdir()}
    paths = LESSONKIT.rglob("*.py")
    absent = [path.name for path in paths if path.read_text(encoding="utf-8") not in carried]
    assert sorted(absent) == ["grader.py", "unpacking.py"]


def test_running_the_first_cell_again_loads_nothing_again(tmp_path):
    cell = first_cell(solution("trees"))
    program = f"{cell}first = lesson\n{cell}print(type(first) is type(lesson))"
    make_tree(tmp_path, {"twice.py": program})
    assert python("twice.py", cwd=tmp_path).stdout.split() == ["True"]


def test_stored_and_new_lessons_take_turns_in_one_process(tmp_path):
    make_tree(tmp_path, {f"{name}.py": solution(name) for name in ("linear-regression", "trees")})
    stored = str(HERE / "format-1/overfitting-he.py")
    names = [stored, "linear-regression.py", "trees.py", stored, "linear-regression.py"]
    program = f"""
import runpy
for name in {names!r}:
    print("lesson:", name)
    runpy.run_path(name, run_name="__main__")
"""
    printed = python("-X", "utf8", "-c", program, cwd=tmp_path).stdout
    _, before, regression, trees, after, again = printed.split("lesson: ")
    assert "✓" in before and after == before and again == regression
    for output in (regression, trees):
        assert re.search(r"^(\d+) of \1 steps passed", output, re.MULTILINE)
