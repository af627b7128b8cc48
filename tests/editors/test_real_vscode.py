"""VS Code itself, as code-server on the loopback address, driven through Chromium.

With SCREENSHOT=docs/images/snippet.png, the last test also renews that picture.
"""

import json
import os
import re
import signal
import subprocess
import time
from contextlib import contextmanager

import pytest
from editor_support import missing, program
from helpers import ROOT, make_tree, python

from scaffold.catalog import Catalog
from scaffold.render import Renderer

pytestmark = pytest.mark.posix  # code-server has no build for Windows
CHAIN = "imports device hparams data mlp model loss adam train eval"
SETTINGS = {
    "breadcrumbs.enabled": False,
    "chat.disableAIFeatures": True,
    "editor.fontSize": 15,
    "editor.minimap.enabled": False,
    "editor.stickyScroll.enabled": False,
    "editor.wordBasedSuggestions": "off",
    "files.autoSave": "off",
    "files.hotExit": "off",
    "remote.autoForwardPorts": False,
    "workbench.colorTheme": "Default Dark Modern",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.startupEditor": "none",
}
OFFLINE = ["--disable-telemetry", "--disable-update-check", "--disable-proxy"]


def code_server(home):
    """The command, and its environment. conda's wrapper script splits paths at spaces."""
    prefix = program("code-server").resolve().parent.parent
    entries = [folder / "out/node/entry.js" for folder in (prefix / "share/code-server", prefix)]
    entry = next(filter(os.path.exists, entries), None) or missing("code-server's entry.js")
    make_tree(home, {"config.yaml": "auth: none\nbind-addr: 127.0.0.1:0\n"})
    command = [program("node"), entry, "--config", home / "config.yaml"]
    command += ["--user-data-dir", home / "data"]
    return command, {"HOME": str(home), "PATH": os.environ["PATH"], "EXTENSIONS_GALLERY": "{}"}


def eventually(probe, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := probe()):
        assert time.monotonic() < deadline, "the editor did not get there in time"
        time.sleep(0.05)
    return result


@contextmanager
def editing(file, home):
    """A browser page in which the file is open and has the keyboard."""
    from playwright.sync_api import sync_playwright

    chromium, (command, environment) = program("chromium"), code_server(home)
    make_tree(home, {"data/User/settings.json": json.dumps(SETTINGS)})
    file.touch()
    with (home / "log").open("w") as log:
        command += [*OFFLINE, "--disable-workspace-trust"]
        server = subprocess.Popen(
            command, env=environment, stdout=log, stderr=log, start_new_session=True
        )
    try:
        found = eventually(lambda: re.search(r"http://(127[\d.:]+)", (home / "log").read_text()))
        with sync_playwright() as playwright:
            only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
            browser = playwright.chromium.launch(executable_path=chromium, args=[only_loopback])
            page = browser.new_page(viewport={"width": 1100, "height": 720})
            page.set_default_timeout(120_000)
            payload = json.dumps([["openFile", f"vscode-remote://{found[1]}{file}"]])
            page.goto(f"{found[0]}/?ew=true&payload={payload}")
            page.locator("[id='status.editor.mode']", has_text="Python").wait_for()
            loaded = "performance.getEntriesByName('code/didLoadExtensions').length"
            eventually(lambda: page.evaluate(loaded))
            page.locator(".editor-instance .view-lines").click()
            yield page
    finally:
        os.killpg(server.pid, signal.SIGKILL)
        server.wait()


def accept(page, name):
    """Type a snippet's name, and accept the suggestion."""
    page.keyboard.insert_text(name)
    page.keyboard.press("Control+Space")
    label = page.locator(".suggest-widget.visible .focused .label-name").first
    label.filter(has_text=re.compile(f"^{name}$")).wait_for()
    page.keyboard.press("Tab")


def tab_through(page, snippet):
    for stop in snippet.stops:
        page.locator(".snippet-placeholder").first.wait_for(state="attached")
        if stop.choices:
            page.locator(".suggest-widget.visible .focused", has_text=stop.default).wait_for()
            page.keyboard.press("Enter")  # takes the first choice and moves on
        else:
            page.keyboard.press("Tab")
    page.locator(".snippet-placeholder").first.wait_for(state="detached")


def new_line(page):
    """Leave a blank line, and undo the editor's indentation."""
    for key in ["Control+End", "Enter", "Enter", *["Shift+Tab"] * 3]:
        page.keyboard.press(key)


def save(page, file):
    page.keyboard.press("Control+s")
    page.locator(".tab.dirty").wait_for(state="detached")
    return re.sub(r"(?m) +$", "", eventually(file.read_text)).strip()


def photograph(page, path):
    """The training loop just inserted, and below it the next snippet being chosen."""
    page.set_viewport_size({"width": 960, "height": 840})  # room for the list below the cursor
    page.keyboard.press("Control+a")
    page.keyboard.press("Delete")
    for name in ["torch_loss", "torch_adam", "torch_train"]:
        accept(page, name)
        tab_through(page, Renderer(Catalog()).snippet(name))
        new_line(page)
    page.keyboard.type("torch_e")
    page.locator(".suggest-widget.visible", has_text="torch_eval").wait_for()
    page.keyboard.press("ArrowDown")
    page.wait_for_timeout(1500)  # colours arrive a moment after the text
    page.locator(".part.editor").screenshot(path=path)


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
        page.keyboard.type("7")
        page.keyboard.press("Tab")
        text = save(page, file)
        if picture := os.environ.get("SCREENSHOT"):
            photograph(page, ROOT / picture)
    settings = ["--set", "estimator=DecisionTreeClassifier", "--set", "max_depth=7"]
    assert text == cli("show", "sklearn_tree", *settings).stdout.strip()
