"""Every version runs as a student runs it: in Jupyter or as a script, alone in an empty folder."""

import itertools
import json
import os
import re

import nbformat
import pytest
from helpers import make_tree, python
from jupyter_client import AsyncKernelManager
from jupyter_core.utils import run_sync
from lesson_support import (
    LANGUAGES,
    LESSONS,
    LEVELS,
    answered,
    as_notebook,
    cases,
    check,
    edited,
    faults,
    files,
    solution,
    steps_of,
)
from nbclient import NotebookClient

ALONE = """
import sys
sys.modules["scaffold"] = None
def offline(event, arguments):
    assert event not in ("socket.connect", "socket.getaddrinfo"), "the lesson used the network"
sys.addaudithook(offline)
"""
STARTERS = [(lesson, "zh-TW", "guided") for lesson in LESSONS] + [(LESSONS[0], "he", "blank")]
# The code is the same in every language, so Jupyter gets each lesson's three files in one each.
TURNS = {lesson: (LANGUAGES * 2)[number % 3 :] for number, lesson in enumerate(LESSONS)}
FIGURES = {
    "linear-regression": ("R2: ", 0.8, 1),
    "neural-network": ("Accuracy on test set: ", 94, 100),
    "gradient-descent": ("Price of a km: ", 1.7, 2.3),
    "convolution": ("Accuracy on test set: ", 95, 100),
    "overfitting": ("RMSE on the test set: ", 0.1, 0.5),
}


def version(lesson, level):
    if level == "solution":
        return files(lesson, TURNS[lesson][2])["teacher/solution.ipynb"]
    return files(lesson, TURNS[lesson][LEVELS.index(level)], level)["student/lesson.ipynb"]


@pytest.fixture(scope="module")
def jupyter(tmp_path_factory):
    """Runs a notebook and returns its outputs. One kernel serves all, to import torch once."""
    folder, kernel = tmp_path_factory.mktemp("empty"), AsyncKernelManager()
    environment = {name: value for name, value in os.environ.items() if name != "MPLBACKEND"}
    run_sync(kernel.start_kernel)(cwd=str(folder), env=environment)

    def run(text):
        notebook = nbformat.reads(text, as_version=4)
        notebook.cells.insert(0, nbformat.from_dict(json.loads(as_notebook("%reset -f"))).cells[0])
        client = NotebookClient(notebook, km=kernel, timeout=300)
        try:
            client.execute()  # raises on any traceback
        finally:
            client.kc.stop_channels()
        for weights in folder.glob("*.pt"):  # a step that saves a network
            weights.unlink()
        assert not list(folder.iterdir())
        return [output for cell in notebook.cells for output in cell.get("outputs", [])]

    run(as_notebook(ALONE))
    yield run
    run_sync(kernel.shutdown_kernel)(now=True)


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    """What `scaffold check` says about every version's notebook."""
    kinds = itertools.product(LESSONS, [*LEVELS, "solution"])
    submissions = {f"{lesson}-{level}": version(lesson, level) for lesson, level in kinds}
    return check(tmp_path_factory.mktemp("versions"), submissions)[0]


def feedback(outputs):
    shown = [output["data"] for output in outputs if output["output_type"] == "display_data"]
    return [data["text/plain"] for data in shown if "text/html" in data]


def assert_agree(said, report):
    """The student saw each step's sentence, and then the same score."""
    *steps, summary = said
    assert [text[2:].split("\n")[0] for text in steps] == [s["message"] for s in report["steps"]]
    assert summary.count("✓") == len(steps) - len(faults(report))


@pytest.mark.parametrize("lesson", LESSONS)
def test_the_solution_passes_every_step(lesson, jupyter, graded):
    outputs = jupyter(version(lesson, "solution"))
    report = graded[f"{lesson}-solution"]
    assert [step["status"] for step in report["steps"]] == ["passed"] * len(
        steps_of(solution(lesson))
    )
    assert_agree(feedback(outputs), report)
    plots = sum("image/png" in output.get("data", {}) for output in outputs)
    assert plots == solution(lesson).count("plt.show()") > 0
    assert not [output for output in outputs if output.get("name") == "stderr"]
    printed = "".join(output.get("text", "") for output in outputs)
    if lesson in FIGURES:
        label, low, high = FIGURES[lesson]
        assert low < float(re.search(f"{label}(.*)", printed)[1]) < high


