"""The made-up data that the benchmarks on tables share."""

import numpy as np
import pandas as pd

TASKS = {"regression-project": "regression", "classification-project": "classification"}
PROJECTS = [*TASKS, "mlp-project", "ensemble-project"]


def made_up_table(rows, task, *, curved=True, seed=0):
    """Twelve columns: an ID, a date, seven amounts (one with gaps), two categories and `target`."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(7, rows))
    city, plan = random.integers(30, size=rows), random.integers(3, size=rows)
    signal = 2 * x[0] - x[1] + plan + random.normal(size=30)[city] + random.normal(size=rows)
    if curved:
        signal += 2 * x[2] * x[3] + 3 * (x[4] > 0.5)
    x[1, random.random(rows) < 0.02] = np.nan
    amount = (100 + 10 * signal).round(2)
    return pd.DataFrame(
        {
            "order_id": [f"A{number:07}" for number in range(rows)],
            "day": np.datetime64("2020-01-01") + random.integers(1500, size=rows),
            **{f"x{n}": (50 + 10 * values).round(2) for n, values in enumerate(x)},
            "city": np.array([f"city {n}" for n in range(30)])[city],
            "plan": np.array(["basic", "plus", "pro"])[plan],
            "target": amount if task == "regression" else np.where(amount > 130, "yes", "no"),
        }
    )
