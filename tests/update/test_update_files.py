"""What `scaffold update` does with each file, and what it refuses."""

import json
import shutil
from pathlib import Path

import pytest
from helpers import ROOT, make_tree, read_tree
from update_support import PROJECT, statuses

RECORD = PROJECT / ".scaffold.json"
CODE = "a = 1\nb = 2\nc = 3\n"
NEWER = CODE.replace("c = 3", "c = 30")


def read(name):
    return (PROJECT / name).read_bytes().decode()


def edit_record(**fields):
    RECORD.write_text(json.dumps(json.loads(RECORD.read_text()) | fields))


def test_each_file_gets_its_status_and_a_dry_run_the_same(new, update):
    names = ["plain.py", "edited.py", "deleted.py", "old/gone.py", "dear.py", "same.py"]
    new(dict.fromkeys(names, CODE))
    edited = CODE.replace("a = 1", "a = 10")
    make_tree(PROJECT, {"edited.py": edited, "dear.py": edited, "old/__pycache__/gone.pyc": ""})
    (PROJECT / "deleted.py").unlink()
    before = read_tree(PROJECT)
    files = dict.fromkeys(["plain.py", "edited.py", "deleted.py", "fresh.py"], NEWER)

    dry = update(files | {"same.py": CODE}, "--dry-run")
    assert read_tree(PROJECT) == before
    real = update()
    assert real.exit_code == 0 and statuses(dry) == statuses(real)
    assert statuses(real) == {
        "plain.py": "update",
        "edited.py": "merge",
        "deleted.py": "skip",
        "old/gone.py": "remove",
        "dear.py": "keep",
        "fresh.py": "create",
    }
    assert (read("edited.py"), read("dear.py")) == ("a = 10\nb = 2\nc = 30\n", edited)
    assert not (PROJECT / "old").exists() and not (PROJECT / "deleted.py").exists()
    assert update().stdout == "The project is already up to date.\n"


def test_support_is_abridged_and_a_deleted_file_of_it_comes_back(new, update):
    new({f"support/{name}.py": CODE for name in "abcd"})
    (PROJECT / "support/a.py").unlink()
    result = update({"support/a.py": CODE, "support/b.py": NEWER, "support/c.py": NEWER})
    assert statuses(result) == {"support/a.py": "create", "support": "update"}
    assert read("support/a.py") == CODE


def test_a_conflict_is_marked_as_git_does_and_never_nested(new, update):
    new({"a.py": CODE, "b.py": CODE})
    make_tree(PROJECT, {"a.py": "a = 1\nb = 2\nc = 4"})
    result = update({"a.py": NEWER, "b.py": CODE})
    assert result.exit_code == 1 and f"conflicts in {PROJECT / 'a.py'}" in result.stdout
    assert read("a.py") == "a = 1\nb = 2\n<<<<<<< yours\nc = 4\n=======\nc = 30\n>>>>>>> scaffold\n"

    marked = read_tree(PROJECT)
    again = update()
    assert (again.exit_code, statuses(again)) == (1, {"a.py": "conflict"})
    assert "a.py still has a conflict" in update({"a.py": "z = 0\n" + NEWER, "b.py": NEWER}).stderr
    assert read_tree(PROJECT) == marked

    make_tree(PROJECT, {"a.py": "a = 1\nb = 2\nc = 4\n"})
    assert update().exit_code == 0
    assert read("a.py") == "z = 0\na = 1\nb = 2\nc = 4\n"


@pytest.mark.parametrize("yours", ["mine = 1\n", CODE + "mine = 1\n"])
def test_a_new_file_that_collides_with_the_users_is_a_conflict(new, update, yours):
    new({"a.py": CODE})
    make_tree(PROJECT, {"b.py": yours})
    assert statuses(update({"a.py": CODE, "b.py": CODE})) == {"b.py": "conflict"}
    assert "<<<<<<< yours\nmine = 1\n=======\n" in read("b.py")


@pytest.mark.parametrize("start", ["", "\ufeff"])
@pytest.mark.parametrize(("newline", "end"), [("\r\n", "\r\n"), ("\r\n", ""), ("\n", "")])
def test_line_endings_and_a_byte_order_mark_are_kept_and_are_no_edit(
    new, update, start, newline, end
):
    def saved(text, end=newline):
        return start + newline.join(text.splitlines()) + end

    new({"a.py": CODE, "b.py": CODE, "c.py": CODE})
    make_tree(PROJECT, {"a.py": saved("# שלום\n" + CODE, end)})
    make_tree(PROJECT, dict.fromkeys(["b.py", "c.py"], saved(CODE, end)))
    RECORD.write_bytes(RECORD.read_bytes().replace(b"\n", newline.encode()))
    result = update({"a.py": NEWER, "b.py": NEWER})
    assert statuses(result) == {"a.py": "merge", "b.py": "update", "c.py": "remove"}
    assert (read("a.py"), read("b.py")) == (saved("# שלום\n" + NEWER), saved(NEWER))


@pytest.mark.parametrize("yours", ["# café\n".encode("cp1252"), CODE.encode("utf-16"), b"\0\1"])
def test_what_is_not_utf_8_text_is_kept_whole_with_ours_beside_it(new, update, yours):
    new({"a.txt": CODE})
    make_tree(PROJECT, {"a.txt": yours})
    for result in (update({"a.txt": NEWER}), update()):
        assert (result.exit_code, statuses(result)) == (1, {"a.txt": "conflict"})
    assert (PROJECT / "a.txt").read_bytes() == yours and read("a.txt.scaffold-new") == NEWER
    (PROJECT / "a.txt.scaffold-new").unlink()
    assert update().exit_code == 0


