"""`scaffold install` and `scaffold uninstall`, in a home folder of their own."""

import json
import os
import shutil
import sys
import tempfile
from pathlib import Path

import pytest
from helpers import ROOT, make_tree, read_tree

from scaffold.install.files import put
from scaffold.install.locations import EDITORS, candidates

OURS = "User/snippets/scaffold.code-snippets"
CODE = ".config/Code"
STORAGE = f"{CODE}/User/globalStorage/storage.json"
OWN_BLOCK = {"own/blocks/mine.py.jinja": '{# description = "Mine" #}\nx = 1\n'}
VARIABLES = ("XDG_", "VSCODE_", "SSH_", "WSL_", "NVIM_", "APPDATA", "LOCALAPPDATA")

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the folders are those of Linux")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith(VARIABLES)]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    (tmp_path / "home").mkdir()
    return tmp_path / "home"


def started(home, *folders):
    for folder in folders:
        (home / folder).mkdir(parents=True)


def test_install_adds_one_file_and_uninstall_takes_exactly_that(cli, home):
    theirs = {f"{CODE}/User/snippets/python.json": b"// mine\r\n{}", f"{CODE}/User/x.json": b"{"}
    make_tree(home, theirs)
    assert str(home / CODE / OURS) in cli("install").stdout
    ours = (ROOT / "snippets/scaffold.code-snippets").read_bytes()
    assert read_tree(home) == theirs | {f"{CODE}/{OURS}": ours}
    before = (home / CODE / OURS).stat()
    assert "identical" in cli("install").stdout
    assert (home / CODE / OURS).stat().st_mtime_ns == before.st_mtime_ns
    assert "remove" in cli("uninstall", "--dry-run").stdout and (home / CODE / OURS).exists()
    cli("uninstall")
    assert read_tree(home) == theirs
    assert "nothing to remove" in cli("uninstall").stdout


def test_a_dry_run_writes_nothing(cli, home):
    started(home, CODE)
    assert "create" in cli("install", "--dry-run").stdout
    assert list((home / CODE).iterdir()) == []


def test_every_editor_that_is_here_is_served(cli, home):
    names = ["Code", "Code - Insiders", "Code - OSS", "VSCodium", "Cursor", "Windsurf", "Devin"]
    folders = [f".config/{name}" for name in names]
    folders += [".local/share/code-server", ".var/app/com.visualstudio.code/config/Code"]
    started(home, *folders, ".config/nvim", ".config/Unrelated")
    assert "snippet plugin" in cli("install").stdout
    neovim = ".config/nvim/snippets/python/scaffold.json"
    assert set(read_tree(home)) == {neovim, *(f"{folder}/{OURS}" for folder in folders)}
    assert b"${1|" not in (home / neovim).read_bytes()
    cli("uninstall", "--editor", "cursor")
    assert len(read_tree(home)) == len(folders) and not (home / ".config/Cursor" / OURS).exists()
    cli("uninstall")
    assert read_tree(home) == {}


@pytest.mark.parametrize(
    ("system", "editor", "variables", "folder"),
    [
        ("darwin", "vscode", {}, "Library/Application Support/Code"),
        ("darwin", "code-server", {}, ".local/share/code-server"),
        ("darwin", "neovim", {}, ".config/nvim"),
        ("win32", "cursor", {}, "AppData/Roaming/Cursor"),
        ("win32", "vscode", {"APPDATA": "a", "XDG_CONFIG_HOME": "x"}, "a/Code"),
        ("win32", "code-server", {"LOCALAPPDATA": "l"}, "l/code-server/Data"),
        ("win32", "neovim", {}, "AppData/Local/nvim"),
        ("linux", "vscodium", {"XDG_CONFIG_HOME": "x"}, "x/VSCodium"),
        ("linux", "code-server", {"XDG_DATA_HOME": "d"}, "d/code-server"),
        ("linux", "neovim", {"XDG_CONFIG_HOME": "x", "NVIM_APPNAME": "lazy"}, "x/lazy"),
        ("linux", "insiders", {"VSCODE_APPDATA": "m"}, "m/Code - Insiders"),
        ("linux", "vscode", {"VSCODE_APPDATA": "m", "VSCODE_PORTABLE": "p"}, "p/user-data"),
    ],
)
def test_where_each_system_keeps_settings(system, editor, variables, folder, home, monkeypatch):
    for name, value in variables.items():
        monkeypatch.setenv(name, value if name == "NVIM_APPNAME" else str(home / value))
    assert candidates(editor, system)[0] == home / folder


