"""Replayed training ends with the weights of ordinary training, whatever a user has edited.

These tests use a real CUDA device where there is one, and otherwise the pretend one.
"""

import io
import random
import warnings
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stdout
from unittest.mock import patch

import numpy as np
import pytest
import torch
from forked import CONTEXT
from gpu_support import needs_pretend_gpu
from step_edits import EDITS, REASONS, Job
from torch import nn
from torch.utils.data import DataLoader, TensorDataset

from scaffold.support.torch import Replay
from scaffold.support.torch.replay import WATCHED_STEPS, explain

pytestmark = [] if torch.cuda.is_available() else needs_pretend_gpu
FULL_BATCHES, EPOCHS = 11, 2


def find_cuda():
    if not torch.cuda.is_available():
        import pretend_gpu

        pretend_gpu.install("cuda")


@pytest.fixture(scope="module")
def on_cuda():
    """Calls a function in a process that has a CUDA device."""
    with ProcessPoolExecutor(1, CONTEXT, initializer=find_cuda) as pool:
        yield lambda *call: pool.submit(*call).result()


def train(edit, replay, epochs=range(EPOCHS), checkpoint=None):
    torch.backends.cudnn.deterministic = True
    torch.manual_seed(0)
    count = 8 * FULL_BATCHES + 5
    rows = TensorDataset(torch.randn(count, 1, 8, 8), torch.randint(10, (count,)))
    job = Job()
    EDITS[edit](job)
    loader = DataLoader(rows, 8, shuffle=True, pin_memory=bool(torch.version.cuda), **job.loading)
    parts = [job.model, job.optimizer, job.scheduler]
    if checkpoint:
        for part, state in zip(parts, torch.load(checkpoint, map_location="cpu"), strict=True):
            part.load_state_dict(state)
    losses = []
    for epoch in epochs:
        for seed in (torch.manual_seed, random.seed, np.random.seed):
            seed(epoch)
        job.before_epoch(epoch)
        step = Replay(job.make_step(), job.model, job.optimizer, enabled=replay)
        for number, (data, targets) in enumerate(loader, 1):
            losses.append(step(data.cuda(), targets.cuda()))
            job.after_batch(number)
        job.scheduler.step()
    saved = io.BytesIO()
    torch.save([part.state_dict() for part in parts], saved)
    saved.seek(0)
    return job.model.state_dict(), [*losses, *job.kept], saved


def compare_with_ordinary_training(edit):
    """Returns what the replayed training printed, and how many of its steps were replays."""
    explain.cache_clear()
    graph = torch.cuda.CUDAGraph
    with (
        redirect_stdout(io.StringIO()) as said,
        patch.object(graph, "replay", autospec=True, side_effect=graph.replay) as replay,
    ):
        weights, figures, _ = train(edit, replay=True)
    assert all(tensor.is_cuda for tensor in weights.values())
    torch.testing.assert_close((weights, figures), train(edit, replay=False)[:2], rtol=0, atol=0)
    return said.getvalue(), replay.call_count


@pytest.mark.parametrize("edit", [edit for edit in EDITS if edit not in REASONS])
def test_a_safe_step_is_replayed_and_gives_the_same_weights(on_cuda, edit):
    said, replays = on_cuda(compare_with_ordinary_training, edit)
    assert (said, replays) == ("", EPOCHS * (FULL_BATCHES - WATCHED_STEPS))


@pytest.mark.parametrize("edit", REASONS)
def test_any_other_step_gives_the_same_weights_and_says_why(on_cuda, edit):
    said, _ = on_cuda(compare_with_ordinary_training, edit)
    line, *others = said.splitlines()  # a later epoch may meet another obstacle
    assert line not in others
    assert line.startswith("The GPU does not replay") and REASONS[edit] in line


def compare_with_a_resumed_run():
    checkpoint = train("batch_norm", replay=True, epochs=range(1))[2]
    resumed = train("batch_norm", replay=True, epochs=range(1, EPOCHS), checkpoint=checkpoint)[0]
    torch.testing.assert_close(resumed, train("batch_norm", replay=True)[0], rtol=0, atol=0)


def test_a_resumed_run_ends_with_the_same_weights(on_cuda):
    on_cuda(compare_with_a_resumed_run)


def take_steps(sizes, target_shape=(10,)):
    """Returns what was printed and warned of, and whether the step was recorded."""
    explain.cache_clear()
    job = Job()
    job.criterion = nn.MSELoss()
    step = Replay(job.make_step(), job.model, job.optimizer)
    with redirect_stdout(io.StringIO()) as said, warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("default")
        for size in sizes:
            step(torch.ones(size, 64).cuda(), torch.ones(size, *target_shape).cuda())
    return said.getvalue(), [str(warning.message) for warning in caught], step.graph is not None


def test_a_warning_in_a_watched_step_is_shown_once(on_cuda):
    _, [warning], _ = on_cuda(take_steps, [4] * WATCHED_STEPS, (1,))
    assert "broadcasting" in warning


def test_only_a_batch_like_the_watched_ones_is_recorded(on_cuda):
    assert on_cuda(take_steps, [4, 4, 4, 4, 2]) == ("", [], True)
    assert on_cuda(take_steps, [4, 4, 4, 2]) == ("", [], False)
    said, _, recorded = on_cuda(take_steps, [4, 4, 2, 4, 4])
    assert "batches differ in shape" in said and not recorded
