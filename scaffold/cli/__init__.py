"""The command line. Each verb's module is imported only when that verb runs."""

import sys
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from scaffold import __version__
from scaffold.errors import ScaffoldError
from scaffold.support.core.spelling import suggest

VERBS = {
    "new": "new",
    "update": "update",
    "list": "browse",
    "show": "browse",
    "install": "install",
    "uninstall": "install",
    "lsp": "lsp",
    "export": "export",
    "lesson": "lesson",
    "check": "check",
    "diagnose": "diagnose",
    "verify": "verify",
}
"""Each verb's module, which defines `<verb>_command`."""


class Verbs(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(VERBS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in VERBS:
            if ctx.resilient_parsing or cmd_name.startswith("-"):
                return None
            ctx.fail(f"There is no command {cmd_name!r}. {suggest(cmd_name, VERBS)}")
        module = import_module(f"scaffold.cli.{VERBS[cmd_name]}")
        command: click.Command = getattr(module, f"{cmd_name}_command")
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except ScaffoldError as error:
            raise click.ClickException(str(error)) from None
        except BrokenPipeError:
            raise  # click ends quietly, as `scaffold list | head` expects
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            raise click.ClickException(f"{place}{error.strerror or error}.") from None


@click.group(cls=Verbs, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="scaffold")
@click.option(
    "--templates",
    envvar="SCAFFOLD_TEMPLATES",
    show_envvar=True,
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Your own blocks, projects and lessons; they add to ours or override them.",
)
def main(templates: Path | None) -> None:
    """PyTorch and scikit-learn snippets, projects and lessons that have all been executed.

    \b
    Make a project and train it:
      scaffold new mlp-project --run
    Put the snippets in your editor:
      scaffold install --server
    Make tomorrow's class:
      scaffold lesson neural-network
    """
    for stream in ("stdout", "stderr"):  # users' text must print under any locale
        if reconfigure := getattr(getattr(sys, stream), "reconfigure", None):
            reconfigure(encoding="utf-8", errors="backslashreplace")