@pytest.mark.parametrize(
    ("system", "program", "data"),
    [
        ("linux", "VSCode/bin/code", "VSCode/data/user-data"),
        ("darwin", "VS.app/Contents/Resources/app/bin/code", "code-portable-data/user-data"),
    ],
)
def test_a_portable_editor_is_found_through_its_program(system, program, data, home, tmp_path):
    (make_tree(home, {program: ""}) / program).chmod(0o755)
    started(tmp_path, "bin")
    (tmp_path / "bin/code").symlink_to(home / program)
    assert home / data not in candidates("vscode", system)
    started(home, data)
    assert candidates("vscode", system)[0] == home / data


def test_the_flags_name_the_only_places(cli, home, tmp_path):
    started(home, CODE, "my project")
    cli("install", "--workspace", home / "my project")
    cli("install", "--user-data-dir", home / "data")
    cli("install", "--user-data-dir", home / "nvim", "--editor", "neovim")
    cli("install", "--editor", "Windsurf")  # never started, but asked for by name
    assert set(read_tree(home)) == {
        "my project/.vscode/scaffold.code-snippets",
        f"data/{OURS}",
        "nvim/snippets/python/scaffold.json",
        f".config/Devin/{OURS}",
    }
    cli("uninstall", "--workspace", home / "my project")
    assert len(read_tree(home)) == 3
    assert "does not exist" in cli("install", "--workspace", "typo", ok=False).stderr
    assert "Neovim" in cli("install", "--workspace", ".", "--editor", "neovim", ok=False).stderr


def test_profiles_that_do_not_inherit_get_their_own_copy(cli, home):
    profiles = [
        {"name": "Data", "location": "-1a"},
        {"name": "Keys", "location": "2b", "useDefaultFlags": {"keybindings": True}},
        {"name": "Inherits", "location": "3c", "useDefaultFlags": {"snippets": True}},
        {"name": "Old", "location": {"scheme": "file", "path": "/c:/x/User/profiles/4d"}},
        {"name": "Nested", "location": "builtin/5e"},
    ]
    make_tree(home, {STORAGE: json.dumps({"userDataProfiles": profiles})})
    assert "profile Data" in cli("install").stdout
    served = {path.parent.parent.name for path in home.rglob("scaffold.code-snippets")}
    assert served == {"User", "-1a", "2b", "4d", "5e"}
    make_tree(home, {STORAGE: "{"})
    cli("uninstall")
    assert list(read_tree(home)) == [STORAGE]


@pytest.mark.parametrize(
    "storage",
    [
        b'{"userDataProfiles": [',
        b"",
        b"\xff\x00\x80",
        b"[]",
        b'{"userDataProfiles": [{"name": "x"}]}',
        b'{"userDataProfiles": [{"name": "x", "location": 3}]}',
        b'{"userDataProfiles": [{"name": "x", "location": "../../../out"}]}',
        b'{"userDataProfiles": [{"name": "x", "location": "/out"}]}',
    ],
)
def test_a_damaged_storage_file_is_named_and_the_rest_is_served(storage, cli, home):
    make_tree(home, {STORAGE: storage, ".config/Cursor/x": ""})
    assert f"{home / STORAGE} is damaged" in cli("install", ok=False).stderr
    served = {f"{CODE}/{OURS}", f".config/Cursor/{OURS}"}
    assert set(read_tree(home)) == {STORAGE, ".config/Cursor/x", *served}
    assert (home / STORAGE).read_bytes() == storage


