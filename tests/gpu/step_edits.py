"""Edits of a training step and of the loop around it. Each function changes a Job.

`replayed` marks an edit that must still be replayed, and `refused` one that must not be, with a
part of the reason that the user gets.
"""

import collections
import functools
import itertools
import math
import os
import random
import time
from types import SimpleNamespace

import numpy as np
import torch
import users_helpers
from torch import nn, optim

from scaffold.support.settings import Config

EDITS, REASONS = {}, {}
LATE = 8  # a batch that comes well after the recording
POSIX = os.name == "posix"
noise_level = 0.0


class Job:
    """The step calls `vary`, `model`, `criterion` and `update`. The loop calls the others."""

    def __init__(self):
        self.use(nn.Flatten(), nn.Linear(64, 16), nn.ReLU())
        self.criterion = nn.CrossEntropyLoss()
        self.vary = lambda data: data
        self.update = update
        self.step = None  # to replace the whole of it
        self.before_epoch = lambda epoch: None
        self.after_batch = lambda number: None
        self.kept = []  # tensors that must also be the same with and without replay
        self.loading = {}  # options of the DataLoader

    def use(self, *body, features=16):
        self.model = nn.Sequential(*body, nn.Dropout(0.2), nn.Linear(features, 10)).cuda()
        self.optimize(optim.Adam, fused=True)

    def optimize(self, kind, **options):
        self.optimizer = kind(self.model.parameters(), lr=0.01, **options)
        self.scheduler = optim.lr_scheduler.CosineAnnealingLR(self.optimizer, 3)

    def late(self, action):
        self.after_batch = lambda number: action() if number == LATE else None

    def make_step(self):
        vary, model, criterion = self.vary, self.model, self.criterion
        update, optimizer = self.update, self.optimizer

        def train_step(data, targets):
            loss = criterion(model(vary(data)).float(), targets)
            update(loss, optimizer)
            return loss.detach()

        return self.step or train_step


def update(loss, optimizer):
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()


def replayed(edit):
    EDITS[edit.__name__] = edit
    return edit


def refused(reason):
    def register(edit):
        REASONS[edit.__name__] = reason
        return replayed(edit)

    return register


# Edits that are replayed


@replayed
def none(job):
    pass


@replayed
def batch_norm(job):
    job.use(nn.Conv2d(1, 4, 3), nn.BatchNorm2d(4), nn.ReLU(), nn.Flatten(), features=144)


@replayed
def fused_adamw(job):
    job.optimize(optim.AdamW, fused=True)


@replayed
def sgd(job):
    job.optimize(optim.SGD, momentum=0.9)


@replayed
def clip_by_a_setting(job):
    model, config = job.model, Config({"train": {"clip": 0.5}}, [])

    def clipped(loss, optimizer):
        loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), config.clip)
        optimizer.step()
        optimizer.zero_grad()

    job.update = clipped


class Bfloat16(nn.Linear):
    def forward(self, x):
        with torch.autocast("cuda", torch.bfloat16):
            return super().forward(x).float()


@replayed
def bf16(job):
    job.use(nn.Flatten(), Bfloat16(64, 16))


@replayed
def freeze_between_epochs(job):
    job.before_epoch = lambda epoch: job.model[1].requires_grad_(epoch == 0)


@replayed
def workers(job):
    job.loading = {"num_workers": 2, "multiprocessing_context": "fork" if POSIX else "spawn"}


@replayed
def gpu_noise(job):
    job.vary = lambda data: data + math.sqrt(0.01) * torch.randn_like(data)


class LastOutput(nn.Module):
    def __init__(self):
        super().__init__()
        self.lstm = nn.LSTM(32, 16, batch_first=True)

    def forward(self, x):
        return self.lstm(x.view(-1, 2, 32))[0][:, -1]


@replayed
def lstm(job):
    job.use(LastOutput())


@replayed
def transformer(job):
    layer = nn.TransformerEncoderLayer(8, 2, 8, batch_first=True)
    job.use(nn.Flatten(1, 2), layer, nn.Flatten(), features=64)


@replayed
def pure_helper_in_another_file(job):
    job.vary = lambda data: users_helpers.scaled(data)


@replayed
def pure_hooks(job):
    job.model[1].register_forward_hook(lambda layer, given, output: 2 * output)
    job.model[1].weight.register_hook(functools.partial(torch.clamp, min=-0.01, max=0.01))


@replayed
def total_on_the_gpu(job):
    total = torch.zeros((), device="cuda")
    job.kept.append(total)
    job.update = lambda loss, optimizer: (update(loss, optimizer), total.add_(loss.detach()))


# Optimizers and schedulers


@refused("fused=True")
def plain_adam(job):
    job.optimize(optim.Adam)


@refused("fused=True")
def rmsprop(job):
    job.optimize(optim.RMSprop)


@refused("optimizer > param_groups` changes")
def one_cycle(job):
    scheduler = optim.lr_scheduler.OneCycleLR(job.optimizer, 0.01, 100)
    job.after_batch = lambda number: scheduler.step()


