"""Reads the user's file, runs it in a process of its own, and collects the result."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from scaffold.errors import ScaffoldError
from scaffold.lessonkit.watcher import Finding
from scaffold.notebooks import notebook_cells

MAX_BYTES = 200_000_000


class Diagnosis(NamedTuple):
    ending: str = "died"
    """finished, limit, crashed, interrupted or died."""
    findings: Sequence[Finding] = ()
    steps: int = 0
    trained: bool = False
    errors: Sequence[str] = ()
    status: int = 0


def diagnose(
    file: Path, arguments: Sequence[str] = (), steps: int | None = None, quiet: bool = False
) -> Diagnosis:
    """With `quiet`, what the file prints goes to standard error."""
    cells = code_cells(file)
    with tempfile.TemporaryDirectory(prefix="scaffold-", ignore_cleanup_errors=True) as folder:
        job, result = Path(folder, "job.json"), Path(folder, "result.json")
        task = {"file": str(file), "cells": cells, "steps": steps, "result": str(result)}
        job.write_text(json.dumps(task), encoding="utf-8")
        command = [sys.executable, "-P", "-m", "scaffold.diagnose.runner", str(job), *arguments]
        environment = {"MPLBACKEND": "Agg", **os.environ}  # `plt.show()` must not wait for a click
        with subprocess.Popen(command, env=environment, stdout=2 if quiet else None) as process:
            status = _wait(process)
        return read_result(result)._replace(status=status)


def read_result(path: Path) -> Diagnosis:
    saved = json.loads(path.read_text(encoding="utf-8")) if path.exists() else {}
    return Diagnosis(**saved | {"findings": [Finding(*f) for f in saved.get("findings", [])]})


def _wait(process: "subprocess.Popen[bytes]") -> int:
    """Ctrl-C reaches both processes. The file gets time to stop; a second Ctrl-C ends it."""
    try:
        return process.wait()
    except KeyboardInterrupt:
        try:
            return process.wait(timeout=10)
        except (KeyboardInterrupt, subprocess.TimeoutExpired):
            process.kill()
            return process.wait()


def code_cells(file: Path) -> list[str] | None:
    """None for a script. The content decides, because downloads get renamed."""
    if file.stat().st_size > MAX_BYTES:
        raise ScaffoldError(f"{file} is over {MAX_BYTES:,} bytes. Clear its outputs and save it.")
    content = file.read_bytes()
    if b"\0" in content:
        raise ScaffoldError(
            f"{file} is not UTF-8 text. Give a script or a notebook, saved as UTF-8."
        )
    is_json = content.removeprefix(b"\xef\xbb\xbf").lstrip().startswith(b"{")
    if not is_json and file.suffix.lower() != ".ipynb":
        return None
    try:
        cells = notebook_cells(content.decode("utf-8-sig"))
    except ValueError:
        raise ScaffoldError(
            f"{file} is not a readable notebook. Save it again from Jupyter."
        ) from None
    return [cell.source for cell in cells if cell.kind == "code"]
