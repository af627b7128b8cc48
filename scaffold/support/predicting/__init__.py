"""What predict.py needs in every project: loading a run, and a command line."""

from .command import predict_from_command_line
from .plain_rows import Columns
from .saved_runs import SavedRun, load_run

__all__ = ["Columns", "SavedRun", "load_run", "predict_from_command_line"]
