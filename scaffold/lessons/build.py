"""Puts a lesson's cells in order, for the student and for the teacher."""

import json
import zlib
from binascii import b2a_base64
from collections.abc import Callable, Iterator, Mapping, Sequence

from scaffold.catalog import Catalog, Entry
from scaffold.lessons import formats
from scaffold.lessons.cells import Cell, read_cells, snippet_names, starter
from scaffold.lessons.packing import packed_lesson
from scaffold.lessons.plan import make_plan
from scaffold.lessons.stamp import PACKED, Stamp
from scaffold.lessons.template import Template
from scaffold.output import Files

SETUP = """\
# @title Run this cell first: it unpacks the checks and the hints.
# The long line is Python, compressed so that the hints do not show before you ask.
# It uses no network. To read it, run print({name}["source"]).
# {stamp}
import base64
import zlib

{name} = {{}}
{name}["source"] = zlib.decompress(base64.b64decode("{packed}")).decode()
exec({name}["source"], {name})
lesson = {name}["start"](globals())"""
Table = Mapping[str, Sequence[float | str | None]]


def render_lesson(
    catalog: Catalog,
    entry: Entry,
    lang: str = "en",
    level: str = "guided",
    seed: int = 0,
    table: Table | None = None,
    notify: Callable[[str], None] = lambda _: None,
) -> Files:
    """The four files of a lesson. The last column of a teacher's `table` is the target."""
    template = Template(catalog, entry, lang)
    data = "table" if table else "example"
    stamp = Stamp(entry.name, lang, seed, data, edition=template.edition)
    words = template.words
    imports, *body = lesson_cells(template, seed, table)
    opening = [
        Cell(f"# {words.text('title')}\n\n{words.text('intro')}", markdown=True),
        Cell(words.text("page.how"), markdown=True),
    ]
    closing = [
        Cell(words.text("page.closing"), markdown=True),
        Cell(f"# {stamp}\nlesson.summary()"),
    ]
    files = Files()
    for name, shown in (("student/lesson", level), ("teacher/solution", None)):
        plan = make_plan(template, for_teacher=shown is None)
        packed = _pack(packed_lesson(template, plan))
        setup = Cell(SETUP.format(stamp=stamp, name=PACKED, packed=packed), folded=True)
        cells = [*opening, setup, imports, *_body(template, body, shown), *closing]
        cells = [cell for cell in cells if cell.text]
        files[f"{name}.ipynb"] = formats.notebook(cells, stamp, template.right_to_left)
        files[f"{name}.py"] = formats.script(cells)
    if words.borrowed:
        keys = ", ".join(sorted(words.borrowed))
        notify(f"These shared texts have no {lang} version, so they are in English: {keys}")
    return files


def lesson_cells(template: Template, seed: int, table: Table | None = None) -> list[Cell]:
    packed = _pack(json.dumps(table, separators=(",", ":"))) if table else ""
    return read_cells(template, {"seed": seed, "table": packed, "target": [*(table or [""])][-1]})


def _body(template: Template, cells: Sequence[Cell], level: str | None) -> Iterator[Cell]:
    """Each step gains its explanation. With no `level`, it keeps its solution."""
    words = template.words
    for cell in cells:
        if cell.question:
            yield _question(template, cell.question, for_teacher=level is None)
        if cell.step is None:
            yield cell
            continue
        step = template.steps[cell.step]
        number = list(template.steps).index(step.name) + 1
        title = words.text(f"steps.{step.name}.title")
        heading = words.pattern("page.step", ("number", "title")).format(number=number, title=title)
        if any(other.points != 1 for other in template.steps.values()):
            heading += " " + words.pattern("page.points", ("points",)).format(points=step.points)
        paragraphs = [f"## {heading}", words.text(f"steps.{step.name}.text")]
        if level is None and (names := snippet_names(template, step)):
            listed = ", ".join(f"`{name}`" for name in names)
            paragraphs.append(words.pattern("page.snippets", ("names",)).format(names=listed))
        yield Cell("\n\n".join(paragraphs), markdown=True)
        yield cell._replace(text=starter(template, step, cell.text, level)) if level else cell


def _question(template: Template, name: str, for_teacher: bool) -> Cell:
    words = template.words
    heading, question = words.text("page.question"), words.text(f"questions.{name}.text")
    paragraphs = [f"## {heading}", question, words.text("page.write")]
    if for_teacher:
        paragraphs.append(f"{words.text('page.sample')} {words.text(f'questions.{name}.answer')}")
    return Cell("\n\n".join(paragraphs), markdown=True)


def _pack(text: str) -> str:
    return b2a_base64(zlib.compress(text.encode()), newline=False).decode()
