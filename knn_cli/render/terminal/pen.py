"""Text to styled lines of a known width. Rich's own wrapping would split and crop numbers."""

import re
from collections.abc import Iterable, Iterator
from functools import cache

from rich.cells import cell_len, chop_cells
from rich.segment import Segment
from rich.style import Style

from knn_cli.frozen import frozen
from knn_cli.lesson.blocks import Formula, Span, Text, Tone, spans, strong
from knn_cli.maths.expression import Expression, as_text
from knn_cli.render import palette
from knn_cli.render.breaking import CARRIED_INDENT, packed, set_out
from knn_cli.render.characters import in_ascii, visible

Line = list[Segment]

TONES = {
    Tone.PLAIN: "none",
    Tone.STRONG: "bold",
    Tone.QUIET: "dim",
    Tone.NOTICE: f"bold {palette.NOTICE}",
    Tone.RIGHT: f"bold {palette.RIGHT}",
    Tone.WRONG: f"bold {palette.WRONG}",
    Tone.CODE: palette.ACCENT,
}
# Stands in for a space where a line shouldn't break. It can't be a user's: those are made visible.
GLUE = "\0"
HELD_TOGETHER = re.compile(
    r"(?<=≈) |(?<= ~) |(?<=\b[kQ]) (?==)|(?<=\b[kQ] =) |(?<=\d,) (?=[-\d.]+\))|(?<=\d) (?=\d+/\d)"
)
NUMBER = re.compile(r"\W*[\d.]+(e-?\d+)?\W*")

style = cache(Style.parse)


def width_of(line: Iterable[Segment]) -> int:
    text = "".join([segment.text for segment in line])
    # Most text is ASCII, which needs no looking up.
    return len(text) if text.isascii() else cell_len(text)


def plain(line: Line) -> str:
    return "".join(segment.text for segment in line).rstrip()


def indented(lines: Iterable[Line], by: int) -> list[Line]:
    return [[Segment(" " * by), *line] if line else line for line in lines]


@frozen
class Pen:
    ascii: bool = False

    def clean(self, text: str) -> str:
        return in_ascii(visible(text)) if self.ascii else visible(text)

    def symbol(self, class_index: int | None) -> str:
        shape = palette.shape(class_index)
        return shape.ascii if self.ascii else shape.symbol

    def segment(self, span: Span) -> Segment:
        if span.class_index is None:
            return Segment(self.clean(span.text), style(TONES[span.tone]))
        text = visible(span.text)
        colour = palette.colour(span.class_index)
        return Segment(f"{self.symbol(span.class_index)} {text}", style(f"bold {colour}"))

    def line(self, text: Text) -> Line:
        return [self.segment(span) for span in spans(text)]

    def wrap(self, text: Text, width: int, *, is_list: bool = False) -> list[Line]:
        """A list breaks at its commas, if each of its items fits on a line."""
        line = self.line(text)
        if width_of(line) <= width:
            return [line]
        if is_list and all(cell_len(item) < width for item in plain(line).split(", ")):
            items = [
                Segment(re.sub("(?<!,) ", GLUE, segment.text), segment.style) for segment in line
            ]
            return _fill(_words(items, width), width)
        glued = [
            Segment(_glued(segment.text, span, width), segment.style)
            for segment, span in zip(line, spans(text), strict=True)
        ]
        return _fill(_words(glued, width), width)

    def maths(self, expression: Expression | str) -> str:
        return visible(as_text(expression, ascii=self.ascii))

    def formula(self, formula: Formula, width: int) -> list[Line]:
        head = self.maths(formula.head)
        beside, lines = set_out(formula, width, lambda part: cell_len(self.maths(part)))
        indent = cell_len(head) + 1 if beside else CARRIED_INDENT
        under: list[Line] = []
        for content, carries_on in lines:
            further = CARRIED_INDENT if carries_on else 0
            # Only a name or a term too long for any line is still left to wrap.
            wrapped = self.wrap(self.maths(content), width - indent - further)
            under += indented(wrapped, further)
        if beside:
            first = [Segment(head, style("bold")), Segment(" "), *under[0]]
            return [first, *indented(under[1:], indent)]
        return [*self.wrap(strong(head), width), *indented(under, indent)]


def _glued(text: str, span: Span, width: int) -> str:
    if span.class_index is not None:
        return text.replace(" ", GLUE, 1)
    if span.tone is Tone.CODE and cell_len(text) < width:
        return text.replace(" ", GLUE)
    return HELD_TOGETHER.sub(GLUE, text)


def _words(line: Line, width: int) -> Iterator[Line]:
    """A word may change style part-way, as a bold name does before its full stop."""
    word: Line = []
    for text, look, _ in line:
        for position, part in enumerate(text.split(" ")):
            for cut, piece in enumerate(_pieces(part, width)):
                if position or cut:
                    yield word
                    word = []
                word.append(Segment(piece.replace(GLUE, " "), look))
    yield word


def _pieces(word: str, width: int) -> list[str]:
    """Only a word too long for any line is cut, and a number not even then."""
    if cell_len(word.replace(GLUE, " ")) <= width or NUMBER.fullmatch(word):
        return [word]
    # A feature's name is best cut after an underscore.
    parts = packed(re.split("(?<=_)(?=.)", word.replace(GLUE, " ")), cell_len, width)
    return [piece for part in parts for piece in chop_cells("".join(part), width)]


def _fill(words: Iterable[Line], width: int) -> list[Line]:
    lines: list[Line] = []
    used = 0
    for word in words:
        size = width_of(word)
        if lines and used + 1 + size <= width:
            lines[-1] += [Segment(" "), *word]
            used += 1 + size
        elif size or not lines:
            lines.append(word)
            used = size
    return lines
