"""`scaffold lsp`, through its standard input and output."""

import os
import sys

import pytest
from editor_support import THEIR_CODE, assert_trains
from helpers import make_tree
from lsp_client import SERVER, URI, Client, document

BLOCKS = {
    "blocks/mine_loop.py.jinja": """\
{#
description = "A loop of mine"

[fields]
rounding = ["floor", "ceil"]
#}
import math

for number in [1.5]:
    if number:
        print("${:}", math.{{ rounding }}(number))
""",
}
BROKEN = {
    "blocks/no_header.py.jinja": "x = 1\n",
    "blocks/unclosed.py.jinja": '{# description = "Unclosed" #}\n{% if %}\n',
}


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    folder = make_tree(tmp_path_factory.mktemp("templates"), BLOCKS)
    return os.environ | {"SCAFFOLD_TEMPLATES": str(folder)}


@pytest.fixture(scope="module")
def rich(environment):
    with Client(env=environment) as client:
        yield client


@pytest.fixture(scope="module")
def plain(environment):
    with Client(snippets=False, env=environment) as client:
        yield client


def test_an_item_is_whole_without_a_resolve_step(rich):
    rich.open(text := "import sys\n\nmine_")
    place = {"textDocument": {"uri": URI}, "position": rich.position(text)}
    answer = rich.request("textDocument/completion", **place)
    [item] = answer["items"]
    assert answer["isIncomplete"]
    assert not rich.capabilities["completionProvider"].get("resolveProvider")
    assert (item["label"], item["detail"]) == ("mine_loop", "A loop of mine")
    assert item["filterText"].startswith("mine_") and item["insertTextFormat"] == 2
    assert item["textEdit"]["newText"].split("\n") == [
        "for number in [1.5]:",
        "\tif number:",
        '\t\tprint("\\${:\\}", math.${1:floor}(number))',
    ]
    assert [edit["newText"].strip() for edit in item["additionalTextEdits"]] == ["import math"]
    assert item["documentation"]["value"].startswith("```python\nimport math\n\nfor number")


def test_only_a_client_that_asks_gets_choices(environment):
    with Client(options={"choices": True}, env=environment) as client:
        assert "${1|floor,ceil|}" in client.accept("mine_loop", "x = 1\nmine_")


def test_the_order_is_kept_and_comes_after_other_servers_names(rich):
    rich.open(THEIR_CODE + "torch_")
    items = rich.complete(THEIR_CODE + "torch_")
    keys = [item["sortText"] for item in items.values()]
    assert len(keys) > 30 and keys == sorted(set(keys)) and keys[0] > "zzz"
    assert "net.parameters()" in next(iter(items.values()))["textEdit"]["newText"]


def test_nothing_is_offered_inside_a_statement(rich):
    rich.open("import torch")
    assert rich.complete("import torch") == {}


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_plain_text_fits_the_file_and_trains(plain, newline, tmp_path):
    code = plain.accept("torch_adam", (THEIR_CODE + "optimizer").replace("\n", newline))
    code = plain.accept("torch_train", code + newline + "torch_tr")
    assert code.count("\n") == code.count(newline)
    assert_trains(code, tmp_path)


@pytest.mark.parametrize("unit", ["    ", "  ", "\t"])
def test_plain_text_is_indented_like_the_function_around_it(plain, unit, capsys):
    code = plain.accept("mine_loop", f"def main():\n{unit}x = 1\n{unit}mine_", "\n\n\nmain()\n")
    assert f"\n{unit}for number in [1.5]:\n{unit * 2}if number:\n{unit * 3}print" in code
    exec(code, {})
    assert capsys.readouterr().out == "${:} 1\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
def test_positions_are_in_the_clients_units(encoding, environment):
    with Client(snippets=False, encoding=encoding, env=environment) as client:
        assert client.capabilities["positionEncoding"] == encoding
        code = client.accept("mine_loop", "import abc  # 😀 é\nmine_", "  # 😀")
        assert code.startswith("import abc  # 😀 é\nimport math\n")
        assert code.endswith("math.floor(number))  # 😀")


@pytest.mark.parametrize("before", ["", "x = 1\r", "\f\nx = '\u2028\x85'\n"])
def test_only_a_newline_ends_a_line(plain, before, capsys):
    assert plain.capabilities["textDocumentSync"]["change"] == 1  # the whole text
    plain.open("")
    plain.change(text := before + "mine_")
    item = plain.complete(text)["mine_loop"]
    exec(plain.edited(text, [*item.get("additionalTextEdits", []), item["textEdit"]]), {})
    assert capsys.readouterr().out == "${:} 1\n"


