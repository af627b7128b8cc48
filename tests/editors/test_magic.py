"""`%snippet`, in a real kernel and in JupyterLab."""

import json
import os
import re
import subprocess
import sys

import nbformat
import pytest
from editor_support import THEIR_CODE, assert_trains, browser_page, eventually
from helpers import make_tree, python
from jupyter_client.manager import start_new_kernel


@pytest.fixture(scope="module")
def kernel(tmp_path_factory):
    block = '{# description = "Mine" #}\nx = 1\n'
    folder = make_tree(tmp_path_factory.mktemp("kernel"), {"blocks/mine.py.jinja": block})
    variables = {"IPYTHONDIR": str(folder / "ipython"), "SCAFFOLD_TEMPLATES": str(folder)}
    manager, client = start_new_kernel(cwd=folder, env=os.environ | variables)
    try:
        assert run(client, THEIR_CODE)["status"] == "ok"
        assert rewritten(client, "%load_ext scaffold\n%snippet mine").endswith("\nx = 1")
        yield client
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


def run(kernel, cell, said=None):
    def listen(message):
        if said is not None and message["msg_type"] == "stream":
            said.append(message["content"]["text"])

    reply = kernel.execute_interactive(cell, timeout=120, output_hook=listen, stop_on_error=False)
    return reply["content"]


def rewritten(kernel, cell):
    reply = run(kernel, cell)
    [change] = reply["payload"]
    assert reply["status"] == "ok" and change["replace"]
    return change["text"]


def test_the_blocks_fit_the_cells_that_ran_without_an_error(kernel, tmp_path):
    assert run(kernel, "1 / 0\nfailed = nn.Linear(64, 10)")["status"] == "error"
    assert_trains(THEIR_CODE + rewritten(kernel, "%snippet torch_adam torch_train"), tmp_path)


def test_the_other_lines_stay_and_wait_for_the_next_run(kernel):
    cell = "# 😀 $x {x}\ndef main():\n    %snippet torch_adam  # why\n    return optimizer\n"
    text = rewritten(kernel, cell + "%snippet mine\nprint(type(main()).__name__)")
    assert "# 😀 $x {x}\ndef main():\n" in text and "\nx = 1\n" in text
    assert run(kernel, text, said := [])["status"] == "ok", text
    assert "".join(said) == "Adam\n"


def test_text_that_looks_like_the_magic_is_left_alone(kernel):
    assert run(kernel, cell := 'text = """\n%snippet mine\n"""\n')["payload"] == []
    assert rewritten(kernel, cell + "%snippet mine").startswith(cell)


def test_a_call_from_code_replaces_no_cell(kernel):
    [change] = run(kernel, 'get_ipython().run_line_magic("snippet", "mine")')["payload"]
    assert (change["text"].strip(), change["replace"]) == ("x = 1", False)


@pytest.mark.parametrize(
    ("line", "advice"), [("%snippet torch_trian", "torch_train"), ("%snippet", "Name a block")]
)
def test_a_slip_gets_advice_and_changes_nothing(kernel, line, advice):
    reply = run(kernel, line, said := [])
    assert advice in "".join(said) and not reply.get("payload")


def test_tab_completes_the_names(kernel):
    reply = kernel.complete("%snippet torch_loss torch_adam", reply=True, timeout=120)
    assert reply["content"]["matches"] == ["torch_adam", "torch_adamw"]


def test_in_colab_the_cell_is_printed_too(kernel):
    run(kernel, "import sys; sys.modules['google.colab'] = sys")
    run(kernel, "%snippet mine", said := [])
    run(kernel, "del sys.modules['google.colab']")
    assert "copy this" in "".join(said) and "\nx = 1" in "".join(said)


def test_importing_the_package_imports_nothing_else():
    code = "import sys; before = {*sys.modules}; import scaffold; print({*sys.modules} - before)"
    assert python("-c", code).stdout.strip() == "{'scaffold'}"


def tab_opens_the_list(page):
    """JupyterLab gives up on a kernel that takes a second to answer, as a busy one may."""
    page.keyboard.press("Tab")
    page.wait_for_timeout(3000)
    return page.locator(".jp-Completer-item", has_text="torch_train").first.is_visible()


@pytest.mark.posix
def test_a_block_typed_in_jupyterlab_trains(tmp_path):
    cells = [nbformat.v4.new_code_cell(text) for text in (THEIR_CODE + "%load_ext scaffold", "")]
    metadata = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    file, log = tmp_path / "train.ipynb", tmp_path / "log"
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=metadata), file)
    command = [sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", "--port=0"]
    command += ["--ip=127.0.0.1", "--LabApp.news_url=None", "--LabApp.extension_manager=readonly"]
    command += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    environment = {"HOME": str(tmp_path), "PATH": os.environ["PATH"], "OMP_NUM_THREADS": "1"}
    with log.open("w") as output:
        server = subprocess.Popen(command, cwd=tmp_path, env=environment, stderr=output)
    try:
        found = eventually(lambda: re.search(r"(http://127\S+/lab)(\?token=\w+)", log.read_text()))
        with browser_page(tmp_path) as page:
            page.goto(f"{found[1]}/tree/train.ipynb{found[2]}")
            page.get_by_text("| Idle").wait_for()
            editors = page.locator(".jp-Notebook .cm-content")
            editors.first.click()
            page.keyboard.press("Shift+Enter")
            page.locator(".jp-InputPrompt", has_text="[1]").wait_for()
            editors.nth(1).click()
            page.keyboard.type("%snippet torch_adam torch_trai")
            eventually(lambda: tab_opens_the_list(page))
            page.keyboard.press("Enter")
            page.keyboard.press("Control+Enter")
            editors.nth(1).filter(has_text="backward()").wait_for()
            page.keyboard.press("Control+s")
            eventually(lambda: "backward()" in file.read_text())
    finally:
        server.terminate()  # it ends its kernel
        server.wait(60)
    assert_trains(
        THEIR_CODE + "".join(json.loads(file.read_text())["cells"][1]["source"]), tmp_path
    )
