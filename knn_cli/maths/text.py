"""A formula's tree as one line of text, with the places where that line may be broken."""

from collections.abc import Sequence
from functools import cache

from knn_cli.maths.expression import (
    TWO,
    Chain,
    Expression,
    Fenced,
    Number,
    Numeral,
    Over,
    Power,
    Root,
    Run,
    Symbol,
    Word,
    is_negative,
    is_sum,
)

ASCII_SIGNS = str.maketrans(
    {"√": "sqrt", "²": "^2", "Δ": "d_", "≈": "~", "×": "*", "·": ".", "Σ": "sum", "→": "->"}
)
NOTHING, SPACE = Run(()), Symbol(" ")
# Spaces where a line may end, told apart by `is`. A break between terms is the better one.
BETWEEN_TERMS, INSIDE_A_TERM = Symbol(" "), Symbol(" ")
Indivisible = Numeral | Word | Symbol
_sign = cache(Symbol)


def as_text(expression: Expression | str, *, ascii: bool = False) -> str:
    text = expression if isinstance(expression, str) else "".join(_texts([expression], ascii))
    return text.translate(ASCII_SIGNS) if ascii else text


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
            return _sign(expression.fences[0]), expression.inner, _sign(expression.fences[1])
        case Run(parts):
            if ascii and parts[1:] and parts[0] == _sign("Σ"):
                return parts[0], Fenced(Run(parts[1:]))  # "sumpq" would read as one word.
            return parts
        case Power(base, exponent):
            if base is not NOTHING:
                return base, Power(NOTHING, exponent)
            return (_sign("²"),) if exponent == TWO else (_sign("^"), _closed(exponent))
        case Root(inner):
            return _sign("√"), Fenced(inner) if ascii else _closed(inner)
        case Over(top, bottom, small):
            is_whole = not (isinstance(bottom, Chain | Over) or is_negative(bottom))
            return (
                Fenced(top) if is_sum(top) else top,
                *((_sign("/"),) if small else _operator("/", False)),
                bottom if is_whole else Fenced(bottom),
            )
    return (expression,)


def _texts(parts: Sequence[Expression], ascii: bool) -> list[str]:
    texts = []
    for part in parts:
        if isinstance(part, Indivisible):
            texts.append(part.text)
        else:
            texts += _texts(pieces(part, ascii=ascii), ascii)
    return texts


@cache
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
