"""Says what a script made of blocks still lacks, and which block would supply it."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

from scaffold.catalog import Entry
from scaffold.errors import ScaffoldError
from scaffold.render.imports import format_imports
from scaffold.render.names import Names, called, read_names
from scaffold.render.renderer import Renderer, Script

MAX_SUGGESTIONS = 3


def gaps(renderer: Renderer, script: Script) -> Iterator[str]:
    """A sentence for each name that is missing, and for each block that is left without effect."""
    suppliers = _Suppliers(renderer)
    known = read_names(format_imports(script.imports)).defined
    blocks = [(entry, read_names(body)) for entry, body in script.bodies]
    anywhere = known.union(*(names.defined for _, names in blocks))
    for position, (entry, names) in enumerate(blocks):
        missing = (names.needed - known) | (names.needed_later - anywhere - known)
        for name in sorted(missing):
            later = [other.name for other, found in blocks[position + 1 :] if _gives(found, name)]
            advice = f"Move {later[0]} before it." if later else suppliers.advice(entry, name)
            yield f"{entry.name} needs `{name}`. {advice}"
        known |= names.defined | missing  # each name is reported once
        if call := entry.header.get("needs_call"):
            rest = (body for _, body in script.bodies[position:])
            if not any(call in called(body) for body in rest):
                yield f"{entry.name} needs a call of {call}(), and no later block has one."


def _gives(names: Names, name: str) -> bool:
    return name in names.defined and name not in names.needed


class _Suppliers:
    """Finds the blocks of the catalog that define a name."""

    def __init__(self, renderer: Renderer) -> None:
        self._renderer = renderer

    @cached_property
    def _blocks(self) -> dict[str, tuple[Entry, Names]]:
        blocks = {}
        for entry in self._renderer.catalog.entries("block"):
            with suppress(ScaffoldError):  # a mistake in a block that was not asked for
                if not entry.header.get("file_template"):
                    text = self._renderer.script([entry.name])
                    blocks[entry.name] = entry, read_names(text)
        return blocks

    def advice(self, needy: Entry, name: str) -> str:
        found = [entry for entry, names in self._blocks.values() if _gives(names, name)]
        found = [entry for entry in found if entry.name != needy.name]
        if not found:
            return "No block defines it, so your own code must."
        usual = self._context(needy)
        likely = [entry for entry in found if entry.name in usual]
        likely = likely or [entry for entry in found if entry.group == needy.group] or found
        likely.sort(key=lambda entry: len(entry.name))  # torch_data before torch_data_binary
        return f"Put {' or '.join(entry.name for entry in likely[:MAX_SUGGESTIONS])} before it."

    def _context(self, entry: Entry) -> set[str]:
        """The blocks that run before this one in its check."""
        seen, waiting = set[str](), [entry]
        while waiting:
            check = waiting.pop().check
            context = check.get("context") if isinstance(check, dict) else None
            for name in map(str, context if isinstance(context, list) else []):
                if name in self._blocks and name not in seen:
                    seen.add(name)
                    waiting.append(self._blocks[name][0])
        return seen
