"""Which prediction a metric is scoring, and whether it was given in the right place."""

import re
from collections import deque
from typing import Any, NamedTuple

from ..sites import Site, names_in
from .events import Prediction
from .tables import as_array, digest

REMEMBERED = 64
ANSWERS = re.compile(r"pred|hat\b")
ACTUAL = re.compile(r"test|true|actual|label|target|val")


class Answer(NamedTuple):
    prediction: Prediction
    digests: set[int | None]
    identity: int


class Answers:
    def __init__(self) -> None:
        self._predictions: deque[Answer] = deque(maxlen=REMEMBERED)
        self._targets: deque[int | None] = deque(maxlen=REMEMBERED)

    def add_target(self, target: Any) -> None:
        self._targets.append(digest(target))

    def add(self, prediction: Prediction, result: Any) -> None:
        digests, array = {digest(result)}, as_array(result)
        if array is not None and array.shape[1:] == (2,):
            digests.add(digest(array[:, 1]))  # the probability of the second class
        self._predictions.append(Answer(prediction, digests - {None}, id(result)))

    def identify(self, first: Any, second: Any, site: Site) -> tuple[Prediction | None, bool]:
        """The prediction behind a metric's arguments, and whether it came first."""
        one, other = digest(first), digest(second)
        # A perfect model's answers equal the labels, so a known target is never taken for them.
        early = None if one in self._targets else self._find(one, first)
        late = self._find(other, second)
        if late and not (early and other in self._targets):
            return late, False
        if early and (other in self._targets or _named_in_reverse(site)):
            return early, True
        if early:
            return early, False
        return self._derived(second, site), one not in self._targets and _named_in_reverse(site)

    def has(self, answers: Any) -> bool:
        return self._find(digest(answers), answers) is not None

    def _find(self, values: int | None, given: Any) -> Prediction | None:
        """A model that is refitted may answer the same again. In doubt, the first answer counts."""
        equal = [answer for answer in self._predictions if values in answer.digests]
        same = [answer for answer in reversed(equal) if answer.identity == id(given)]
        # A tree's probabilities equal its classes, and then the probabilities are meant.
        equal.sort(key=lambda answer: answer.prediction.method == "predict")
        return (same or equal)[0].prediction if equal else None

    def _derived(self, answers: Any, site: Site) -> Prediction | None:
        """Answers may be rounded or rescaled on their way from `predict(X_test)` to the metric."""
        latest = self._predictions[-1].prediction if self._predictions else None
        if latest and latest.site.held_out and site.held_out and len(latest.table) == len(answers):
            return latest
        return None


def _named_in_reverse(site: Site) -> bool:
    call = site[0].syntax
    if call is None or len(call.args) < 2 or site[0].code.co_argcount:
        return False  # a helper's parameters may be misnamed, and its callers make up for it
    first, second = (" ".join(names_in([argument])) for argument in call.args[:2])
    return bool(ANSWERS.search(first) and ACTUAL.search(second) and not ANSWERS.search(second))
