"""Which of the user's splits stands for a block's training, validation or test set."""

from collections.abc import Mapping
from functools import cached_property

from scaffold.fitting.roles import SURE, Variable

ByKind = Mapping[str, list[Variable]]


class Splits:
    """A split is train, val or test, or empty for all the rows."""

    def __init__(self, visible: ByKind, expected: ByKind, library: str) -> None:
        kinds = ("loader", "set", "X") if library == "torch" else ("X",)
        self.present = {v.role.split for kind in kinds for v in visible.get(kind, [])}
        self._library = library
        features = [*expected.get("X", []), *expected.get("y", [])]
        self._expected = {v.role.split for v in features if v.role.strength == SURE}

    @property
    def held_out(self) -> str:
        """The split that a model is judged on."""
        return next((split for split in ("test", "val") if split in self.present), "")

    @property
    def has_both(self) -> bool:
        return {"val", "test"} <= self.present

    def to_read(self, kind: str, split: str) -> list[str]:
        """The splits whose variables may play a role, best first."""
        is_array = kind in ("X", "y")
        if not split:
            return [self._to_divide] if is_array and self._to_divide else ["", "train"]
        # Someone who neither has a split nor expects one works with all the rows.
        is_unsplit = "train" in self.present or not self._expected - {""}
        if split == "train":
            return ["train", ""] if is_unsplit or not is_array else ["train"]
        if split == "val":
            return ["val"]
        is_judged_on_all = self._library == "sklearn" and self.present <= {""} and is_unsplit
        return ["test", "val", ""] if is_judged_on_all else ["test", "val"]

    def to_define(self, kind: str, split: str) -> list[str]:
        """The splits of the expected names that a block may bind in a role, best first."""
        if kind in ("X", "y") and split and self._to_divide:
            halves = ("train", "val") if self._to_divide == "train" else ("val", "test")
            return [halves[split != "train"]]
        if not split or (self.has_both and split != "train"):
            return [split]
        if split == "val":
            return ["val", "test"] if self.held_out == "val" else ["val"]
        # An expected name that tells no split, such as X_rest, may be either half.
        if split == "train":
            return ["train", ""]
        return ["test", "val", ""] if kind in ("X", "y") else ["test", "val"]

    @cached_property
    def _to_divide(self) -> str:
        """The split that an expected validation set must come out of."""
        if "val" not in self._expected or "val" in self.present or "test" not in self.present:
            return ""
        return "test" if "test" in self._expected else "train"
