"""Do the projects score as well as default linear models and default gradient boosting?

    python tests/benchmarks/table_accuracy.py                 # made-up tables
    python tests/benchmarks/table_accuracy.py FOLDER          # the public tables named in TABLES
    python tests/benchmarks/table_accuracy.py FOLDER --projects mlp-project --only insurance Auto

The references get the project's own columns and test rows, and learn from all the other rows.
A score is R2 or accuracy, averaged over the seeds. The exit status is 1 if a goal is missed.
"""

import argparse
import shlex
import tempfile
import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
from measure import measure
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import accuracy_score, r2_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from table_support import PROJECTS, TASKS, made_up_table

from scaffold.support.reader.frames import load_table

TABLES = {
    "Advertising_indexed.csv": ("regression", "Sales"),
    "Auto.csv": ("regression", "mpg"),
    "penguins.csv": ("classification", "species"),
    "winequality-red.csv": ("regression", "quality"),
    "AirQualityUCI.csv": ("regression", "CO(GT)", "--missing=-200"),
    "SeoulBikeData_cp1252.csv": ("regression", "Rented Bike Count", "--encoding=cp1252"),
    "Telco-Customer-Churn.csv": ("classification", "Churn"),
    "housing.csv": ("regression", "median_house_value"),
    "insurance.csv": ("regression", "charges"),
    "Default.xlsx": ("classification", "default"),
    "abalone.csv": ("regression", "last"),
}
DATE_PARTS = ("month", "day_of_week", "hour")
GOALS = {"scikit-learn": (0, -0.02), "ensemble-project": (-0.01, -np.inf)}  # mean and worst lead


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", nargs="?", type=Path, help="default: made-up tables")
    parser.add_argument("--projects", nargs="+", choices=PROJECTS, default=list(TASKS))
    parser.add_argument("--only", nargs="+", default=[""], help="parts of the files' names")
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1, 2])
    parser.add_argument("--flags", default="", help="for train.py, as in --flags='--lr 0.01'")
    args = parser.parse_args()

    leads = {}
    print(f"{'table':28}{'project':24}   score  linear  boosting    lead  CPU s")
    with tempfile.TemporaryDirectory() as scratch:
        for path, (task, *flags) in find_tables(args.folder, Path(scratch)).items():
            if not any(part in path.name for part in args.only):
                continue
            for template in (name for name in args.projects if TASKS.get(name, task) == task):
                project = Path(scratch, f"{template}-{path.stem}")
                new = ("-m", "scaffold", "new", template, project, "--data", path, "--target")
                measure(*new, *flags)
                runs = [compete(project, task, seed, args.flags) for seed in args.seeds]
                ours, linear, boosting, seconds = np.mean(runs, axis=0)
                lead = ours - max(linear, boosting)
                leads.setdefault("scikit-learn" if template in TASKS else template, []).append(lead)
                figures = f"{ours:8.3f}{linear:8.3f}{boosting:10.3f}{lead:+8.3f}{seconds:7.1f}"
                print(f"{path.name:28}{template:24}{figures}", flush=True)
    if not leads:
        parser.error("no table was found for these projects")
    raise SystemExit(not all([judge(kind, found) for kind, found in leads.items()]))


def find_tables(folder, scratch):
    if folder:
        return {folder / name: about for name, about in TABLES.items() if (folder / name).exists()}
    tables = {}
    for task in TASKS.values():
        for shape, rows in (("straight", 500), ("curved", 3000)):
            path = scratch / f"{shape}_{task}.csv"
            made_up_table(rows, task, curved=shape == "curved").to_csv(path, index=False)
            tables[path] = (task, "target")
    return tables


def compete(project, task, seed, flags):
    """The scores of the project and of both references, and the project's CPU time."""
    run = project / f"run{seed}"
    cost = measure("train.py", "--seed", seed, "--out", run, *shlex.split(flags), cwd=project)
    config = tomllib.loads((project / "config.toml").read_text(encoding="utf-8"))
    if config["data"]["task"] != task:
        raise SystemExit(f"{project.name} does {config['data']['task']}, not {task}.")
    X, y = read_features(project, config)
    answers = pd.read_csv(run / "test_predictions.csv", dtype=str, keep_default_na=False)
    test = answers["row"].astype(int)
    if task == "regression":
        score, predictions = r2_score, [answers["predicted"].astype(float)]
        models = LinearRegression(), HistGradientBoostingRegressor(random_state=seed)
    else:
        score, predictions = accuracy_score, [answers["predicted"]]
        models = LogisticRegression(), HistGradientBoostingClassifier(random_state=seed)
    for model in models:
        reference = make_pipeline(usual_preprocessing(), model).fit(X.drop(test), y.drop(test))
        predictions.append(reference.predict(X.loc[test]))
    return *(score(y.loc[test], predicted) for predicted in predictions), cost.cpu_seconds


def read_features(project, config):
    """The project's columns, with a date as its month, weekday and hour, and perhaps its trend."""
    loaded = load_table(project / config["data"]["path"], config)
    X = {}
    for name, role in config["columns"].items():
        if role in ("number", "time"):
            X[name] = loaded.table[name]
        elif role == "category":
            X[name] = loaded.table[name].fillna("(missing)").astype("category")
        elif role in ("date", "calendar"):
            dates = loaded.table[name]
            X |= {f"{name} {part}": getattr(dates.dt, part) for part in DATE_PARTS}
            if role == "date":
                X[f"{name} trend"] = (dates - dates.min()).dt.days
    return pd.DataFrame(X), loaded.target


def usual_preprocessing():
    numbers = make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
    labels = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    return make_column_transformer(
        (numbers, make_column_selector(dtype_include="number")),
        (labels, make_column_selector(dtype_include="category")),
    )


def judge(kind, leads):
    mean, worst = np.mean(leads), min(leads)
    met = kind not in GOALS or (mean >= GOALS[kind][0] and worst >= GOALS[kind][1])
    verdict = "no goal" if kind not in GOALS else "goal met" if met else "goal MISSED"
    print(f"{kind}: mean lead {mean:+.4f}, worst {worst:+.4f}: {verdict}")
    return met


if __name__ == "__main__":
    main()
