"""The plain snippets, typed in VS Code."""

import subprocess

import pytest
from helpers import python
from vscode_driver import accept, code_server, editing, new_line, save, tab_through

from scaffold.catalog import Catalog
from scaffold.render import Renderer

pytestmark = pytest.mark.posix  # code-server has no build for Windows
CHAIN = "imports device hparams data mlp model loss adam train eval"


def test_the_installed_torch_chain_typed_in_vscode_trains(cli, tmp_path):
    home, file = tmp_path / "home", tmp_path / "train.py"
    cli("install", "--user-data-dir", home / "data")
    snippets = [Renderer(Catalog()).snippet(f"torch_{name}") for name in CHAIN.split()]
    with editing(file, home) as page:
        for snippet in snippets:
            accept(page, snippet.entry.name)
            tab_through(page, snippet)
            new_line(page)
        assert save(page, file) == "\n\n".join(snippet.text() for snippet in snippets)
    seeded = "import torch; torch.manual_seed(0); import train"
    assert float(python("-c", seeded, cwd=tmp_path).stdout.split("test set: ")[1]) >= 95


def test_a_snippet_from_the_extension_mirrors_what_is_chosen(cli, tmp_path):
    home, file = tmp_path / "home", tmp_path / "train.py"
    cli("export", "vsix", "--out", "snippets.vsix")
    command, environment = code_server(home)
    install = [*command, "--install-extension", tmp_path / "snippets.vsix"]
    subprocess.run(install, env=environment, check=True, timeout=120)
    with editing(file, home) as page:
        accept(page, "sklearn_tree")
        page.locator(".suggest-widget.visible .focused", has_text="Regressor").wait_for()
        page.keyboard.press("ArrowDown")
        page.keyboard.press("Enter")
        page.keyboard.press("Tab")  # keeps the model's name
        page.keyboard.type("7")
        page.keyboard.press("Tab")
        text = save(page, file)
    settings = ["--set", "estimator=DecisionTreeClassifier", "--set", "max_depth=7"]
    assert text == cli("show", "sklearn_tree", *settings).stdout.strip()
