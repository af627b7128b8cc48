"""Opens a finished run, with the code that trained it in place of the project's present code."""

import importlib
import json
import pickle
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

from ..about import About
from ..core.errors import InputError
from ..core.notes import notify
from ..settings import Config

ABOUT = "about.json"  # written once the folder has all that predicting needs
FINISHED = "finished.json"  # written last, so a run that has it is whole
PICKLED = ("inputs", "preprocessor")  # the fields of About that have a file of their own
DIFFERS = "predict_differs"  # the warning that predict.py does not answer as the test did
IMPORTING = threading.RLock()

Model = TypeVar("Model")


class SavedRun:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        saved = json.loads((folder / ABOUT).read_bytes())
        names = [name for name in PICKLED if (folder / f"{name}.pkl").is_file()]
        self.about = About(**saved["about"], **{name: self.load(f"{name}.pkl") for name in names})
        self.config = Config(json.loads((folder / "settings.json").read_bytes()), saved["tables"])

    def load(self, name: str) -> Any:
        """Loading a pickle can run code, so use only runs that you made or trust."""
        with (self.folder / name).open("rb") as file:
            return pickle.load(file)


def load_run(build: Callable[[SavedRun], Model], project: Path, run: Path | str | None) -> Model:
    """Call `build` with a run of the project. Meanwhile, imports find the run's own files.

    predict.py is written for the support/ beside it. So a run with another support/, such as one
    from before `scaffold update`, is built by its own predict.py.
    """
    folder = find_run(project, run)
    same_support = have_same("support/**/*.py", folder, project)
    same_script = have_same("predict.py", folder, project)
    with own_code(folder):
        if same_support:
            saved = importlib.import_module("support.predicting").SavedRun(folder)
            if same_script:
                repeat_warning(folder)
            return build(saved)
        own = importlib.import_module("predict")
        if not hasattr(own, "load"):
            raise InputError(f"This run has no load(). Use its own script: {folder / 'predict.py'}")
        if not same_script:
            notify(f"The run {folder.name} has another support/, so it uses its own predict.py.")
        model: Model = own.load(folder)
        return model


def repeat_warning(folder: Path) -> None:
    if (folder / FINISHED).is_file() and (metrics := folder / "metrics.json").is_file():
        for warning in json.loads(metrics.read_bytes())["warnings"]:
            if warning["id"] == DIFFERS:
                notify(warning["message"])


def have_same(pattern: str, *folders: Path) -> bool:
    first, second = (
        {file.relative_to(folder): file.read_bytes() for file in folder.glob(pattern)}
        for folder in folders
    )
    return first == second


@contextmanager
def own_code(folder: Path) -> Iterator[None]:
    """Meanwhile, `import features` and the like find the files in the folder.

    Afterwards sys.modules and sys.path are as they were, and the folder's modules live only in the
    objects that were made from them.
    """
    names = {path.relative_to(folder).parts[0].removesuffix(".py") for path in folder.rglob("*.py")}
    place = str(folder.resolve())
    with IMPORTING:
        present = take_modules(names)
        sys.path.insert(0, place)
        try:
            yield
        finally:
            sys.path.remove(place)
            take_modules(names)
            sys.modules.update(present)


def take_modules(names: set[str]) -> dict[str, ModuleType]:
    imported = [name for name in sys.modules.copy() if name.partition(".")[0] in names]
    return {name: sys.modules.pop(name) for name in imported}


def find_run(project: Path, run: Path | str | None) -> Path:
    """The given run; or the one that this copy of the code lies in; or the last to finish."""
    if run is not None:
        for folder in (Path(run), project / "runs" / run):
            if (folder / ABOUT).is_file():
                return folder.absolute()
        if (Path(run) / "runs").is_dir():  # another project
            return find_run(Path(run).absolute(), None)
        raise InputError(f"{run} is not a finished run. Run train.py first, or check the path.")
    if (project / ABOUT).is_file():
        return project
    if runs := list(finished_runs(project)):
        return runs[-1]
    raise InputError("No run in runs/ has finished. Run train.py first, or name one: --run.")


def finished_runs(project: Path) -> dict[Path, dict[str, Any]]:
    """The runs under runs/, with their lines for the summary, in the order that they finished."""
    files = project.glob(f"runs/*/{FINISHED}")
    runs = {file.parent: json.loads(file.read_bytes()) for file in files}
    return dict(sorted(runs.items(), key=lambda item: item[1]["finished"]))
