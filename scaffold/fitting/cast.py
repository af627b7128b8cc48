"""Which of the user's variables plays each role, such as `train_loader`, that blocks name."""

from functools import cached_property
from typing import NamedTuple

from scaffold.fitting.origins import trail
from scaffold.fitting.roles import DATA, GUESSED, SURE
from scaffold.fitting.roles_of_blocks import ALL_ROLES, NUMBERS
from scaffold.fitting.spelling import stem_of, words_of
from scaffold.fitting.syntax import argument, callee, name_of
from scaffold.fitting.variables import MODELS, Variable, Variables


class Found(NamedTuple):
    name: str
    is_certain: bool = True


class Cast:
    """For the blocks of one library. `predicts` is for a block that makes or reads `y_pred`."""

    def __init__(self, variables: Variables, library: str, predicts: bool = False) -> None:
        self.variables, self.code = variables, variables.code
        self.library, self._predicts = library, predicts
        self._found: dict[str, Found | None] = {}
        self._visible = self._by_kind(variables.visible)
        self._expected = self._by_kind(variables.expected)

    def find(self, role: str) -> Found | None:
        """The variable that a block should read."""
        if role not in self._found:
            self._found[role] = self._find(role)
        return self._found[role]

    def name(self, role: str) -> str:
        found = self.find(role)
        return found.name if found else ""

    def wanted(self, role: str) -> str:
        """The name that the code below expects, if a block defines this role."""
        kind, split = ALL_ROLES.get(role, ("nothing", ""))
        expected = self._expected.get(kind, [])
        if kind in ("X", "y") and split == "train" and self._splits_again:
            expected = [*expected, *self._of(kind, "train")[-1:]]
        # All the rows are never bound to a name that is meant for some of them.
        for choice in self._splits_for(kind, split) if split or kind not in DATA else [""]:
            if names := [v.name for v in expected if choice is None or v.role.split == choice]:
                return names[0]
        return ""

    def is_taken(self, name: str) -> bool:
        """Whether assigning to a name at the cursor could spoil something of the user's."""
        binding = self.code.binding(name, self.code.here)
        if binding is None:
            return name in self._claimed
        is_left_over = self.variables.is_left_over(binding.at)
        return not is_left_over or self.variables.next_read(name) is not None

    @cached_property
    def splits(self) -> set[str]:
        """Those for which the user has data, in any form."""
        kinds = ("loader", "set", "X") if self.library == "torch" else ("X",)
        return {v.role.split for kind in kinds for v in self._visible.get(kind, [])}

    @cached_property
    def held_out(self) -> str:
        """The split that stands for the test set: test, else val, else all the rows."""
        return next((split for split in ("test", "val") if split in self.splits), "")

    @cached_property
    def model(self) -> Variable | None:
        """The one that was made, fitted or given to an optimizer last, unless another is due."""
        here, calls = self.code.here, self.variables.calls
        models = self._visible.get("model", [])[-20:]

        def likelihood(model: Variable) -> tuple[object, ...]:
            fits = [at for at, _ in calls(model.name, "fit")]
            answers = [at for at, _ in calls(model.name, "predict score")]
            is_due = bool(answers) and not fits and not self._predicts
            clues = set(words_of(self.wanted_prediction)) if self._predicts else set()
            is_named = bool(clues & set(words_of(model.name)) - {"model"})
            used = [at for at, _ in calls(model.name, "fit parameters") if at < here]
            is_local = self.code.same_variable(model.name, here, model.at)
            is_local &= self.code.scopes[model.at] == self.code.scopes[here]
            return is_local, is_due, is_named, model.role.strength, max([model.at, *used])

        return max(models, key=likelihood, default=None)

    @property
    def wanted_prediction(self) -> str:
        return next((v.name for v in self._expected.get("pred", [])), "")

    def _by_kind(self, variables: list[Variable]) -> dict[str, list[Variable]]:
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

    def _of(self, kind: str, split: str | None = None) -> list[Variable]:
        return [v for v in self._visible.get(kind, []) if split in (None, v.role.split)]

    def _splits_for(self, kind: str, split: str) -> list[str | None]:
        """The splits whose variables may play a role, best first. None stands for any."""
        if kind in ("losses", "batch_size", "transform"):
            return [split, ""] if split else ["", "test" if kind == "transform" else "train"]
        if kind not in ("X", "y", "loader", "set", "pred"):
            return [None]
        if self._predicts and split == "test" and kind in ("X", "y", "pred"):
            return [self._predicted, *(["", "test"] if kind == "pred" else [])]
        if split == "test":
            both = {"val", "test"} <= self.splits and not self._splits_again
            others = [] if both else ["val"]
            is_unsplit = self.library == "sklearn" and self.splits <= {""} and kind != "set"
            return ["test", *others, *([""] if is_unsplit and not self._expects_split else [])]
        if split == "train":
            is_unsplit = kind in ("loader", "set") or not self._expects_split
            return ["train", *([""] if is_unsplit else [])]
        if split == "val" and self.held_out == "val":  # the one held-out set, under either name
            return ["val", "test"]
        if split == "" and kind in ("X", "y") and self._splits_again:
            return ["train"]
        return [split] if split else ["", "train"]

    def _find(self, role: str) -> Found | None:
        kind, split = ALL_ROLES.get(role, ("nothing", ""))
        if kind == "model":
            return self.model and Found(self.model.name, len(self._of("model")) == 1)
        if kind == "num_epochs" and not self._of(kind) and not self._of("loader"):
            kind = "num_steps"  # with whole tensors, each step is an epoch
        for choice in self._splits_for(kind, split):
            if found := [v for v in self._of(kind, choice) if self._is_usable(v)]:
                return self._choose(role, found, is_exact=choice in (None, split))
        return None

    def _choose(self, role: str, found: list[Variable], is_exact: bool) -> Found:
        if role in NUMBERS:  # the usual name wins, so that `lr` is not taken for `learning_rate`
            found.sort(key=lambda variable: variable.name == role)
        elif found[0].role.kind in ("X", "y"):  # a model answers for rows like those it has seen
            found.sort(key=lambda variable: stem_of(variable.name) in self._stems)
        best = found[-1]
        rivals = [other for other in found[:-1] if other.role.strength >= best.role.strength]
        return Found(best.name, is_exact and not rivals and best.role.strength != GUESSED)

    def _is_usable(self, variable: Variable) -> bool:
        kind = variable.role.kind
        if kind in ("optimizer", "scheduler", "pred"):
            return not self.variables.is_outdated(variable)
        if kind == "device":  # data must go where the model is, whatever `device` says
            return not self.model or bool(self.wanted("model") or self.variables.models_moved)
        if kind == "losses":  # a list that waits for a loop to fill it
            return not self.variables.calls(variable.name, "append")
        return True

    @cached_property
    def _claimed(self) -> set[str]:
        """Names that the code below expects in some role."""
        return {v.name for v in self.variables.expected if v.role.kind not in ("", "losses")}

    @cached_property
    def _expects_split(self) -> bool:
        expected = [*self._expected.get("X", []), *self._expected.get("y", [])]
        return any(v.role.split and v.role.strength == SURE for v in expected) and (
            "train" not in self.splits
        )

    @cached_property
    def _splits_again(self) -> bool:
        """Whether a validation set is expected, which must come out of the training set."""
        is_expected = any(v.role.split == "val" for v in self._expected.get("X", []))
        return is_expected and {"train", "test"} <= self.splits and "val" not in self.splits

    @cached_property
    def _stems(self) -> set[str]:
        """Of the data that the model is given elsewhere: `x scaled` for `X_train_scaled`."""
        methods = "fit predict predict_proba score"
        calls = self.variables.calls(self.model.name, methods) if self.model else []
        nearest = min(calls, key=lambda pair: abs(pair[0] - self.code.here), default=None)
        fit = next((call for at, call in calls if callee(call) == "fit"), nearest and nearest[1])
        return {stem_of(name_of(argument(fit, n))) for n in (0, 1)} - {""} if fit else set()

    @cached_property
    def _predicted(self) -> str:
        """The split that `y_pred` is about: as it is compared below, or as it was made above."""
        roles = self.variables.roles
        for prediction in self._expected.get("pred", [])[:1]:
            if prediction.role.split in self.splits - {""}:
                return prediction.role.split
            for _, call in self.code.statements[prediction.at].calls:
                if prediction.name in (names := [name_of(given) for given in call.args]):
                    actual = (roles.of(name, prediction.at) for name in filter(None, names))
                    for role in (role for role in actual if role.kind == "y"):
                        return role.split
            return self.held_out
        made = [v for v in self._of("pred") if self._is_usable(v) and self._is_of_known_rows(v)]
        splits = [v.role.split for v in made]
        return self.held_out if self.held_out in splits or not splits else splits[-1]

    def _is_of_known_rows(self, prediction: Variable) -> bool:
        """A prediction for a few new rows has no targets to be compared with."""
        steps = trail(self.code, self.variables.value(prediction.name))
        is_made_here = any(callee(step.node) == "predict" for step in steps)
        return bool(prediction.role.split) or (is_made_here and not self.held_out)
