"""The user's own variable for a number that a block would otherwise choose, such as a seed."""

import ast
import re
from functools import cached_property

from scaffold.fitting.spelling import meaning_of
from scaffold.fitting.variables import Variables

COUNTS_REPEATS = re.compile(r"(?i)_$|seed|state|fold|run|trial|rep|epoch|size|index|idx")


class Hyperparameters:
    def __init__(self, variables: Variables) -> None:
        self._variables, self._code = variables, variables.code

    def named(self, *names: str) -> str:
        """A variable that means the same as one of these: `N_NEIGHBORS` for `n_neighbors`."""
        return next((self._numbers[m] for m in map(meaning_of, names) if m in self._numbers), "")

    @cached_property
    def tried(self) -> str:
        """The variable of a loop such as `for k in range(1, 20)`, if nothing has used it yet."""
        code = self._code
        for loop in code.loops(code.here)[:1]:
            match code.statements[loop].node:
                case ast.For(_, ast.Call(ast.Name("range"), [_])):
                    pass  # it only counts
                case ast.For(_, ast.List([ast.Constant(str()), *_])):
                    pass
                case ast.For(ast.Name(name)) if not COUNTS_REPEATS.search(name):
                    is_used = any(loop < at < code.here for at in code.reads.get(name, []))
                    return "" if is_used else name
        return ""

    @cached_property
    def _numbers(self) -> dict[frozenset[str], str]:
        code, variables = self._code, self._variables
        found = {}
        for name, (bind, _, _) in code.at_cursor.items():
            is_number = isinstance(getattr(bind.value, "value", None), int | float)
            if (is_number or bind.how in ("loop", "parameter")) and not variables.is_left_over(
                name
            ):
                found[meaning_of(name)] = name
        found.pop(frozenset(), None)
        return found
