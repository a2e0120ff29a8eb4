"""A lesson as a document for pdflatex, whose body can be pasted into another."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from math import ceil
from string import Template

from knn_cli.lesson import blocks
from knn_cli.lesson.blocks import Answer, Command, Formula, Items, Paragraph, Plain, Table, Tone
from knn_cli.lesson.figure import Figure
from knn_cli.maths.expression import Expression, Numeral, Symbol
from knn_cli.render import palette
from knn_cli.render.breaking import is_tall, typeset_size
from knn_cli.render.formats import Document, template
from knn_cli.render.layout import SHORT_TABLE, Column, cell_size, columns_of, on_paper
from knn_cli.render.terminal.diagram import drawn_in_text
from knn_cli.render.tex import OTHER_SCRIPT, PLAIN_NUMBER, aligned_lines, as_tex, escaped

# In characters. Longer text wraps in its cell.
PAGE_WIDTH, WIDEST_CELL = 84, 48
LINES_ON_A_PAGE = 40
LONGEST_WORD = re.compile(r"\S{24}(?=\S{4})")
TONES = {
    Tone.PLAIN: "%s",
    Tone.STRONG: r"\textbf{%s}",
    Tone.QUIET: r"\textcolor[gray]{0.3}{%s}",
    Tone.NOTICE: r"\textcolor[HTML]{8F5600}{\textbf{%s}}",
    Tone.RIGHT: r"\textcolor[HTML]{00714A}{\textbf{%s}}",
    Tone.WRONG: r"\textcolor[HTML]{B9271B}{\textbf{%s}}",
    Tone.CODE: r"\texttt{%s}",
}
SCRIPT_FONT = r"""
  \tracinglostchars=3 % Stop if the font below lacks a character.
  \newfontfamily\knnfont{FreeSerif}[Renderer=HarfBuzz,RawFeature={multiscript=auto}]"""
SCRIPT_REMARK = (
    "pdflatex lacks some of these characters, and will print their codes. To see them, compile "
    r"with lualatex, and give \knnfont near the top of the file a font that has them."
)


def write(lesson: blocks.Lesson, document: Document) -> str:
    steps = (_step(number, step, document) for number, step in lesson.headed_steps())
    title, body = _text(lesson.title), "\n\n".join(steps)
    has_scripts = OTHER_SCRIPT in title + body
    if has_scripts:
        document.remarks.append(SCRIPT_REMARK)
    font = SCRIPT_FONT if has_scripts else ""
    return Template(template("render/page.tex")).substitute(title=title, body=body, font=font)


def _step(number: str, step: blocks.Step, document: Document) -> str:
    content = list(on_paper(step.blocks, PAGE_WIDTH))
    badge = rf"{number}\quad " if number else ""
    text = rf"\subsection*{{{badge}{_text(step.title)}}}" if step.title else ""
    for before, block in zip([None, *content], content, strict=False):
        text += _gap(before, block) + _block(block, document)
    text = text.strip()
    rows = sum(len(block.rows) for block in content if isinstance(block, Table))
    if step.kind == "exercise" and rows <= SHORT_TABLE:
        text = f"\\knntogether{{%\n{text}}}"
    return f"\\clearpage\n{text}" if step.new_page else text


def _gap(before: Plain | None, block: Plain) -> str:
    """A blank line before a formula would leave an empty line on the page."""
    if before is None or isinstance(block, Formula):
        return "\n"
    leads_in = isinstance(before, Paragraph) and isinstance(block, Table | Items | Command)
    return "\\nopagebreak\n\n" if leads_in or isinstance(block, Answer) else "\n\n"


def _block(block: Plain, document: Document) -> str:
    match block:
        case Paragraph(text):
            return _text(text)
        case Items(texts):
            return _environment("knnlist", [rf"\item {_text(text)}" for text in texts])
        case Answer():
            return rf"\knnanswer{{{_text(block.text)}}}"
        case Formula():
            return _environment("align*", [" \\\\\n".join(aligned_lines(block, _word))])
        case Table():
            return _table(block)
        case Command(text):
            return rf"\quad {_text(blocks.code(text))}"
        case blocks.Blanks(labels):
            return r"\quad ".join(rf"\knnblank{{{_text(label)}}}" for label in labels)
    return _figure(block, document)


def _environment(name: str, lines: Sequence[str], options: str = "") -> str:
    return "\n".join([rf"\begin{{{name}}}{options}", *lines, rf"\end{{{name}}}"])


def _word(text: str) -> str:
    return rf"\text{{{escaped(text)}}}"


def _text(text: blocks.Text) -> str:
    return "".join(map(_span, blocks.spans(text)))


def _span(span: blocks.Span) -> str:
    # A soft hyphen marks where a word too long for a line may break.
    text = escaped(LONGEST_WORD.sub("\\g<0>\xad", span.text)).replace("\xad", r"\allowbreak{}")
    if span.class_index is not None:
        shape = palette.shape(span.class_index).tex
        return rf"\knnclass{{{_colour(span.class_index)}}}{{{shape}}}{{{text}}}"
    if span.tone is Tone.CODE:
        text = text.replace("'", r"\textquotesingle{}").replace("$-$", "-")
    if span.tone is not Tone.PLAIN and text.startswith(" "):
        text = "{}" + text  # \textcolor would swallow the space.
    return TONES[span.tone] % text.replace(r"$\approx$ ", r"$\approx$~")


def _colour(class_index: int | None) -> str:
    return palette.colour(class_index).removeprefix("#").upper()


def _table(table: Table) -> str:
    """A table to fill in has every line drawn, so that each space is a box."""
    columns = columns_of(table)
    is_grid = any(column.is_blank for column in columns)
    top, middle, bottom = [r"\hline"] * 3 if is_grid else (r"\toprule", r"\midrule", r"\bottomrule")
    kinds = list(map(_column_kind, columns))
    shape = f"{{|{'|'.join(kinds)}|}}" if is_grid else f"{{{''.join(kinds)}}}"
    spare = max(PAGE_WIDTH - sum(column.size for column in columns), 0) / 2
    headers = [_header(column.header, column.size + spare) for column in columns]
    rows = [_row(cells) for cells in zip(*map(_cells, columns), strict=True)]
    # A table that shrinks to fit can't cross a page, so a long one comes in even parts.
    longest = max((cell_size(cell) for row in table.rows for cell in row), default=0)
    most = min(SHORT_TABLE, ceil(LINES_ON_A_PAGE / (longest // WIDEST_CELL + 1)))
    each = ceil(len(rows) / ceil(len(rows) / most)) if rows else 1
    parts = []
    for start in range(0, len(rows), each):
        lines = [top, _row(headers)]
        for at, row in enumerate(rows[start : start + each], start):
            lines += [middle, row] if is_grid or at in (start, table.rule_after) else [row]
        parts.append(f"\\knnfit{{%\n{_environment('tabular', [*lines, bottom], shape)}}}")
    return "\n".join(parts)


def _row(cells: Sequence[str]) -> str:
    return " & ".join(cells) + r" \\"


def _header(header: str | Expression, room: float) -> str:
    if not isinstance(header, str):
        strut = r"\knntall" if is_tall(header) else ""
        return rf"\knnhead{{${as_tex(header, _word)}{strut}$}}"
    lines = textwrap.wrap(header, int(room), break_long_words=False, break_on_hyphens=False)
    return r"\knnhead{" + r"\\ ".join(map(_text, lines)) + "}"


def _column_kind(column: Column) -> str:
    if column.numbers:
        return "r"
    if max(map(cell_size, column.cells), default=0) > WIDEST_CELL:
        return rf">{{\raggedright\arraybackslash}}p{{{WIDEST_CELL // 2}em}}"
    return "l"


def _cells(column: Column) -> Iterator[str]:
    """Unseen digits pad each number, so that the points line up."""
    parts = [number.text.partition(".") for number in column.numbers]
    whole_size = max((typeset_size(whole) for whole, _, _ in parts), default=0)
    most_places = max((point + places for _, point, places in parts), key=len, default="")
    for cell in column.cells:
        if column.is_blank:
            yield r"\knnbox"
        elif isinstance(cell, blocks.Bar):
            yield rf"\knnbar{{{_colour(cell.class_index)}}}{{{cell.share:.3f}}}"
        elif isinstance(cell, blocks.Number):
            yield _number(cell, whole_size, most_places)
        else:
            yield _text(cell)


def _number(number: blocks.Number, whole_size: float, most_places: str) -> str:
    whole, point, places = number.text.partition(".")
    text = as_tex(Numeral(number.text), _word)
    if number.sign:
        working = as_tex(number.working, _word) if number.working else ""
        spare = (whole_size - typeset_size(whole)) / 2
        text = rf"\hspace{{{spare:.2f}em}}{{{text}}}" if spare else text
        text = f"{working} {as_tex(Symbol(number.sign), _word)} {text}".strip()
    if number.working and is_tall(number.working):
        text += r"\knntall"
    missing = re.sub(r"[^.]", "0", most_places[len(point + places) :])
    is_padded = missing and PLAIN_NUMBER.match(number.text)
    return rf"${text}\phantom{{{missing}}}$" if is_padded else f"${text}$"


def _figure(figure: Figure, document: Document) -> str:
    if path := document.attach(figure, "pdf"):
        height = "8.5cm" if len(figure.panels) == 1 else r"0.6\textheight"
        picture = rf"\includegraphics[width=\linewidth,height={height},keepaspectratio]{{{path}}}"
    else:
        lines = (escaped(line).replace("$-$", "-") for line in drawn_in_text(figure))
        drawing = _environment("tabular", [_row([line.replace(" ", "~")]) for line in lines], "{l}")
        picture = f"\\knnfit{{\\ttfamily\\footnotesize\\def\\arraystretch{{1}}%\n{drawing}}}"
    if figure.notes:
        picture += f"\n\n\\small {_text(blocks.quiet(' '.join(figure.notes)))}"
    return rf"\knntogether{{{picture}}}"
