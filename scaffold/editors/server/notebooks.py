"""The cells around the one that is being edited."""

from urllib.parse import unquote

from lsprotocol import types
from pygls.workspace import Workspace

SYNC = types.NotebookDocumentSyncOptions(
    notebook_selector=[
        types.NotebookDocumentFilterWithCells(cells=[types.NotebookCellLanguage("python")])
    ]
)


def other_cells(workspace: Workspace, uri: str) -> tuple[list[str], list[str]]:
    """The Python cells above this cell, and those below it. A file has neither."""
    above: list[str] = []
    below: list[str] = []
    notebook = workspace.get_notebook_document(cell_uri=uri)
    side = above
    for cell in notebook.cells if notebook else []:
        document = workspace.get_text_document(cell.document)
        if unquote(cell.document) == unquote(uri):
            side = below
        elif cell.kind == types.NotebookCellKind.Code and document.language_id == "python":
            side.append(document.source)
    return above, below
