"""What any lesson's checks can import, as `lesson_kit`."""

import difflib
import math
import numbers
import re
from collections.abc import Collection, Iterable, Mapping
from typing import Any, TypeVar

Choice = TypeVar("Choice")


class Mistake:
    """What an `assert` reports: a name, and values for its sentence."""

    def __init__(self, name: str | None, values: Mapping[str, object]) -> None:
        self.name = name
        self.values = {key: shown(value) for key, value in values.items()}


def mistake(name: str | None = None, **values: object) -> Mistake:
    """`expected` and `actual` add a sentence. Any other value fills {its_name} in the text."""
    return Mistake(name, values)


def shown(value: object) -> str:
    """A value in a few characters."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, float):
        text = f"{value:.4g}"
    elif isinstance(value, list):
        text = ", ".join(map(shown, value[:6])) + (", ..." if len(value) > 6 else "")
    elif isinstance(value, tuple):
        text = str(tuple(value))
    else:
        text = str(value)
    return " ".join(text.replace("`", "'").split())[:120]


def number(value: Any) -> float:
    """One number as a float, also out of an array or a tensor."""
    if hasattr(value, "shape") and math.prod(value.shape) == 1:
        value = value.item()
    assert value is not None, "no_value"
    assert isinstance(value, numbers.Real), mistake("not_a_number", kind=type(value).__name__)
    return float(value)


def near(answer: object, expected: object, tolerance: float = 1e-4) -> bool:
    return abs(number(answer) - number(expected)) <= tolerance


def check_number(answer: object, expected: object, tolerance: float = 1e-4) -> None:
    """The feedback shows both numbers, so use it where the right one gives nothing away."""
    assert near(answer, expected, tolerance), mistake(expected=expected, actual=answer)


def check_choice(answer: object, choices: Collection[Choice], right: object = None) -> Choice:
    """The answer is one of `choices`, in any case, and is `right` or in it. Returns the choice."""
    known = {str(choice).strip().casefold(): choice for choice in choices}
    text = str(answer).strip().casefold()
    assert text in known, mistake("not_a_choice", choices=list(choices))
    if right is not None:
        accepted = right if isinstance(right, (list, tuple, set)) else [right]
        assert known[text] in accepted, "wrong_choice"
    return known[text]


def explain(line: str, error: str) -> None:
    method = r"'(builtin_function_or_method|method)'|method\.__format__|, not (builtin_f|method)"
    assert not re.search(method, error), mistake("method_not_called", line=line)
    assert "missing 1 required positional argument: 'self'" not in error, "not_created"
    unchanged = re.match(r"AttributeError: 'NoneType'|TypeError: .*NoneType", error)
    assert not unchanged, mistake("none_used", line=line)


def check_spelling(error: BaseException, variables: Iterable[str]) -> None:
    """A name that does not exist, where a very similar one does."""
    name = getattr(error, "name", None)
    if name and isinstance(error, (NameError, AttributeError)):
        known = dir(error.obj) if isinstance(error, AttributeError) else list(variables)
        known = [other for other in known if not str(other).startswith("_")]
        same = [other for other in known if other != name and plain(other) == plain(name)]
        similar = same or difflib.get_close_matches(name, set(known) - {name}, 1, cutoff=0.85)
        assert not similar, mistake("misspelt", written=name, meant=similar[0])


def plain(name: str) -> str:
    return str(name).replace("_", "").casefold()
