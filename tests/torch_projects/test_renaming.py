"""support/ depends on no name that the user's files choose."""

import ast

import pandas as pd
import pytest
from forked import script
from helpers import read_metrics
from torch_support import write_images, write_table

TABLE = "--data t.csv --target"
PROJECTS = {
    "mlp-project": "--epochs 2",
    "cnn-project --data images": "--epochs 2 --flip",
    f"mlp-project {TABLE} kind": "--epochs 2",
    f"ensemble-project {TABLE} amount": "--epochs 2 --hidden 9",
    f"regression-project {TABLE} amount": "--folds 2",
    f"classification-project {TABLE} kind": "--folds 2",
    f"regression-project {TABLE} amount --set model=linear": "--folds 2",
}


def renamed(name):
    return f"my_{name}"


def rename_everything(project):
    """Every parameter and local variable, every candidate, and every step of a pipeline."""
    trees = {path: ast.parse(path.read_bytes()) for path in project.glob("*.py")}
    nodes = [node for tree in trees.values() for node in ast.walk(tree)]
    functions = {node.name: node for node in nodes if isinstance(node, ast.FunctionDef)}
    for node in nodes:
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") in functions:
            parameters = {arg.arg for arg in functions[node.func.id].args.args}
            for keyword in (k for k in node.keywords if k.arg in parameters):
                keyword.arg = renamed(keyword.arg)
        is_step = isinstance(node, ast.Tuple) and len(node.elts) == 3
        for key in node.keys if isinstance(node, ast.Dict) else node.elts[:1] if is_step else []:
            if isinstance(key, ast.Constant) and isinstance(key.value, str):
                key.value = renamed(key.value)

    for tree in trees.values():
        classes = [node for node in tree.body if isinstance(node, ast.ClassDef)]
        for scope in [*tree.body, *(method for node in classes for method in node.body)]:
            if isinstance(scope, ast.FunctionDef | ast.If):
                rename_locals(scope)
    for path, tree in trees.items():
        path.write_text(ast.unparse(tree), encoding="utf-8")


def rename_locals(scope):
    names = [node for node in ast.walk(scope) if isinstance(node, ast.Name)]
    parameters = [node for node in ast.walk(scope) if isinstance(node, ast.arg)]
    local = {node.id for node in names if isinstance(node.ctx, ast.Store)}
    local |= {node.arg for node in parameters}
    for node in parameters:
        node.arg = renamed(node.arg)
    for node in names:
        node.id = renamed(node.id) if node.id in local else node.id


@pytest.mark.parametrize("args", PROJECTS)
def test_renaming_every_local_name_key_and_step_changes_no_answer(new, args):
    write_table("t.csv", "amount" if "amount" in args else "kind", rows=200)
    write_images("images", count=8)
    project, flags = new(*args.split()), PROJECTS[args].split()
    inputs = "../t.csv" if TABLE in args else "../images" if "images" in args else "example.csv"
    for run in ("ours", "renamed"):
        said = script(project, "train.py", *flags, "--out", run)
        assert "no effect" not in said
        script(project, "predict.py", inputs, "--run", run, "--out", f"{run}.csv")
        if run == "ours":
            rename_everything(project)
            flags += ["--model", "my_linear"] * ("linear" in args)
    code = (project / "train.py").read_text(encoding="utf-8")
    assert "my_config." in code or "main(my_run.config" in code
    assert read_metrics(project / "ours")["test"] == read_metrics(project / "renamed")["test"]
    assert pd.read_csv(project / "ours.csv").equals(pd.read_csv(project / "renamed.csv"))
    if "linear" in args:
        ours, mine = (
            pd.read_csv(project / f"{run}/coefficients.csv") for run in ("ours", "renamed")
        )
        assert ours.equals(mine)
