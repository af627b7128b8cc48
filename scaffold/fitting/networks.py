"""The user's network: its class, its arguments, and what goes in and comes out."""

import ast
import re
from collections.abc import Iterator
from functools import cached_property

from scaffold.fitting.cast import Cast
from scaffold.fitting.code import Binding
from scaffold.fitting.origins import Value, definition, number, origin, returned
from scaffold.fitting.roles import WELL_KNOWN, is_network_class
from scaffold.fitting.spelling import meaning_of, spelled_kind
from scaffold.fitting.syntax import argument, callee, name_of

OUTPUTS = {
    "sigmoid": "probability",
    "softmax": "probabilities",
    "logsoftmax": "log probabilities",
    "linear": "logits",
}
USUAL = {r"num_?layers|n_?layers": "1", r"hid|^h\d?$|units|neurons": "64", r"drop|^p$": "0.2"}
"""Values for the parameters of a network that the file has no variable for."""
RESHAPES = re.compile(r"view|reshape|[fF]latten|squeeze|permute|transpose")


def output_of(layer: ast.AST) -> str:
    return OUTPUTS.get(callee(layer).lower().replace("_", ""), "")


class Network:
    def __init__(self, cast: Cast) -> None:
        self._cast, self._code = cast, cast.code
        self._made: Value | None = None
        self.definition: Binding | None = None
        """Its class, or the function that builds it."""
        if cast.name("model") == "self":
            classes = (b for bindings in cast.code.bindings.values() for b in bindings)
            around = set(cast.code.enclosing(cast.code.here))
            own = (b for b in classes if b.at in around and is_network_class(b.bind.value))
            self.definition = next(own)
        elif cast.model and not cast.wanted("model"):
            self._made = origin(cast.code, cast.variables.value(cast.model.name))
            self.definition = definition(cast.code, self._made.node, self._made.at)
        else:
            self.definition = self.to_create

    @cached_property
    def to_create(self) -> Binding | None:
        """The last class of networks above the cursor, and best one that nothing has created."""
        code = self._code
        found = [binding for binding in code.at_cursor.values() if self._makes_network(binding)]

        def likelihood(binding: Binding) -> tuple[bool, bool, int]:
            later = (at for at, _ in code.calls.get(binding.bind.name, []) if at > binding.at)
            return not binding.bind.path, all(at > code.here for at in later), binding.at

        return max(found, key=likelihood, default=None)

    @cached_property
    def layers(self) -> list[tuple[int, ast.Call]]:
        """Every call in its definition."""
        if self.definition:
            statements = self._code.body(self.definition.at)
        else:
            statements = range(self._made.at, self._made.at + 1) if self._made else range(0)
        calls = [(at, call) for at in statements for _, call in self._code.statements[at].calls]
        calls.sort(key=lambda pair: (pair[0], pair[1].lineno, pair[1].col_offset))
        # A Sequential may be given layers that were made before it.
        given = [
            Value(a, at) for at, call in calls if callee(call) == "Sequential" for a in call.args
        ]
        earlier = [origin(self._code, value) for value in given if name_of(value.node)]
        return [*((at, node) for node, at, _ in earlier if isinstance(node, ast.Call)), *calls]

    def has(self, pattern: str) -> bool:
        return any(re.fullmatch(pattern, callee(call)) for _, call in self.layers)

    @property
    def takes_rows(self) -> bool:
        """Whether it starts with a linear layer, and does not flatten its input itself."""
        if self._made and not self.definition and callee(self._made.node).upper().endswith("MLP"):
            return True  # its class is in another file
        has_other_start = self.has(r"Conv\w+|RNN|LSTM|GRU|Embedding\w*")
        return self.has("Linear") and not has_other_start and not self.has(RESHAPES.pattern)

    @property
    def output(self) -> str:
        """What its last layer gives; empty if that is not known."""
        return output_of(self._last_layer.node) if self._last_layer else ""

    @property
    def gives_several(self) -> bool:
        """Whether it returns a tuple, such as scores and a hidden state."""
        return bool(self._result and isinstance(self._result.node, ast.Tuple))

    @property
    def width(self) -> float | None:
        """The number of its outputs."""
        last = self._last_layer
        linear = [Value(call, at) for at, call in self.layers if callee(call) == "Linear"]
        for call, at, _ in [*([last] if last else []), *linear[-1:]]:
            if isinstance(call, ast.Call) and callee(call) == "Linear":
                return number(self._code, argument(call, 1, "out_features"), at)
        return None

    @property
    def head(self) -> str:
        """Its last layer, as an expression."""
        if not self._made:
            return ""
        if not self.definition:
            return "model[-1]" if callee(self._made.node) == "Sequential" else "model.fc"
        last = self._last_layer and self._last_layer.node
        for at, call in sorted(reversed(self.layers), key=lambda pair: pair[1] is not last):
            binds = self._code.statements[at].binds
            if callee(call) == "Linear" and binds and binds[0].name.startswith("self."):
                layers = binds[0].value.args if isinstance(binds[0].value, ast.Call) else []
                position = f"[{layers.index(call)}]" if call in layers else ""
                return binds[0].name.replace("self", "model", 1) + position
        return ""

    def arguments(self, guesses: dict[str, str]) -> str:
        """For the class `to_create`. `guesses` has a value for each kind that the file lacks."""
        given, by_keyword = [], False
        for name, is_required in self._parameters():
            value = self._variable_for(name)
            if not value and is_required:
                usual = (value for word, value in USUAL.items() if re.search(word, name.lower()))
                kind = (
                    "channels" if "channel" in name and "out" not in name else self._kind_of(name)
                )
                value = guesses.get(kind) or next(usual, name)
            if value:
                given.append(f"{name}={value}" if by_keyword else value)
            by_keyword |= not value
        return ", ".join(given)

    def _parameters(self) -> Iterator[tuple[str, bool]]:
        if self.to_create:
            at = self._method(self.to_create, "__init__") or self.to_create.at
            for bind in self._code.statements[at].binds:
                if bind.how == "parameter" and bind.item is not None and bind.item >= 0:
                    yield bind.name, bind.value is None

    def _kind_of(self, parameter: str) -> str:
        """By its place in the first or the last linear layer, or else by its spelling."""
        linear = [call for _, call in self.layers if callee(call) == "Linear"]
        if linear and name_of(argument(linear[-1], 1, "out_features")) == parameter:
            return "num_classes"
        if (
            self.takes_rows
            and linear
            and name_of(argument(linear[0], 0, "in_features")) == parameter
        ):
            return "input_size"
        return spelled_kind(parameter)

    def _variable_for(self, parameter: str) -> str:
        code = self._code
        if code.binding(parameter, code.here):
            return parameter
        numbers = (v.name for v in self._cast.variables.visible if v.role.kind == "constant")
        alike = (name for name in numbers if meaning_of(name) == meaning_of(parameter))
        kind = self._kind_of(parameter)
        return self._cast.name(kind) if kind in ("input_size", "num_classes") else next(alike, "")

    def _makes_network(self, binding: Binding) -> bool:
        node, (name, *_, path) = binding.bind.value, binding.bind
        if path:  # a class from a file of the user's own, which nothing uses yet
            is_class = name[0].isupper() and (not name.isupper() or spelled_kind(name) == "model")
            is_class &= "Data" not in name
            is_used = any(at < self._code.here for at in self._code.reads.get(name, []))
            return is_class and not is_used and not WELL_KNOWN.match(path)
        if isinstance(node, ast.FunctionDef):
            result = returned(self._code, binding.at)
            made = result and origin(self._code, result)
            is_own = made and self._code.scopes[made.at] == binding.at
            return bool(is_own and self._cast.variables.roles.of_value(made).kind == "network")
        return is_network_class(node)

    def _method(self, owner: Binding, name: str) -> int | None:
        methods = self._code.bindings.get(name, [])
        return next((method.at for method in methods if method.scope == owner.at), None)

    @cached_property
    def _result(self) -> Value | None:
        if not self.definition:
            return self._made
        return returned(self._code, self._method(self.definition, "forward") or self.definition.at)

    @cached_property
    def _last_layer(self) -> Value | None:
        code, value = self._code, self._result
        if value and self.gives_several:
            value = value._replace(item=0)
        for _ in range(10):
            if value is None:
                return None
            node, at, _ = value = origin(code, value)
            match node:
                case ast.Call(layer) if (own := code.binding(name_of(layer), at)) and (
                    own.bind.how == "assignment"
                ):
                    value = Value(layer, at)
                case ast.Call(_, [*_, last]) if callee(node) in ("Sequential", "OrderedDict"):
                    value = Value(last, at)
                case ast.List([*_, ast.Tuple([_, last])]):  # the pairs of an OrderedDict
                    value = Value(last, at)
                case _:
                    return value
        return None
