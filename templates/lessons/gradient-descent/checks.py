"""A check's parameters are the student's variables. Functions are tried on numbers of our own."""

import math
import re

import torch
from lesson_kit import check_choice, mistake, near, number
from lesson_torch import check_holds
from torch import nn

FIRST, SECOND = torch.tensor([1.0, 2.0, 6.0]), torch.tensor([3.0, 1.0, 2.0])
SYMPTOMS = ("line_not_reached",)


def explain(line, error):
    assert "floating point" not in error or "require gradients" not in error, "whole_numbers"
    assert "leaf Variable that requires grad" not in error, "update_recorded"
    assert "only for scalar outputs" not in error, "loss_not_one_number"
    assert "backward through the graph a second" not in error, "loss_outside_loop"
    assert "shapes cannot be multiplied" not in error, "not_a_column"
    assert "Can't call numpy()" not in error, "leaves_pytorch"
    assert not ("NoneType" in error and "grad.zero_" in line.replace(".data", "")), "replaced"
    assert not ("NoneType" in error and re.search(r"\.grad\b", line)), "no_gradient_yet"
    assert "can't multiply sequence" not in error, "not_a_tensor"


def same(first, second):
    return first.shape == second.shape and torch.allclose(first.float(), second.float(), atol=1e-4)


def trainable(value):
    return torch.tensor(value, requires_grad=True)


def check_tensors(distances, fares, x, y):
    assert isinstance(x, torch.Tensor) and isinstance(y, torch.Tensor), "not_a_tensor"
    assert x.is_floating_point() and y.is_floating_point(), "whole_numbers"
    wanted_x, wanted_y = torch.as_tensor(distances), torch.as_tensor(fares)
    assert not same(x, wanted_y), "inputs_swapped"
    for found, wanted in (x, wanted_x), (y, wanted_y):
        shape = wanted.shape
        assert found.shape == shape, mistake("tensor_shape", expected=shape, actual=found.shape)
        assert same(found, wanted), mistake("other_numbers", expected=wanted, actual=found)


def check_line(predict):
    slope, intercept = trainable(3.0), trainable(5.0)
    answer, right = predict(FIRST.clone(), slope, intercept), torch.tensor([8.0, 11.0, 23.0])
    assert answer is not None, "nothing_returned"
    assert isinstance(answer, torch.Tensor), "leaves_pytorch"
    assert len(answer.flatten()) != 40, "ignores_arguments"
    assert not same(answer, 3 * FIRST), "no_intercept_added"
    assert not same(answer, 5 * FIRST + 3), "slope_and_intercept_swapped"
    assert not same(answer, 3 * (FIRST + 5)), "intercept_multiplied"
    assert same(answer, right), mistake("wrong_line", expected=right, actual=answer)
    assert answer.requires_grad, "leaves_pytorch"
    assert None not in torch.autograd.grad(answer.sum(), [slope, intercept], allow_unused=True), (
        "leaves_pytorch"
    )


def check_loss(mse):
    answer = mse(FIRST.clone().requires_grad_(), SECOND.clone())  # the errors are -2, 1 and 4
    assert answer is not None, "nothing_returned"
    assert not isinstance(answer, nn.Module), "loss_not_called"
    assert isinstance(answer, torch.Tensor), "leaves_pytorch"
    assert answer.numel() == 1, "loss_not_one_number"
    assert not near(answer, 21), "sum_not_mean"
    assert not near(answer, 1), "squares_missing"
    assert not near(answer, 7 / 3), "absolute_not_squared"
    assert not near(answer, math.sqrt(7)), "root_taken"
    assert not near(answer, 19 / 3), "shape_mismatch"
    assert near(answer, 7), mistake("wrong_mse_formula", expected=7, actual=answer)
    assert answer.requires_grad, "leaves_pytorch"


def slopes_at(x, y, slope, intercept):
    """The loss, and its derivatives by the slope and by the intercept."""
    misses = (x.flatten() * slope + intercept - y.flatten()).detach().double()
    terms = misses.square(), 2 * misses * x.flatten(), 2 * misses
    return [term.mean().item() for term in terms]


