"""The variables that exist at the cursor, and those that the code below expects there."""

import ast
import builtins
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import starmap
from operator import attrgetter
from typing import NamedTuple

from scaffold.fitting.code import MODULE, Call, Code
from scaffold.fitting.members import members
from scaffold.fitting.origins import Value, trail, value_of
from scaffold.fitting.roles import Role, Roles
from scaffold.fitting.roles_of_blocks import METRICS, OBJECTS
from scaffold.fitting.syntax import callee, name_of, receiver

PROVIDED = {*vars(builtins), "__file__", "display", "get_ipython"}
METHODS = ("fit", "fit_transform", "predict", "predict_proba", "score", "parameters", "append")
MODELS = ("network", "estimator", "model")
RESULTS = ("pred", *METRICS)
REPLACEABLE = (*OBJECTS, *MODELS, *RESULTS, "scaler", "X", "y")


class Variable(NamedTuple):
    name: str
    role: Role
    at: int
    """The statement that binds it or, if it is only expected, the first that reads it."""


class Variables:
    def __init__(self, code: Code) -> None:
        self.code, self.roles = code, Roles(code)
        self._loops = set(code.loops(code.here))
        self._calls: dict[str, list[Call]] = {}

    @cached_property
    def visible(self) -> list[Variable]:
        """Those that have a role. Of two with the same role, the later is the likelier."""
        code = self.code
        found = [v for v in self._bound if v.role.kind in MODELS or not self.is_left_over(v.at)]
        found += self._members()
        if "*" in code.bindings:  # whatever is never bound may come from `import *`
            found += (v._replace(at=0) for v in self._unbound if v.name not in code.bindings)

        def likelihood(variable: Variable) -> tuple[int, bool, int]:
            return variable.role.strength, self.is_local(variable), variable.at

        return sorted(found, key=likelihood)

    @cached_property
    def expected(self) -> list[Variable]:
        """Read below: first those that are not bound, then those that are spent."""
        spent = [
            variable._replace(at=read)
            for variable in self._bound
            if (read := self.next_read(variable.name)) and self._is_spent(variable, read)
        ]
        return [*sorted(self._unbound, key=attrgetter("at")), *sorted(spent, key=attrgetter("at"))]

    @cached_property
    def first_move(self) -> int | None:
        """The first statement that moves a model with `.to(...)`."""
        moved = (
            Value(what, at)
            for at, call in self.code.calls.get("to", [])
            if (what := receiver(call))
        )
        return next((v.at for v in moved if self.roles.of_value(v).kind in MODELS), None)

    def next_read(self, name: str) -> int | None:
        """The next statement that reads the value which a name has at the cursor."""
        code = self.code
        now = code.binding(name, code.here)
        reads = code.reads.get(name, [])
        later = reads[bisect_left(reads, code.here) :]
        return next((at for at in later if code.binding(name, at) == now), None)

    def is_local(self, variable: Variable) -> bool:
        """Whether it belongs to the function or the object that the cursor is in."""
        return self.code.scope_of(variable.name, self.code.here) != MODULE

    def is_left_over(self, at: int) -> bool:
        """Whether a statement is in a loop that has ended by the cursor."""
        return not self._loops.issuperset(self.code.loops(at))

    def calls(self, name: str, methods: str) -> list[Call]:
        """The calls of these methods on the value that a name has at the cursor."""
        if name not in self._calls:
            code = self.code
            now = code.binding(name, code.here)
            own = [
                pair for pair in self._received.get(name, []) if code.binding(name, pair[0]) == now
            ]
            made = trail(code, now and value_of(code, now))  # as in SVC().fit(X, y)
            own += [(at, node) for node, at, _ in made if isinstance(node, ast.Call)]
            self._calls[name] = sorted(own, key=lambda pair: pair[0])
        return [(at, call) for at, call in self._calls[name] if callee(call) in methods.split()]

    @cached_property
    def _received(self) -> dict[str, list[Call]]:
        """For each name, the calls of its methods that matter here."""
        found = defaultdict(list)
        for method in METHODS:
            for at, call in self.code.calls.get(method, []):
                found[name_of(receiver(call))].append((at, call))
        return found

    def _made_at(self, variable: Variable) -> int:
        """Where its object was made, which `model = model.to(device)` does not change."""
        code = self.code
        binding = code.binding(variable.name, code.here)
        steps = trail(code, binding and value_of(code, binding))
        own = [step.at for step in steps if code.scopes[step.at] == code.scopes[variable.at]]
        return min([variable.at, *own])

    def is_outdated(self, variable: Variable) -> bool:
        """Whether it belongs to an earlier model, or to a split of earlier data."""
        kind, split, _ = variable.role
        if kind in ("optimizer", "scheduler", "criterion", "scaler"):
            events = ["model"]
        elif kind in RESULTS:
            events = ["model", "fit"]
        else:
            events = ["rows"] if kind in ("X", "y") and split else []
        scope = self.code.scopes[variable.at]
        return any(variable.at < self._latest.get((event, scope), 0) for event in events)

    def _is_spent(self, variable: Variable, read: int) -> bool:
        """Whether it has done its job above, and the code below starts that job again."""
        code, (name, role, bound) = self.code, variable
        if role.kind not in REPLACEABLE or code.scopes[bound] != code.scopes[code.here]:
            return False
        if self.is_outdated(variable) or (role.kind in RESULTS and self.is_left_over(bound)):
            return True
        if not any(bound < at < code.here for at in code.reads[name]):
            return self._fits_again(name, read)
        if role.kind == "network":
            optimizers = (v for v in self.visible if v.role.kind == "optimizer")
            is_held = any(self.next_read(optimizer.name) for optimizer in optimizers)
            return not is_held and any(
                self._runs_below(at) for at, _ in code.calls.get("backward", [])
            )
        if role.kind in ("X", "y"):  # a split that binds new targets binds its features too
            expected = {variable.role[:2] for variable in self._unbound}
            return bool(role.split) and ("y", "train") in expected and ("y", "val") not in expected
        if role.kind == "device":
            return self.first_move is None or self.first_move > code.here
        return role.kind in RESULTS or self._fits_again(name, read)

    def _fits_again(self, name: str, read: int) -> bool:
        fits = [at for at, _ in self.calls(name, "fit fit_transform")]
        return read in fits and fits[0] < self.code.here

    def _runs_below(self, at: int) -> bool:
        code = self.code
        function = code.scopes[at]
        if function == code.scopes[code.here]:
            return at > code.here
        return function != MODULE and any(call > code.here for call, _ in code.callers(function))

    @cached_property
    def _bound(self) -> list[Variable]:
        code = self.code
        bindings = (binding for name in code.bindings if (binding := code.binding(name, code.here)))
        found = (
            Variable(b.bind.name, self.roles.of(b.bind.name, code.here), b.at) for b in bindings
        )
        return [variable for variable in found if variable.role.kind not in ("", "other")]

    @cached_property
    def _latest(self) -> dict[tuple[str, int], int]:
        """In each scope, the last model, fit and set of all the rows above the cursor."""
        code = self.code
        events = [
            *((self._made_at(v), "model") for v in self.visible if v.role.kind in MODELS),
            *((v.at, "rows") for v in self.visible if v.role in (Role("X"), Role("y"))),
            *((at, "fit") for at, _ in code.calls.get("fit", [])),
        ]
        return {(event, code.scopes[at]): at for at, event in sorted(events) if at < code.here}

    @cached_property
    def _unbound(self) -> list[Variable]:
        code, found = self.code, []
        for name, reads in code.reads.items():
            is_plain = name.removeprefix("self.").isidentifier() and name not in PROVIDED
            if is_plain and not code.binding(name, code.here):
                unmet = (at for at in reads if self._reaches(name, at))
                if (read := next(unmet, None)) is not None:
                    found.append(Variable(name, self.roles.of(name, read), read))
        return found

    def _reaches(self, name: str, read: int) -> bool:
        """Whether a statement would read a value that was bound at the cursor, and has no other."""
        code, scope = self.code, self.code.scopes[self.code.here]
        if read < code.here and code.scopes[read] == scope:
            return False
        if not name.startswith("self.") and scope != MODULE and scope not in code.enclosing(read):
            return False
        return code.same_variable(name, read, code.here) and not code.binding(name, read)

    def _members(self) -> Iterator[Variable]:
        code = self.code
        bindings = (code.binding(name, code.here) for name in code.bindings if name.isidentifier())
        holders = [
            binding
            for binding in filter(None, bindings)
            if binding.bind.how in ("assignment", "parameter")
            and self.roles.of(binding.bind.name, code.here).kind in ("", "other")
        ]
        return starmap(Variable, members(code, holders))

    def value(self, name: str) -> Value:
        """A name's value at the cursor."""
        return Value(ast.parse(name, mode="eval").body, self.code.here)
