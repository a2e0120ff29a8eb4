"""Breaking a formula into lines, as a person would on paper. Every format breaks it this way."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple, TypeVar

from knn_cli.maths.expression import (
    BETWEEN_TERMS,
    INSIDE_A_TERM,
    SPACE,
    Expression,
    Formula,
    Indivisible,
    Over,
    Run,
    Symbol,
    parts_of,
    pieces,
    sign_of,
)

T = TypeVar("T")
# How many characters wide something is, in the format at hand.
Size = Callable[[Expression], float]
# A line that carries a step on starts this much further in than the step did.
CARRIED_INDENT = 2
# What may have to stay on a line with a part: the + before it and the ) after it.
SIGN_AND_BRACKET = 3


class FormulaLine(NamedTuple):
    """It starts with = or ≈, unless it carries on the line above."""

    content: Run
    carries_on: bool = False


class SetOut(NamedTuple):
    """The lines start `beside` the head, or else under it."""

    beside: bool
    lines: list[FormulaLine]


def set_out(formula: Formula, width: float, size: Size) -> SetOut:
    """On one line if it fits. Otherwise the signs line up under each other."""
    steps, head = signed_steps(formula), size(formula.head) + 1
    sizes = [size(step) + 1 for step in steps]
    if head + sum(sizes) - 1 <= width:
        return SetOut(True, [FormulaLine(spaced(steps))])
    beside = head + max(sizes, default=0) - 1 <= width or head <= width / 5
    room = width - (head if beside else CARRIED_INDENT)
    # The short steps at the end share a line: = √25 = 5.
    while steps[2:] and sum(sizes[-2:]) - 1 <= room:
        steps[-2:], sizes[-2:] = [spaced(steps[-2:])], [sum(sizes[-2:])]
    lines = []
    for step, needed in zip(steps, sizes, strict=True):
        lines += [FormulaLine(step)] if needed - 1 <= room else _lines(step, room, size)
    return SetOut(beside, lines)


def signed_steps(formula: Formula) -> list[Run]:
    return [Run((Symbol(sign_of(step)), SPACE, step)) for step in formula.steps]


def spaced(parts: Iterable[Expression]) -> Run:
    return Run(tuple(piece for part in parts for piece in (INSIDE_A_TERM, part))[1:])


def terms_of(expression: Expression, room: float, size: Size) -> Iterator[Run]:
    """Stretches that fit the room. A term is broken up only if it is too wide alone."""
    parts = opened(expression, lambda part: size(part) + SIGN_AND_BRACKET <= room)
    for term in _split(parts, BETWEEN_TERMS):
        yield from [term] if size(term) <= room else _split(term.parts, INSIDE_A_TERM)


def opened(expression: Expression, may_stay: Callable[[Expression], bool]) -> Iterator[Expression]:
    """A root or a fraction that can't stay whole is spelt out with brackets, as in a terminal."""
    if isinstance(expression, Indivisible) or may_stay(expression):
        yield expression
    else:
        for piece in pieces(expression):
            yield from opened(piece, may_stay)


def typeset_size(expression: Expression | str) -> float:
    """About how many digits wide it is in print, where the parts of a fraction stack."""
    if isinstance(expression, str):
        return _text_size(expression)
    if isinstance(expression, Indivisible):
        return _text_size(expression.text)
    if isinstance(expression, Over) and not expression.small:
        return max(typeset_size(expression.top), typeset_size(expression.bottom)) + 0.5
    return sum(map(typeset_size, pieces(expression)))


def is_tall(expression: Expression) -> bool:
    """Whether it holds a stacked fraction, so that brackets must grow around it."""
    is_stacked = isinstance(expression, Over) and not expression.small
    return is_stacked or any(map(is_tall, parts_of(expression)))


@lru_cache(maxsize=4096)
def _text_size(text: str) -> float:
    narrow = sum(letter in "fijlrt .,:'()|²" for letter in text)
    wide = sum(letter.isupper() or letter in "mw%+-×=≈√" for letter in text)
    return len(text) - 0.4 * narrow + 0.55 * wide


def _lines(step: Expression, room: float, size: Size) -> list[FormulaLine]:
    lines: list[list[Run]] = []
    left = 0.0
    for term in terms_of(step, room - CARRIED_INDENT, size):
        if (needed := size(term) + 1) > left:
            left = room + 1 - (CARRIED_INDENT if lines else 0)
            lines.append([])
        lines[-1].append(term)
        left -= needed
    return [FormulaLine(spaced(line), number > 0) for number, line in enumerate(lines)]


def _split(parts: Iterable[Expression], at: Symbol) -> Iterator[Run]:
    run: list[Expression] = []
    for part in parts:
        if part is at:
            yield Run(tuple(run))
            run = []
        else:
            run.append(part)
    yield Run(tuple(run))


def packed(entries: Sequence[T], width_of: Callable[[T], float], width: float) -> list[list[T]]:
    """In lines that are as full as `width` allows."""
    lines: list[list[T]] = []
    for entry in entries:
        if lines and sum(map(width_of, [*lines[-1], entry])) <= width:
            lines[-1].append(entry)
        else:
            lines.append([entry])
    return lines
