"""What config.toml says about the table, checked for slips of the pen."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from ..core.spelling import suggest
from .options import FLAGS, HABITS, LEFT_OUT, ROLES, Reading, TableError

Config = Mapping[str, Any]
TASKS = ("regression", "classification")
SPLITS = ("random", "time", "group")


@dataclass
class Settings:
    target: str
    task: str
    split: str
    split_columns: list[str]
    reading: Reading
    usual: Reading  # what the training file showed, for a new file that leaves it open
    names: list[str]  # every column, in the training file's order
    roles: dict[str, str]  # the features only
    units: dict[str, str]


def read_settings(config: Config) -> Settings:
    data, columns = config["data"], config.get("columns") or {}
    split = _one_of(data.get("split", "random"), SPLITS, "[data] split cannot be")
    named = data.get("split_column") or []
    split_columns = [named] if isinstance(named, str) else list(named)
    if split != "random" and not split_columns:
        raise TableError(f"config.toml: a split by {split} needs a split_column under [data].")
    reading, usual = _reading(config.get("reading") or {})
    return Settings(
        target=data["target"],
        task=_one_of(data.get("task", "regression"), TASKS, "[data] task cannot be"),
        split=split,
        split_columns=split_columns if split != "random" else [],
        reading=reading,
        usual=usual,
        names=list(columns),
        roles=_roles(columns, data["target"]),
        units=_units(config.get("units") or {}, columns),
    )


def _reading(given: Config) -> tuple[Reading, Reading]:
    for key, value in given.items():
        _one_of(key, [*FLAGS, *HABITS], "[reading] has no key")
        flag = FLAGS[HABITS.get(key, key)]
        if "choices" in flag:
            _one_of(value, flag["choices"], f"[reading] {key} cannot be")
        elif key == "missing" and not isinstance(value, list):
            raise TableError(f'config.toml: [reading] missing is a list, as in ["{value}"].')
        elif key == "header_row" and (type(value) is not int or value < 0):
            raise TableError(f"config.toml: [reading] header_row is a row's number, not {value!r}.")
        elif key in ("encoding", "separator") and not isinstance(value, str):
            raise TableError(f"config.toml: [reading] {key} is text in quotes, not {value!r}.")
    flags = {key: value for key, value in given.items() if key in FLAGS}
    habits = {HABITS[key]: value for key, value in given.items() if key in HABITS}
    return Reading(**flags), Reading(**(habits | flags))


def _roles(columns: Config, target: str) -> dict[str, str]:
    roles = {}
    for name, role in columns.items():
        word = str(role).partition(":")[0].strip()  # a reason may follow
        _one_of(word, [*ROLES, LEFT_OUT, "target"], f"[columns] {name} cannot be")
        if word in ROLES and name != target:
            roles[name] = word
    if columns and not roles:
        raise TableError("config.toml leaves out every column. Give at least one a role.")
    return roles


def _units(units: Config, columns: Config) -> dict[str, str]:
    for name, unit in units.items():
        _one_of(name, columns, "[units] names no column with")
        if not isinstance(unit, str):
            raise TableError(f"config.toml: [units] {name} is text in quotes, not {unit!r}.")
    return dict(units)


def _one_of(word: Any, choices: Iterable[str], problem: str) -> str:
    choices = list(choices)
    if word in choices:
        return str(word)
    raise TableError(f"config.toml: {problem} {word!r}. {suggest(str(word), choices)}")
