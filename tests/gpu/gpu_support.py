"""Runs scripts on the pretend GPU, and says what it did."""

import json
import os
from pathlib import Path
from typing import NamedTuple

import pytest
import torch
from forked import script

ON_GPU = Path(__file__).with_name("on_gpu.py")
KINDS = ("cuda", "mps")
# By the documentation of torch.use_deterministic_algorithms, these differ from run to run on CUDA.
UNREPEATABLE = {
    "_adaptive_avg_pool2d_backward",
    "_scaled_dot_product_flash_attention_for_cpu_backward",
    "adaptive_max_pool2d_backward",
    "grid_sampler_2d_backward",
    "index_add",
    "reflection_pad2d_backward",
    "replication_pad2d_backward",
    "scatter_add",
    "upsample_bicubic2d_backward",
    "upsample_bilinear2d_backward",
}

CAN_PRETEND = torch.__version__.startswith("2.13.") and not torch.accelerator.current_accelerator()
needs_pretend_gpu = pytest.mark.skipif(
    not CAN_PRETEND and os.getenv("CI") != "true",
    reason="the pretend GPU patches private parts of the CPU build of torch 2.13",
)


class Work(NamedTuple):
    said: str
    replays: int
    operators: set[str]


def on_gpu(kind, folder, *args, **options):
    """Fails unless the script computed something on that device."""
    said, _, rest = script(folder, ON_GPU, kind, *args, **options).partition("Pretend GPU: ")
    line, _, last_words = rest.partition("\n")
    work = json.loads(line)
    assert {"addmm", "mm", "mul"} & set(work["operators"]), said
    return Work(said + last_words, work["replays"], set(work["operators"]))
