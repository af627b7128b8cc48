"""Whatever we show as a command gives a program the same words in bash, zsh and PowerShell."""

import os
import random
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from helpers import ROOT, make_tree

from scaffold.catalog import Catalog
from scaffold.cli import VERBS
from scaffold.cli.dragged import unquoted
from scaffold.support.core.shell import shell_line

SHELLS = {
    "bash": ["--norc", "-i"],
    "zsh": ["-f", "-i"],  # only at its prompt does zsh take # for an ordinary word
    "pwsh": ["-NoProfile", "-NonInteractive", "-File", "lines.ps1"],
}
PROGRAMS = ("scaffold", "python", "torchrun", "pip", "uv", "uvx", "pipx", "pytest")
STARTS = "|".join((*PROGRAMS, "cd", "source"))
WORD = r"""([\w./=:,+@-]+|"[^"$`\\!]+")"""
RECORDER = '#!/bin/sh\nprintf "%s\\037" "${0##*/}" "$@" >> "$LOG"\nprintf "\\036" >> "$LOG"\n'


def words_seen(shell, lines, folder):
    """Paste the lines into a shell whose programs only write down their arguments."""
    program = shutil.which(shell, path=ROOT / ".tools/shells/bin") or shutil.which(shell)
    if not program:
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up(f"{shell} is not installed; .ci/programs installs it")
    for name in PROGRAMS:
        (make_tree(folder, {f"my bin/{name}": RECORDER}) / "my bin" / name).chmod(0o755)
    text = "".join(f"{line}\n" for line in lines)
    make_tree(folder, {"lines.ps1": text})
    env = {"PATH": f"{folder / 'my bin'}:/usr/bin:/bin", "LOG": str(folder / "log")}
    env |= {"HOME": str(folder), "LC_ALL": "C.UTF-8", "TERM": "dumb"}
    env |= {"DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1", "POWERSHELL_TELEMETRY_OPTOUT": "1"}
    env |= {"DOTNET_ROOT": str(Path(program).parent.parent / "lib/dotnet")}
    options = {"cwd": folder, "env": env, "capture_output": True, "start_new_session": True}
    subprocess.run([program, *SHELLS[shell]], input=text.encode(), timeout=600, **options)
    calls = (folder / "log").read_text(encoding="utf-8").split("\x1e")[:-1]
    return [call.split("\x1f")[:-1] for call in calls]


def commands_in_markdown(text):
    """Lines of `sh` blocks, and commands in the prose. A block for one shell names that shell."""
    blocks = re.findall(r"^```sh\n(.*?)^```$", text, re.DOTALL | re.MULTILINE)
    prose = re.sub(r"^```.*?^```$", "", text, flags=re.DOTALL | re.MULTILINE)
    in_prose = re.findall(rf"`((?:{STARTS}) [^`]+)`", prose)
    in_prose = [line for line in in_prose if " [" not in line]  # a synopsis is not for pasting
    return "".join(blocks).splitlines() + [" ".join(line.split()) for line in in_prose]


def commands_in_text(text):
    return re.findall(rf"^ *((?:{STARTS}) (?:-|\S+\.py|{'|'.join(VERBS)}).*)", text, re.MULTILINE)


@pytest.fixture
def commands(cli):
    """Those of the manual, of --help, and of each project's README and scripts."""
    found = []
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        found += commands_in_markdown(page.read_text(encoding="utf-8"))
    found = [line for line in found if not line.startswith("python3 -m venv .venv &&")]
    for verb in ([], *([verb] for verb in VERBS)):
        found += commands_in_text(cli(*verb, "--help").stdout)
    make_tree(".", {f"photos/{kind}/{n}.jpg": "" for kind in "ab" for n in range(3)})
    data = {"photo-project": ["--data", "photos"]}
    data["ensemble-project"] = ["--data", ROOT / "tests/cases/15_tiny.csv", "--target", "price"]
    for entry in Catalog().entries("project"):
        cli("new", entry.name, *data.get(entry.name, []))
        found += commands_in_markdown(Path(entry.name, "README.md").read_text(encoding="utf-8"))
        for script in Path(entry.name).glob("*.py"):
            found += commands_in_text(script.read_text(encoding="utf-8"))
    assert len(set(found)) > 60
    return sorted(set(found))


def test_commands_are_plain_words(commands):
    """So none has && or `source`, which Windows PowerShell lacks, or >, which writes UTF-16."""
    plain = rf"(?!source )({STARTS})( {WORD})*"
    assert [line for line in commands if not re.fullmatch(plain, line)] == []


@pytest.mark.posix
@pytest.mark.parametrize("shell", SHELLS)
def test_commands_paste_into_a_real_shell(commands, shell, tmp_path):
    lines = [line for line in commands if not line.startswith("cd ")]
    assert words_seen(shell, lines, tmp_path) == [shlex.split(line) for line in lines]


@pytest.mark.posix
@pytest.mark.parametrize("shell", SHELLS)
def test_our_advice_keeps_any_name_whole(shell, tmp_path):
    rng = random.Random(0)
    letters = "ab1 '\"\u2019\u201d$`&;|<>()[]{}@#,=%!~^\\-.:מ"
    names = ["=ls", "-a.csv", "1kb", "1e3", "a,b", "@a", "--", "C:\\Jo O'Neil\\$a (1).csv"]
    names += ["".join(rng.choices(letters, k=rng.randint(1, 6))) for _ in range(100)]
    calls = [[tmp_path / "my bin/scaffold", "--data", name] for name in names]
    lines = [shell_line(*call, windows=shell == "pwsh") for call in calls]
    assert words_seen(shell, lines, tmp_path) == [["scaffold", "--data", name] for name in names]


@pytest.mark.parametrize(
    ("typed", "windows", "path"),
    [
        (r"& 'c:\a b.csv'", True, r"c:\a b.csv"),
        (r"& 'c:\O''Neil\a.csv'", True, r"c:\O'Neil\a.csv"),
        (r"'c:\a b.csv'", True, r"c:\a b.csv"),
        (r'"C:\a b.csv"', True, r"C:\a b.csv"),
        (r'& "C:\a b.csv"', True, r"C:\a b.csv"),
        (r"C:\R & D\O'Neil.csv", True, r"C:\R & D\O'Neil.csv"),
        (r"/a/my\ sales.csv", False, "/a/my sales.csv"),
        (r"'/a/O'\''Neil b.csv'", False, "/a/O'Neil b.csv"),
        ("O'Neil.csv", False, "O'Neil.csv"),
        ("my sales", False, "my sales"),
    ],
)
def test_a_dragged_path_is_unquoted(typed, windows, path):
    assert unquoted(typed, windows) == path


def test_the_readme_gives_powershell_the_same_commands():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    for_posix = re.findall(r"^python3 -m venv .*", readme, re.MULTILINE)
    assert len(for_posix) == 2
    for line in for_posix:
        line = line.replace("python3", "py").replace(".venv/bin/", ".venv\\Scripts\\")
        assert f"\n{line.replace(' && ', '; ')}\n" in readme
