"""runs/summary.csv, which has a row for each finished run."""

from typing import Any

import pandas as pd

from .. import PROJECT
from ..core.spreadsheets import write_overview
from ..predicting.saved_runs import finished_runs


def update_overview(new_row: dict[str, Any]) -> None:
    """The file remembers runs that are elsewhere. Those in runs/ speak for themselves."""
    path = PROJECT / "runs" / "summary.csv"
    rows: dict[str, Any] = {}
    try:
        old = pd.read_csv(path, dtype=str, keep_default_na=False, encoding="utf-8-sig")
        rows = {row["finished"]: row for _, row in old.iterrows()}
    except (OSError, ValueError, KeyError):
        if path.exists():
            print("runs/summary.csv could not be read, so it now lists only the runs in runs/.")
    for row in [*finished_runs(PROJECT).values(), new_row]:
        rows[row["finished"]] = row
    write_overview(path, pd.DataFrame([dict(rows[time]) for time in sorted(rows)], dtype=object))
