"""Runs a script under a watcher in this process, which saves importing the libraries for each."""

import io
import linecache
import re
import warnings
from contextlib import contextmanager, redirect_stdout
from itertools import count
from pathlib import Path

from scaffold.lessonkit.watcher import Watcher

SCRIPTS = Path(__file__).parent / "scripts"
NUMBERS = count()


def scripts(name):
    """A file holds an opening, and then scripts that each go on from it, under `#### title`."""
    opening, *rest = re.split(r"(?m)^#### (.+)\n", (SCRIPTS / name).read_text(encoding="utf-8"))
    return {title: opening + body for title, body in zip(rest[::2], rest[1::2], strict=True)}


def marked(source):
    """The findings that a script expects: each of their lines ends in `# <- mistake`."""
    lines = enumerate(source.split("\n"), 1)
    return {(mark, number) for number, line in lines for mark in re.findall(r"# <- (\w+)", line)}


def execute(source, namespace=None):
    name = f"<script {next(NUMBERS)}>"
    linecache.cache[name] = (len(source), None, source.splitlines(keepends=True), name)
    namespace = {"__name__": "__main__"} if namespace is None else namespace
    with warnings.catch_warnings(), redirect_stdout(io.StringIO()):
        warnings.simplefilter("ignore")
        exec(compile(source, name, "exec"), namespace)
    return namespace


@contextmanager
def watching():
    watcher = Watcher()
    watcher.start()
    try:
        yield watcher
    finally:
        watcher.stop()
    assert not watcher.errors, watcher.errors[0]


def findings_of(source):
    """A script that is meant to crash says `# crashes`."""
    complete = True
    with watching() as watcher:
        try:
            execute(source)
        except (ValueError, RuntimeError):
            complete = False
            if "# crashes" not in source:
                raise
    return watcher.findings(complete)
