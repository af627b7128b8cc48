"""Lays out report.html: one file that needs no other, so that it can be sent as it is."""

import io
import warnings
from base64 import b64encode
from html import escape
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from matplotlib.figure import Figure

STYLE = """
body { font: 16px/1.55 system-ui, sans-serif; color: #1c2430; background: white;
       max-width: 52rem; margin: 2.5rem auto; padding: 0 1rem }
h1 { margin-bottom: 0 }
h2 { font-size: 1.2rem; margin: 2.2rem 0 .6rem }
p { margin: .5rem 0; overflow-wrap: anywhere }
.subtitle, td.words { color: #5a6472 }
.summary { background: #f1f5fa; border-radius: 8px; padding: .7rem 1.2rem }
.warning { background: #fff4dd; border-left: 4px solid #d98e00; padding: .6rem 1rem }
.table { overflow-x: auto }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .3rem .7rem; text-align: right; border-bottom: 1px solid #dfe3e8;
         unicode-bidi: plaintext; white-space: nowrap }
th:first-child, td:first-child, .words { text-align: left }
td.words { font-size: .9rem; font-weight: 400; white-space: normal }
tr.chosen { font-weight: 600; background: #f1f5fa }
img { max-width: 100% }
"""


class Grid(NamedTuple):
    """A table. The first row holds the headings."""

    rows: list[list[str]]
    chosen: str | None = None  # the first cell of the row to highlight
    ends_in_words: bool = False


def make_page(
    title: str, subtitle: str, summary: list[str], cautions: list[str], sections: dict[str, Any]
) -> str:
    """A section is a sentence, a Grid, a Figure, or a list of those."""
    lines = [
        '<!doctype html><html lang="en"><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{escape(title)}</title><style>{STYLE}</style>",
        f'<h1>{escape(title)}</h1><p class="subtitle">{escape(subtitle)}</p>',
        f'<h2>In short</h2><div class="summary">{to_html(summary, "")}</div>',
    ]
    for caution in cautions:
        lines.append(f'<p class="warning">{escape(caution)}</p>')
    for heading, content in sections.items():
        lines.append(f"<h2>{escape(heading)}</h2>{to_html(content, heading)}")
    return "\n".join(lines) + "\n"


def to_html(content: Any, heading: str) -> str:
    if isinstance(content, Grid):
        return grid_to_html(content)
    if hasattr(content, "savefig"):
        return f'<img alt="{escape(heading)}" src="data:image/svg+xml;base64,{to_svg(content)}">'
    if isinstance(content, list):
        return "".join(to_html(item, heading) for item in content)
    return f"<p>{escape(str(content))}</p>"


def grid_to_html(grid: Grid) -> str:
    lines = []
    for number, row in enumerate(grid.rows):
        tag = "td" if number else "th"
        cells = [f"<{tag}>{escape(cell)}</{tag}>" for cell in row]
        if grid.ends_in_words:
            cells[-1] = f'<{tag} class="words">{escape(row[-1])}</{tag}>'
        start = '<tr class="chosen">' if number and row[0] == grid.chosen else "<tr>"
        lines.append(f"{start}{''.join(cells)}</tr>")
    return f'<div class="table"><table>{"".join(lines)}</table></div>'


def to_svg(figure: "Figure") -> str:
    svg = io.BytesIO()
    with warnings.catch_warnings():  # the browser draws the text, with its own fonts
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not")
        figure.savefig(svg, format="svg", dpi=150)
    return b64encode(svg.getvalue()).decode()


def new_figure(height: float) -> "Figure":
    """matplotlib is imported only here, because it is slow to import and predicting needs none."""
    from matplotlib import figure, rcParams

    # Labels show as they are, in any script and with any number of $ signs.
    rcParams.update({"svg.fonttype": "none", "text.parse_math": False})
    return figure.Figure(figsize=(8, height), layout="constrained")
