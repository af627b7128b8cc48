"""The safe writer: nothing of the user's is lost, and nothing is left half written."""

import errno
import os
import signal
from pathlib import Path

import pytest
from helpers import make_tree, python, read_tree

from scaffold import output
from scaffold.errors import ScaffoldError
from scaffold.output import write_tree

LINKED = pytest.param("link/x", marks=pytest.mark.posix)
FILES = {"a.py": "a = 1\n", "sub/b.toml": "b = 'שלום'\n", "sub/c.txt": "c\n"}


def statuses(changes):
    return [change.status for change in changes]


def test_a_new_folder_has_ordinary_permissions(tmp_path):
    assert statuses(write_tree(tmp_path / "new", FILES)) == ["create"] * 3
    assert read_tree(tmp_path / "new") == {name: text.encode() for name, text in FILES.items()}
    (tmp_path / "plain").mkdir()
    assert (tmp_path / "new").stat().st_mode == (tmp_path / "plain").stat().st_mode


def test_identical_files_are_no_conflict(tmp_path):
    make_tree(tmp_path, {"a.py": FILES["a.py"], "mine.txt": "mine"})
    assert statuses(write_tree(tmp_path, FILES)) == ["identical", "create", "create"]
    assert (tmp_path / "mine.txt").read_text() == "mine"


def test_different_content_is_refused_and_left_alone(tmp_path):
    before = read_tree(make_tree(tmp_path, {"sub/c.txt": "my edit"}))
    with pytest.raises(ScaffoldError, match="c.txt.*--force"):
        write_tree(tmp_path, FILES)
    assert read_tree(tmp_path) == before


def test_force_keeps_every_backup(tmp_path):
    for edit in ("first", "second"):
        make_tree(tmp_path, {"a.py": edit})
        write_tree(tmp_path, FILES, force=True)
    tree = read_tree(tmp_path)
    assert (tree["a.py"], tree["a.py.bak"], tree["a.py.bak1"]) == (b"a = 1\n", b"first", b"second")


def test_a_dry_run_writes_nothing(tmp_path):
    assert statuses(write_tree(tmp_path / "new", FILES, dry_run=True)) == ["create"] * 3
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["x.py", "x.toml", "x.json"])
def test_a_file_that_does_not_parse_stops_everything(tmp_path, name):
    with pytest.raises(ScaffoldError, match=name):
        write_tree(tmp_path / "new", {**FILES, name: "(("})
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["../x", "sub/../../x", "/x", "C:/x", "..\\x", LINKED])
def test_nothing_is_written_outside_the_destination(tmp_path, name):
    (root := tmp_path / "root").mkdir()
    (tmp_path / "outside").mkdir()
    if name == "link/x":
        (root / "link").symlink_to(tmp_path / "outside")
    with pytest.raises(ScaffoldError, match="outside"):
        write_tree(root, {**FILES, name: "x"}, force=True)
    assert not read_tree(tmp_path)


@pytest.mark.parametrize("exists", [False, True])
@pytest.mark.parametrize("error", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space left")])
def test_an_interruption_leaves_no_half_written_project(tmp_path, monkeypatch, error, exists):
    if exists:
        make_tree(tmp_path / "project", {"a.py": "a = 1\n"})
    before, write = sorted(tmp_path.rglob("*")), Path.write_bytes

    def fail_on_the_last(path, content):
        write(path, content)
        if content == b"c\n":
            raise error

    monkeypatch.setattr(Path, "write_bytes", fail_on_the_last)
    with pytest.raises(type(error)):
        write_tree(tmp_path / "project", FILES)
    assert sorted(tmp_path.rglob("*")) == before


KILLED_WHILE_WRITING = """
import os, sys
from pathlib import Path
from scaffold.output import write_tree

def kill_at_the_last_file(event, arguments):
    if event == "os.mkdir" and arguments[0].endswith("sub"):
        os.kill(os.getpid(), int(sys.argv[1]))

sys.addaudithook(kill_at_the_last_file)
write_tree(Path("project"), {"a.py": "a = 2", "sub/c.txt": "c"}, force=True)
"""


@pytest.mark.posix
@pytest.mark.parametrize("before", [{}, {"project/mine.txt": b"mine"}])
def test_a_kill_leaves_no_hidden_file(tmp_path, before):
    make_tree(tmp_path, before)
    done = python("-c", KILLED_WHILE_WRITING, signal.SIGTERM.value, cwd=tmp_path, ok=False)
    assert done.returncode == 128 + signal.SIGTERM and not done.stderr
    assert read_tree(tmp_path) == before and not list(tmp_path.rglob(".scaffold-*"))


def test_a_rename_that_a_virus_scanner_refuses_is_tried_again(tmp_path, monkeypatch):
    rename, refusals = Path.replace, [PermissionError(), PermissionError()]

    def refuse_at_first(path, target):
        if refusals:
            raise refusals.pop()
        return rename(path, target)

    monkeypatch.setattr(Path, "replace", refuse_at_first)
    write_tree(tmp_path / "project", FILES)
    assert not refusals and read_tree(tmp_path / "project").keys() == FILES.keys()


def test_a_file_in_the_place_of_a_folder_is_named(tmp_path):
    make_tree(tmp_path, {"sub": "a file"})
    with pytest.raises(ScaffoldError, match="sub is a file"):
        write_tree(tmp_path, FILES, force=True)
    assert os.listdir(tmp_path) == ["sub"]


@pytest.mark.posix
def test_a_link_is_followed_and_stays_a_link(tmp_path):
    make_tree(tmp_path, {"real.txt": "old"})
    (tmp_path / "link.txt").symlink_to("real.txt")
    output.write_file(tmp_path / "link.txt", "new", force=True, backup=False)
    assert (tmp_path / "link.txt").is_symlink()
    assert (tmp_path / "real.txt").read_text() == "new"
