"""`scaffold install --server`, in a home folder of its own."""

import json
import sys
import tomllib

import pytest
from editor_support import ODD_NAME
from helpers import make_tree, read_tree
from lsp_client import Client
from test_install_command import CODE, OURS, OWN_BLOCK, STORAGE, home, started  # noqa: F401

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the folders are those of Linux")
EXTENSION = "extensions/scaffold-ml.scaffold-server"
INDEX = ".vscode/extensions/extensions.json"
THEIR_INDEX = '[{"identifier":{"id":"ms-python.python"},"version":"1","relativeLocation":"é"}]'
LANGUAGES = ".config/helix/languages.toml"
PLUGIN = ".config/nvim/plugin/scaffold.lua"
HELIX_OWN = ["ty", "ruff", "jedi", "pylsp", "zuban"]
PYTHON = '[[language]]\nname = "python"\n'
INTERLEAVED = f"""\
# mine
[[language]]
name = "rust"
language-servers = ["a"]  # fast

[language-server.b]
command = "b"

{PYTHON}language-servers = [
  {{ name = "b", only-features = ["format"] }},  # [sic]
  "pyright",
]
"""


def test_it_replaces_the_plain_snippets_and_each_way_can_be_undone(cli, tmp_path):
    theirs = {
        STORAGE: json.dumps({"userDataProfiles": [{"name": "Data", "location": "1a"}]}),
        INDEX: THEIR_INDEX,
        ".config/nvim/init.lua": "-- mine",
        LANGUAGES: INTERLEAVED,
    }
    folder = make_tree(tmp_path / "home", theirs)
    before = read_tree(folder)
    assert "scaffold install --server" in cli("install").stdout
    plain = read_tree(folder)
    assert "remove" in cli("install", "--server", "--dry-run").stdout
    assert read_tree(folder) == plain

    assert "CTRL-X CTRL-O" in cli("install", "--server").stdout
    served = read_tree(folder)
    files = ["package.json", "extension.js", "command.json"]
    assert set(served) - set(before) == {PLUGIN, *(f".vscode/{EXTENSION}/{f}" for f in files)}
    python, ours = json.loads(served[INDEX])
    assert [python] == json.loads(THEIR_INDEX) and ours["metadata"]["isApplicationScoped"]
    assert cli("install", "--server").stdout.count("identical") == 6
    cli("uninstall", "--dry-run")
    cli("install", "--dry-run")
    assert read_tree(folder) == served

    cli("install")
    assert read_tree(folder) == plain | {LANGUAGES: served[LANGUAGES]}  # Helix has no plain ones
    cli("install", "--server")
    cli("uninstall")
    assert read_tree(folder) == before


def test_edited_files_are_kept(cli, tmp_path):
    folder = make_tree(tmp_path / "home", {f"{CODE}/{OURS}": "{}", PLUGIN: "-- mine"})
    cli("install", "--server")
    assert (folder / CODE / f"{OURS}.bak").read_text() == "{}"
    assert (folder / f"{PLUGIN}.bak").read_text() == "-- mine"
    (folder / PLUGIN).write_text(edited := (folder / PLUGIN).read_text() + "-- a note")
    cli("uninstall")
    assert (folder / f"{PLUGIN}.bak1").read_text() == edited


def test_the_command_remembers_the_templates_and_never_imports_the_users_module(cli, tmp_path):
    make_tree(tmp_path / ODD_NAME, OWN_BLOCK)
    cli("--templates", f"{ODD_NAME}/own", "install", "--server", "--user-data-dir", "data")
    command = json.loads((tmp_path / "data" / EXTENSION / "command.json").read_bytes())
    project = make_tree(
        tmp_path / "project", {"scaffold/__init__.py": "1 / 0", "click.py": "1 / 0"}
    )
    with Client(command, cwd=project, env={"PYTHONPATH": "."}) as client:
        assert client.accept("mine", "mine").endswith("x = 1")


@pytest.mark.parametrize(
    ("options", "folder"),
    [
        ("--editor cursor", "home/.cursor"),
        ("--editor vscodium", "home/.vscode-oss"),
        ("--editor code-server", "home/.local/share/code-server"),
        ("--editor vscode --user-data-dir data", "home/.vscode"),
        ("--user-data-dir data", "data"),
        ("--extensions-dir remote/extensions", "remote"),
    ],
)
def test_where_the_extension_goes(options, folder, cli, tmp_path):
    cli("install", "--server", *options.split())
    assert list(tmp_path.rglob("extension.js")) == [tmp_path / folder / EXTENSION / "extension.js"]
    cli("uninstall", *options.split())
    assert read_tree(tmp_path) == {f"{folder}/extensions/extensions.json": b"[]"}


