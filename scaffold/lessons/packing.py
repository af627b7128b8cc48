"""Puts lessonkit, a lesson's checks and its plan into the one Python text that its file carries."""

import re
from collections.abc import Mapping
from pprint import pformat

from scaffold.lessonkit.records import Plan
from scaffold.lessons.template import LESSONKIT, Template

PACKAGE = "scaffold_lessonkit"
"""What lessonkit is called in a lesson's file, where scaffold itself may be installed or not."""
LEFT_OUT = ("grader.py", "unpacking.py")
"""No student may have the first. The second imports the others, so the text begins with it."""
START = f"""
def start(namespace):
    install(MODULES)
    from {PACKAGE}.lesson import begin

    return begin(PLAN, namespace)
"""


def packed_lesson(template: Template, plan: Plan) -> str:
    """Python that defines `start(namespace)`, which returns the `lesson` object."""
    modules = packed_modules(kit_modules(template.watched) | check_modules(template, PACKAGE))
    return f"{modules}PLAN = {pformat(plan, width=1000, sort_dicts=False)}\n{START}"


def packed_modules(modules: Mapping[str, str]) -> str:
    """Python after which `install(MODULES)` makes `modules` importable."""
    importer = (LESSONKIT / "unpacking.py").read_text(encoding="utf-8")
    listed = "".join(f"MODULES[{name!r}] = {_quoted(text)}\n\n" for name, text in modules.items())
    return f"{importer}\n\nMODULES = {{}}\n{listed}"


def kit_modules(watched: bool) -> dict[str, str]:
    """The text of each module of lessonkit that a student's file needs, by its name there."""
    paths = LESSONKIT.rglob("*.py") if watched else LESSONKIT.glob("*.py")
    modules = {}
    for file in sorted(path.relative_to(LESSONKIT).as_posix() for path in paths):
        if file not in LEFT_OUT:
            name = f"{PACKAGE}/{file}".removesuffix(".py").removesuffix("/__init__")
            modules[name.replace("/", ".")] = (LESSONKIT / file).read_text(encoding="utf-8")
    return modules


def check_modules(template: Template, package: str) -> dict[str, str]:
    """The text of each module of checks, and of `lesson_kit`, which leads to `package`."""
    checks = {name: source.text for name, source in template.checks.items()}
    return {"lesson_kit": f"from {package}.kit import *\n", **checks}


def _quoted(text: str) -> str:
    """A literal that keeps the lines of `text` where it can, for whoever unpacks it to read."""
    plain = text.endswith("\n") and "'''" not in text and not re.search(r"[\0\r]", text)
    return f"r'''{text}'''" if plain else repr(text)
