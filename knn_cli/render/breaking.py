"""Breaking a formula into lines, as a person would on paper. Every format breaks it this way."""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import groupby
from typing import TypeVar

from knn_cli.maths import expression as maths
from knn_cli.maths.expression import Expression, Formula, Indivisible, Over, Run, Symbol, pieces

T = TypeVar("T")
# How many characters wide something is, in the format at hand.
Size = Callable[[Expression], float]
# A line that carries a step on starts this much further in than the step did.
CARRIED_INDENT = 2
# What may have to stay on a line with a part: the + before it and the ) after it.
SIGN_AND_BRACKET = 3


def set_out(formula: Formula, width: float, size: Size) -> tuple[bool, list[list[Run]]]:
    """Whether the steps start beside the head or under it, and the lines of each step.

    They all share one line if it fits. Otherwise their signs line up under each other.
    """
    steps, head = signed_steps(formula), size(formula.head) + 1
    sizes = [size(step) + 1 for step in steps]
    if head + sum(sizes) - 1 <= width:
        return True, [[spaced(steps)]]
    beside = head + max(sizes, default=0) - 1 <= width or head <= width / 5
    room = width - (head if beside else CARRIED_INDENT)
    # The short steps at the end share a line: = √25 = 5.
    while steps[2:] and sum(sizes[-2:]) - 1 <= room:
        steps[-2:], sizes[-2:] = [spaced(steps[-2:])], [sum(sizes[-2:])]
    return beside, [
        [step] if needed - 1 <= room else _lines(step, room, size)
        for step, needed in zip(steps, sizes, strict=True)
    ]


def signed_steps(formula: Formula) -> list[Run]:
    return [Run((Symbol(maths.sign_of(step)), maths.SPACE, step)) for step in formula.steps]


def spaced(parts: Iterable[Expression]) -> Run:
    return Run(tuple(piece for part in parts for piece in (maths.INSIDE_A_TERM, part))[1:])


def terms_of(expression: Expression, room: float, size: Size) -> Iterator[Run]:
    """Stretches that fit the room. A term is broken up only if it is too wide alone."""
    parts = opened(expression, lambda part: size(part) + SIGN_AND_BRACKET <= room)
    for term in _split(parts, maths.BETWEEN_TERMS):
        yield from [term] if size(term) <= room else _split(term.parts, maths.INSIDE_A_TERM)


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
    return is_stacked or any(map(is_tall, maths.parts_of(expression)))


@lru_cache(maxsize=4096)
def _text_size(text: str) -> float:
    narrow = sum(letter in "fijlrt .,:'()|²" for letter in text)
    wide = sum(letter.isupper() or letter in "mw%+-×=≈√" for letter in text)
    return len(text) - 0.4 * narrow + 0.55 * wide


def _lines(step: Run, room: float, size: Size) -> list[Run]:
    lines: list[list[Run]] = []
    left = 0.0
    for term in terms_of(step, room - CARRIED_INDENT, size):
        if (needed := size(term) + 1) > left:
            left = room + 1 - (CARRIED_INDENT if lines else 0)
            lines.append([])
        lines[-1].append(term)
        left -= needed
    return [*map(spaced, lines)]


def _split(parts: Iterable[Expression], at: Symbol) -> list[Run]:
    runs = groupby(parts, lambda part: part is at)
    return [Run(tuple(run)) for is_break, run in runs if not is_break]


def packed(
    items: Iterable[T], size: Callable[[T], float], room: float, gap: int = 0
) -> list[list[T]]:
    """In lines that are as full as the `room` allows. An empty item at a break is dropped."""
    lines: list[list[T]] = []
    used = 0.0
    for item in items:
        needed = size(item)
        if lines and used + gap + needed <= room:
            lines[-1].append(item)
            used += gap + needed
        elif needed or not lines:
            lines.append([item])
            used = needed
    return lines
