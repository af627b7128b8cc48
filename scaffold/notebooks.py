"""Reads the cells of a notebook or a script, and runs them as Jupyter would, without a kernel."""

import ast
import json
import re
import sys
from collections.abc import Iterator
from typing import Any, NamedTuple

from scaffold.running import remember_lines

MARKER = re.compile(r"^# ?(%%(?![a-z]).*|In ?\[[ \d*]*\]:.*)\n?", re.MULTILINE)
"""Starts a cell in a script: ours, an editor's or nbconvert's."""
COLAB = r"^# Commented out IPython magic to ensure Python compatibility\.\n"
COLAB_CELL_MAGIC = re.compile(COLAB + r"(?=(?:# +#.*\n)*# %%\w)((?:#.*\n?)+)", re.MULTILINE)
COLAB_LINE_MAGICS = re.compile(COLAB + r'(?:(?!""").*\n?)*', re.MULTILINE)
AUTOMAGIC = re.compile(r"^(?=(?:pip|conda|cd|ls) +[-\w/\"'])", re.MULTILINE)
"""Jupyter takes these without their `%`."""
TIMING_OPTIONS = re.compile(r"(?:\s*(?:-[nrpls] *\w+|-[tcqo]\b|--no-raise-error))*\s*")


class Cell(NamedTuple):
    source: str
    kind: str = "code"
    """Or "markdown", or "raw"."""


def notebook_cells(text: str) -> list[Cell]:
    """The cells of an .ipynb file. Raises ValueError for anything else."""
    try:
        return [
            Cell(re.sub(r"\r\n?", "\n", "".join(cell.get("source") or "")), cell["cell_type"])
            for cell in json.loads(text)["cells"]
        ]
    except (KeyError, TypeError, AttributeError, RecursionError) as error:
        raise ValueError("not a notebook") from error


def script_cells(text: str) -> list[Cell]:
    """The cells of a script, with the magics back that Colab's export turns into comments."""
    text = COLAB_CELL_MAGIC.sub(lambda cell: f"# %%\n{_uncommented(cell[1])}\n# %%\n", text)
    text = COLAB_LINE_MAGICS.sub(lambda cells: _uncommented(cells[0], r"%\w| +%"), text)
    first, *rest = MARKER.split(text)
    cells = [Cell(first)]
    for marker, source in zip(rest[::2], rest[1::2], strict=True):
        comments = not re.search(r"^[ \t]*[^#\s]", source, re.MULTILINE)
        is_text = "[markdown]" in marker and comments
        cells.append(Cell(_uncommented(source), "markdown") if is_text else Cell(source))
    return cells


def _uncommented(text: str, before: str = "") -> str:
    return re.sub(rf"^# ?(?={before})", "", text, flags=re.MULTILINE)


def to_python(cell: str) -> str:
    """A cell as the Python that Jupyter runs. Its magics become calls on `get_ipython()`."""
    try:
        ast.parse(cell)
    except SyntaxError:
        from IPython.core.inputtransformer2 import TransformerManager

        code = cell.lstrip("\n")
        transformed = TransformerManager().transform_cell(AUTOMAGIC.sub("%", code))  # type: ignore[no-untyped-call]
        return "\n" * (len(cell) - len(code)) + transformed  # so that lines keep their numbers
    return cell


class Notebook:
    """One namespace, with the names that Jupyter provides and that transformed cells call.

    Magics that wrap Python code run it. Other magics and shell lines are passed over.
    """

    def __init__(self, namespace: dict[str, Any]) -> None:
        self.namespace, self._count = namespace, 0
        namespace.update(display=lambda *_, **__: None, get_ipython=lambda: self)

    def parse(self, python: str) -> list[ast.stmt]:
        """The statements to run. A subclass may leave some out, or change them."""
        return ast.parse(python).body

    def errors(self, cell: str, name: str | None = None) -> Iterator[BaseException]:
        """Run a cell, pausing at each statement that raises. Tracebacks call it `name`."""
        try:
            name, statements = self._read(cell, name)
            code = [compile(ast.Module([s], []), name, "exec") for s in statements]
        except (SyntaxError, ValueError, RuntimeError, MemoryError) as error:
            yield error
            return
        for statement in code:
            try:
                exec(statement, self.namespace)
            except BaseException as error:
                yield error

    def run_cell_magic(self, name: str, line: str, cell: str) -> Any:
        caller = sys._getframe(1)
        # The body keeps the numbers of its lines, and the name of its cell.
        body, file = "\n" * caller.f_lineno + cell, caller.f_code.co_filename
        if name == "timeit":  # its line is code that runs first, and it keeps no variable
            setup = TIMING_OPTIONS.sub("", line, count=1)
            self._value(setup + body, dict(self.namespace), None, file)
        elif name in ("time", "capture", "prun"):
            return self._value(body, self.namespace, None, file)
        return None

    def run_line_magic(self, name: str, line: str) -> Any:
        if name not in ("time", "timeit", "prun"):
            return None
        code, variables = TIMING_OPTIONS.sub("", line, count=1), sys._getframe(1).f_locals
        return self._value(code, self.namespace, dict(variables) if name == "timeit" else variables)

    def system(self, command: str) -> None:
        """A `!` line."""

    def getoutput(self, command: str) -> list[str]:
        """A line such as `files = !ls`."""
        return []

    def _read(self, cell: str, name: str | None) -> tuple[str, list[ast.stmt]]:
        self._count += 1
        name = name or f"<cell {self._count}>"
        python = to_python(cell)
        remember_lines(name, python)
        return name, self.parse(python)

    def _value(
        self, code: str, shared: dict[str, Any], own: dict[str, Any] | None, name: str | None = None
    ) -> Any:
        """Run `code`, and return its last line's value."""
        name, statements = self._read(code, name)
        last: ast.expr = ast.Constant(None, lineno=1, col_offset=0)
        if statements and isinstance(ending := statements[-1], ast.Expr):
            statements, last = statements[:-1], ending.value
        exec(compile(ast.Module(statements, []), name, "exec"), shared, own)
        return eval(compile(ast.Expression(last), name, "eval"), shared, own)