def test_a_portable_editor_keeps_it_beside_its_settings(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("VSCODE_PORTABLE", str(tmp_path / "stick"))
    cli("install", "--server", "--editor", "vscode")
    assert (tmp_path / "stick" / EXTENSION).is_dir()


def test_no_index_is_begun_that_would_make_vscode_delete_other_extensions(cli, tmp_path):
    make_tree(tmp_path, {"data/extensions/theirs/package.json": "{}"})
    cli("install", "--server", "--user-data-dir", "data")
    assert not (tmp_path / "data/extensions/extensions.json").exists()


def test_an_earlier_uninstall_in_the_editor_is_cancelled(cli, tmp_path):
    version = cli("--version").stdout.split()[-1]
    marked = {f"scaffold-ml.scaffold-server-{version}": True, "theirs-1": True}
    make_tree(tmp_path, {"data/extensions/.obsolete": json.dumps(marked)})
    cli("install", "--server", "--user-data-dir", "data")
    assert (tmp_path / "data/extensions/.obsolete").read_text() == '{"theirs-1":true}'


def test_the_exported_extension_is_named(cli, tmp_path):
    index = THEIR_INDEX.replace("ms-python.python", "scaffold-ml.scaffold-snippets")
    make_tree(tmp_path, {"data/extensions/extensions.json": index})
    assert "shows twice" in cli("install", "--server", "--user-data-dir", "data").stdout


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (INDEX, "[{"),
        (INDEX, "[1]"),
        (LANGUAGES, "[[language"),
        (LANGUAGES, b"\xff"),
        (LANGUAGES, "language = 3"),
        (LANGUAGES, 'language = [{ name = "python" }]'),
        (LANGUAGES, '[language-server.scaffold]\ncommand = "mine"\n'),
    ],
)
def test_a_file_that_cannot_be_edited_is_named_and_left_alone(name, content, cli, tmp_path):
    folder = make_tree(tmp_path / "home", {name: content, ".config/nvim/init.lua": ""})
    if name == INDEX:
        started(folder, CODE)
    cli("install")
    before = read_tree(folder)
    assert str(folder / name) in cli("install", "--server", ok=False).stderr
    del before[".config/nvim/snippets/python/scaffold.json"]
    assert read_tree(folder) == before | {PLUGIN: (folder / PLUGIN).read_bytes()}


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("text", "servers"),
    [
        (None, HELIX_OWN),
        ("", HELIX_OWN),
        ("# only a comment", HELIX_OWN),
        (f"{PYTHON}auto-format = true  # yes\n[language.auto-pairs]\n'(' = ')'\n", HELIX_OWN),
        (f'{PYTHON}language-servers = [ "pyright" ] # mine', ["pyright"]),
        (f'{PYTHON}language-servers = [\n  "pyright" # mine\n]\n', ["pyright"]),
        (f"{PYTHON}language-servers = []\n", []),
        (INTERLEAVED, [{"name": "b", "only-features": ["format"]}, "pyright"]),
    ],
)
def test_helix_keeps_its_servers_and_gets_its_file_back(text, servers, newline, cli, tmp_path):
    theirs = {} if text is None else {"helix/languages.toml": text.replace("\n", newline).encode()}
    make_tree(tmp_path, theirs)
    options = ["--editor", "helix", "--user-data-dir", "helix"]
    for _ in range(2):
        cli("install", "--server", *options)
        settings = tomllib.loads((tmp_path / "helix/languages.toml").read_text())
        [python] = [entry for entry in settings["language"] if entry["name"] == "python"]
        assert python["language-servers"] == [*servers, "scaffold"]
        assert settings["language-server"]["scaffold"]["command"] == sys.executable
    cli("uninstall", *options)
    assert read_tree(tmp_path) == theirs


def test_what_the_user_adds_for_helix_afterwards_survives(cli, tmp_path):
    cli("install", "--server", "--editor", "helix")
    file = tmp_path / "home" / LANGUAGES
    own = '\n# mine\n[language-server.pyright]\ncommand = "pyright"\n'
    file.write_text(file.read_text().replace('"ty"', '"pyright"') + own)
    cli("install", "--server")
    cli("uninstall")
    settings = tomllib.loads(file.read_text())
    assert settings["language"][0]["language-servers"] == ["pyright", *HELIX_OWN[1:]]
    assert list(settings["language-server"]) == ["pyright"] and own in file.read_text()


def test_what_cannot_work_is_refused_with_the_way_out(cli, tmp_path, monkeypatch):
    assert (
        "uninstall --workspace" in cli("install", "--server", "--workspace", ".", ok=False).stderr
    )
    assert "Add --server" in cli("install", "--editor", "helix", ok=False).stderr
    started(tmp_path / "home", ".var/app/com.visualstudio.code/config/Code")
    assert "Flatpak" in cli("install", "--server", ok=False).stderr
    monkeypatch.setenv("SSH_TTY", "x")
    assert "~/.vscode-server/extensions" in cli("install", "--server", ok=False).stderr
    monkeypatch.setattr(sys, "prefix", str(tmp_path / "uv/archive-v0/abc"))
    assert "uv tool install" in cli("install", "--server", "--editor", "vscode", ok=False).stderr
    assert read_tree(tmp_path) == {}
