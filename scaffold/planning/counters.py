"""A column of 1, 2, 3 may number the rows, or be the week or the dose. The target shows which."""

from scaffold.planning.order import TIME_NAME, time_columns
from scaffold.planning.roles import Role, describe, is_named_as_index
from scaffold.planning.trend import Trends
from scaffold.support.reader.table import Table


def keep_telling_counters(table: Table, roles: dict[str, Role], trends: Trends) -> list[str]:
    """Give the role `number` to those that help to predict, and return their names."""
    counters = [
        name
        for name, role in roles.items()
        if role.detail in ("row index", "ID")
        and table[name].kind == "number"
        and not table[name].holds_codes
    ]
    if len(roles) == len(counters) == 1 and roles[counters[0]].detail == "row index":  # y and x
        roles[counters[0]] = describe(table[counters[0]], "number")
        return counters
    kept = []
    for name in counters:
        if is_named_as_index(name) and not TIME_NAME.fullmatch(name):
            continue
        if _may_predict(table, name, roles, trends) and trends.tells(name):
            roles[name] = describe(table[name], "number")
            kept.append(name)
            advice = f"counts up, and the target moves with it; --drop {name!r} leaves it out."
        else:
            advice = f"seems to number the rows; --number {name!r} keeps it."
        table.file.notes.append(f"{name!r} {advice}")
    return kept


def _may_predict(table: Table, name: str, roles: dict[str, Role], trends: Trends) -> bool:
    if time_columns(table, roles, [], lambda: False):  # the time is there already
        return False
    if TIME_NAME.fullmatch(name):
        return True
    # Files of classes are often put together one class after another, and then numbered.
    leads = name == next(iter(table.columns)) and roles[name].detail == "row index"
    if leads and trends.task == "classification":
        return False
    return not trends.is_sorted(table[name].numbers)
