"""Which of the user's variables plays each role, such as `train_loader`, that blocks name."""

from collections.abc import Iterable
from functools import cache, cached_property
from typing import NamedTuple

from scaffold.fitting.origins import Value, library_name, origin, trail
from scaffold.fitting.preparation import prepared_like, steps_of, transformers
from scaffold.fitting.roles import DATA, GUESSED, Variable
from scaffold.fitting.roles_of_blocks import ALL_ROLES, NUMBERS
from scaffold.fitting.spelling import spelled_kind, spelled_split, stem_of, words_of
from scaffold.fitting.splits import Splits
from scaffold.fitting.syntax import callee, name_of
from scaffold.fitting.variables import MODELS, Variables

MAX_RIVALS = 20
NO_ROLE = ("no role", "")
PLAIN_OR = {"losses": "train", "batch_size": "train", "transform": "test"}
"""Kinds that are no data, but may be named after a split, and the split that does as well."""


class Found(NamedTuple):
    name: str
    is_certain: bool = True


class Cast:
    """For the blocks of one library. `predicts` is for a block that makes or reads `y_pred`."""

    def __init__(
        self, variables: Variables, expected: list[Variable], library: str, predicts: bool
    ) -> None:
        self.variables, self.code = variables, variables.code
        self.library, self._predicts = library, predicts
        self._all_expected = expected
        self._visible = self._by_kind(variables.visible)
        self._expected = self._by_kind(expected)
        if library == "torch" and "model" not in self._expected:  # a network may have a `fit` too
            named = (v for v in expected if spelled_kind(v.name) == "model")
            self._expected["model"] = [v for v in named if v.role.kind == "estimator"]
        self.splits = Splits(self._visible, self._expected, library)
        # Every block asks the same questions.
        self.find, self.is_taken = cache(self._find), cache(self._is_taken)
        self.wanted, self.as_the_model_sees = cache(self._wanted), cache(self._as_the_model_sees)

    def name(self, role: str) -> str:
        found = self.find(role)
        return found.name if found else ""

    def maker(self, role: str) -> str:
        """The class of a role's variable; "unknown" if only the variable is known."""
        if not (name := self.name(role)):
            return ""
        node, at, _ = origin(self.code, self.variables.value(name))
        return library_name(self.code, node, at) or "unknown"

    def _wanted(self, role: str) -> str:
        """The name that the code below expects, if a block defines this role."""
        kind, split = ALL_ROLES.get(role, NO_ROLE)
        expected = self._expected.get(kind, [])
        if kind == "preprocess" and not expected:  # `.transform` alone does not tell the two apart
            expected = self._expected.get("scaler", [])
        if kind == "pred" or kind not in (*DATA, *PLAIN_OR):
            return expected[0].name if expected else ""
        choices = self.splits.to_define(kind, split) if kind in DATA else _plain(kind, split)
        is_divided = kind == "set" and split == "train" and bool(self.wanted("val_set"))
        is_divided = is_divided and self.variables.next_read(self.name("train_set")) is not None
        if is_divided or (kind in ("X", "y") and choices == ["train"]):  # it gives up some rows
            expected = [*expected, *reversed(self._visible.get(kind, []))]
        return next((v.name for choice in choices for v in expected if v.role.split == choice), "")

    def _is_taken(self, name: str) -> bool:
        """Whether assigning to a name at the cursor could spoil something of the user's."""
        binding = self.code.binding(name, self.code.here)
        if binding is None:
            return name in self._claimed
        if self.variables.is_alternative(binding.at):
            return False
        is_left_over = self.variables.is_left_over(name)
        return not is_left_over or self.variables.next_read(name) is not None

    @cached_property
    def model(self) -> Variable | None:
        """The one that was made, fitted or given to an optimizer last, unless another is due."""
        code, calls = self.code, self.variables.calls
        clues = set(words_of(self.wanted("y_pred"))) - {"model"} if self._predicts else set()

        def likelihood(model: Variable) -> tuple[bool, bool, bool, int, int]:
            is_local = self.variables.is_local(model)
            is_asked = bool(calls(model.name, "predict score"))
            is_due = is_asked and not calls(model.name, "fit") and not self._predicts
            is_named = not clues.isdisjoint(words_of(model.name))  # tree_pred is the tree's
            used = [at for at, _ in calls(model.name, "fit parameters") if at < code.here]
            return is_local, is_due, is_named, model.role.strength, max([model.at, *used])

        return max(self._visible.get("model", [])[-MAX_RIVALS:], key=likelihood, default=None)

    def _as_the_model_sees(self, role: str) -> Found | None:
        """Features or targets, prepared in the same way as those that the model is fitted on."""
        found, (kind, split) = self.find(role), ALL_ROLES[role]
        position = {"X": 0, "y": 1}.get(kind, len(self.shown))
        if not found or position >= len(self.shown) or (kind == "y" and self._is_unscaled):
            return found
        text = prepared_like(self.variables, found.name, self.shown[position], split == "train")
        return found if text == found.name else Found(text, is_certain=False)

    @property
    def _is_unscaled(self) -> bool:
        """Whether the user has turned the predictions back, as with `np.exp(...)`."""
        name = self.name("y_pred") if self._predicts else ""
        return (
            bool(name) and callee(origin(self.code, self.variables.value(name)).node) != "predict"
        )

    def _by_kind(self, variables: Iterable[Variable]) -> dict[str, list[Variable]]:
        is_torch = self.library == "torch"
        kinds = {
            **dict.fromkeys(MODELS, "model"),
            "estimator" if is_torch else "network": "other",
            "data": "set" if is_torch else "X",
            "scores": "other" if is_torch else "scores",
        }
        table: dict[str, list[Variable]] = {}
        for variable in variables:
            table.setdefault(kinds.get(variable.role.kind, variable.role.kind), []).append(variable)
        return table

    def _find(self, role: str) -> Found | None:
        """What a block should read in a role."""
        kind, split = ALL_ROLES.get(role, NO_ROLE)
        if kind == "model":
            return self.model and Found(self.model.name, len(self._visible["model"]) == 1)
        if kind == "num_epochs" and not self._visible.keys() & {"num_epochs", "loader"}:
            kind = "num_steps"  # with whole tensors, each step is an epoch
        usable = self._usable(kind)
        if kind not in (*DATA, *PLAIN_OR):
            return self._choose(role, usable, is_exact=True) if usable else None
        if self._predicts and split == "test" and kind in ("X", "y", "pred"):
            choices = [self._predicted, *([""] if kind == "pred" else [])]
        else:
            choices = self.splits.to_read(kind, split) if kind in DATA else _plain(kind, split)
        for choice in choices:
            if found := [variable for variable in usable if variable.role.split == choice]:
                return self._choose(role, found, is_exact=choice == split)
        return None

    def _choose(self, role: str, found: list[Variable], is_exact: bool) -> Found:
        if role in NUMBERS:  # the usual name wins over one such as `lr_decay_epochs`
            found.sort(key=lambda variable: variable.name == role)
        elif found[0].role.kind in ("X", "y", "data") and len(found) > 1:
            if self.shown and ALL_ROLES[role][1]:
                found.sort(key=self._likeness)
            if not ALL_ROLES[role][1]:  # `y_train_cls` below is made from `y_cls`
                stems = {stem_of(v.name) for v in self._expected.get(found[0].role.kind, [])[:1]}
                found.sort(key=lambda variable: stem_of(variable.name) in stems - {"x", "y"})
        best = found[-1]
        rivals = [other for other in found[:-1] if other.role.strength >= best.role.strength]
        return Found(best.name, is_exact and not rivals and best.role.strength != GUESSED)

    def _usable(self, kind: str) -> list[Variable]:
        variables, found = self.variables, self._visible.get(kind, [])[-MAX_RIVALS:]
        if kind in ("optimizer", "scheduler"):
            return [v for v in found if not variables.is_outdated(v) and not self._is_anothers(v)]
        if kind == "pred":
            return [v for v in found if not variables.is_outdated(v) and self._has_targets(v)]
        if kind == "losses":  # a list that waits for a loop to fill it
            return [variable for variable in found if not variables.calls(variable.name, "append")]
        if kind == "device" and self.model and not self.wanted("model"):
            return [] if variables.first_move is None else found  # data goes where the model is
        return found

    def _is_anothers(self, optimizer: Variable) -> bool:
        """Whether it was given the parameters of a model other than the chosen one."""
        models = {variable.name for variable in self._visible.get("model", [])}
        trained = models & self.code.statements[optimizer.at].reads
        is_parameter = optimizer.at == self.code.scopes[self.code.here]
        return bool(trained) and self.name("model") not in trained and not is_parameter

    def _has_targets(self, prediction: Variable) -> bool:
        """A prediction for a few new rows has nothing to be compared with."""
        steps = trail(self.code, self.variables.value(prediction.name))
        is_from_predict = any(callee(step.node) == "predict" for step in steps)
        return bool(prediction.role.split) or not (is_from_predict and self.splits.held_out)

    @cached_property
    def _claimed(self) -> set[str]:
        """Names that the code below expects, where a block's namesake would mean something else."""
        expected = ((name, role.kind) for name, role, _ in self._all_expected if role.kind)
        return {
            name for name, kind in expected if kind != spelled_kind(name) or kind == "summed_loss"
        }

    @cached_property
    def shown(self) -> list[Value]:
        """The features and the targets that the model is fitted on, or else is asked about."""
        calls = self.variables.calls
        name = self.model.name if self.model else ""
        above = [pair for pair in calls(name, "fit") if pair[0] < self.code.here]
        below = [
            pair for pair in calls(name, "predict predict_proba score") if pair[0] > self.code.here
        ]
        for at, call in [*above[-1:], *below[:1]][:1]:
            return [Value(given, at) for given in call.args[:2]]
        return []

    def _likeness(self, variable: Variable) -> tuple[bool, bool]:
        """Whether it was prepared as the model's other data was, and whether it is named alike."""
        own = transformers(steps_of(self.variables, self.variables.value(variable.name)))
        models = transformers(steps_of(self.variables, self.shown[0]))
        is_alike = variable.role.kind == "y" or set(own) <= set(models)
        stems = [stem_of(name_of(shown.node)) for shown in self.shown]
        return is_alike, stem_of(variable.name) in stems

    @cached_property
    def _predicted(self) -> str:
        """The split that `y_pred` is about: as it is compared below, or as it was made above."""
        held_out = self.splits.held_out
        if expected := self._expected.get("pred"):
            told = [spelled_split(expected[0].name) or None, self._compared_with(expected[0])]
            return next((split for split in told if split in self.splits.present), held_out) or ""
        made = {variable.role.split for variable in self._usable("pred")}
        return "val" if "val" in made and held_out not in made else held_out

    def _compared_with(self, prediction: Variable) -> str | None:
        """The split of the targets in a call such as `accuracy_score(y_val, prediction)`."""
        for _, call in self.code.statements[prediction.at].calls:
            if prediction.name in map(name_of, call.args):
                roles = (self.variables.roles.of_value(Value(a, prediction.at)) for a in call.args)
                return next((role.split for role in roles if role.kind == "y"), None)
        return None


def _plain(kind: str, split: str) -> list[str]:
    return [split, ""] if split else ["", PLAIN_OR[kind]]
