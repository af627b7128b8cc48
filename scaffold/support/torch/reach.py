"""Finds everything that a function can reach, and whether all of it is safe to replay.

Safe are constants, tensors on the GPU, the code of SAFE_LIBRARIES and SAFE_BUILTINS, and the
containers, functions, classes and objects that are made of safe things alone. Anything else, such
as a random generator, a clock, a file or an iterator, may have a state that Python does not show.

So a function that reaches only safe things, and leaves them as they are, does the same at every
call, until something else changes one of them.
"""

import builtins
import dis
import inspect
import weakref
from collections import OrderedDict, defaultdict, deque
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cache, partial
from types import CodeType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from ..settings import Config

CONSTANTS = (type(None), int, float, complex, str, bytes, range, slice, np.number, np.bool_)
TORCH_CONSTANTS = (torch.dtype, torch.device, torch.layout, torch.memory_format)
COLLECTIONS = (list, tuple, set, frozenset, torch.Size)
MAPPINGS = (dict, OrderedDict, defaultdict)
# The attributes in which each kind of wrapper keeps what it wraps.
WRAPPERS: dict[type, tuple[str, ...]] = {
    MethodType: ("__func__", "__self__"),
    classmethod: ("__func__",),
    staticmethod: ("__func__",),
    property: ("fget", "fset", "fdel"),
    partial: ("func", "args", "keywords"),
}
# Their code is taken on trust, but what their objects hold is looked at like anything else.
SAFE_LIBRARIES = (
    "math",
    "torch.amp.autocast_mode",
    "torch.autograd.grad_mode",
    "torch.functional",
    "torch.nn.attention",
    "torch.nn.functional",
    "torch.nn.modules",
    "torch.nn.utils",
    "torch.optim",
    "transformers.activations",
    "transformers.core_model_loading",
    "transformers.models",
    Config.__module__,
)
# The homes of PyTorch's operators, without the other modules below them.
OPERATORS = {
    operator.__module__
    for operator in (torch.add, nn.functional.linear, torch.linalg.norm, torch.special.expit)
}
SAFE_BUILTINS = {
    *(bool, int, float, str, list, tuple, dict, set, slice, range, object, SimpleNamespace),
    *(abs, divmod, max, min, pow, round, sum, all, any, len, sorted),
    *(enumerate, filter, iter, map, next, reversed, zip, hasattr, isinstance, super),
    *(AssertionError, NotImplementedError, RuntimeError, TypeError, ValueError),
}

Path = tuple[str, ...]  # the names that lead to a value


class Unsafe(Exception):
    """Its text names something that is not of a safe kind."""


class Place(NamedTuple):
    """A variable or a container. `read` gives what it holds now, and `ids` what it held."""

    path: Path
    read: Callable[[], Iterable[Any]]
    ids: list[int]


