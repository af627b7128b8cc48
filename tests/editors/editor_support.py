"""The real programs that these tests drive, and snippets that are hard to escape."""

import json
import os
import random
import shutil
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest
from helpers import ROOT

from scaffold.catalog import Setting
from scaffold.render import Snippet

TOOLS = ROOT / ".tools"


def missing(what):
    reason = f"{what} is not installed; .ci/programs installs it"
    if os.environ.get("CI") == "true":
        pytest.fail(reason)
    pytest.skip(reason)


def program(name):
    found = shutil.which(name, path=TOOLS / "editors/bin") or shutil.which(name)
    return Path(found) if found else missing(name)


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
