"""A lesson as one self-contained page, for a phone or for A4."""

from collections.abc import Sequence
from html import escape
from pathlib import Path

from knn_cli.lesson.blocks import (
    Answer,
    Bar,
    Cell,
    Command,
    Formula,
    Items,
    Lesson,
    Number,
    Paragraph,
    Plain,
    Room,
    Span,
    Table,
    Text,
    Tone,
    joined,
    quiet,
    spans,
    strong,
)
from knn_cli.lesson.figure import Figure
from knn_cli.maths.expression import sign_of
from knn_cli.maths.text import as_text, lead_in
from knn_cli.render import palette
from knn_cli.render.characters import visible
from knn_cli.render.layout import laid_out
from knn_cli.render.terminal.pen import Pen

PAGE_WIDTH = 84
SHORT_TABLE = 22
PAGE = """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; \
style-src 'unsafe-inline'">
<title>{title}</title>
<style>
{style}</style>
</head>
<body>
<h1>{title}</h1>
{body}
</body>
</html>
"""


def html(lesson: Lesson) -> str:
    parts = []
    for number, step in lesson.headed_steps():
        parts.append(f'<section class="{step.kind}-step{" new-page" * step.new_page}">')
        if step.title:
            badge = f'<span class="step">{number}</span>' if number else ""
            parts.append(f"<h2>{badge}{_text(step.title)}</h2>")
        parts += [*map(_block, laid_out(step.blocks, PAGE_WIDTH, Pen())), "</section>"]
    style = Path(__file__).with_name("page.css").read_text(encoding="utf-8")
    return PAGE.format(title=_text(lesson.title), style=style, body="\n".join(parts))


def _block(block: Plain) -> str:
    match block:
        case Paragraph(text):
            return f"<p>{_text(text)}</p>"
        case Items(texts):
            return f"<ul>{''.join(f'<li>{_text(text)}</li>' for text in texts)}</ul>"
        case Answer(label, value, rest):
            return f'<p class="answer">{_text((strong(f"{label}: "), value, rest))}</p>'
        case Formula(head, steps):
            written = " ".join(
                f"<span>{sign_of(step)} {_text(as_text(step))}</span>" for step in steps
            )
            return f'<p class="formula">{_text(strong(as_text(head)))} {written}</p>'
        case Table():
            return _table(block)
        case Command(text):
            return f"<pre>{_text(text)}</pre>"
        case Room(lines):
            return f'<div style="height: {lines * 1.5}em"></div>'
    return _figure(block)


def _text(text: Text) -> str:
    return "".join(map(_span, spans(text)))


def _span(span: Span) -> str:
    text = escape(visible(span.text), quote=False)
    if span.class_index is not None:
        colour, symbol = palette.colour(span.class_index), palette.shape(span.class_index).symbol
        return f'<span class="class" style="color: {colour}">{symbol}&nbsp;<bdi>{text}</bdi></span>'
    if span.tone is Tone.CODE:
        return f"<code>{text}</code>"
    return (
        text if span.tone is Tone.PLAIN else f'<span class="{span.tone.name.lower()}">{text}</span>'
    )


def _table(table: Table) -> str:
    columns = [_column(cells) for cells in zip(*table.rows, strict=True)]
    head = "".join(
        f'<th class="number">{_text(header)}</th>'
        if isinstance(cell, Number)
        else f"<th>{_text(header)}</th>"
        for header, cell in zip(map(as_text, table.headers), table.rows[0], strict=True)
    )
    rows = [
        ('<tr class="rule">' if number == table.rule_after < len(table.rows) else "<tr>")
        + "".join(cells)
        + "</tr>"
        for number, cells in enumerate(zip(*columns, strict=True), start=1)
    ]
    body, short = "\n".join(rows), " short" * (len(rows) <= SHORT_TABLE)
    inner = f"<thead><tr>{head}</tr></thead>\n{body}"
    return f'<div class="scroll{short}"><table>\n{inner}\n</table></div>'


def _column(cells: Sequence[Cell]) -> list[str]:
    """Each number is two boxes of the column's widths, which meet at the point."""
    parts = [cell.text.partition(".") for cell in cells if isinstance(cell, Number)]
    whole_width = max((len(whole) for whole, _, _ in parts), default=0)
    places_width = max((len(places) + len(point) / 2 for _, point, places in parts), default=0)

    def written(cell: Cell) -> str:
        if isinstance(cell, Number):
            whole, point, places = cell.text.partition(".")
            return (
                f'<td class="number">{_text(lead_in(cell))} '
                f'<span style="min-width: {whole_width}ch">{_text(whole)}</span>'
                f'<span class="places" style="min-width: {places_width}ch">'
                f"{point}{_text(places)}</span></td>"
            )
        if isinstance(cell, Bar):
            look = f"width: {cell.share:.1%}; color: {palette.colour(cell.class_index)}"
            return f'<td><div class="bar"><div style="{look}"></div></div></td>'
        return f"<td>{_text(cell)}</td>" if any(cells) else '<td class="blank"></td>'

    return [written(cell) for cell in cells]


def _figure(figure: Figure) -> str:
    from knn_cli.render.picture.saving import (
        panels_as_svg,  # matplotlib takes half a second to load.
    )

    classes = (Span(label, class_index=index) for index, label in enumerate(figure.classes))
    caption = _text((*joined(classes, " "), " ", quiet(" ".join(figure.notes))))
    panels = "\n".join(panels_as_svg(figure))
    return (
        f'<figure><div class="panels">\n{panels}</div>\n<figcaption>{caption}</figcaption></figure>'
    )
