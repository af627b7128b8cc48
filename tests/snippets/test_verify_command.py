"""`scaffold verify` on a user's own blocks, projects and lessons."""

import json
import re

import pytest
from helpers import ROOT, make_tree, python

from scaffold.catalog import Catalog
from scaffold.verify.cases import Planner


def block(code, header=""):
    return f'{{#\ndescription = "Mine"\n{header}\n#}}\n{code}\n'


def own(tmp_path, **blocks):
    files = {f"blocks/{name}.py.jinja": text for name, text in blocks.items()}
    return make_tree(tmp_path / "own", files)


def statuses(result):
    rows = re.findall(r"(?m)^ +(passed|unchecked|failed)  (\S+)", result.stdout)
    return {name: status for status, name in rows}


def test_a_check_runs_each_choice_in_its_context_and_reports(cli, tmp_path):
    header = """
        fields.power = ["2", "3"]
        options.loud = false
        [check]
        context = ["base"]
        setup = "x += 1"
        test = '''\nassert y == 3 ** int(check.fields["power"]) and check.output == f"{y}\\n"
check.report(y=y)\ncheck.run("base")\nassert x == 2'''
    """
    base = block("x = start\nprint('noise')", '[check]\nsetup = "start = 2"')
    folder = own(tmp_path, base=base, power=block("y = x ** {{ power }}\nprint(y)", header))
    result = cli("--templates", folder, "verify", "power")
    assert re.search(r"passed  power +3 runs  y 9\n", result.stdout)


def test_each_kind_of_failure_is_named_and_the_rest_still_run(cli, tmp_path):
    warn = "import warnings\nwarnings.warn('this is deprecated', {})"
    blocks = {
        "choice": block("x = 1 / {{ n }}", 'fields.n = ["1", "0"]'),
        "wrong": block("x = 1", '[check]\ntest = "assert x == 2"'),
        "old": block(warn.format("DeprecationWarning")),
        "older": block(warn.format("FutureWarning")),
        "oldest": block(warn.format("UserWarning")),
        "exits": block("raise SystemExit(0)"),
        "crashes": block("import os\nos._exit(0)"),
        "hangs": block("while True:\n    pass"),
        "broken": block("x = ("),
        "noisy": block("import os\nos.write(1, b'{}\\n')\nleak = os.environ['LEAK'] = '1'"),
        "clean": block("import os", "[check]\ntest = \"assert 'LEAK' not in os.environ\""),
    }
    flags = ["--templates", own(tmp_path, **blocks), "verify", "--timeout", 3]
    result = cli(*flags, *blocks, ok=False)
    fine = {"noisy": "unchecked", "clean": "passed"}
    assert statuses(result) == dict.fromkeys(blocks, "failed") | fine
    for words in [
        "With n=0: ZeroDivisionError: division by zero\n  in choice: x = 1 / 0",
        "in the test of wrong: assert x == 2",
        "DeprecationWarning: this is deprecated",
        "Python stopped with status 0",
        "still running after 3 seconds",
        "broken.py.jinja, line 5",
    ]:
        assert words in result.stdout
    assert "9 of 11 failed" in result.stderr


def test_a_check_that_lacks_its_library_says_so_and_does_not_fail(cli, tmp_path):
    header = """[check]\nsetup = 'check.require("json", "not_here")'\ntest = 'assert False'"""
    result = cli(
        "--templates", own(tmp_path, mine=block("import not_here", header)), "verify", "mine"
    )
    assert statuses(result) == {"mine": "unchecked"}
    assert re.search("it needs not_here. Install it with: .*pip install.* not_here", result.stdout)


def test_a_warning_between_two_libraries_is_not_the_snippets_fault(cli, tmp_path, monkeypatch):
    library = (  # what an older matplotlib hears from pyparsing as it is imported
        "import warnings\nclass Old(UserWarning, DeprecationWarning): ...\n"
        "warnings.warn('oneOf is deprecated', Old)"
    )
    monkeypatch.setenv("PYTHONPATH", str(make_tree(tmp_path / "site", {"library.py": library})))
    folder = own(tmp_path, mine=block("import library", '[check]\ntest = "assert library.Old"'))
    assert statuses(cli("--templates", folder, "verify", "mine")) == {"mine": "passed"}


def test_a_block_without_a_check_runs_and_an_override_is_held_to_ours(cli, tmp_path, device):
    source = (ROOT / "templates/blocks/torch/torch_train.py.jinja").read_text(encoding="utf-8")
    bare = re.sub(r"(?s)\[check\].*?#\}", "#}", source)
    folder = own(
        tmp_path,
        torch_train=bare.replace("optimizer.zero_grad()", ""),
        torch_loss=block("criterion = nn.CrossEntropyLoss(label_smoothing=0.1)"),
        rmsprop=block("optimizer = optim.RMSprop(model.parameters(), lr=learning_rate)"),
        score=block("print(model.score(X_test, y_test), y_pred)"),
    )
    names = ["torch_train", "torch_loss", "rmsprop", "score"]
    result = cli("--templates", folder, "verify", *names, "--device", device, ok=False)
    expected = ["failed", "passed", "unchecked", "unchecked"]
    assert statuses(result) == dict(zip(names, expected, strict=True))
    assert "assert accuracy >= 0.95" in result.stdout


