import json
import os
import re
import signal
import subprocess
import sys

import pytest
from helpers import ROOT, make_tree, python

SWAPPED = """\
from sklearn.linear_model import Ridge
from sklearn.metrics import r2_score
X, y = [[n % 7, n] for n in range(40)], [n * n for n in range(40)]
y_pred, y_test = Ridge().fit(X[:20], y[:20]).predict(X[20:]), y[20:]
print("score", r2_score(y_pred, y_test))
"""


def diagnose(folder, *args, ok=False, **options):
    return python("-m", "scaffold", "diagnose", *args, cwd=folder, ok=ok, **options)


def notebook(*cells):
    code = [{"cell_type": "code", "source": cell.splitlines(keepends=True)} for cell in cells]
    return json.dumps({"cells": [{"cell_type": "markdown", "source": "# Homework"}, *code]})


def test_the_manuals_example_prints_what_the_manual_shows(tmp_path):
    page = (ROOT / "docs/diagnose.md").read_text(encoding="utf-8")
    script = re.search(r"```python\n(.*?)```", page, re.DOTALL)[1]
    command, shown = re.search(r"```console\n\$ (.*?)\n(.*?)```", page, re.DOTALL).groups()
    make_tree(tmp_path, {"mine.py": script})
    assert diagnose(tmp_path, *command.split()[2:]).stdout == shown


def test_json_is_alone_on_stdout_and_a_finding_may_lie_in_an_imported_file(tmp_path):
    main = "import os, helper\nos.write(1, b'from C')"
    make_tree(tmp_path, {"עבודה/main.py": main, "עבודה/helper.py": SWAPPED})
    done = diagnose(tmp_path, "עבודה/main.py", "--json", "--lang", "he")
    (found,) = json.loads(done.stdout)
    assert "הפוכים" in found["message"] and "scaffold show sklearn_metrics" in found.pop("message")
    assert found == {"mistake": "r2_swapped", "file": os.path.join("עבודה", "helper.py"), "line": 5}
    assert "score" in done.stderr and "from C" in done.stderr


def test_a_notebook_runs_in_its_folder_and_its_crash_keeps_the_findings(tmp_path):
    cells = ["%matplotlib inline\n!pip install nothing\nopen('data.csv').close()"]
    cells += [f"%%time\n{SWAPPED}", "x = 1\nRidge().fit([[1]], [1, 2])", "print('too far')"]
    make_tree(tmp_path, {"work/a.ipynb": "\ufeff" + notebook(*cells), "work/data.csv": ""})
    done = diagnose(tmp_path, "work/a.ipynb")
    assert "a.ipynb, code cell 2, line 6: r2_swapped" in done.stdout
    assert "stopped with an error" in done.stdout and "too far" not in done.stdout
    frames = re.findall(r'File "(.*)", line (\d+)', done.stderr)
    assert frames[0] == ("<cell 3>", "2") and all("sklearn" in file for file, _ in frames[1:])


def test_a_traceback_is_the_one_that_python_prints(tmp_path):
    source = "try:\n    1 / 0\nexcept Exception as error:\n    raise KeyError('x') from error\n"
    for name, text in {"fails.py": source, "typo.py": "for x in\n"}.items():
        make_tree(tmp_path, {name: text})
        assert diagnose(tmp_path, name).stderr == python(name, cwd=tmp_path, ok=False).stderr


def test_the_file_runs_as_under_python_and_is_told_that_it_trains_nothing(tmp_path):
    source = "# coding: cp1255\nimport sys\nprint(__name__, sys.argv, input(), ascii('א'))\nexit()"
    make_tree(tmp_path, {"a.py": source.replace("\n", "\r\n").encode("cp1255")})
    done = diagnose(tmp_path, "a.py", "--", "--json", "b c", input="typed\n", ok=True)
    assert done.stdout.startswith("__main__ ['a.py', '--json', 'b c'] typed '\\u05d0'\n")
    assert "trained nothing" in done.stdout


def test_a_limit_ends_an_endless_training(tmp_path):
    loop = "while True:\n    try:\n        Ridge().fit(X, y)\n    except Exception:\n        pass"
    make_tree(tmp_path, {"a.py": SWAPPED + loop})
    done = diagnose(tmp_path, "a.py", "--steps", "5")
    assert "stopped after 5 steps" in done.stdout and "r2_swapped" in done.stdout
    assert done.stderr == ""


def test_a_run_that_dies_keeps_its_findings(tmp_path):
    make_tree(tmp_path, {"a.py": SWAPPED + "Ridge().fit(X, y)\nimport os\nos._exit(0)"})
    done = diagnose(tmp_path, "a.py")
    assert "r2_swapped" in done.stdout and "ended abruptly" in done.stdout


@pytest.mark.posix
def test_ctrl_c_keeps_the_findings(tmp_path):
    make_tree(tmp_path, {"a.py": SWAPPED + "while True:\n    print(end='', flush=True)"})
    command = [sys.executable, "-m", "scaffold", "diagnose", "a.py"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen(command, cwd=tmp_path, start_new_session=True, **pipes) as process:
        assert process.stdout.readline().startswith("score")
        os.killpg(process.pid, signal.SIGINT)
        out, err = process.communicate(timeout=300)
    assert "r2_swapped" in out and "interrupted" in out and process.returncode == 1
    assert err.endswith("KeyboardInterrupt\n") and "runner.py" not in err


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("a.ipynb", "", "not a readable notebook"),
        ("a.ipynb", '{"cells": 3}', "not a readable notebook"),
        ("a.py", "print()".encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_file_that_cannot_be_run_is_refused(cli, tmp_path, name, content, said):
    make_tree(tmp_path, {name: content})
    assert said in cli("diagnose", name, ok=False).output


def test_a_teacher_can_add_a_language(cli, tmp_path):
    text = "own/parts/watcher/fr.toml"
    make_tree(tmp_path, {"a.py": "", text: '[diagnosis]\nnothing_trained = "Rien."'})
    assert "Choose from: en, he, zh-TW" in cli("diagnose", "a.py", "--lang", "fr", ok=False).output
    assert "Rien." in cli("--templates", "own", "diagnose", "a.py", "--lang", "fr").output
    make_tree(tmp_path, {text: '[diagnosis]\nfound = "{count.__class__}"'})
    said = cli("--templates", "own", "diagnose", "a.py", "--lang", "fr", ok=False).output
    assert "fr.toml" in said and "It takes {count}" in said


def test_a_lessons_own_probes_are_not_blamed_on_its_solution(cli, tmp_path):
    cli("lesson", "linear-regression", "made")
    said = diagnose(tmp_path, "made/teacher/solution.ipynb", ok=True).stdout
    assert said.endswith("None of the mistakes that scaffold knows was found.\n")
