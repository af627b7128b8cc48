"""Runs a template in the sandbox, and reports a mistake with its file and line."""

from collections.abc import Iterator, Mapping
from traceback import walk_tb
from typing import Any

from jinja2 import Template, TemplateError, TemplateSyntaxError, nodes

from scaffold.catalog import Source
from scaffold.errors import ScaffoldError
from scaffold.render.sandbox import Budget, Sandbox

MARK = "\0"
"""Surrounds the number of a field or an inserted block in text that is not finished."""


class Language:
    """Runs templates. The limits hold across everything run since `start`."""

    def __init__(self) -> None:
        self._sandbox = Sandbox()
        self._templates: dict[Source, Template] = {}

    def start(self) -> None:
        self._sandbox.budget = Budget()

    def spend(self, steps: int = 0, characters: int = 0) -> None:
        self._sandbox.budget.spend(steps, characters)

    def run(self, source: Source, context: Mapping[str, Any], section: str | None = None) -> str:
        """Render a template, or only its {% block section %}."""
        template = self._compile(source)
        try:
            state = template.new_context(dict(context))
            text = self._collect(template.root_render_func(state))
            # A section runs after the whole, and so sees what the template has set outside it.
            return text if section is None else self._collect(template.blocks[section](state))
        except ScaffoldError:
            raise  # from an inserted block, which has named its own line
        except Exception as error:  # a template's expressions can raise anything
            raise source.error(_explain(error), _line(template, error)) from None

    def has_section(self, source: Source, section: str) -> bool:
        return section in self._compile(source).blocks

    def _collect(self, chunks: Iterator[str]) -> str:
        kept = []
        for chunk in chunks:
            self.spend(characters=len(chunk))
            kept.append(chunk)
        return "".join(kept)

    def _compile(self, source: Source) -> Template:
        if source not in self._templates:
            if MARK in source.text:
                raise source.error("the file holds a NUL character. Save it as UTF-8.")
            try:
                tree = self._sandbox.parse(source.text)
                _prepare_loops(tree)
                self._templates[source] = self._sandbox.from_string(tree)
            except TemplateSyntaxError as error:
                raise source.error(_explain(error), error.lineno) from None
            except (RecursionError, SyntaxError, MemoryError):  # Python's own limits on nesting
                raise source.error("this is nested too deeply.") from None
            except ValueError as error:  # such as a number with too many digits
                raise source.error(_explain(error)) from None
        return self._templates[source]


def _prepare_loops(tree: nodes.Template) -> None:
    """Count every loop's turns, and let a {% block %} in a loop see the loop's variables."""
    for loop in tree.find_all(nodes.For):
        loop.iter = nodes.Filter(loop.iter, "counted", [], [], None, None, lineno=loop.lineno)
        loop.iter.environment = tree.environment
        for block in loop.find_all(nodes.Block):
            block.scoped = True


def _line(template: Template, error: Exception) -> int:
    """The template's line that was running when `error` was raised."""
    frames = walk_tb(error.__traceback__)
    lines = [line for frame, line in frames if frame.f_code.co_filename == template.filename]
    return template.get_corresponding_lineno(lines[-1]) if lines else 1


def _explain(error: Exception) -> str:
    if isinstance(error, RecursionError):
        return "this is nested too deeply."
    if isinstance(error, TemplateError):
        text = str(error.message)
    else:
        text = f"{type(error).__name__}: {error}".removesuffix(": ")
    return text if text.endswith((".", "?")) else f"{text}."
