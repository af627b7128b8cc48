"""VS Code itself, as code-server on the loopback address, driven through Chromium."""

import json
import os
import re
import signal
import subprocess
from contextlib import contextmanager

from editor_support import browser_page, eventually, missing, program
from helpers import make_tree

SETTINGS = {
    "breadcrumbs.enabled": False,
    "chat.disableAIFeatures": True,
    "editor.fontSize": 15,
    "editor.minimap.enabled": False,
    "editor.stickyScroll.enabled": False,
    "editor.wordBasedSuggestions": "off",
    "files.autoSave": "off",
    "files.hotExit": "off",
    "git.enabled": False,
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


@contextmanager
def editing(file, home):
    """A browser page in which the file is open and has the keyboard."""
    command, environment = code_server(home)
    make_tree(home, {"data/User/settings.json": json.dumps(SETTINGS)})
    file.touch()
    with (home / "log").open("w") as log:
        command += [*OFFLINE, "--disable-workspace-trust"]
        server = subprocess.Popen(
            command, env=environment, stdout=log, stderr=log, start_new_session=True
        )
    try:
        found = eventually(lambda: re.search(r"http://(127[\d.:]+)", (home / "log").read_text()))
        with browser_page(home) as page:
            page.goto(f"{found[0]}/?folder={file.parent}")
            loaded = "performance.getEntriesByName('code/didLoadExtensions').length"
            eventually(lambda: page.evaluate(loaded))
            # Not before: only an extension makes a notebook more than a JSON file.
            page.locator(".explorer-item", has_text=file.name).dblclick()
            if file.suffix == ".py":
                page.locator("[id='status.editor.mode']", has_text="Python").wait_for()
            page.keyboard.press("Control+b")  # hides the side bar
            page.locator(".editor-instance .view-lines, .code-cell-row .view-lines").last.click()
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
