"""Formulas as small trees, and a tree as one line of text.

Brackets that every format needs are part of the tree. Those that only a line of text needs, around
the parts of a fraction or under a root, are added by `pieces`.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from knn_cli.frozen import frozen

SUBSCRIPTS, DIGITS = "₀₁₂₃₄₅₆₇₈₉", "0123456789"
# One letter and its number, perhaps in TeX's brackets. A file such as a_1.csv is no such thing.
_NUMBERED = r"(?<![\w\\/.-])(\\\( ?|\$)?([A-Za-z])_(\d+|\{\d+\})(?(1)(?: ?\\\)|\$))(?!\.?\w)"


def with_subscripts(text: str) -> str:
    r"""The headers `x_1` and `\( x_1 \)` as a textbook prints them: x₁."""
    if "_" not in text:
        return text
    lowered = str.maketrans(DIGITS, SUBSCRIPTS, "{}")
    return re.sub(_NUMBERED, lambda found: found[2] + found[3].translate(lowered), text)


@frozen
class Numeral:
    """A number as it is printed. One that was rounded is not `exact`."""

    text: str
    exact: bool = True

    @property
    def marked(self) -> str:
        """`5`, or `≈ 0.424`."""
        return self.text if self.exact else f"≈ {self.text}"

    @property
    def places(self) -> int:
        return len(self.text.partition(".")[2])

    def cell(self, working: "Expression | None" = None) -> "Number":
        if working is None:
            return Number(self.text, "" if self.exact else "≈")
        return Number(self.text, sign_of(self, working), working)


@frozen
class Word:
    """Upright text, which may be the user's own: a feature, a row's name, `max`."""

    text: str

    def __post_init__(self) -> None:
        vars(self)["text"] = with_subscripts(self.text)


@frozen
class Symbol:
    """One of our own letters or signs: `d`, `Δ`, `Σ`, `...`."""

    text: str


@frozen
class Run:
    """Parts that stand side by side: `ΔHeight`, `d(P1, Q)`."""

    parts: tuple["Expression", ...]


@frozen
class Chain:
    """Parts with an operator between them: one of `+ - × · ,`."""

    operator: str
    parts: tuple["Expression", ...]


@frozen
class Over:
    """A fraction. A `small` one keeps its slash in every format: `1/d`."""

    top: "Expression"
    bottom: "Expression"
    small: bool = False


@frozen
class Power:
    base: "Expression"
    exponent: "Expression"


@frozen
class Root:
    inner: "Expression"


@frozen
class Fenced:
    """In brackets, or between the bars of an absolute value."""

    inner: "Expression"
    fences: str = "()"


Atom = Numeral | Word
Expression = Numeral | Word | Symbol | Run | Chain | Over | Power | Root | Fenced


@frozen
class Formula:
    """A `head` and the steps that it equals: d = √25 = 5. `sign_of` a step gives its = or ≈."""

    head: Expression
    steps: Sequence[Expression]


@frozen
class Number:
    """A table's cell that aligns on its decimal point, perhaps after some working: (-6)² = 36."""

    text: str
    sign: str = ""
    working: Expression | None = None


LONGEST_CHAIN = 6
UNITY, TWO, DOTS, DISTANCE = Numeral("1"), Numeral("2"), Symbol("..."), Symbol("d")


def parts_of(expression: Expression) -> Sequence[Expression]:
    match expression:
        case Run(parts) | Chain(_, parts):
            return parts
        case Over(first, second) | Power(first, second):
            return first, second
        case Root(inner) | Fenced(inner):
            return (inner,)
    return ()


def sign_of(*expressions: Expression) -> str:
    """≈ if any number in them was rounded, and otherwise =."""
    return "≈" if any(map(_is_rounded, expressions)) else "="


def _is_rounded(expression: Expression) -> bool:
    if isinstance(expression, Numeral):
        return not expression.exact
    return any(map(_is_rounded, parts_of(expression)))


def abridged(formula: Formula) -> Formula:
    """With every long sum or list cut short: `1 + 2 + 3 + ...`."""
    return Formula(formula.head, [*map(_abridged, formula.steps)])


def _abridged(expression: Expression) -> Expression:
    match expression:
        case Run(parts) | Chain(_, parts):
            kept = parts if len(parts) <= LONGEST_CHAIN else (*parts[:3], DOTS)
            return replace(expression, parts=tuple(map(_abridged, kept)))
        case Over(top, bottom, small):
            return Over(_abridged(top), _abridged(bottom), small)
        case Power(base, exponent):
            return Power(_abridged(base), exponent)
        case Root(inner) | Fenced(inner):
            return replace(expression, inner=_abridged(inner))
    return expression


