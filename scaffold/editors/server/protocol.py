"""The requests that the server answers."""

from collections.abc import Generator
from functools import cached_property
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol, lsp_method

from scaffold import __version__
from scaffold.catalog import Catalog
from scaffold.editors.assistant import Assistant
from scaffold.editors.server import notebooks
from scaffold.editors.server.buffer import Buffer
from scaffold.editors.server.edits import Abilities, completion_items, quick_fix
from scaffold.errors import ScaffoldError
from scaffold.fitting import Cursor


class WholeTextProtocol(LanguageServerProtocol):
    """Asks for the whole text after each edit, because pygls counts a form feed as a line's end.

    Partial changes are still applied: some clients send nothing else for a notebook's cells.
    """

    @lsp_method(types.INITIALIZE)
    def lsp_initialize(
        self, params: types.InitializeParams
    ) -> Generator[Any, Any, types.InitializeResult]:
        result: types.InitializeResult = yield from super().lsp_initialize(params)
        result.capabilities.text_document_sync = types.TextDocumentSyncOptions(
            open_close=True, change=types.TextDocumentSyncKind.Full
        )
        return result


class Server(LanguageServer):
    def __init__(self, templates: Path | None) -> None:
        super().__init__(
            "scaffold",
            __version__,
            notebook_document_sync=notebooks.SYNC,
            protocol_cls=WholeTextProtocol,
        )
        self.templates = templates
        self.abilities = Abilities()
        self._shown: set[str] = set()

    @cached_property
    def assistant(self) -> Assistant:
        try:
            catalog = Catalog(self.templates)
            catalog.entries()
        except (ScaffoldError, OSError) as error:
            self.warn_once(f"{error} Until the editor restarts, it has only the built-in blocks.")
            catalog = Catalog()
        return Assistant(catalog)

    def locate(self, uri: str, position: types.Position) -> tuple[Buffer, Cursor]:
        text = self.workspace.get_text_document(uri).source
        buffer = Buffer(text, self.workspace.position_codec)
        above, below = notebooks.other_cells(self.workspace, uri)
        return buffer, Cursor(text, *buffer.line_and_column(position), above, below)

    def name_broken_templates(self) -> None:
        for problem in self.assistant.problems:
            self.warn_once(problem)

    def warn_once(self, problem: str) -> None:
        if problem not in self._shown:
            self._shown.add(problem)
            warning = types.ShowMessageParams(types.MessageType.Warning, f"scaffold: {problem}")
            self.window_show_message(warning)


def initialize(ls: Server, params: types.InitializeParams) -> None:
    ls.abilities = Abilities.of(params)


def initialized(ls: Server, params: types.InitializedParams) -> None:
    ls.assistant.prepare()
    ls.name_broken_templates()


def complete(ls: Server, params: types.CompletionParams) -> types.CompletionList:
    buffer, cursor = ls.locate(params.text_document.uri, params.position)
    items = completion_items(ls.assistant.offers(cursor), buffer, cursor, ls.abilities)
    ls.name_broken_templates()
    # Each further letter can find other blocks, so the editor has to ask again.
    return types.CompletionList(is_incomplete=True, items=items)


def fix(ls: Server, params: types.CodeActionParams) -> list[types.CodeAction]:
    if params.context.only and types.CodeActionKind.QuickFix not in params.context.only:
        return []
    uri = params.text_document.uri
    buffer, cursor = ls.locate(uri, params.range.start)
    actions = [quick_fix(found, buffer, uri) for found in ls.assistant.fixes(cursor)]
    ls.name_broken_templates()
    return actions


def serve(templates: Path | None) -> None:
    """Speak the protocol on standard input and output, until the editor leaves."""
    server = Server(templates)
    quick_fixes = types.CodeActionOptions(code_action_kinds=[types.CodeActionKind.QuickFix])
    server.feature(types.INITIALIZE)(initialize)
    server.feature(types.INITIALIZED)(initialized)
    server.feature(types.TEXT_DOCUMENT_COMPLETION)(complete)
    server.feature(types.TEXT_DOCUMENT_CODE_ACTION, quick_fixes)(fix)
    server.start_io()
