"""Formulas and text in TeX, for LaTeX and for the maths in Markdown."""

import re
import unicodedata
from collections.abc import Callable

from knn_cli.maths import expression as maths
from knn_cli.maths.expression import Expression, Fenced, Numeral, Over, Power, Root, Symbol, Word
from knn_cli.render.breaking import is_tall, set_out, typeset_size
from knn_cli.render.characters import BARE_ROOT, in_ascii, visible

# In digits. This fits LaTeX's own narrow page, so a formula fits wherever it is pasted.
FORMULA_WIDTH = 71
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

WriteWord = Callable[[str], str]


def as_tex(expression: Expression, word: WriteWord) -> str:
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


def aligned_lines(formula: maths.Formula, word: WriteWord) -> list[str]:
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


def escaped(text: str) -> str:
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
