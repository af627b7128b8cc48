"""Every built-in snippet is executed, with its defaults and with each choice."""

import os
from dataclasses import replace
from types import SimpleNamespace

import pytest
from helpers import make_tree, python
from snippet_support import complaints

from scaffold.catalog import Catalog
from scaffold.editors.formats import all_snippets
from scaffold.render import Renderer
from scaffold.verify.cases import Planner
from scaffold.verify.outcome import Machine
from scaffold.verify.snippets import run_cases

BLOCKS = Catalog().entries("block")
GROUPS = sorted({block.group for block in BLOCKS})


def cases_of(group):
    planner = Planner(Catalog())
    return [case for b in BLOCKS if b.group == group for case in planner.cases(b.name)]


def test_every_block_has_a_check_that_asserts():
    assert len(BLOCKS) >= 60
    assert [b.name for b in BLOCKS if "assert " not in (b.check or {}).get("test", "")] == []


@pytest.mark.parametrize("group", GROUPS)
def test_every_snippet_and_choice_passes_its_check_without_a_warning(group, device):
    cases = cases_of(group)
    answers = run_cases(cases, Machine(device))
    assert complaints(cases, answers) == {}
    if skipped := {answer.skipped for answer in answers} - {""}:
        required = {reason for reason in skipped if "torchvision" not in reason}
        assert not (required and os.environ.get("CI")), skipped
        pytest.skip(f"all the others passed, but: {skipped}")


def test_every_check_fails_when_its_snippet_is_left_out():
    def emptied(case):
        steps = [replace(s, code="") if s.role == "snippet" else s for s in case.steps]
        return replace(case, steps=steps)

    cases = [emptied(case) for group in GROUPS for case in cases_of(group) if not case.choice]
    answers = run_cases(cases, Machine("cpu"))
    pairs = zip(cases, answers, strict=True)
    assert [case.name for case, answer in pairs if not answer.problem and not answer.skipped] == []


@pytest.mark.parametrize(("capability", "dtype"), [((7, 5), "float16"), ((8, 0), "bfloat16")])
def test_mixed_precision_suits_the_gpu(capability, dtype):
    cuda = SimpleNamespace(get_device_capability=lambda device: capability)
    torch = SimpleNamespace(cuda=cuda, float16="float16", bfloat16="bfloat16")
    torch.device = lambda name: SimpleNamespace(type=name)
    space = {"torch": torch, "device": "cuda"}
    exec(Renderer(Catalog()).script(["torch_amp"]).partition("grad_scaler =")[0], space)
    assert space["dtype"] == dtype


def test_the_cases_are_the_defaults_and_each_choice_as_the_editor_gets_them():
    planner = Planner(Catalog())
    for snippet in all_snippets(Catalog()):
        steps = [step for case in planner.cases(snippet.entry.name) for step in case.steps]
        executed = {step.code for step in steps if step.role == "snippet"}
        offered = {snippet.text({s: choice}) for s in snippet.stops for choice in s.choices}
        assert executed >= offered | {snippet.text()}


def test_snippets_are_formatted_and_lint_free(tmp_path):
    files = {f"{s.entry.name}.py": s.text() + "\n" for s in all_snippets(Catalog())}
    del files["torch_imports.py"]  # other snippets use its names
    make_tree(tmp_path, files)
    ruff = ["-m", "ruff", "--isolated"]
    python(*ruff, "format", "--no-cache", "--diff", ".", cwd=tmp_path)
    rules = ["--select", "B,E,F,I,UP,W", "--ignore", "F821"]  # names come from the context
    python(*ruff, "check", "--no-cache", *rules, ".", cwd=tmp_path)
