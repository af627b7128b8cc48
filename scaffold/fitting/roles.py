"""The role of one variable, from how it was made, how it is used and how it is spelled."""

import ast
import re
from collections import defaultdict
from typing import NamedTuple

from scaffold.fitting.clues import iterated, pipeline_steps
from scaffold.fitting.code import Binding, Code
from scaffold.fitting.origins import Value, definition, library_name, trail, value_of
from scaffold.fitting.roles_of_blocks import METRICS, NUMBERS
from scaffold.fitting.spelling import spelled_kind, spelled_split, stem_of, words_of
from scaffold.fitting.syntax import argument, constant, name_of

MADE_BY = {
    "criterion": r"\w+Loss",
    "optimizer": r"SGD|[NR]?Adam\w*|Ada(grad|delta|factor)|RMSprop|Rprop|ASGD|LBFGS",
    "scheduler": r"\w+LR|ReduceLROnPlateau|CosineAnnealing\w+",
    "device": r"device",
    "loader": r"\w*DataLoader",
    "set": r"\w*Dataset|Subset|random_split|ImageFolder|\w*MNIST|CIFAR\d+|SVHN|STL10",
    "network": r"Sequential|Linear|(res|dense|alex|squeeze|mobile|efficient|google)net\w*|vgg\w+",
    "estimator": r"\w+(Classifier|Regressor|Regression|NB|SV[CR]|SearchCV|Analysis)(CV)?|SV[CR]"
    r"|(Bayesian)?Ridge(CV)?|(Lasso|ElasticNet)(CV)?|Perceptron",
    "scaler": r"\w+Scaler|Normalizer",
    "preprocess": r"ColumnTransformer|make_column_transformer",
    "folds": r"\w*KFold|TimeSeriesSplit|\w*ShuffleSplit|LeaveOne\w+",
    "table": r"read_(csv|excel|parquet|table)|load_dataset",
    "pred": r"predict",
    "transform": r"Compose|ToTensor",
    "other": r"open|state_dict|parse_args"
    r"|\w+(Encoder|Imputer|Vectorizer|Features)|PCA|KMeans|subplots|figure",
}
MAKER = re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in MADE_BY.items()))
NUMERIC = (*NUMBERS, "num_steps")
DATA = ("X", "y", "set", "loader", "pred", "data")
WELL_KNOWN = re.compile(
    r"torch|sklearn|numpy|pandas|matplotlib|scipy|seaborn|PIL|pathlib|typing|collections|IPython"
)
OF_A_SEARCH = ("best_params_", "best_score_", "best_estimator_", "cv_results_")
SURE, LIKELY, GUESSED = 2, 1, 0


class Role(NamedTuple):
    kind: str = ""
    split: str = ""
    """For data: train, val, test, or empty for all of it."""
    strength: int = SURE


class Variable(NamedTuple):
    name: str
    role: Role
    at: int
    """The statement that binds it or, if it is only expected, the first that reads it."""


