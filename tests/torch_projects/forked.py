"""Runs a project's scripts in processes that fork from one with the libraries already imported.

That saves several seconds a run. Tests of start-up itself use a plain subprocess.
"""

import multiprocessing
import os
import runpy
import sys
import tempfile
from pathlib import Path

CONTEXT = multiprocessing.get_context("spawn" if os.name == "nt" else "forkserver")
CONTEXT.set_forkserver_preload(
    ["torch._dynamo", "sklearn.datasets", "sklearn.compose", "pandas", "matplotlib.figure"]
)


def _child(project, args, log):
    os.chdir(project)
    sys.stdout = sys.stderr = open(log, "a", encoding="utf-8", buffering=1)  # noqa: SIM115
    sys.path.insert(0, project)
    sys.argv = args
    runpy.run_path(os.path.join(project, args[0]), run_name="__main__")


def start(project, log, *args):
    arguments = (str(Path(project).resolve()), list(map(str, args)), str(log))
    process = CONTEXT.Process(target=_child, args=arguments, daemon=True)
    process.start()
    return process


def script(project, *args, ok=True, predict_agrees=True):
    """What the script printed. Even a failure shows no traceback or warning."""
    with tempfile.TemporaryDirectory() as folder:
        process = start(project, log := Path(folder, "log"), *args)
        process.join(600)
        process.kill()
        said = log.read_text(encoding="utf-8")
    assert (process.exitcode == 0) == ok and "Traceback" not in said and "Warning" not in said, said
    assert ("Take care: predict.py" not in said) == predict_agrees, said
    return said
