"""`%snippet`, for Jupyter and Colab, whose editors cannot take snippets from a language server."""

import os
import re
import sys
from pathlib import Path
from typing import Any

from IPython.core.error import UsageError
from IPython.core.magic import no_var_expand

from scaffold.catalog import Catalog
from scaffold.editors.assistant import Assistant
from scaffold.errors import ScaffoldError
from scaffold.fitting import Cursor
from scaffold.fitting.lines import NEWLINE

CALL = "get_ipython().run_line_magic('snippet',"
"""How a line with the magic starts, once IPython has turned it into Python."""


class SnippetMagic:
    def __init__(self, shell: Any) -> None:
        self._shell = shell
        self._failed: set[int] = set()
        """The numbers of the cells that raised an error."""
        self._rewritten: dict[int, str] = {}
        """The new text of each cell that held the magic, by the cell's number."""

    @no_var_expand
    def snippet(self, line: str) -> None:
        """Replace this line with blocks that fit the cells that have run.

        Usage: %snippet BLOCK...

        Tab completes the names. Run the cell again to execute the code.
        """
        names = line.partition("#")[0].split()
        if not names:
            raise UsageError("Name a block, as in: %snippet torch_train. Tab lists the names.")
        cells = {number: text for _, number, text in self._shell.history_manager.get_range()}
        current = max(cells, default=0)
        left_out = {current, *self._failed, *self._rewritten}
        above = [text for number, text in cells.items() if number not in left_out]
        cursor = self._find_line(self._rewritten.get(current, cells.get(current, "")), above)
        try:
            text = Assistant(_catalog()).fit(names, cursor or Cursor("", 0, 0, above))
        except ScaffoldError as error:
            raise UsageError(str(error)) from None
        if cursor:
            self._rewritten[current] = text
        # When code calls the magic, no line stands for it, so the blocks get a cell of their own.
        self._shell.set_next_input(text, replace=cursor is not None)
        if "google.colab" in sys.modules:  # Colab ignores a kernel's request to change a cell
            print(f"# Colab cannot rewrite a cell, so copy this into it.\n{text}")

    def note_failure(self, result: Any) -> None:
        if result and not result.success:
            self._failed.add(result.execution_count)

    def _find_line(self, cell: str, above: list[str]) -> Cursor | None:
        """The cell with the magic's first line emptied, and the cursor there."""
        lines = NEWLINE.split(cell)
        for number, line in enumerate(lines):
            found = re.match(r"(\s*)%?snippet\s", line)
            so_far = "\n".join(lines[: number + 1])
            if found and self._shell.transform_cell(so_far).startswith(CALL):  # not in a string
                lines[number] = found[1]
                return Cursor("\n".join(lines), number, len(found[1]), above)
        return None


def register(shell: Any) -> None:
    magic = SnippetMagic(shell)
    shell.register_magic_function(magic.snippet, "line", "snippet")
    shell.events.register("post_run_cell", magic.note_failure)
    shell.input_transformers_post.append(_only_the_magic)
    shell.set_hook("complete_command", _complete, str_key="%snippet")


def _only_the_magic(lines: list[str]) -> list[str]:
    """The cell's other lines wait for its next run.

    They may need the block, and Jupyter does not rewrite a cell that raises an error.
    """
    return [line.lstrip() for line in lines if line.lstrip().startswith(CALL)] or lines


def _complete(shell: Any, event: Any) -> list[str]:
    try:
        return [entry.name for entry in _catalog().entries("block")]
    except ScaffoldError:  # running the magic names the problem
        return []


def _catalog() -> Catalog:
    own = os.environ.get("SCAFFOLD_TEMPLATES")
    return Catalog(Path(own) if own else None)
