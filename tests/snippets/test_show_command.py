"""`scaffold show`: what it says is missing, how blocks follow each other, and --out."""

from pathlib import Path

import pytest
from helpers import make_tree

from scaffold.catalog import Catalog, Folder, Source
from scaffold.render import Renderer
from scaffold.render.names import read_names

START = "torch_imports torch_device torch_hparams torch_data"


def own(**blocks):
    texts = {name: f'{{#\ndescription = "Mine"\n{text}\n' for name, text in blocks.items()}
    return make_tree("own", {f"blocks/{name}.py.jinja": text for name, text in texts.items()})


@pytest.mark.parametrize(
    ("blocks", "note"),
    [
        (f"{START} torch_model", "torch_model needs `MLP`. Put torch_mlp before it."),
        (f"{START} torch_model torch_mlp", "torch_model needs `MLP`. Move torch_mlp before it."),
        ("torch_cnn", "torch_cnn needs `nn`. Put torch_imports before it."),
        (
            "sklearn_linear sklearn_pipeline",
            "sklearn_pipeline needs `preprocess`. Put sklearn_columns before it.",
        ),
        (
            "sklearn_kmeans --set X=mine",
            "sklearn_kmeans needs `mine`. No block defines it, so your own code must.",
        ),
        (
            f"{START} torch_mlp torch_model torch_loss torch_adam torch_train torch_one_cycle",
            "torch_one_cycle needs a call of scheduler.step(), and no later block has one.",
        ),
    ],
)
def test_a_gap_is_named_on_stderr(cli, blocks, note):
    shown = cli("show", *blocks.split())
    assert shown.stderr == f"Note: {note}\n" and "Note:" not in shown.stdout


@pytest.mark.parametrize("blocks", ["torch_script", "sklearn_script", "torch_cnn torch_imports"])
def test_a_complete_script_gets_no_note(cli, blocks):
    assert cli("show", *blocks.split()).stderr == ""


@pytest.mark.parametrize(
    ("code", "needed", "needed_later"),
    [
        ("x = f(x)\ny = x", "f x", ""),
        ("n += 1", "n", ""),
        ("for a in items:\n    b = a\n    print(b)", "items", ""),
        ("z = [a * k for a in items if (lambda v: v > m)(a)]", "items k m", ""),
        ("def f(a=d):\n    return a + g() + h\ndef g(): ...", "d", "h"),
        ("class A(Base):\n    def m(self):\n        super().m(w)", "Base", "w"),
        ("import os.path\nfrom a import b as c\nos.f(c)", "", ""),
    ],
)
def test_the_names_that_code_needs(code, needed, needed_later):
    names = read_names(code)
    assert (names.needed, names.needed_later) == (set(needed.split()), set(needed_later.split()))


def test_a_users_block_joins_a_family_and_set_has_the_last_word(cli):
    header = '[fields]\nname = "Wide"\n[tells]\nnetwork = "{{ name }}"\narguments = "3"\n#}\n'
    flags = ["--templates", own(wide=header + "{{ name }} = print"), "show", "wide", "torch_model"]
    assert "model = Wide(3)" in cli(*flags).stdout
    assert "model = W(4)" in cli(*flags, "--set", "name=W", "--set", "arguments=4").stdout


@pytest.mark.parametrize(
    ("header", "words"),
    [
        ("tells = 3", "line 3: write [tells]"),
        ('[follows]\nsize = "1"', "line 3: [follows] names 'size', which is no field"),
        ('\n[tells]\nsize = "{{ sise }}"', "line 4: 'sise' is undefined"),
    ],
)
def test_a_mistake_in_a_blocks_facts_is_reported_with_its_line(cli, header, words):
    folder = own(mine=f"{header}\n#}}\nx = 1")
    assert words in cli("--templates", folder, "show", "mine", ok=False).stderr


def test_a_project_gets_exactly_the_blocks_that_it_asks_for():
    blocks = ["torch_data", "torch_cnn", "torch_model", "torch_one_cycle", "torch_train"]
    text = "".join(f'{{{{ use("{name}") }}}}\n' for name in blocks)
    code = Renderer(Catalog()).file(Source(Folder(Path()), Path("a.py.jinja"), text), {})
    assert "model = MLP(" in code and "val_loader" not in code and " scheduler.step()\n" not in code
    assert "scheduler.step()  #" not in code


def test_out_writes_what_would_be_printed_and_keeps_another_file(cli):
    shown = cli("show", "sklearn_csv", "--set", "target=מחיר").stdout
    cli("show", "sklearn_csv", "--set", "target=מחיר", "--out", "new/fit.py")
    assert Path("new/fit.py").read_bytes() == shown.encode()
    assert "--force" in cli("show", "sklearn_fit", "--out", "new/fit.py", ok=False).stderr
    assert "needs `model`" in cli("show", "sklearn_fit", "--out", "new/fit.py", "--force").stderr
    assert Path("new/fit.py.bak").read_bytes() == shown.encode()


def test_out_saves_a_blocks_source_as_an_override(cli):
    cli("show", "torch_train", "--source", "--out", "own/blocks/torch_train.py.jinja")
    assert (
        cli("--templates", "own", "show", "torch_train").stdout == cli("show", "torch_train").stdout
    )
