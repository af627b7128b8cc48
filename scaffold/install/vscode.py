"""Makes VS Code start the server, through a small extension in its folder of extensions.

The editor's own `--install-extension` would need its program on the PATH, where it often is not.
"""

import json
import shutil
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any

from scaffold import __version__
from scaffold.errors import ScaffoldError
from scaffold.install.files import update
from scaffold.output import Change

PUBLISHER, NAME = "scaffold-ml", "scaffold-server"
ID = f"{PUBLISHER}.{NAME}"
EXPORTED_ID = f"{PUBLISHER}.scaffold-snippets"
"""The extension that `scaffold export vsix` makes."""
PACKAGE = {
    "name": NAME,
    "publisher": PUBLISHER,
    "version": __version__,
    "displayName": "Scaffold: snippets that fit your file",
    "description": "Type torch_ or sklearn_ in a Python file or a notebook.",
    "engines": {"vscode": "^1.74.0"},
    "main": "./extension.js",
    "activationEvents": ["onLanguage:python"],
    "extensionKind": ["workspace", "ui"],  # in a remote window, it runs wherever it is installed
    "capabilities": {"untrustedWorkspaces": {"supported": True}},  # it only reads the user's code
}
METADATA = {
    "isApplicationScoped": True,  # every profile has it
    "isMachineScoped": True,  # Settings Sync leaves it out, since it names this machine's Python
    "pinned": True,  # nothing from the marketplace replaces it
    "source": "vsix",
}


def connect(extensions: Path, command: Sequence[str], *, dry_run: bool) -> list[Change]:
    folder, index = extensions / ID, extensions / "extensions.json"
    others = _other_entries(index)
    contents = {
        "package.json": json.dumps(PACKAGE, indent=2).encode(),
        "extension.js": files("scaffold.install").joinpath("extension.js").read_bytes(),
        "command.json": json.dumps(command).encode(),
    }
    changes = [
        update(folder / name, content, dry_run=dry_run) for name, content in contents.items()
    ]
    # Without an index VS Code loads every folder. With one, it deletes those that are not listed.
    if index.exists() or all(path.parent == folder for path in extensions.glob("*/package.json")):
        changes.append(_write_json(index, [*others, _entry(folder)], dry_run))
    changes += _cancel_removal(extensions / ".obsolete", dry_run)
    if any(entry["identifier"]["id"] == EXPORTED_ID for entry in others):
        note = "uninstall this extension in the editor, or each snippet shows twice"
        changes.append(Change("keep", extensions / EXPORTED_ID, note=note))
    return changes


def disconnect(extensions: Path, *, dry_run: bool) -> list[Change]:
    folder, index = extensions / ID, extensions / "extensions.json"
    if not folder.is_dir():
        return []
    changes = [_write_json(index, _other_entries(index), dry_run)] if index.exists() else []
    if not dry_run:
        shutil.rmtree(folder)
    return [*changes, Change("remove", folder)]


def _entry(folder: Path) -> dict[str, object]:
    path = "/" + folder.absolute().as_posix().lstrip("/")
    return {
        "identifier": {"id": ID},
        "version": __version__,
        "location": {"$mid": 1, "path": path, "scheme": "file"},
        "relativeLocation": folder.name,
        "metadata": METADATA,
    }


def _other_entries(index: Path) -> list[Any]:
    try:
        entries = json.loads(index.read_bytes().strip() or "[]") if index.exists() else []
        return [entry for entry in entries if entry["identifier"]["id"] != ID]
    except (ValueError, LookupError, TypeError, RecursionError):
        raise ScaffoldError(
            f"{index} is damaged, so that editor was left as it is. "
            "Delete the file, start the editor, which rewrites it, and run this again."
        ) from None


def _cancel_removal(obsolete: Path, dry_run: bool) -> list[Change]:
    """VS Code notes an uninstalled extension in this file, and deletes it at its next start."""
    try:
        marked = json.loads(obsolete.read_bytes())
        del marked[f"{ID}-{__version__}"]
    except (FileNotFoundError, ValueError, LookupError, TypeError):
        return []
    return [_write_json(obsolete, marked, dry_run)]


def _write_json(path: Path, value: object, dry_run: bool) -> Change:
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))  # as VS Code writes it
    return update(path, text.encode(), dry_run=dry_run)
