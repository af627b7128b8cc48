"""Every variant of the torch projects as it is rendered."""

import ast
import re
import sys
import tomllib
from pathlib import Path

import pytest
from helpers import ROOT, assert_clean_code, assert_declared_imports, read_tree
from torch_support import write_images, write_table

VARIANTS = {
    "mlp-digits": "mlp-project",
    "mlp-table": "mlp-project --data table.csv --target amount",
    "ensemble": "ensemble-project --data table.csv --target amount",
    "mlp-images": "mlp-project --data images",
    "cnn-digits": "cnn-project",
    "cnn-mnist": "cnn-project --data mnist",
    "photos": "photo-project --data images",
}
PACKAGES = {
    "sklearn": "scikit-learn",
    "PIL": "pillow",
    "python_calamine": "python-calamine",
    "pillow_heif": "pillow-heif",
    "huggingface_hub": "huggingface-hub",
}


@pytest.fixture(params=VARIANTS)
def project(request, new):
    write_table("table.csv", "amount")
    write_images("images", count=3)
    return new(*VARIANTS[request.param].split())


def test_it_passes_ruff_and_mypy(project):
    assert_clean_code(project)


def imports_of(folder):
    imported = set()
    for path in folder.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                imported |= {alias.name.split(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                imported.add(node.module.split(".")[0])
    return imported


def test_it_declares_exactly_what_it_imports(project):
    imported = imports_of(project)
    imported -= {*sys.stdlib_module_names, *(path.stem for path in project.iterdir())}
    imported -= {"pyarrow"}  # declared only for a Parquet file
    declared = tomllib.loads((project / "pyproject.toml").read_text())["project"]["dependencies"]
    assert {PACKAGES.get(name, name) for name in imported} == {
        re.match(r"[\w-]+", line)[0] for line in declared
    }


def test_the_default_project_matches_its_snapshot(new, snapshot):
    snapshot.snapshot_dir = ROOT / "tests/snapshots"
    tree = {name: text.decode() for name, text in read_tree(new()).items()}
    flat = {name: text for name, text in tree.items() if "/" not in name and name[0] != "."}
    del flat["config.schema.json"], flat["example.csv"]
    flat["pyproject.toml"] = flat["pyproject.toml"].partition("[tool.scaffold]")[0]
    snapshot.assert_match_dir(flat, "mlp-project")


def test_the_top_is_short_and_support_stands_alone(project):
    top = {path.stem for path in project.glob("*.py")}
    assert {"data", "model", "task", "train", "predict"} <= top and len(top) <= 7
    assert not imports_of(project / "support") & top
    for path in project.rglob("*.py"):
        assert not re.search(r"torch(\.\w+)*\._[a-z]|import gc", path.read_text("utf-8")), path


def test_the_top_level_uses_only_the_declared_interface(project):
    assert_declared_imports(project)


def test_a_project_holds_only_the_packages_that_it_needs(cli):
    def packages(template):
        cli("new", template)
        return {path.name for path in Path(template, "support").iterdir() if path.is_dir()}

    assert packages("mlp-project") == {"core", "predicting", "report", "torch"}
    assert packages("regression-project") == {"core", "predicting", "report", "sklearn", "tables"}


def test_a_support_file_is_the_same_in_every_project(cli):
    write_table("t.csv", "amount")
    seen = {}
    table = "--data t.csv --target amount"
    for number, args in enumerate(
        ["cnn-project", f"mlp-project {table}", f"regression-project {table}", "regression-project"]
    ):
        template, *flags = args.split()
        cli("new", template, number, *flags)
        for name, content in read_tree(f"{number}/support").items():
            assert seen.setdefault(name, content) == content, name


def test_no_template_chooses_between_versions_of_python_code():
    for folder in ("parts", "projects"):
        for path in (ROOT / "templates" / folder).rglob("*.py.jinja"):
            assert "{%" not in path.read_text(encoding="utf-8"), path
