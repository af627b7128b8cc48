"""A check's parameters are the student's variables. Functions are tried on tiny networks of our
own, so that one slip is counted once, and the student's model and random numbers stay untouched."""

import copy
import itertools
import re

import torch
from lesson_kit import mistake, near, number
from lesson_torch import (
    CLASSES,
    IMAGE,
    accuracy_of,
    check_adam,
    check_cross_entropy,
    check_network,  # noqa: F401
    noise,
    scores_of,
    updates,
)
from torch import nn
from torch.nn import functional
from torch.optim.optimizer import register_optimizer_step_pre_hook
from torch.utils.data import DataLoader, TensorDataset

RATE = 0.5
SYMPTOMS = ("not_trained", "other_model")


def batches(images, labels, size):
    return DataLoader(TensorDataset(images, labels), size, generator=torch.Generator())


def tiny_network(device):
    with torch.random.fork_rng(devices=[]):
        layer = nn.Linear(64, CLASSES)
    layer.load_state_dict({"weight": noise(CLASSES, 64) - 0.5, "bias": torch.zeros(CLASSES)})
    return nn.Sequential(nn.Flatten(), layer).to(device)


def explain(line, error):
    compared = "==" in line or ".eq(" in line
    assert not (compared and re.search(r"size of tensor a \(10\)", error)), "no_argmax"
    assert not (compared and re.search(r"tensor b \(10\)", error)), "no_argmax"
    assert not re.search(r"floating point type for target|implemented for 'Long'", error), (
        "loss_needs_scores"
    )


def check_loss(criterion):
    check_cross_entropy(criterion)


def check_optimizer(lesson, model, optimizer, learning_rate):
    others = [0.001, 0.01] if lesson.edition == 1 else []  # its feedback offered these
    check_adam(optimizer, model, [learning_rate, *others])


def descend(loader, clear="batch", softmax=False):
    """Two epochs of plain gradient descent by hand: the final weights, and each batch's loss."""
    weights = torch.cat([noise(CLASSES, 64) - 0.5, torch.zeros(CLASSES, 1)], 1).requires_grad_()
    slope, history = 0, []
    for _, (place, (images, labels)) in itertools.product(range(2), enumerate(loader)):
        scores = images.flatten(1) @ weights[:, :-1].T + weights[:, -1]
        value = functional.cross_entropy(scores.softmax(1) if softmax else scores, labels)
        kept = clear == "never" or (clear == "epoch" and place > 0)
        slope = torch.autograd.grad(value, weights)[0] + kept * slope
        weights = weights - RATE * slope
        history.append(value.item())
    return weights[:, :-1].detach(), history


def scores_come_first(_, given):
    whole = [not tensor.is_floating_point() for tensor in given]
    assert whole != [True, False], "loss_arguments_swapped"


def check_epoch(lesson, train_one_epoch, device):
    loader = batches(noise(24, *IMAGE, seed=1) / 4, torch.arange(24) % CLASSES, 8)
    network, events, modes = tiny_network(device), [], []
    sgd = torch.optim.SGD(network.parameters(), lr=RATE)
    network.register_forward_hook(lambda module, *_: modes.append(module.training))
    network[1].weight.register_hook(lambda _: events.append("gradient"))
    sgd.register_step_pre_hook(lambda *_: events.append("update"))
    watched = nn.CrossEntropyLoss()
    watched.register_forward_pre_hook(scores_come_first)
    stepped = []
    with register_optimizer_step_pre_hook(lambda optimizer, *_: stepped.append(optimizer)):
        answers = [train_one_epoch(network, loader, watched, sgd) for _ in range(2)]
    for other in set(stepped) - {sgd}:
        assert other is not lesson.variables.get("optimizer"), "ignores_arguments"
    assert set(stepped) <= {sgd}, "optimizer_in_loop"
    learned = network[1].weight.detach().cpu()

    def matches(**mistake):
        return torch.allclose(learned, descend(loader, **mistake)[0], atol=1e-4)

    if not matches():
        assert len(modes) != 2, "one_batch"
        assert len(modes) == 6, "ignores_arguments"
        assert "gradient" in events, "no_backward"
        assert "update" in events, "no_step"
        assert events.count("update") == events.count("gradient") == 6, "outside_loop"
        assert events[0] == "gradient", "step_before_backward"
        assert not torch.equal(learned, noise(CLASSES, 64) - 0.5), "zero_grad_too_late"
        for softmax in (False, True):
            assert not matches(clear="never", softmax=softmax), "no_zero_grad"
            assert not matches(clear="epoch", softmax=softmax), "zero_grad_once"
        assert not matches(softmax=True), "softmax_before_loss"
        raise AssertionError
    assert all(modes), "trains_in_eval_mode"
    assert answers[0] is not None, "nothing_returned"
    mean = sum(descend(loader)[1][:3]) / 3
    assert near(answers[0], mean, 0.005), mistake("loss_not_mean", expected=mean, actual=answers[0])


def true_accuracy(loader, model):
    return accuracy_of(model, *loader.dataset[:])


def true_loss(loader, model):
    images, labels = loader.dataset[:]
    return functional.cross_entropy(scores_of(model, images.cpu()), labels.cpu())


