"""A loss that is given the wrong thing."""

import math

import torch

from ...findings import Rule
from ..events import Loss
from ..tensors import last_operation

WRONG_BEFORE = {
    ("SoftmaxBackward0", "cross_entropy"): "softmax_before_loss",
    ("SoftmaxBackward0", "binary_cross_entropy_with_logits"): "softmax_before_loss",
    ("SigmoidBackward0", "binary_cross_entropy_with_logits"): "sigmoid_before_loss",
    ("SigmoidBackward0", "cross_entropy"): "sigmoid_before_loss",
    ("ReluBackward0", "cross_entropy"): "activation_on_scores",
    ("ReluBackward0", "binary_cross_entropy_with_logits"): "activation_on_scores",
    ("SoftmaxBackward0", "nll_loss"): "nll_without_log",
    ("AddmmBackward0", "nll_loss"): "nll_without_log",
}
"""The last operation, and the loss. `log_softmax` before either class loss does no harm."""


class ActivationBeforeLoss(Rule):
    def on_loss(self, loss: Loss) -> None:
        node, name = last_operation(loss.output.grad_fn), loss.name
        if node is not None and (node.name(), name) == ("LogSoftmaxBackward0", "nll_loss"):
            node, name = last_operation(node.next_functions[0][0]), "cross_entropy"
            if node is not None and node.name() != "SoftmaxBackward0":
                return
        if node is not None and (mistake := WRONG_BEFORE.get((node.name(), name))):
            place = node.metadata.get("scaffold_place", loss.site.place)
            self.report(mistake, place, loss=loss.name, line=loss.site.place.line)


class Broadcast(Rule):
    """A column meets a row, and the loss runs over every pair."""

    def on_loss(self, loss: Loss) -> None:
        output, target = loss.output, loss.target
        if output.shape != target.shape and loss.name.endswith(
            ("mse_loss", "l1_loss", "huber_loss")
        ):
            self._compare(loss)

    def on_difference(self, loss: Loss) -> None:
        """A loss written by hand. Pairwise distances have two sides of one kind, so they pass."""
        column, row = sorted((loss.output, loss.target), key=torch.Tensor.dim, reverse=True)
        one_is_computed = (column.grad_fn is None) != (row.grad_fn is None)
        one_is_data = not (column.requires_grad and row.requires_grad)
        if one_is_computed and one_is_data and row.dim() == 1 and column.shape == (len(row), 1):
            self._compare(loss)

    def _compare(self, loss: Loss) -> None:
        first, second = tuple(loss.output.shape), tuple(loss.target.shape)
        if math.prod(first) != math.prod(second):
            return
        pairs = zip(reversed(first), reversed(second), strict=False)
        if all(a == b or 1 in (a, b) for a, b in pairs):
            result = tuple(torch.broadcast_shapes(first, second))  # type: ignore[no-untyped-call]
            if math.prod(result) > math.prod(first):
                place = loss.site.place
                if "shape_mismatch" not in self.found:
                    self.report("shape_mismatch", place, first=first, second=second, result=result)