def test_an_override_is_the_context_of_other_checks(tmp_path):
    folder = own(tmp_path, torch_loss=block("criterion = mine()"))
    case = Planner(Catalog(folder)).cases("torch_adam")[0]
    assert "criterion = mine()" in [step.code for step in case.steps]


@pytest.mark.parametrize(
    ("header", "words"),
    [
        ("check = 3", "line 3: write [check]"),
        ('[check]\ntests = "x"', "line 4: [check] has no key 'tests'. Did you mean 'test'?"),
        ('[check]\ncontext = "torch_data"', "line 4: write a list"),
        ('[check]\ncontext = ["torch_dat"]', "line 4: There is no block named 'torch_dat'. Did"),
        ('[check]\ncontext = ["mine"]', "line 4: this context is a circle: mine > mine"),
        ('[check]\n\ntest = "assert ("', "line 5: test must be Python"),
        ("[check]\nsetup = 3", "line 4: setup must be Python"),
        ("[check]\ntest = 'check.run(\"nothing\")'", "line 4: There is no block named"),
        ("[check]\ntest = 'check.run(name)'", "line 4: check.run takes names in quotes"),
    ],
)
def test_a_mistake_in_a_check_is_reported_with_its_line(header, words, cli, tmp_path):
    folder = own(tmp_path, mine=block("x = 1", header))
    assert words in cli("--templates", folder, "verify", "mine", ok=False).stdout


def train(test, baseline):
    metrics = json.dumps({"test": test, "baseline": baseline})
    return f"open('metrics.json', 'w').write({metrics!r})\n"


def test_projects_are_judged_by_whatever_they_have(cli, tmp_path):
    flags = (
        "import sys, os\nassert sys.argv[1::2] == ['--out', '--device'] and sys.argv[4] == 'cpu'\n"
        "os.makedirs(sys.argv[2])\nos.chdir(sys.argv[2])\n"
    )
    projects = {
        "flags": ("passed", {"train.py": flags + train({"accuracy": 0.9}, {"accuracy": 0.5})}),
        "less-error": ("passed", {"train.py": train({"rmse": 1}, {"rmse": 2})}),
        "more-error": ("failed", {"train.py": train({"rmse": 3}, {"rmse": 2})}),
        "a-tie": ("failed", {"train.py": train({"r2": 0}, {"r2": 0})}),
        "diverged": ("failed", {"train.py": train({"r2": float("nan")}, {"r2": 0})}),
        "garbled": ("failed", {"train.py": "open('metrics.json', 'w').write('{')"}),
        "crash": ("failed", {"train.py": "raise ImportError(\"No module named 'sklearn'\")"}),
        "plain": ("unchecked", {"train.py": "import sys\nassert not sys.argv[1:]"}),
        "green": ("passed", {"tests/test_it.py": "def test_it():\n    assert 1"}),
        "red": ("failed", {"train.py": "", "test_it.py": "def test_it():\n    assert 0"}),
        "prose": ("unchecked", {"README.md": "Nothing to run."}),
    }
    for name, (_, files) in projects.items():
        manifest = 'description = "Mine"\ndependencies = ["torch>=2.6"]'
        make_tree(tmp_path / "own/projects" / name, files | {"template.toml": manifest})
    result = cli("--templates", "own", "verify", *projects, "--device", "cpu", ok=False)
    assert statuses(result) == {name: status for name, (status, _) in projects.items()}
    assert "accuracy 0.9, baseline 0.5" in result.stdout
    assert re.search("pip install.* scikit-learn", result.stdout)
    assert [path.name for path in tmp_path.iterdir()] == ["own"]


def test_a_built_in_project_and_lesson_pass(cli):
    result = cli("verify", "regression-project", "linear-regression")
    assert statuses(result) == {"regression-project": "passed", "linear-regression": "passed"}
    assert re.search(r"r2 0\.\d+, baseline", result.stdout)


def test_a_lesson_fails_when_an_overridden_block_spoils_its_solution(cli, tmp_path):
    header = 'fields = { model = "model", X = "X_test" }'
    folder = own(
        tmp_path, sklearn_predict=block("y_pred = 0 * {{ model }}.predict({{ X }})", header)
    )
    result = cli("--templates", folder.name, "verify", "linear-regression", ok=False)
    assert "of the solution: failed" in result.stdout


def test_with_no_names_everything_runs(cli, tmp_path, monkeypatch):
    asked = []
    monkeypatch.setattr("scaffold.verify.schedule.verify", lambda _, e, __: asked.extend(e) or [])
    cli("--templates", own(tmp_path, mine=block("x = 1")), "verify")
    assert {entry.name for entry in asked} == {"mine", *(e.name for e in Catalog().entries())}


def test_an_unknown_name_gets_a_suggestion(cli):
    assert "Did you mean 'torch_train'?" in cli("verify", "torch_trian", ok=False).stderr


def test_an_absent_device_is_an_error(cli, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "-1")
    result = cli("verify", "torch_train", "--device", "cuda", ok=False)
    assert "no cuda device" in result.stderr and not statuses(result)


def test_missing_torch_gives_the_install_command(tmp_path, monkeypatch):
    make_tree(tmp_path, {"torch.py": "raise ModuleNotFoundError(\"No module named 'torch'\")"})
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    done = python("-m", "scaffold", "verify", "torch_train", ok=False)
    assert re.search("pip install.* torch", done.stdout) and "Traceback" not in done.stderr