def images_in(loader):
    return {image.cpu().numpy().tobytes() for image, _ in loader.dataset}


def check_train(lesson, model, optimizer, train_loader, test_loader, num_epochs, losses):
    assert hasattr(losses, "__len__") and len(losses) > 1, "one_epoch"
    assert len(losses) == num_epochs, mistake(
        "epoch_count", expected=num_epochs, actual=len(losses)
    )
    held_out = images_in(test_loader)
    assert 2 * len(held_out & images_in(train_loader)) < len(held_out), "fitted_on_test"
    if not all(map(lesson.passed, ("network", "optimizer", "epoch"))):
        return  # an earlier slip may be why nothing was learned
    assert updates(optimizer), "not_trained"
    assert len(set(map(number, losses))) > 1, "one_epoch"
    assert updates(optimizer) != len(train_loader) or len(losses) < 4, "optimizer_in_loop"
    per_epoch = updates(optimizer) / len(
        losses
    )  # a multiple of the batches, if the cell ran several times
    named = [value for value in lesson.variables.values() if isinstance(value, DataLoader)]
    honest = [loader for loader in named if len(loader.dataset) == len(train_loader.dataset)]
    if all(per_epoch % len(loader) for loader in honest):
        # A loader that has no name may be as long by chance. Then the test set fits worse.
        gap = true_loss(test_loader, model) / true_loss(train_loader, model)
        assert per_epoch % len(test_loader) or gap > 1, "fitted_on_test"
        if len(losses) >= 15:  # sooner, even an honest model fits both sets alike
            assert per_epoch % (len(train_loader) + len(test_loader)) or gap > 1.1, "fitted_on_test"
    assert float(losses[-1]) < float(losses[0]) or true_accuracy(train_loader, model) > 0.5, (
        "not_trained"
    )


def check_accuracy(check_accuracy, device):
    images, network, calls = noise(10, *IMAGE) - 0.5, tiny_network(device), []
    wrong = torch.tensor([0, 0, 0, 0, 0, 0, 1, 1, 1, 0])  # the batches score 4/4, 2/4 and 1/2
    loader = batches(images, (scores_of(network, images).max(1).indices + wrong) % CLASSES, 4)
    network.register_forward_hook(
        lambda module, *_: calls.append((module.training, torch.is_grad_enabled()))
    )
    answer = check_accuracy(loader, network)
    assert answer is not None, "nothing_returned"
    assert calls, "ignores_arguments"
    if not near(answer, 0.7):
        assert not near(answer, 70), "percent"
        assert not near(answer, 2 / 3), "mean_of_batch_means"
        assert not near(answer, 7 / 3), "divided_by_batches"
        assert not near(answer, 7), "count_not_share"
        assert not near(answer, 7 / 12), "batch_size_assumed"
        assert not near(answer, 0.3), "counts_errors"
        assert len(calls) != 1, "one_batch"
        assert not any(near(answer, last) for last in (1 / 2, 1 / 10, 7 / 2)), "last_batch_only"
        assert not near(answer, 0), "none_correct"
        assert near(answer, 0.7), mistake(expected=0.7, actual=answer)
    assert not any(training for training, _ in calls), "no_eval"
    assert not any(recording for _, recording in calls), "no_no_grad"
    assert network.training, "mode_not_restored"
    check_accuracy(loader, network.train(False))
    assert not network.training, "mode_not_restored"


def check_compare(
    lesson, model, check_accuracy, train_loader, test_loader, train_accuracy, test_accuracy
):
    if lesson.passed("accuracy"):  # one image may fall the other way on another device
        measure, tolerance = true_accuracy, 0.006
    else:
        measure, tolerance = check_accuracy, 0.02 * max(1, float(train_accuracy))
    train, test = (
        float(measure(loader, copy.deepcopy(model))) for loader in (train_loader, test_loader)
    )
    assert float(train_accuracy) <= 1 or train > 1, "percent"
    exact = near(train_accuracy, train) and near(test_accuracy, test)
    assert exact or not near(test_accuracy, train, 1e-7), "wrong_loader"
    assert exact or not near(train_accuracy, test, 1e-7), "wrong_loader"
    for answer, right in (train_accuracy, train), (test_accuracy, test):
        assert near(answer, right, tolerance), mistake("other_model", expected=right, actual=answer)


def check_interpret(lesson, train_accuracy, test_accuracy, wrong_per_thousand):
    accuracies = [number(train_accuracy), number(test_accuracy)]
    seen, unseen = (share / 100 if share > 1 else share for share in accuracies)
    answer, right, hopeful = number(wrong_per_thousand), 1000 * (1 - unseen), 1000 * (1 - seen)
    if not near(answer, right, 1):
        assert not near(answer, hopeful, 1), "estimated_from_training"
        assert answer < 500 or right > 500, "counts_correct"
        assert not near(answer, right / 1000) and not near(answer, right / 10, 0.1), (
            "not_per_thousand"
        )
    # A number that was read off the screen may come from a run on another machine.
    tolerance = 5 if "accuracy" in lesson.code("interpret") else 20
    assert near(answer, right, tolerance), mistake(actual=answer)
