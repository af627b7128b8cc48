"""What a name's spelling says about its role: `trainloader`, `test_X`, `lossFn`, `EPOCHS`."""

import re
from functools import lru_cache

from scaffold.fitting.roles_of_blocks import SPLITS

SYNONYMS = {
    "train": "train training tr trn",
    "val": "val valid validation validate vali dev",
    "test": "test testing te tst eval evaluate evaluation",
    "loader": "loader loaders dataloader dataloaders dl iter iterator",
    "set": "set dataset datasets ds",
    "x": "x xs features feature feats inputs input predictors",
    "y": "y ys labels label targets target outcome response",
    "data": "data",
    "pred": "pred preds predict predicted prediction predictions hat",
    "prob": "prob probs proba probas probability probabilities",
    "num": "n num nb no number max total",
    "size": "size sizes dim dims len",
    "epochs": "epochs epoch",
    "seed": "seed state",
    "fn": "fn fun func function f",
    "loss": "loss cost",
    "losses": "losses costs",
}
WORD_FOR = {
    spelling: word for word, spellings in SYNONYMS.items() for spelling in spellings.split()
}
JOINED = re.compile("(n|num|x|y|train|test|val|valid|loss|batch)(.+)")
FILLERS = {"size", "num", "of", "units", "neurons", "nodes", "layer", "random"}
KINDS = {
    "num_steps": r"num (loader|iters|iterations|steps)|iters|iterations|steps",  # as in n_iter
    "loader": r".*\bloader\b.*",
    "scheduler": r".*\b(scheduler|sched)\b.*",
    "optimizer": r".*\b(optimi[sz]er|optim)\b.*|opt",
    "criterion": r".*\b(criterion|criteria|crit|loss fn)\b.*",
    "device": r"(.* )?device",
    "learning_rate": r"((base|init|initial) )?(lr|learn(ing)? ?rate|l ?r(ate)?|eta)",
    "batch_size": r"batch size|bs|batch",
    "num_classes": r"num (of )?(class(es)?|out(put)?s?)|class(es)? num|out(put)?s? (size|x)",
    "input_size": r"(in|x)( x)? size|size in|(num|d|in|x)( (in|x))+",
    "mean_loss": r"(epochs|mean|avg|average) loss|loss (epochs|mean|avg)",
    "summed_loss": r"(num|running|sum) loss",  # as in total_loss
    "losses": r"((all|epochs|mean|avg) )?(losses|loss (list|history|hist|values|vals|arr|log))",
    "num_epochs": r"(num )?(of )?epochs(?! .*(loss|acc|list|time|start|metric))( .*)?",
    "pred": r"(?!num |.*\b(prob|names?|path|dir|file)\b).*\bpred\b.*",
    "": r".*\b(prob|size|num|names?|seed|type|file|cols?|columns|path|dir|shape|importances?)\b.*",
    "set": r"(.* )?set",
    "X": r"(.* )?x( .*)?",
    "y": r"(.* )?y( .*)?",
    "data": r"data",
    "grid": r".*\b(params?|(hyper)?parameters|grid)\b.*",
    "model": r".*\b(model|net(work)?|clf|classifier|regr?|regressor|estimator|mlp|[acdr]?nn)\b.*",
    "scaler": r".*\b(scaler|sc)\b.*",
    "preprocess": r"pre ?process.*|(column )?transformer|ct",
    "folds": r"cv|s?kf|(k ?)?folds?",
    "transform": r"(.* )?transforms?",
    "table": r"df|table|frame",
    "accuracy": r"(.* )?(acc|accuracy)( score)?",
    "rmse": r"(.* )?rmse",
    "mse": r"(.* )?mse",
    "mae": r"(.* )?mae",
    "r2": r"(.* )?r 2( score)?",
    "scores": r"(.* )?(scores?|accuracies|results)",
}
"""The first pattern that matches a name's words decides. Those of a split are left out."""


@lru_cache(maxsize=4096)
def words_of(name: str) -> tuple[str, ...]:
    """A name's words, each in one spelling. Of `args.lr` only the last part counts."""
    words: list[str] = []
    for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", name.rpartition(".")[2]):
        word = word.lower()
        joined = None if word in WORD_FOR else JOINED.fullmatch(word)
        parts = joined.groups() if joined and joined[2] in WORD_FOR else [word]
        words += (WORD_FOR.get(part, part) for part in parts)
    return tuple(words)


def stem_of(name: str) -> str:
    """What `X_train_scaled` and `X_test_scaled` have in common."""
    return " ".join(word for word in words_of(name) if word not in SPLITS)


def meaning_of(name: str) -> frozenset[str]:
    """What `hidden_size` and `n_hidden` have in common."""
    return frozenset(words_of(name)) - FILLERS


def spelled_split(name: str) -> str:
    return next((word for word in reversed(words_of(name)) if word in SPLITS), "")


@lru_cache(maxsize=4096)
def spelled_kind(name: str) -> str:
    stem = stem_of(name)
    return next((kind for kind, pattern in KINDS.items() if re.fullmatch(pattern, stem)), "")
