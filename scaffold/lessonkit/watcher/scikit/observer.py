"""Turns calls of scikit-learn into events. It has no hooks, so its methods are wrapped."""

import sys
import weakref
from collections import deque
from collections.abc import Callable
from types import ModuleType
from typing import Any

import numpy as np

from ..dispatcher import Dispatcher
from ..overlap import FEWEST_ROWS
from ..sites import here
from ..wrapping import Called, Wrappers
from .answers import Answers
from .events import Fit, Fitted, Prediction, Question, Score, Split, Validation
from .kinds import describe, estimator_type
from .lineage import Lineage
from .rules import RULES
from .tables import as_array, read, summary, vector

VALIDATORS = (
    "cross_val_score",
    "cross_validate",
    "cross_val_predict",
    "learning_curve",
    "validation_curve",
    "permutation_test_score",
)
METRIC_ENDINGS = ("_score", "_error", "_loss", "_curve", "_report", "_matrix", "_support")


class ScikitObserver:
    def __init__(self, watcher: Dispatcher, on_metric: Callable[[], None]) -> None:
        self._watcher, self._wrappers = watcher, Wrappers(watcher)
        self._on_metric = on_metric
        self._joined: set[str] = set()
        self._fits: weakref.WeakKeyDictionary[Any, Fit] = weakref.WeakKeyDictionary()
        self._test_sets: deque[int] = deque(maxlen=32)
        self._lineage, self._answers = Lineage(), Answers()
        self._methods = {
            **dict.fromkeys(("fit", "fit_transform", "fit_predict"), self._fit),
            **dict.fromkeys(("predict", "predict_proba", "decision_function"), self._predict),
            "partial_fit": self._partial_fit,
            "transform": self._transform,
            "score": self._score,
        }
        watcher.add_rules(RULES)

    def stop(self) -> None:
        self._wrappers.undo()

    def catch_up(self, module: ModuleType) -> None:
        """Join this module, or all that `import sklearn` has brought with it."""
        names = list(sys.modules) if module.__name__ == "sklearn" else [module.__name__]
        for name in names:
            if name.startswith("sklearn.") and name not in self._joined and sys.modules.get(name):
                self._joined.add(name)
                self._join(sys.modules[name])

    def _join(self, module: ModuleType) -> None:
        for name, value in list(vars(module).items()):
            if isinstance(value, type):
                if value.__module__ == module.__name__:
                    for method in self._methods:
                        self._wrappers.wrap(value, method, self._method)
            elif module.__name__ == "sklearn.metrics" and name.endswith(METRIC_ENDINGS):
                self._wrappers.wrap(module, name, self._metric)
            elif module.__name__ == "sklearn.model_selection":
                if name in VALIDATORS:
                    self._wrappers.wrap(module, name, self._validate)
                elif name == "train_test_split":
                    self._wrappers.wrap(module, name, self._split)

    def _method(self, called: Called) -> None:
        self._methods[called.name](called)

    def _fit(self, called: Called) -> None:
        estimator, features = called.args[0], called.argument(1, "X", "raw_documents")
        target, site = called.argument(2, "y"), here()
        self._fits.pop(estimator, None)
        if called.failed or not site:
            return
        name, kind = describe(estimator)
        if given := read(features):
            fit = Fit(name, kind, site, given[0], self._lineage.origins(given[0]))
            if kind == "model":
                fit.target, fit.classifies = (
                    vector(target),
                    estimator_type(estimator) == "classifier",
                )
                self._answers.add_target(target)
            self._fits[estimator] = fit
            if hasattr(estimator, "best_estimator_"):
                self._fits[estimator.best_estimator_] = fit
            self._watcher.tell("fit", Fitted(fit, estimator, features, target))
            if _validates_itself(estimator):
                self._watcher.tell("validation", Validation(site, fit.table, fit.origins))
            output = called.result if called.name == "fit_transform" else None
            if output is None and kind == "selector" and (array := as_array(features)) is not None:
                output = array[:, estimator.get_support()]  # people often pick the columns by hand
            if output is not None and (made := read(output)):
                self._lineage.add(fit, given, made)
        self._watcher.trained = True
        if kind == "model":
            self._watcher.count_step()

    def _partial_fit(self, called: Called) -> None:
        self._fits.pop(called.args[0], None)  # no one table holds what it has seen
        self._watcher.count_step()

    def _transform(self, called: Called) -> None:
        fit = self._fits.get(called.args[0])
        given = read(called.argument(1, "X", "raw_documents")) if fit else None
        if fit and given and len(given[0]) >= FEWEST_ROWS and (made := read(called.result)):
            fit.met_new_rows |= given[0].count_in(fit.table) < len(given[0])
            self._lineage.add(fit, given, made)

    def _predict(self, called: Called) -> Prediction | None:
        fit, features = self._fits.get(called.args[0]), called.argument(1, "X")
        if fit is None or fit.kind not in ("model", "baseline") or not (site := here()):
            return None
        table = None if _is_tiny(features) else summary(features)
        origins = self._lineage.origins(table) if table else []
        self._watcher.tell("question", Question(fit, site, features, origins))
        if not table:
            return None
        in_test_set = table.digest in self._test_sets
        prediction = Prediction(fit, site, table, origins, called.failed, in_test_set, called.name)
        self._watcher.tell("prediction", prediction)
        if not called.failed and called.name != "score":
            self._answers.add(prediction, called.result)
        return prediction

    def _score(self, called: Called) -> None:
        prediction, estimator = self._predict(called), called.args[0]
        if not called.failed and (site := here()):
            own_metric = getattr(estimator, "scoring", None) or called.argument(3, "sample_weight")
            is_accuracy = estimator_type(estimator) == "classifier" and own_metric is None
            metric = "accuracy_score" if is_accuracy else "score"
            actual = vector(called.argument(2, "y"))
            self._watcher.tell(
                "score", Score(metric, site, called.result, prediction, actual, None)
            )

    def _metric(self, called: Called) -> None:
        first = called.argument(0, "y_true")
        second = called.argument(1, "y_pred", "y_score", "y_proba")
        site = here()
        if not site or as_array(first) is None or as_array(second) is None:
            return
        self._on_metric()
        prediction, swapped = self._answers.identify(first, second, site)
        actual, answers = (
            (vector(second), vector(first)) if swapped else map(vector, (first, second))
        )
        unchanged = self._answers.has(first if swapped else second)
        score = Score(called.name, site, called.result, prediction, actual, answers, swapped)
        self._watcher.tell("score", score._replace(unchanged=unchanged, options=called.kwargs))

    def _validate(self, called: Called) -> None:
        if called.failed or not (site := here()):
            return
        estimator, table = called.argument(0, "estimator"), summary(called.argument(1, "X"))
        validation = Validation(site, table, self._lineage.origins(table) if table else [])
        (name, kind), target = describe(estimator), called.argument(2, "y")
        if kind == "model" and table:
            classifies = estimator_type(estimator) == "classifier"
            fit = Fit(name, kind, site, table, validation.origins, vector(target), classifies)
            self._watcher.tell("fit", Fitted(fit, estimator, called.argument(1, "X"), target))
            if classifies and _gives_accuracies(called):
                accuracy = float(np.mean(called.result))
                validation = validation._replace(actual=fit.target, accuracy=accuracy)
        self._watcher.tell("validation", validation)
        self._watcher.count_step()

    def _split(self, called: Called) -> None:
        site = here()
        if called.failed or not site:
            return
        for whole, test_set in zip(called.args, called.result[1::2], strict=True):
            if not (test := summary(test_set)):
                continue
            self._test_sets.append(test.digest)
            if test.width == 1:
                self._answers.add_target(test_set)
            if whole is called.args[0] and (table := summary(whole)):
                origins = self._lineage.origins(table)
                self._watcher.tell("split", Split(site, len(table), len(test), origins))


def _is_tiny(features: Any) -> bool:
    rows = features.shape[0] if hasattr(features, "shape") else len(features)
    return bool(rows < FEWEST_ROWS)


def _validates_itself(estimator: Any) -> bool:
    return hasattr(estimator, "cv_results_") or hasattr(estimator, "oob_score_")


def _gives_accuracies(called: Called) -> bool:
    scoring = called.kwargs.get("scoring") or "accuracy"
    return called.name == "cross_val_score" and scoring == "accuracy"
