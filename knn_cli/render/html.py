"""A lesson as one self-contained page, for a phone or for A4, or as a part of another page."""

import re
from base64 import b64encode
from collections.abc import Iterable
from dataclasses import replace
from html import escape

from knn_cli.lesson.blocks import (
    Answer,
    Bar,
    Blanks,
    Block,
    Cell,
    Command,
    Formula,
    Items,
    Lesson,
    Number,
    Paragraph,
    Plain,
    Span,
    Step,
    Table,
    Text,
    Tone,
    spans,
)
from knn_cli.lesson.figure import Figure
from knn_cli.maths.expression import (
    Expression,
    Fenced,
    Numeral,
    Over,
    Power,
    Root,
    Run,
    Symbol,
    Word,
    pieces,
)
from knn_cli.render import palette
from knn_cli.render.breaking import is_tall, signed_steps, terms_of, typeset_size
from knn_cli.render.characters import BARE_ROOT, visible
from knn_cli.render.formats import Document, template
from knn_cli.render.layout import SHORT_TABLE, Column, columns_of, on_paper

UPRIGHT = '<mi mathvariant="normal">{}</mi>'
TIGHT = '<mo lspace="0" rspace="0" stretchy="false">{}</mo>'
# An untrusted notebook drops the tags of MathML and keeps their text. So each sign that typesetting
# shows by position alone is written too, unseen, and what is left is the formula as a line of text.
UNSEEN = '<mtext style="display: none">{}</mtext>'
SIGNS = {
    " ": " ",
    "...": "<mi>…</mi>",
    ",": "<mo>,</mo>",
    **{sign: UPRIGHT.format(sign) for sign in "ΔΣ"},
    **{sign: TIGHT.format(sign) for sign in "()[]|√/"},
    # A line may start with one of these, and it still has something on its left.
    **{sign: f'<mo form="infix">{sign.replace("-", "−")}</mo>' for sign in "+-×·=≈→"},
}

# In characters. Browsers don't break MathML, so a long step comes in two widths.
PAGE_WIDTH, FORMULA_WIDTH, PHONE_WIDTH = 84, 76, 36

