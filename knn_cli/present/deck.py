"""Slides as HTML, and the deck: one file that has every k worked out, and only shows and hides."""

import base64
import hashlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from knn_cli.api.common import Progress
from knn_cli.lesson.blocks import Block, Formula, Plain, Table
from knn_cli.lesson.explain.steps import TITLE
from knn_cli.lesson.figure import Figure, Spot
from knn_cli.maths.expression import as_text
from knn_cli.present import storyboard
from knn_cli.present.pages import GUTTER, Page, Pager, Piece, Slide
from knn_cli.present.storyboard import CHANGE_K, CURVES, MOVE, PLAYGROUND, REGIONS, Hint, Storyboard
from knn_cli.present.what_if import WhatIf
from knn_cli.render.breaking import is_tall
from knn_cli.render.formats import template
from knn_cli.render.html import PAGE, STYLE, blocks_as_html, text_as_html
from knn_cli.render.layout import laid_out, on_paper
from knn_cli.render.picture.saving import panels_as_svg
from knn_cli.render.terminal.pen import Pen

KS = (1, 2, 3, 4, 5, 6, 7, 9, 11, 15, 25)
# So much text fits a slide in its smallest type, which is 28 pixels high on a 1080p screen.
COLUMNS, LINES = 84, 20
# The size of a slide's body in a picture's points, which sets how large its lettering looks.
BODY_WIDTH, BODY_HEIGHT = 530, 262
# What a picture's ticks, names and legend take.
AROUND_WIDTH, AROUND_HEIGHT = 50, 66
CHART_HEIGHT, NUMBER_LINE_HEIGHT = 80, 56
LAYERS = REGIONS, CURVES
FULL_SCREEN = Hint("f", "full screen")
LONGEST_TYPESET_HEADER = 24


class WebPager(Pager):
    """The browser sets the type as large as fits, and these pages fit it at its smallest."""

    def pages(self, slide: Slide) -> list[Page]:
        if slide.title == PLAYGROUND and slide.picture:
            # Whatever the text is, the picture must not move from under the pointer.
            picture, width = replace(slide.picture, notes=()), (self.width - GUTTER) // 2
            blank = Page(slide, [], picture, width, self.height)
            return self._flow(blank, self._needed(slide, width))
        return self._arranged(slide)

    def _pieces(self, blocks: Sequence[Block], width: int) -> list[Piece]:
        parts = on_paper(map(_with_headers_that_wrap, laid_out(blocks, width, Pen())), COLUMNS)
        pieces = super()._pieces([*parts], width)
        for block, lines in pieces:
            if isinstance(block, Formula) and any(map(is_tall, block.steps)):
                # A fraction is stacked, so it takes two lines and some space round them.
                lines += [[] for _ in range(len(lines) + 1)]
        return pieces


PAGER = WebPager(COLUMNS, LINES)


def _with_headers_that_wrap(block: Plain) -> Plain:
    """Typeset maths can't wrap, so Δ and a form's whole question would take a page a column."""
    if not isinstance(block, Table):
        return block
    texts = (head if isinstance(head, str) else as_text(head) for head in block.headers)
    pairs = zip(block.headers, texts, strict=True)
    headers = [text if len(text) > LONGEST_TYPESET_HEADER else head for head, text in pairs]
    return replace(block, headers=headers)


def document(body: str, method: str, offered: Sequence[Hint], *, is_live: bool) -> str:
    script = template("present/slides.js") + template(f"present/{'live' if is_live else 'deck'}.js")
    style = STYLE + template("present/deck.css") + (template("present/live.css") if is_live else "")
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    server = "self" if is_live else "none"
    allowed = f"style-src 'unsafe-inline'; connect-src '{server}'; script-src 'sha256-{digest}'"
    buttons = "".join(map(button, [MOVE, CHANGE_K, *offered, storyboard.THEME, FULL_SCREEN]))
    footer = f'<span id="method">{method}</span><span id="counter"></span><nav>{buttons}</nav>'
    body += f"\n<footer>{footer}</footer>\n<script>{script}</script>"
    return PAGE.format(allowed=allowed, title=TITLE, style=style, body=body)


def button(hint: Hint, is_on: bool | None = None) -> str:
    if hint in (MOVE, CHANGE_K):
        buttons = "".join(f'<button data-key="{key}">{key}</button>' for key in hint.keys)
        return f"<span>{buttons} {hint.does}</span>"
    state = "" if is_on is None else f' aria-pressed="{str(is_on).lower()}"'
    return f'<button data-key="{hint.keys}"{state}><kbd>{hint.keys}</kbd> {hint.does}</button>'


