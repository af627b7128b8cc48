"""What must be done to the user's data before it goes into their network or their loss."""

import ast
import re
from functools import cached_property

from scaffold.fitting.cast import Cast
from scaffold.fitting.networks import RESHAPES, Network
from scaffold.fitting.origins import MAX_STEPS, Value, trail
from scaffold.fitting.syntax import callee, name_of, receiver
from scaffold.fitting.variables import MODELS

IMAGE_SIZES = {
    r"(?i).*mnist.*": (1, 28),
    r"(?i).*cifar.*|SVHN": (3, 32),
    "ImageFolder|ToTensor": (3, 0),
}
"""Channels and pixels along a side, for what gives images."""
FLOAT32 = re.compile(
    r"float32|\.float\(|FloatTensor|ToTensor|torch\.(float\b|Tensor\(|rand|linspace|normal)"
)
LONG = re.compile(r"int64|\.long\b|LongTensor|ToTensor|randint")
MAKES_A_TENSOR = re.compile(r"torch\..*|(.*\.)?(\w*[tT]ensor|from_numpy|Variable|float|long)")
SHAPES_A_BATCH = re.compile(rf"{RESHAPES.pattern}|unsqueeze|float|long")
KEEPS_A_TENSOR = ("to", "cuda", "cpu", "requires_grad_", "contiguous", "detach")


class Batches:
    def __init__(self, cast: Cast, network: Network) -> None:
        self._cast, self._code, self._network = cast, cast.code, network

    @cached_property
    def images(self) -> tuple[int, int] | None:
        for makers, sizes in IMAGE_SIZES.items():
            if any(re.fullmatch(makers, word) for word in self._code.calls):
                return sizes
        return None

    @property
    def inputs(self) -> str:
        """An expression in `data`: as another loop of the file has it, or as the network needs."""
        if copied := self._copied:
            return copied
        if self.images and self._network.takes_rows:
            return "data.flatten(1)"
        if self.images and self._network.has("RNN|LSTM|GRU") and not self._network.has("Conv2d"):
            is_reshaped = self._network.has("squeeze|permute")
            return "data" if is_reshaped else "data.squeeze(1)"
        return "data" if self._has(FLOAT32) or not self.is_continuous else "data.float()"

    @property
    def is_continuous(self) -> bool:
        """Whether the network takes floating-point numbers, and not the indices of words."""
        return not self._network.has(r"Embedding\w*") and "double" not in self._code.calls

    @property
    def has_long_targets(self) -> bool:
        return self._has(LONG)

    def tensor(self, role: str, dtype: str) -> str:
        """An expression for X_train or its like as a tensor; empty if the user has no such data."""
        if not (name := self._cast.name(role)):
            return ""
        if self._is_tensor(self._cast.variables.value(name)):
            return role
        return f"torch.tensor(np.asarray({role}), dtype=torch.{dtype})"

    def _has(self, conversion: re.Pattern[str]) -> bool:
        """Whether the data is converted before any loop reads it, as far as can be seen."""
        code = self._code
        is_made_here = any(name.endswith("Dataset") for name in code.reads)
        if self._cast.find("train_loader") and not is_made_here:
            return True
        lines = (at for at, line in enumerate(code.lines) if conversion.search(line.code))
        return any(not code.loops(at) and not code.statements[at].is_header for at in lines)

    def _is_tensor(self, value: Value, depth: int = 5) -> bool:
        for node, at, item in trail(self._code, value):
            if callee(node) in ("numpy", "to_numpy", "array"):
                return False
            if isinstance(node, ast.Call) and MAKES_A_TENSOR.fullmatch(name_of(node.func)):
                return True
            if depth and isinstance(node, ast.Call) and callee(node) == "train_test_split":
                whole = node.args[(item or 0) // 2 :][:1]
                return any(self._is_tensor(Value(part, at), depth - 1) for part in whole)
            if depth and isinstance(node, ast.Subscript | ast.BinOp):
                parts = [node.value] if isinstance(node, ast.Subscript) else [node.left, node.right]
                return any(self._is_tensor(Value(part, at), depth - 1) for part in parts)
        return False

    @cached_property
    def _copied(self) -> str:
        code, cast = self._code, self._cast
        names = {v.name for v in cast.variables.visible if v.role.kind in MODELS} | {"model"}
        own = cast.name("model")
        for name in sorted(names, key=lambda name: name != own)[:2]:
            for at, call in code.calls.get(name, []):
                is_same = code.binding(name, at) == code.binding(own, code.here)
                is_same |= code.scopes[at] != code.scopes[code.here]
                if is_same and len(call.args) == 1 and (steps := self._steps(call.args[0], at)):
                    return steps
        return ""

    def _steps(self, node: ast.expr, at: int) -> str:
        """What a loop does to its batch on the way to `node`; empty if that cannot be copied."""
        steps: list[ast.Call | ast.BinOp] = []
        for _ in range(MAX_STEPS):
            binding = self._code.binding(name_of(node), at)
            if binding and binding.bind.how == "loop":
                is_batch = self._cast.variables.roles.is_batch(binding)
                return self._written(steps, binding.bind.name) if is_batch else ""
            if binding and isinstance(binding.bind.value, ast.expr):
                if binding.bind.item == 0:  # images, labels = batch
                    return self._written(steps, binding.bind.name)
                node, at = binding.bind.value, binding.at
            elif isinstance(node, ast.BinOp):
                steps.append(node)
                node = node.left
            elif isinstance(node, ast.Call) and callee(node) == "Variable" and node.args:
                node = node.args[0]
            elif isinstance(node, ast.Call) and (owner := receiver(node)):
                if SHAPES_A_BATCH.fullmatch(callee(node)):
                    steps.append(node)
                elif callee(node) not in KEEPS_A_TENSOR:
                    break
                node = owner
            else:
                break
        return ""

    def _written(self, steps: list[ast.Call | ast.BinOp], batch: str) -> str:
        tree: ast.expr = ast.Name(batch)
        for step in reversed(steps):
            if isinstance(step, ast.BinOp):
                tree = ast.BinOp(tree, step.op, step.right)
            else:
                tree = ast.Call(ast.Attribute(tree, callee(step)), step.args, step.keywords)
        code = self._code
        names = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)} - {batch, "len"}
        if not all(code.binding(name, code.here) for name in names):
            return ""
        text = re.sub(rf"(?<![.\w]){re.escape(batch)}\b", "data", ast.unparse(tree))
        is_flattened = re.fullmatch(r"data\.(view|reshape)\([^,]+, [^,]+\)", text)
        if is_flattened and self._network.takes_rows:
            return "data.flatten(1)"
        return f"({text})" if isinstance(tree, ast.BinOp) else text
