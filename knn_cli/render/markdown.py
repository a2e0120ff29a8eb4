"""A lesson as Markdown that renders alike on GitHub and in a notebook."""

import re

from knn_cli.lesson.blocks import (
    Answer,
    Bar,
    Blanks,
    Cell,
    Command,
    Formula,
    Items,
    Lesson,
    Number,
    Paragraph,
    Plain,
    Room,
    Span,
    Table,
    Text,
    Tone,
    spans,
    strong,
)
from knn_cli.maths.text import as_text, lead_in
from knn_cli.render.formats import Document
from knn_cli.render.layout import laid_out
from knn_cli.render.terminal.diagram import draw
from knn_cli.render.terminal.pen import Pen, plain

PAGE_WIDTH = 100
CODE_WIDTH = 80
BAR_WIDTH = 10
PAGE_BREAK = '<div style="break-before: page"></div>'
MARKUP = re.compile(r"[\\`*\[\]<>|~&#]|(?<![^\W_])_|_(?![^\W_])")
STARTS_A_LIST = re.compile(r"^(\d*)([-+=]|(?<=\d)[.)](?= |$))")
# Maths, emoji, links and mentions are found after escapes are undone. Only code is safe from them.
BEYOND_ESCAPES = re.compile(r"\$|:[\w+-]+:|://|www\.|@")


def write(lesson: Lesson, document: Document) -> str:
    return markdown(lesson, ascii=document.ascii)


def markdown(lesson: Lesson, *, ascii: bool) -> str:
    pen = Pen(ascii)
    writer = _Writer(pen)
    parts = [f"# {writer.text(lesson.title)}"]
    for number, step in lesson.headed_steps():
        parts += [PAGE_BREAK] * step.new_page
        if step.title:
            parts.append(f"## {number}{'. ' * bool(number)}{writer.text(step.title)}")
        parts += map(writer.block, laid_out(step.blocks, PAGE_WIDTH, pen))
    return "\n\n".join(parts) + "\n"


class _Writer:
    def __init__(self, pen: Pen) -> None:
        self.pen = pen

    def block(self, block: Plain) -> str:
        match block:
            case Paragraph(text):
                return self.paragraph(text)
            case Items(texts):
                return "\n".join(f"- {self.paragraph(text)}" for text in texts)
            case Answer(label, value, rest):
                return self.text((strong(f"{label}:"), " ", value, rest))
            case Table():
                return self.table(block)
            case Formula():
                return _fenced([*map(plain, self.pen.formula(block, CODE_WIDTH))])
            case Command(text):
                return _fenced([self.pen.clean(text)])
            case Blanks(labels):
                return " ".join(self.text(f"{label} {'_' * 16}") for label in labels)
            case Room(lines):
                return "\n\n".join(["&nbsp;"] * (lines // 2 + 1))
        # Braille is not as wide as a letter in browser fonts, which would bend the picture.
        return _fenced([*map(plain, draw(block, Pen(ascii=True), CODE_WIDTH, 26).lines)])

    def paragraph(self, text: Text) -> str:
        return STARTS_A_LIST.sub(r"\1\\\2", self.text(text))

    def table(self, table: Table) -> str:
        numeric = [
            any(isinstance(cell, Number) for cell in column)
            for column in zip(*table.rows, strict=True)
        ]
        rows = [
            [self.cell(as_text(header)) for header in table.headers],
            ["---:" if right else "---" for right in numeric],
            *([self.cell(cell) for cell in row] for row in table.rows),
        ]
        return "\n".join(f"| {' | '.join(row)} |" for row in rows)

    def cell(self, cell: Cell) -> str:
        if isinstance(cell, Bar):
            return ("#" if self.pen.ascii else "█") * round(cell.share * BAR_WIDTH)
        text = f"{lead_in(cell)} {cell.text}".strip() if isinstance(cell, Number) else cell
        return self.text(text, in_table=True)

    def text(self, text: Text, *, in_table: bool = False) -> str:
        return "".join(self._span(span, in_table) for span in spans(text))

    def _span(self, span: Span, in_table: bool) -> str:
        text = self.pen.segment(span).text
        if span.tone is Tone.CODE:
            return _code(text, in_table)
        words = (
            _code(word, in_table) if BEYOND_ESCAPES.search(word) else MARKUP.sub(r"\\\g<0>", word)
            for word in text.split(" ")
        )
        escaped = " ".join(words)
        if span.tone in (Tone.PLAIN, Tone.QUIET) or not (inner := escaped.strip()):
            return escaped
        return escaped.replace(inner, f"**{inner}**", 1)


def _backticks(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def _code(text: str, in_table: bool) -> str:
    ticks, space = _backticks(text, 1), " " * ("`" in text)
    text = text.replace("|", r"\|") if in_table else text
    return f"{ticks}{space}{text}{space}{ticks}"


def _fenced(lines: list[str]) -> str:
    text = "\n".join(lines)
    return f"{_backticks(text, 3)}text\n{text}\n{_backticks(text, 3)}"
