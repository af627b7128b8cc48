"""Connects an editor to the language server, in place of the plain snippets, and disconnects it."""

import os
import sys
from importlib import import_module
from pathlib import Path

from scaffold.environment import installer
from scaffold.errors import ScaffoldError
from scaffold.install.files import take
from scaffold.install.targets import Client
from scaffold.output import Change


def server_command(templates: Path | None) -> list[str]:
    """What starts this copy of the server from any folder."""
    if installer() == "uvx":
        raise ScaffoldError(
            "uvx runs scaffold from a temporary environment, but the editor needs one that lasts. "
            "Install scaffold with `uv tool install`, from the address that you gave uvx, and then "
            "run: scaffold install --server"
        )
    own = ["--templates", os.path.abspath(templates)] if templates else []
    # -P and -E keep the working folder and PYTHONPATH, and so the user's modules, off the path.
    return [sys.executable, "-P", "-E", "-m", "scaffold", *own, "lsp"]


def connect(client: Client, command: list[str], *, dry_run: bool) -> list[Change]:
    module = import_module(f"scaffold.install.{client.kind}")
    changes: list[Change] = module.connect(client.path, command, dry_run=dry_run)
    return changes + [change for path in client.replaces for change in take(path, dry_run=dry_run)]


def disconnect(client: Client, *, dry_run: bool) -> list[Change]:
    module = import_module(f"scaffold.install.{client.kind}")
    changes: list[Change] = module.disconnect(client.path, dry_run=dry_run)
    return changes
