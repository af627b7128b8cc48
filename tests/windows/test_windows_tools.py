"""Snippets, lessons and diagnosis."""

import json

from editor_support import THEIR_CODE
from helpers import ROOT, make_tree, read_tree
from lsp_client import Client
from windows_support import rows_of, scaffold

NEVER_CLEARED = """\
import torch

model = torch.nn.Linear(4, 1)
optimizer = torch.optim.SGD(model.parameters(), lr=0.001)
x = torch.randn(32, 4)
for step in range(50):
    loss = torch.nn.functional.mse_loss(model(x), x[:, :1])
    loss.backward()
    optimizer.step()
"""


def test_install_and_uninstall(folder):
    theirs = {"Roaming/Code/User/settings.json": b"{}\r\n", "Local/nvim/init.lua": b""}
    make_tree(folder, theirs)
    places = {"APPDATA": str(folder / "Roaming"), "LOCALAPPDATA": str(folder / "Local")}
    # These would lead to the editors of whoever runs the test.
    places |= dict.fromkeys(("XDG_CONFIG_HOME", "VSCODE_APPDATA", "VSCODE_PORTABLE", "PATH"), "")
    scaffold(folder, "install", **places)
    added = {name: data for name, data in read_tree(folder).items() if name not in theirs}
    assert json.loads(added.pop("Local/nvim/snippets/python/scaffold.json"))
    ours = (ROOT / "snippets/scaffold.code-snippets").read_bytes()
    assert added == {"Roaming/Code/User/snippets/scaffold.code-snippets": ours}
    scaffold(folder, "uninstall", **places)
    assert read_tree(folder) == theirs


def test_the_installed_server_fits_a_block(folder):
    scaffold(folder, "install", "--server", "--user-data-dir", "data")
    [command] = folder.glob("data/extensions/*/command.json")
    with Client(json.loads(command.read_bytes()), snippets=False) as client:
        code = client.accept("torch_adam", THEIR_CODE.replace("\n", "\r\n") + "optimizer")
    assert "net.parameters()" in code and code.count("\n") == code.count("\r\n")
    scaffold(folder, "uninstall", "--user-data-dir", "data")
    assert not command.exists()


def test_a_pytorch_lesson_is_made_and_graded(folder):
    scaffold(folder, "lesson", "neural-network", "made", "--lang", "he")
    solution = (folder / "made/teacher/solution.py").read_text(encoding="utf-8")
    forgetful = solution.replace("optimizer.zero_grad()", "pass")
    notebook = (folder / "made/teacher/solution.ipynb").read_bytes()
    make_tree(folder / "class", {"דנה.ipynb": notebook, "two.py": forgetful.replace("\n", "\r\n")})
    arguments = ("class", "--json", "--csv", "grades.csv", "--timeout", 600)
    slipped, right = sorted(
        json.loads(scaffold(folder, "check", *arguments, status=1)), key=lambda r: r["score"]
    )
    assert right["file"].endswith("דנה.ipynb")
    assert {step["status"] for step in right["steps"]} == {"passed"}
    assert "no_zero_grad" in [step["mistake"] for step in slipped["steps"]]
    assert len(rows_of(folder / "grades.csv")) == 2


def test_diagnose_names_a_mistake_and_its_line(folder):
    make_tree(folder, {"שלי.py": NEVER_CLEARED.replace("\n", "\r\n")})
    [found] = json.loads(scaffold(folder, "diagnose", "שלי.py", "--json", status=1))
    assert (found["mistake"], found["file"]) == ("no_zero_grad", "שלי.py")
    assert found["line"] in (8, 9)
