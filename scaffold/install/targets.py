"""Which files an installation consists of: one for each editor, profile or workspace."""

import json
import os
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any, Literal, NamedTuple

from scaffold.editors.formats import FORMATS
from scaffold.errors import ScaffoldError
from scaffold.install.locations import EDITORS, candidates, extensions_folder, in_flatpak

FILE_NAME = FORMATS["vscode"].file_name


class Target(NamedTuple):
    title: str
    path: Path
    format: str = "vscode"


class Client(NamedTuple):
    """What makes an editor start the language server."""

    title: str
    kind: Literal["vscode", "neovim", "helix"]
    """The module beside this one that writes it."""
    path: Path
    replaces: tuple[Path, ...] = ()
    """The files of plain snippets, which would show beside the server's."""


@dataclass
class Search:
    """What was found, and what could not be read on the way."""

    targets: list[Target] = field(default_factory=list)
    clients: list[Client] = field(default_factory=list)
    sandboxed: list[str] = field(default_factory=list)
    """The editors that are Flatpaks, and so cannot start the user's Python."""
    problems: list[str] = field(default_factory=list)

    def add(self, target: Target) -> None:
        """Two editors whose folders link to one place share a file."""
        if os.path.realpath(target.path) not in [os.path.realpath(t.path) for t in self.targets]:
            self.targets.append(target)


def find_targets(
    editor: str | None, user_data: Path | None, workspace: Path | None, extensions: Path | None
) -> Search:
    """The places that the flags name; with no flags, every editor that is here."""
    search = Search()
    if editor in ("neovim", "helix") and (workspace or extensions):
        flag = "--workspace" if workspace else "--extensions-dir"
        raise ScaffoldError(f"{flag} is for VS Code, not {EDITORS[editor].title}. Leave it out.")
    if workspace:
        search.add(Target("this workspace", workspace / ".vscode" / FILE_NAME))
    if user_data:
        # With no editor named, nothing is written outside the folder. code-server looks there.
        extensions = extensions or (None if editor else user_data / "extensions")
        _add_editor(search, editor or "vscode", user_data, extensions)
    elif not workspace:
        editor = editor or ("vscode" if extensions else None)
        for name in [editor] if editor else EDITORS:
            folders = candidates(name)
            present = [folder for folder in folders if os.path.isdir(folder)]
            # An editor that was asked for by name may not have been started yet.
            for folder in present or (folders[:1] if editor else []):
                _add_editor(search, name, folder, extensions)
    return search


def _add_editor(search: Search, name: str, folder: Path, extensions: Path | None) -> None:
    title = EDITORS[name].title
    if name == "helix":  # it has no snippets but those of language servers
        targets, client = [], Client(title, "helix", folder / "languages.toml")
    elif name == "neovim":
        targets = [Target(title, folder / "snippets/python" / FORMATS[name].file_name, name)]
        client = Client(title, "neovim", folder / "plugin/scaffold.lua")
    else:
        targets = _profiles(search, title, folder / "User")
        client = Client(title, "vscode", extensions or extensions_folder(name, folder))
    for target in targets:
        search.add(target)
    if in_flatpak(folder):
        search.sandboxed.append(title)
    else:
        search.clients.append(client._replace(replaces=tuple(target.path for target in targets)))


def _profiles(search: Search, title: str, user: Path) -> list[Target]:
    """The snippet file of the default profile, and that of each profile with its own."""
    targets = [Target(title, user / "snippets" / FILE_NAME)]
    storage = user / "globalStorage" / "storage.json"
    try:
        profiles = _own_profiles(json.loads(storage.read_bytes()))
    except (FileNotFoundError, NotADirectoryError):
        profiles = {}
    except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        profiles = {}
        search.problems.append(
            f"{storage} is damaged or unreadable, so {title}'s other profiles were left out. "
            f"Start and close {title}, which rewrites it, and run this again."
        )
    # A profile may hold our file from a time when it did not inherit.
    for pattern in ("*", "*/*"):  # no deeper: extensions keep whole trees in a profile
        for installed in sorted(user.glob(f"profiles/{pattern}/snippets/{FILE_NAME}")):
            location = installed.parent.parent.relative_to(user / "profiles").as_posix()
            profiles.setdefault(location, location)
    for location, profile in profiles.items():
        path = user / "profiles" / location / "snippets" / FILE_NAME
        targets.append(Target(f"{title} (profile {profile})", path))
    return targets


def _own_profiles(storage: Any) -> dict[str, str]:
    """The folder and the name of each profile that does not inherit the default snippets."""
    profiles = {}
    for profile in storage.get("userDataProfiles") or []:
        if (profile.get("useDefaultFlags") or {}).get("snippets"):
            continue
        location = profile["location"]
        if isinstance(location, dict):  # a whole URI, as older versions wrote it
            location = PurePosixPath(location["path"]).name
        if not all(part.strip(". ") for part in location.split("/")) or {*location} & {*"\\:\0"}:
            raise ValueError(f"{location} is not a folder below profiles")
        profiles[location] = str(profile["name"])
    return profiles