@refused("optimizer > param_groups` changes")
def late_drop_of_the_rate(job):
    job.late(lambda: job.optimizer.param_groups[0].update(lr=0.0001))


@refused("scheduler` changes")
def scheduler_in_the_step(job):
    scheduler = optim.lr_scheduler.StepLR(job.optimizer, LATE, 0.1)
    job.update = lambda loss, optimizer: (update(loss, optimizer), scheduler.step())


# Gradient accumulation


def accumulate(job, count):
    def sometimes(loss, optimizer):
        loss.backward()
        if count() % 5 == 0:
            optimizer.step()
            optimizer.zero_grad()

    job.update = sometimes


@refused("calls` changes")
def accumulate_with_nonlocal(job):
    calls = 0

    def count():
        nonlocal calls
        calls += 1
        return calls

    accumulate(job, count)


@refused("calls` changes")
def accumulate_with_a_list(job):
    calls = [0]

    def count():
        calls[0] += 1
        return calls[0]

    accumulate(job, count)


@refused("ticks`, which is not known")
def accumulate_with_itertools(job):
    ticks = itertools.count(1)
    accumulate(job, lambda: next(ticks))


@refused("calls`, which is not known")
def accumulate_with_a_cpu_tensor(job):
    calls = torch.tensor(0)
    accumulate(job, lambda: calls.add_(1))


@refused("waits for the GPU")
def accumulate_with_a_gpu_tensor(job):
    calls = torch.tensor(0, device="cuda")
    accumulate(job, lambda: calls.add_(1))


@refused("count` changes")
def accumulate_with_a_default_argument(job):
    def count(calls=[]):  # noqa: B006
        calls.append(None)
        return len(calls)

    accumulate(job, count)


@refused("count` changes")
def accumulate_with_an_attribute_of_a_function(job):
    def count():
        count.calls += 1
        return count.calls

    count.calls = 0
    accumulate(job, count)


@refused("calls` changes")
def accumulate_in_another_file(job):
    users_helpers.calls = 0
    accumulate(job, lambda: users_helpers.count())


def accumulate_in(job, counts):
    def count():
        counts["calls"] += 1
        return counts["calls"]

    accumulate(job, count)


@refused("counts` changes")
def accumulate_with_a_dict(job):
    accumulate_in(job, {"calls": 0})


@refused("not known to be safe")
def accumulate_with_a_counter(job):
    accumulate_in(job, collections.Counter())


@refused("not known to be safe")
def accumulate_with_a_subclass_of_dict(job):
    class Counts(dict):
        pass

    accumulate_in(job, Counts(calls=0))


@refused("changes within an epoch")
def accumulate_in_the_loop(job):
    def sometimes(number):
        if number % 5 == 0:
            job.optimizer.step()
            job.optimizer.zero_grad()

    job.update = lambda loss, optimizer: loss.backward()
    job.after_batch = sometimes


@refused("`a gradient` changes")
def gradient_replaced_in_the_loop(job):
    job.optimize(optim.SGD)
    job.optimizer.step()  # its first step leaves a note for the scheduler, which is a change too

    def clip_and_step(number):
        for weights in job.model.parameters():
            weights.grad = weights.grad.clamp(-0.01, 0.01)
        job.optimizer.step()

    job.update = lambda loss, optimizer: (optimizer.zero_grad(), loss.backward())
    job.after_batch = clip_and_step


# Random numbers and clocks


@refused("rng`, which is not known")
def own_generator(job):
    rng = np.random.default_rng(0)
    job.vary = lambda data: data.flip(3) if rng.random() < 0.2 else data


@refused("rng")
def own_python_generator(job):
    rng = random.Random(0)
    job.vary = lambda data: data.flip(3) if rng.random() < 0.2 else data


@refused("rng`, which is not known")
def own_torch_generator(job):
    rng = torch.Generator().manual_seed(0)
    job.vary = lambda data: data.flip(3) if torch.rand(1, generator=rng) < 0.2 else data


@refused("random > random`")
def python_random(job):
    job.vary = lambda data: data.flip(3) if random.random() < 0.2 else data


@refused("np > random > beta`")
def mixup(job):
    job.vary = lambda data: data.lerp(data.flip(0), np.random.beta(0.4, 0.4))


@refused("random numbers on the CPU")
def torch_random_on_the_cpu(job):
    job.vary = lambda data: data.flip(3) if torch.rand(1) < 0.2 else data


@refused("import random`")
def import_in_the_step(job):
    def vary(data):
        import random as chance

        return data.flip(3) if chance.random() < 0.2 else data

    job.vary = vary


@refused("source > random`")
def module_in_an_attribute(job):
    holder = SimpleNamespace(source=random)
    job.vary = lambda data: data.flip(3) if holder.source.random() < 0.2 else data


@refused("random > random`")
def random_in_a_comprehension(job):
    job.vary = lambda data: data * max([1 + (random.random() < 0.1) for _ in range(2)])


