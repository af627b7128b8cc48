"""Neovim and Helix in a terminal, after `scaffold install --server`."""

import os
import subprocess
import sys
from contextlib import contextmanager, suppress

import pytest
from editor_support import ODD_NAME, THEIR_CODE, assert_trains, eventually, program
from helpers import make_tree

pytestmark = pytest.mark.posix
ESCAPE, ENTER, TAB = "\x1b", "\r", "\t"
CTRL_X_CTRL_O, CTRL_N, CTRL_Y = "\x18\x0f", "\x0e", "\x19"
IN_A_FUNCTION = THEIR_CODE + "\n\ndef main():\n    print('training')\n"
WORKSPACE = {"train.py": IN_A_FUNCTION, "other.py": "", "scaffold.py": "raise SystemExit(1)"}


class Terminal:
    def __init__(self, process):
        import pyte

        self.process, self.screen = process, pyte.Screen(160, 60)
        self.stream = pyte.ByteStream(self.screen)

    def text(self):
        import pexpect

        with suppress(pexpect.TIMEOUT):
            while True:
                self.stream.feed(self.process.read_nonblocking(65536, timeout=0.2))
        return "\n".join(self.screen.display)

    def type(self, keys, until=""):
        """Type, and wait until the screen shows a text."""
        self.process.send(keys)
        eventually(lambda: until in self.text(), 60)


@contextmanager
def terminal(command, home):
    import pexpect

    environment = {"HOME": str(home), "TERM": "xterm", "LANG": "C.UTF-8", "PATH": os.defpath}
    options = {"cwd": make_tree(home / "project", WORKSPACE), "dimensions": (60, 160)}
    with pexpect.spawn(str(program(command)), ["train.py"], env=environment, **options) as process:
        window = Terminal(process)
        try:
            yield window
        finally:
            print(*window.screen.display, sep="\n")  # pytest shows this if the test fails


@pytest.fixture
def install(cli, tmp_path):
    def run(editor, folder):
        (templates := tmp_path / ODD_NAME / "blocks").mkdir(parents=True)
        where = ["--editor", editor, "--user-data-dir", tmp_path / ".config" / folder]
        cli("--templates", templates.parent, "install", "--server", *where)

    return run


def assert_main_trains(home):
    code = (home / "project/train.py").read_text()
    assert "\n    optimizer = " in code and "torch_" not in code
    assert_trains(code + "\nmain()", home)


def test_blocks_typed_in_neovim_fit_and_train(install, tmp_path):
    install("neovim", "nvim")
    with terminal("nvim", tmp_path) as nvim:
        nvim.type(":set completeopt=menuone,noselect" + ENTER, until="trainloader")
        ready = "vim.wait(60000, function() return #vim.lsp.get_clients() > 0 end)"
        nvim.type(f":lua print('ready:', {ready})" + ENTER, until="ready: true")
        nvim.type("Gooptimizer" + CTRL_X_CTRL_O, until="torch_adam")
        nvim.type(CTRL_N + CTRL_Y, until="net.parameters()")
        nvim.type(ESCAPE)
        nvim.type("Gotorch_train" + CTRL_X_CTRL_O, until="Snippet")
        nvim.type(CTRL_N + CTRL_Y, until="backward()")
        nvim.type(ESCAPE)
        nvim.type(":write" + ENTER, until="written")
    assert_main_trains(tmp_path)


@pytest.mark.parametrize("python", ["gone", "/bin/false"])
def test_neovim_says_once_that_the_server_cannot_start(python, install, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "executable", str(tmp_path / python))
    install("neovim", "nvim")
    steps = ["edit a.py", "sleep 1", "edit b.py", "sleep 100m", "quit"]
    command = [program("nvim"), "--headless", *(f"+{step}" for step in steps)]
    said = subprocess.run(command, env={"HOME": str(tmp_path)}, capture_output=True, timeout=60)
    assert said.stderr.decode().count("scaffold install --server") == 1
    assert said.stderr.decode().count("quit with exit code") <= 1


def test_blocks_typed_in_helix_fit_and_train(install, tmp_path):
    install("helix", "helix")
    with terminal("hx", tmp_path) as helix:
        helix.type("", until="trainloader")
        helix.type("geooptimizer")
        eventually(lambda: helix.process.send("\x18") and "torch_adam" in helix.text(), 60)
        helix.type(TAB + ENTER, until="net.parameters()")
        helix.type(ESCAPE, until="NOR")
        helix.type(",geotorch_train", until="snippet")
        helix.type(TAB + ENTER, until="backward()")
        helix.type(ESCAPE, until="NOR")
        helix.type(":write" + ENTER, until="written")
    assert_main_trains(tmp_path)


def test_helix_keeps_its_own_servers(install, tmp_path):
    def servers():
        command = [program("hx"), "--health", "python"]
        health = subprocess.check_output(command, env={"HOME": str(tmp_path)}, text=True)
        return set(health.partition("Configured debug")[0].splitlines())

    before = servers()
    install("helix", "helix")
    assert len(before) > 1 and before < servers()
    assert any(sys.executable in line for line in servers() - before)
