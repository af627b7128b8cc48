"""Where in the user's code something happens, and what its names say about the rows."""

import ast
import linecache
import os
import re
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import islice
from types import CodeType, FrameType
from typing import NamedTuple

OURS = ("scaffold", __name__.partition(".")[0])
STANDARD_LIBRARY = sysconfig.get_path("stdlib") + os.sep
NOT_THE_USERS = re.compile(r"[\\/](site|dist)-packages[\\/]|^<(frozen |string>|checks>|eval_with)")
HELD_OUT = re.compile(
    r"(?<![a-z])[xy]?(test|tst|te|val|valid|validation|holdout|held)"
    r"([xy]|ing|set|data|dataset|loader|dataloader|dl|ds)?(?![a-z])"
)
TRAINING = re.compile(r"train(?!ed|er)|(?<![a-z])[xy]?(tr|trn)(?![a-z])")
EVALUATES = re.compile(r"_?(test|eval|valid)")
NOT_ROWS = re.compile(r"size|every|interval|freq|ratio|frac|loss|acc|transform|step|fn|func")


class Place(NamedTuple):
    file: str
    line: int


class Call:
    """One expression of the user's. There is one object for each, so they compare quickly."""

    def __init__(self, code: CodeType, line: int, end: tuple[int | None, int | None]) -> None:
        self.code, self.place, self._end = code, Place(code.co_filename, line), end

    @cached_property
    def syntax(self) -> ast.Call | None:
        calls = (node for node in self._nodes() if isinstance(node, ast.Call))
        return next((c for c in calls if (c.end_lineno, c.end_col_offset) == self._end), None)

    @cached_property
    def names(self) -> list[str]:
        """The telling names among the arguments; failing that, in the loops around the call."""
        call, line = self.syntax, self.place.line
        arguments = [*call.args, *(keyword.value for keyword in call.keywords)] if call else []
        loops = [node for node in self._nodes() if isinstance(node, ast.For)]
        around = [[loop.iter] for loop in loops if loop.lineno < line <= (loop.end_lineno or 0)]
        for nodes in (arguments, *reversed(around)):
            names = [name for name in names_in(nodes) if not NOT_ROWS.search(name)]
            if telling := [n for n in names if HELD_OUT.search(n) or TRAINING.search(n)]:
                return telling
        return []

    @cached_property
    def role(self) -> str | None:
        held_out, training = (any(map(kind.search, self.names)) for kind in (HELD_OUT, TRAINING))
        if held_out and training:
            return "both"
        return "held_out" if held_out else "training" if training else None

    @cached_property
    def passes_on_parameters(self) -> bool:
        """A parameter called `X_test` may be given any rows, so only the caller knows."""
        parameters = self.code.co_varnames[: self.code.co_argcount]
        return set(self.names) <= set(map(_lower_case, parameters))

    def _nodes(self) -> list[ast.Call | ast.For]:
        return _calls_and_loops("".join(linecache.getlines(self.place.file)))


class Site(tuple[Call, ...]):
    """The user's frames, innermost first. It is empty where only libraries are at work."""

    @property
    def place(self) -> Place:
        return self[0].place

    @property
    def outside_forward(self) -> Place:
        """The call of a model, rather than a line of its `forward`."""
        return next((call for call in self if call.code.co_name != "forward"), self[0]).place

    @property
    def held_out(self) -> Place | None:
        """The line that calls the rows `X_test` or the like, if none calls them training rows."""
        roles = [call.role for call in self]
        if "held_out" not in roles or "training" in roles:
            return None
        naming = [call for call in self if call.role and not call.passes_on_parameters]
        return self[roles.index("held_out")].place if naming else None

    @property
    def in_evaluation(self) -> bool:
        """The model is called by a function with a name such as `test`."""
        names = (call.code.co_name for call in self if not call.code.co_name.startswith("<list"))
        return bool(EVALUATES.match(next((name for name in names if name != "forward"), "")))

    @property
    def training(self) -> bool:
        roles = [call.role for call in self]
        return "training" in roles and "held_out" not in roles


_is_users: dict[str, bool] = {}
_calls: dict[tuple[int, object], Call] = {}


def user_frames() -> Iterator[FrameType]:
    frame: FrameType | None = sys._getframe(1)
    while frame is not None:
        file = frame.f_code.co_filename
        if file not in _is_users:
            package = str(frame.f_globals.get("__package__")).partition(".")[0]
            library = file.startswith(STANDARD_LIBRARY) or NOT_THE_USERS.search(file)
            _is_users[file] = not library and package not in OURS
        if _is_users[file]:
            yield frame
        frame = frame.f_back


def here() -> Site:
    return Site([_calls.get((id(f.f_code), f.f_lasti)) or _new_call(f) for f in user_frames()])


def _new_call(frame: FrameType) -> Call:
    """Python moves a call's instruction as it warms up, so its span in the source counts."""
    code = frame.f_code
    span = next(islice(code.co_positions(), frame.f_lasti // 2, None))
    call = _calls.setdefault((id(code), span), Call(code, frame.f_lineno, (span[1], span[3])))
    _calls[id(code), frame.f_lasti] = call
    return call


def names_in(nodes: Iterable[ast.AST]) -> list[str]:
    """Variables, attributes and keys, in lower case: `testLoader` gives `test_loader`."""
    names = []
    for node in (inner for outer in nodes for inner in ast.walk(outer)):
        if isinstance(node, ast.Name):
            names.append(node.id)
        elif isinstance(node, ast.Attribute):
            names.append(node.attr)
        elif isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Constant):
            names.append(str(node.slice.value))
    return [_lower_case(name) for name in names]


def _lower_case(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower()


@lru_cache(maxsize=16)
def _calls_and_loops(source: str) -> list[ast.Call | ast.For]:
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError):
        return []
    return [node for node in ast.walk(tree) if isinstance(node, ast.Call | ast.For)]
