"""`scaffold update`."""

from pathlib import Path

import click

from scaffold.cli.common import abridged, catalog, dry_run_option, print_changes
from scaffold.cli.remake import why_no_update
from scaffold.errors import ScaffoldError
from scaffold.record import RECORD
from scaffold.support.core.shell import shell_line
from scaffold.update import update_project


@click.command("update")
@click.argument(
    "directory",
    default=".",
    metavar="[DIR]",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
)
@dry_run_option
def update_command(directory: Path, dry_run: bool) -> None:
    """Bring today's templates into a project, and keep your edits.

    DIR defaults to the current folder. Your settings, data/ and runs/ stay as they are. Lines that
    both you and the template changed get git's conflict markers, and the exit status is then 1.

    \b
    scaffold update --dry-run
    scaffold --templates mine update sales
    """
    if not (directory / RECORD).is_file():
        raise ScaffoldError(why_no_update(catalog(), directory))
    changes, unused, dependencies = update_project(catalog(), directory, dry_run=dry_run)
    if not changes:
        click.echo("The project is already up to date.")
    print_changes(changes if dry_run else abridged(changes, directory, "update"), dry_run=dry_run)
    for key in unused:
        click.echo(f"The template no longer takes the value that you gave with --set {key}.")
    if dependencies:
        command = shell_line("python", "-m", "pip", "install", *dependencies)
        click.echo(f"\nThe project has new dependencies. In its environment, run:\n  {command}")
    if conflicts := [str(change.path) for change in changes if change.status == "conflict"]:
        lead = "There would be conflicts in" if dry_run else "Resolve the conflicts in"
        click.echo(f"\n{lead} {', '.join(conflicts)}.")
        click.get_current_context().exit(1)
