"""Seeded properties of reading a buffer, and of what is put into it."""

import ast
import io
import random
import re
import tokenize

import pytest
from fitting_support import assistant
from helpers import ROOT
from test_swaps import PROGRAMS

from scaffold.fitting import Cursor
from scaffold.fitting.lines import logical_lines
from scaffold.render.names import find_uses

SOURCES = [program.partition("# test\n")[0] for program in PROGRAMS.values()]
MARKS = [*"()[]{}'\"\\#:,=.\t\r\n *", '"""', "\n    ", "lambda ", "def ", "self.", "é", "😀", "%"]


def test_logical_lines_are_those_of_pythons_tokenizer():
    for path in random.Random(0).sample(sorted(ROOT.glob("scaffold/**/*.py")), 60):
        text = path.read_text(encoding="utf-8")
        tokens = tokenize.generate_tokens(io.StringIO(text).readline)
        ends = [token.start[0] for token in tokens if token.type == tokenize.NEWLINE]
        assert [line.end for line in logical_lines(text)] == ends, path


def test_each_use_of_a_name_is_found_where_it_stands():
    for snippet in (offer.snippet for offer in assistant().offers(Cursor("", 0, 0))):
        text = f'"é😀"; pass\n{snippet.text()}'
        for use in find_uses(text):
            is_imported = re.search(rf"import .*\b{use.name}\b|^    {use.name},$", text, re.M)
            assert text.startswith(use.name, use.start) or is_imported, (snippet.entry.name, use)


@pytest.mark.parametrize("seed", range(4))
def test_a_mangled_buffer_gets_blocks_that_are_valid_python(seed):
    rng, answered = random.Random(seed), 0
    for _ in range(15):
        text = rng.choice(SOURCES)
        for _ in range(rng.randint(1, 12)):
            at = rng.randrange(len(text))
            text = text[:at] + rng.choice(MARKS) + text[at + rng.choice([0, 0, 1, 5, 40]) :]
        lines = text.split("\n")
        line = rng.randrange(len(lines))
        lines.insert(line, "")
        cursor = Cursor("\n".join(lines), line, 0)
        for offer in assistant().offers(cursor):
            ast.parse(offer.snippet.text())
            answered += 1
        assistant().fixes(cursor._replace(line=line + 1))
    assert answered > 300 and assistant().problems == []


@pytest.mark.parametrize("seed", range(3))
def test_no_block_assigns_to_a_name_that_holds_something_else(seed):
    plain = assistant().offers(Cursor("", 0, 0))
    own = sorted({u.name for o in plain for u in find_uses(o.snippet.text()) if u.start >= 0})
    taken = set(random.Random(seed).sample(own, len(own) // 2))
    text = "".join(f"{name} = open('notes.txt')\n" for name in sorted(taken)) + "\n"
    for offer in assistant().offers(Cursor(text, len(taken), 0)):
        code = (offer.imports.text if offer.imports else "") + offer.snippet.text()
        uses = find_uses(code)
        assigned = {use.name for use in uses if use.is_own}
        updated = {use.name for use in uses if not use.is_own}
        assert assigned & taken <= updated, offer.snippet.entry.name