def test_an_upgrade_of_an_unedited_file_leaves_no_backup(cli, home, tmp_path):
    started(home, CODE)
    make_tree(tmp_path, OWN_BLOCK)
    cli("install")
    assert "replace" in cli("--templates", "own", "install").stdout
    assert json.loads((home / CODE / OURS).read_bytes())["mine"]["body"] == ["x = 1"]
    cli("uninstall")
    assert read_tree(home) == {}


@pytest.mark.parametrize("verb", ["install", "uninstall"])
@pytest.mark.parametrize(
    "edit",
    [
        lambda text: text.replace(b"0.003", b"0.001"),
        lambda text: text + b"// a note",
        lambda text: b"{}",
        lambda text: b"\xff",
    ],
)
def test_an_edit_is_never_lost(verb, edit, cli, home):
    started(home, CODE)
    file, edits = home / CODE / OURS, []
    for padding in (b"", b" "):  # a second backup must not replace the first
        cli("install")
        edits.append(padding + edit(file.read_bytes()))
        file.write_bytes(edits[-1])
        assert "scaffold.code-snippets.bak" in cli(verb).stdout
    assert [path.read_bytes() for path in sorted(file.parent.glob("*.bak*"))] == edits


def test_links_stay_links(cli, home, tmp_path):
    started(home, f"{CODE}/User", ".config/Cursor/User", "dotfiles")
    links = [home / CODE / "User/snippets", home / ".config/Cursor/User/snippets"]
    for link in links:
        link.symlink_to(home / "dotfiles")
    assert cli("install", "--dry-run").stdout.count("create") == 1
    cli("install")
    assert os.listdir(home / "dotfiles") == ["scaffold.code-snippets"]
    cli("uninstall")
    assert all(link.is_symlink() for link in links) and os.listdir(home / "dotfiles") == []


def test_a_read_only_folder_is_named_and_the_others_are_served(cli, monkeypatch, request):
    home = Path(tempfile.mkdtemp())  # pytest's own folder is closed to other users
    request.addfinalizer(lambda: shutil.rmtree(home))
    monkeypatch.setenv("HOME", str(home))
    started(home, f"{CODE}/User/snippets", ".config/Cursor")
    for folder in [home, *home.rglob("*")]:
        folder.chmod(0o555 if folder.name == "snippets" else 0o777)
    user = os.geteuid()

    def put_as_a_user(*args, **options):
        os.seteuid(user or 65534)  # root can write anywhere
        try:
            return put(*args, **options)
        finally:
            os.seteuid(user)

    monkeypatch.setattr("scaffold.cli.install.put", put_as_a_user)
    said = cli("install", ok=False).stderr
    assert f"Could not change {home / CODE / OURS}: Permission denied." in said
    assert list(read_tree(home)) == [f".config/Cursor/{OURS}"]


def test_with_no_editor_it_says_where_it_looked(cli, home):
    said = cli("install", ok=False).stderr
    assert all(editor.title in said for editor in EDITORS.values())
    assert str(home / CODE) in said and "--workspace" in said
    assert list(home.iterdir()) == []


@pytest.mark.parametrize(("variable", "name"), [("WSL_DISTRO_NAME", "WSL"), ("SSH_TTY", "SSH")])
def test_a_remote_session_is_sent_to_the_workspace(variable, name, cli, home, monkeypatch):
    monkeypatch.setenv(variable, "x")
    started(home, ".vscode-server/data")
    said = cli("install", ok=False).stderr
    assert f"Under {name}" in said and "scaffold install --workspace ." in said
    started(home, ".config/nvim")
    assert f"Under {name}" in cli("install").stderr
    assert cli("install", "--workspace", ".").stderr == ""
    assert cli("install", "--editor", "code-server").stderr == ""
