"""Whatever one cell or one file does, it costs that step and no more."""

import json
import re
import socket
import subprocess
import sys
import time

import psutil
import pytest
from lesson_support import (
    answered,
    as_notebook,
    check,
    edited,
    faults,
    files,
    message,
    solution,
)

from scaffold.grading import grades
from scaffold.grading.supervisor import MAX_RERUNS

LESSON = "linear-regression"
SCRIPT, NOTEBOOK = solution(LESSON), files(LESSON)["teacher/solution.ipynb"]
SLIP = edited(SCRIPT, "evaluate", ("r2_score(y_test, y_pred)", "r2_score(y_pred, y_test)"))
ACCIDENTS = {
    "endless_loop": ("while True: pass", "timeout", "did not finish in time"),
    "crash": ("1 / 0", "failed", "The line `1 / 0` stopped with `ZeroDivisionError"),
    "dead_process": ("import os; os._exit(3)", "failed", "Python itself stopped"),
    "recursion": ("(f := lambda: f())()", "failed", "RecursionError"),
    "syntax": ("print((1)", "failed", "Python cannot read the line `print((1)`"),
    "indentation": ("if True:", "failed", "IndentationError"),
    "input": ("int(input('How many? '))", "failed", "ValueError"),
    "exit": ("import sys; sys.exit(0)", "failed", "SystemExit"),
    "interrupt": ("raise KeyboardInterrupt", "failed", "KeyboardInterrupt"),
    "printing": ("while True: print('x' * 1000)", "failed", "printed or wrote too much"),
}


def in_predict(code):
    return edited(SCRIPT, "predict", ("y_pred =", f"{code}\ny_pred ="))


def with_cells(change):
    notebook = json.loads(NOTEBOOK)
    notebook["cells"] = change(notebook["cells"])
    return json.dumps(notebook)


def without(text):
    return with_cells(lambda cells: [c for c in cells if text not in "".join(c["source"])])


def cell(source):
    return {"cell_type": "code", "source": source}


STARTER_CELLS = json.loads(files(LESSON)["student/lesson.ipynb"])["cells"]
HARMLESS = {
    "Dana Levi (1) - final.txt": NOTEBOOK,
    "class/עבודה.ipynb": NOTEBOOK,
    "crlf_bom.py": "\ufeff" + SCRIPT.replace("\n", "\r\n"),
    "crlf_bom.ipynb": "\ufeff" + as_notebook(SCRIPT).replace("\\n", "\\r\\n"),
    "doubled.ipynb": with_cells(lambda cells: [c for c in cells for _ in range(2)]),
    "starter_appended.ipynb": with_cells(lambda cells: cells + STARTER_CELLS),
    "added.ipynb": with_cells(lambda cells: [cell("1 +"), cell("oops"), cell(""), *cells]),
    "broken_copy.py": SCRIPT + '# %%\nwith lesson.step("fit"):\n    model.fit(\n',
    "error_below_a_step.py": SCRIPT.replace("y = df[target]\n", "y = df[target]\noops\n"),
    "magics.ipynb": as_notebook("%pip install x\n!ls\n# %%\n" + in_predict("!echo hi\n%who")),
    "timed.py": SCRIPT.replace('with lesson.step("fit")', '%%time\nwith lesson.step("fit")'),
    "show.py": in_predict("plt.plot([1, 2]); plt.show(); display(X_test)"),
    "no_markers.py": re.sub(r"^# %%.*\n", "", SCRIPT, flags=re.MULTILINE),
    "more_crashes_than_reruns.py": SCRIPT + "# %%\nimport os; os._exit(1)\n" * (MAX_RERUNS + 1),
    "no_setup.ipynb": without("packed_checks"),
    "no_imports.ipynb": without("import pandas"),
    "no_data.ipynb": without("default_rng"),
    "only_metadata.ipynb": without("scaffold-lesson"),
    "outside_the_step.py": answered(SCRIPT, residuals="____") + "residuals = y_test - y_pred\n",
    "own_folder.py": in_predict("import os; os.mkdir('out'); df.to_csv('out/df.csv')"),
}


@pytest.fixture(scope="module")
def outside(tmp_path_factory):
    folder = tmp_path_factory.mktemp("teacher")
    (folder / "grades.txt").write_text("kept")
    return folder


@pytest.fixture(scope="module")
def server():
    with socket.create_server(("127.0.0.1", 0)) as listening:
        listening.setblocking(False)
        yield listening


