"""Gets the columns out of a DataFrame quickly, which counts when a server answers one row."""

import numpy as np
import pandas as pd

FEW_ROWS = 100  # up to here, pandas spends more time on each column than on its values


def plain_columns(frame: pd.DataFrame) -> dict[int, np.ndarray]:
    """By position, the numbers as floats and the text as objects. Dates and such are left out."""
    kinds = [dtype.kind for dtype in frame.dtypes.tolist()]
    types = {n: object if kind == "O" else float for n, kind in enumerate(kinds) if kind in "fiuO"}
    if len(frame) > FEW_ROWS:
        return {n: frame.iloc[:, n].to_numpy(types[n], na_value=np.nan) for n in types}
    cells = frame.to_numpy(object).T
    cells = np.where(pd.isna(cells), np.nan, cells)
    return {n: cells[n].astype(types[n]) for n in types}
