"""Moves the import lines of inserted blocks to the top, in the order that isort gives them."""

import re
import sys
from collections.abc import Iterable

from scaffold.fitting.syntax import Import

WIDTH = 88
STATEMENT = r"(?:from (\S+) )?import (\([^)#]*\)|[^\n#;(\\]+)\n"
LEADING = re.compile(rf"\n*{STATEMENT}")


def _read(statement: re.Match[str]) -> set[Import]:
    names = (name.strip() for name in statement[2].strip("()").split(","))
    return {Import(statement[1] or "", name) for name in names if name}


def split_imports(code: str) -> tuple[set[Import], str]:
    """A block's leading imports, and the rest."""
    imports, position = set(), 0
    while statement := LEADING.match(code, position):
        imports |= _read(statement)
        position = statement.end()
    return imports, code[position:].strip("\n")


def format_imports(imports: Iterable[Import]) -> str:
    """The standard library, a blank line, then everything else."""
    lines: dict[tuple[bool, bool, str, str], list[str]] = {}
    for module, name in imports:
        foreign = (module or name).split()[0].partition(".")[0] not in sys.stdlib_module_names
        alone = name if not module or " as " in name else ""
        lines.setdefault((foreign, bool(module), module or name, alone), []).append(name)
    sections: dict[bool, list[str]] = {}
    for (foreign, is_from, module, _), names in sorted(lines.items()):
        names.sort(key=lambda name: (not name.isupper(), not name[0].isupper(), name.lower()))
        line = f"from {module} import {', '.join(names)}" if is_from else f"import {module}"
        if is_from and len(line) > WIDTH:
            line = "\n".join([f"from {module} import (", *(f"    {name}," for name in names), ")"])
        sections.setdefault(foreign, []).append(line)
    return "\n\n".join("\n".join(section) for section in sections.values())


def add_imports(code: str, imports: set[Import]) -> str:
    """Give a Python file those of `imports` that it uses and lacks, after its own first ones."""
    for statement in re.finditer(rf"^ *{STATEMENT}", code, re.MULTILINE):
        imports = imports - _read(statement)
    words = set(re.findall(r"\w+", code))
    if not (missing := format_imports(item for item in imports if item.bound in words)):
        return code
    preamble = re.match(r'(#.*\n|\n)*("""(?s:.*?)"""\n)?', code)
    end = preamble.end() if preamble and preamble[2] else 0
    while statement_found := LEADING.match(code, end):
        end = statement_found.end()
    return f"{code[:end]}{missing}\n{code[end:]}" if end else f"{missing}\n\n{code}"
