"""Names that are used and never defined, and the places where they could be."""

from collections.abc import Iterator

from scaffold.fitting.code import MODULE, Code
from scaffold.fitting.cursor import Cursor
from scaffold.fitting.variables import PROVIDED


def undefined_names(cursor: Cursor) -> list[str]:
    """Those that the statement at the cursor reads."""
    code, at = _whole(cursor)
    if at is None or "*" in code.bindings:
        return []
    names = (name for name in code.statements[at].reads if name.isidentifier())
    unbound = (name for name in names if name not in PROVIDED and not code.binding(name, at))
    # A loop may read what a later line of it has bound, the time before.
    return sorted(
        name
        for name in unbound
        if not any(b.at > at and code.same_variable(name, at, b.at) for b in code.bindings[name])
    )


def places_to_define(name: str, cursor: Cursor) -> Iterator[tuple[Cursor, str]]:
    """A new line and its margin: before the first use and its loops, or before a call of it.

    A function's caller comes first, since an optimizer must outlive one epoch.
    """
    code, at = _whole(cursor)
    assert at is not None
    scope = code.scopes[at]
    first = next(read for read in code.reads[name] if code.scopes[read] == scope)
    callers = [] if scope == MODULE else code.callers(scope)[:1]
    for use in [*(call for call, _ in callers if code.scopes[call] == MODULE), first]:
        start = code.start_of(min([use, *code.loops(use)]))
        if code.first <= start < code.here:
            line, lines = code.lines[start], cursor.lines()
            lines.insert(line.number, "")
            yield cursor._replace(text="\n".join(lines), line=line.number), line.margin


def _whole(cursor: Cursor) -> tuple[Code, int | None]:
    """All the code, and the statement at the cursor."""
    code = Code(cursor._replace(line=len(cursor.lines())), "")
    own = range(code.first, code.here)
    around = (at for at in own if code.lines[at].number <= cursor.line < code.lines[at].end)
    return code, next(around, None)
