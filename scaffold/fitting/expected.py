"""The names that the code below the cursor expects a block to bind."""

from operator import attrgetter

from scaffold.fitting.roles import Variable
from scaffold.fitting.roles_of_blocks import OBJECTS
from scaffold.fitting.variables import MODELS, RESULTS, Variables

REPLACEABLE = (*OBJECTS, *MODELS, *RESULTS, "scaler")


def expected_variables(variables: Variables) -> list[Variable]:
    """First those that nothing binds, then the spent ones, each at the statement that reads it.

    A variable is spent when it has done its job above, and the code below starts that job again.
    """
    code, spent = variables.code, []
    for variable in variables.bound:
        if code.scopes[variable.at] != code.scopes[code.here]:
            continue
        kind = variable.role.kind
        if variables.is_alternative(variable.at):
            read = variables.next_read(variable.name)
        elif kind in ("X", "y") and _is_split_spent(variables, variable.at):
            # A part that nothing reads is replaced too, or it would not match the others.
            read = variables.next_read(variable.name) or len(code.lines) - 1
        elif kind in REPLACEABLE and (read := variables.next_read(variable.name)):
            read = read if _is_spent(variables, variable, read) else None
        else:
            read = None
        if read:
            spent.append(variable._replace(at=read))
    by_line = attrgetter("at")
    return [*sorted(variables.unbound, key=by_line), *sorted(spent, key=by_line)]


def _is_spent(variables: Variables, variable: Variable, read: int) -> bool:
    code, (name, (kind, _, _), bound) = variables.code, variable
    fits = [at for at, _ in variables.calls(name, "fit fit_transform")]
    if read in fits and fits[0] < code.here:
        return True
    has_served = any(bound < at < code.here for at in code.reads[name])
    if kind in RESULTS:
        return has_served or variables.is_left_over(name)
    if kind == "network" and has_served:
        optimizers = (v.name for v in variables.visible if v.role.kind == "optimizer")
        return not any(map(variables.next_read, optimizers)) and _trains_below(variables)
    if kind in ("criterion", "optimizer", "scheduler") and _trains_below(variables):
        has_trained = any(bound < at < code.here for at in variables.trainings)
        return has_trained or variables.is_outdated(variable)
    if kind == "device" and has_served:
        return variables.first_move is None or variables.first_move > code.here
    return variables.is_outdated(variable)


def _is_split_spent(variables: Variables, at: int) -> bool:
    """A split is replaced as a whole: once a model has learned from it, and another is to."""
    code = variables.code
    if len(code.statements[at].binds) < 2:
        return False
    unbound = {variable.role[:2] for variable in variables.unbound}
    has_new_targets = ("y", "train") in unbound and ("y", "val") not in unbound
    has_new_rows = variables.has_happened_since(at, "rows")
    has_served = any(at < step < code.here for step in variables.trainings)
    return (has_new_targets or has_new_rows) and has_served and _trains_below(variables)


def _trains_below(variables: Variables) -> bool:
    return max(variables.trainings, default=0) > variables.code.here
