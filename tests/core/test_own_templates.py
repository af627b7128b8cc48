"""--templates: adding and overriding, mistakes, and the guards around rendering."""

import json
import os
import shutil
from pathlib import Path

import pytest
from helpers import ROOT, make_tree, read_tree

HEADER = '{#\ndescription = "Mine"\n[fields]\nsize = 3\n#}\n'  # the body starts on line 6
MANIFEST = 'description = "Mine"\n'


def block(body):
    return {"own/blocks/mine.py.jinja": HEADER + body}


def project(files, manifest=""):
    files = {"template.toml": MANIFEST + manifest, **files}
    return {f"own/projects/mine/{name}": content for name, content in files.items()}


def test_overriding_a_block_changes_snippets_projects_and_lessons(cli):
    ours = cli("show", "torch_train", "--source").stdout
    make_tree(".", {"own/blocks/torch_train.py.jinja": ours.replace("scores", "logits")})
    env = {"SCAFFOLD_TEMPLATES": "own"}
    cli("new", "mlp-project", env=env)
    cli("lesson", "neural-network", env=env)
    cli("export", "vscode", "--out", "snippets.json", env=env)
    for path in ("mlp-project/train.py", "neural-network/teacher/solution.py", "snippets.json"):
        assert "loss = criterion(logits, targets)" in Path(path).read_text(encoding="utf-8")
    origins = {e["name"]: e["origin"] for e in json.loads(cli("list", "--json", env=env).stdout)}
    assert (origins["torch_train"], origins["torch_eval"]) == ("own", "built-in")
    assert cli("list", "torch_train", env=env).stdout.split()[:3] == ["torch_train", "block", "own"]


def test_a_part_is_layered_over_ours(cli):
    make_tree(".", {"own/parts/base/LICENSE": "Ours", "own/parts/model-mlp/model.py": "mine = 1\n"})
    cli("--templates", "own", "new", "mlp-project")
    tree = read_tree("mlp-project")
    assert (tree["LICENSE"], tree["model.py"]) == (b"Ours", b"mine = 1\n")
    assert "support/runs.py" in tree


def test_a_template_as_windows_saves_it_renders_the_same(cli):
    text = HEADER + "if True:\n    x = {{ size }}\n"
    make_tree(".", {"own/blocks/mine.py.jinja": "\ufeff" + text.replace("\n", "\r\n")})
    assert cli("--templates", "own", "show", "mine").stdout == "if True:\n    x = 3\n"


