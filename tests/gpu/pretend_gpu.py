"""A pretend GPU: the CPU's arithmetic under the rules of CUDA or MPS. docs/gpu.md has its limits.

`install` patches PyTorch, private parts included, for the rest of the process. So call it only in
a process of its own.
"""

import functools
import warnings

import torch
import torch._dynamo  # it lists PyTorch's functions when it is imported, so before they are wrapped
from pretend_rules import CPU, GPU, Graph, Rules, capture, mark, place, state, wait, without_rules
from torch import Tensor
from torch._C import TensorBase
from torch.utils._device import _device_constructors

LIKE = ("zeros_like", "ones_like", "empty_like", "full_like", "rand_like", "randn_like")


def install(kind):
    state.device = torch.device(kind, 0)
    patch_factories()
    patch_tensors(kind)
    patch_files(kind)
    patch_training()
    if kind == "cuda":
        patch_cuda()
    else:
        torch.backends.mps.is_available = lambda: True
    torch.manual_seed(0)
    Rules().__enter__()


def is_gpu(device):
    if device is None:
        return False
    return isinstance(device, int) or torch.device(device).type == state.device.type


def patch_factories():
    for make in list(_device_constructors()):
        if getattr(torch, make.__name__, None) is make:
            setattr(torch, make.__name__, marking(make))
    for name in LIKE:
        setattr(torch, name, moving_afterwards(getattr(torch, name)))


def marking(make):
    converts = make.__name__ in ("tensor", "as_tensor", "asarray")

    @functools.wraps(make)
    def factory(*args, **kwargs):
        device = kwargs.get("device")
        if device is not None and torch.device(device).type == "meta":
            return make(*args, **kwargs)
        if converts and args and isinstance(args[0], Tensor):
            return moving_afterwards(make)(*args, **kwargs)
        where = GPU if is_gpu(device) else CPU
        if where == GPU:
            kwargs["device"] = "cpu"
            if converts:
                wait()
        outer, state.making = state.making, where
        try:
            result = make(*args, **kwargs)
        finally:
            state.making = outer
        return mark(result, where) if isinstance(result, Tensor) else result

    return factory


def moving_afterwards(make):
    @functools.wraps(make)
    def factory(*args, device=None, **kwargs):
        result = make(*args, **kwargs)
        return result if device is None else result.to(device)

    return factory


class Move(torch.autograd.Function):
    """Copies a tensor to the other device, and its gradient back."""

    @staticmethod
    def forward(context, tensor, where, options):
        context.way_back = place(tensor), {"dtype": tensor.dtype}
        state.moving = True
        try:
            return mark(TensorBase.to(tensor, copy=True, **options), where)
        finally:
            state.moving = False

    @staticmethod
    def backward(context, gradient):
        return Move.apply(gradient, *context.way_back), None, None


def to(tensor, *args, copy=False, **kwargs):
    if args and isinstance(args[0], Tensor):
        args = (args[0].device, args[0].dtype, *args[1:])
    device, dtype, non_blocking, layout = torch._C._nn._parse_to(*args, **kwargs)
    if tensor.is_meta or (device is not None and device.type == "meta"):
        return TensorBase.to(tensor, *args, **kwargs)
    options = {"dtype": dtype or tensor.dtype, "memory_format": layout or torch.preserve_format}
    if device is None or is_gpu(device) == (place(tensor) == GPU):
        return TensorBase.to(tensor, copy=copy, **options)
    if not non_blocking:
        wait()
    return Move.apply(tensor, GPU if is_gpu(device) else CPU, options)


def numpy(tensor, *, force=False):
    if place(tensor) == GPU and not force:
        raise TypeError(f"can't convert {state.device} tensor to numpy. Use Tensor.cpu() first.")
    return TensorBase.numpy(tensor, force=force)


def tolist(tensor):
    if place(tensor) == GPU:
        wait()
    with without_rules():
        return TensorBase.tolist(tensor)


def device_of(tensor):
    return state.device if place(tensor) == GPU else TensorBase.device.__get__(tensor)


def patch_tensors(kind):
    real_deepcopy = Tensor.__deepcopy__

    def deepcopy(tensor, memo):
        with without_rules():
            return mark(real_deepcopy(tensor, memo), place(tensor))

    Tensor.to, Tensor.numpy, Tensor.tolist, Tensor.__deepcopy__ = to, numpy, tolist, deepcopy
    Tensor.cpu = lambda tensor, **_: to(tensor, "cpu")
    Tensor.pin_memory = lambda tensor, *_: tensor
    Tensor.device = property(device_of)
    Tensor.is_cpu = property(lambda tensor: tensor.device.type == "cpu")
    setattr(Tensor, f"is_{kind}", property(lambda tensor: place(tensor) == GPU))


def patch_files(kind):
    """A saved tensor names its device, such as cuda:0, and is loaded onto it again."""

    def tag(memory):
        return str(state.device) if getattr(memory, "place", CPU) == GPU else None

    def restore(memory, location):
        if not location.startswith(kind):
            return None
        memory.place = GPU
        return memory

    torch.serialization.register_package(1, tag, restore)


def patch_training():
    real_group = torch._C._group_tensors_by_device_and_dtype
    real_seed, real_autocast = torch.manual_seed, torch.autocast.__init__

    def group(*args):
        """An optimizer learns from this which device its weights are on."""
        groups = real_group(*args).items()
        return {(found[0][0][0].device, dtype): found for (_, dtype), found in groups}

    def manual_seed(seed):
        with without_rules():
            state.random = torch.Generator().manual_seed(int(seed) ^ 1).get_state()
        return real_seed(seed)

    def autocast(self, device_type, *args, **kwargs):
        real_autocast(self, "cpu", *args, **kwargs)

    torch._C._group_tensors_by_device_and_dtype = group
    torch.manual_seed, torch.autocast.__init__ = manual_seed, autocast
    torch.backends.mkldnn.enabled = False  # its LSTM keeps state that a replay cannot see


def set_sync_debug_mode(mode):
    state.warns_of_waits = mode == "warn"
    if state.warns_of_waits:  # as the real one does
        warnings.warn("Synchronization debug mode is a prototype feature", stacklevel=2)


def patch_cuda():
    cuda = torch.cuda
    Tensor.cuda = lambda tensor, *_, **__: to(tensor, "cuda")
    torch.backends.cudnn.is_acceptable = lambda _: False
    cuda.is_available = cuda.is_initialized = torch.backends.cuda.is_built = lambda: True
    cuda.manual_seed_all = cuda.synchronize = cuda.empty_cache = lambda *_: None
    cuda.device_count = lambda: 1
    cuda.current_device = lambda: 0
    cuda.mem_get_info = lambda *_: (2**34, 2**34)
    cuda.get_device_capability = lambda *_, **__: (8, 0)
    cuda.CUDAGraph, cuda.graph = Graph, capture
    cuda.is_current_stream_capturing = lambda: state.graph is not None
    cuda.set_sync_debug_mode = set_sync_debug_mode
