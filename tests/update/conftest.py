import pytest
from click.testing import CliRunner
from update_support import PROJECT, set_template

from scaffold.cli import main


@pytest.fixture
def new(cli):
    """Makes the project from a template with these files."""

    def run(files, *args, manifest=""):
        set_template(files, manifest)
        cli("--templates", "own", "new", "tiny", PROJECT, *args)

    return run


@pytest.fixture
def update(cli):
    """Updates the project, after giving the template these files, if any."""

    def run(files=None, *args, manifest=""):
        if files is not None:
            set_template(files, manifest)
        words = ["--templates", "own", "update", str(PROJECT), *args]
        return CliRunner().invoke(main, words, catch_exceptions=False)

    return run