@pytest.mark.parametrize(
    ("body", "line", "message"),
    [
        ("a = 1\nb = {{ sise }}\n", 7, "'sise' is undefined"),
        ("a = 1\n{% if %}\n", 7, "Expected an expression"),
        ("{% if size == 3 %}a = 1{% endif %}\n", 6, "can only be printed"),
        ("a = 1\n\ndef broken(:\n", 8, "not valid Python"),
        ('a = 1\n{{ use("torch_trian") }}\n', 7, "Did you mean 'torch_train'?"),
        ('a = {{ use("torch_loss") }}\n', 6, "alone on its line"),
        ('{{ use("torch_loss", los="x") }}\n', 6, "no field or option 'los'"),
        ('{{ use("mine") }}\n', 6, "mine uses itself"),
        ("a = {{ size | int }}\n", 6, "can only be printed"),
        ("a = {{ size + 1 }}\n", 6, "can only be printed"),
        ("a = 1\nb = {{ 1 / 0 }}\n", 7, "ZeroDivisionError"),
        ("a = 1\nb = {{ 1 | jion }}\n", 7, "No filter named 'jion'"),
        ("{% macro m() %}\n{{ sise }}\n{% endmacro %}\n{{ m() }}", 7, "'sise' is undefined"),
        (r"a = '{{ '\x007\x00' }}'", None, "NUL"),
        # A template reaches neither Python's insides nor a file.
        ("{{ ''.__class__ }}", 6, "is unsafe"),
        ("{{ use.__globals__ }}", 6, "is unsafe"),
        ("{{ size._text }}", 6, "is unsafe"),
        ("{% include 'secret.txt' ignore missing %}", 6, "cannot read a file"),
        ("{% import 'secret.txt' as s %}", 6, "cannot read a file"),
        ("{% extends 'secret.txt' %}", 6, "cannot read a file"),
        # What grows by mistake is stopped.
        ("{{ 'a' * 10000000000 }}", 6, "more than 5,000,000 characters"),
        ("{{ 9 ** (9 ** 9) }}", 6, "more than 1,000 digits"),
        ("{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}", 6, "nested too deeply"),
        ("{% for a in '0123456789' %}" * 12 + "{% endfor %}" * 12, 6, "more than 20,000"),
        ("{% for a in '0123456789' %}" * 4 + "a" * 9000 + "{% endfor %}" * 4, None, "characters"),
        ("{% if 1 %}" * 3000 + "{% endif %}" * 3000, None, "nested too deeply"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_mistake_is_reported_with_its_file_and_line(cli, body, line, message):
    make_tree(".", block(body))
    error = cli("--templates", "own", "show", "mine", ok=False).stderr
    assert f"mine.py.jinja, line {line or ''}" in error and message in error


@pytest.mark.parametrize(
    ("header", "message"),
    [
        ("x = 1\n", "line 1: a block starts with a header"),
        ('{#\ndescription = "a"\nfields = [\n#}', "not valid TOML"),
        ('{#\ndescription = "a"\n[fields]\nx = { defualt = 1 }\n#}', "line 4: x has the unknown"),
    ],
)
def test_a_mistake_in_a_header(cli, header, message):
    make_tree(".", {"own/blocks/mine.py.jinja": header})
    assert message in cli("--templates", "own", "show", "mine", ok=False).stderr


def test_blocks_that_double_each_other_stop_quickly(cli):
    def uses(number):
        return HEADER + f'{{{{ use("b{number}") }}}}\n' * 30

    make_tree(".", {f"own/blocks/b{n}.py.jinja": uses(n + 1) for n in range(8)})
    make_tree(".", {"own/blocks/b8.py.jinja": HEADER + "x = 1\n"})
    assert "more than 20,000" in cli("--templates", "own", "show", "b0", ok=False).stderr


def test_a_long_chain_of_blocks_is_refused(cli):
    chain = {f"own/blocks/b{n}.py.jinja": HEADER + f'{{{{ use("b{n + 1}") }}}}' for n in range(20)}
    make_tree(".", chain)
    assert "more than 10 deep" in cli("--templates", "own", "show", "b0", ok=False).stderr


def test_a_huge_template_is_refused(cli):
    make_tree(".", block("#" * 1_000_001))
    assert "over 1,000,000 bytes" in cli("--templates", "own", "show", "mine", ok=False).stderr


@pytest.mark.parametrize(
    ("link", "target"),
    [
        ("own/projects/mine/notes.txt", "secret/notes.txt"),
        ("own/projects/mine/notes.txt.jinja", "secret/notes.txt"),
        ("own/projects/mine/folder", "secret"),
        ("own/projects/other", "secret"),
        ("own/blocks", "secret"),
        ("own/parts/base", "secret"),
    ],
)
@pytest.mark.posix
def test_a_link_cannot_read_outside_the_folder(cli, link, target):
    make_tree(".", {**project({}, 'parts = ["base"]'), "secret/notes.txt": "secret"})
    Path(link).parent.mkdir(exist_ok=True)
    Path(link).symlink_to(Path(target).resolve())
    assert "leads outside" in cli("--templates", "own", "new", "mine", ok=False).stderr
    assert not Path("mine").exists()


def test_a_part_cannot_name_a_folder_outside(cli):
    make_tree(".", {**project({}, 'parts = ["../../secret"]'), "secret/a": "", "own/parts/a/a": ""})
    error = cli("--templates", "own", "new", "mine", ok=False).stderr
    assert "template.toml, line 2: there is no folder" in error


def test_a_file_name_cannot_write_outside_the_destination(cli):
    make_tree(".", project({"...jinja": "text"}))
    assert "leads outside" in cli("--templates", "own", "new", "mine", ok=False).stderr
    assert os.listdir() == ["own"]


def test_generating_runs_no_file_of_the_template(cli):
    code = "open('ran', 'w')\n"
    make_tree(".", project({"train.py": code, "hooks/post_gen_project.py.jinja": code}))
    cli("--templates", "own", "new", "mine")
    assert Path("mine/train.py").read_text() == code
    assert not list(Path().rglob("ran"))


def test_an_error_in_one_file_leaves_no_project(cli):
    make_tree(".", project({"a.txt": "fine", "z.txt.jinja": "one\n{{ missing }}\n"}))
    assert "z.txt.jinja, line 2" in cli("--templates", "own", "new", "mine", ok=False).stderr
    assert os.listdir() == ["own"]


def test_a_renamed_copy_of_a_project_works_like_the_original(cli):
    shutil.copytree(ROOT / "templates/projects/regression-project", "own/projects/mine")
    cli("--templates", "own", "new", "mine")
    cli("new", "regression-project")
    for name in ("data.py", "config.toml", "tests/test_project.py"):
        assert read_tree("mine")[name] == read_tree("regression-project")[name]
