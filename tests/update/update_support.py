"""Tiny templates from dicts, and random edits to them."""

import shutil
from pathlib import Path

from helpers import make_tree

PROJECT = Path("project")


def set_template(files, manifest=""):
    """Make these the files of the project template `tiny`, in the templates folder `own`."""
    shutil.rmtree("own", ignore_errors=True)
    manifest = f'description = "Tiny"\n{manifest}'
    make_tree("own/projects/tiny", {"template.toml": manifest, **files})


def statuses(result):
    """The status word that was printed for each file of the project."""
    rows = (line.split() for line in result.stdout.splitlines() if line[10:12] == "  ")
    return {Path(path).relative_to(PROJECT).as_posix(): status for status, path, *_ in rows}


def random_files(rng):
    names = ["a.txt", "b.txt", "docs/c.txt", "support/d.txt", "support/deep/e.txt"]
    return {name: "".join(_line(rng, "given") for _ in range(rng.randint(0, 12))) for name in names}


def edit_files(rng, files, author):
    """Insert, replace and delete lines, and add and delete files. New lines name their author."""
    added = {name: "" for name in ("new.txt", "support/new/f.txt") if rng.random() < 0.5}
    edited = {}
    for name, text in (added | files).items():
        lines = text.splitlines(keepends=True)
        for _ in range(rng.choice([0, 0, 1, 1, 3]) if lines else 2):
            start = rng.randint(0, len(lines))
            new = [_line(rng, author) for _ in range(rng.randint(0, 2))]
            lines[start : start + rng.randint(0, 2)] = new
        if rng.random() < 0.85:
            edited[name] = "".join(lines)
    return edited


def _line(rng, author):
    """Some lines repeat, as they do in code, which is what misleads a merge."""
    if rng.random() < 0.3:
        return rng.choice(["\n", "return\n"])
    return f"{author} {rng.getrandbits(48)}\n"


def lines_by(author, files):
    """Each of the author's lines with its file's name, in their order."""
    return [
        (name, line)
        for name in sorted(files)
        for line in files[name].splitlines()
        if line.startswith(author)
    ]


def read_texts():
    """The project's files, without the record and the journal."""
    paths = PROJECT.rglob("*.txt")
    names = (path.relative_to(PROJECT).as_posix() for path in paths)
    return {name: (PROJECT / name).read_text() for name in names if not name.startswith(".")}


def write_texts(files):
    for name in read_texts().keys() - files.keys():
        (PROJECT / name).unlink()
    make_tree(PROJECT, files)
