"""A lesson as a document for pdflatex, whose body can be pasted into another.

Markdown writes its maths with `as_tex` too.
"""

import re
import textwrap
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from math import ceil
from string import Template

from knn_cli.lesson import blocks
from knn_cli.lesson.blocks import Answer, Command, Formula, Items, Paragraph, Plain, Table, Tone
from knn_cli.lesson.figure import Figure
from knn_cli.maths import expression as maths
from knn_cli.maths.expression import Expression, Fenced, Numeral, Over, Power, Root, Symbol, Word
from knn_cli.render import palette
from knn_cli.render.breaking import is_tall, set_out, typeset_size
from knn_cli.render.characters import BARE_ROOT, in_ascii, visible
from knn_cli.render.formats import Document, template
from knn_cli.render.layout import SHORT_TABLE, Column, cell_size, columns_of, on_paper
from knn_cli.render.terminal.diagram import drawn_in_text

# In characters. Longer text wraps in its cell.
PAGE_WIDTH, WIDEST_CELL = 84, 48
# In digits. This fits LaTeX's own narrow page, so a formula fits wherever it is pasted.
FORMULA_WIDTH = 71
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

GREEK = "alpha beta gamma delta epsilon theta lambda mu pi rho sigma tau phi chi omega"
# pdflatex stops at these characters, though it can draw each of them as maths.
SIGNS = {
    **{letter: f"\\{name}" for letter, name in zip("αβγδεθλμπρστφχω", GREEK.split(), strict=True)},
    **{"Δ": r"\Delta", "Σ": r"\Sigma", "Ω": r"\Omega", "√": r"\surd", "∞": r"\infty", "−": "-"},
    **{"≈": r"\approx", "≤": r"\leq", "≥": r"\geq", "≠": r"\neq", "✓": r"\checkmark"},
}
SYMBOLS = SIGNS | {"×": r"\times", "·": r"\cdot", "→": r"\to", "...": r"\cdots", "|": r"\vert"}
SUBSCRIPTED = re.compile(r"\b[A-Za-z][₀-₉]+")
# A letter that is part of a Greek word is not a sign.
MATHS_IN_PROSE = re.compile(
    f"{BARE_ROOT.pattern}|(?<![Ά-ώ])[{''.join(SIGNS)}](?![Ά-ώ])|[√≈]|{SUBSCRIPTED.pattern}"
)
PLAIN_NUMBER = re.compile(r"-?[0-9.]+")

