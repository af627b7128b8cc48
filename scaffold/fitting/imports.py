"""How the user's file reaches a library's names, and where a new import goes."""

import ast
import re
from functools import cache, cached_property
from itertools import count

from scaffold.fitting.code import MODULE, Code
from scaffold.fitting.syntax import Import, constant

PREAMBLE = re.compile(r"#!|#.*coding[:=]|#\s*%%|%%")
"""Lines that must stay first."""


class Imports:
    def __init__(self, code: Code, claimed: set[str]) -> None:
        """`claimed` has the names that the code below expects for variables."""
        self._code, self._claimed = code, claimed
        self._names: dict[str, str] = {}
        """The user's name for each thing that is imported at the cursor."""
        self._has_aliases = False
        self.reach = cache(self._reach)
        for name, bindings in code.bindings.items():
            in_force = bindings if name == "*" else filter(None, [code.binding(name, code.here)])
            for bind, at, _ in in_force:
                if bind.path:
                    self._names[bind.path] = name
                    self._has_aliases |= code.lines[at].code.startswith("import torch.nn as")

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(sorted(self._names.values()))

    def _reach(self, needed: Import, text: str) -> tuple[str, Import | None]:
        """`text`, such as `optim.Adam`, as this file would write it, and any import it needs."""
        attributes = text.split(".")[1:]
        path = needed.path.split(".")
        if needed.name != needed.bound and needed.path == needed.bound:  # import os.path
            return text, None if needed.name in self._code.reads else needed
        for length in range(len(attributes), -1, -1):
            if name := self._name_for([*path, *attributes[:length]]):
                return ".".join([name, *attributes[length:]]), None
        is_blocked = self._is_blocked(needed.bound, needed.path)
        for length in range(len(path) - 1, 0, -1):
            if ancestor := self._names.get(".".join(path[:length])):
                long = ".".join([ancestor, *path[length:]])
                if self._is_written_so(long, path, length) or is_blocked and path[0] == "torch":
                    return ".".join([long, *attributes]), None
        if is_blocked:
            aliases = (f"{needed.bound}_{number}" for number in count(2))
            alias = next(alias for alias in aliases if not self._is_blocked(alias, needed.path))
            renamed = needed._replace(name=f"{needed.name.partition(' as ')[0]} as {alias}")
            return ".".join([alias, *attributes]), renamed
        if self._has_aliases and needed.module == "torch":
            return text, Import("", f"{needed.path} as {needed.bound}")
        return text, needed

    @cached_property
    def line(self) -> int:
        """Where a new import goes: after the imports at the top, or else after the docstring."""
        code = self._code
        line = 0
        while line < code.lines[code.here].number and PREAMBLE.match(code.physical[line]):
            line += 1
        for at in range(code.first, code.here):
            node = code.statements[at].node
            is_docstring = isinstance(node, ast.Expr) and isinstance(constant(node.value), str)
            if isinstance(node, ast.Import | ast.ImportFrom) or is_docstring and at == code.first:
                line = code.lines[at].end if code.parents[at] == MODULE else line
            elif not code.lines[at].code.startswith(("%", "!")):
                break
        # Nothing may stand before a byte order mark, so there the block takes its imports along.
        return code.lines[code.here].number if code.physical[line].startswith("\ufeff") else line

    def _is_blocked(self, name: str, path: str) -> bool:
        """Whether the user has a name for anything else, before the cursor or after it."""
        code = self._code
        scopes = (MODULE, code.scopes[code.here])
        own = [b for b in code.bindings.get(name, []) if b.scope in scopes]
        return any(b.bind.path != path for b in own) or name in self._claimed

    def _name_for(self, path: list[str]) -> str:
        if name := self._names.get(".".join(path)):
            return name
        if ".".join([*path[:-1], "*"]) in self._names and not self._is_blocked(path[-1], ""):
            return path[-1]
        # tqdm.auto.tqdm does as well as tqdm.tqdm.
        binding = self._code.binding(path[-1], self._code.here)
        is_deeper = binding and binding.bind.path.startswith(".".join([*path[:-1], ""]))
        return path[-1] if is_deeper and len(path) > 1 and path[0] != "numpy" else ""

    def _is_written_so(self, long: str, path: list[str], length: int) -> bool:
        """Whether the file's habit is to write `torch.optim` or `metrics.r2_score`."""
        reads, is_own_module = self._code.reads, length == len(path) - 1
        if path[0] != "torch" or length > 1:
            return is_own_module and (length > 1 or path[0] != "sklearn") or long in reads
        has_short_names = any(known.startswith("torch.") for known in self._names)
        is_habit = "torch.nn" in reads and not has_short_names and is_own_module
        return is_habit or (long if is_own_module else long.rpartition(".")[0]) in reads
