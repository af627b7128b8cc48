"""The library under a project's top level."""

import sys
from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent

# A script of the project names the libraries that are missing, before it fails to import one.
if Path(sys.argv[0]).resolve().parent == PROJECT and (PROJECT / "pyproject.toml").is_file():
    from .core.libraries import check_libraries

    check_libraries(PROJECT)
