"""Whether the user predicts classes or an amount."""

import re
from functools import lru_cache

from scaffold.fitting.cast import Cast
from scaffold.fitting.code import MODULE
from scaffold.fitting.spelling import words_of

SIGNS = {
    "Classifier": (
        r"\w+Classifier|Logistic\w+|\w*SVC|\w+NB|\w+DiscriminantAnalysis|Perceptron|Stratified\w+"
        r"|\w*accuracy\w*|(f1|precision|recall|roc_auc)_score|roc_curve|classification_report"
        r"|\w*confusion_matrix|ConfusionMatrixDisplay|predict_proba|log_loss|argmax|sigmoid"
        r"|load_(iris|wine|digits|breast_cancer)|make_(classification|moons|circles|blobs)"
        r"|\w*MNIST|CIFAR\d+|ImageFolder|clf|classifier|classes|acc|correct"
    ),
    "Regressor": (
        r"\w+Regressor|LinearRegression|\w*SVR|(Ridge|Lasso|ElasticNet)(CV)?|r2_score"
        r"|\w*mean_(squared|absolute)\w*_error|load_(diabetes|boston)|make_regression"
        r"|fetch_california_housing|regr|regressor|r?mse|mae"
    ),
}
"""Names that a program uses only for one kind of target."""
SIGN = re.compile("|".join(f"(?P<{kind}>{signs})" for kind, signs in SIGNS.items()))


@lru_cache(maxsize=4096)
def kind_named(name: str) -> str:
    """Classifier or Regressor, if the name of a class, a function or a variable tells which."""
    sign = SIGN.fullmatch(name)
    return str(sign.lastgroup) if sign else ""


def task_kind(cast: Cast) -> str:
    """By the sign that is nearest to the cursor, where what follows counts first."""
    code = cast.code
    signs = [
        (at, kind)
        for word, calls in code.calls.items()
        if (kind := kind_named(word))
        for at, _ in calls
        if word != "sigmoid" or code.scopes[at] == MODULE  # in a network, it may be any layer
    ]
    for name, bindings in code.bindings.items():
        is_import = bindings[0].bind.how == "import"
        if kind := kind_named(name if is_import else "".join(words_of(name)[-1:])):
            # An estimator that is imported and not used yet is about to be.
            is_due = is_import and name not in code.reads and name.endswith(kind)
            signs += [(code.here if is_due else b.at, kind) for b in bindings]
    signs += [(code.here, kind) for kind in [kind_named(cast.wanted("model"))] if kind]
    # The next model's lines say nothing about this one.
    models = (at for at, _ in code.calls.get("fit", []) if at > code.here)
    end = [*sorted(models)[1:2], len(code.lines)][0]

    def distance(sign: tuple[int, str]) -> tuple[bool, int]:
        return not code.here <= sign[0] < end - 1, abs(sign[0] - code.here)

    return min(signs, key=distance, default=(0, ""))[1]