def is_sum(expression: Expression) -> bool:
    return isinstance(expression, Chain) and expression.operator in "+-"


def is_negative(expression: Expression) -> bool:
    return isinstance(expression, Numeral) and expression.text.startswith("-")


def bracketed(expression: Expression) -> Expression:
    """Safe to subtract or multiply by: `3`, `(-6)` or `(1 + 2)`."""
    return Fenced(expression) if is_negative(expression) or is_sum(expression) else expression


def _chain(operator: str, parts: Iterable[Expression]) -> Expression:
    first, *others = parts
    return Chain(operator, (first, *others)) if others else first


def plus(terms: Iterable[Expression]) -> Expression:
    return _chain("+", (Fenced(term) if is_negative(term) else term for term in terms))


def minus(first: Expression, second: Expression) -> Expression:
    return Chain("-", (first, bracketed(second)))


def times(*factors: Expression) -> Expression:
    return _chain("×", map(bracketed, factors))


def raised(base: Expression, exponent: Expression) -> Expression:
    return Power(Fenced(base) if isinstance(base, Chain | Over) else bracketed(base), exponent)


def squared(base: Expression) -> Expression:
    return raised(base, TWO)


def unsigned(inner: Expression) -> Expression:
    return Fenced(inner, "||")


def in_brackets(values: Iterable[Expression]) -> Expression:
    """`(160, 60)`."""
    return Fenced(_chain(",", values))


def call(function: Expression, *arguments: Expression) -> Expression:
    return Run((function, in_brackets(arguments)))


ASCII_SIGNS = str.maketrans(
    {"√": "sqrt", "²": "^2", "Δ": "d_", "≈": "~", "×": "*", "·": ".", "Σ": "sum", "→": "->"}
    | dict(zip(SUBSCRIPTS, DIGITS, strict=True))
)
NOTHING, SPACE = Run(()), Symbol(" ")
# Spaces where a line may end, told apart by `is`. A break between terms is the better one.
BETWEEN_TERMS, INSIDE_A_TERM = Symbol(" "), Symbol(" ")
Indivisible = Numeral | Word | Symbol


def as_text(expression: Expression | str, *, ascii: bool = False) -> str:
    if isinstance(expression, str):
        expression = Word(expression)
    if isinstance(expression, Indivisible):
        return expression.text.translate(ASCII_SIGNS) if ascii else expression.text
    return "".join([as_text(piece, ascii=ascii) for piece in pieces(expression, ascii=ascii)])


def lead_in(number: Number, *, ascii: bool = False) -> str:
    """What stands before a cell's number: `(-6)² =`, `≈`, or nothing."""
    sign = as_text(number.sign, ascii=ascii)
    return f"{as_text(number.working, ascii=ascii)} {sign}" if number.working else sign


def pieces(expression: Expression, *, ascii: bool = False) -> Sequence[Expression]:
    """Its parts and signs from left to right, one level down: √(9 + 16) is √ and (9 + 16)."""
    match expression:
        case Chain():
            row = [expression.parts[0]]
            for part in expression.parts[1:]:
                row += [*_operator(expression.operator, isinstance(part, Root)), part]
            return row
        case Fenced():
            return Symbol(expression.fences[0]), expression.inner, Symbol(expression.fences[1])
        case Run(parts):
            if ascii and parts[1:] and parts[0] == Symbol("Σ"):
                return parts[0], Fenced(Run(parts[1:]))  # "sumpq" would read as one word.
            return parts
        case Power(base, exponent):
            if base is not NOTHING:
                return base, Power(NOTHING, exponent)
            return (Symbol("²"),) if exponent == TWO else (Symbol("^"), _closed(exponent))
        case Root(inner):
            return Symbol("√"), Fenced(inner) if ascii else _closed(inner)
        case Over(top, bottom, small):
            is_whole = not (isinstance(bottom, Chain | Over) or is_negative(bottom))
            slash = (Symbol("/"),) if small else _operator("/", False)
            above = Fenced(top) if is_sum(top) else top
            return above, *slash, bottom if is_whole else Fenced(bottom)
    return (expression,)


def _operator(sign: str, before_a_root: bool) -> tuple[Symbol, ...]:
    if sign == "·":
        return (Symbol(sign),)
    if sign == ",":
        return Symbol(sign), BETWEEN_TERMS
    return BETWEEN_TERMS if sign in "+/" or before_a_root else INSIDE_A_TERM, Symbol(sign), SPACE


def _closed(expression: Expression) -> Expression:
    """In brackets, unless it is plain digits, so that the reader can see where it ends."""
    is_plain = isinstance(expression, Numeral) and expression.text.replace(".", "").isdigit()
    return expression if is_plain else Fenced(expression)
