"""A formula's tree as one line of text, with the places where that line may be broken."""

from collections.abc import Iterator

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


def as_text(expression: Expression | str, *, ascii: bool = False) -> str:
    if isinstance(expression, str | Numeral | Word | Symbol):
        text = expression if isinstance(expression, str) else expression.text
        return text.translate(ASCII_SIGNS) if ascii else text
    return "".join(as_text(piece, ascii=ascii) for piece in pieces(expression, ascii=ascii))


def lead_in(number: Number, *, ascii: bool = False) -> str:
    """What stands before a cell's number: `(-6)² =`, `≈`, or nothing."""
    sign = as_text(number.sign, ascii=ascii)
    return f"{as_text(number.working, ascii=ascii)} {sign}" if number.working else sign


def pieces(expression: Expression, *, ascii: bool = False) -> Iterator[Expression]:
    """Its parts and signs from left to right, one level down: √(9 + 16) is √ and (9 + 16)."""
    match expression:
        case Run((Symbol("Σ") as sigma, Symbol() | Power(Symbol()), *_) as parts) if ascii:
            yield from (sigma, Fenced(Run(parts[1:])))  # "sumpq" would read as one word.
        case Run(parts):
            yield from parts
        case Chain(operator, (first, *others)):
            yield first
            for part in others:
                yield from (*_operator(operator, part), part)
        case Over(top, bottom, small):
            yield Fenced(top) if is_sum(top) else top
            yield from (Symbol("/"),) if small else _operator("/", bottom)
            is_whole = not (isinstance(bottom, Chain | Over) or is_negative(bottom))
            yield bottom if is_whole else Fenced(bottom)
        case Power(base, exponent) if base != NOTHING:
            yield from (base, Power(NOTHING, exponent))
        case Power(_, exponent):
            yield from (Symbol("²"),) if exponent == TWO else (Symbol("^"), _closed(exponent))
        case Root(inner):
            yield from (Symbol("√"), Fenced(inner) if ascii else _closed(inner))
        case Fenced(inner, fences):
            yield from (Symbol(fences[0]), inner, Symbol(fences[1]))
        case _:
            yield expression


def _operator(sign: str, after: Expression) -> tuple[Symbol, ...]:
    if sign == "·":
        return (Symbol(sign),)
    if sign == ",":
        return Symbol(sign), BETWEEN_TERMS
    starts_a_term = sign in "+/" or isinstance(after, Root)
    return BETWEEN_TERMS if starts_a_term else INSIDE_A_TERM, Symbol(sign), SPACE


def _closed(expression: Expression) -> Expression:
    """In brackets, unless it is plain digits, so that the reader can see where it ends."""
    is_plain = isinstance(expression, Numeral) and expression.text.replace(".", "").isdigit()
    return expression if is_plain else Fenced(expression)
