"""All that is known about the code around a cursor."""

from functools import cached_property

from scaffold.fitting.cast import Cast
from scaffold.fitting.code import Code
from scaffold.fitting.cursor import Cursor
from scaffold.fitting.estimators import estimator_facts
from scaffold.fitting.expected import expected_variables
from scaffold.fitting.hyperparameters import Hyperparameters
from scaffold.fitting.imports import Imports
from scaffold.fitting.roles_of_blocks import ALL_ROLES
from scaffold.fitting.training import training_facts
from scaffold.fitting.variables import Variables

FACTS = {"torch": training_facts, "sklearn": estimator_facts}
Facts = dict[str, object]


class Surroundings:
    def __init__(self, cursor: Cursor, margin: str) -> None:
        self.code = Code(cursor, margin)
        self.variables = Variables(self.code)
        self.expected = expected_variables(self.variables)
        self.hyperparameters = Hyperparameters(self.variables)
        self._casts: dict[tuple[str, bool], Cast] = {}
        self._facts: dict[str, Facts] = {}

    @cached_property
    def imports(self) -> Imports:
        return Imports(self.code, {v.name for v in self.expected if v.role.kind})

    @cached_property
    def library(self) -> str:
        """The one that the user's model is made with; PyTorch, if nothing tells."""
        paths = {b.bind.path.partition(".")[0] for bs in self.code.bindings.values() for b in bs}
        return "sklearn" if "torch" not in paths and paths & {"sklearn", "pandas"} else "torch"

    def cast(self, library: str, predicts: bool = False) -> Cast:
        if (library, predicts) not in self._casts:
            self._casts[library, predicts] = Cast(self.variables, self.expected, library, predicts)
        return self._casts[library, predicts]

    def facts(self, library: str) -> Facts:
        """What the blocks of a library read as `earlier`."""
        if library not in self._facts:
            cast = self.cast(library)
            self._facts[library] = {
                "library": library,
                "has": tuple(role for role in ALL_ROLES if cast.find(role)),
                "wants": _wants(cast),
                "held_out": cast.splits.held_out,
                "validation": cast.splits.has_both,
                "imported": self.imports.names,
                **FACTS[library](cast),
            }
        return self._facts[library]


def _wants(cast: Cast) -> tuple[str, ...]:
    """The roles that the code below expects. One variable cannot be for validation and testing."""
    roles = [role for role in ALL_ROLES if cast.wanted(role)]
    for val, test in [("val_loader", "test_loader"), ("val_set", "test_set")]:
        if val in roles and cast.wanted(val) == cast.wanted(test):
            roles.remove(val if cast.splits.held_out else test)
    return tuple(roles)
