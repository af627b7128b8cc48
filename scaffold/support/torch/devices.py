"""Picks the device and gets the most out of it. Nothing here changes what the model is."""

import importlib
import os
import random
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from typing import Any

import numpy as np
import torch
from torch import Tensor, distributed, nn

from ..core.errors import InputError
from ..settings import Config

# torchrun starts several copies of train.py. Each takes a share of every batch; rank 0 writes.
RANK = int(os.getenv("RANK", "0"))
PROCESSES = int(os.getenv("WORLD_SIZE", "1"))
# The work of one step is about the number of weights times the rows in a batch.
SMALL_STEP = 5e6
LARGE_STEP = 2e7


def pick_device(name: str = "auto") -> torch.device:
    device = torch.device("cpu")
    if torch.cuda.is_available():
        device = torch.device("cuda")
    elif torch.backends.mps.is_available():
        device = torch.device("mps")
    if name not in ("auto", "cpu", device.type):
        raise InputError(f"PyTorch finds no {name} device on this machine. Try --device auto.")
    if device.type == "mps" and PROCESSES > 1:  # processes cannot exchange tensors there
        if name == "mps":
            raise InputError("torchrun cannot use Apple's GPU. Run python train.py instead.")
        return torch.device("cpu")
    return device if name == "auto" else torch.device(name)


def point_out_unused_gpu() -> None:
    """On Windows, a plain `pip install torch` gives a build without CUDA."""
    if not torch.backends.cuda.is_built() and shutil.which("nvidia-smi"):
        print(
            "This build of PyTorch cannot use your NVIDIA GPU; "
            "https://pytorch.org/get-started/locally/ has one that can.",
            file=sys.stderr,
        )


@contextmanager
def process_group(device: torch.device) -> Iterator[None]:
    """Under torchrun, connect the processes for the time being. Only the first one prints."""
    if PROCESSES == 1:
        yield
        return
    if device.type == "cuda":
        wanted, gpus = int(os.environ["LOCAL_WORLD_SIZE"]), torch.cuda.device_count()
        if wanted > gpus:
            raise InputError(
                f"{wanted} processes need a GPU each, and this machine has {gpus}: "
                f"use --nproc-per-node {gpus}, or add --device cpu."
            )
        torch.cuda.set_device(int(os.environ["LOCAL_RANK"]))
    # An optimizer imports this module. Imported after the group is made, it would hold on to the
    # group for good, and a group that is still running at exit can crash the process.
    importlib.import_module("torch.distributed.nn")
    distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
    try:
        if RANK == 0:
            yield
        else:
            with open(os.devnull, "w", encoding="utf-8") as nowhere, redirect_stdout(nowhere):
                yield
        distributed.barrier()  # no process leaves while another may still be talking to it
    finally:
        distributed.destroy_process_group()


def gather(value: Any) -> list[Any]:
    """Every process's value, in the order of their ranks."""
    values = [value] * PROCESSES
    if PROCESSES > 1:
        distributed.all_gather_object(values, value)
    return values


def seed_everything(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed % 2**32)
    torch.manual_seed(seed)
    torch.backends.cudnn.deterministic = True  # otherwise convolutions differ from run to run


class Bfloat16(nn.Module):
    """Runs the forward pass, and nothing else, with numbers of half the size."""

    def __init__(self, model: nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, x: Tensor) -> Tensor:
        with torch.autocast(x.device.type, torch.bfloat16):
            return self.model(x).float()


def speed_up(model: nn.Module, config: Config) -> nn.Module:
    """A stand-in for the model while it trains; the two share their weights."""
    device = next(model.parameters()).device
    work = sum(weights.numel() for weights in model.parameters()) * config.batch_size
    torch.set_flush_denormal(True)  # a CPU crawls on the tiny numbers that Adam collects
    if work < SMALL_STEP:
        torch.set_num_threads(1)  # sharing out a small step costs more than it saves

    gains = work > LARGE_STEP and device.type == "cpu" and cpu_has_bfloat16()
    if config.precision == "bf16" or (config.precision == "auto" and gains):
        model = Bfloat16(model)
    if PROCESSES > 1:
        if device.type == "cuda":
            model = nn.SyncBatchNorm.convert_sync_batchnorm(model)
        model = nn.parallel.DistributedDataParallel(model)
    if config.compile:
        return torch.compile(model)  # type: ignore[return-value]
    return model


def cpu_has_bfloat16() -> bool:
    if not hasattr(torch.cpu, "get_capabilities"):  # older versions of PyTorch cannot tell
        return False
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))
