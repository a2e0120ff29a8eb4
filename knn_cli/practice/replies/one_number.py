"""One number, as a student writes it."""

import re
from decimal import Decimal
from fractions import Fraction

from knn_cli.errors import InputError, quote
from knn_cli.maths.exact import square_root
from knn_cli.practice.attempt import Written
from knn_cli.reading.cells.numbers import read_number

DIGITS = r"[\d.,]*\d\.?(?:e[-+]?\d+)?"
UNIT = r" ?(?:cm|mm|m|kg|g|s|€|units?|\.\.\.|…)| (?!hundred|thousand|lakh|.illion|square)[a-z]{3,}"
PLAIN = re.compile(rf"[$£€¥₹]? ?(?P<number>[-+]?{DIGITS})(?:{UNIT})?")
ROOT = re.compile(rf"(?:(?P<times>{DIGITS}) ?\*? ?)?(?:√|sqrt) ?\(?(?P<number>{DIGITS})\)?")
# Arithmetic, after at most one name for its result.
WORKING = re.compile(r"^(?:[a-z ]*[=≈])?(?:(?:sqrt|[\W\d²x])*[=≈])?")
FRACTION = re.compile(rf"(?P<number>-?{DIGITS}) ?/ ?(?P<divisor>{DIGITS})")
LONGEST_NUMBER = 100


def read_written(text: str) -> Written:
    """`9.43`, `9,43`, `≈ 9.43 cm`, or left exact as `√89`, `2√2` or `42.6/3`.

    Of a whole line of working, the result counts.
    """
    tidy = WORKING.sub("", text.casefold()).replace("−", "-").lstrip("~ ").strip()
    if len(tidy) > LONGEST_NUMBER:
        raise _not_a_number(text)
    if found := PLAIN.fullmatch(tidy):
        digits, value = _number(found["number"], text)
        return Written(digits, value, max(-int(Decimal(digits).as_tuple().exponent), 0))
    if found := ROOT.fullmatch(tidy):
        times, number = (_number(part or "1", text)[1] for part in found.group("times", "number"))
        return Written(tidy, square_root(times**2 * number), None)
    if (found := FRACTION.fullmatch(tidy)) and (divisor := _number(found["divisor"], text)[1]):
        return Written(tidy, _number(found["number"], text)[1] / divisor, None)
    raise _not_a_number(text)


def _number(digits: str, text: str) -> tuple[str, Fraction]:
    if re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", digits):
        raise InputError(
            f"The comma in {quote(text)} can be read two ways. Leave it out, or use a point."
        )
    if digits.count(",") == 1 and "." not in digits:
        digits = digits.replace(",", ".")
    elif re.fullmatch(r"[-+]?\d{1,3}(,\d{2,3})*,\d{3}(\.\d*)?", digits):
        digits = digits.replace(",", "")
    if "," in digits or digits.count(".") > 1 or (value := read_number(digits)) is None:
        raise _not_a_number(text)
    return digits, value


def _not_a_number(text: str) -> InputError:
    return InputError(f"{quote(text)} is not a number. Write it like 5, 9.43 or sqrt(89).")
