"""How predicting tells its caller of something doubtful."""

import warnings


def notify(note: str) -> None:
    """Warn the caller. warnings.warn would remember every text, and so grow in a server."""
    warnings.warn_explicit(note, UserWarning, "predict.py", 0)
