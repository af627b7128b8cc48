"""The variables around the cursor, and what is done with them."""

import ast
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from scaffold.fitting.code import MODULE, Call, Code
from scaffold.fitting.members import fold_rows, members, with_loader_splits
from scaffold.fitting.origins import Value, trail, value_of
from scaffold.fitting.roles import Role, Roles, Variable
from scaffold.fitting.roles_of_blocks import METRICS
from scaffold.fitting.syntax import ALWAYS_DEFINED, callee, name_of, receiver

PROVIDED = {*ALWAYS_DEFINED, "display", "get_ipython"}
METHODS = ("fit", "fit_transform", "predict", "predict_proba", "score", "parameters", "append")
MODELS = ("network", "estimator", "model")
RESULTS = ("pred", *METRICS)


class Variables:
    def __init__(self, code: Code) -> None:
        self.code, self.roles = code, Roles(code)
        self._loops = set(code.loops(code.here))
        self._calls: dict[str, list[Call]] = {}

    @cached_property
    def visible(self) -> list[Variable]:
        """Those that have a role. Of two with the same role, the later is the likelier."""
        code = self.code
        found = [v for v in self.bound if v.role.kind in MODELS or not self.is_left_over(v.name)]
        found = [variable for variable in found if not self.is_alternative(variable.at)]
        found = [*with_loader_splits(code, [*found, *self._members()]), *fold_rows(code, found)]
        if "*" in code.bindings:  # whatever is never bound may come from `import *`
            found += (v._replace(at=0) for v in self.unbound if v.name not in code.bindings)

        def likelihood(variable: Variable) -> tuple[int, bool, int]:
            return variable.role.strength, self.is_local(variable), variable.at

        return sorted(found, key=likelihood)

    @cached_property
    def first_move(self) -> int | None:
        """The first statement that moves a model with `.to(...)`."""
        moved = (
            Value(what, at)
            for at, call in self.code.calls.get("to", [])
            if (what := receiver(call))
        )
        return next((v.at for v in moved if self.roles.of_value(v).kind in MODELS), None)

    @cached_property
    def trainings(self) -> list[int]:
        """The statements that fit or train a model, or call a function that does."""
        code = self.code
        steps = [at for word in ("fit", "backward") for at, _ in code.calls.get(word, [])]
        functions = {code.scopes[at] for at in steps} - {MODULE, code.scopes[code.here]}
        calls = [at for function in functions for at, _ in code.callers(function)]
        return [*calls, *(at for at in steps if code.scopes[at] not in functions)]

    def next_read(self, name: str) -> int | None:
        """The next statement that reads the value which a name has at the cursor."""
        code = self.code
        now = code.binding(name, code.here)
        reads = code.reads.get(name, [])
        later = reads[bisect_left(reads, code.here) :]
        return next((at for at in later if code.binding(name, at) == now), None)

    def is_alternative(self, at: int) -> bool:
        """Whether a statement runs instead of the cursor's, in another branch of an `if`."""
        return any(at in branch for branch in self.code.other_branches)

    def is_local(self, variable: Variable) -> bool:
        """Whether it belongs to the function or the object that the cursor is in."""
        return self.code.scope_of(variable.name, self.code.here) != MODULE

    def is_left_over(self, name: str) -> bool:
        """Whether a loop that has ended bound a name, and nothing has read it since."""
        code = self.code
        binding = code.binding(name, code.here)
        if not binding or not (ended := set(code.loops(binding.at)) - self._loops):
            return False
        reads = code.reads.get(name, [])
        for at in reversed(reads[: bisect_left(reads, code.here)]):
            if code.same_variable(name, at, code.here):
                return at <= binding.at or min(ended) in code.loops(at)
        return True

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
        """Whether it belongs to an earlier model."""
        kind = variable.role.kind
        events = ["model"] if kind in ("optimizer", "scheduler", "criterion", "scaler") else []
        events = ["model", "fit"] if kind in RESULTS else events
        return any(self.has_happened_since(variable.at, event) for event in events)

    def has_happened_since(self, at: int, event: str) -> bool:
        """Whether a "model" was made, a "fit" done or all the "rows" bound, before the cursor."""
        return at < self._latest.get((event, self.code.scopes[at]), 0)

    @cached_property
    def bound(self) -> list[Variable]:
        """Every variable at the cursor that has a role."""
        code = self.code
        found = (
            Variable(name, self.roles.of(name, code.here), binding.at)
            for name, binding in code.at_cursor.items()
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
    def unbound(self) -> list[Variable]:
        """Those that are read later, and that nothing has bound by then."""
        code, found = self.code, []
        for name, reads in code.reads.items():
            is_plain = name.removeprefix("self.").isidentifier() and name not in PROVIDED
            if is_plain and not code.binding(name, code.here):
                scope = code.scope_of(name, code.here)
                same = (at for at in reads if code.scope_of(name, at) == scope)
                unmet = (at for at in same if self._reaches(name, at))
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
        return not code.binding(name, read)

    def _members(self) -> Iterator[Variable]:
        code = self.code
        holders = [
            binding
            for name, binding in code.at_cursor.items()
            if name.isidentifier()
            and binding.bind.how in ("assignment", "parameter", "loop")
            and self.roles.of(name, code.here).kind in ("", "other")
            and not self.is_left_over(name)
        ]
        return members(code, holders)

    def value(self, name: str) -> Value:
        """A name's value at the cursor."""
        return Value(ast.parse(name, mode="eval").body, self.code.here)
