"""A scene as PNG or PDF, through matplotlib, which is left as it was found."""

import io
import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from matplotlib import figure, patches, rc_context, rcdefaults, rcParams
from matplotlib.path import Path
from matplotlib.transforms import Affine2D, Transform

from knn_cli.errors import InputError
from knn_cli.render.characters import visible
from knn_cli.render.picture.fonts import fonts_for
from knn_cli.render.picture.scene import BLACK, INK, Lettering, Scene, Stamp, Strands
from knn_cli.words import listed

POINTS_PER_INCH = 72
DOTS_PER_INCH = 180
ALIGNMENTS = {0: "left", 0.5: "center", 1: "right"}
# Left out so that the same lesson gives the same bytes.
NO_STAMPS = {"png": {"Software": None}, "pdf": {"CreationDate": None}}


def printed(scene: Scene, kind: str) -> bytes:
    texts = [
        part.text for _, parts in scene.layers() for part in parts if isinstance(part, Lettering)
    ]
    with _our_settings("".join(texts)):
        inches = scene.width / POINTS_PER_INCH, scene.height / POINTS_PER_INCH
        page = figure.Figure(figsize=inches, dpi=DOTS_PER_INCH)
        for corner, parts in scene.layers():
            shares = Affine2D().translate(*corner).scale(1 / scene.width, -1 / scene.height)
            place = shares.translate(0, 1) + page.transFigure
            for part in parts:
                if isinstance(part, Lettering):
                    _write(part, page, place)
                else:
                    patch = _stamped(part) if isinstance(part, Stamp) else _drawn(part)
                    patch.set(transform=place, capstyle="round", joinstyle="round", snap=False)
                    page.add_artist(patch)
        saved = io.BytesIO()
        page.savefig(saved, format=kind, metadata=NO_STAMPS[kind])
    return saved.getvalue()


@contextmanager
def _our_settings(text: str) -> Iterator[None]:
    # It remarks on each font that has no bold, which is nothing that a user can act on.
    log = logging.getLogger("matplotlib.font_manager")
    level = log.level
    log.setLevel(logging.ERROR)
    try:
        with rc_context(), warnings.catch_warnings(action="ignore"):
            rcdefaults()
            families, missing = fonts_for(text)
            if missing:
                raise InputError(
                    f"No installed font can draw {listed(sorted(missing))}. Install one that can, "
                    "such as Noto, or save as .svg or .html, which use the reader's own fonts."
                )
            ours: dict[Any, object] = {
                "font.family": families,
                "text.parse_math": False,
                "lines.scale_dashes": False,
                "pdf.fonttype": 42,
            }
            rcParams.update(ours)
            yield
    finally:
        log.setLevel(level)


def _write(lettering: Lettering, page: figure.Figure, place: Transform) -> None:
    page.text(
        *lettering.spot,
        visible(lettering.text),
        transform=place,
        size=lettering.size,
        color=BLACK,
        alpha=lettering.opacity,
        weight="bold" if lettering.bold else "normal",
        ha=ALIGNMENTS[lettering.anchor],
        va="baseline",
        rotation=90 if lettering.upright else 0,
        rotation_mode="anchor",
    )


def _drawn(strands: Strands) -> patches.PathPatch:
    lines, colour, width, dashes, opacity = strands
    return patches.PathPatch(
        Path.make_compound_path(*map(Path, lines)),
        color=BLACK if colour == INK else colour,
        fill=not width,
        linewidth=width,
        linestyle=(0, dashes) if dashes else "solid",
        alpha=opacity,
    )


def _stamped(stamp: Stamp) -> patches.PathPatch:
    corners, radius, spots, colour, hollow = stamp
    shape = Path([*corners, corners[0]], closed=True) if corners else Path.unit_circle()
    shapes = (shape.transformed(Affine2D().scale(radius).translate(*spot)) for spot in spots)
    colour = BLACK if colour == INK else colour
    return patches.PathPatch(
        Path.make_compound_path(*shapes),
        facecolor="none" if hollow else colour,
        edgecolor=colour if hollow else "white",
        linewidth=1 if hollow else 0.4,
    )