NUMERAL = re.compile(r"-[\d.]+")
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
<body class="knn">
<h1>{title}</h1>
{body}
</body>
</html>
"""


def write(lesson: Lesson, document: Document) -> str:
    style = stylesheet() + template("page.css")
    # A page keeps its tags, and a program that converts it would show the unseen signs.
    body = re.sub(UNSEEN.format("[^<]*"), "", _steps(lesson))
    page = PAGE.format(title=_escaped(lesson.title), style=style, body=body)
    return page.encode("ascii", "xmlcharrefreplace").decode() if document.ascii else page


def _escaped(text: str) -> str:
    return escape(visible(text), quote=False)


def _steps(lesson: Lesson) -> str:
    parts = []
    for number, step in lesson.headed_steps():
        parts.append(f'<section class="{step.kind}-step{" new-page" if step.new_page else ""}">')
        if step.title:
            badge = f'<span class="step">{number}</span> ' if number else ""
            parts.append(f"<h2>{badge}{text_as_html(step.title)}</h2>")
        parts += [blocks_as_html(step.blocks), "</section>"]
    return "\n".join(parts)


def fragment(lesson: Lesson) -> str:
    """For a notebook, whose font and colours it takes. Its rules reach nothing outside it.

    The answer comes first as well as last, since the working may run to several screens.
    """
    answers = [step.blocks for step in lesson.steps if step.kind in ("answer", "model")]
    steps = [*(Step("lead", "", blocks) for blocks in answers), *lesson.steps]
    body = re.sub(r"(?s)<svg .*?</svg>", _as_image, _steps(replace(lesson, steps=steps)))
    # Repeating the class makes these rules outrank the notebook's own for tables and headings.
    style = stylesheet().replace(".knn", ".knn.knn.knn")
    # The other classes stop the notebook reading a user's $ signs as maths.
    start = '<div class="knn tex2jax_ignore mathjax_ignore">'
    return f"{start}<style>\n{style}</style>\n{body}\n</div>"


def _as_image(svg: re.Match[str]) -> str:
    """An untrusted notebook keeps an image whole. It can't take the page's colours, though."""
    source = f"data:image/svg+xml;base64,{b64encode(svg[0].encode()).decode()}"
    described = "".join(re.findall('aria-label="([^"]*)"', svg[0])[:1])
    return f'<img src="{source}" alt="{described}" style="background-color: white">'


def blocks_as_html(blocks: Iterable[Block], width: int = PAGE_WIDTH) -> str:
    """To go inside an element of the class `knn`, on a page that has the `stylesheet`."""
    return "\n".join(map(_block, on_paper(blocks, width)))


def _block(block: Plain) -> str:
    match block:
        case Paragraph(text):
            return f"<p>{text_as_html(text)}</p>"
        case Items(texts):
            return f"<ul>{''.join(f'<li>{text_as_html(text)}</li>' for text in texts)}</ul>"
        case Answer():
            return f'<p class="answer">{text_as_html(block.text)}</p>'
        case Formula():
            steps = " ".join(map(_formula_step, signed_steps(block)))
            head = f'<span class="head">{mathml(block.head)}</span>'
            return f'<div class="formula">{head} <div style="display: inline">{steps}</div></div>'
        case Table():
            return _table(block)
        case Command(text):
            return f"<pre>{_escaped(text)}</pre>"
        case Blanks(labels):
            rules = " ".join(f"<span>{text_as_html(label)}</span>" for label in labels)
            return f'<p class="blanks">{rules}</p>'
    return _figure(block)


def _formula_step(step: Expression) -> str:
    wide, narrow = (
        " ".join(map(mathml, terms_of(step, width, typeset_size)))
        for width in (FORMULA_WIDTH, PHONE_WIDTH)
    )
    if wide == narrow:
        return f"<span>{wide}</span>"
    # An untrusted notebook drops an attribute that has no value.
    return f'<span class="wide">{wide}</span><span class="narrow" hidden="hidden">{narrow}</span>'


def _table(table: Table) -> str:
    columns = columns_of(table)
    head = "".join(map(_header, columns))
    rows: list[str] = []
    for cells in zip(*map(_column, columns), strict=True):
        is_ruled = len(rows) + 1 == table.rule_after < len(table.rows)
        start = '<tr class="rule" style="border-bottom: 2px dashed">' if is_ruled else "<tr>"
        rows.append(f"{start}{''.join(cells)}</tr>")
    body, look = "\n".join(rows), "scroll short" if len(rows) <= SHORT_TABLE else "scroll"
    if table.headers[-1] == "Distance":
        look += " to-distance"
    inner = f"<thead><tr>{head}</tr></thead>\n{body}"
    return f'<div class="{look}"><table>\n{inner}\n</table></div>'


def _header(column: Column) -> str:
    header = column.header
    text = text_as_html(header) if isinstance(header, str) else mathml(header)
    return f'<th class="number">{text}</th>' if column.numbers else f"<th>{text}</th>"


def _column(column: Column) -> list[str]:
    """Each number is two boxes of the column's widths, which meet at the point."""
    parts = [cell.text.partition(".") for cell in column.numbers]
    whole_width = max((len(whole) + whole.count("-") / 3 for whole, _, _ in parts), default=0)
    places_width = max((len(places) + len(point) / 2 for _, point, places in parts), default=0)
    if column.is_blank:
        return ['<td class="blank"></td>'] * len(column.cells)
    start = '<td class="number">' if column.numbers else "<td>"

    def written(cell: Cell) -> str:
        if isinstance(cell, Number):
            text = _with_minus(cell.text) if NUMERAL.match(cell.text) else cell.text
            whole, point, places = _escaped(text).partition(".")
            working = f"{mathml(cell.working)} " if cell.working else ""
            return (
                f'<td class="number">{working}{cell.sign} '
                f'<span style="min-width: {whole_width:.3g}ch">{whole}</span>'
                f'<span class="places" style="min-width: {places_width:g}ch">'
                f"{point}{places}</span></td>"
            )
        if isinstance(cell, Bar):
            look = f"width: {cell.share:.1%}; color: {palette.colour(cell.class_index)}"
            return f'<td><div class="bar"><div style="{look}"></div></div></td>'
        return f"{start}{text_as_html(cell)}</td>"

    return [written(cell) for cell in column.cells]


