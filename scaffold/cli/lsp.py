"""`scaffold lsp`."""

import click


@click.command("lsp")
@click.pass_context
def lsp_command(ctx: click.Context) -> None:
    """Serve snippets that fit the file, as a language server.

    An editor starts this, and speaks the Language Server Protocol on standard input and output.
    To set that up, run: scaffold install --server
    """
    from scaffold.editors.server import serve  # not at the top: `scaffold --help` imports this file

    serve(ctx.find_root().params["templates"])
