"""VS Code after `scaffold install --server`.

With SCREENSHOT=docs/images/snippet.png, the first test also renews that picture.
"""

import json
import os
import re
import sys

import nbformat
import pytest
from editor_support import ODD_NAME, THEIR_CODE, assert_trains, eventually
from helpers import ROOT, make_tree
from vscode_driver import editing, new_line, save

pytestmark = pytest.mark.posix  # code-server has no build for Windows


@pytest.fixture
def install(cli, tmp_path):
    def run():
        templates = make_tree(tmp_path / ODD_NAME, {"blocks/broken.py.jinja": "x = 1\n"})
        where = ["--editor", "code-server", "--user-data-dir", tmp_path / "home/data"]
        cli("install", *where)
        cli("--templates", templates, "install", "--server", *where)
        return tmp_path / "home"

    return run


def message(page, text):
    return page.locator(".notifications-toasts .notification-list-item", has_text=text)


def suggest(page, typed, name):
    """Type, and return the rows of the list once the block is the first of them."""
    page.keyboard.type(typed)
    page.keyboard.press("Control+Space")
    labels = page.locator(".suggest-widget.visible .label-name")
    labels.first.filter(has_text=re.compile(f"^{name}$")).wait_for()
    return labels.all_inner_texts()


def insert(page, typed, name, sign):
    """Accept a block with its defaults. `sign` is a piece of its code."""
    assert suggest(page, typed, name).count(name) == 1
    page.keyboard.press("Tab")
    page.locator(".view-line", has_text=sign).first.wait_for()
    if page.locator(".snippet-placeholder").count():
        page.keyboard.press("Shift+Escape")


def photograph(page, path):
    """The optimizer just inserted, and the loop being chosen, with its preview."""
    page.set_viewport_size({"width": 1250, "height": 1000})
    suggest(page, "torch_", "torch_train")
    page.keyboard.press("Control+Space")
    page.locator(".suggest-details", has_text="trainloader").wait_for()
    page.wait_for_timeout(1500)  # colours arrive a moment after the text
    page.locator(".suggest-details-container .monaco-sash.vertical:not(.disabled)").first.hover()
    page.mouse.down()
    page.mouse.move(1225, 600, steps=5)  # widens the preview
    page.mouse.up()
    page.wait_for_timeout(1000)
    page.screenshot(path=path, clip=page.locator(".part.editor").bounding_box() | {"height": 850})
    page.keyboard.press("Control+Backspace")


def test_blocks_typed_in_a_file_fit_and_train(install, tmp_path):
    code = THEIR_CODE.replace("  # 🎲", "")  # the browser may have no font for it
    file = make_tree(tmp_path, {"train.py": code}) / "train.py"
    with editing(file, install()) as page:
        message(page, "broken.py.jinja").wait_for()
        page.keyboard.press("Escape")
        page.keyboard.press("Control+End")
        insert(page, "optimizer", "torch_adam", "net.parameters()")
        new_line(page)
        if picture := os.environ.get("SCREENSHOT"):
            photograph(page, ROOT / picture)
        insert(page, "torch_train", "torch_train", "backward()")
        assert_trains(save(page, file), tmp_path)

        page.keyboard.press("Control+a")
        page.keyboard.insert_text(THEIR_CODE + "optimizer.zero_grad()")
        page.keyboard.press("Control+.")
        page.locator(".action-widget .focused", has_text="optimizer").wait_for()
        page.keyboard.press("Enter")
        page.locator(".view-line", has_text="net.parameters()").wait_for()


def test_blocks_typed_in_a_notebook_fit_its_cells_and_train(install, tmp_path):
    cells = [nbformat.v4.new_code_cell(THEIR_CODE), nbformat.v4.new_code_cell("")]
    cells.insert(1, nbformat.v4.new_markdown_cell("model = nn.Linear(1, 1)"))
    metadata = {"language_info": {"name": "python"}}
    file = tmp_path / "train.ipynb"
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=metadata), file)
    with editing(file, install()) as page:
        message(page, "broken.py.jinja").wait_for()
        insert(page, "torch_adam", "torch_adam", "net.parameters()")
        new_line(page)
        insert(page, "torch_train", "torch_train", "num_epochs")  # the rest is out of sight
        page.keyboard.press("Control+s")
        eventually(lambda: "backward()" in file.read_text())
    first, _, last = ("".join(cell["source"]) for cell in json.loads(file.read_text())["cells"])
    assert first == THEIR_CODE
    assert_trains(first + last, tmp_path)


def test_a_projects_plain_snippets_never_show_beside_ours(install, cli, tmp_path):
    project = make_tree(tmp_path / "project", {"train.py": THEIR_CODE})
    cli("install", "--workspace", project)
    with editing(project / "train.py", install()) as page:
        message(page, "broken.py.jinja").wait_for()
        page.keyboard.press("Control+End")
        assert suggest(page, "torch_adam", "torch_adam").count("torch_adam") == 1
        message(page, "plain snippets").get_by_role("button", name="Rename").click()
        eventually((project / ".vscode/scaffold.code-snippets.bak").exists)


def test_a_python_that_has_gone_is_named_once(install, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "executable", str(tmp_path / "gone/python"))
        home = install()
    with editing(tmp_path / "train.py", home) as page:
        message(page, "gone/python").wait_for()
        page.keyboard.press("Escape")
        message(page, "gone/python").wait_for(state="detached")
        page.keyboard.type("torch_")
        page.keyboard.press("Control+Space")
        page.locator(".suggest-widget.visible", has_text="No suggestions").wait_for()
        assert message(page, "scaffold").count() == 0
