"""The end of `scaffold new`: training the project, or saying how to."""

import os
import signal
import sys
import tomllib
from contextlib import chdir
from pathlib import Path

import click

from scaffold.environment import Command, as_typed, training_commands
from scaffold.support.core.shell import shell_line


def print_next_steps(directory: Path) -> None:
    click.echo(f"\nNext:\n  {shell_line('cd', directory)}")
    for command in training_commands(_requirements(directory), now=False):
        click.echo(f"  {as_typed(command)}")


def train(directory: Path) -> None:
    commands = training_commands(_requirements(directory), now=True)
    environment = dict(os.environ)
    if commands[-1][0] != sys.executable:
        environment.pop("VIRTUAL_ENV", None)  # uv would warn that it does not use that one
        click.echo("\nThe project gets its libraries in an environment of its own, .venv.")
        click.echo(f"From now on, start its scripts like this: {as_typed(commands[-1])}")
    click.echo(f"\nRunning train.py in {directory}{os.sep}")
    with chdir(directory):
        for command in commands:
            if status := _run(command, environment):
                sys.exit(status)


def _requirements(directory: Path) -> list[str]:
    if not (manifest := directory / "pyproject.toml").is_file():
        return []
    project = tomllib.loads(manifest.read_text(encoding="utf-8-sig")).get("project", {})
    return list(project.get("dependencies", []))


def _run(command: Command, environment: dict[str, str]) -> int:
    """Ctrl-C reaches the child by itself, and is for it to answer. A kill has to be passed on."""
    import subprocess

    signal.signal(signal.SIGINT, lambda *_: None)
    with subprocess.Popen(command, env=environment) as child:
        before = signal.signal(signal.SIGTERM, lambda *_: child.terminate())
        child.wait()
        signal.signal(signal.SIGTERM, before)
    return child.returncode
