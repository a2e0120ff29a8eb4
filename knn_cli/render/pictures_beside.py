"""A figure for a format that can't hold one: in a file beside the document, or else in text."""

from dataclasses import replace

from knn_cli.errors import InputError
from knn_cli.lesson.figure import Figure
from knn_cli.render.formats import Document
from knn_cli.render.terminal.pen import Pen, plain

TEXT_WIDTH, TEXT_HEIGHT = 66, 26


def picture_file(figure: Figure, document: Document, kind: str) -> str | None:
    """Its path, or None if it can't have one. The document sets the figure's notes itself."""
    if document.stem is None:
        return None
    from knn_cli.render.picture.saving import picture

    try:
        return document.attach(picture(replace(figure, notes=()), "", kind), f".{kind}")
    except InputError as error:
        document.remarks.append(f"A picture is drawn in text. {error.message}")
        return None


def drawn_in_text(figure: Figure) -> list[str]:
    """In ASCII: Braille is not as wide as a letter in most fonts, and pdflatex has none."""
    from knn_cli.render.terminal.diagram import draw

    drawing = draw(replace(figure, notes=()), Pen(ascii=True), TEXT_WIDTH, TEXT_HEIGHT)
    return [plain(line) for line in drawing.lines]
