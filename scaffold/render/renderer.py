"""Renders blocks as snippets or scripts, and files with blocks inserted in them."""

import ast
import re
import textwrap
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from jinja2 import TemplateError

from scaffold.catalog import Catalog, Entry, Setting, Source, parse_values
from scaffold.errors import ScaffoldError
from scaffold.fitting.syntax import Import
from scaffold.render.facts import Facts
from scaffold.render.imports import add_imports, format_imports, split_imports
from scaffold.render.language import MARK, Language
from scaffold.render.literals import escape
from scaffold.render.sandbox import Field
from scaffold.render.snippet import Snippet, joined, with_role_stops

MAX_DEPTH = 10
FIELD = re.compile(f"{MARK}(\\d+){MARK}")
INSERTION = re.compile(f"^([ \t]*){MARK}use(\\d+){MARK}[ \t]*$", re.MULTILINE)
DEFINITION = re.compile(r"(#.*\n)*(@|def |class |async def )")


class Script(NamedTuple):
    """Blocks in order, with their imports set aside."""

    imports: set[Import]
    bodies: list[tuple[Entry, str]]

    def text(self) -> str:
        return _join([body for _, body in self.bodies], self.imports) + "\n"


class OpenBlock(NamedTuple):
    snippet: Snippet
    imports: set[Import]
    asked: set[str]
    """The facts that it depends on."""


class Renderer:
    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self._language = Language()

    def snippet(self, name: str) -> Snippet:
        """A block with its fields left open. The text has no final newline."""
        entry = self.catalog.get(name, "block")
        job = _Job(self.catalog, self._language, keep_fields=True)
        snippet = job.snippet(entry, _join([job.block(entry, {})], job.imports))
        return snippet if entry.header.get("file_template") else with_role_stops(snippet)

    def open_block(self, entry: Entry, facts: Mapping[str, Any]) -> OpenBlock:
        """A block as the facts of a user's file make it, with its fields open and imports apart."""
        job = _Job(self.catalog, self._language, keep_fields=True, facts=facts)
        body = job.block(entry, {})
        while item := min((item for item in job.imports if MARK in "".join(item)), default=None):
            body = job.settle_import(item, body, job.facts.known["imported"])
        return OpenBlock(job.snippet(entry, body), job.imports, job.facts.known.asked)

    def script(self, names: Sequence[str], typed: Mapping[str, str] | None = None) -> str:
        """Blocks as one Python script. Each `--set` pair goes to every block that has its key."""
        return self.compose(names, typed).text()

    def compose(self, names: Sequence[str], typed: Mapping[str, str] | None = None) -> Script:
        """The pieces of `script`."""
        typed = typed or {}
        entries = [self.catalog.get(name, "block") for name in names]
        job = _Job(self.catalog, self._language, typed=typed)
        bodies = [job.block(entry, {}) for entry in entries]
        parse_values(job.settings, {k: v for k, v in typed.items() if k not in job.settings})
        for entry, body in zip(entries, bodies, strict=True):
            try:
                _check_python(body, entry.source)
            except ScaffoldError:
                if not typed:
                    raise
                self.script([entry.name])  # blame the template if its defaults fail too
                pairs = " ".join(f"--set {key}={value!r}" for key, value in typed.items())
                raise ScaffoldError(f"{entry.name} is not valid Python with {pairs}.") from None
        return Script(job.imports, list(zip(entries, bodies, strict=True)))

    def file(self, source: Source, context: Mapping[str, Any]) -> str:
        """Any template. A *.py.jinja also gains the imports that its inserted blocks need."""
        job = _Job(self.catalog, self._language, in_file=True)
        text = job.expand(source, context)
        if source.path.name.endswith(".py.jinja"):
            text = add_imports(text, job.imports) if job.imports else text
            if self.catalog.own:  # the writer checks ours too, but cannot name a template's line
                _check_python(text, source)
        return text


