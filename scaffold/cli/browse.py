"""`scaffold list` and `scaffold show`."""

import json
from pathlib import Path

import click

from scaffold.catalog import Catalog, Entry, Setting
from scaffold.catalog.parts import settings_of
from scaffold.cli.common import (
    catalog,
    complete_names,
    force_option,
    print_changes,
    print_table,
    set_option,
)
from scaffold.errors import ScaffoldError
from scaffold.output import write_file
from scaffold.support.core.spelling import suggest


@click.command("list")
@click.argument("word", default="", shell_complete=complete_names(None))
@click.option("--json", "as_json", is_flag=True, help="Print JSON, for programs.")
def list_command(word: str, as_json: bool) -> None:
    """List the blocks, projects and lessons, or those that mention WORD.

    When WORD is a whole name, its --set keys are listed too.
    """
    known = catalog()
    entries = [
        e for e in known.entries() if word.lower() in f"{e.name} {e.kind}s {e.description}".lower()
    ]
    if as_json:
        click.echo(json.dumps([_record(known, entry) for entry in entries], indent=2))
        return
    if not entries:
        names = [entry.name for entry in known.entries()]
        advice = suggest(word, names, "See everything with: scaffold list")
        raise ScaffoldError(f"Nothing mentions {word!r}. {advice}")
    print_table(
        [
            [e.name, e.kind, *([e.folder.origin] if known.own else []), e.description]
            for e in entries
        ]
    )
    for entry in entries:
        if entry.name == word and (settings := settings_of(known, entry)):
            click.echo(f"\nSettings of {entry.name}, with their defaults:")
            print_table([_describe(setting) for setting in settings.values()], indent="  ")


@click.command("show")
@click.argument(
    "blocks", nargs=-1, required=True, metavar="BLOCK...", shell_complete=complete_names("block")
)
@set_option
@click.option("--source", is_flag=True, help="Print the template itself, to start your own from.")
@click.option(
    "--out",
    type=click.Path(dir_okay=False, allow_dash=True, path_type=Path),
    metavar="FILE",
    help="Write this file instead of printing.",
)
@force_option
def show_command(
    blocks: tuple[str, ...], values: dict[str, str], source: bool, out: Path | None, force: bool
) -> None:
    """Print blocks as plain Python; several make one script.

    A block's defaults follow the blocks before it. What is still missing is said on stderr.

    \b
    scaffold show torch_train
    scaffold show torch_loss torch_adam --set loss=MSELoss
    scaffold show torch_script --out train.py
    """
    from scaffold.render import Renderer
    from scaffold.render.gaps import gaps

    if not source:
        renderer = Renderer(catalog())
        script = renderer.compose(blocks, values)
        text, notes = script.text(), list(gaps(renderer, script))
    elif len(blocks) > 1 or values:
        raise click.UsageError("--source takes one block and no --set.")
    else:
        text, notes = catalog().get(blocks[0], "block").source.text, []
    if out is None or out == Path("-"):
        click.echo(text, nl=False)
    else:
        print_changes([write_file(out, text, force=force)])
    for note in notes:
        click.echo(f"Note: {note}", err=True)


def _record(known: Catalog, entry: Entry) -> dict[str, object]:
    return {
        "name": entry.name,
        "kind": entry.kind,
        "description": entry.description,
        "origin": entry.folder.origin,
        "settings": {name: s.default for name, s in settings_of(known, entry).items()},
    }


def _describe(setting: Setting) -> list[str]:
    def typed(value: object) -> str:
        if isinstance(value, list):
            return ",".join(map(str, value))
        return str(value).lower() if isinstance(value, bool) else str(value)

    others = f"or: {' | '.join(map(typed, setting.choices[1:]))}" if setting.choices else ""
    return [f"--set {setting.name}={typed(setting.default)}", f"{setting.help} {others}".strip()]
