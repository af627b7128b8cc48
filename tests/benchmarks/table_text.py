"""Is classification-project on prose no worse than TF-IDF with a linear SVM?

    python tests/benchmarks/table_text.py FOLDER

FOLDER holds the public files named in SETS. The peer learns from every row that the project did not
test on. It is tried with words, with words and pairs of words, and with one or two characters, and
the best of the three on each set's test rows counts. The exit status is 1 if it is ahead on a set.
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from measure import measure
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

SETS = {  # the repository on GitHub, the column of prose, and the target
    "ChnSentiCorp_htl_all.csv": ("SophonPlus/ChineseNlpCorpus", "review", "label"),
    "banking77_train.csv": ("PolyAI-LDN/task-specific-datasets", "text", "category"),
    "sms_spam.csv": ("stedy/Machine-Learning-with-R-datasets", "text", "type"),
    "labeled_data.csv": ("t-davidson/hate-speech-and-offensive-language", "tweet", "class"),
    "amazon.csv": ("pycaret/datasets", "reviewText", "Positive"),
}
PEERS = [{}, {"ngram_range": (1, 2)}, {"analyzer": "char", "ngram_range": (1, 2)}]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1])
    args = parser.parse_args()

    behind = False
    print(f"{'set':28}accuracy      peer   seconds      peer")
    for name, (_, text, target) in SETS.items():
        table = pd.read_csv(args.folder / name, dtype=str)[[text, target]].dropna()
        table = table.reset_index(drop=True).set_axis(["text", "y"], axis="columns")
        ours, *peers = np.mean([compete(table, seed) for seed in args.seeds], axis=0)
        peer = max(peers, key=lambda result: result[0])
        print(f"{name:28}{ours[0]:8.4f}{peer[0]:10.4f}{ours[1]:10.1f}{peer[1]:10.1f}", flush=True)
        behind |= ours[0] < peer[0]
    raise SystemExit(bool(behind))


def compete(table, seed):
    """The accuracy and the seconds of the project, and then of each peer."""
    with tempfile.TemporaryDirectory() as scratch:
        table.to_csv(data := Path(scratch, "table.csv"), index=False)
        project, flags = Path(scratch, "project"), ["--data", data, "--target", "y"]
        costs = [
            measure("-m", "scaffold", "new", "classification-project", project, *flags),
            measure("train.py", "--seed", seed, "--out", "run", cwd=project),
        ]
        saved = pd.read_csv(project / "run" / "test_predictions.csv")
    results = [((saved["actual"] == saved["predicted"]).mean(), sum(c.seconds for c in costs))]
    train, test = table.drop(saved["row"]), table.loc[saved["row"]]
    for settings in PEERS:
        began = time.perf_counter()
        peer = make_pipeline(TfidfVectorizer(**settings), LinearSVC()).fit(
            train["text"], train["y"]
        )
        results.append((peer.score(test["text"], test["y"]), time.perf_counter() - began))
    return results


if __name__ == "__main__":
    main()
