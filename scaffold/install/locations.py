"""Where each editor keeps a user's settings, on Linux, macOS and Windows."""

import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple


class Editor(NamedTuple):
    title: str
    folder: str
    """Its folder among the system's settings."""
    command: str = ""
    """Its program, which leads to a portable installation."""
    flatpak: str = ""
    former_folder: str = ""
    """Its folder in releases from before it was renamed."""


EDITORS = {
    "vscode": Editor("VS Code", "Code", "code", "com.visualstudio.code"),
    "insiders": Editor(
        "VS Code Insiders", "Code - Insiders", "code-insiders", "com.visualstudio.code.insiders"
    ),
    "oss": Editor("Code - OSS", "Code - OSS", "code-oss", "com.visualstudio.code-oss"),
    "vscodium": Editor("VSCodium", "VSCodium", "codium", "com.vscodium.codium"),
    "cursor": Editor("Cursor", "Cursor", "cursor"),
    "windsurf": Editor("Devin Desktop (Windsurf)", "Devin", "windsurf", former_folder="Windsurf"),
    "code-server": Editor("code-server", "code-server"),
    "neovim": Editor("Neovim", "nvim", flatpak="io.neovim.nvim"),
    "helix": Editor("Helix", "helix"),
}
EXTENSION_HOMES = {
    "Code": ".vscode",
    "Code - Insiders": ".vscode-insiders",
    "Code - OSS": ".vscode-oss",
    "VSCodium": ".vscode-oss",
    "Cursor": ".cursor",
    "Devin": ".devin",
    "Windsurf": ".windsurf",
}
"""For each folder of settings, the one in the user's home that holds that editor's extensions."""


def candidates(name: str, system: str = sys.platform) -> list[Path]:
    """Every folder that this editor may use; the one that it would create comes first."""
    editor = EDITORS[name]
    folders = [*_portable(name, system), *_standard(name, editor.folder, system)]
    if editor.former_folder:
        folders += _standard(name, editor.former_folder, system)
    if editor.flatpak and system == "linux":
        folders.append(Path.home() / ".var/app" / editor.flatpak / "config" / editor.folder)
    return folders


def extensions_folder(name: str, user_data: Path) -> Path:
    """Where VS Code or a relative keeps its extensions, if its settings are in `user_data`."""
    if name == "code-server":
        return user_data / "extensions"
    if moved := os.environ.get("VSCODE_EXTENSIONS"):
        return Path(moved)
    if user_data in _portable(name, sys.platform):
        return user_data.parent / "extensions"
    home = EXTENSION_HOMES.get(user_data.name) or EXTENSION_HOMES[EDITORS[name].folder]
    return Path.home() / home / "extensions"


def in_flatpak(folder: Path) -> bool:
    return folder.is_relative_to(Path.home() / ".var/app")


def remote_session() -> str:
    """WSL or SSH, where the window of an editor is on another system; else empty."""
    if os.environ.get("WSL_DISTRO_NAME"):
        return "WSL"
    return "SSH" if os.environ.get("SSH_CONNECTION") or os.environ.get("SSH_TTY") else ""


def _standard(name: str, folder: str, system: str) -> Iterator[Path]:
    windows = system == "win32"
    local = _variable("LOCALAPPDATA", "AppData/Local")
    if name == "neovim":
        config = _variable("XDG_CONFIG_HOME", local if windows else ".config")
        yield config / (os.environ.get("NVIM_APPNAME") or folder)
    elif name == "helix":
        roaming = _variable("APPDATA", "AppData/Roaming")
        yield (roaming if windows else _variable("XDG_CONFIG_HOME", ".config")) / folder
    elif name == "code-server":
        shared = _variable("XDG_DATA_HOME", ".local/share")
        yield local / folder / "Data" if windows else shared / folder
    else:
        if moved := os.environ.get("VSCODE_APPDATA"):
            yield Path(moved, folder)
        if windows:
            yield _variable("APPDATA", "AppData/Roaming") / folder
        elif system == "darwin":
            yield Path.home() / "Library/Application Support" / folder
        else:
            yield _variable("XDG_CONFIG_HOME", ".config") / folder


def _portable(name: str, system: str) -> Iterator[Path]:
    """An editor is portable when a folder for its data lies beside the program."""
    if name == "vscode" and (portable := os.environ.get("VSCODE_PORTABLE")):
        yield Path(portable, "user-data")
    command = EDITORS[name].command
    if not (program := command and shutil.which(command)):
        return
    above_bin = Path(program).resolve().parent.parent
    if system == "darwin":  # the program is in NAME.app/Contents/Resources/app/bin
        data = above_bin.parent.parent.parent.parent / f"{command}-portable-data"
    else:
        data = above_bin / "data"
    if os.path.isdir(data / "user-data"):
        yield data / "user-data"


def _variable(name: str, otherwise: str | Path) -> Path:
    return Path(os.environ.get(name) or Path.home() / otherwise)
