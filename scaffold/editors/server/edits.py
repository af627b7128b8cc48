"""Offers and fixes as the protocol's text edits."""

from collections.abc import Sequence
from typing import NamedTuple, Self

from lsprotocol import types

from scaffold.editors.assistant import Fix, Insertion, Offer
from scaffold.editors.server.buffer import Buffer
from scaffold.editors.vscode import snippet_body
from scaffold.fitting import Cursor
from scaffold.render.snippet import indented_with


class Abilities(NamedTuple):
    """What the editor can do with a completion."""

    snippets: bool = False
    markdown: bool = False
    choices: bool = False
    """The protocol has no capability for these, and Neovim and Helix leave a choice empty."""

    @classmethod
    def of(cls, params: types.InitializeParams) -> Self:
        documents = params.capabilities.text_document
        completion = documents.completion if documents else None
        if not completion or not (item := completion.completion_item):
            return cls()
        options = params.initialization_options
        return cls(
            snippets=bool(item.snippet_support),
            markdown=types.MarkupKind.Markdown in (item.documentation_format or ()),
            choices=isinstance(options, dict) and bool(options.get("choices")),
        )


def completion_items(
    offers: Sequence[Offer], buffer: Buffer, cursor: Cursor, abilities: Abilities
) -> list[types.CompletionItem]:
    return [_item(offer, rank, buffer, cursor, abilities) for rank, offer in enumerate(offers)]


def quick_fix(fix: Fix, buffer: Buffer, uri: str) -> types.CodeAction:
    edits = [_before_line(insertion, buffer) for insertion in fix.insertions]
    return types.CodeAction(
        title=fix.title,
        kind=types.CodeActionKind.QuickFix,
        edit=types.WorkspaceEdit(changes={uri: edits}),
    )


def _item(
    offer: Offer, rank: int, buffer: Buffer, cursor: Cursor, abilities: Abilities
) -> types.CompletionItem:
    snippet = offer.snippet
    item = types.CompletionItem(
        label=snippet.entry.name,
        detail=snippet.entry.description,
        documentation=_preview(offer, abilities),
        filter_text=" ".join(offer.words),
        sort_text=f"~{rank:04}",  # the user's own names, from other servers, win a tie
    )
    if abilities.snippets:  # the editor indents a snippet, and gives it the file's line ends
        text = "\n".join(snippet_body(snippet, menus=abilities.choices))
        item.kind = types.CompletionItemKind.Snippet
        item.insert_text_format = types.InsertTextFormat.Snippet
        item.insert_text_mode = types.InsertTextMode.AdjustIndentation
    else:
        text = _indented(snippet.text(), buffer.lines[cursor.line], buffer)
        item.kind = types.CompletionItemKind.Text
        item.insert_text_format = types.InsertTextFormat.PlainText
        item.insert_text_mode = types.InsertTextMode.AsIs
    start = buffer.position(cursor.line, offer.start)
    end = buffer.position(cursor.line, cursor.column)
    item.text_edit = types.TextEdit(types.Range(start, end), text)
    if offer.imports:
        # An edit must not touch the completion's own, which may start where its line does.
        touches = 0 < offer.imports.line == cursor.line
        insert = _after_previous_line if touches else _before_line
        item.additional_text_edits = [insert(offer.imports, buffer)]
    return item


def _preview(offer: Offer, abilities: Abilities) -> str | types.MarkupContent:
    code = offer.snippet.text()
    if offer.imports:
        code = f"{offer.imports.text.strip()}\n\n{code}"
    if abilities.markdown:
        return types.MarkupContent(types.MarkupKind.Markdown, f"```python\n{code}\n```")
    return code


def _indented(code: str, cursor_line: str, buffer: Buffer) -> str:
    """Code as it must stand at the cursor, where its first line is indented already."""
    margin = cursor_line.removesuffix(cursor_line.lstrip())
    first, *others = indented_with(buffer.indent_unit, code).split("\n")
    return buffer.newline.join([first, *(margin + line if line else "" for line in others)])


def _before_line(insertion: Insertion, buffer: Buffer) -> types.TextEdit:
    return _insert(types.Position(insertion.line, 0), insertion.text, buffer)


def _after_previous_line(insertion: Insertion, buffer: Buffer) -> types.TextEdit:
    line = insertion.line - 1
    end = buffer.position(line, len(buffer.lines[line]))
    return _insert(end, "\n" + insertion.text.removesuffix("\n"), buffer)


def _insert(position: types.Position, text: str, buffer: Buffer) -> types.TextEdit:
    return types.TextEdit(types.Range(position, position), text.replace("\n", buffer.newline))
