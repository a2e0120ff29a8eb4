"""A figure as PNG, SVG or PDF, through matplotlib."""

import io
import logging
import math
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from matplotlib import rc_context, rcdefaults, rcParams
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Page
from matplotlib.lines import Line2D

from knn_cli.errors import InputError
from knn_cli.lesson.figure import Figure, Panel
from knn_cli.render import palette
from knn_cli.render.characters import visible
from knn_cli.render.picture.fonts import fonts_for
from knn_cli.render.picture.painting import paint
from knn_cli.words import listed

# Sizes are in inches. Around each panel is room for its ticks, names and title.
PANEL_WIDTH, PANEL_HEIGHT, LINE_HEIGHT = 4.2, 3.6, 1.1
ROOM_ACROSS, ROOM_DOWN = 0.9, 1.0
MOST_ABREAST = 3
# Left out so that the same lesson gives the same bytes.
NO_STAMPS = {
    "png": {"Software": None},
    "svg": {"Date": None, "Creator": None, "Format": None, "Type": None},
    "pdf": {"CreationDate": None},
}


def picture(figure: Figure, title: str, kind: str) -> bytes:
    with _settings(figure, title) as missing:
        if missing and kind != "svg":
            raise InputError(
                f"No installed font can draw {listed(sorted(missing))}. Install one that can, such "
                "as Noto, or save the picture as .svg, which uses the fonts of whoever opens it."
            )
        page, axes = _page(figure, figure.panels)
        _add_key(page, axes, figure, title)
        return _saved(page, kind)


def panels_as_svg(figure: Figure) -> Iterator[str]:
    """Each panel alone and ready to go inside HTML, so that a phone can stack them."""
    with _settings(figure, ""):
        for panel in figure.panels:
            svg = _saved(_page(figure, [panel])[0], "svg").decode()
            yield svg[svg.index("<svg") :]


@contextmanager
def _settings(figure: Figure, title: str) -> Iterator[set[str]]:
    """Gives the characters that no font has."""
    texts = [title, *figure.classes, *figure.notes, figure.shading.name if figure.shading else ""]
    for panel in figure.panels:
        texts += [panel.x_name, panel.y_name or "", *(mark.label for mark in panel.marks)]
    families, missing = fonts_for("".join(texts))
    logging.getLogger("matplotlib").setLevel(logging.ERROR)
    with rc_context(), warnings.catch_warnings(action="ignore"):
        rcdefaults()
        ours: dict[Any, object] = {
            "font.family": [*families, "sans-serif"],
            "text.parse_math": False,
            "axes.formatter.useoffset": False,
            "axes.formatter.limits": (-6, 9),
            "svg.fonttype": "none",
            "svg.hashsalt": "knn",
            "pdf.fonttype": 42,
        }
        rcParams.update(ours)
        yield missing


def _page(figure: Figure, panels: Sequence[Panel]) -> tuple[Page, list[Axes]]:
    is_line = panels[0].y_name is None
    abreast = 1 if is_line else 2 if len(panels) == 4 else min(len(panels), MOST_ABREAST)
    bands = math.ceil(len(panels) / abreast)
    width = PANEL_WIDTH * (1.3 if abreast == 1 and len(figure.panels) == 1 else 1)
    window = panels[0].window
    height = LINE_HEIGHT if is_line else PANEL_HEIGHT
    if panels[0].equal and not is_line:
        height = min(max(width * window.height / window.width, height / 2), height)
    across, down = abreast * (width + ROOM_ACROSS), bands * (height + ROOM_DOWN)
    page = Page(figsize=(across, down), dpi=150)
    for position, panel in enumerate(panels):
        band, column = divmod(position, abreast)
        left = column * (width + ROOM_ACROSS) + ROOM_ACROSS * 0.8
        bottom = (bands - 1 - band) * (height + ROOM_DOWN) + ROOM_DOWN * 0.6
        axes = page.add_axes((left / across, bottom / down, width / across, height / down))
        paint(panel, axes, figure.shading)
    return page, page.axes


def _add_key(page: Page, axes: list[Axes], figure: Figure, title: str) -> None:
    """Drawn outside the page, which grows to hold it when it is saved."""
    across, down = page.get_size_inches()
    letters = int(across * 13)
    page.text(
        0.5,
        1,
        textwrap.fill(visible(title), letters * 3 // 4),
        size=13,
        weight="bold",
        ha="center",
        va="bottom",
    )
    notes = textwrap.fill(visible(" ".join(figure.notes)), letters)
    page.text(ROOM_ACROSS / 3 / across, -0.05 / down, notes, size=9, color="#5c5c66", va="top")
    if figure.shading:
        bar = page.add_axes((1, 0.2, 0.15 / across, 0.6))
        page.colorbar(axes[0].images[0], cax=bar, label=f"Predicted {visible(figure.shading.name)}")
    elif classes := figure.classes[: palette.MOST_IN_LEGEND]:
        handles = [
            Line2D([], [], linestyle="", marker=palette.shape(at).marker, color=palette.colour(at))
            for at in range(len(classes))
        ]
        labels = [textwrap.fill(visible(label), 30) for label in classes]
        page.legend(
            handles,
            labels,
            loc="center left",
            bbox_to_anchor=(1 - 0.15 / across, 0.5),
            frameon=False,
        )


def _saved(page: Page, kind: str) -> bytes:
    saved = io.BytesIO()
    page.savefig(saved, format=kind, bbox_inches="tight", pad_inches=0.12, metadata=NO_STAMPS[kind])
    return saved.getvalue()
