"""The roles. A block says that it reads or defines one by using the role's name as a variable."""

SPLITS = ("train", "val", "test")
NUMBERS = ("learning_rate", "batch_size", "num_epochs", "num_classes", "input_size")
OBJECTS = ("model", "criterion", "optimizer", "scheduler", "device", "folds", "preprocess")
METRICS = ("accuracy", "mse", "rmse", "mae", "r2", "scores")

ROLES: dict[str, tuple[str, str]] = {
    **{name: (name, "") for name in (*OBJECTS, *NUMBERS, "X", "y")},
    **{f"{split}_{kind}": (kind, split) for kind in ("loader", "set") for split in SPLITS},
    **{f"{kind}_{split}": (kind, split) for kind in ("X", "y") for split in SPLITS},
    "dataset": ("set", ""),
    "y_pred": ("pred", "test"),
}
"""Each with the kind of variable that plays it, and the split of the data that it is about."""
ALL_ROLES = {
    **ROLES,
    **{name: (name, "") for name in ("scaler", "table", "losses", "mean_loss", "transform")},
    **{name: (name, "") for name in (*METRICS, "grid", "search")},
    "train_transform": ("transform", "train"),
}
"""The further ones are fitted too, but are not worth a tab stop in a static snippet."""