ESCAPES = {
    **{sign: f"\\{sign}" for sign in "#$%&_{}"},
    # After the \\ that ends a row, a bare [ or * would be read as its option.
    **{sign: f"{{{sign}}}" for sign in "[]*"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "`": r"\textasciigrave{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\symbol{34}",
    "²": r"\textsuperscript{2}",
    **{sign: f"\\ensuremath{{{SYMBOLS[sign]}}}" for sign in "×·→"},
}
# What pdflatex has, with T1 fonts: the Latin alphabets of Europe, and common marks.
BEYOND_PDFLATEX = "(?:[^ -ſȘ-țẞ‐-—‘’‚“”„†‡•…‰‹›€™℃№←↑→↓]|[¸ĦħĸĿŀŉŦŧſ])+"
SPECIAL = re.compile(
    f"(?P<maths>{MATHS_IN_PROSE.pattern})|(?P<script>{BEYOND_PDFLATEX})"
    r"|(?P<minus>(?<![^ (])-(?=\d))|(?P<ligature>-(?=-)|,(?=,)|'(?='))"
    f"|[{re.escape(''.join(ESCAPES))}]"
)
OTHER_SCRIPT = r"\knnscript"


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
            return _environment("align*", [" \\\\\n".join(aligned_lines(block))])
        case Table():
            return _table(block)
        case Command(text):
            return rf"\quad {_text(blocks.code(text))}"
        case blocks.Blanks(labels):
            return r"\quad ".join(rf"\knnblank{{{_text(label)}}}" for label in labels)
    return _figure(block, document)


def _environment(name: str, lines: Sequence[str], options: str = "") -> str:
    return "\n".join([rf"\begin{{{name}}}{options}", *lines, rf"\end{{{name}}}"])


def _text(text: blocks.Text) -> str:
    return "".join(map(_span, blocks.spans(text)))


def _span(span: blocks.Span) -> str:
    # A soft hyphen marks where a word too long for a line may break.
    text = _escaped(LONGEST_WORD.sub("\\g<0>\xad", span.text)).replace("\xad", r"\allowbreak{}")
    if span.class_index is not None:
        shape = palette.shape(span.class_index).tex
        return rf"\knnclass{{{_colour(span.class_index)}}}{{{shape}}}{{{text}}}"
    if span.tone is Tone.CODE:
        text = text.replace("'", r"\textquotesingle{}").replace("$-$", "-")
    if span.tone is not Tone.PLAIN and text.startswith(" "):
        text = "{}" + text  # \textcolor would swallow the space.
    return TONES[span.tone] % text.replace(r"$\approx$ ", r"$\approx$~")


def _escaped(text: str) -> str:
    """For LaTeX's text mode, where it then reads as it was typed."""
    return SPECIAL.sub(_escape, unicodedata.normalize("NFC", visible(text)))


def _escape(special: re.Match[str]) -> str:
    found = special[0]
    if special["maths"]:
        return f"${sign_as_tex(found)}$"
    if special["script"]:
        codes = " ".join(f"{ord(letter):04X}" for letter in found)
        return f"{OTHER_SCRIPT}{{{found}}}{{{codes}}}"
    if special["minus"]:
        return "$-$"
    return f"{found}{{}}" if special["ligature"] else ESCAPES[found]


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
        return rf"\knnhead{{${as_tex(header)}{strut}$}}"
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
    whole_size = max(map(typeset_size, column.wholes), default=0)
    for cell in column.cells:
        if column.is_blank:
            yield r"\knnbox"
        elif isinstance(cell, blocks.Bar):
            yield rf"\knnbar{{{_colour(cell.class_index)}}}{{{cell.share:.3f}}}"
        elif isinstance(cell, blocks.Number):
            yield _number(cell, whole_size, column.decimals)
        else:
            yield _text(cell)


def _number(number: blocks.Number, whole_size: float, decimals: str) -> str:
    whole, point, places = number.text.partition(".")
    text = as_tex(Numeral(number.text))
    if number.sign:
        working = as_tex(number.working) if number.working else ""
        spare = (whole_size - typeset_size(whole)) / 2
        text = rf"\hspace{{{spare:.2f}em}}{{{text}}}" if spare else text
        text = f"{working} {as_tex(Symbol(number.sign))} {text}".strip()
    if number.working and is_tall(number.working):
        text += r"\knntall"
    missing = re.sub(r"[^.]", "0", decimals[len(point + places) :])
    is_padded = missing and PLAIN_NUMBER.match(number.text)
    return rf"${text}\phantom{{{missing}}}$" if is_padded else f"${text}$"


def _figure(figure: Figure, document: Document) -> str:
    if path := document.attach(figure, "pdf"):
        height = "8.5cm" if len(figure.panels) == 1 else r"0.6\textheight"
        picture = rf"\includegraphics[width=\linewidth,height={height},keepaspectratio]{{{path}}}"
    else:
        lines = (_escaped(line).replace("$-$", "-") for line in drawn_in_text(figure))
        drawing = _environment("tabular", [_row([line.replace(" ", "~")]) for line in lines], "{l}")
        picture = f"\\knnfit{{\\ttfamily\\footnotesize\\def\\arraystretch{{1}}%\n{drawing}}}"
    if figure.notes:
        picture += f"\n\n\\small {_text(blocks.quiet(' '.join(figure.notes)))}"
    return rf"\knntogether{{{picture}}}"


def _word(text: str) -> str:
    return rf"\text{{{_escaped(text)}}}"


def as_tex(expression: Expression, word: Callable[[str], str] = _word) -> str:
    """What goes between dollar signs. Each format has its own way to keep a `word` as text."""

    def of(part: Expression) -> str:
        match part:
            case Numeral(text) if PLAIN_NUMBER.fullmatch(text):
                return text
            case Word(text) if SUBSCRIPTED.fullmatch(text):
                return sign_as_tex(text)
            case Numeral(text) | Word(text):
                return word(text)
            case Symbol(text):
                return f"{SYMBOLS[text]} " if text in SYMBOLS else text
            case Over(top, bottom, False):
                return rf"\dfrac{{{of(top)}}}{{{of(bottom)}}}"
            case Power(base, exponent):
                return f"{'{}' if base is maths.NOTHING else of(base)}^{{{of(exponent)}}}"
            case Root(inner):
                return rf"\sqrt{{{of(inner)}}}"
            case Fenced(inner, "||"):
                return rf"\left\vert {of(inner)}\right\vert "
            case Fenced(inner, fences) if is_tall(inner):
                return rf"\left{fences[0]}{of(inner)}\right{fences[1]}"
        return "".join(map(of, maths.pieces(part)))

    return " ".join(of(expression).split())


def aligned_lines(formula: Formula, word: Callable[[str], str] = _word) -> list[str]:
    """With an & in each, where they line up."""
    beside, steps = set_out(formula, FORMULA_WIDTH, typeset_size)
    head = as_tex(formula.head, word)
    rows = []
    for lines in steps:
        # TeX would space a minus that starts a line as if it subtracted.
        first, *carried = (re.sub(r"^-(?=\d)", "{-}", as_tex(line, word)) for line in lines)
        rows += [f"&{first}", *(rf"&\qquad {line}" for line in carried)]
    return [f"{head} {rows[0]}", *rows[1:]] if beside else [f"&{head}", *rows]


def sign_as_tex(found: str) -> str:
    """For whatever MATHS_IN_PROSE finds."""
    if SUBSCRIPTED.fullmatch(found):
        return f"{found[0]}_{{{in_ascii(found[1:])}}}"
    return SIGNS.get(found) or rf"\sqrt{{{found[1:]}}}"
