"""The slides as one HTML file. Every k is worked out here, and the page only shows and hides."""

import base64
import hashlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from knn_cli.api.common.options import Progress
from knn_cli.api.common.result import Interface
from knn_cli.lesson.explain.steps import TITLE
from knn_cli.lesson.figure import Figure
from knn_cli.present.pages import Page, Pager, Slide
from knn_cli.present.storyboard import (
    CHANGE_K,
    CURVES,
    MOVE,
    PLAYGROUND,
    REGIONS,
    Hint,
    Storyboard,
    hints,
    method_line,
    playground,
)
from knn_cli.present.what_if import WhatIf
from knn_cli.render.html import blocks_as_html, stylesheet, text_as_html
from knn_cli.render.picture.saving import panels_as_svg

KS = (1, 2, 3, 4, 5, 6, 7, 9, 11, 15, 25)
COLUMNS, LINES = 84, 20
# The size of a slide's body in a picture's points, which sets how large its lettering looks.
BODY_WIDTH, BODY_HEIGHT = 530, 262
# What a picture's ticks, names and legend take.
AROUND_WIDTH, AROUND_HEIGHT = 50, 66
CHART_HEIGHT, NUMBER_LINE_HEIGHT = 80, 56
DOCUMENT = """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; \
style-src 'unsafe-inline'; script-src 'sha256-{digest}'">
<title>{title}</title>
<style>
{style}</style>
</head>
<body class="knn" data-k="{k}">
{slides}
<footer><span>{methods}</span> <nav>{buttons}</nav></footer>
<script>{script}</script>
</body>
</html>
"""


class Card(NamedTuple):
    """One page as HTML. `place` is its chapter, slide and page, and `layers` are r, c or both."""

    place: tuple[int, int, int]
    layers: str
    opening: str
    picture: str


def deck(what_if: WhatIf, interface: Interface, progress: Progress | None = None) -> str:
    first, rows = what_if.method.k, len(what_if.sheet.dataset)
    ks = sorted({first, *(k for k in KS if k <= rows)})
    offered = [
        hint for hint in hints(Storyboard(what_if, LINES), PLAYGROUND) if not hint.recalculates
    ]
    writer = CardWriter(Pager(COLUMNS, LINES, interface), offered)
    cards: dict[Card, list[int]] = {}
    methods = []
    for done, k in enumerate(ks, start=1):
        question = what_if.with_k(k)
        for card in writer.cards(question):
            cards.setdefault(card, []).append(k)
        line = text_as_html(interface.worded(method_line(question)))
        methods.append(f'<span data-ks="{k}"{"" if k == first else " hidden"}>{line}</span>')
        if progress:
            progress(done, len(ks))
    script = _resource("deck.js")
    return DOCUMENT.format(
        digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        title=TITLE,
        style=stylesheet() + _resource("deck.css"),
        k=first,
        slides="\n".join(_sections(cards, first)),
        methods="".join(methods),
        buttons=" ".join(map(_buttons, sorted(offered, key=lambda hint: hint != MOVE))),
        script=script,
    )


def _resource(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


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


def _buttons(hint: Hint) -> str:
    if hint in (MOVE, CHANGE_K):
        buttons = "".join(f'<button data-key="{key}">{key}</button>' for key in hint.keys)
        return f"<span>{buttons} {hint.does}</span>"
    return f'<button data-key="{hint.keys}"><b>{hint.keys}</b> {hint.does}</button>'


class CardWriter:
    def __init__(self, pager: Pager, offered: list[Hint]) -> None:
        self.pager, self.offered = pager, offered
        # Most pictures are the same for every k.
        self.drawn: dict[str, str] = {}

    def cards(self, what_if: WhatIf) -> Iterator[Card]:
        storyboard = Storyboard(what_if, LINES)
        for number, slides in enumerate(storyboard.chapters.values()):
            for at, slide in enumerate(slides()):
                yield from self._cards_of(slide, (number, at), "", what_if)
        for layers in (REGIONS,), (CURVES,), (REGIONS, CURVES):
            if all(layer in self.offered for layer in layers):
                layered = replace(what_if, regions=REGIONS in layers, curves=CURVES in layers)
                slide, keys = (
                    playground(layered, storyboard.views),
                    [layer.keys for layer in layers],
                )
                yield from self._cards_of(slide, (number, 0), "".join(keys), what_if)

    def _cards_of(
        self, slide: Slide, place: tuple[int, int], layers: str, what_if: WhatIf
    ) -> Iterator[Card]:
        for turn, page in enumerate(self.pager.pages(slide)):
            opening = self._opening(page, place[0] + 1, what_if.sheet.asked)
            yield Card((*place, turn), layers, opening, self._picture(page))

    def _opening(self, page: Page, number: int, asked: str) -> str:
        """All that comes before the picture."""
        text = blocks_as_html(piece.block for piece in page.pieces)
        if page.slide.chart:
            width = BODY_WIDTH * page.width / COLUMNS - AROUND_WIDTH
            text += f'<div class="chart">{self._svg(page.slide.chart, width, CHART_HEIGHT)}</div>'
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

    def _picture(self, page: Page) -> str:
        if page.picture is None:
            return ""
        width, height = BODY_WIDTH * (1 - page.width / COLUMNS), float(BODY_HEIGHT)
        if page.width == COLUMNS:
            width, height = BODY_WIDTH, BODY_HEIGHT * (1 - page.height / LINES)
        height = height - AROUND_HEIGHT if page.picture.panels[0].y_name else NUMBER_LINE_HEIGHT
        return self._svg(page.picture, width - AROUND_WIDTH, height)

    def _svg(self, figure: Figure, width: float, height: float) -> str:
        panel = figure.panels[0]
        # Regions are functions, which their text can't tell apart.
        key = "" if panel.regions or panel.voronoi else repr((figure, width, height))
        if not key or key not in self.drawn:
            self.drawn[key] = panels_as_svg(figure, (width, height))[0]
        return self.drawn[key]
