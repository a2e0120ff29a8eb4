"""A lesson as Markdown that GitHub, Jupyter and pandoc all read alike."""

import re
from collections.abc import Iterator
from itertools import groupby

from knn_cli.lesson import blocks
from knn_cli.lesson.blocks import Bar, Formula, Lesson, Number, Plain, Span, Table, Text, Tone
from knn_cli.lesson.figure import Figure
from knn_cli.maths.expression import Expression, Numeral, Run, Symbol, Word, parts_of
from knn_cli.render import latex
from knn_cli.render.breaking import opened, signed_steps, spaced
from knn_cli.render.characters import in_ascii, visible
from knn_cli.render.formats import Document
from knn_cli.render.latex import MATHS_IN_PROSE, PLAIN_NUMBER, SUBSCRIPTED
from knn_cli.render.layout import Column, columns_of, on_paper
from knn_cli.render.terminal.diagram import drawn_in_text

PAGE_WIDTH = 68
BAR_WIDTH = 10
RULE = r"\_" * 16
# pandoc drops a style, so Word and LaTeX get breaks of their own. Browsers hide what is in <rp>.
PAGE_BREAK = (
    '<div style="break-before: page"><rp>'
    '`<w:r><w:br w:type="page"/></w:r>`{=openxml}`\\newpage`{=latex}</rp></div>'
)
MARKUP = re.compile(r"[`*\[\]<>|~^&#{}]|(?<![^\W_])_|_(?![^\W_])|(?<=-)-")
STARTS_A_LIST = re.compile(r"^[-+=:(]|^\w{1,9}\b(?=[.)]( |$))")
# Maths, emoji, links and mentions are found after escapes are undone. Only code is safe from them.
BEYOND_ESCAPES = re.compile(r"[$\\@]|:[\w+-]+:|://|www\.")
# The three readers escape \text{} in different ways, so only words that need no escape go in it.
FITS_IN_MATHS = re.compile(rf"(?:(?!{MATHS_IN_PROSE.pattern})[^\W_]|[ .,'()/?+=]|-(?!-))*")
# These stand for the ends of maths, and for a | in code, which only a table must escape.
# They can't be a user's: those are made visible.
OPEN, CLOSE, PIPE = "\0", "\1", "\2"
UNBROKEN = str.maketrans({OPEN: OPEN + "{", CLOSE: "}" + CLOSE})
# GitHub doesn't see a dollar sign that touches a word, unless something parts them.
TOUCHING = re.compile(f"(?<=[^ (*\\n])(?={OPEN})|(?<={CLOSE})(?=\\w)")


def write(lesson: Lesson, document: Document) -> str:
    writer = _Writer(document)
    parts = [f"# {writer.text(lesson.title)}"]
    for number, step in lesson.headed_steps():
        if step.new_page:
            parts.append(PAGE_BREAK)
        if step.title:
            parts.append(f"## {f'{number}. ' if number else ''}{writer.text(step.title)}")
        parts += map(writer.block, on_paper(step.blocks, PAGE_WIDTH))
    text = TOUCHING.sub("<!-- -->", "\n\n".join(parts))
    return text.replace(OPEN, "$").replace(CLOSE, "$").replace(PIPE, "|") + "\n"


