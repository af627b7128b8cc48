"""Do the scikit-learn projects score ahead of AutoGluon's default preset, in half its time?

    python tests/benchmarks/table_automl.py FOLDER --autogluon VENV/bin/python

FOLDER holds the public tables named in TUNED, which helped to choose the candidates, and in FRESH,
which were picked afterwards. AutoGluon needs an environment of its own, with a CPU build of torch:

    pip install "autogluon.tabular[lightgbm,catboost]" xgboost-cpu

It runs without fastai, and is told the metric. It learns from every row that the project did not
test on, with all columns as pandas reads them. A score is R2 or ROC AUC on the project's test rows.
Times are those of whole processes, `new` included, and both sides may use every core. The exit
status is 1 if a goal is missed.
"""

import argparse
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from measure import measure, run
from sklearn.metrics import r2_score, roc_auc_score


class Source(NamedTuple):
    repository: str  # on GitHub
    task: str
    target: str
    drop: tuple[str, ...] = ()


LANTZ = "stedy/Machine-Learning-with-R-datasets"
TUNED = {
    "Carseats.csv": Source("selva86/datasets", "regression", "Sales"),
    "College.csv": Source("selva86/datasets", "regression", "Outstate"),
    "Sacramento.csv": Source("selva86/datasets", "regression", "price"),
    "Wage.csv": Source("selva86/datasets", "regression", "wage", ("logwage",)),
    "concrete.csv": Source(LANTZ, "regression", "strength"),
    "whitewines.csv": Source(LANTZ, "regression", "quality"),
    "credit.csv": Source(LANTZ, "classification", "default"),
    "Churn_Modelling.csv": Source("selva86/datasets", "classification", "Exited"),
    "Vehicle.csv": Source("selva86/datasets", "classification", "Class"),
    "spam.csv": Source("selva86/datasets", "classification", "last"),
    "phoneme.csv": Source("jbrownlee/Datasets", "classification", "last"),
    "pima-indians-diabetes.csv": Source("jbrownlee/Datasets", "classification", "last"),
}
PYCARET = "pycaret/datasets"
FRESH = {
    "automobile.csv": Source(PYCARET, "regression", "price"),
    "diamond.csv": Source(PYCARET, "regression", "Price"),
    "energy.csv": Source(PYCARET, "regression", "Heating Load", ("Cooling Load",)),
    "parkinsons.csv": Source(PYCARET, "regression", "PPE"),
    "blood.csv": Source(PYCARET, "classification", "Class"),
    "employee.csv": Source(PYCARET, "classification", "left"),
    "heart_disease.csv": Source(PYCARET, "classification", "Disease"),
    "nba.csv": Source(PYCARET, "classification", "TARGET_5Yrs"),
    "satellite.csv": Source(PYCARET, "classification", "Class"),
    "telescope.csv": Source(PYCARET, "classification", "Class"),
    "titanic.csv": Source(PYCARET, "classification", "Survived"),
    "mammography.csv": Source("jbrownlee/Datasets", "classification", "last"),
}
NO_HEADER = {"mammography.csv", "phoneme.csv", "pima-indians-diabetes.csv"}
AUTOGLUON = """
import sys
import pandas as pd
from autogluon.tabular import TabularPredictor

target, problem = sys.argv[1:]
metric = {"regression": "r2", "binary": "roc_auc", "multiclass": "roc_auc_ovr"}[problem]
predictor = TabularPredictor(target, problem_type=problem, eval_metric=metric, verbosity=0)
predictor.fit(pd.read_csv("train.csv"), excluded_model_types=["FASTAI"])
if failed := list(predictor.model_failures().get("model", [])):
    sys.exit(f"AutoGluon could not fit {failed}, so the comparison would be unfair.")
answer = predictor.predict if problem == "regression" else predictor.predict_proba
answer(pd.read_csv("test.csv")).to_csv("answers.csv", index=False)
"""


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--autogluon", required=True, type=Path, help="the Python that has it")
    parser.add_argument("--only", nargs="+", default=[""], help="parts of the files' names")
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1])
    parser.add_argument("--cpu-time", action="store_true", help="judge by it, on a busy machine")
    args = parser.parse_args()

    results = {}
    print(f"{'table':28}   score  AutoGluon   seconds  AutoGluon")
    for name, source in (TUNED | FRESH).items():
        if any(part in name for part in args.only):
            runs = [compete(args.folder / name, source, seed, args) for seed in args.seeds]
            results[name] = np.mean(runs, axis=0)
            show(name, *results[name])
    if not results:
        parser.error("--only matches no table")
    met = [
        pool(title, [results[name] for name in names])
        for title, names in (("fresh", results.keys() & FRESH), ("all", results))
        if names
    ]
    raise SystemExit(not met[-1])


def pool(title, results):
    """Print the means, and say whether they meet the goals. Each table counts as one draw."""
    ours, theirs, our_time, their_time = np.transpose(results)
    show(f"mean of {title}, {len(results)} tables", *np.mean(results, axis=0))
    leads, share = pd.Series(ours - theirs), our_time.sum() / their_time.sum()
    print(
        f"lead {leads.mean():+.4f} (above 0), standard error {leads.sem():.4f}, ahead on "
        f"{(leads > 0).sum()}, in {share:.2f} of its time (at most 0.5)"
    )
    return leads.mean() > 0 and share <= 0.5


def show(name, ours, theirs, our_time, their_time):
    print(f"{name:28}{ours:8.3f}{theirs:11.3f}{our_time:10.1f}{their_time:11.1f}", flush=True)


def compete(path, source, seed, args):
    """Both scores, and then both times."""
    table = pd.read_csv(path, header=None if path.name in NO_HEADER else 0).rename(columns=str)
    table = table.drop(columns=list(source.drop))
    target = table.columns[-1] if source.target == "last" else source.target
    with tempfile.TemporaryDirectory() as scratch:
        test, ours, our_costs = run_project(Path(scratch, "project"), path, source, seed)
        table.drop(test).dropna(subset=target).to_csv(Path(scratch, "train.csv"), index=False)
        table.loc[test].drop(columns=target).to_csv(Path(scratch, "test.csv"), index=False)
        classes = "binary" if table[target].nunique() == 2 else "multiclass"
        problem = "regression" if source.task == "regression" else classes
        their_cost = run(args.autogluon.absolute(), "-c", AUTOGLUON, target, problem, cwd=scratch)
        theirs = pd.read_csv(Path(scratch, "answers.csv"))
    scores = [score(table.loc[test, target], answers, source.task) for answers in (ours, theirs)]
    clock = "cpu_seconds" if args.cpu_time else "seconds"
    return *scores, sum(getattr(cost, clock) for cost in our_costs), getattr(their_cost, clock)


def run_project(project, path, source, seed):
    """The test rows, the answers for them, and what each step cost."""
    flags = ["--data", path, "--target", source.target, *(f"--drop={n}" for n in source.drop)]
    costs = [
        measure("-m", "scaffold", "new", f"{source.task}-project", project, *flags),
        measure("train.py", "--seed", seed, "--out", "run", cwd=project),
    ]
    saved = pd.read_csv(project / "run" / "test_predictions.csv")
    answers = saved.filter(regex="^predicted$" if source.task == "regression" else "^probability_")
    return saved["row"], answers.rename(columns=lambda n: n.removeprefix("probability_")), costs


def score(actual, answers, task):
    """For classes, `answers` has a column of probabilities for each label."""
    if task == "regression":
        return r2_score(actual, answers)
    labels = actual.astype(str)
    return np.mean([roc_auc_score(labels == label, answers[label]) for label in labels.unique()])


if __name__ == "__main__":
    main()