class Roles:
    def __init__(self, code: Code) -> None:
        self._code = code
        self._known: dict[tuple[str, int], Role] = {}
        self._clues_by_value: dict[str, dict[tuple[int, int | None], list[str]]] = {}
        self._passed: dict[str, list[tuple[int, Binding]]] = {}
        """For each name, the statements that pass it to a function, and as which parameter."""
        for bindings in code.bindings.values():
            for parameter in (binding for binding in bindings if binding.bind.how == "parameter"):
                for at, call in code.callers(parameter.at):
                    name = name_of(argument(call, parameter.bind.item, parameter.bind.name))
                    self._passed.setdefault(name, []).append((at, parameter))
        self._trained_on = {
            name_of(iterated(node.iter))
            for at, _ in code.calls.get("backward", [])
            for loop in code.loops(at)
            if isinstance(node := code.statements[loop].node, ast.For)
            and "epoch" not in name_of(node.target)
        }

    def is_batch(self, binding: Binding) -> bool:
        """Whether a loop's variable comes out of a loader."""
        items = binding.bind.value
        loader = name_of(iterated(items)) if isinstance(items, ast.expr) else ""
        return bool(loader) and self.of(loader, binding.at).kind == "loader"

    def of(self, name: str, at: int) -> Role:
        """The role that a name has just before a statement, whether or not it is bound."""
        binding = self._code.binding(name, at)
        key = name, binding.at if binding else -at
        if key not in self._known:
            self._known[key] = Role()  # for a value that is made from itself
            self._known[key] = self._decide(name, at, binding)
        return self._known[key]

    def of_value(self, value: Value | None) -> Role:
        """The role of an expression: that of its maker, or of the name that it converts."""
        for step in trail(self._code, value):
            if role := self._made(step):
                return role
            name = name_of(step.node)
            if self._code.binding(name, step.at):
                return self.of(name, step.at)
        return Role()

    def _decide(self, name: str, at: int, binding: Binding | None) -> Role:
        spelled, split = spelled_kind(name), spelled_split(name)
        used = self._used(name, at, spelled)
        if binding and binding.bind.how == "definition":
            parameters = {
                spelled_kind(bind.name) for bind in self._code.statements[binding.at].binds
            }
            is_loss = "criterion" in (used.kind, spelled) and not parameters & {"model", "loader"}
            return Role("criterion" if is_loss else "other")
        path = binding.bind.path if binding else ""
        if path and (WELL_KNOWN.match(path) or spelled == "model" and not used.kind):
            return Role("other")
        made = self.of_value(value_of(self._code, binding)) if binding else Role()
        if not binding and any(f"{name}.{result}" in self._code.reads for result in OF_A_SEARCH):
            return Role("search")
        if made.kind == "other" and spelled == "grid":
            return Role("grid")
        if "." in name and self.of(name.rpartition(".")[0], at).kind == "network":
            return Role("other")  # a layer, such as model.fc
        if used.kind == "network" and made.kind != "other":  # nothing else has parameters
            return used
        if binding and binding.bind.how != "parameter" and used.kind in ("X", "y"):
            used = Role(used.kind)  # fitting on some rows does not make a training set of them
        elif used.kind == "y" and spelled != "y" and self._is_compared(name):
            return Role("pred")  # people swap the arguments of a metric
        if role := _by_making(name, made, used):
            return role
        is_vague = spelled in ("", "data", "grid", "model", "losses", "table", *METRICS)
        # Any list of pairs is looped over as a loader is, so that is a weak clue.
        is_weak = used.kind == "loader" and not used.split
        is_weak &= binding is not None and binding.bind.how != "parameter"
        if used.kind and (is_vague or used.kind == "estimator") and not is_weak:
            return Role(used.kind, split or used.split)
        if spelled and spelled != "grid":
            is_plain = spelled not in ("X", "y") or stem_of(name) in ("x", "y")
            is_plain &= spelled != "model" or made.kind != "network"  # or it would be a copy
            return Role(spelled, split or made.split or used.split, SURE if is_plain else LIKELY)
        return Role() if made.kind == "list" else made._replace(split=split or made.split)

    def _is_compared(self, name: str) -> bool:
        statements = (self._code.statements[at] for at, _ in self._code.clues.get(name, []))
        return any(role == "pred" for statement in statements for _, role in statement.clues)

    def _used(self, name: str, at: int, spelled: str) -> Role:
        """Of several clues, one that agrees with the spelling wins, and else the first."""
        clues = self._clues(name, at)
        agreeing = [clue for clue in clues if clue.partition("_")[0] == spelled]
        if "network" in clues and spelled != "criterion":  # it has `zero_grad` too
            return Role("network")
        if name in self._trained_on:
            return Role("loader", "train")
        clue = next(iter(agreeing or clues), "")
        if clue.startswith(("X_", "y_")):
            kind, _, split = clue.partition("_")
            # Fitting on plain `X` makes no training set of it.
            return Role(kind, "" if stem_of(name) in ("x", "y") else split)
        return Role(clue)

    def _clues(self, name: str, at: int) -> list[str]:
        """The roles that the uses of one value suggest, also in functions that it is passed to."""
        code = self._code
        if name not in self._clues_by_value:
            found = self._clues_by_value[name] = defaultdict(list)
            for where, role in code.clues.get(name, []):
                found[self._value_key(name, where)].append(role)
            for where, parameter in self._passed.get(name, []):
                inside, own = min(parameter.at + 1, len(code.lines) - 1), parameter.bind.name
                roles = {*self._clues(own, inside), spelled_kind(own)} - {""}
                found[self._value_key(name, where)] += sorted(roles)
        return self._clues_by_value[name].get(self._value_key(name, at), [])

    def _value_key(self, name: str, at: int) -> tuple[int, int | None]:
        binding = self._code.binding(name, at)
        return self._code.scope_of(name, at), binding.at if binding else None

    def _made(self, value: Value) -> Role | None:
        node, at, item = value
        match node:
            case ast.Constant(None):
                return Role()
            case ast.Constant() | ast.JoinedStr():
                return Role("constant")
            case ast.List([]):
                return Role("list")
            case ast.List([ast.Constant(str()), *_]) | ast.Dict() | ast.DictComp() | ast.Lambda():
                return Role("other")
            case ast.Attribute(_, "data" | "target" as part):
                return Role("X" if part == "data" else "y", strength=GUESSED)
            case ast.Subscript(ast.Attribute(_, "shape")) | ast.Call(ast.Name("len")):
                return Role("constant")
            case ast.Subscript(table, key) if not self._code.binding(name_of(node), at):
                return self._selected(Value(table, at), key)
            case ast.Call():
                return self._called(node, at, item)
        return None

    def _selected(self, table: Value, key: ast.expr) -> Role:
        """Some columns of a table are a guess at X, and one column is a guess at y."""
        is_rows = isinstance(key, ast.Compare | ast.BinOp | ast.Slice)
        if isinstance(table.node, ast.Attribute) and table.node.attr in ("iloc", "loc"):
            table, is_rows = table._replace(node=table.node.value), not isinstance(key, ast.Tuple)
        whole = self.of_value(table)
        if whole.kind != "table":
            return Role(whole.kind if whole.kind in ("X", "y") else "", whole.split, GUESSED)
        column = key.elts[-1] if isinstance(key, ast.Tuple) and key.elts else key
        if is_rows:
            return whole
        is_one = isinstance(column, ast.Constant | ast.UnaryOp)
        return Role("y" if is_one else "X", whole.split, GUESSED)

    def _called(self, call: ast.Call, at: int, item: int | None) -> Role | None:
        own, word = definition(self._code, call, at), library_name(self._code, call, at)
        if own:
            node = own.bind.value
            return self._instance(node, call, at) if isinstance(node, ast.ClassDef) else None
        if word == "train_test_split" and item is not None:
            parts = self.of_value(Value(call.args[0], at)) if len(call.args) == 1 else Role()
            return Role(parts.kind or ("X" if item < 2 else "y"), "test" if item % 2 else "train")
        if re.match(r"(load|make|fetch)_", word) and item is not None:
            return Role("y" if item else "X", strength=LIKELY)
        if word in ("Pipeline", "make_pipeline"):
            steps = pipeline_steps(call)
            last = self.of_value(Value(steps[-1][1], at)).kind if steps else ""
            return Role("preprocess" if last in ("scaler", "other", "preprocess") else "estimator")
        if word in ("transform", "fit_transform") and call.args:
            rows = self.of_value(Value(call.args[0], at))
            return Role("X", rows.split, LIKELY) if rows.kind == "table" else None
        if word == "deepcopy" and call.args:  # such as the best model so far
            return self.of_value(Value(call.args[0], at))._replace(strength=LIKELY)
        if word in ("drop", "dropna") and isinstance(call.func, ast.Attribute):
            whole = self.of_value(Value(call.func.value, at))
            return whole if whole.kind in ("X", "y", "table") else Role()
        made = MAKER.fullmatch(word)
        if not made:  # a class from another file may tell by its name
            is_model = word[:1].isupper() and spelled_kind(word) == "model"
            return Role("model", strength=LIKELY) if is_model else None
        kind = str(made.lastgroup)
        if kind == "folds" and constant(argument(call, 0, "n_splits")) == 1:
            return Role("other")  # it makes one test set
        return Role(kind, self._split_of(call, at, item) if kind in DATA else "")

    def _instance(self, definition: ast.ClassDef, call: ast.Call, at: int) -> Role:
        if "Loss" in definition.name:
            return Role("criterion")
        if "Dataset" in " ".join([definition.name, *map(name_of, definition.bases)]):
            return Role("set", self._split_of(call, at, None))
        if is_network_class(definition):
            return Role("network")
        return Role("other") if "Trainer" in definition.name else Role()

    def _split_of(self, call: ast.Call, at: int, item: int | None) -> str:
        """Which rows a dataset, a loader or a prediction is of."""
        if item is not None:
            return "test" if item else "train"
        if isinstance(train := constant(argument(call, None, "train")), bool):
            return "train" if train else "test"
        rows = argument(call, 0, "dataset")
        return (self.of_value(Value(rows, at)).split if rows else "") or spelled_split(
            name_of(rows)
        )


