"""Snippets as VS Code's JSON, which Neovim's snippet plugins read too."""

import json
import re
import zlib
from collections.abc import Iterable, Sequence

from scaffold.catalog import Catalog
from scaffold.render import Renderer, Snippet
from scaffold.render.snippet import indented_with

FILE_NAME = "scaffold.code-snippets"
CHECKSUM = re.compile(rb'(?<="checksum": ")\w*(?="\s*\}\s*\}\s*\Z)')
"""The last key of the last snippet, where editors ignore it. Strict JSON has no comments."""


def snippet_body(snippet: Snippet, *, menus: bool = True) -> list[str]:
    """The snippet in VS Code's grammar, indented with tabs so that it follows the file's style."""
    stops, seen, text = snippet.stops, set(), ""
    for piece in snippet.pieces:
        if isinstance(piece, str):
            text += _escape(piece)
            continue
        number = stops.index(piece) + 1
        if piece in seen:
            text += f"${{{number}}}"
        elif menus and piece.choices and piece.default:  # the grammar has no empty choice
            choices = (re.sub(r"[\\,|]", r"\\\g<0>", choice) for choice in piece.choices if choice)
            text += f"${{{number}|{','.join(choices)}|}}"
        else:
            text += f"${{{number}:{_escape(piece.default)}}}"
        seen.add(piece)
    return indented_with("\t", text).split("\n")


def snippets_file(snippets: Iterable[Snippet], *, menus: bool = True) -> str:
    """Without `menus`, a field that has choices becomes a plain placeholder."""
    table: dict[str, dict[str, object]] = {}
    for snippet in snippets:
        record = table[snippet.entry.name] = {
            "prefix": snippet.entry.name,
            "scope": "python",
            "description": snippet.entry.description,
            "body": snippet_body(snippet, menus=menus),
        }
        if snippet.entry.header.get("file_template"):
            record["isFileTemplate"] = True
    return _file(table)


def blocks_file(catalog: Catalog, blocks: Sequence[str]) -> str:
    """The file of these blocks, for an editor or for a project's .vscode folder."""
    if catalog.own:
        return snippets_file(map(Renderer(catalog).snippet, blocks))
    # Rendering them would take longer than the rest of `scaffold new`, so ours ship ready-made.
    ready = catalog.folders[0].root.parent / "snippets" / FILE_NAME
    table = json.loads(ready.read_bytes())
    return _file({name: table[name] for name in blocks})


def is_unedited(content: bytes) -> bool:
    """Whether a file is exactly as some version of `snippets_file` wrote it."""
    return bool(CHECKSUM.search(content)) and content == _sealed(content)


def _file(table: dict[str, dict[str, object]]) -> str:
    if table:
        last = next(reversed(table))
        table[last]["checksum"] = ""
    content = (json.dumps(table, indent=2, ensure_ascii=False) + "\n").encode()
    return _sealed(content).decode()


def _sealed(content: bytes) -> bytes:
    return CHECKSUM.sub(b"%08x" % zlib.crc32(CHECKSUM.sub(b"", content)), content)


def _escape(text: str) -> str:
    return text.replace("\\", "\\\\").replace("$", "\\$").replace("}", "\\}")
