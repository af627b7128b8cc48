"""A trained model inside a program: load(), threads, other projects, and an HTTP endpoint."""

import json
import re
import socket
import subprocess
import sys
import time
from importlib.metadata import version
from pathlib import Path
from urllib.error import HTTPError, URLError
from urllib.request import ProxyHandler, Request, build_opener

import pandas as pd
import pytest
from forked import script
from helpers import make_tree, python, read_metrics
from torch_support import edit, newest_run, rows_of, write_images, write_table

TABLE = ("--data", "t.csv", "--target", "amount")
QUICK = {"mlp-project": ("--epochs", 2), "regression-project": ("--model", "linear", "--folds", 2)}


@pytest.fixture(params=QUICK)
def project(request, new):
    write_table("t.csv", "amount", rows=200)
    return new(request.param, *TABLE)


def train(project, *flags):
    return script(project, "train.py", *QUICK[project.name], *flags)


def program(project, code):
    return script(make_tree(project, {"program.py": code}), "program.py")


THREADS = """
from concurrent.futures import ThreadPoolExecutor
import pandas as pd
from predict import load, predict
rows = pd.read_csv("../t.csv").dropna().head(4)
runs = ["a", "b"]
models = [load(run) for run in runs]
right = [list(model.predict(rows)["prediction"]) for model in models]
assert right[0] != right[1]

def ask(turn):
    which = turn % 2
    answers = predict(rows, runs[which]) if turn % 15 == 0 else models[which].predict(rows)
    return list(answers["prediction"]) == right[which]

with ThreadPoolExecutor(4) as pool:
    print(sum(pool.map(ask, range(300))))
"""


def test_two_runs_answer_from_four_threads_each_with_its_own_code(project):
    edit(project / "features.py", "return table", 'return table.assign(size=table["size"] ** 2)')
    train(project, "--out", "runs/a")
    edit(project / "features.py", "** 2", "** 0.5")
    train(project, "--out", "runs/b")
    assert program(project, THREADS) == "300\n"


MANNERS = """
import shutil, sys, types, warnings
import pandas as pd
import pytest
mine = {name: types.ModuleType(name) for name in ("features", "model", "models", "data")}
sys.modules.update(mine)
from predict import load
path, modules = list(sys.path), dict(sys.modules)
model = load()
assert sys.path == path and all(sys.modules[name] is modules[name] for name in modules)
files = [str(vars(module).get("__file__")) for module in list(sys.modules.values())]
assert not [file for file in files if "runs" in file.split("/")]

shutil.rmtree("runs")  # it has been read once
rows = pd.DataFrame({"size": [50.0], "age": [3], "city": ["Elm"]})
before = rows.copy()
with pytest.warns(UserWarning, match="city=Elm"):
    assert list(model.predict(rows)) == ["size", "age", "city", "prediction"]
assert rows.equals(before)
for bad in (rows[["size"]], rows.assign(size="large"), rows[:0], "nowhere.csv", [1, 2], None):
    with pytest.raises(ValueError):
        model.predict(bad)
with pytest.raises(ValueError, match="has finished"):
    load()
"""


def test_a_loaded_model_leaves_its_caller_alone_and_prints_nothing(project):
    train(project)
    assert program(project, MANNERS) == ""


MEMORY = """
import gc, tracemalloc, warnings
import pandas as pd
from predict import load
warnings.showwarning = lambda *_: None
model, sizes = load(), []
tracemalloc.start()
for turn in range(3):
    for number in range(100):  # each row gets a warning of its own
        city = f"Elm {turn} {number}" * 20
        model.predict(pd.DataFrame({"size": [50.0], "age": [3], "city": [city]}))
    gc.collect()
    sizes.append(tracemalloc.get_traced_memory()[0])
print(sizes[2] - sizes[1])
"""


def test_a_loaded_model_remembers_nothing_of_its_calls(new):
    write_table("t.csv", "amount", rows=200)
    train(project := new("regression-project", *TABLE))
    assert int(program(project, MEMORY)) < 20_000


TWO_PROJECTS = """
import importlib.util, sys
models = []
for project in sys.argv[1:]:
    sys.path.insert(0, project)
    spec = importlib.util.spec_from_file_location("predict", f"{project}/predict.py")
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    models.append(module.load())
for project, model in zip(sys.argv[1:], models):
    print(model.predict(f"{project}/example.csv")["prediction"].tolist()[0])
print("matplotlib" in sys.modules)
"""


def test_projects_of_different_kinds_share_a_process(new, cli):
    write_table("t.csv", "amount", rows=200)
    train(new("regression-project", *TABLE))
    make_tree("regression-project", {"example.csv": "size,age,city\n100,30,Birch\n"})
    train(new("mlp-project"), "--epochs", 5)
    script(new("classification-project"), "train.py", "--model", "linear")
    projects = ["mlp-project", "regression-project", "classification-project"]
    digit, amount, diagnosis, draws = python("-c", TWO_PROJECTS, *projects).stdout.split()
    assert (digit, diagnosis, draws) == ("0", "malignant", "False")
    assert float(amount) == pytest.approx(320_000, rel=0.1)


