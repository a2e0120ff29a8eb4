"""Numbers that behave as they do on paper.

Everything is a Fraction, so 5.0 - 5.1 is -0.1 and 1/3 + 1/6 is 1/2. Only a root can have no
exact form. It is then an Approximation, and so is anything computed from it.
"""

from collections.abc import Callable
from decimal import Context, Decimal
from fractions import Fraction
from math import isqrt

# Approximations are compared at 40 digits and carry 60, so rounding noise never splits a tie.
COMPARED = Context(prec=40)
CARRIED = Context(prec=60)
LARGEST_CHECKED_POWER = 20
ZERO, ONE = Fraction(0), Fraction(1)


class Approximation(Fraction):
    """An irrational number, correct to about 60 digits."""

    __slots__ = ()


def _staying_approximate(operation: Callable[..., Fraction]) -> Callable[..., Approximation]:
    return lambda *numbers: Approximation(operation(*numbers))


_OPERATORS = ("add", "sub", "mul", "truediv", "mod", "pow")
for _name in (*_OPERATORS, *(f"r{name}" for name in _OPERATORS), "neg", "pos", "abs"):
    setattr(Approximation, f"__{_name}__", _staying_approximate(getattr(Fraction, f"__{_name}__")))


def as_decimal(number: Fraction, context: Context = CARRIED) -> Decimal:
    return context.divide(number.numerator, number.denominator)


def settle(number: Fraction, context: Context = COMPARED) -> Fraction:
    """Round an approximation to the digits that are compared. Exact numbers stay as they are."""
    if isinstance(number, Approximation):
        return Approximation(as_decimal(number, context))
    return number


def inverse(number: Fraction) -> Fraction:
    """1 / number. An irrational one ends as a decimal, or adding many would get ever slower."""
    return settle(1 / number, CARRIED)


def exponential(number: Fraction) -> Fraction:
    return Approximation(CARRIED.exp(as_decimal(number))) if number else ONE


def rounded(number: Fraction, places: int) -> Fraction:
    """Half up, as at school: 0.125 is 0.13, where Python's own `round` gives 0.12."""
    top, bottom = number.as_integer_ratio()
    digits = (2 * abs(top) * 10**places + bottom) // (2 * bottom)
    return Fraction(-digits if top < 0 else digits, 10**places)


def truncated(number: Fraction, places: int) -> Fraction:
    return Fraction(int(number * 10**places), 10**places)


def square_root(number: Fraction) -> Fraction:
    """Exact when it can be: √(9/4) is 3/2."""
    shift = 10**CARRIED.prec
    square = number.numerator * number.denominator * shift**2
    root = isqrt(square)
    exact = root * root == square and not isinstance(number, Approximation)
    return (Fraction if exact else Approximation)(root, number.denominator * shift)


def power(number: Fraction, exponent: Fraction) -> Fraction:
    """`number ** exponent`, for a number that isn't negative."""
    if exponent == 1:
        return number
    if exponent.denominator == 1:
        return number**exponent.numerator
    if exponent.numerator == 1 and exponent.denominator == 2:
        return square_root(number)
    close = Approximation(CARRIED.power(as_decimal(number), as_decimal(exponent)))
    # The cube root of 216 comes out as 5.999..., so see whether a tidy number is exactly right.
    tidy, (top, bottom) = Fraction(settle(close)), exponent.as_integer_ratio()
    can_check = not isinstance(number, Approximation) and max(top, bottom) <= LARGEST_CHECKED_POWER
    return tidy if can_check and tidy**bottom == number**top else close
