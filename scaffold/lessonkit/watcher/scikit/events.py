"""What the scikit-learn rules are told. A rule's method `on_NAME` gets:

fit         Fitted       a model or a transformer was fitted
question    Question     a fitted model was asked about rows, however few
prediction  Prediction   a fitted model answered, or failed to
score       Score        a metric or a `score` method was called
validation  Validation   a model was cross-validated, or a search was fitted
split       Split        `train_test_split` was called
"""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..sites import Site
from .tables import Numbers, Table


@dataclass(eq=False)
class Fit:
    name: str
    """The estimator's class; for a pipeline of transformers, that of the stage that learns."""
    kind: str
    """model, baseline, scaler, imputer, selector, projection, vectorizer, encoder or other."""
    site: Site
    table: Table
    origins: list["Fit"] = field(default_factory=list)
    """The fits of the transformers that the table has been through."""
    target: Numbers | None = None
    classifies: bool = False
    met_new_rows: bool = False
    """This transformer was also applied to rows that it had not been fitted on."""


class Fitted(NamedTuple):
    fit: Fit
    estimator: Any
    features: Any
    target: Any


class Question(NamedTuple):
    fit: Fit
    site: Site
    features: Any
    origins: list[Fit]
    """Empty also where the rows are too few to tell."""


class Prediction(NamedTuple):
    fit: Fit
    site: Site
    table: Table
    origins: list[Fit]
    failed: bool
    in_test_set: bool
    """The rows are the test set of a `train_test_split`."""
    method: str


class Score(NamedTuple):
    metric: str
    site: Site
    value: Any
    prediction: Prediction | None
    """The call whose answers are being scored, if that is known."""
    actual: Numbers | None
    answers: Numbers | None
    swapped: bool = False
    """The answers were given first."""
    unchanged: bool = False
    """The answers are just as the model gave them."""
    options: dict[str, Any] = {}


class Validation(NamedTuple):
    site: Site
    table: Table | None
    origins: list[Fit]
    actual: Numbers | None = None
    accuracy: float | None = None


class Split(NamedTuple):
    site: Site
    rows: int
    test_rows: int
    origins: list[Fit]
