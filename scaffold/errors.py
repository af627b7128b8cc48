"""The one exception that reaches users."""


class ScaffoldError(Exception):
    """A sentence or two that name the cause and the repair; shown without a traceback."""
