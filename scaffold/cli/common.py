"""Options and printing that several verbs share."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import click
from click.shell_completion import CompletionItem

from scaffold.catalog import Catalog, Kind
from scaffold.catalog.parts import settings_of
from scaffold.errors import ScaffoldError
from scaffold.output import Change, Status

COLOURS: dict[Status, str] = {
    "create": "green",
    "update": "green",
    "identical": "blue",
    "keep": "blue",
    "skip": "blue",
    "replace": "yellow",
    "merge": "yellow",
    "remove": "red",
    "conflict": "red",
}
Completer = Callable[[click.Context, click.Parameter, str], list[CompletionItem]]


def catalog(ctx: click.Context | None = None) -> Catalog:
    """The built-in templates, and those of --templates."""
    root = (ctx or click.get_current_context()).find_root()
    return Catalog(root.params.get("templates"))


def _offer(word: str, about: str) -> CompletionItem:
    return CompletionItem(word, help=about.replace(",", ""))  # fish would cut it at a comma


def complete_names(kind: Kind | None) -> Completer:
    def complete(ctx: click.Context, _: click.Parameter, start: str) -> list[CompletionItem]:
        try:
            entries = [e for e in catalog(ctx).entries(kind) if e.name.startswith(start)]
            return [_offer(entry.name, entry.description) for entry in entries]
        except ScaffoldError:
            return []

    return complete


def _complete_keys(ctx: click.Context, _: click.Parameter, start: str) -> list[CompletionItem]:
    words = {*ctx.args, *(ctx.params.get("blocks") or ()), ctx.params.get("template")}
    try:
        known = catalog(ctx)
        named = [entry for entry in known.entries() if entry.name in words]
        settings = [s for entry in named for s in settings_of(known, entry).values()]
    except ScaffoldError:
        return []
    return [_offer(f"{s.name}=", s.help) for s in settings if s.name.startswith(start)]


def _pairs(ctx: click.Context, _: click.Parameter, pairs: Sequence[str]) -> dict[str, str]:
    for pair in pairs:
        if "=" not in pair:
            raise click.BadParameter(f"write KEY=VALUE, not {pair!r}.")
    return {key.strip(): value for key, _, value in (pair.partition("=") for pair in pairs)}


set_option = click.option(
    "--set",
    "values",
    multiple=True,
    metavar="KEY=VALUE",
    callback=_pairs,
    shell_complete=_complete_keys,
    help="Change a setting; `scaffold list NAME` shows the keys.",
)
dry_run_option = click.option(
    "--dry-run", is_flag=True, help="Say what would be written, and write nothing."
)
force_option = click.option(
    "--force", is_flag=True, help="Replace files that differ, keeping a backup of each."
)


def print_changes(changes: Iterable[Change], *, dry_run: bool = False) -> None:
    for status, path, backup, note in changes:
        note = f"the old one is {backup.name}" if backup else note
        word = click.style(f"{status:>10}", fg=COLOURS[status])
        click.echo(f"{word}  {path} ({note})" if note else f"{word}  {path}")
    if dry_run:
        click.echo("This was a dry run: nothing was changed.")


def abridged(changes: list[Change], directory: Path, status: Status | None = None) -> list[Change]:
    """One line for the many files of support/, except for those with something to say."""
    support, lines = directory / "support", []
    for change in changes:
        folded = change.path.is_relative_to(support) and not change.backup and not change.note
        lines.append(Change(status or change.status, support) if folded else change)
    return list(dict.fromkeys(lines))


def print_table(rows: Sequence[Sequence[str]], indent: str = "") -> None:
    """Left-aligned columns; the last is not padded."""
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        pairs = zip(row, widths, strict=True)
        cells = (cell + " " * (width - _width(cell)) for cell, width in pairs)
        click.echo(indent + "  ".join(cells).rstrip())


def _width(text: str) -> int:
    """In a terminal, a Chinese character takes two cells and a vowel point none."""
    if text.isascii():
        return len(text)
    from unicodedata import combining, east_asian_width

    return sum(1 + (east_asian_width(char) in "WF") for char in text if not combining(char))


def printable(text: str) -> str:
    return "".join(char if char.isprintable() else "_" for char in text)
