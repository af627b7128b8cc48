"""Holds rows out, so that a score says how a model does on cases that it has not seen."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from .core.errors import InputError

__all__ = ["Splitter"]

Rows = np.ndarray  # row numbers, from 0
Split = tuple[Rows, Rows]  # the rows that are kept, and those that are held out


@dataclass
class Splitter:
    """Each array has a value for every row. Leave out those that your data does not have."""

    seed: int
    classes: np.ndarray | None = None  # each class has the same share on both sides
    groups: np.ndarray | None = None  # the rows of a group stay on one side
    times: np.ndarray | None = None  # the latest rows are held out

    def hold_out(self, rows: Rows, share: float) -> Split:
        if share == 0:
            return rows, rows[:0]
        places = self.line_up(rows)
        second_place = np.sort(places)[:2].max()  # a score needs at least two rows
        held = (places < share) | (places <= second_place)
        if (~held).sum() < 2 or not self.can_learn_from(rows[~held]):
            raise InputError(
                f"Holding out {share:.0%} of {len(rows):,} rows leaves too little to learn from. "
                "Hold out less, add data, or change the split in config.toml."
            )
        return rows[~held], rows[held]

    def three_ways(self, count: int, validation: float, test: float) -> tuple[Rows, Rows, Rows]:
        """The training, validation and test rows. `validation` is a share of what tests leave."""
        rest, test_rows = self.hold_out(np.arange(count), test)
        train_rows, validation_rows = self.hold_out(rest, validation)
        return train_rows, validation_rows, test_rows

    def folds(self, rows: Rows, count: int) -> list[Split]:
        """Splits for cross-validation. In time, each trains only on the rows before its own."""
        in_time = self.times is not None
        fold = (self.line_up(rows) * (2 * count if in_time else count)).astype(int)
        splits = []
        for number in range(count):
            kept = rows[fold > number] if in_time else rows[fold != number]
            held = rows[fold == number]
            if len(held) > 0 and len(kept) > 1 and self.can_learn_from(kept):
                splits.append((kept, held))
        return splits

    def can_learn_from(self, rows: Rows) -> bool:
        return self.classes is None or len(pd.unique(self.classes[rows])) > 1

    def line_up(self, rows: Rows) -> np.ndarray:
        """Give each row a place from 0 to 1. The lowest are held out; equal places go together."""
        if self.times is not None:
            order = pd.Series(self.times[rows]).rank(ascending=False, na_option="bottom")
            return (order.to_numpy() - 0.5) / len(rows)

        # With the seed alone, the draw would follow the values of data made up with that seed.
        draw = np.random.default_rng([self.seed, len(rows)]).random(len(rows))
        line = pd.DataFrame({"draw": draw, "kind": 0})
        if self.classes is not None:  # number the classes from the rarest to the commonest
            codes = pd.factorize(self.classes[rows], sort=True)[0]
            line["kind"] = np.bincount(codes).argsort(kind="stable").argsort()[codes]
        # Without groups, a row that is listed twice, as after oversampling, still stays together.
        group = pd.factorize(rows if self.groups is None else self.groups[rows])[0]

        # Each class is lined up by itself. A mixed group joins the line of its rarest class.
        groups = line.groupby(group).agg(
            draw=("draw", "first"), kind=("kind", "min"), rows=("draw", "size")
        )
        if (groups.groupby("kind").size() == 1).all():  # lines of one would all share a place
            groups["kind"] = 0
        groups = groups.sort_values("draw")
        sizes = groups.groupby("kind")["rows"]
        places = (sizes.cumsum() - groups["rows"] / 2) / sizes.transform("sum")
        return places.sort_index().to_numpy()[group]