class _Writer:
    def __init__(self, document: Document) -> None:
        self.document = document

    def block(self, block: Plain) -> str:
        match block:
            case blocks.Paragraph(text):
                return _not_a_list(self.text(text))
            case blocks.Items(texts):
                return "\n".join(f"- {_not_a_list(self.text(text))}" for text in texts)
            case blocks.Answer():
                return self.text(block.text)
            case Table():
                return self.table(block)
            case Formula():
                return self.formula(block)
            case blocks.Command(text):
                return _fenced([visible(text)])
            case blocks.Blanks(labels):
                return " ".join(f"{self.text(label)} {RULE}" for label in labels)
        return self.figure(block)

    def figure(self, figure: Figure) -> str:
        path = self.document.attach(figure, "png")
        picture = f"![]({path})" if path else _fenced(drawn_in_text(figure))
        return f"{picture}\n\n{_not_a_list(self.text(' '.join(figure.notes)))}".strip()

    def formula(self, formula: Formula) -> str:
        whole = spaced([formula.head, *signed_steps(formula)])
        if not all(FITS_IN_MATHS.fullmatch(word.replace("_", " ")) for word in _words(whole)):
            return _not_a_list(self.maths(whole))
        lines = latex.aligned_lines(formula, _word)
        if len(lines) == 1:
            return f"$$\n{lines[0].replace('&', '')}\n$$"
        return "$$\n\\begin{aligned}\n" + " \\\\\n".join(lines) + "\n\\end{aligned}\n$$"

    def maths(self, expression: Expression) -> str:
        """A formula within a line. It is broken off around any word that maths can't hold."""
        written: list[str] = []
        for fits, parts in groupby(opened(expression, _fits_in_maths), _fits_in_maths):
            run = Run(tuple(parts))
            if not fits:
                written += map(self.text, _words(run))
            elif source := latex.as_tex(run, _word):
                written.append(f"{OPEN}{source}{CLOSE}")
        return "".join(written)

    def table(self, table: Table) -> str:
        columns = columns_of(table)
        headers = [self.header(header) for header in table.headers]
        # pandoc shares out the page's width by the lengths of these rules.
        rules = ["-" * round(column.size) + (":" if column.numbers else "-") for column in columns]
        if table.mixed_units:
            rules[0] += "-" * (len(rules[0]) // 3)  # A long name can't wrap.
        rows = [headers, rules, *zip(*map(self.cells, columns), strict=True)]
        text = "\n".join(f"| {' | '.join(row)} |" for row in rows).replace(PIPE, r"\|")
        # Its columns are tight, and braces keep a number on the same line as its sign.
        return text.translate(UNBROKEN) if table.mixed_units else text

    def header(self, header: str | Expression) -> str:
        return self.text(header) if isinstance(header, str) else self.maths(header)

    def cells(self, column: Column) -> Iterator[str]:
        """If one number in a column is maths, they all are, so that they share a font."""
        has_maths = any(number.working or number.sign == "≈" for number in column.numbers)
        for cell in column.cells:
            if isinstance(cell, Bar):
                yield ("#" if self.document.ascii else "•") * round(cell.share * BAR_WIDTH)
            elif not isinstance(cell, Number):
                yield self.text(cell)
            elif has_maths:
                parts = [cell.working or Symbol(""), Symbol(cell.sign), Numeral(cell.text)]
                yield self.maths(spaced(parts))
            else:
                yield self.text(f"{cell.sign} {cell.text}".strip())

    def text(self, text: Text) -> str:
        return "".join(map(self._span, blocks.spans(text)))

    def _span(self, span: Span) -> str:
        text = in_ascii(visible(span.text)) if self.document.ascii else visible(span.text)
        if span.tone is Tone.CODE:
            return _code(text)
        escaped = " ".join(map(_prose, text.split(" ")))
        is_plain = span.tone in (Tone.PLAIN, Tone.QUIET) and span.class_index is None
        if is_plain or not (inner := escaped.strip()):
            return escaped
        return escaped.replace(inner, f"**{inner}**", 1)


def _prose(word: str) -> str:
    if BEYOND_ESCAPES.search(word):
        return _code(word)
    escaped = MARKUP.sub(r"\\\g<0>", word)
    return MATHS_IN_PROSE.sub(lambda found: f"{OPEN}{latex.sign_as_tex(found[0])}{CLOSE}", escaped)


def _words(expression: Expression) -> list[str]:
    """A numeral such as 16.7% counts as one."""
    if isinstance(expression, Word | Numeral):
        is_maths = PLAIN_NUMBER.fullmatch(expression.text) or SUBSCRIPTED.fullmatch(expression.text)
        return [] if is_maths else [expression.text]
    return [word for part in parts_of(expression) for word in _words(part)]


def _fits_in_maths(expression: Expression) -> bool:
    return all(map(FITS_IN_MATHS.fullmatch, _words(expression)))


def _word(text: str) -> str:
    r"""GitHub drops the backslash of \_ and is left with a subscript, so the line is drawn."""
    parts = (rf"\text{{{part}}}" if part else "" for part in text.split("_"))
    return r"\underline{\text{ }}".join(parts)


def _not_a_list(text: str) -> str:
    """`1.`, `a)` and `(a)` start lists, for pandoc if not for the others."""
    return STARTS_A_LIST.sub(
        lambda found: f"{found[0]}\\" if found[0][-1].isalnum() else f"\\{found[0]}", text
    )


def _backticks(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def _code(text: str) -> str:
    ticks, space = _backticks(text, 1), " " if "`" in text else ""
    return f"{ticks}{space}{text.replace('|', PIPE)}{space}{ticks}"


def _fenced(lines: list[str]) -> str:
    text = "\n".join(lines)
    return f"{_backticks(text, 3)}text\n{text}\n{_backticks(text, 3)}"