class Reach:
    """A record of all that can be reached from `roots`. Making it may raise Unsafe."""

    def __init__(self, roots: Mapping[str, Any]) -> None:
        self.places: list[Place] = []
        self.empty: list[Collection[Any]] = []  # every layer has a dozen, for its hooks
        self.empty_paths: list[Path] = []
        self.tensors: list[tuple[Path, Tensor, tuple[int, bool, bool]]] = []
        self.kept: list[Any] = []  # while a value lives, no other can get its id
        self.seen: set[int] = set()
        self.classes: set[type] = set()
        self.attribute_names: set[str] = set()
        self.modules: list[tuple[Path, ModuleType, set[str]]] = []
        self.waiting: deque[tuple[Path, Any]] = deque()
        for name, root in roots.items():
            self.waiting.append(((name,), root))
            while self.waiting:
                self.visit(*self.waiting.popleft())
                if not self.waiting:
                    self.look_into_modules()

    def change(self) -> str:
        """The name of something that is no longer as it was, or else an empty string."""
        for path, read, ids in self.places:
            if list(map(id, read())) != ids:
                return name_of(path)
        for path, tensor, facts in self.tensors:
            if facts_of(tensor) != facts:
                return name_of(path)
        if any(self.empty):
            pairs = zip(self.empty_paths, self.empty, strict=True)
            return next(name_of(path) for path, content in pairs if content)
        return ""

    def hold_gradients(self) -> None:
        """From now on, it also counts as a change when a gradient is replaced by another tensor."""
        tensors = [tensor for _, tensor, _ in self.tensors if tensor.requires_grad]
        self.remember(("a gradient",), lambda: [tensor.grad for tensor in tensors])

    def visit(self, path: Path, value: Any) -> None:
        if isinstance(value, CONSTANTS + TORCH_CONSTANTS) or id(value) in self.seen:
            return
        self.seen.add(id(value))
        self.kept.append(value)
        kind = type(value)
        if is_plain_gpu_tensor(value):
            self.kept.append(value.detach())  # so that no other tensor can get its address
            self.tensors.append((path, value, facts_of(value)))
            for mapping in (vars(value), *hooks_of(value)):
                self.follow_values(path, mapping)
        elif kind in COLLECTIONS:
            self.follow_content(path, value)
        elif kind in MAPPINGS:
            self.follow_content(path, value.keys())
            self.follow_values(path, value)
        elif kind in WRAPPERS:
            for name in WRAPPERS[kind]:
                self.visit(path, getattr(value, name))
        elif kind is weakref.ref:
            self.waiting.append((path, value()))
        elif isinstance(value, ModuleType):
            self.modules.append((path, value, set()))
        elif is_trusted(value):
            pass
        elif isinstance(value, FunctionType):
            self.visit_function(path, value)
        elif isinstance(value, type):
            own = [base for base in value.__mro__ if not is_trusted(base)]
            self.waiting.extend((path, vars(base).get("__init__")) for base in own)
            self.visit_class(path, value)
        elif hasattr(value, "__dict__") and not isinstance(value, Tensor):
            self.follow_values(path, vars(value))
            self.visit_class(path, kind)
        elif not in_safe_library(kind):
            raise Unsafe(name_of(path))

    def visit_function(self, path: Path, function: FunctionType) -> None:
        code = function.__code__
        for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            self.follow((*path, name), partial(content_of, cell))
        self.waiting.append((path, function.__defaults__))
        self.waiting.append((path, function.__kwdefaults__))
        self.follow_values(path, vars(function))
        for operation, name in names_in(code):
            if operation == "IMPORT_NAME":
                raise Unsafe(name_of((*path, f"import {name}")))
            if operation.endswith("_GLOBAL"):
                self.follow((*path, name), partial(look_up, function.__globals__, name))
            else:
                self.attribute_names.add(name)

    def visit_class(self, path: Path, kind: type) -> None:
        """Its methods and variables. A class that is written in C has methods of no safe kind."""
        if kind in (object, SimpleNamespace) or in_safe_library(kind) or kind in self.classes:
            return
        self.classes.add(kind)
        self.remember(path, vars(kind).values)
        for name, value in vars(kind).items():
            # Python's own notes on a class, such as __doc__, do nothing, and __init__ has run.
            is_note = name.startswith("__") and not callable(value) and type(value) not in WRAPPERS
            if not is_note and name != "__init__":
                self.waiting.append(((*path, name), value))
        for base in kind.__bases__:
            self.visit_class(path, base)

    def look_into_modules(self) -> None:
        """Of an imported module, only those attributes count that some reachable code names."""
        found = []
        for path, module, done in self.modules:  # the list grows as submodules are visited
            for name in sorted((self.attribute_names & vars(module).keys()) - done, reverse=True):
                done.add(name)
                found.append(((*path, name), partial(look_up, vars(module), name)))
                if isinstance(value := vars(module)[name], ModuleType):
                    self.visit((*path, name), value)
        # The innermost come first, so that np.random.beta is named, and not np.mean for x.mean().
        for path, read in reversed(found):
            self.follow(path, read)

    def follow_values(self, path: Path, mapping: Mapping[Any, Any]) -> None:
        self.remember_content(path, mapping.values())
        for key, value in mapping.items():
            self.waiting.append(((*path, key) if isinstance(key, str) else path, value))

    def follow_content(self, path: Path, content: Collection[Any]) -> None:
        self.remember_content(path, content)
        self.waiting.extend((path, value) for value in content)

    def follow(self, path: Path, read: Callable[[], Iterable[Any]]) -> None:
        self.remember(path, read)
        self.waiting.extend((path, value) for value in read())

    def remember_content(self, path: Path, content: Collection[Any]) -> None:
        if content:
            self.remember(path, partial(iter, content))
        else:
            self.empty.append(content)
            self.empty_paths.append(path)

    def remember(self, path: Path, read: Callable[[], Iterable[Any]]) -> None:
        values = list(read())
        self.kept.append(values)
        self.places.append(Place(path, read, list(map(id, values))))


def is_trusted(value: Any) -> bool:
    """Whether it is a function or a class whose code needs no look."""
    if not (inspect.isfunction(value) or inspect.isbuiltin(value) or inspect.isclass(value)):
        return False
    return in_safe_library(value) or value.__module__ in OPERATORS or value in SAFE_BUILTINS


def in_safe_library(code: Any) -> bool:
    return any(f"{code.__module__}.".startswith(f"{name}.") for name in SAFE_LIBRARIES)


def is_plain_gpu_tensor(value: Any) -> bool:
    if type(value) not in (Tensor, nn.Parameter):
        return False
    return value.is_cuda and value.is_leaf and value.layout == torch.strided


def hooks_of(tensor: Tensor) -> list[Any]:
    """The dicts that hold its hooks. PyTorch shows them only to the handle of a new hook."""
    if not tensor.requires_grad:
        return []
    found = []
    for register in (tensor.register_hook, tensor.register_post_accumulate_grad_hook):
        with register(lambda _: None) as handle:
            found.append(handle.hooks_dict_ref())
    return found


def facts_of(tensor: Tensor) -> tuple[int, bool, bool]:
    """What a recording takes for granted. The numbers in the tensor are free to change."""
    return tensor.data_ptr(), tensor.requires_grad, tensor.grad is None


@cache
def names_in(code: CodeType) -> list[tuple[str, str]]:
    """Each use of a global, an attribute or an import, in the functions inside it too."""
    uses = [
        (use.opname, use.argval) for use in dis.get_instructions(code) if use.opcode in dis.hasname
    ]
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            uses += names_in(constant)
    return list(dict.fromkeys(uses))


def look_up(namespace: Mapping[str, Any], name: str) -> list[Any]:
    return [namespace[name] if name in namespace else getattr(builtins, name, None)]


def content_of(cell: Any) -> list[Any]:
    try:
        return [cell.cell_contents]
    except ValueError:  # the variable has no value yet
        return []


def name_of(path: Path) -> str:
    """Such as `model > forward > random`. Names that only a library knows are left out."""
    names = [name for name in path if name and not name.startswith("_")]
    return " > ".join(names[:5])
