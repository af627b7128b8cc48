"""`scaffold export`: each format, read back with a parser that is not ours."""

import io
import json
import re
import zipfile
from xml.etree import ElementTree

import nbformat
import pytest
from editor_support import awkward_snippets
from helpers import ROOT, make_tree, python

from scaffold.catalog import Catalog
from scaffold.editors import jetbrains
from scaffold.editors.formats import FORMATS, all_snippets

SNIPPETS = all_snippets(Catalog())


@pytest.mark.parametrize("name", FORMATS)
def test_each_format_holds_a_users_block_and_replaces_nothing_unasked(name, cli, tmp_path):
    make_tree(tmp_path, {"own/blocks/mine.py.jinja": '{# description = "שלום" #}\nx = 1\n'})
    file = tmp_path / FORMATS[name].file_name
    cli("export", name, "--dry-run")
    assert not file.exists()
    cli("export", name)
    first = file.read_bytes()
    assert cli("export", name, "--out", "-").stdout_bytes == first
    assert "--force" in cli("--templates", "own", "export", name, ok=False).stderr
    cli("--templates", "own", "export", name, "--force")
    assert "שלום".encode() in file.read_bytes()
    assert file.with_name(f"{file.name}.bak").read_bytes() == first


def test_only_the_whole_scripts_are_file_templates(cli):
    table = json.loads(cli("export", "vscode", "--out", "-").stdout)
    assert {name for name in table if table[name].get("isFileTemplate")} == {
        "sklearn_script",
        "torch_script",
    }
    assert all((s["prefix"], s["scope"]) == (name, "python") for name, s in table.items())


def test_the_extension_is_complete_and_the_same_at_another_time_and_place(cli, tmp_path):
    content = cli("export", "vsix", "--out", "-").stdout_bytes
    python("-m", "scaffold", "export", "vsix", "--out", "later/x.vsix", cwd=tmp_path, umask=0o77)
    assert (tmp_path / "later/x.vsix").read_bytes() == content
    archive = zipfile.ZipFile(io.BytesIO(content))
    assert {member.date_time for member in archive.infolist()} == {(1980, 1, 1, 0, 0, 0)}
    package = json.loads(archive.read("extension/package.json"))
    path = package["contributes"]["snippets"][0]["path"].replace("./", "extension/")
    assert archive.read(path) == (ROOT / "snippets/scaffold.code-snippets").read_bytes()
    identity = ElementTree.fromstring(archive.read("extension.vsixmanifest")).find(".//{*}Identity")
    assert [identity.get(key) for key in ("Id", "Publisher", "Version")] == [
        package[key] for key in ("name", "publisher", "version")
    ]
    types = {item.get("Extension") for item in ElementTree.XML(archive.read("[Content_Types].xml"))}
    assert types == {name[name.rindex(".") :] for name in archive.namelist()} - {".xml"}


def test_live_templates_expand_to_our_text():
    snippets = SNIPPETS + awkward_snippets()
    root = ElementTree.fromstring(jetbrains.snippets_file(snippets))
    for snippet, template in zip(snippets, root, strict=True):
        variables = template.findall("variable")
        values = {v.get("name"): literals(v.get("defaultValue"))[0] for v in variables}
        assert expand(template.get("value"), values | {"END": "", "": "$"}) == snippet.text()
        assert [literals(v.get("expression")) for v in variables] == [
            list(stop.choices) for stop in snippet.stops
        ]
        assert template.find("context/option").attrib == {"name": "Python", "value": "true"}


def literals(expression):
    return [re.sub(r"\\(.)", r"\1", s) for s in re.findall(r'"((?:\\.|[^\\"])*)"', expression)]


def expand(text, values):
    return re.sub(r"\$([A-Z0-9_]*)\$", lambda found: values[found[1]], text)


def test_the_notebook_is_valid_with_a_heading_above_each_snippet(cli, tmp_path):
    description = "<script> costs $1, *or* _less_"
    make_tree(tmp_path, {"own/blocks/a_b.py.jinja": f'{{# description = "{description}" #}}\n1'})
    notebook = nbformat.reads(
        cli("--templates", "own", "export", "notebook", "--out", "-").stdout, 4
    )
    nbformat.validate(notebook)
    heading, _, *cells = notebook.cells
    assert heading.source == "## a_b\n\n" + r"\<script\> costs \$1, \*or\* \_less\_"
    assert [cell.source.split()[1] for cell in cells[::2]] == [s.entry.name for s in SNIPPETS]
    assert [cell.source for cell in cells[1::2]] == [s.text() for s in SNIPPETS]