def test_an_unedited_binary_file_is_replaced_or_removed(new, update):
    new({"a.png": b"\xff\r\n1", "b.png": b"\xff2"})
    assert statuses(update({"a.png": b"\xff\r\n3\n"})) == {"a.png": "update", "b.png": "remove"}
    assert (PROJECT / "a.png").read_bytes() == b"\xff\r\n3\n"


@pytest.mark.parametrize(
    ("name", "base", "yours", "ours"),
    [
        ("a.toml", CODE, "x = 1\n" + CODE, CODE + "x = 2\n"),
        ("a.py", "x = f(\n1,\n2,\n)\n", "x = f(\n1,\ny=2,\n)\n", "x = (\n1,\n2,\n)\n"),
    ],
)
def test_a_clean_merge_that_is_not_valid_becomes_a_conflict(new, update, name, base, yours, ours):
    new({name: base})
    make_tree(PROJECT, {name: yours})
    result = update({name: ours})
    assert result.exit_code == 1 and "would not be valid" in result.stdout
    assert "<<<<<<< yours\n" in read(name)
    assert set(yours.splitlines()) <= set(read(name).splitlines())


def test_data_and_runs_are_never_touched(new, update):
    new({"data/a.csv": "a secret row\n", "runs/b.txt": "1\n", "a.py": CODE})
    assert "secret" not in RECORD.read_text()
    before = read_tree(PROJECT)
    assert not statuses(update({"data/a.csv": "2\n", "data/c.csv": "2\n", "a.py": CODE}))
    assert read_tree(PROJECT) == before


@pytest.mark.parametrize("name", ["../outside.py", "data/x.py", "./runs/x.py", "a/../data/x.py"])
def test_a_record_that_names_a_file_out_of_bounds_is_refused(new, update, name):
    new({"a/a.py": CODE})
    make_tree(PROJECT, {name: CODE})
    edit_record(files={name: CODE.splitlines(keepends=True)})
    before = read_tree(PROJECT)
    result = update({"b.py": CODE})
    assert result.exit_code == 1 and Path(name).name in result.stderr
    assert read_tree(PROJECT) == before and read(name) == CODE


@pytest.mark.posix
@pytest.mark.parametrize("place", ["elsewhere", "project/data"])
@pytest.mark.parametrize("linked", ["sub", "sub/a.py"])
def test_nothing_is_written_through_a_link(new, update, linked, place):
    new({"sub/a.py": CODE, "b.py": CODE})
    (PROJECT / linked).rename(place)
    (PROJECT / linked).symlink_to(Path(place).resolve())
    assert "nothing was" in update({"sub/a.py": NEWER, "b.py": NEWER}).stderr
    assert read("sub/a.py") == read("b.py") == CODE


@pytest.mark.posix
def test_a_file_keeps_its_mode(new, update):
    new({"a.py": CODE})
    (PROJECT / "a.py").chmod(0o750)
    assert statuses(update({"a.py": NEWER})) == {"a.py": "update"}
    assert (PROJECT / "a.py").stat().st_mode & 0o777 == 0o750


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"format": 2}, "needs a newer scaffold"),
        ({"version": "99.0.0"}, "Upgrade scaffold first"),
        ({"files": []}, "is damaged"),
        ({"files": {"a.py": 1}}, "is damaged"),
    ],
)
def test_a_record_that_cannot_be_used_is_named(new, update, fields, message):
    new({"a.py": CODE})
    edit_record(**fields)
    assert message in update({"a.py": NEWER}).stderr
    assert read("a.py") == CODE


def test_overrides_are_not_dropped_unless_the_user_says_so(cli):
    make_tree("own", {"parts/base/LICENSE": "Ours\n"})
    cli("new", "regression-project", PROJECT)
    cli("update", PROJECT, env={"SCAFFOLD_TEMPLATES": "own"})
    assert "scaffold --templates DIR update" in cli("update", PROJECT, ok=False).stderr
    assert read("LICENSE") == "Ours\n"
    edit_record(own_templates=False)
    assert statuses(cli("update", PROJECT)) == {"LICENSE": "remove"}


def test_a_moved_project_without_its_data_is_up_to_date(cli, monkeypatch, tmp_path):
    data = ["--data", ROOT / "tests/cases/07_currency.csv", "--target", "price"]
    cli("new", "regression-project", PROJECT, *data)
    assert not any(json.dumps(str(place))[1:-1] in RECORD.read_text() for place in (ROOT, tmp_path))
    shutil.rmtree(PROJECT / "data")
    before = read_tree(PROJECT)
    monkeypatch.chdir(PROJECT.rename("renamed"))
    assert "already up to date" in cli("update").stdout
    assert read_tree(".") == before


def test_new_with_force_starts_a_new_record(new, update):
    new({"a.py": CODE})
    new({"a.py": NEWER}, "--force")
    assert statuses(update({"a.py": CODE})) == {"a.py": "update"}


def test_new_dependencies_come_with_the_command_that_installs_them(new, update):
    new({}, manifest='parts = ["base"]\ndependencies = ["numpy"]')
    result = update({}, manifest='parts = ["base"]\ndependencies = ["numpy", "rich"]')
    assert "python -m pip install rich\n" in result.stdout