def about(answer, expected, share=1e-3):
    return near(answer, expected, share * abs(expected) + 1e-5)


def check_gradient(lesson, x, y, w, b, loss):
    for value in w, b:
        assert isinstance(value, torch.Tensor) and value.requires_grad, "no_requires_grad"
        assert value.is_leaf, "replaced"
        assert number(value) == 0, mistake("wrong_start", expected=0, actual=value)
    assert w is not b, "one_tensor_for_both"
    assert w.grad is not None or b.grad is not None, "no_gradient_yet"
    right, by_w, by_b = slopes_at(x, y, 0, 0)
    if not about(loss, right):  # then an earlier function may be to blame
        assert all(map(lesson.passed, ("tensors", "line", "loss")))
    swapped, by_swapped, _ = slopes_at(y, x, 0, 0)
    against_x = slopes_at(x, x, 0, 0)[1]
    if about(loss, swapped) and not about(by_swapped, against_x):
        assert not about(w.grad, by_swapped), "inputs_swapped"
    assert about(loss, right), mistake("loss_of_other_values", expected=right, actual=loss)
    assert w.grad is not None and b.grad is not None, "loss_of_other_values"
    assert not about(w.grad, 2 * by_w), "backward_twice"
    assert number(w.grad) != 0, "cleared_too_soon"
    assert about(w.grad, by_w) and about(b.grad, by_b), mistake(
        "loss_of_other_values", expected=[by_w, by_b], actual=[w.grad, b.grad]
    )


def check_interpret(x, y, w_should_be, loss_change):
    _, by_w, by_b = slopes_at(x, y, 0, 0)
    chosen = check_choice(w_should_be, ["larger", "smaller"])
    assert (chosen == "larger") == (by_w < 0), "follows_gradient"
    if not about(loss_change, by_w / 100, 0.1):
        assert not about(loss_change, -by_w / 100, 0.1), "change_sign"
        assert not about(loss_change, by_w, 0.1), "change_for_whole_step"
        assert not about(loss_change, by_b / 100, 0.1), "other_gradient"
        assert about(loss_change, by_w / 100), mistake(actual=loss_change)


def check_update(take_step):
    w, b = trainable(1.0), trainable(2.0)
    w.grad, b.grad = torch.tensor(3.0), torch.tensor(-5.0)
    take_step(w, b, 0.1)
    moves = [number(w) - 1, number(b) - 2]

    def moved(by_w, by_b):
        return near(moves[0], by_w) and near(moves[1], by_b)

    cleared = [value.grad is None or number(value.grad) == 0 for value in (w, b)]
    if not moved(-0.3, 0.5):
        assert not moved(0, 0) or not all(cleared), "cleared_or_replaced"
        assert not moved(0, 0), "replaced"
        assert not near(moves[0], 0.3) and not near(moves[1], -0.5), "uphill"
        assert 0 not in moves, "one_of_two"
        assert not near(moves[0], -3) and not near(moves[1], 5), "rate_unused"
        assert not near(moves[0], 0.5) and not near(moves[1], -0.3), "other_gradient"
        assert not near(moves[0] / 3, moves[1] / -5), "rate_unused"
        assert moved(-0.3, 0.5), mistake("wrong_update", expected=[0.7, 2.5], actual=[w, b])
    assert any(cleared), "gradients_kept"
    assert all(cleared), "one_gradient_kept"
    assert w.requires_grad and b.requires_grad, "no_requires_grad"


def descent(x, y, rate, count):
    """The slope, the intercept and the loss before each of `count` steps and after the last."""
    slope, intercept, path = 0, 0, []
    for _ in range(count + 1):
        value, by_w, by_b = slopes_at(x, y, slope, intercept)
        path.append((slope, intercept, value))
        slope, intercept = slope - rate * by_w, intercept - rate * by_b
    return path


