"""PyTorch and scikit-learn snippets, projects and lessons that have all been executed."""

__version__ = "0.2.0"


def load_ipython_extension(shell: object) -> None:
    """`%load_ext scaffold` calls this, which adds the magic `%snippet`."""
    from scaffold.editors.magic import register

    register(shell)
