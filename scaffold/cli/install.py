"""`scaffold install` and `scaffold uninstall`."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import click

from scaffold.cli.common import catalog, dry_run_option, print_changes
from scaffold.editors.formats import all_snippets, export
from scaffold.editors.vscode import blocks_file
from scaffold.errors import ScaffoldError
from scaffold.install.files import put, take
from scaffold.install.locations import EDITORS, candidates, remote_session
from scaffold.install.servers import connect, disconnect, server_command
from scaffold.install.targets import Client, Search, Target, find_targets
from scaffold.output import Change

REMOTE = (
    "Under {}, VS Code reads user snippets on the system that shows its window, not on this one. "
    "Put them in your project instead: scaffold install --workspace ."
)
NEOVIM = "Neovim offers them through a snippet plugin, such as blink.cmp or mini.snippets."
REMOTE_SERVER = (
    "Under {}, VS Code keeps its extensions in another folder. To serve it, run: "
    "scaffold install --server --extensions-dir ~/.vscode-server/extensions"
)
NEOVIM_SERVER = (
    "Neovim shows them in your completion plugin. Without one, press CTRL-X CTRL-O to list them "
    "and CTRL-Y to accept one."
)
INSIDE_USER_DATA = (
    "The extension is where code-server looks for it. For a desktop editor, add --editor NAME, "
    "or the --extensions-dir that you start it with."
)
FLATPAK = "{} is a Flatpak, which cannot start your Python, so it was left as it is."

Place = TypeVar("Place", Target, Client)

editor_option = click.option(
    "--editor",
    type=click.Choice(EDITORS, case_sensitive=False),
    metavar="NAME",
    help=f"Only this editor: {', '.join(EDITORS)}.",
)
user_data_option = click.option(
    "--user-data-dir",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="The folder that you start the editor with; for Neovim and Helix, the config folder.",
)
workspace_option = click.option(
    "--workspace",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="DIR",
    help="Only this project folder. This is what works under WSL and SSH.",
)
extensions_option = click.option(
    "--extensions-dir",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="VS Code's folder of extensions, if it is not the usual one. It is for --server.",
)


@click.command("install")
@click.option(
    "--server",
    is_flag=True,
    help="Set up the language server instead, whose snippets fit the file that they land in.",
)
@editor_option
@user_data_option
@workspace_option
@extensions_option
@dry_run_option
def install_command(
    server: bool,
    editor: str | None,
    user_data_dir: Path | None,
    workspace: Path | None,
    extensions_dir: Path | None,
    dry_run: bool,
) -> None:
    """Put the snippets in every editor found.

    Plain snippets are one file in each editor. With --server, the editor starts `scaffold lsp`
    instead, and the snippets take the names in your code. Each way replaces the other.

    Run it again to upgrade. If you have edited our file, it is kept as a backup.
    """
    if server and workspace:
        raise ScaffoldError(
            "The server belongs to an editor, not to a project, so leave out --workspace. "
            "To remove a project's plain snippets, run: scaffold uninstall --workspace DIR"
        )
    search = find_targets(editor, user_data_dir, workspace, extensions_dir)
    named = user_data_dir or workspace or extensions_dir
    remote = "" if named or editor in ("neovim", "helix", "code-server") else remote_session()
    advice = (REMOTE_SERVER if server else REMOTE).format(remote) if remote else ""
    if not search.targets and not search.clients:
        raise ScaffoldError(advice or _no_editor())
    if server:
        _install_server(search, dry_run)
        if user_data_dir and not editor and not extensions_dir:
            click.echo(INSIDE_USER_DATA)
    else:
        _install_plain(search, dry_run)
    if advice:
        click.echo(advice, err=True)
    _finish(search)


@click.command("uninstall")
@editor_option
@user_data_option
@workspace_option
@extensions_option
@dry_run_option
def uninstall_command(
    editor: str | None,
    user_data_dir: Path | None,
    workspace: Path | None,
    extensions_dir: Path | None,
    dry_run: bool,
) -> None:
    """Remove what install wrote, with or without --server, and nothing else.

    If you have edited our file, it is kept as a backup.
    """
    search = find_targets(editor, user_data_dir, workspace, extensions_dir)
    search.problems.clear()  # our files are found without the editor's list of profiles
    served = _apply(search, search.targets, lambda target: take(target.path, dry_run=dry_run))
    served += _apply(search, search.clients, lambda client: disconnect(client, dry_run=dry_run))
    print_changes([], dry_run=dry_run)
    if not served and not search.problems:
        click.echo("The snippets are not installed, so there was nothing to remove.")
    _finish(search)


def _install_plain(search: Search, dry_run: bool) -> None:
    if not search.targets:
        raise ScaffoldError("Helix takes snippets only from a language server. Add --server.")
    known = catalog()
    blocks = [entry.name for entry in known.entries("block")]
    contents = {
        name: blocks_file(known, blocks) if name == "vscode" else export(name, all_snippets(known))
        for name in {target.format for target in search.targets}
    }
    served = _apply(
        search, search.targets, lambda t: [put(t.path, contents[t.format], dry_run=dry_run)]
    )
    replaced = [client for client in search.clients if client.title in served]
    _apply(search, replaced, lambda client: disconnect(client, dry_run=dry_run))
    print_changes([], dry_run=dry_run)
    if served and not dry_run:
        click.echo(
            f"{len(blocks)} snippets are ready in {', '.join(served)}. "
            "Type torch_ or sklearn_ in a Python file."
        )
        if EDITORS["neovim"].title in served:
            click.echo(NEOVIM)
        click.echo("For snippets that take the names in your code, run: scaffold install --server")


def _install_server(search: Search, dry_run: bool) -> None:
    command = server_command(catalog().own)
    served = _apply(search, search.clients, lambda c: connect(c, command, dry_run=dry_run))
    print_changes([], dry_run=dry_run)
    search.problems += [FLATPAK.format(title) for title in search.sandboxed]
    if served and not dry_run:
        click.echo(
            f"The server is set up in {', '.join(served)}. "
            "Restart the editor, and type torch_ or sklearn_ in a Python file."
        )
        if EDITORS["neovim"].title in served:
            click.echo(NEOVIM_SERVER)


def _apply(
    search: Search, places: Sequence[Place], action: Callable[[Place], list[Change]]
) -> list[str]:
    """Act on each place, carry on past those that fail, and name those that were served."""
    served = []
    for place in places:
        try:
            if changes := action(place):
                print_changes(changes)
                served.append(place.title)
        except OSError as error:
            search.problems.append(
                f"Could not change {place.path}: {error.strerror}. "
                "Check that you can write to its folder, and run this again."
            )
        except ScaffoldError as error:
            search.problems.append(str(error))
    return list(dict.fromkeys(served))


def _finish(search: Search) -> None:
    if search.problems:
        raise ScaffoldError("\n".join(search.problems))


def _no_editor() -> str:
    places = [f"  {EDITORS[name].title}: {path}" for name in EDITORS for path in candidates(name)]
    return "\n".join(
        [
            "No editor was found in the folders below. Start yours once and try again, or use "
            "--user-data-dir or --workspace; for PyCharm and Colab, see: scaffold export --help",
            *places,
        ]
    )
