"""What a slide is made of, before anyone knows the size of the screen."""

from collections.abc import Sequence
from typing import NamedTuple

from knn_cli.frozen import frozen
from knn_cli.lesson.blocks import Block, Paragraph, quiet
from knn_cli.lesson.figure import Figure
from knn_cli.lesson.pictures.plane import Plane


class Extra(NamedTuple):
    """Blocks that are shown only if there is room, `or_else` some that need less.

    An earlier Extra has the first claim on it, unless it `gives_way` to all the others.
    """

    blocks: Sequence[Block]
    or_else: Sequence[Block] = ()
    gives_way: bool = False


@frozen
class Slide:
    """The `picture` goes with the blocks wherever it fits, and a `chart` goes under them.

    A slide that `needs_picture` gives it a page of its own sooner than go without.
    """

    title: str
    blocks: Sequence[Block | Extra]
    picture: Figure | None = None
    plane: Plane | None = None
    needs_picture: bool = False
    chart: Figure | None = None


def notes_of(figure: Figure | None) -> Extra:
    """Among the text, because under the picture they would change its size from slide to slide."""
    return Extra([Paragraph(quiet(" ".join(figure.notes)))] if figure and figure.notes else [])