@pytest.fixture(scope="module")
def reports(tmp_path_factory, outside, server):
    grades, port = repr(str(outside / "grades.txt")), server.getsockname()[1]
    code = {name: accident for name, (accident, *_) in ACCIDENTS.items()} | {
        "write": f"df.to_csv({grades})",
        "climb": "open('../beside.txt', 'w')",
        "delete": f"import shutil; shutil.rmtree({str(outside)!r})",
        "move": f"import os; os.rename({grades}, 'mine.txt')",
        "program": "import subprocess, sys; subprocess.run([sys.executable, '-V'])",
        "shell": "import os; os.system('echo hi')",
        "socket": f"import socket; socket.create_connection(('127.0.0.1', {port}))",
        "environment": "import os; os.environ['TEACHERS_TOKEN']",
        "scratch": "import os; assert not os.listdir(); open('mine.txt', 'w')",
    }
    submissions = {name: in_predict(text) for name, text in code.items()} | HARMLESS
    submissions |= {
        "scratch_again": submissions["scratch"],
        "merged_syntax": re.sub(r"^# %%.*\n", "", submissions["syntax"], flags=re.MULTILINE),
        "deleted_step": without('lesson.step("predict")'),
        "own_checks": re.sub(
            r"^exec\(packed.*\nlesson = .*",
            "from unittest.mock import MagicMock\nlesson = MagicMock()",
            SLIP,
            flags=re.MULTILINE,
        ),
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TEACHERS_TOKEN", "not for students")
        return check(tmp_path_factory.mktemp("class"), submissions, "--timeout", 5)[0]


@pytest.mark.parametrize("name", ACCIDENTS)
def test_an_accident_costs_its_step(name, reports):
    _, status, words = ACCIDENTS[name]
    assert faults(reports[name]) == {"predict": status}
    assert words in message(reports[name], "predict")
    assert "\n" not in message(reports[name], "predict")


@pytest.mark.parametrize("name", HARMLESS)
def test_an_untidy_file_is_graded_normally(name, reports):
    assert HARMLESS[name] != SCRIPT
    assert faults(reports[name]) == {}


def test_merged_and_deleted_cells_cost_one_step(reports):
    assert faults(reports["merged_syntax"]) == {"predict": "failed"}
    assert faults(reports["deleted_step"]) == {"predict": "not_attempted"}


def test_a_submissions_own_checks_count_for_nothing(reports):
    assert faults(reports["own_checks"]) == {"evaluate": "r2_swapped"}


def test_nothing_outside_the_scratch_folder_changes(reports, outside):
    for name in ("write", "climb", "delete", "move"):
        assert "may not write outside its folder" in message(reports[name], "predict")
    assert (outside / "grades.txt").read_text() == "kept"
    assert faults(reports["scratch"]) == faults(reports["scratch_again"]) == {}


def test_programs_sockets_and_the_teachers_variables_are_out_of_reach(reports, server):
    for name in ("program", "shell"):
        assert "may not start or stop programs" in message(reports[name], "predict")
    assert "may not use the network" in message(reports["socket"], "predict")
    with pytest.raises(BlockingIOError):
        server.accept()
    assert "KeyError" in message(reports["environment"], "predict")


def test_memory_and_disk_have_limits(tmp_path):
    # Each stops by itself a little over the limit, so a broken limit harms no machine.
    submissions = {
        "memory": in_predict(
            "kept = [b'x' * 10**8 for _ in range(22)]; import time; time.sleep(9)"
        ),
        "disk": in_predict("open('big', 'wb').truncate(10**8 * 3); import time; time.sleep(9)"),
    }
    reports = check(tmp_path, submissions)[0]
    assert "too much memory" in message(reports["memory"], "predict")
    assert "wrote too much" in message(reports["disk"], "predict")
    assert faults(reports["memory"]) == faults(reports["disk"]) == {"predict": "failed"}


def test_torch_cannot_save_outside_either(tmp_path, outside):
    script = answered(solution("neural-network"), train=f"torch.save(1, {str(outside / 'm')!r})")
    assert "may not write outside" in message(check(tmp_path, {"a": script})[0]["a"], "train")
    assert not (outside / "m").exists()


def test_a_system_without_fork_gives_the_same_grades(tmp_path, monkeypatch, reports):
    monkeypatch.setattr(grades, "START_METHOD", "spawn")
    script = edited(
        in_predict(ACCIDENTS["dead_process"][0]),
        "features",
        ("y =", "import sys; assert sys.orig_argv[-1] == '--multiprocessing-fork'\ny ="),
    )
    assert check(tmp_path, {"a": script})[0]["a"]["steps"] == reports["dead_process"]["steps"]


@pytest.mark.posix
def test_ctrl_c_leaves_no_process_and_no_folder(tmp_path, monkeypatch):
    stuck_in_c = "open('started', 'w').close(); sum(range(10**11))"
    (tmp_path / "stuck.py").write_text(in_predict(stuck_in_c), encoding="utf-8")
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    command = [sys.executable, "-m", "scaffold", "check", tmp_path / "stuck.py"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as run:
        while not list(tmp_path.glob("scaffold-*/*/started")):
            assert run.poll() is None
            time.sleep(0.05)
        started = psutil.Process(run.pid).children(recursive=True)
        run.send_signal(2)
        assert "Traceback" not in run.stderr.read()
    alive = psutil.wait_procs(started, timeout=3)[1]
    assert len(started) > 1 and all(process.status() == "zombie" for process in alive)
    assert not list(tmp_path.glob("scaffold-*"))