@pytest.mark.parametrize(("lesson", "level"), list(itertools.product(LESSONS, LEVELS)))
def test_the_untouched_starter_passes_nothing(lesson, level, jupyter, graded):
    report = graded[f"{lesson}-{level}"]
    assert {step["status"] for step in report["steps"]} == {"not_attempted"}
    assert_agree(feedback(jupyter(version(lesson, level))), report)


def test_the_student_and_the_teacher_read_the_same_sentences(jupyter, tmp_path):
    script = edited(solution(LESSONS[0], lang="he"), "fit", ("X_train, y_train", "X, y"))
    script = edited(script, "evaluate", ("mae = ", "mae = 1 / 0 * "))
    script = answered(script, residuals="import sys; sys.exit()", interpret="best = 1")
    report = check(tmp_path, {"work.py": script})[0]["work.py"]
    failed = dict.fromkeys(("evaluate", "interpret", "residuals"), "failed")
    assert faults(report) == {"fit": "fitted_on_all", **failed}
    assert_agree(feedback(jupyter(as_notebook(script))), report)


def test_a_forgotten_zero_grad_is_one_line_and_hints_come_one_at_a_time(jupyter):
    script = edited(solution("neural-network"), "epoch", ("optimizer.zero_grad()", ""))
    script = script.partition('with lesson.step("train")')[0] + '# %%\nlesson.hint("epoch")\n' * 3
    *_, verdict, first, second, third = feedback(jupyter(as_notebook(script)))
    sentence, advice = verdict.split("\n")
    assert sentence.startswith("✗ The gradients are never cleared") and "zero_grad" in sentence
    assert advice == 'For a hint, run `lesson.hint("epoch")`.'
    assert [hint[:11] for hint in (first, second, third)] == [f"Hint {n} of 3" for n in (1, 2, 3)]
    assert "zero_grad" in third and "zero_grad" not in first + second


def test_a_model_left_off_the_device_is_named(jupyter):
    script = edited(solution("neural-network"), "network", (".to(device)", '\ndevice = "cuda"'))
    said = feedback(jupyter(as_notebook(script.partition('with lesson.step("loss")')[0])))
    assert "The model is not on the `device`" in said[0]


def test_the_checks_follow_the_device(device, jupyter):
    script = answered(solution("neural-network"), **cases("answers", "neural-network")["tutorial"])
    script = script.replace(
        "input_size = 64", f"device = torch.device({device!r}); input_size = 64"
    )
    assert feedback(jupyter(as_notebook(script)))[-1].count("✓") == len(steps_of(script))


def test_the_scripts_run_alone_under_a_windows_code_page(tmp_path):
    scripts = {f"{'-'.join(v)}.py": files(*v)["student/lesson.py"] for v in STARTERS}
    scripts["solution.py"] = solution(LESSONS[0], lang="zh-TW")
    run = f"{ALONE}\nimport runpy\nfor name in {list(scripts)}: runpy.run_path(name); print('END')"
    environment = os.environ | {"PYTHONIOENCODING": "cp1252", "PYTHONWARNINGS": "ignore"}
    done = python("-c", run, cwd=make_tree(tmp_path, scripts), env=environment)
    *starters, solved, _ = done.stdout.split("END")
    assert len(starters) == len(STARTERS) and not done.stderr
    assert all("○" in said and not set("✓✗") & set(said) for said in starters)
    assert solved.count("✓ 通過。") == len(steps_of(solution(LESSONS[0])))


WINDOWS = """
from matplotlib.backend_bases import FigureManagerBase
from matplotlib.backends.backend_template import FigureCanvasTemplate

class FigureManager(FigureManagerBase):
    @classmethod
    def start_main_loop(cls):
        print("WAITING")

    def show(self):
        pass

class FigureCanvas(FigureCanvasTemplate):
    manager_class = FigureManager

    def draw_idle(self):
        pass
"""


def test_a_script_waits_for_its_windows_only_after_all_its_feedback(tmp_path):
    make_tree(tmp_path, {"windows.py": WINDOWS, "lesson.py": solution(LESSONS[0])})
    environment = os.environ | {"MPLBACKEND": "module://windows"}
    printed = python("-X", "utf8", "lesson.py", cwd=tmp_path, env=environment).stdout
    assert printed.count("WAITING") == 1 and printed.index("WAITING") > printed.index("10 of 10")