def test_an_edit_to_predict_counts_for_old_runs_until_support_changes(project):
    train(project)
    edit(project / "predict.py", "with_answers(rows,", "with_answers(rows[[]].assign(mine=7),")
    script(project, "predict.py", "../t.csv", "--out", "a.csv")
    assert list(rows_of(project / "a.csv")[0]) == ["mine", "prediction"]
    edit(project / "support/tables/features.py", "def typed(", "def renamed(")
    assert "uses its own predict.py" in script(project, "predict.py", "../t.csv", "--out", "b.csv")
    assert "mine" not in rows_of(project / "b.csv")[0]


def test_a_submission_has_the_competitions_names(project):
    train(project)
    flags = ("--keep", "city", "--name", "amount", "--out", "s.csv")
    script(project, "predict.py", "../t.csv", *flags)
    script(project, "predict.py", "../t.csv", "--name", "amount", "--out", "all.csv")
    submission, everything = pd.read_csv(project / "s.csv"), pd.read_csv(project / "all.csv")
    assert list(everything) == ["size", "age", "city", "input_amount", "amount"]
    assert submission.equals(everything[["city", "amount"]])
    assert not everything["amount"].equals(everything["input_amount"])


def test_help_needs_no_run(project):
    assert "--name COLUMN" in script(project, "predict.py", "--help")
    train(project)
    assert "--encoding" in script(project, "predict.py", "--help")


def test_a_note_and_a_mark_tell_runs_apart(project):
    train(project, "--note", "=first, <b>")
    assert "=first, &lt;b&gt;" in (newest_run(project) / "report.html").read_text(encoding="utf-8")
    edit(project / "features.py", "    return table", "    # A comment.\n    return table")
    train(project, "--seed", 1)
    edit(project / "features.py", "StandardScaler()", "StandardScaler(with_mean=False)")
    train(project)
    edit(project / "config.toml", 'age = "number"', 'age = "left out"')
    train(project)
    rows = rows_of(project / "runs/summary.csv")
    assert [row["note"] for row in rows] == ["'=first, <b>", "", "", ""]
    first, commented, edited, narrower = (row["code"] for row in rows)
    assert first == commented and len({first, edited, narrower}) == 3
    versions = json.loads((newest_run(project) / "versions.json").read_bytes())
    assert versions["scikit-learn"] == version("scikit-learn")
    assert versions["python"] == sys.version.split()[0]
    assert read_metrics(newest_run(project))["test"]


@pytest.fixture
def serve():
    """Follows a project's README, and returns a function that posts to the endpoint."""
    servers = []

    def start(project):
        readme = (project / "README.md").read_text(encoding="utf-8")
        name, command, code = re.findall(
            r"save this as `(\S+)`.*?run `(.*?)`:\n\n```python\n(.*?)```", readme, re.DOTALL
        )[0]
        make_tree(project, {name: code})
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
        words = [sys.executable, "-m", *command.split(), "--port", str(port)]
        servers.append(server := subprocess.Popen(words, cwd=project))

        def post(body, kind="application/json"):
            request = Request(f"http://127.0.0.1:{port}/predict", body, {"Content-Type": kind})
            while server.poll() is None:
                try:
                    with build_opener(ProxyHandler({})).open(request, timeout=60) as response:
                        return response.status, json.load(response)
                except HTTPError as error:
                    return error.code, json.load(error)
                except URLError:
                    time.sleep(0.1)  # it is still starting
            pytest.fail("The server ended.")

        return post

    yield start
    for server in servers:
        server.kill()
        server.wait()


def test_the_readmes_endpoint_answers_rows_and_survives_bad_ones(project, serve):
    train(project)
    post = serve(project)
    status, reply = post(b'[{"size": 50}]')
    assert status == 400 and "no column 'age'" in reply["error"]
    make_tree(project, {"new.csv": "size,age,city\n50,3,Ash\n150,,Cedar\n"})
    script(project, "predict.py", "new.csv")
    right = pd.read_csv(project / "new_predictions.csv")
    status, reply = post(right.iloc[:, :3].to_json(orient="records").encode())
    assert (status, reply["predictions"]) == (200, pytest.approx(list(right["prediction"])))


def test_the_readmes_endpoint_answers_an_image(new, serve):
    project = new("cnn-project", "--data", write_images("images"))
    script(project, "train.py", "--epochs", 20)
    post = serve(project)
    assert post(b"no image", "image/png")[0] == 400
    assert post(Path("images/left/0.png").read_bytes(), "image/png") == (
        200,
        {"predictions": ["left"]},
    )