@refused("random > random`")
def random_in_a_constructor(job):
    class Coin:
        def __init__(self):
            self.heads = random.random() < 0.2

    job.vary = lambda data: data.flip(3) if Coin().heads else data


@refused("torch > manual_seed")
def seed_in_the_step(job):
    job.vary = lambda data: (torch.manual_seed(0), data)[1]


@refused("time > time`")
def clock(job):
    deadline = time.time() + 1e6
    job.vary = lambda data: data if time.time() < deadline else data.flip(3)


# State in layers, losses and hooks


@refused("`criterion` changes")
def counter_in_the_criterion(job):
    class WarmingLoss(nn.CrossEntropyLoss):
        calls = 0

        def forward(self, scores, targets):
            self.calls += 1
            return super().forward(scores, targets) + (self.calls > LATE) * scores.square().mean()

    job.criterion = WarmingLoss()


@refused("changes within an epoch")
def class_variable(job):
    class Warming(nn.Module):
        calls = 0

        def forward(self, x):
            Warming.calls += 1
            return x if Warming.calls < LATE else 2 * x

    job.model.append(Warming())


def late_doubling():
    state = SimpleNamespace(calls=0)

    def double(tensor):
        state.calls += 1
        return tensor if state.calls < LATE else 2 * tensor

    return double


@refused("state` changes")
def hook_on_a_layer(job):
    double = late_doubling()
    job.model[1].register_forward_hook(lambda layer, given, output: double(output))


@refused("state` changes")
def hook_on_a_tensor(job):
    job.model[1].weight.register_hook(late_doubling())


@refused("state` changes")
def hook_on_a_finished_gradient(job):
    double = late_doubling()

    def hook(weights):
        weights.grad.copy_(double(weights.grad))

    job.model[1].weight.register_post_accumulate_grad_hook(hook)


@refused("a global hook")
def hook_on_all_layers(job):
    double, handles = late_doubling(), []
    register = nn.modules.module.register_module_forward_hook
    job.before_epoch = lambda epoch: handles.append(register(lambda *given: double(given[2])))
    job.late(lambda: handles.pop().remove())


@refused("kept` changes")
def collect(job):
    kept = job.kept
    job.update = lambda loss, optimizer: (update(loss, optimizer), kept.append(loss.detach()))


@refused("totals` changes")
def running_total(job):
    totals = job.kept
    totals.append(torch.zeros((), device="cuda"))

    def counted(loss, optimizer):
        update(loss, optimizer)
        totals[0] = totals[0] + loss.detach()

    job.update = counted


@refused("weight` changes")
def weights_replaced_in_the_step(job):
    weights = job.model[1].weight

    def clipped(loss, optimizer):
        update(loss, optimizer)
        weights.data = weights.data.clamp(-0.1, 0.1)

    job.update = clipped


# Changes that the loop makes after the recording


@refused("`model > 3` changes")
def late_dropout(job):
    job.late(lambda: setattr(job.model[3], "p", job.model[3].p + 0.2))


@refused("`model` changes")
def late_eval(job):
    job.before_epoch = lambda epoch: job.model.train()
    job.late(job.model.eval)


@refused("bias` changes")
def late_freeze(job):
    job.before_epoch = lambda epoch: job.model.requires_grad_(True)
    job.late(lambda: job.model[1].bias.requires_grad_(False))


@refused("`model > 1` changes")
def late_hook_on_a_layer(job):
    job.late(lambda: job.model[1].register_forward_hook(lambda layer, given, output: 2 * output))


@refused("weight` changes")
def late_hook_on_a_tensor(job):
    job.late(lambda: job.model[1].weight.register_hook(torch.neg))


@refused("noise_level` changes")
def late_global(job):
    def set_noise(number):
        global noise_level
        noise_level = 0.5 if number >= LATE else 0.0

    set_noise(0)
    job.vary = lambda data: data + noise_level * torch.randn_like(data)
    job.after_batch = set_noise


@refused("scale` changes")
def late_global_of_another_file(job):
    def set_scale(number):
        users_helpers.scale = 3 if number >= LATE else 2

    set_scale(0)
    job.vary = users_helpers.scaled
    job.after_batch = set_scale


@refused("scale`, which is not known")
def late_change_of_an_array(job):
    scale = np.ones(1)
    job.vary = lambda data: data * float(scale[0])
    job.late(lambda: scale.fill(scale[0] + 1))


# Steps that need their values, or give more than a loss


@refused("waits for the GPU")
def item(job):
    job.update = lambda loss, optimizer: update(loss, optimizer) if loss.item() < 2.4 else None


@refused("waits for the GPU")
def mask(job):
    job.vary = lambda data: data - data[data > 0].mean()


@refused("print`")
def printing(job):
    job.vary = lambda data: print(end="") or data


@refused("the gradient of its batch")
def gradient_of_the_batch(job):
    job.vary = lambda data: data.requires_grad_()


@refused("other than loss.detach()")
def two_results(job):
    step = job.make_step()
    job.step = lambda data, targets: (step(data, targets), targets)
