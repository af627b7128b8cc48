"""Replayed training ends with the weights of ordinary training, whatever a user has edited."""

import io
import random

import numpy as np
import pytest
import torch
from torch import nn, optim
from torch.utils.data import DataLoader, TensorDataset

from scaffold.support.torch import Replay

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA device")

OPTIMIZERS = {
    "plain adam": lambda weights: optim.Adam(weights, lr=0.01),
    "fused adamw": lambda weights: optim.AdamW(weights, lr=0.01, fused=True),
    "sgd": lambda weights: optim.SGD(weights, lr=0.1, momentum=0.9),
    "rmsprop": lambda weights: optim.RMSprop(weights, lr=0.001),
}
REPLAYED = ["none", "fused adamw", "sgd", "clip", "bf16", "freeze", "workers", "gpu noise", "lstm"]
REPLAYED += ["transformer", "clear first"]
NOT_REPLAYED = ["plain adam", "rmsprop", "one cycle", "late drop", "mixup", "rare flip", "item"]
NOT_REPLAYED += ["accumulate", "collect", "running total", "mask"]


class LastOutput(nn.Module):
    def __init__(self):
        super().__init__()
        self.lstm = nn.LSTM(8, 144, batch_first=True)

    def forward(self, x):
        return self.lstm(x[:, 0])[0][:, -1]


def train(edit, replay, epochs=range(3), checkpoint=None):
    torch.backends.cudnn.deterministic = True
    torch.manual_seed(0)
    rows = TensorDataset(torch.randn(1000, 1, 8, 8), torch.randint(10, (1000,)))
    loader = DataLoader(
        rows, 32, shuffle=True, num_workers=2 * (edit == "workers"), pin_memory=True
    )
    body = [nn.Conv2d(1, 4, 3), nn.BatchNorm2d(4), nn.ReLU(), nn.Flatten()]
    if edit == "lstm":
        body = [LastOutput()]
    if edit == "transformer":
        layer = nn.TransformerEncoderLayer(18, 2, 32, batch_first=True)
        body = [nn.Flatten(1, 2), nn.Linear(8, 18), layer, nn.Flatten()]
    model = nn.Sequential(*body, nn.Dropout(0.2), nn.Linear(144, 10)).cuda()
    default = lambda weights: optim.Adam(weights, lr=0.01, fused=True)  # noqa: E731
    optimizer = OPTIMIZERS.get(edit, default)(model.parameters())
    scheduler = optim.lr_scheduler.CosineAnnealingLR(optimizer, 3)
    if edit == "one cycle":
        scheduler = optim.lr_scheduler.OneCycleLR(optimizer, 0.01, 100)
    if edit == "late drop":
        scheduler = optim.lr_scheduler.StepLR(optimizer, 20, 0.5)
    parts = [model, optimizer, scheduler]
    if checkpoint:
        for part, state in zip(parts, torch.load(checkpoint, map_location="cpu"), strict=True):
            part.load_state_dict(state)
    criterion, own_random = nn.CrossEntropyLoss(), np.random.default_rng(0)
    count, kept, total, losses = 0, [], torch.zeros((), device="cuda"), []

    def train_step(data, targets):
        nonlocal count, total
        if edit == "mixup":
            data = data.lerp(data.flip(0), float(own_random.beta(0.4, 0.4)))
        if edit == "rare flip" and random.random() < 0.05:
            data = data.flip(3)
        if edit == "gpu noise":
            data = data + 0.1 * torch.randn_like(data)
        if edit == "mask":
            data, targets = data[targets > 0], targets[targets > 0]
        with torch.autocast("cuda", torch.bfloat16, enabled=edit == "bf16"):
            scores = model(data)
        loss = criterion(scores.float(), targets)
        if edit == "clear first":
            optimizer.zero_grad()
        loss.backward()
        if edit == "clip":
            nn.utils.clip_grad_norm_(model.parameters(), 0.5)
        if edit == "item" and loss.item() > 2.5:
            optimizer.zero_grad()
        if edit == "collect":
            kept.append(loss.detach())
        if edit == "running total":
            total = total + loss.detach()
        if edit == "accumulate":
            count += 1
        if count % 8 == 0:
            optimizer.step()
            if edit != "clear first":
                optimizer.zero_grad()
        return loss.detach()

    for epoch in epochs:
        torch.manual_seed(epoch)
        random.seed(epoch)
        if edit == "freeze" and epoch == 1:
            model[0].requires_grad_(False)
        step = Replay(train_step, model, optimizer) if replay else train_step
        for data, targets in loader:
            losses.append(step(data.cuda(), targets.cuda()))
            if edit in ("one cycle", "late drop"):
                scheduler.step()
        if edit not in ("one cycle", "late drop"):
            scheduler.step()
    saved = io.BytesIO()
    torch.save([part.state_dict() for part in parts], saved)
    saved.seek(0)
    return model.state_dict(), [*losses, *kept, total], step, saved


@pytest.mark.parametrize("edit", REPLAYED + NOT_REPLAYED)
def test_a_replay_changes_nothing(edit):
    weights, figures, step, _ = train(edit, replay=True)
    expected_weights, expected_figures, _, _ = train(edit, replay=False)
    torch.testing.assert_close(weights, expected_weights, rtol=0, atol=0)
    torch.testing.assert_close(figures, expected_figures, rtol=0, atol=0)
    assert (step.graph is not None and not step.obstacle) == (edit in REPLAYED), step.obstacle


def test_a_resumed_run_ends_with_the_same_weights():
    checkpoint = train("none", replay=True, epochs=range(1))[3]
    resumed = train("none", replay=True, epochs=range(1, 3), checkpoint=checkpoint)[0]
    torch.testing.assert_close(resumed, train("none", replay=True)[0], rtol=0, atol=0)
