"""Whatever the edits, and wherever it is stopped, an update loses no line of the user's."""

import errno
import multiprocessing
import os
import random
import shutil
import signal
import sys
from itertools import count

import pytest
from helpers import make_tree, read_tree
from update_support import (
    PROJECT,
    edit_files,
    lines_by,
    random_files,
    read_texts,
    set_template,
    statuses,
    write_texts,
)

from scaffold.update.lock import locked

WRITING = ("os.rename", "os.remove", "os.mkdir", "os.rmdir", "os.chmod")


@pytest.fixture
def prepare(new):
    """A project that the user has edited, and a template that has changed since."""

    def run(seed, user_edits=True):
        rng = random.Random(seed)
        given = random_files(rng)
        new(given | {"logo.png": b"\xff given"})
        ours = edit_files(rng, given, "ours")
        set_template(ours | {"logo.png": b"\xff ours"})
        if user_edits:
            write_texts(edit_files(rng, given, "user"))
            make_tree(PROJECT, {"logo.png": b"\xff user"} if seed % 2 else {})
        return ours

    return run


def state():
    """All files with their content, and all folders."""
    return read_tree(PROJECT), sorted(PROJECT.rglob("*"))


def restore(copy):
    shutil.rmtree(PROJECT)
    shutil.copytree(copy, PROJECT)


def run_until(update, step, action):
    """Update in a child process that calls `action` before its write number `step`.

    Returns the child's exit code, which is 0 if the update has fewer steps.
    """

    def child():
        steps = count()

        def watch(event, arguments):
            opens_to_write = event == "open" and arguments[2] & os.O_WRONLY
            if (event in WRITING or opens_to_write) and next(steps) == step:
                action()

        sys.dont_write_bytecode = True
        sys.addaudithook(watch)
        update()
        sys.exit(next(steps) > step)

    process = multiprocessing.get_context("fork").Process(target=child)
    process.start()
    process.join()
    return process.exitcode


def kill():
    os.kill(os.getpid(), signal.SIGKILL)


def each_kill(update):
    """Kill the update before each of its writes in turn, from the same start."""
    shutil.copytree(PROJECT, "start")
    for step in count():
        restore("start")
        if (code := run_until(update, step, kill)) == 0:
            break
        assert code == -signal.SIGKILL
        yield step
    assert step > 20


def finished_state(update):
    shutil.copytree(PROJECT, "unfinished")
    update()
    finished = state()
    restore("unfinished")
    return finished


@pytest.mark.parametrize("seed", range(80))
def test_every_line_of_the_users_stays_and_every_line_of_ours_arrives(prepare, update, seed):
    ours = prepare(seed)
    yours = read_texts()
    result = update()
    merged = read_texts()
    assert lines_by("user", merged) == lines_by("user", yours)
    not_deleted = {name: text for name, text in ours.items() if name in merged}
    assert lines_by("ours", merged) == lines_by("ours", not_deleted)
    for name, text in merged.items():
        assert ("<<<<<<<" in text) == (statuses(result).get(name) == "conflict")
    after = state()
    assert update().exit_code == result.exit_code
    assert state() == after


@pytest.mark.parametrize("seed", range(10))
def test_an_unedited_project_becomes_what_new_would_make(prepare, update, cli, seed):
    prepare(seed, user_edits=False)
    assert update().exit_code == 0
    updated = state()
    shutil.rmtree(PROJECT)
    cli("--templates", "own", "new", "tiny", PROJECT)
    assert updated == state()


@pytest.mark.posix
@pytest.mark.parametrize("seed", range(2))
def test_the_next_update_finishes_a_killed_one_even_if_killed_too(prepare, update, seed):
    prepare(seed)
    yours, finished = read_texts(), finished_state(update)
    for step in each_kill(update):
        assert lines_by("user", read_texts()) == lines_by("user", yours)
        killed = state()
        update(None, "--dry-run")
        assert state() == killed
        run_until(update, step % 12, kill)
        update()
        assert state() == finished, step


@pytest.mark.posix
@pytest.mark.parametrize("seed", range(2, 4))
def test_edits_between_a_kill_and_the_next_update_stay(prepare, update, seed):
    ours = prepare(seed)
    for step in each_kill(update):
        yours = {name: f"user {step}\n{text}" for name, text in read_texts().items()}
        write_texts(yours)
        assert not update().stderr
        merged = read_texts()
        assert lines_by("user", merged) == lines_by("user", yours)
        not_deleted = {name: text for name, text in ours.items() if name in merged}
        assert lines_by("ours", merged) == lines_by("ours", not_deleted)


@pytest.mark.posix
def test_files_that_are_checked_out_again_after_a_kill_are_updated(prepare, update):
    prepare(4, user_edits=False)
    given, finished = read_tree(PROJECT), finished_state(update)
    for _ in each_kill(update):
        make_tree(PROJECT, given)
        update()
        assert state() == finished


def fill_the_disk():
    raise OSError(errno.ENOSPC, "No space left on device")


@pytest.mark.posix
@pytest.mark.parametrize(
    "stop",
    [
        fill_the_disk,
        lambda: signal.raise_signal(signal.SIGINT),
        lambda: signal.raise_signal(signal.SIGTERM),
    ],
    ids=["full disk", "SIGINT", "SIGTERM"],
)
def test_an_error_or_a_signal_changes_everything_or_nothing(prepare, update, stop):
    prepare(5)
    before, finished = read_tree(PROJECT), finished_state(update)
    undone = 0
    for step in count():
        restore("unfinished")
        if run_until(update, step, stop) == 0:
            break
        if read_tree(PROJECT) == before:
            undone += 1
        else:
            assert read_tree(PROJECT).items() >= finished[0].items(), step
    assert undone > 20


@pytest.mark.posix
def test_a_file_that_is_saved_during_the_update_stops_it(new, update):
    new({"a.txt": "given\n", "b.txt": "given\n"})
    set_template({"a.txt": "ours\n", "b.txt": "ours\n"})
    run_until(update, 3, lambda: make_tree(PROJECT, {"b.txt": "user\n"}))
    assert read_texts() == {"a.txt": "given\n", "b.txt": "user\n"}


def test_a_second_update_at_the_same_time_is_refused(prepare, update):
    prepare(0)
    before = state()
    with locked(PROJECT):
        assert "Another update" in update().stderr
    assert state() == before
