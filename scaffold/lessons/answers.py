"""Puts other code into a solution's steps: an author's wrong answers, for `verify`."""

import re
import textwrap
from typing import Any, NamedTuple

from scaffold.catalog import Source
from scaffold.support.core.spelling import suggest

STEP_CODE = re.compile(r'^with lesson\.step\("(\w+)"\):\n((?:(?: .*)?\n)*)', re.MULTILINE)
FORM = 'write [[STEP]], then is = "MISTAKE", then code = "..." or edit = ["old", "new"].'


class WrongAnswer(NamedTuple):
    step: str
    mistake: str
    script: str


def steps_of(script: str) -> dict[str, str]:
    """Each step's code, without its indentation."""
    return {name: textwrap.dedent(body).strip("\n") for name, body in STEP_CODE.findall(script)}


def answered(script: str, /, **answers: str) -> str:
    """The script with other code in some of its steps."""

    def replace(found: re.Match[str]) -> str:
        if found[1] not in answers:
            return found[0]
        return f'with lesson.step("{found[1]}"):\n{textwrap.indent(answers[found[1]], "    ")}\n\n'

    return STEP_CODE.sub(replace, script)


def wrong_answers(source: Source, solution: str) -> list[WrongAnswer]:
    """The solution once for each entry of `source`, with that entry's slip in it."""
    steps, found = steps_of(solution), []
    for step, entries in source.toml().items():
        line = source.line_of(step)
        if step not in steps:
            raise source.error(f"there is no step {step!r}. {suggest(step, list(steps))}", line)
        for entry in entries if isinstance(entries, list) else [{}]:
            if not _well_formed(entry):
                raise source.error(FORM, line)
            code, edit = entry.get("code", steps[step]), entry.get("edit", [])
            for old, new in zip(edit[::2], edit[1::2], strict=True):
                if old not in code:
                    raise source.error(f"the solution of {step} has no {old!r} to edit.", line)
                code = code.replace(old, new)
            found.append(WrongAnswer(step, entry["is"], answered(solution, **{step: code})))
    return found


def _well_formed(entry: Any) -> bool:
    if not isinstance(entry, dict) or entry.keys() not in ({"is", "code"}, {"is", "edit"}):
        return False
    edit = entry.get("edit", [])
    if not isinstance(edit, list) or len(edit) % 2:
        return False
    return all(isinstance(text, str) for text in [entry["is"], entry.get("code", ""), *edit])
