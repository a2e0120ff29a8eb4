"""A lesson as one self-contained page, for a phone or for A4, or as a part of another page."""

import re
from base64 import b64encode
from collections.abc import Iterable, Iterator
from dataclasses import replace
from html import escape

from knn_cli.lesson import blocks
from knn_cli.lesson.blocks import Block, Lesson, Plain, Span, Step, Table, Text, Tone
from knn_cli.lesson.figure import Figure
from knn_cli.maths import expression as maths
from knn_cli.maths.expression import Expression, Fenced, Numeral, Root, Symbol, pieces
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
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; {allowed}">
<title>{title}</title>
<style>
{style}</style>
</head>
<body class="knn">
{body}
</body>
</html>
"""
STYLE = template("render/lesson.css")


def write(lesson: Lesson, document: Document) -> str:
    title, style = _escaped(lesson.title), STYLE + template("render/page.css")
    # A page keeps its tags, and a program that converts it would show the unseen signs.
    body = f"<h1>{title}</h1>\n" + re.sub(UNSEEN.format("[^<]*"), "", _steps(lesson))
    allowed = "img-src data:; style-src 'unsafe-inline'"
    page = PAGE.format(allowed=allowed, title=title, style=style, body=body)
    return page.encode("ascii", "xmlcharrefreplace").decode() if document.ascii else page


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
    answers = [step for step in lesson.steps if step.kind in ("answer", "model")]
    steps = [*(Step("lead", "", answer.blocks) for answer in answers), *lesson.steps]
    body = re.sub(r"(?s)<svg .*?</svg>", _as_image, _steps(replace(lesson, steps=steps)))
    # Repeating the class makes these rules outrank the notebook's own for tables and headings.
    style = STYLE.replace(".knn", ".knn.knn.knn")
    # The other classes stop the notebook reading a user's $ signs as maths.
    start = '<div class="knn tex2jax_ignore mathjax_ignore">'
    return f"{start}<style>\n{style}</style>\n{body}\n</div>"


def _as_image(svg: re.Match[str]) -> str:
    """An untrusted notebook keeps an image whole. It can't take the page's colours, though."""
    source = f"data:image/svg+xml;base64,{b64encode(svg[0].encode()).decode()}"
    described = "".join(re.findall('aria-label="([^"]*)"', svg[0])[:1])
    return f'<img src="{source}" alt="{described}" style="background-color: white">'


def blocks_as_html(content: Iterable[Block], width: int = PAGE_WIDTH) -> str:
    """To go inside an element of the class `knn`, on a page that has the `STYLE`."""
    return "\n".join(map(_block, on_paper(content, width)))


def _block(block: Plain) -> str:
    match block:
        case blocks.Paragraph(text):
            return f"<p>{text_as_html(text)}</p>"
        case blocks.Items(texts):
            return f"<ul>{''.join(f'<li>{text_as_html(text)}</li>' for text in texts)}</ul>"
        case blocks.Answer():
            return f'<p class="answer">{text_as_html(block.text)}</p>'
        case blocks.Formula():
            steps = " ".join(map(_formula_step, signed_steps(block)))
            head = f'<span class="head">{mathml(block.head)}</span>'
            return f'<div class="formula">{head} <div style="display: inline">{steps}</div></div>'
        case Table():
            return _table(block)
        case blocks.Command(text):
            return f"<pre>{_escaped(text)}</pre>"
        case blocks.Blanks(labels):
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
    rows = []
    for count, cells in enumerate(zip(*map(_cells, columns), strict=True), start=1):
        is_ruled = count == table.rule_after < len(table.rows)
        start = '<tr class="rule" style="border-bottom: 2px dashed">' if is_ruled else "<tr>"
        rows.append(f"{start}{''.join(cells)}</tr>")
    look = "scroll short" if len(rows) <= SHORT_TABLE else "scroll"
    if table.headers[-1] == "Distance":
        look += " to-distance"
    head, body = "".join(map(_header, columns)), "\n".join(rows)
    return f'<div class="{look}"><table>\n<thead><tr>{head}</tr></thead>\n{body}\n</table></div>'


def _header(column: Column) -> str:
    header = column.header
    text = text_as_html(header) if isinstance(header, str) else mathml(header)
    return f'<th class="number">{text}</th>' if column.numbers else f"<th>{text}</th>"


def _cells(column: Column) -> Iterator[str]:
    """Each number is two boxes of the column's widths, which meet at the point."""
    whole_width = max((len(whole) + whole.count("-") / 3 for whole in column.wholes), default=0)
    places_width = len(column.decimals) - column.decimals.startswith(".") / 2
    for cell in column.cells:
        if column.is_blank:
            yield '<td class="blank"></td>'
        elif isinstance(cell, blocks.Number):
            text = cell.text.replace("-", "−") if NUMERAL.match(cell.text) else cell.text
            whole, point, places = _escaped(text).partition(".")
            working = f"{mathml(cell.working)} " if cell.working else ""
            yield (
                f'<td class="number">{working}{cell.sign} '
                f'<span style="min-width: {whole_width:.3g}ch">{whole}</span>'
                f'<span class="places" style="min-width: {places_width:g}ch">'
                f"{point}{places}</span></td>"
            )
        elif isinstance(cell, blocks.Bar):
            look = f"width: {cell.share:.1%}; color: {palette.colour(cell.class_index)}"
            yield f'<td><div class="bar"><div style="{look}"></div></div></td>'
        else:
            start = '<td class="number">' if column.numbers else "<td>"
            yield f"{start}{text_as_html(cell)}</td>"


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
            return f"<mn>{escape(text.replace('-', '−'))}</mn>"
        case maths.Word(text):
            # An <mtext> counts as a space, and takes the room from around a sign beside it.
            return UPRIGHT.format(_escaped(text))
        case Symbol(text):
            return SIGNS.get(text, f"<mi>{escape(text)}</mi>")
        case maths.Run((Symbol("-"), negated)):
            return f"<mrow>{TIGHT.format('−')}{_element(negated)}</mrow>"
        case maths.Over(top, bottom, False):
            above, *_, below = pieces(expression)
            return f"<mfrac>{_typeset(top, above)}{_typeset(bottom, below, ' / ')}</mfrac>"
        case maths.Power(base, exponent):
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


def _escaped(text: str) -> str:
    return escape(visible(text), quote=False)


def text_as_html(text: Text) -> str:
    return "".join(map(_span, blocks.spans(text)))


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