class _Job:
    """One rendering, and what its blocks contribute to the whole: imports, tab stops, facts."""

    def __init__(
        self,
        catalog: Catalog,
        language: Language,
        *,
        keep_fields: bool = False,
        in_file: bool = False,
        typed: Mapping[str, str] | None = None,
        facts: Mapping[str, Any] | None = None,
    ) -> None:
        self.catalog, self.language = catalog, language
        self.keep_fields, self.typed = keep_fields, typed or {}
        self.in_file = in_file
        self.facts = Facts(language, facts)
        self.is_fitted = facts is not None
        self.followed: set[Setting] = set()
        self.imports: set[Import] = set()
        self.stops: list[Setting] = []
        self.settings: dict[str, Setting] = {}
        self.chain: list[str] = []
        language.start()

    def block(self, entry: Entry, bound: Mapping[str, Any], section: str | None = None) -> str:
        """The body of a block, or of one section of it; its imports are set aside."""
        standalone = not self.in_file and not self.chain
        if standalone:
            entry = self.facts.chosen(entry, self.catalog)
        followed = self.facts.followed(entry)
        context: dict[str, Any] = {
            "earlier": self.facts.earlier,
            "standalone": standalone,
            "snippet": not self.in_file,
            **{name: self._value(option) for name, option in entry.options.items()},
            **{name: self._field(f, followed.get(name)) for name, f in entry.fields.items()},
            **bound,
        }
        # A project or a lesson gets exactly what it asks for, and a section is not its block.
        if not self.in_file and section is None:
            self.facts.learn(entry, context)
        self.chain.append(entry.name)
        imports, body = split_imports(self.expand(entry.source, context) + "\n")
        if section is not None:
            body = textwrap.dedent(self.expand(entry.source, context, section)).strip("\n")
        self.chain.pop()
        self.imports |= imports
        return body

    def snippet(self, entry: Entry, text: str) -> Snippet:
        chunks = enumerate(FIELD.split(text))
        pieces = (self.stops[int(chunk)] if index % 2 else chunk for index, chunk in chunks)
        snippet = Snippet(entry, joined(pieces))
        if self.catalog.own:  # ours are executed by the tests
            _check_python(snippet.text(), entry.source)
        return snippet

    def settle_import(self, item: Import, body: str, imported: Sequence[str]) -> str:
        """An import at the top of a file cannot mirror a tab stop.

        So the field is fixed if the file has decided it, and else reached through its module.
        """
        self.imports.remove(item)
        found = FIELD.search(" ".join(item))
        assert found
        stop = self.stops[int(found[1])]
        own = [choice for choice in stop.choices if choice in imported]
        if stop in self.followed or own or not item.module or item.name != found[0]:
            value = stop.default if stop in self.followed or not own else own[0]
            self.imports.add(Import(*(part.replace(found[0], value) for part in item)))
            return body.replace(found[0], value)
        package, _, module = item.module.rpartition(".")
        self.imports.add(Import(package, module))
        return body.replace(found[0], f"{module}.{found[0]}")

    def expand(self, source: Source, context: Mapping[str, Any], section: str | None = None) -> str:
        inserted: list[str] = []

        def use(name: str, /, part: str | None = None, **bound: Any) -> str:
            inserted.append(self._use(source, str(name), part, bound))
            return f"{MARK}use{len(inserted) - 1}{MARK}"

        def indented(found: re.Match[str]) -> str:
            if int(found[2]) >= len(inserted):  # not a mark of ours, so it is refused below
                return found[0]
            body = inserted[int(found[2])]
            try:
                self.language.spend(characters=len(body) + len(found[1]) * body.count("\n"))
            except TemplateError as error:
                raise source.error(f"{error}.") from None
            return textwrap.indent(body, found[1])

        text = self.language.run(source, {**context, "use": use}, section)
        text = INSERTION.sub(indented, text)
        if f"{MARK}use" in text.lower():
            lines = enumerate(source.text.split("\n"), 1)
            alone = re.compile(r"\s*\{\{ *use\([^{}]*\) *\}\}\s*")
            line = next((n for n, text in lines if "use(" in text and not alone.fullmatch(text)), 1)
            raise source.error("{{ use(...) }} must stand alone on its line.", line)
        numbers = set(map(str, range(len(self.stops))))
        if MARK in FIELD.sub("", text) or not numbers.issuperset(FIELD.findall(text)):
            raise source.error("a field cannot be filtered, and text cannot hold a NUL character.")
        return text

    def _use(self, host: Source, name: str, section: str | None, bound: dict[str, Any]) -> str:
        self.language.spend(steps=19)  # and one for the call
        if name in self.chain:
            raise TemplateError(f"{name} uses itself: {' > '.join([*self.chain, name])}")
        if len(self.chain) >= MAX_DEPTH:
            raise TemplateError(f"blocks are nested more than {MAX_DEPTH} deep")
        try:
            entry = self.catalog.get(name, "block")
        except ScaffoldError as error:
            raise TemplateError(str(error)) from None
        known = entry.fields.keys() | entry.options.keys()
        # A user's version of a block may drop a field that our templates fill in.
        if (unknown := bound.keys() - known) and (
            entry.folder.built_in or not host.folder.built_in
        ):
            raise TemplateError(f"{name} has no field or option {min(unknown)!r}")
        if section is not None and not self.language.has_section(entry.source, section):
            raise entry.source.error(
                f"{host.path.name} uses the section {section!r} of this block. Put those lines "
                f"between {{% block {section} %}} and {{% endblock %}}."
            )
        return self.block(entry, bound, section)

    def _value(self, setting: Setting) -> Any:
        self.settings[setting.name] = setting
        typed = self.typed.get(setting.name)
        return setting.default if typed is None else setting.parse(typed)

    def _field(self, setting: Setting, followed: str | None) -> Field:
        if followed is not None and self.is_fitted and MARK not in followed:
            others = tuple(choice for choice in setting.choices if choice != followed)
            setting = setting._replace(default=followed, choices=others and (followed, *others))
            self.followed.add(setting)
        elif followed is not None and setting.name not in self.typed:
            self.settings[setting.name] = setting
            return Field(setting.name, followed)
        if self.keep_fields:
            if setting not in self.stops:
                self.stops.append(setting)
            return Field(setting.name, f"{MARK}{self.stops.index(setting)}{MARK}")
        value = self._value(setting)
        if setting.name in self.typed and setting.text:
            value = escape(value)
        elif not value.isprintable():
            raise ScaffoldError(f"{setting.name} takes one line of code, not {value!r}.")
        return Field(setting.name, value)


def _join(bodies: Sequence[str], imports: set[Import]) -> str:
    """Imports, then the bodies, with the blank lines that PEP 8 asks for."""
    text = format_imports(imports)
    after_definition = False
    for body in filter(None, bodies):
        gap = "\n\n\n" if after_definition or DEFINITION.match(body) else "\n\n"
        text = f"{text}{gap}{body}" if text else body
        statements = re.findall(r"^[^\s)\]}].*", body, re.MULTILINE)
        after_definition = bool(statements and DEFINITION.match(statements[-1]))
    return text


def _check_python(code: str, source: Source) -> None:
    try:
        ast.parse(code)
    except SyntaxError as error:
        from difflib import get_close_matches

        lines = source.text.split("\n")
        culprit = "".join(code.split("\n")[(error.lineno or 1) - 1 :][:1])
        close = get_close_matches(culprit[:200], [line[:200] for line in lines[:2000]], 1, 0)
        line = source.line_of(close[0].lstrip("[ "))
        raise source.error(f"this is not valid Python once rendered: {error.msg}.", line) from None
    except (RecursionError, MemoryError):
        raise source.error("the Python is nested too deeply.") from None