def check_descend(lesson, x, y, fit_line):
    sound = all(map(lesson.passed, ("tensors", "line", "loss", "update")))
    for rate, count in (0.02, 4), (0.03, 7):
        answer = fit_line(rate, count)
        assert answer is not None, "nothing_returned"
        assert isinstance(answer, (tuple, list)) and len(answer) == 3, "three_results"
        slope, intercept, losses = answer
        slope, intercept = number(slope), number(intercept)
        assert hasattr(losses, "__len__") and getattr(losses, "ndim", 1), "three_results"
        assert len(losses) != 1, "loop_ends_early"
        assert len(losses) == count, mistake("step_count", expected=count, actual=len(losses))
        path, losses = descent(x, y, rate, count), list(map(number, losses))
        right = path[-1]
        if not (about(slope, right[0]) and about(intercept, right[1])):
            assert sound  # or an earlier function is to blame
            assert number(slope) != 0, "never_steps"
            assert not about(slope, right[1]), "three_results"
            assert len(set(losses)) > 1, "restarts"
            assert about(fit_line(rate, count)[0], slope), "wrong_start"
            assert about(losses[0], path[0][2]) or about(losses[0], path[1][2]), "wrong_start"
            assert not about(slope, path[-2][0]), "step_too_early"
            assert about(losses[1], path[1][2]), "rate_unused"
            assert about(slope, right[0]), mistake(expected=right[0], actual=slope)
        recorded = [value for _, _, value in path]
        assert any(all(map(about, losses, wanted)) for wanted in (recorded, recorded[1:])), mistake(
            "losses_not_recorded", expected=recorded[:-1], actual=losses
        )


def check_rate(learning_rates, fit_line, last_losses, best_rate):
    found = list(last_losses.values() if isinstance(last_losses, dict) else last_losses)
    count = len(learning_rates)
    assert len(found) == count, mistake("one_loss_each", expected=count, actual=len(found))
    assert not any(isinstance(item, (list, tuple)) for item in found), "not_last_loss"
    found = list(map(number, found))
    assert len(set(found)) > 1 or not about(found[0], number(fit_line(0.01, 1)[2][0])), (
        "not_last_loss"
    )
    assert len(set(found)) > 1, "same_rate"
    right = [number(fit_line(rate, 20)[2][-1]) for rate in learning_rates]
    pairs = [(ours, theirs) for ours, theirs in zip(found, right, strict=True) if theirs < 1e6]
    assert all(near(ours, theirs, 0.006) for ours, theirs in pairs), mistake(
        "not_last_loss", expected=right, actual=found
    )
    lowest = right.index(min(right))
    assert number(best_rate) in learning_rates, mistake("not_a_rate", actual=best_rate)
    assert number(best_rate) == learning_rates[lowest], "not_lowest_loss"


def check_builtin(x, y, model, criterion, optimizer):
    assert not isinstance(model, type) and not isinstance(criterion, type), "not_created"
    layers = [layer for layer in model.modules() if isinstance(layer, nn.Linear)]
    assert [layer.weight.shape for layer in layers] == [(1, 1)], "not_one_line"
    assert layers[0].bias is not None, "no_intercept_added"
    value = criterion(FIRST, SECOND)
    assert not near(value, 21), "sum_not_mean"
    assert near(value, 7), "not_mse_loss"
    assert isinstance(optimizer, torch.optim.SGD), "not_sgd"
    check_holds(optimizer, model)
    rate = optimizer.param_groups[0]["lr"]
    assert near(rate, 0.05), mistake("other_rate", expected=0.05, actual=rate)
    x, y = x.detach().flatten().double(), y.detach().flatten().double()
    best = ((x - x.mean()) * y).mean().item() / x.var(correction=0).item()
    right = [best, (y.mean() - best * x.mean()).item()]
    found = [number(layers[0].weight), number(layers[0].bias)]
    flat = near(found[0], 0, 0.1) and near(found[1], y.mean(), 0.3)
    assert not flat, "shape_mismatch"
    assert near(found[0], right[0], 0.05) and near(found[1], right[1], 0.12), mistake(
        "line_not_reached", expected=right, actual=found
    )
