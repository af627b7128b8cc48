"""What a model and predict.py must know about the data. data.py returns it; the run saves it."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from .core.notes import notify
from .thresholds import decide

__all__ = ["About", "Inputs"]

FAR = 0.25  # how far past the training range an answer is far, as a share of that range


class Inputs(ABC):
    """How predict.py reads new inputs. The run pickles it, along with any function of yours."""

    flags: ClassVar[Mapping[str, Any]] = {}  # for argparse; each becomes a keyword of `read`
    takes_several_paths: ClassVar[bool] = False
    writes_beside_input: ClassVar[bool] = False  # otherwise, in the run's folder

    @abstractmethod
    def read(self, source: Any, **reading: Any) -> tuple[pd.DataFrame, Iterator[Any]]:
        """A row for each input, to put the answers beside, and the inputs in batches."""

    def with_answers(self, rows: pd.DataFrame, answers: pd.DataFrame) -> pd.DataFrame:
        """The answers to the right of the rows."""
        answers.index = rows.index
        return pd.concat([giving_way(rows, list(answers)), answers], axis="columns")


def giving_way(rows: pd.DataFrame, taken: list[Any]) -> pd.DataFrame:
    """A column whose name is taken by an answer becomes input_NAME."""
    names: dict[Any, None] = dict.fromkeys(taken)
    for name in rows.columns.tolist():
        while name in names:
            name = f"input_{name}"
        names[name] = None
    free = list(names)[len(taken) :]
    return rows if free == rows.columns.tolist() else rows.set_axis(free, axis="columns")


@dataclass(frozen=True)
class About:
    # data.py gives these.
    target: str = "the target"  # its name
    classes: list[Any] = field(default_factory=list)  # in the order of the scores; none for amounts
    inputs: Inputs | None = None  # by default, predict.py takes numbers in the shape of one input
    preprocessor: Any = None  # its transform() turns what was read into a network's input
    target_mean: float = 0.0  # a network learns (amount - target_mean) / target_std
    target_std: float = 1.0
    training_data: str = ""  # its path, which predict.py refuses to write to
    extra: Mapping[str, Any] = field(default_factory=dict)  # your own facts, as JSON can hold them

    # The run measures these on a network's training set.
    shape: list[int] = field(default_factory=list)  # of one input
    mean: float = 0.0  # of all the numbers in the inputs
    std: float = 1.0
    continuous: list[int] = field(default_factory=list)  # the columns with more than two values
    outputs: int = 1  # the number of classes, or of amounts

    # Training adds these.
    class_weights: list[float] | None = None  # they move a rare class's threshold
    training_checksum: str = ""
    target_range: list[float] = field(default_factory=list)  # the lowest and the highest amount

    def read(self, source: Any, **reading: Any) -> tuple[pd.DataFrame, Iterator[Any]]:
        """New inputs, read as the training data was: a row for each, and the model's batches."""
        assert self.inputs is not None, "the run fills it in"
        for name in reading:
            if name not in self.inputs.flags:
                known = ", ".join(self.inputs.flags) or "no keywords"
                raise TypeError(f"predict takes {known}, and not {name}.")
        return self.inputs.read(source, **reading)

    def preprocess(self, batch: Any) -> np.ndarray:
        """A batch from `read` as a network's input."""
        if self.preprocessor is not None:
            return as_floats(self.preprocessor.transform(batch))
        return as_floats(batch) if batch.dtype in (np.float64, np.uint8) else np.asarray(batch)

    def decode(self, targets: np.ndarray) -> np.ndarray:
        """A network's targets in your own labels or units again."""
        if self.classes:
            return np.take(self.classes, targets)
        amounts: np.ndarray = targets.astype(float) * self.target_std + self.target_mean
        return amounts.ravel() if self.outputs == 1 else amounts

    def interpret(self, scores: Any) -> tuple[np.ndarray, pd.DataFrame]:
        """A network's raw scores as predictions and, for classes, probabilities."""
        scores = np.asarray(scores, dtype=float)
        if not self.classes:
            return self.decode(scores), pd.DataFrame()
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))  # this is the softmax
        probabilities = pd.DataFrame(odds / odds.sum(axis=1, keepdims=True), columns=self.classes)
        return decide(probabilities, self.class_weights), probabilities

    def with_answers(self, rows: pd.DataFrame, answers: pd.DataFrame) -> pd.DataFrame:
        """What predict returns, from the rows of `read` and an answer for each."""
        assert self.inputs is not None, "the run fills it in"
        amounts = np.asarray(answers.get("prediction"))
        if self.target_range and amounts.dtype.kind == "f":
            self.name_far_answers(amounts)
        return self.inputs.with_answers(rows, answers)

    def name_far_answers(self, amounts: np.ndarray) -> None:
        """An amount is also far if it is negative, and all that training saw were positive."""
        low, high = self.target_range
        beyond = np.maximum(low - amounts, amounts - high)
        is_far = (beyond > FAR * (high - low) + 1e-6 * abs(high)) | ((amounts < 0) & (low > 0))
        if is_far.any():
            row = np.where(is_far, beyond, -np.inf).argmax()
            notify(
                f"The prediction lies far outside the range of {self.target} in training "
                f"({low:,.10g} to {high:,.10g}) in {is_far.sum():,} of {len(amounts):,} rows, "
                f"reaching {amounts[row]:,.7g} in row {row + 1:,}. Check those rows."
            )


def as_floats(matrix: Any) -> np.ndarray:
    """A sparse matrix, a DataFrame, a tensor or an array, as the 32-bit floats of a network."""
    dense = matrix.toarray() if hasattr(matrix, "toarray") else matrix
    return np.require(np.asarray(dense), np.float32, ["C_CONTIGUOUS", "WRITEABLE"])
