"""Helpers that several test files share."""

import ast
import json
import shutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path

ROOT = Path(__file__).parent.parent
# One of these that is still running when Python exits can abort the process. Old versions
# of PyTorch do not name their threads, so there this finds none.
GLOO_THREADS = (
    "[p for p in __import__('glob').glob('/proc/self/task/*/comm') if 'gloo' in open(p).read()]"
)
SHIPPED = ("scaffold", "templates", "snippets")


def python(*args, cwd=None, ok=True, timeout=300, **options):
    """Run Python in a subprocess, and check whether it succeeded."""
    done = subprocess.run(
        [sys.executable, *map(str, args)],
        cwd=cwd,
        capture_output=True,
        encoding="utf-8",
        timeout=timeout,
        **options,
    )
    assert (done.returncode == 0) == ok, done.stdout + done.stderr
    return done


def make_tree(root, files):
    """Write {relative path: text or bytes} below `root`."""
    for name, content in files.items():
        path = Path(root, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return Path(root)


def read_tree(root):
    paths = sorted(path for path in Path(root).rglob("*") if path.is_file())
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in paths}


def copy_source(folder):
    """A copy to install from, so that a stale build/ folder is neither used nor left behind."""
    caches = shutil.ignore_patterns("__pycache__", ".*_cache")
    for name in SHIPPED:
        shutil.copytree(ROOT / name, folder / name, ignore=caches)
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    return folder


def commit_all(folder):
    git = ["git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.org"]
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "Test", "--no-gpg-sign"]):
        subprocess.run([*git, *command], check=True)
    return folder


def read_metrics(run):
    return json.loads(Path(run, "metrics.json").read_text(encoding="utf-8"))


def assert_clean_code(project):
    """A generated project passes ruff and mypy exactly as it was rendered."""
    python("-m", "ruff", "check", "--no-cache", ".", cwd=project)
    python("-m", "ruff", "check", "--no-cache", "--select", "B,E,F,I,UP,W", ".", cwd=project)
    python("-m", "ruff", "format", "--no-cache", "--diff", ".", cwd=project)
    python("-m", "mypy", "--cache-dir", ROOT / ".mypy_cache" / "projects", ".", cwd=project)


def assert_declared_imports(project):
    """Whatever a project's top level takes from support/ is in that module's `__all__`."""
    nodes = (
        node for path in project.glob("*.py") for node in ast.walk(ast.parse(path.read_bytes()))
    )
    imports = [n for n in nodes if isinstance(n, ast.ImportFrom) and n.module.startswith("support")]
    assert imports
    for node in imports:
        declared = import_module(f"scaffold.{node.module}").__all__
        assert {alias.name for alias in node.names} <= set(declared), node.module
