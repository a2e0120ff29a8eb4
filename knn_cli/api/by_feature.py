"""Options that give a value to each of some columns: `Age=2,Pay=10..90`, or a dict."""

import re
from collections.abc import Iterator, Mapping
from fractions import Fraction

from knn_cli.api.keywords import ByFeature
from knn_cli.api.values import as_text, number_in
from knn_cli.errors import InputError, quote, setting
from knn_cli.reading.frames import is_list
from knn_cli.scales import OwnDivisor, OwnRange, Scale

EXAMPLES = {"scale_by": "Age=2,Pay=10..90", "feature_weights": "Age=2", "order": "Size=S,M,L"}


def own_scales(given: ByFeature | None) -> tuple[tuple[str, Scale], ...]:
    return tuple((name, _own_scale(name, value)) for name, value in _pairs("scale_by", given))


def _own_scale(name: str, value: object) -> Scale:
    numbers = [number_in(part) for part in _parts(value, between="..")]
    match numbers:
        case [Fraction() as divisor] if divisor > 0:
            return OwnDivisor(divisor)
        case [Fraction() as lowest, Fraction() as highest] if lowest < highest:
            return OwnRange(lowest, highest)
        case [Fraction()]:
            cause = "a divisor must be above 0"
        case [Fraction(), Fraction()]:
            cause = "a range must run from a lower number to a higher one"
        case _:
            cause = "it needs a divisor, such as 2, or a range, such as 10..90"
    raise _refusal("scale_by", name, value, cause)


def feature_weights(given: ByFeature | None) -> tuple[tuple[str, Fraction], ...]:
    weights = []
    for name, value in _pairs("feature_weights", given):
        weight = number_in(value)
        if weight is None or weight < 0:
            raise _refusal("feature_weights", name, value, "a weight is a number of 0 or more")
        weights.append((name, weight))
    return tuple(weights)


def orders(given: ByFeature | None) -> tuple[tuple[str, tuple[str, ...]], ...]:
    """A later order for a column takes the place of an earlier one."""
    found = {}
    for name, value in _pairs("order", given):
        words = tuple(str(word).strip() for word in _parts(value, between=","))
        if len(words) < 2 or "" in words:
            raise _refusal("order", name, value, "it needs two or more words, lowest first")
        if twice := [word for word in words if words.count(word) > 1]:
            raise _refusal("order", name, value, f"{quote(twice[0])} can have only one place")
        found[name] = words
    return tuple(found.items())


def _pairs(keyword: str, given: ByFeature | None) -> Iterator[tuple[str, object]]:
    if isinstance(given, Mapping):
        yield from ((str(name), value) for name, value in given.items())
        return
    for text in map(str, [] if given is None else _parts(given)):
        # A comma that no name follows belongs to the value. Ordered words may hold a = too: <=30.
        for part in [text] if keyword == "order" else re.split(r"[,;](?=[^,;=]+=)", text):
            name, equals, value = part.partition("=")
            if not (name.strip() and equals):
                raise InputError(
                    f"{setting(keyword)} needs a column's name with its value, as in "
                    f"{setting(keyword, EXAMPLES[keyword])}, not {quote(part)}."
                )
            yield name.strip(), value.strip(",; ")


def _parts(value: object, between: str | None = None) -> list[object]:
    if is_list(value):
        return list(value)
    return list(value.split(between)) if between and isinstance(value, str) else [value]


def _refusal(keyword: str, name: str, value: object, cause: str) -> InputError:
    return InputError(f"{setting(keyword)} gives {name} {quote(as_text(value))}, but {cause}.")