def _with_minus(numeral: str) -> str:
    return numeral.replace("-", "−")


def _figure(figure: Figure) -> str:
    from knn_cli.render.picture.saving import panels_as_svg  # Most sheets have no picture.

    panels = "\n".join(panels_as_svg(figure))
    caption = f'<figcaption class="quiet">{text_as_html(" ".join(figure.notes))}</figcaption>'
    return f'<figure><div class="panels">\n{panels}</div>\n{caption}</figure>'


def mathml(expression: Expression) -> str:
    start = '<math displaystyle="true">' if is_tall(expression) else "<math>"
    return f"{start}{_element(expression)}</math>"


def _element(expression: Expression) -> str:
    match expression:
        case Numeral(text):
            return f"<mn>{escape(_with_minus(text))}</mn>"
        case Word(text):
            # An <mtext> counts as a space, and takes the room from around a sign beside it.
            return UPRIGHT.format(escape(visible(text), quote=False))
        case Symbol(text):
            return SIGNS.get(text, f"<mi>{escape(text)}</mi>")
        case Run((Symbol("-"), negated)):
            return f"<mrow>{TIGHT.format('−')}{_element(negated)}</mrow>"
        case Over(top, bottom, False):
            above, *_, below = pieces(expression)
            return f"<mfrac>{_typeset(top, above)}{_typeset(bottom, below, ' / ')}</mfrac>"
        case Power(base, exponent):
            is_digits = isinstance(exponent, Numeral) and exponent.text.isdigit()
            raised = _typeset(exponent, exponent if is_digits else Fenced(exponent), "^")
            return f"<msup>{_element(base)}{raised}</msup>"
        case Root(inner):
            return f"<msqrt>{_typeset(inner, pieces(expression)[-1], '√')}</msqrt>"
        case Fenced(inner, fences) if is_tall(inner):
            return f"<mrow><mo>{fences[0]}</mo>{_element(inner)}<mo>{fences[1]}</mo></mrow>"
    return f"<mrow>{''.join(map(_element, pieces(expression)))}</mrow>"


def _typeset(part: Expression, in_a_line: Expression, sign: str = "") -> str:
    """A part that in a line of text would follow a `sign`, and perhaps be in brackets."""
    before, after = (sign, "") if in_a_line is part else (f"{sign}(", ")")
    before, after = (text and UNSEEN.format(text) for text in (before, after))
    return f"<mrow>{before}{_element(part)}{after}</mrow>" if before else _element(part)


def stylesheet() -> str:
    return template("lesson.css")


def text_as_html(text: Text) -> str:
    return "".join(map(_span, spans(text)))


def _span(span: Span) -> str:
    text = _escaped(span.text)
    if span.class_index is not None:
        colour, symbol = palette.colour(span.class_index), palette.shape(span.class_index).symbol
        return f'<span class="class" style="color: {colour}">{symbol}&nbsp;<bdi>{text}</bdi></span>'
    if span.tone is Tone.CODE:
        return f"<code>{text}</code>"
    text = BARE_ROOT.sub(lambda root: mathml(Root(Numeral(root[1]))), text).replace("≈ ", "≈&nbsp;")
    if span.tone is Tone.PLAIN:
        return text
    tag = "span" if span.tone is Tone.QUIET else "b"
    return f'<{tag} class="{span.tone.name.lower()}">{text}</{tag}>'
