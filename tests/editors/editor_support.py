"""The real programs that these tests drive, and snippets that are hard to escape."""

import json
import os
import random
import re
import shutil
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import pytest
from helpers import ROOT, python

from scaffold.catalog import Setting
from scaffold.render import Snippet

TOOLS = ROOT / ".tools"
THEIR_CODE = """\
import torch
from sklearn.datasets import load_digits
from torch import nn
from torch.utils.data import DataLoader, TensorDataset

torch.manual_seed(0)  # 🎲
digits = load_digits()
images = torch.tensor(digits.data / 16, dtype=torch.float32)
dataset = TensorDataset(images, torch.tensor(digits.target))
trainloader = DataLoader(dataset, batch_size=32, shuffle=True)

net = nn.Sequential(nn.Linear(64, 32), nn.ReLU(), nn.Linear(32, 10))
loss_fn = nn.CrossEntropyLoss()
"""
"""Somebody's script, with other names than ours, and no optimizer, device or import of optim."""
SCORE = "print('score', (net(images).argmax(1) == dataset.tensors[1]).float().mean().item())"
ODD_NAME = 'it\'s "a" $b \\n ]] שלום 😀'
"""For a folder whose name breaks whatever pastes it into code."""


def assert_trains(code, folder):
    """THEIR_CODE, with an optimizer and a loop added, uses its own names and learns the digits."""
    assert "net.parameters()" in code and "loss_fn(" in code and code.count("trainloader") > 1
    assert not re.search(r"\b(criterion|train_loader)\b|\bmodel[.(]", code), code
    printed = python("-c", f"{code}\n{SCORE}", cwd=folder).stdout
    assert float(printed.split("score ")[1]) > 0.85


def eventually(probe, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := probe()):
        assert time.monotonic() < deadline, "the editor did not get there in time"
        time.sleep(0.05)
    return result


def missing(what):
    reason = f"{what} is not installed; .ci/programs installs it"
    if os.environ.get("CI") == "true":
        pytest.fail(reason)
    pytest.skip(reason)


def program(name):
    ours = os.pathsep.join(str(TOOLS / folder / "bin") for folder in ("editors", "helix"))
    found = shutil.which(name, path=ours) or shutil.which(name)
    return Path(found) if found else missing(name)


@contextmanager
def browser_page(folder):
    """A page in Chromium, which can reach only the loopback address.

    If the test fails, a picture of the page is left in `folder`.
    """
    from playwright.sync_api import sync_playwright

    chromium = program("chromium")
    with sync_playwright() as playwright:
        only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        browser = playwright.chromium.launch(executable_path=chromium, args=[only_loopback])
        page = browser.new_page(viewport={"width": 1100, "height": 720})
        page.set_default_timeout(120_000)
        try:
            yield page
        except Exception as error:
            page.screenshot(path=folder / "failure.png")
            error.add_note(f"The page was as in {folder / 'failure.png'}")
            raise


def ask(command, question, **options):
    """Give a program JSON on its standard input, and return the JSON that it prints."""
    done = subprocess.run(
        command, input=json.dumps(question).encode(), capture_output=True, timeout=120, **options
    )
    assert done.returncode == 0, done.stderr.decode()
    return json.loads(done.stdout)


def snippet(name, *pieces):
    return Snippet(SimpleNamespace(name=name, description=name, header={}), pieces)


def menu(*choices):
    return Setting("menu", choices[0], choices)


def awkward_snippets():
    """Inputs that broke other packs, then 500 random ones."""
    found = [
        ["print(", Setting("text", 'f"{loss:.4f} done"'), ")"],
        ['print(f"${price}", r"$R^2$", "$1 ${2:x} $TM_FILENAME")'],
        ["x = ", menu('{"a": 1}', "(0.9, 0.999)", "a|b", "\\"), " + ", menu("", "1")],
        ['"$" + "\\\\" + ', Setting("x", "x"), ' + "\\', Setting("x", "x"), '"'],
        ["def f():\n    ", Setting("body", "pass"), "\n    return"],
    ]
    rng = random.Random(0)

    def text():
        marks = [*"$\\{}|,:/\"'<&>1a ", "${", "$1", "\\\\", "שלום", "好", "😀"]
        return "".join(rng.choices(marks, k=rng.randint(1, 6)))

    for _ in range(500):
        stops = [Setting("a", text()), Setting("b", text()), menu(text(), text(), text())]
        pieces = [rng.choice([text(), text(), "\nx", *stops]) for _ in range(rng.randint(1, 8))]
        found.append(["x", *pieces])
    return [snippet(f"awkward_{number}", *pieces) for number, pieces in enumerate(found)]
