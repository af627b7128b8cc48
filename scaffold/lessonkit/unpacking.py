"""Imports modules from text, so that a lesson needs no file beside it."""

import linecache
import sys
from collections.abc import Mapping, Sequence
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType


class TextImporter(MetaPathFinder, Loader):
    def __init__(self, sources: Mapping[str, str]) -> None:
        self.sources = sources

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name not in self.sources:
            return None
        is_package = any(other.startswith(f"{name}.") for other in self.sources)
        return ModuleSpec(name, self, is_package=is_package)

    def exec_module(self, module: ModuleType) -> None:
        source = self.sources[module.__name__]
        file = f"<checks> {module.__name__}"  # the watcher knows by this that it is no student's
        linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
        # Checks are made of `assert`, which `python -O` would otherwise leave out.
        exec(compile(source, file, "exec", optimize=0), vars(module))


def install(sources: Mapping[str, str]) -> None:
    """Make each text importable under its name.

    Modules that came from these very texts stay loaded. Another lesson's are replaced.
    """
    loaders = [sys.modules[name].__loader__ for name in sources if name in sys.modules]
    if loaders and all(getattr(loader, "sources", None) == sources for loader in loaders):
        return
    for name in sources:
        sys.modules.pop(name, None)
    sys.meta_path.insert(0, TextImporter(sources))
