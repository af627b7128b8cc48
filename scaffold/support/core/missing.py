"""Which labels cannot be told from a missing value, and where a missing value is a surprise.

pandas reads a blank, NA and None all as NaN. The same rows must get the same answers from a file
and from a DataFrame, so in a feature these are one label.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import pandas as pd

# The texts that pandas reads as NaN. The first two can be real labels, such as North America.
LABELS_READ_AS_NAN = ("NA", "None")
READ_AS_NAN = {*LABELS_READ_AS_NAN, "", "NaN", "nan", "-NaN", "-nan", "NULL", "null", "N/A", "n/a"}
READ_AS_NAN |= {"<NA>", "#N/A", "#NA", "#N/A N/A", "1.#IND", "-1.#IND", "1.#QNAN", "-1.#QNAN"}
STAND_INS = (
    *LABELS_READ_AS_NAN,
    "none",
    "NONE",
    "NA.",
    "None.",
    "none.",
)  # as training spells them
MOST_NAMED = 5


@dataclass(frozen=True)
class MissingValues:
    """What the training rows say about a missing value in a new row."""

    complete: tuple[str, ...] = ()  # the features that had none
    stand_ins: Mapping[str, str] = field(default_factory=dict)  # their label that is read as NaN

    @classmethod
    def of(cls, training: pd.DataFrame, roles: Mapping[str, str]) -> Self:
        complete = tuple(name for name in roles if not training[name].hasnans)
        stand_ins = {}
        for name in complete:
            labels = set(training[name].unique()) if roles[name] == "category" else set()
            if found := [label for label in STAND_INS if label in labels]:
                stand_ins[name] = found[0]
        return cls(complete, stand_ins)

    def settle(self, columns: dict[str, Any]) -> list[str]:
        """Put each stand-in where its column has a missing value. Returns notes for the user."""
        notes = []
        lacking = [name for name in self.complete if has_missing(columns[name])]
        if unusual := [repr(name) for name in lacking if name not in self.stand_ins]:
            notes.append(
                f"Training had no missing value in {some_of(unusual)}, so the answers for rows "
                "that lack one are less certain."
            )
        if filled := [name for name in lacking if name in self.stand_ins]:
            for name in filled:
                columns[name] = np.where(
                    pd.isna(columns[name]), self.stand_ins[name], columns[name]
                )
            labels = some_of([f"{name}={self.stand_ins[name]}" for name in filled])
            notes.append(f"Read missing values as the label that pandas reads as NaN: {labels}")
        return notes


def has_missing(values: np.ndarray) -> bool:
    """Only NaN and NaT differ from themselves. For one row, this is much quicker than pd.isna."""
    return bool(np.count_nonzero(np.not_equal(values, values)))


def some_of(texts: list[str]) -> str:
    more = f" and {len(texts) - MOST_NAMED:,} more" if len(texts) > MOST_NAMED else ""
    return ", ".join(texts[:MOST_NAMED]) + more