def opening_of(page: Page, number: int, asked: str) -> str:
    """A slide's HTML as far as its picture. One <div> is left open."""
    # Wide tables are in parts already.
    text = blocks_as_html([piece.block for piece in page.pieces], 10 * COLUMNS)
    # A header such as bill_length_mm may break after each _, but not between ? and ².
    text = text.replace("?²", "?&NoBreak;²")
    text = re.sub(r"<th\b.*?</th>", lambda header: header[0].replace("_", "_<wbr>"), text)
    if page.slide.chart:
        size = BODY_WIDTH * page.width / COLUMNS - AROUND_WIDTH, CHART_HEIGHT
        text += f'<div class="chart">{panels_as_svg(page.slide.chart, size)[0]}</div>'
    layout, share = "alone", 1.0
    if page.picture and page.width < COLUMNS:
        layout, share = "beside", page.width / COLUMNS
    elif page.picture:
        layout, share = "beneath", page.height / LINES
    return (
        f'<h2><span class="step">{number}</span>{text_as_html(page.slide.title)} '
        f'<span class="asked">{text_as_html(asked)}</span></h2>\n'
        f'<div class="{layout}"><div class="text" style="flex-basis: {share:.0%}">{text}</div>'
    )


def picture_size(page: Page, picture: Figure) -> Spot:
    """In points, inside the axes."""
    width, lines = BODY_WIDTH * (1 - page.width / COLUMNS), page.height
    if page.width == COLUMNS:
        width, lines = BODY_WIDTH, LINES - page.height
    height = BODY_HEIGHT * lines / LINES - AROUND_HEIGHT
    return width - AROUND_WIDTH, height if picture.panels[0].y_name else NUMBER_LINE_HEIGHT


class Card(NamedTuple):
    """One page as HTML. `place` is its chapter, slide and page, and `layers` are r, c or both."""

    place: tuple[int, int, int]
    layers: str
    opening: str
    picture: str


def deck(what_if: WhatIf, progress: Progress | None = None) -> str:
    first, rows = what_if.method.k, len(what_if.sheet.dataset)
    ks = sorted({first, *(k for k in KS if k <= rows)})
    layers = [hint for hint in Storyboard(what_if, LINES).hints(PLAYGROUND) if hint in LAYERS]
    cards: dict[Card, list[int]] = {}
    methods = ""
    for done, k in enumerate(ks, start=1):
        board = Storyboard(what_if.with_k(k), LINES)
        for card in _cards(board, layers):
            cards.setdefault(card, []).append(k)
        hidden = "" if k == first else " hidden"
        methods += f'<span data-ks="{k}"{hidden}>{text_as_html(board.method)}</span>'
        if progress:
            progress(done, len(ks))
    return document("\n".join(_sections(cards, first)), methods, layers, is_live=False)


def _cards(board: Storyboard, offered: list[Hint]) -> Iterator[Card]:
    """Every slide, and then the playground again with each choice of layers."""
    slides = [
        (chapter, at, "", slide)
        for chapter, make in enumerate(board.chapters.values())
        for at, slide in enumerate(make())
    ]
    for layers in (REGIONS,), (CURVES,), LAYERS:
        if all(layer in offered for layer in layers):
            slide = board.playground(REGIONS in layers, CURVES in layers)
            keys = "".join(layer.keys for layer in layers)
            slides.append((len(board.chapters) - 1, 0, keys, slide))
    for chapter, at, keys, slide in slides:
        for turn, page in enumerate(PAGER.pages(slide)):
            opening = opening_of(page, chapter + 1, board.sheet.asked)
            svg = page.picture and panels_as_svg(page.picture, picture_size(page, page.picture))[0]
            yield Card((chapter, at, turn), keys, opening, svg or "")


def _sections(cards: dict[Card, list[int]], first: int) -> Iterator[str]:
    """The first k's slides are whole, for a viewer that runs no script. Others share pictures."""
    numbers: dict[str, int] = {}
    for card in sorted(cards, key=lambda card: card.place):
        ks, picture = cards[card], ""
        is_shown = first in ks and not card.layers
        if card.picture:
            svg = card.picture if is_shown or card.picture not in numbers else ""
            number = numbers.setdefault(card.picture, len(numbers))
            picture = f'<div class="picture" data-picture="{number}">{svg}</div>'
        yield (
            f'<section data-place="{" ".join(map(str, card.place))}" '
            f'data-ks="{" ".join(map(str, ks))}" data-layers="{card.layers}"'
            f"{'' if is_shown else ' hidden'}>{card.opening}{picture}</div></section>"
        )
