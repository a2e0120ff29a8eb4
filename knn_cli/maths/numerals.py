"""How numbers are written: exactly where that is possible, and otherwise rounded after a ≈."""

from collections.abc import Callable, Iterable, Sequence
from decimal import Context, Decimal, Inexact
from fractions import Fraction
from itertools import pairwise

from knn_cli.columns import LONGEST_DECIMAL, Column, NumberColumn, Value, value_at
from knn_cli.maths.exact import Approximation, as_decimal, rounded, settle
from knn_cli.maths.expression import Atom, Numeral, Word

# Nobody checks more digits than this by hand, so a longer result is rounded like a root.
LONGEST_RESULT = 24
LONGEST_INPUT, ROUNDED_INPUT = 8, 5
GAP = Word("?")
MOST_ZEROS = 20


def write(number: Fraction, digits: int) -> Numeral:
    if (exact := _as_exact_decimal(number, LONGEST_RESULT)) is not None:
        return Numeral(_spelt(exact))
    decimal = _round_half_up(number, digits)
    if not decimal:
        # It isn't 0, so it mustn't look like 0.
        decimal = _round_half_up(number, 1 - as_decimal(number).adjusted())
    return Numeral(_spelt(decimal), exact=False)


def write_finely(number: Fraction, digits: int) -> Numeral:
    """For a number that is worked with further: the zeros after its point don't count as digits."""
    return write(number, digits + leading_zeros(number))


def leading_zeros(number: Fraction) -> int:
    """After the point: 0.004 has two."""
    return max(-1 - as_decimal(number).adjusted(), 0)


def is_long(value: Atom) -> bool:
    """Whether it has more digits than anyone would copy, not counting zeros at its ends."""
    digits = value.text.partition("e")[0].replace(".", "").strip("-0")
    return isinstance(value, Numeral) and len(digits) > LONGEST_INPUT and value.places > 0


def write_operands(
    numbers: Sequence[Fraction], result_of: Callable[..., Fraction], digits: int
) -> list[Numeral]:
    """With enough digits that working from the printed numbers gives the printed result."""
    result = write_finely(result_of(*numbers), digits)
    last_digit = Fraction(1, 10 ** max(result.places, digits))
    for places in range(digits, digits + LONGEST_RESULT):
        numerals = [write_finely(number, max(places, 1)) for number in numbers]
        by_hand = result_of(*(Fraction(numeral.text) for numeral in numerals))
        if abs(by_hand - Fraction(result.text)) < last_digit:
            break
    return numerals


def write_float(number: float, digits: int) -> Numeral:
    """A score that was added up in floats, whose last few digits are noise."""
    tidy = Fraction(f"{number:.12g}")
    is_exact = (tidy * 10**digits).denominator == 1
    return write_finely(tidy if is_exact else Approximation(tidy), digits)


def write_apart(numbers: Iterable[Fraction], digits: int) -> dict[Fraction, Numeral]:
    """Each number's numeral, with more digits wherever different numbers would look equal."""
    settled = {number: settle(number) for number in numbers}
    rising = sorted(dict.fromkeys(settled.values()))
    places = [digits] * len(rising)
    crowded = True
    while crowded:
        crowded = False
        for at, (low, high) in enumerate(pairwise(rising)):
            if rounded(low, places[at]) >= rounded(high, places[at + 1]):
                most = max(places[at : at + 2])
                while rounded(low, most) == rounded(high, most):
                    most += 1
                places[at] = places[at + 1] = most
                crowded = True
    needed = dict(zip(rising, places, strict=True))
    return {number: write(number, needed[key]) for number, key in settled.items()}


def typed(number: Fraction, places: int = 0) -> Numeral:
    """A number from a table or an option, in full, with zeros up to `places`: `5.0`."""
    if isinstance(number, Approximation):
        return write_finely(number, ROUNDED_INPUT)
    exact = as_decimal(number, Context(prec=LONGEST_DECIMAL))
    if -MOST_ZEROS <= -places < int(exact.as_tuple().exponent):
        return Numeral(f"{exact:.{places}f}")
    return Numeral(_spelt(exact))


def in_column(column: Column, index: int) -> Atom:
    """A cell, with the decimal places that the table gave it."""
    places = int(column.places[index]) if isinstance(column, NumberColumn) else 0
    return _cell(column, value_at(column, index), places)


def like_column(column: Column, value: Value | None) -> Atom:
    """A query's value, written like the cells it is compared with."""
    places = min(column.places[:20]) if isinstance(column, NumberColumn) else 0
    return _cell(column, value, min(int(places), 2))


def _cell(column: Column, value: Value | None, places: int) -> Atom:
    if not isinstance(value, Fraction):
        return GAP if value is None else Word(value)
    words = column.words.items() if isinstance(column, NumberColumn) else ()
    return next((Word(word) for word, number in words if number == value), typed(value, places))


def as_share(number: Fraction) -> str:
    """`2`, `1.5`, `2/3` or `3 1/3`: shared votes are easier to check as fractions than rounded."""
    if (exact := _as_exact_decimal(number, 6)) is not None:
        return _spelt(exact)
    whole, part = divmod(number, 1)
    return f"{whole} {part}" if whole and part else str(number)


def percent(share: Fraction | float) -> str:
    """To one decimal place, but never rounded to all or to nothing."""
    if 0 < share < 0.0005:
        return "<0.1%"
    if 0.9995 <= share < 1:
        return ">99.9%"
    return f"{_round_half_up(Fraction(share) * 100, 1)}%"


def _as_exact_decimal(number: Fraction, longest: int) -> Decimal | None:
    if number and isinstance(number, Approximation):
        return None
    context = Context(prec=longest)
    decimal = as_decimal(number, context)
    return None if context.flags[Inexact] else decimal


def _round_half_up(number: Fraction, places: int) -> Decimal:
    return Decimal(f"{rounded(number, places) * 10**places}e-{places}")


def _spelt(decimal: Decimal) -> str:
    """In plain digits, unless that takes more zeros than anyone could count."""
    plain = f"{decimal:f}"
    zeros = "0" * MOST_ZEROS
    if plain.lstrip("-").startswith(f"0.{zeros}") or (plain.endswith(zeros) and "." not in plain):
        return f"{decimal.normalize(Context(prec=LONGEST_DECIMAL)):e}".replace("+", "")
    return plain
