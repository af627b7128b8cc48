"""A project's code: the copy that a run keeps, and whether two versions train alike."""

import ast
import hashlib
from collections.abc import Mapping
from pathlib import Path


def read_code(project: Path) -> dict[str, bytes]:
    """The project's files as they are now, so that an edit during a run does not reach its copy."""
    paths = [*project.glob("*.py"), *project.glob("*.toml"), project / "config.schema.json"]
    for folder in project.iterdir():  # support/, and any package of your own
        is_run = (folder / "support").exists()
        if folder.is_dir() and folder.name != "tests" and not is_run and any(folder.glob("*.py")):
            paths += folder.rglob("*.py")
    return {path.relative_to(project).as_posix(): path.read_bytes() for path in sorted(paths)}


def is_for_training(name: str) -> bool:
    return name.endswith(".py") and name != "predict.py"


def meaning_of(code: bytes) -> bytes:
    """The code without its comments and layout."""
    try:
        return ast.unparse(ast.parse(code)).encode()
    except (SyntaxError, ValueError):
        return code


def mark_of(code: Mapping[str, bytes], tables: object) -> str:
    """A short mark that changes with the code, and with config.toml's tables such as [columns]."""
    digest = hashlib.sha256(repr(tables).encode())
    for name in filter(is_for_training, code):
        # support/ is long and seldom edited, so parsing it would not pay.
        digest.update(code[name] if name.startswith("support/") else meaning_of(code[name]))
    return f"v{digest.hexdigest()[:7]}"  # without the letter, a spreadsheet could see a number
