"""Says which libraries are missing, and how to get them with the tools on this computer."""

import os
import re
import shutil
import sys
import sysconfig
import tomllib
from importlib.metadata import distributions
from importlib.util import find_spec
from pathlib import Path

from .shell import shell_line


def installed_versions(project: Path) -> dict[str, str | None]:
    """Each library that pyproject.toml lists, with its version, or None if it is missing."""
    text = (project / "pyproject.toml").read_text(encoding="utf-8-sig")
    versions = {}
    for requirement in tomllib.loads(text).get("project", {}).get("dependencies", []):
        name = re.split(r"[^\w.-]", requirement)[0]
        version = next((found.version for found in distributions(name=name)), None)
        only_on_some_systems = ";" in requirement
        if version or not only_on_some_systems:
            versions[name] = version
    return versions


def check_libraries(project: Path) -> None:
    if missing := [name for name, version in installed_versions(project).items() if not version]:
        raise SystemExit(f"Libraries are missing: {', '.join(missing)}. {advice(project, missing)}")


def advice(project: Path, missing: list[str]) -> str:
    own = project / ".venv"
    own_python = own / "Scripts/python.exe" if os.name == "nt" else own / "bin/python"
    again = sys.orig_argv[1:]
    if own_python.exists() and Path(sys.prefix).resolve() != own.resolve():
        return (
            f"The project has an environment of its own. Run:\n  {shell_line(own_python, *again)}"
        )

    ways = []
    if pip_may_install():
        ways.append(shell_line(sys.executable, "-m", "pip", "install", *missing))
    if shutil.which("uv"):
        where = [] if Path.cwd() == project else ["--project", str(project)]
        ways.append(shell_line("uv", "run", *where, "python", *again))
    if not ways:
        steps = [
            shell_line(sys.executable, "-m", "venv", own),
            shell_line(own_python, "-m", "pip", "install", "-e", project),
            shell_line(own_python, *again),
        ]
        ways.append("\n  ".join(steps))
    return "Run:\n  " + "\nor:\n  ".join(ways)


def pip_may_install() -> bool:
    """uv's environments have no pip, and Homebrew and Debian protect their own Python from it."""
    in_environment = sys.prefix != sys.base_prefix
    protected = Path(sysconfig.get_path("stdlib"), "EXTERNALLY-MANAGED").exists()
    return find_spec("pip") is not None and (in_environment or not protected)


def python_command(*arguments: str | Path) -> str:
    """A command for the Python that is running, which may not be the one that `python` starts."""
    found = shutil.which("python")
    is_ours = found is not None and Path(found).parent == Path(sys.executable).parent
    started_by_uv = "UV" in os.environ  # then it is on the PATH only for the moment
    return shell_line("python" if is_ours and not started_by_uv else sys.executable, *arguments)