def _by_making(name: str, made: Role, used: Role) -> Role | None:
    """The role, if what a variable was made from settles it."""
    spelled, split = spelled_kind(name), spelled_split(name) or made.split
    if made.kind == "list":
        return Role("losses", split) if {"loss", "losses"} & {*words_of(name)} else None
    if made.kind in ("constant", *NUMERIC):
        kinds = (kind for kind in (spelled, used.kind) if kind in (*NUMERIC, "device"))
        return Role(next(kinds, "constant"), split)
    # Features and targets are cut from tables and from each other, so their names know best.
    is_cut = made.kind in ("table", "X", "y") or made.kind == "other" and len(stem_of(name)) == 1
    if is_cut and spelled in ("X", "y"):
        return Role(spelled, split)
    if made.kind and made.strength == SURE:
        return Role(made.kind, split or (used.split if used.kind == made.kind else ""))
    return None


def is_network_class(node: ast.AST | None) -> bool:
    if not isinstance(node, ast.ClassDef) or "Loss" in node.name:
        return False
    return any(name_of(base).endswith(("Module", "Sequential")) for base in node.bases)


def kind_made_by(node: ast.AST) -> str:
    name = name_of(node.func).rpartition(".")[2] if isinstance(node, ast.Call) else ""
    made = MAKER.fullmatch(name)
    return str(made.lastgroup) if made else ""
