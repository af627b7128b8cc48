"""The models that train.py compares and blends. To try another, add a line to `candidates`."""

from typing import Any

from support.sklearn import Candidate, TrainingSet

import numpy as np
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import ExtraTreesClassifier, HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, PolynomialFeatures, SplineTransformer
from sklearn.svm import SVC, LinearSVC


def candidates(seed: int) -> dict[str, Any]:
    """Simplest first, because the earlier one wins a tie."""
    return {
        "baseline": DummyClassifier(),  # always answers with the most common class
        "linear": LogisticRegression(max_iter=1000),
        "ridge": ridge(penalty=10),
        "polynomial": Candidate(polynomial(), skip_if=[too_many_terms]),
        "splines": Candidate(splines(), skip_if=[wide, large]),
        # A support vector machine weighs the training rows by how near they are to a new one.
        "svm": Candidate(reined_in(SVC(C=5)), skip_if=[many_rows, large]),
        "forest": Candidate(forest(seed), skip_if=[large]),
        "shallow-boosting": Candidate(
            boosting(seed, max_depth=4, learning_rate=0.05, max_iter=150),
            skip_if=[few_rows, wide, many_classes],
        ),
        "boosting": Candidate(boosting(seed), skip_if=[few_rows, very_wide]),
        # These compete only if the table has prose. They get a column for each n-gram.
        "ngram-svm": Candidate(LinearSVC(C=0.5, tol=0.01, random_state=seed), ngrams=True),
        "ngram-bayes": Candidate(MultinomialNB(alpha=0.1), ngrams=True, skip_if=[negative_inputs]),
    }


def ridge(penalty: float) -> LogisticRegression:
    """Logistic regression with a penalty on large coefficients. The usual one is 1."""
    logistic = LogisticRegression(max_iter=1000)
    if "alpha" in logistic.get_params():  # its name from scikit-learn 1.10
        logistic.set_params(alpha=penalty)
    else:
        logistic.set_params(C=1 / penalty)
    return logistic


def polynomial() -> Pipeline:
    """Linear in each input, each square, and each product of two."""
    return reined_in(PolynomialFeatures(2, include_bias=False), ridge(penalty=10))


def splines() -> Pipeline:
    """A smooth curve for each input, and their sum: a generalised additive model."""
    return reined_in(SplineTransformer(n_knots=4, degree=2), ridge(penalty=1))


def reined_in(*steps: Any) -> Pipeline:
    return make_pipeline(FunctionTransformer(rein_in), *steps)


def rein_in(x: np.ndarray) -> np.ndarray:
    """Ordinary values barely change, and far ones shrink, so that an outlier does less harm."""
    return 2 * np.arcsinh(x / 2)


def forest(seed: int) -> ExtraTreesClassifier:
    """Extra trees are a random forest that also draws each cut at random, which is quicker."""
    # A leaf holds at least 1 row in 5,000, which limits the trees' size.
    return ExtraTreesClassifier(min_samples_leaf=1 / 5000, max_features=0.3, random_state=seed)


def boosting(seed: int, **settings: float) -> HistGradientBoostingClassifier:
    """Many small trees, each of which corrects the errors of those before it."""
    # Early stopping would hold rows out at random, whatever their time, group or class.
    return HistGradientBoostingClassifier(early_stopping=False, random_state=seed, **settings)


# A candidate sits out if one of its conditions holds, and the report gives the docstring as the
# reason. A condition sees the numbers of .rows, .inputs and .classes, the matrix .X and the
# target .y.


def too_many_terms(data: TrainingSet) -> bool:
    """There would be too many squares and products for this many rows."""
    terms = data.inputs * (data.inputs + 3) // 2
    return terms > min(300, data.rows / 2) or data.rows * terms * data.classes > 2_000_000


def few_rows(data: TrainingSet) -> bool:
    """It needs at least 60 rows."""
    return data.rows < 60


def many_rows(data: TrainingSet) -> bool:
    """It is too slow for more than 5,000 rows."""
    return data.rows > 5000


def large(data: TrainingSet) -> bool:
    """It is too slow for a table of this size."""
    return data.rows * data.inputs > 400_000 or data.rows * data.classes > 200_000


def wide(data: TrainingSet) -> bool:
    """It is too slow for more than 200 inputs."""
    return data.inputs > 200


def many_classes(data: TrainingSet) -> bool:
    """It is too slow for more than 3 classes."""
    return data.classes > 3  # boosting grows trees for each class


def very_wide(data: TrainingSet) -> bool:
    """It is too slow for this many inputs and classes."""
    return data.inputs * data.classes > 3000 or data.classes > 50


def negative_inputs(data: TrainingSet) -> bool:
    """It takes counts, and the table's scaled numbers can be negative."""
    return data.X.min() < 0
