"""Points out a file that is not what the class was given: another lesson, seed or data."""

import ast
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple, TypeVar

from scaffold.grading.submissions import Submission
from scaffold.lessons.stamp import PACKED, STEP, Stamp
from scaffold.notebooks import to_python

MAX_CELL = 5_000_000
Given = dict[str, tuple[str, ...]]
"""For each variable that is set outside the steps, the statements that set it."""
T = TypeVar("T")


class Version(NamedTuple):
    """What a file says about where it came from."""

    stamp: Stamp
    given: Given


def version_of(submission: Submission) -> Version:
    given: Given = {}
    before_the_steps = True
    for cell in submission.cells:
        before_the_steps = before_the_steps and not STEP.search(cell)
        for name, statement in _settings(cell):
            is_given = before_the_steps or name in given
            if is_given and statement not in given.get(name, ()):
                given[name] = (*given.get(name, ()), statement)
    return Version(submission.stamp, given)


def usual_version(versions: Sequence[Version]) -> Version:
    """What most of these files of one lesson have."""
    stamp = _most_common(version.stamp for version in versions)
    alike = [version.given for version in versions if version.stamp == stamp]
    names = Counter(name for given in alike for name in given)
    shared = [name for name, files in names.items() if 2 * files > len(alike)]
    return Version(stamp, {n: _most_common(g[n] for g in alike if n in g) for n in shared})


def differences(version: Version, usual: Version) -> list[str]:
    """A sentence for each. Another language is no difference."""
    own, stamp = version.stamp, usual.stamp
    if own.name != stamp.name:
        return [f"It is the lesson {own.name}, but the class was given {stamp.name}."]
    if own.data != stamp.data:
        return ["It was made with other data than the class's."]
    if own.seed != stamp.seed:
        return [f"It has the seed {own.seed}, and the class has {stamp.seed}."]
    if own.edition != stamp.edition:
        return ["It is another edition of the lesson than the class's."]
    changed = [name for name, code in usual.given.items() if version.given.get(name, code) != code]
    return [f"The given data or settings were changed: {', '.join(changed)}."] if changed else []


def _most_common(values: Iterable[T]) -> T:
    return Counter(values).most_common(1)[0][0]


@lru_cache(maxsize=200)  # a class's files share most of their cells
def _settings(cell: str) -> list[tuple[str, str]]:
    if len(cell) > MAX_CELL:
        return []
    try:
        statements = ast.parse(to_python(cell)).body
        pairs = [(name, ast.dump(s)) for s in statements for name in _changed_by(s)]
    except (SyntaxError, ValueError, RuntimeError, MemoryError):
        return []
    return [pair for pair in pairs if pair[0] not in ("lesson", PACKED)]


def _changed_by(statement: ast.stmt) -> Iterator[str]:
    match statement:
        case ast.Assign(targets=targets) | ast.Delete(targets=targets):
            for target in targets:
                yield from _variables(target)
        case ast.AugAssign(target=target):
            yield from _variables(target)
        case ast.Expr(value=ast.Call(func=ast.Attribute() as method, keywords=keywords)):
            if method.attr.endswith("seed"):
                yield "the seed"
            elif any(keyword.arg == "inplace" for keyword in keywords):
                yield from _variables(method.value)


def _variables(target: ast.expr) -> Iterator[str]:
    match target:
        case ast.Name(id=name):
            yield name
        case ast.Subscript(value=inner) | ast.Attribute(value=inner):
            yield from _variables(inner)
        case ast.Tuple(elts=elements):
            for element in elements:
                yield from _variables(element)