def test_a_position_past_the_end_stands_for_the_end(rich):
    rich.open("x = 1\nmine_")
    assert list(rich.complete("x = 1\nmine_ and more")) == ["mine_loop"]
    assert list(rich.complete("\n\n\n")) == ["mine_loop"]


def test_a_cell_is_fitted_to_the_code_cells_around_it(rich):
    texts = [THEIR_CODE, "other = nn.Linear(1, 1)", "torch_"]
    uris = [f"cell:///my%20notebook.ipynb#{number}" for number in range(3)]
    cells = [{"kind": kind, "document": uri} for kind, uri in zip([2, 1, 2], uris, strict=True)]
    notebook = {"uri": "file:///my%20notebook.ipynb", "version": 0}
    rich.notify(
        "notebookDocument/didOpen",
        notebookDocument=notebook | {"notebookType": "jupyter-notebook", "cells": cells},
        cellTextDocuments=list(map(document, uris, texts, ["python", "markdown", "python"])),
    )
    assert rich.capabilities["notebookDocumentSync"]
    assert (
        "net.parameters()" in rich.complete("torch_", uris[2])["torch_adam"]["textEdit"]["newText"]
    )

    start = rich.position(THEIR_CODE.partition("net =")[0])
    rename = {"range": {"start": start, "end": start}, "text": "deep_"}
    change = {"document": {"uri": uris[0], "version": 1}, "changes": [rename]}
    rich.notify(
        "notebookDocument/didChange",
        notebookDocument=notebook,
        change={"cells": {"textContent": [change]}},
    )
    assert "deep_net" in rich.complete("torch_", uris[2])["torch_adam"]["textEdit"]["newText"]


def test_a_quick_fix_defines_a_missing_name(rich, tmp_path):
    use = "optimizer.zero_grad()\n"
    loop = (
        "for x, y in list(trainloader) * 10:\n"
        "    loss_fn(net(x), y).backward()\n"
        "    optimizer.step()\n"
        f"    {use}"
    )
    rich.open(text := (THEIR_CODE + use + loop).replace("\n", "\r\n"))
    place = rich.position(THEIR_CODE)
    asked = {"textDocument": {"uri": URI}, "range": {"start": place, "end": place}}
    actions = rich.request("textDocument/codeAction", **asked, context={"diagnostics": []})
    assert {action["kind"] for action in actions} == {"quickfix"}
    fixed = rich.edited(text, actions[0]["edit"]["changes"][URI])
    assert fixed.count("\n") == fixed.count("\r\n")
    assert_trains(fixed, tmp_path)
    other_kind = {"diagnostics": [], "only": ["source.organizeImports"]}
    assert rich.request("textDocument/codeAction", **asked, context=other_kind) == []


def test_each_broken_template_is_named_once_and_the_rest_are_served(tmp_path):
    make_tree(tmp_path, BLOCKS | BROKEN)
    with Client([*SERVER[:-1], "--templates", tmp_path, "lsp"]) as client:
        client.open("")
        for _ in range(2):
            assert {"mine_loop", "torch_train"} <= set(client.complete(""))
    first, second = sorted(client.shown)
    assert "no_header.py.jinja" in first and "unclosed.py.jinja" in second


@pytest.mark.parametrize(
    ("files", "said"), [({}, "not a templates"), ({"blocks/a.py": ""}, "a.py")]
)
def test_a_broken_folder_is_named_once_and_our_blocks_are_served(files, said, tmp_path):
    with Client([*SERVER[:-1], "--templates", make_tree(tmp_path, files), "lsp"]) as client:
        client.open("")
        for _ in range(2):
            assert "torch_train" in client.complete("")
    [message] = client.shown
    assert said in message


def test_it_imports_no_heavy_library_and_leaves_when_told(tmp_path):
    command = [sys.executable, "-X", "importtime", *SERVER[1:]]
    with (tmp_path / "log").open("w") as log, Client(command, stderr=log) as client:
        assert "net" in client.accept("torch_adam", THEIR_CODE + "torch_")
        client.request("shutdown")
        client.notify("exit")
        assert client.process.wait(60) == 0
    lines = (tmp_path / "log").read_text().splitlines()
    imported = {line.split("|")[-1].strip().split(".")[0] for line in lines}
    assert "pygls" in imported
    assert not imported & {"torch", "sklearn", "numpy", "pandas", "IPython"}
