"""The facts that scikit-learn blocks follow."""

import ast
import re

from scaffold.fitting.cast import Cast
from scaffold.fitting.clues import pipeline_steps
from scaffold.fitting.origins import Value, library_name, origin, trail
from scaffold.fitting.preparation import steps_of, transformers
from scaffold.fitting.syntax import callee
from scaffold.fitting.task import kind_named, task_kind

FITTED_ATTRIBUTE = re.compile(r"(?!classes_|n_features_in_|feature_names_in_)[a-z]\w*_")
"""A pipeline passes on only the three that are left out here."""
MAX_PREFIX = 200
TAKES_AN_ESTIMATOR = re.compile(
    r"\w+SearchCV|\w*[pP]ipeline|plot_tree|export_\w+|RFE(CV)?|SelectFromModel"
)
PREPARES = re.compile(r"(fit_)?transform|scale|normalize")


def estimator_facts(cast: Cast) -> dict[str, object]:
    estimator, prefix = _estimator(cast)
    own_kind = "" if cast.wanted("model") else kind_named(estimator)
    has_folds = bool(cast.find("folds"))
    return {
        "kind": own_kind or task_kind(cast),
        "estimator": estimator,
        "prefix": prefix,
        "bare": _is_prepared(cast) or _reads_attributes(cast),
        "split": "random",
        "folds": "folds" if has_folds else "",
        "transformers": [
            n for shown in cast.shown[:1] for n in transformers(steps_of(cast.variables, shown))
        ],
        "unfitted": _is_never_fitted(cast),
        "fitted": bool(cast.model and _is_fitted(cast, cast.model.name)),
    }


def _is_fitted(cast: Cast, model: str) -> bool:
    return any(at < cast.code.here for at, _ in cast.variables.calls(model, "fit"))


def _is_never_fitted(cast: Cast) -> bool:
    """Whether the code below asks the model that it expects for answers, with no fit before."""
    model = cast.wanted("model")
    code = cast.code
    calls = cast.variables.calls(model, "predict predict_proba score") if model else []
    asked = next((at for at, _ in calls if at > code.here), None)
    fits = (at for at, _ in code.calls.get("fit", []))
    return asked is not None and not any(code.here < at <= asked for at in fits)


def _estimator(cast: Cast) -> tuple[str, str]:
    """The model's class, and what its settings start with when it is in a pipeline."""
    if not cast.model:
        return "", ""
    node, at, _ = origin(cast.code, cast.variables.value(cast.model.name))
    prefix = ""
    while isinstance(node, ast.Call) and callee(node) in ("make_pipeline", "Pipeline"):
        if not (steps := pipeline_steps(node)) or len(prefix) > MAX_PREFIX:
            return "", ""
        name, step = steps[-1]
        node, at, _ = origin(cast.code, Value(step, at))
        prefix += f"{name or callee(node).lower()}__"
    return library_name(cast.code, node, at), prefix if prefix.isidentifier() else ""


def _is_prepared(cast: Cast) -> bool:
    """Whether the features are scaled already, or may be sparse, which a scaler refuses."""
    names = filter(None, [cast.name("X_train"), cast.name("X")])
    steps = (step for name in names for step in trail(cast.code, cast.variables.value(name)))
    is_transformed = any(PREPARES.fullmatch(callee(step.node)) for step in steps)
    return is_transformed or any(word.endswith("Vectorizer") for word in cast.code.calls)


def _reads_attributes(cast: Cast) -> bool:
    """Whether the code below needs the estimator itself, as for `model.coef_`."""
    model, code = cast.wanted("model"), cast.code
    attributes = (name.partition(".") for name in code.reads)
    is_read = any(own == model and FITTED_ATTRIBUTE.fullmatch(rest) for own, _, rest in attributes)
    uses = (word for at in code.reads.get(model, []) for word, _ in code.statements[at].calls)
    return is_read or any(TAKES_AN_ESTIMATOR.fullmatch(word) for word in uses)
