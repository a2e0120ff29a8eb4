"""A formula's tree as one line of text, with the places where that line may be broken."""

from collections.abc import Iterator
from enum import Enum, auto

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


class Break(Enum):
    """A space. It is better to break between terms than inside one."""

    BETWEEN_TERMS = auto()
    INSIDE_A_TERM = auto()


def as_text(expression: Expression | str) -> str:
    if isinstance(expression, str):
        return expression
    return "".join(" " if isinstance(one, Break) else one for one in pieces(expression))


def lead_in(number: Number) -> str:
    """What stands before a cell's number: `(-6)² =`, `≈`, or nothing."""
    return f"{as_text(number.working)} {number.sign}" if number.working else number.sign


def pieces(expression: Expression) -> Iterator[str | Break]:
    match expression:
        case Numeral(text) | Word(text) | Symbol(text):
            yield text
        case Run(parts):
            for part in parts:
                yield from pieces(part)
        case Chain(operator, (first, *others)):
            yield from pieces(first)
            for part in others:
                yield from _operator(operator)
                yield from pieces(part)
        case Over(top, bottom, small):
            yield from pieces(Fenced(top) if is_sum(top) else top)
            yield from "/" if small else _operator("/")
            is_whole = not (isinstance(bottom, Chain | Over) or is_negative(bottom))
            yield from pieces(bottom if is_whole else Fenced(bottom))
        case Power(base, exponent):
            yield from pieces(base)
            yield from "²" if exponent == TWO else ("^", *pieces(_closed(exponent)))
        case Root(inner):
            yield from ("√", *pieces(_closed(inner)))
        case Fenced(inner, fences):
            yield from (fences[0], *pieces(inner), fences[1])


def _operator(sign: str) -> tuple[str | Break, ...]:
    if sign == "·":
        return (sign,)
    if sign == ",":
        return sign, Break.BETWEEN_TERMS
    return Break.BETWEEN_TERMS if sign in "+/" else Break.INSIDE_A_TERM, sign, Break.INSIDE_A_TERM


def _closed(expression: Expression) -> Expression:
    """In brackets, unless it is plain digits, so that the reader can see where it ends."""
    is_plain = isinstance(expression, Numeral) and expression.text.replace(".", "").isdigit()
    return expression if is_plain else Fenced(expression)
