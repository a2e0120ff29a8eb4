"""Text to styled lines of a known width. Rich's own wrapping would split and crop numbers."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest

from rich.cells import cell_len, chop_cells
from rich.segment import Segment
from rich.style import Style

from knn_cli.frozen import frozen
from knn_cli.lesson.blocks import Formula, Number, Span, Text, Tone, spans, strong
from knn_cli.maths.expression import Expression, as_text, lead_in
from knn_cli.render import palette
from knn_cli.render.breaking import CARRIED_INDENT, packed, set_out
from knn_cli.render.characters import in_ascii, visible

Line = list[Segment]
width_of = Segment.get_line_length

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
# To narrow a table, text is wrapped down to this width, and only a longer word than this is cut.
NARROWEST_TEXT, LONGEST_WORD = 12, 16


def styled(text: str, look: str = "none") -> Segment:
    return Segment(text, Style.parse(look))


def plain(line: Line) -> str:
    return "".join(segment.text for segment in line).rstrip()


def indented(lines: Iterable[Line], by: int) -> list[Line]:
    return [[Segment(" " * by), *line] if line else line for line in lines]


def flush_right(lines: Iterable[Line], width: int) -> list[Line]:
    return [[Segment(" " * (width - width_of(line))), *line] for line in lines]


def to_height(lines: Sequence[Line], height: int) -> list[Line]:
    """Cut short, or with blank lines after them."""
    return [*lines[:height], *([] for _ in range(height - len(lines)))]


def abreast(columns: Sequence[list[Line]], widths: Sequence[int], gap: Segment) -> Iterator[Line]:
    for parts in zip_longest(*columns, fillvalue=[]):
        line: Line = []
        for part, width in zip(parts, widths, strict=True):
            line += [gap, *part, Segment(" " * (width - width_of(part)))]
        yield line[1:]


def flowed(words: Iterable[Line], width: int, gap: str = " ") -> list[Line]:
    """With as many on each line as fit."""
    lines = packed(words, width_of, width, len(gap))
    return [[part for word in line for part in (Segment(gap), *word)][1:] for line in lines]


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
            return styled(self.clean(span.text), TONES[span.tone])
        look = f"bold {palette.colour(span.class_index)}"
        return styled(f"{self.symbol(span.class_index)} {visible(span.text)}", look)

    def line(self, text: Text) -> Line:
        return [self.segment(span) for span in spans(text)]

    def wrap(self, text: Text, width: int, *, is_list: bool = False) -> list[Line]:
        """A list breaks at its commas, if each of its items fits on a line."""
        line = self.line(text)
        if width_of(line) <= width:
            return [line]
        at_commas = is_list and all(cell_len(item) < width for item in plain(line).split(", "))
        glued = [
            Segment(re.sub("(?<!,) ", GLUE, part) if at_commas else _glued(part, span, width), look)
            for (part, look, _), span in zip(line, spans(text), strict=True)
        ]
        return flowed(_words(glued, width), width)

    def paragraph(self, text: Text, width: int) -> list[Line]:
        """As `wrap`, but with nothing to say it takes no line."""
        return self.wrap(text, width) if any(span.text for span in spans(text)) else []

    def widths(self, texts: Iterable[Text]) -> tuple[int, int]:
        """What a column of these takes with nothing wrapped, and the least that can be read."""
        lines = [*map(self.line, texts)]
        widest = max(map(width_of, lines), default=0)
        items = [item for line in lines for item in plain(line).split(", ")]
        narrowest = min(max(map(cell_len, items), default=0) + 1, NARROWEST_TEXT, widest)
        # A number is never split, and nor is a word of any ordinary length.
        words = [word for line in lines for word in plain(line).split()]
        whole = (word for word in words if len(word) <= LONGEST_WORD or NUMBER.fullmatch(word))
        return widest, max([narrowest, *map(cell_len, whole)])

    def maths(self, expression: Expression | str) -> str:
        return visible(as_text(expression, ascii=self.ascii))

    def number(self, number: Number) -> str:
        return visible(f"{lead_in(number, ascii=self.ascii)} {number.text}".strip())

    def formula(self, formula: Formula, width: int) -> list[Line]:
        head = self.maths(formula.head)
        beside, steps = set_out(formula, width, lambda part: cell_len(self.maths(part)))
        indent = cell_len(head) + 1 if beside else CARRIED_INDENT
        under: list[Line] = []
        for first, *carried in steps:
            # Only a name or a term too long for any line is still left to wrap.
            under += self.wrap(self.maths(first), width - indent)
            for line in carried:
                wrapped = self.wrap(self.maths(line), width - indent - CARRIED_INDENT)
                under += indented(wrapped, CARRIED_INDENT)
        if beside:
            return [[styled(head, "bold"), Segment(" "), *under[0]], *indented(under[1:], indent)]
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
