"""Which blocks a typed word finds, and which block is likely to come next."""

import builtins
import keyword
import re
from typing import NamedTuple

from scaffold.fitting.roles_of_blocks import ALL_ROLES
from scaffold.fitting.surroundings import Surroundings
from scaffold.render import Snippet
from scaffold.render.names import read_names

MIN_LETTERS = 3
"""Fewer find a block only by its name."""
PYTHON_WORDS = {*keyword.kwlist, *keyword.softkwlist, *vars(builtins)}


class Step(NamedTuple):
    block: str
    result: str
    """The role or the fact that shows that the user has taken this step."""
    is_needed: bool = False
    """Whether it is still due after a later step has been taken."""


STEPS = {
    "torch": [
        Step("torch_imports", "imported"),
        Step("torch_device", "device"),
        Step("torch_hparams", "num_epochs"),
        Step("torch_data", "train_set"),
        Step("torch_loaders", "train_loader"),
        Step("torch_mlp", "network"),
        Step("torch_model", "model", is_needed=True),
        Step("torch_loss", "criterion", is_needed=True),
        Step("torch_adam", "optimizer", is_needed=True),
        Step("torch_train", "trained"),
        Step("torch_eval", ""),
        Step("torch_save", ""),
    ],
    "sklearn": [
        Step("sklearn_data", "X"),
        Step("sklearn_split", "held_out"),
        Step("sklearn_linear", "model", is_needed=True),
        Step("sklearn_fit", "fitted"),
        Step("sklearn_predict", "y_pred"),
        Step("sklearn_metrics", ""),
        Step("sklearn_save", ""),
    ],
}
FOR_CLASSES = {
    "sklearn_split": "sklearn_stratify",
    "sklearn_linear": "sklearn_logistic",
    "sklearn_metrics": "sklearn_classification_metrics",
}


class Words(NamedTuple):
    """What finds a block."""

    own: tuple[str, ...]
    """Its name and that name's parts, the roles that it defines, and what it imports."""
    described: tuple[str, ...]

    def match(self, typed: str) -> tuple[str, ...]:
        """The words, led by one that begins with `typed`; none if there is no such word."""
        is_search = len(typed) >= MIN_LETTERS and typed not in PYTHON_WORDS
        words = (*self.own, *self.described) if is_search else self.own[:1]
        found = next((word for word in words if word.lower().startswith(typed.lower())), "")
        return tuple(dict.fromkeys([found, *self.own])) if found else ()


def words_of(snippet: Snippet) -> Words:
    name, text = snippet.entry.name, snippet.text()
    names = read_names(text)
    roles = sorted((names.defined - names.needed) & ALL_ROLES.keys())
    imported = re.findall(rf"(?m)^from {re.escape(snippet.entry.group)}\S* import (\w.*)", text)
    own = [name, name.partition("_")[2], *name.split("_")[2:], *roles[:4]]
    own += re.findall(r"\w+", " ".join(imported))
    described = re.findall(r"[^\W_]{4,}", snippet.entry.description)
    return Words(tuple(dict.fromkeys(filter(None, own))), tuple(described))


def next_blocks(around: Surroundings, library: str) -> list[str]:
    """The usual steps of a program: those that are due, then those that were taken or skipped."""
    facts, cast = around.facts(library), around.cast(library, predicts=True)
    steps = STEPS[library]
    taken = [bool(cast.find(step.result) or facts.get(step.result)) for step in steps]
    last = max((position for position, is_taken in enumerate(taken) if is_taken), default=-1)

    def is_due(position: int) -> bool:
        return position > last or (steps[position].is_needed and not taken[position])

    blocks = [steps[n].block for n in sorted(range(len(steps)), key=lambda n: not is_due(n))]
    is_classes = facts.get("kind") == "Classifier"
    blocks += [step.block for other in STEPS if other != library for step in STEPS[other]]
    return [FOR_CLASSES.get(block, block) if is_classes else block for block in blocks]
