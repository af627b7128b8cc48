"""Which fitted transformers a table has been through.

Rows are split off and columns are written back into frames, so a table is recognised by a few
columns whose values all occur in a transformer's output.
"""

from collections import deque
from typing import NamedTuple

import numpy as np

from .events import Fit
from .kinds import LEARNERS
from .tables import Numbers, Table, is_among

REMEMBERED, SIGNATURE_COLUMNS = 24, 3


class Output(NamedTuple):
    fit: Fit
    digest: int
    width: int
    signature: list[Numbers]
    """The sorted values of its most telling columns."""
    origins: list[Fit]


class Lineage:
    def __init__(self) -> None:
        self._outputs: deque[Output] = deque(maxlen=REMEMBERED)

    def add(self, fit: Fit, given: tuple[Table, Numbers], made: tuple[Table, Numbers]) -> None:
        (source, before), (table, after) = given, made
        if table.digest == source.digest:
            return  # nothing was missing, or every column was kept
        signature = _signature(fit, before, after) if fit.kind in LEARNERS else []
        earlier = fit.origins if source is fit.table else self.origins(source)
        origins = [fit, *earlier][:REMEMBERED]
        self._outputs.appendleft(Output(fit, table.digest, table.width, signature, origins))

    def origins(self, table: Table) -> list[Fit]:
        for output in self._outputs:
            if output.digest == table.digest:
                return output.origins
        # Two scalers can give the same values, so the latest of each class stands for it.
        found: dict[str, Fit] = {}
        for output in self._outputs:
            if output.fit.name not in found and _comes_from(table, output):
                found |= {fit.name: fit for fit in output.origins if fit.name not in found}
        return list(found.values())


def _signature(fit: Fit, before: Numbers, after: Numbers) -> list[Numbers]:
    untouched = set() if fit.kind == "selector" else {column.tobytes() for column in before.T}
    changed = [index for index, column in enumerate(after.T) if column.tobytes() not in untouched]
    variety = np.count_nonzero(np.diff(np.sort(after[:64], axis=0), axis=0), axis=0).tolist()
    changed.sort(key=variety.__getitem__, reverse=True)
    return [np.unique(after[:, index]) for index in changed[:SIGNATURE_COLUMNS]]


def _comes_from(table: Table, output: Output) -> bool:
    if output.fit.kind == "selector" and table.width != output.width:
        return False  # the table from which it chose has those columns too
    telling = False
    for values in output.signature:
        in_first_row = is_among(table.sample[0], values)
        if not in_first_row.any():
            return False
        columns = table.sample[:, in_first_row]
        columns = columns[:, is_among(columns, values).all(0)]
        if not columns.size:
            return False
        telling = telling or any(map(_is_telling, columns.T))
    return telling


def _is_telling(column: Numbers) -> bool:
    """A column of zeros and ones occurs in almost any other."""
    distinct = np.unique(column)
    return len(distinct) >= 8 or (len(distinct) >= 2 and bool((distinct * 4 % 1).any()))
