"""What kind of thing an estimator is."""

from typing import Any

SCALERS = (
    "StandardScaler",
    "MinMaxScaler",
    "MaxAbsScaler",
    "RobustScaler",
    "QuantileTransformer",
    "PowerTransformer",
    "TargetEncoder",
)
BY_PACKAGE = {
    "impute": "imputer",
    "feature_selection": "selector",
    "decomposition": "projection",
    "dummy": "baseline",
}
BY_NAME = {
    **dict.fromkeys(SCALERS, "scaler"),
    **dict.fromkeys(("CountVectorizer", "TfidfVectorizer"), "vectorizer"),
    **dict.fromkeys(("MissingIndicator", "VarianceThreshold"), "other"),
    **dict.fromkeys(("OneHotEncoder", "OrdinalEncoder", "LabelEncoder"), "encoder"),
}
LEARNERS = ("selector", "scaler", "imputer", "projection")
"""What these take from the rows can flatter a score."""


def describe(estimator: Any) -> tuple[str, str]:
    """A name for the reader, and the kind."""
    name, package = type(estimator).__name__, type(estimator).__module__.split(".")
    if name in ("Pipeline", "ColumnTransformer", "FeatureUnion"):
        return _describe_stages(estimator)
    if name in BY_NAME:
        return name, BY_NAME[name]
    if name == "SimpleImputer" and estimator.strategy == "constant":
        return name, "other"
    if package[0] == "sklearn" and package[1] in BY_PACKAGE:
        return name, BY_PACKAGE[package[1]]
    transductive = package[1:2] == ["semi_supervised"]  # it is meant to see the test rows
    return name, "model" if is_supervised(estimator) and not transductive else "other"


def _describe_stages(estimator: Any) -> tuple[str, str]:
    if is_supervised(estimator):
        return describe(estimator[-1])
    inner = [value for value in estimator.get_params().values() if hasattr(value, "get_params")]
    stages = [describe(stage) for stage in inner if not isinstance(stage, type)]
    # Only a selector by itself keeps its columns as they were.
    learners = [(name, "scaler") for name, kind in stages if kind in LEARNERS]
    return learners[0] if learners else (type(estimator).__name__, "other")


def reaches_model(estimator: Any, name: Any, index: int) -> bool:
    """Whether a column surely gets past the first stage, which may drop it."""
    while not hasattr(estimator, "steps") and hasattr(estimator, "get_params"):
        inner = estimator.get_params(deep=False)
        if "estimators" in inner:
            return False  # each member of an ensemble may choose its own columns
        estimator = inner.get("estimator", inner.get("regressor"))
    for stage in [stage for _, stage in getattr(estimator, "steps", [])][:-1]:
        if type(stage).__name__ == "ColumnTransformer":
            return _is_kept(getattr(stage, "transformers_", stage.transformers), name, index)
        if describe(stage)[1] not in ("scaler", "imputer"):
            return False
    return True


def _is_kept(transformers: Any, name: Any, index: int) -> bool:
    kept = [columns for _, stage, columns in transformers if stage != "drop"]
    lists = [list(columns) for columns in kept if hasattr(columns, "__iter__")]
    return any(name in columns or index in columns for columns in lists)


def is_supervised(estimator: Any) -> bool:
    return estimator_type(estimator) in ("classifier", "regressor")


def estimator_type(estimator: Any) -> str | None:
    from sklearn.utils import get_tags

    try:
        return get_tags(estimator).estimator_type  # type: ignore[no-any-return]
    except AttributeError:  # someone's own class, or a pipeline that ends in one
        return None
