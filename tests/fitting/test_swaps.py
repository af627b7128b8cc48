"""Each marked piece of a program is replaced by a fitted block, and the program is executed."""

import re
from pathlib import Path

from fitting_support import MARK, fitted

from scaffold.verify.cases import Case, Step
from scaffold.verify.outcome import Machine
from scaffold.verify.snippets import run_cases

PIECE = re.compile(r"( *)#< (.*)\n(?:.*\n)*? *#>\n")
TEXT = Path(__file__).with_name("programs.txt").read_text(encoding="utf-8")
PROGRAMS = dict(part.split("\n", 1) for part in TEXT.split("=== ")[1:])


def swaps(program):
    """The program as it is, then with each block in place of its piece."""
    yield "", program
    for piece in PIECE.finditer(program):
        text = f"{program[: piece.start()]}{piece[1]}{MARK}\n{program[piece.end() :]}"
        for block in piece[2].split(", "):
            yield block, fitted(text, block)


def cases():
    for title, text in PROGRAMS.items():
        program, _, test = text.partition("# test\n")
        for block, code in swaps(program):
            steps = [Step("snippet", title, code), Step("test", "test", f"{block = }\n{test}")]
            yield Case(title, block, steps, {})


def test_a_program_still_does_its_job_after_each_swap():
    every = list(cases())
    answers = run_cases(every, Machine("cpu"))
    pairs = zip(every, answers, strict=True)
    failures = [
        (c.name, c.choice, a.problem or a.warnings) for c, a in pairs if a.problem or broadcasts(a)
    ]
    assert len(every) > 45 and failures == []


def broadcasts(answer):
    return any("target size" in warning for warning in answer.warnings)
