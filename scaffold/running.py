"""Runs other people's code in this process as `python` would, as `__main__`."""

import linecache
import sys
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any


def new_main() -> dict[str, Any]:
    """Replace `__main__` with an empty module, and return its variables.

    pickle and multiprocessing look there for the classes that a script defines.
    """
    main = sys.modules["__main__"] = ModuleType("__main__")
    return vars(main)


def run_script(file: str) -> None:
    """Unlike `runpy`, this leaves the script as `__main__` for its threads and exit handlers."""
    namespace = new_main()
    namespace.update(__file__=file, __loader__=SourceFileLoader("__main__", file))
    exec(compile(Path(file).read_bytes(), file, "exec", dont_inherit=True), namespace)


def remember_lines(name: str, code: str) -> None:
    """Let tracebacks quote code that is in no file, and is compiled under `name`."""
    lines = [f"{line}\n" for line in code.split("\n")]
    linecache.cache[name] = (len(code), None, lines, name)
