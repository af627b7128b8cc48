"""Answers for new inputs with a trained network.

python predict.py INPUT
"""

from pathlib import Path
from typing import Any

from support.answers import answer_columns
from support.predicting import SavedRun, load_run, predict_from_command_line

import pandas as pd
import torch

PROJECT = Path(__file__).resolve().parent


class Model:
    """A finished run, ready to answer. Several threads can share one."""

    def __init__(self, run: SavedRun) -> None:
        # Imported here, these are the run's own copies, so later edits cannot change its answers.
        from support.torch import pick_device

        from model import build_model

        self.about = run.about
        self.device = pick_device()
        self.network = build_model(run.config, run.about)
        saved = torch.load(run.folder / "model.pt", map_location="cpu")
        self.network.load_state_dict(saved["weights"])
        self.network.to(self.device).eval()

    @torch.no_grad()
    def predict(self, source: Any, **reading: Any) -> pd.DataFrame:
        """A row for each input, with its "prediction" and, for classes, how probable that is.

        `source` is a path or, for a table, a DataFrame. Bad input raises a ValueError.
        """
        rows, batches = self.about.read(source, **reading)
        scores = []
        for batch in batches:
            x = torch.from_numpy(self.about.preprocess(batch))  # as data.py did for training
            scores += self.network(x.to(self.device)).tolist()
        # The scores become labels and probabilities, or amounts in your own units.
        predicted, probabilities = self.about.interpret(scores)
        return self.about.with_answers(rows, answer_columns(predicted, probabilities))


def load(folder: Path | str | None = None) -> Model:
    """Read a run once: the one in `folder`, or the one that finished last."""
    return load_run(Model, PROJECT, folder)


def predict(source: Any, folder: Path | str | None = None, **reading: Any) -> pd.DataFrame:
    """Load a run and answer. For more than one call, keep what `load` returns."""
    return load(folder).predict(source, **reading)


if __name__ == "__main__":
    predict_from_command_line(load, PROJECT)
