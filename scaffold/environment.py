"""How scaffold was installed, and so which commands will work for this user."""

import json
import os
import re
import shutil
import sys
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

from scaffold.support.core.shell import WINDOWS, shell_line

DISTRIBUTION = "scaffold-ml"
OWN_PYTHON = r".venv\Scripts\python" if WINDOWS else ".venv/bin/python"
PACKAGES = {"sklearn": "scikit-learn", "PIL": "pillow", "IPython": "ipython"} | {
    name: name
    for name in ("torch", "tqdm", "matplotlib", "pandas", "numpy", "joblib", "psutil", "pytest")
}
"""The package of each module. We suggest only those whose names we are sure of."""

Command = list[str]


def installer() -> Literal["uvx", "uv", "pipx", "pip"]:
    home = Path(sys.prefix)
    if re.fullmatch(r"(archive|environments|builds)-v\d+", home.parent.name):  # uv's cache
        return "uvx"
    if (home / "pipx_metadata.json").exists():
        return "pipx"
    return "uv" if find_spec("pip") is None and find_uv() else "pip"


def find_uv() -> str | None:
    return os.environ.get("UV") or shutil.which("uv")  # uv tells what it starts where it is


def install_advice(packages: Iterable[str]) -> str:
    """A sentence that says how to add packages to scaffold's own environment."""
    match installer():
        case "uvx":
            options = " ".join(f"--with {package}" for package in packages)
            return f"Run it again with this after uvx: {options}"
        case "pipx" if Path(sys.prefix).name == DISTRIBUTION:
            command = ["pipx", "inject", DISTRIBUTION]
        case "uv":
            command = [find_uv() or "uv", "pip", "install", "--python", sys.executable]
        case _:
            command = [sys.executable, "-m", "pip", "install"]
    return f"Install it with: {as_typed([*command, *packages])}"


def advice_for_error(error: str) -> str:
    """How to install the module that an error's text misses; empty if we do not know it."""
    module = re.search(r"No module named '?(\w+)", error)
    return install_advice([PACKAGES[module[1]]]) if module and module[1] in PACKAGES else ""


def missing(requirements: Iterable[str]) -> list[str]:
    """The names of those that are not installed. One for only some systems is passed over."""
    from importlib.metadata import distributions

    names = [re.split(r"[^\w.-]", line)[0] for line in requirements if ";" not in line]
    return [name for name in names if not any(distributions(name=name))]


def training_commands(requirements: list[str], now: bool) -> list[Command]:
    """What trains a project, from inside its folder, either now or when the user gets to it."""
    absent = missing(requirements)
    ours_lasts = now or installer() != "uvx"
    if ours_lasts and not absent:
        return [[sys.executable, "train.py"]]
    if uv := find_uv():
        return [[uv, "run", "train.py"]]
    if installer() == "pip":
        install = [[sys.executable, "-m", "pip", "install", *absent]]
        # We add nothing to the user's own environment unasked; train.py says what it misses.
        return [*([] if now else install), [sys.executable, "train.py"]]
    return [
        [sys.executable, "-m", "venv", ".venv"],
        [OWN_PYTHON, "-m", "pip", "install", "-e", "."],
        [OWN_PYTHON, "train.py"],
    ]


def scaffold_line(*arguments: object) -> str:
    """A command that starts this copy of scaffold again."""
    if installer() == "uvx" and (source := _source()):
        return shell_line("uvx", "--from", source, "scaffold", *arguments)
    if shutil.which("scaffold") and "UV" not in os.environ:
        return shell_line("scaffold", *arguments)
    return shell_line(sys.executable, "-m", "scaffold", *arguments)


def as_typed(command: Command) -> str:
    """The command, with its program's short name if the user's shell would find it by that."""
    program = Path(command[0])
    name = re.sub(r"[\d.]*(\.exe)?$", "", program.name, flags=re.IGNORECASE)
    found = shutil.which(name)
    only_for_us = "UV" in os.environ and name == "python"  # uv has put it on the PATH
    if found and Path(found).parent == program.parent and not only_for_us:
        return shell_line(name, *command[1:])
    return shell_line(*command)


def _source() -> str | None:
    """The folder, wheel or git URL that scaffold came from, as its installer recorded it."""
    from importlib.metadata import distribution

    record = json.loads(distribution(DISTRIBUTION).read_text("direct_url.json") or "{}")
    if vcs := record.get("vcs_info"):
        return f"{vcs['vcs']}+{record['url']}@{vcs['commit_id']}"
    url: str | None = record.get("url")
    return url
