"""The committed snippets and their reference are fresh. Renew them with --snapshot-update."""

from helpers import ROOT

from scaffold.catalog import Catalog
from scaffold.editors import vscode
from scaffold.editors.formats import all_snippets
from scaffold.editors.notebook import markdown

TITLES = {"torch": "PyTorch", "sklearn": "scikit-learn"}
INTRODUCTION = """\
# Snippet reference

Type a name in a Python file, or print its code with `scaffold show NAME`. The code below has each
tab stop's default. PyTorch snippets rely on `torch_imports`; scikit-learn snippets bring their own
imports. [Editors](editors.md) explains how to install them.

This page is generated from the catalog by `pytest tests/snippets --snapshot-update`.
"""


def reference():
    snippets = all_snippets(Catalog())
    tables, sections = [], []
    for group in sorted({s.entry.group for s in snippets}, reverse=True):
        chosen = [snippet for snippet in snippets if snippet.entry.group == group]
        tables += [f"\n| {TITLES[group]} | |", "|---|---|"]
        tables += [
            f"| [{s.entry.name}](#{s.entry.name}) | {markdown(s.entry.description)} |"
            for s in chosen
        ]
        sections += [f"\n## {TITLES[group]}", *map(section, chosen)]
    return INTRODUCTION + "\n".join([*tables, *sections]) + "\n"


def section(snippet):
    text = f"\n### {snippet.entry.name}\n\n{markdown(snippet.entry.description)}.\n"
    text += f"\n```python\n{snippet.text()}\n```"
    menus = [" or ".join(f"`{c}`" for c in stop.choices) for stop in snippet.stops if stop.choices]
    return f"{text}\n\nChoices: {'; '.join(menus)}." if menus else text


def test_the_committed_snippets_are_fresh(cli, snapshot):
    snapshot.snapshot_dir = ROOT / "snippets"
    snapshot.assert_match(cli("export", "vscode", "--out", "-").stdout, "scaffold.code-snippets")


def test_a_projects_ready_made_snippets_are_those_that_rendering_gives():
    for group in TITLES:
        chosen = [s for s in all_snippets(Catalog()) if s.entry.group == group]
        names = [snippet.entry.name for snippet in chosen]
        assert vscode.blocks_file(Catalog(), names) == vscode.snippets_file(chosen)


def test_the_reference_is_fresh(snapshot):
    snapshot.snapshot_dir = ROOT / "docs"
    snapshot.assert_match(reference(), "snippet-reference.md")
