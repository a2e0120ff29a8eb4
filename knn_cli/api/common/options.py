"""The options that jobs share: what each may be, and the method or reading that they make.

Each takes a Python value, or the text that would be typed. Every message says what is allowed.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from fractions import Fraction
from typing import Any, TypedDict, TypeVar

from knn_cli.api.common import ByFeature, Names, Whole, Wholes
from knn_cli.core.dataset import Task
from knn_cli.core.method import Method, Ties
from knn_cli.errors import InputError, quote, setting
from knn_cli.maths.exact import Approximation, square_root
from knn_cli.metrics.catalogue import METRICS
from knn_cli.metrics.geometry import Geometry
from knn_cli.metrics.metric import Metric
from knn_cli.metrics.minkowski import Minkowski
from knn_cli.reading.cells.numbers import read_number
from knn_cli.reading.frames import is_list
from knn_cli.reading.settings import ReadingOptions
from knn_cli.scales import SCALES, OwnDivisor, OwnRange, Scale
from knn_cli.weightings import UNIFORM, WEIGHTINGS, Gaussian, Weighting
from knn_cli.words import counted, listed


class Options(TypedDict, total=False):
    """How to measure and vote, and how to read the table.

    They are declared only here. `job` writes them into the signature of each function that takes
    `**options: Unpack[Options]`.
    """

    metric: str | None
    p: float | str | None
    scale: str | None
    weights: str | None
    bandwidth: float | str | None
    ties: str | None
    scale_by: ByFeature | None
    feature_weights: ByFeature | None
    order: ByFeature | None
    missing: str | None
    like: Any

    target: str | int | None
    no_target: bool
    id: str | int | None
    features: Names | None
    task: str | None
    header: bool | None
    decimal: str | None
    encoding: str | None
    sheet: str | int | None
    exact_labels: bool
    transpose: bool


# Single values


T = TypeVar("T")
Choice = TypeVar("Choice", bound=str)
WHOLE = re.compile(r"\s*[+-]?\d{1,18}\s*")
RANGE = re.compile(r"(\d{1,9})(?:-|\.\.|:)(\d{1,9})")
# What textbooks call some of the choices.
ALSO_CALLED = {
    **dict.fromkeys(["l1", "cityblock", "taxicab"], "manhattan"),
    **dict.fromkeys(["supremum", "linf", "max"], "chebyshev"),
    **dict.fromkeys(["standard", "standardize", "standardise", "z"], "zscore"),
    **dict.fromkeys(["normalize", "normalise", "range"], "minmax"),
    **dict.fromkeys(["1/d", "inverse"], "distance"),
    **{"l2": "euclidean", "pearson": "correlation", "1/d^2": "distance-squared"},
}


def one_of(keyword: str, value: object, choices: Iterable[Choice]) -> Choice:
    """Forgiving of case and hyphens, so `Min-Max` is `minmax`."""
    spellings = {choice.replace("-", ""): choice for choice in choices}
    bare = re.sub(r"[-_ ]", "", str(value).casefold())
    if found := spellings.get(bare):
        return found
    allowed = listed([*spellings.values()], "or", most=len(spellings))
    meant = [{keyword: choice} for choice in spellings.values() if choice == ALSO_CALLED.get(bare)]
    raise InputError(f"{setting(keyword)} can be {allowed}, not {quote(str(value))}.", *meant)


def whole(keyword: str, value: Whole, least: int, most: int | None = None, why: str = "") -> int:
    text = str(value)
    if WHOLE.fullmatch(text) and least <= int(text) <= (int(text) if most is None else most):
        return int(text)
    allowed = f"of {least} or more{why}" if most is None else f"from {least} to {most}{why}"
    raise InputError(f"{setting(keyword)} must be a whole number {allowed}, not {quote(text)}.")


def as_text(value: object) -> str:
    """A list as it would be typed: [1, 3, 5] is `1,3,5`."""
    return ",".join(map(str, value)) if is_list(value) else str(value)


def number_in(value: object) -> Fraction | None:
    """A decimal, or one over another: `1/3`. A float is the decimal that it prints as."""
    top, slash, bottom = str(value).partition("/")
    above, below = read_number(top), read_number(bottom if slash else "1")
    return above / below if above is not None and below else None


def one_k(value: Whole, rows: int, why: str = "") -> int:
    """`why` says where the limit comes from, if it isn't the size of the table."""
    if not why and re.search(r"\d\s*(,|;|-|\.\.)\s*\d", text := as_text(value)):
        raise InputError(f"This takes one k, not {quote(text)}. explain and compare take several.")
    return whole("k", value, 1, rows, why or f" (the table has {counted(rows, 'usable row')})")


def several_ks(value: Wholes, rows: int, most: int, why: str = "") -> list[int]:
    """`1,3,5`, `1-9`, or a mixture."""
    ks: set[int] = set()
    for part in re.split(r"[,;\s]+", as_text(value).strip(",; ")):
        span = RANGE.fullmatch(part)
        ends = [one_k(end, rows, why) for end in (span.groups() if span else [part])]
        ks.update(range(min(ends), max(ends) + 1)[: most + 1])
    if len(ks) > most:
        raise InputError(
            f"{setting('k')} can list at most {most} values here. "
            f"Choose fewer, as in {setting('k', '1,5,25')}."
        )
    return sorted(ks)


# A value for each of some columns: `Age=2,Pay=10..90`, or a dict


EXAMPLES = {"scale_by": "Age=2,Pay=10..90", "feature_weights": "Age=2", "order": "Size=S,M,L"}


def _by_feature(
    keyword: str, options: Options, read: Callable[[Any], T]
) -> Iterator[tuple[str, T]]:
    """`read` refuses a value with the end of a sentence, which is begun here."""
    given = options.get(keyword)
    for name, value in given.items() if isinstance(given, Mapping) else _pairs(keyword, given):
        try:
            yield str(name), read(value)
        except InputError as cause:
            gives = f"{setting(keyword)} gives {name} {quote(as_text(value))}"
            raise InputError(f"{gives}, but {cause.message}.") from None


def _own_scale(value: object) -> Scale:
    match [number_in(part) for part in _parts(value, between="..")]:
        case [Fraction() as divisor]:
            if divisor <= 0:
                raise InputError("a divisor must be above 0")
            return OwnDivisor(divisor)
        case [Fraction() as lowest, Fraction() as highest]:
            if lowest >= highest:
                raise InputError("a range must run from a lower number to a higher one")
            return OwnRange(lowest, highest)
    raise InputError("it needs a divisor, such as 2, or a range, such as 10..90")


def _feature_weight(value: object) -> Fraction:
    if (weight := number_in(value)) is None or weight < 0:
        raise InputError("a weight is a number of 0 or more")
    return weight


def _order(value: object) -> tuple[str, ...]:
    words = tuple(str(word).strip() for word in _parts(value, between=","))
    if len(words) < 2 or "" in words:
        raise InputError("it needs two or more words, lowest first")
    if twice := [word for word in words if words.count(word) > 1]:
        raise InputError(f"{quote(twice[0])} can have only one place")
    return words


def _pairs(keyword: str, given: object) -> Iterator[tuple[str, str]]:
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


# The method


LARGEST_P = 10
ROOT = re.compile(r"\s*(?:sqrt|√)\s*\(?([^()]+)\)?\s*", re.IGNORECASE)


def method_of(options: Options) -> Method:
    """The method, as far as it can be known without a table."""
    return Method(
        metric=_metric(options.get("metric"), options.get("p")),
        scale=SCALES[one_of("scale", options.get("scale") or "none", SCALES)],
        weights=_weighting(options.get("weights"), options.get("bandwidth")),
        ties=one_of("ties", options.get("ties") or Ties.SHARE, Ties),
        own_scales=tuple(_by_feature("scale_by", options, _own_scale)),
        feature_weights=tuple(_by_feature("feature_weights", options, _feature_weight)),
    )


def _metric(name: str | None, p: object) -> Metric:
    metric = METRICS[one_of("metric", name or ("euclidean" if p is None else "minkowski"), METRICS)]
    if p is None:
        return metric
    power = number_in(p)
    if power is None or not 1 <= power <= LARGEST_P:
        raise InputError(
            f"{setting('p')} must be a number from 1 to {LARGEST_P}, not {quote(str(p))}.",
            *([{"metric": "chebyshev", "p": None}] if str(p) in ("inf", "infinity", "∞") else []),
        )
    if not isinstance(metric, Minkowski):
        raise InputError(
            f"{setting('p')} is the power in Minkowski distance, and {metric} has none to set.",
            {"metric": "minkowski"},
        )
    return Minkowski(power)


def _weighting(name: str | None, bandwidth: object) -> Weighting:
    usual = UNIFORM.name if bandwidth is None else Gaussian.name
    weighting = WEIGHTINGS[one_of("weights", name or usual, WEIGHTINGS)]
    if bandwidth is None:
        return weighting
    root = ROOT.fullmatch(str(bandwidth))
    number = number_in(root[1] if root else bandwidth)
    if number is None or number <= 0:
        raise InputError(
            f"{setting('bandwidth')} must be a number above 0, such as 2 or sqrt(2), "
            f"not {quote(str(bandwidth))}."
        )
    if not isinstance(weighting, Gaussian):
        raise InputError(
            f"{setting('bandwidth')} is the width of Gaussian weights, and {weighting} weights "
            "have none to set.",
            {"weights": Gaussian.name},
        )
    return Gaussian(number if root else number**2)


def options_of(method: Method) -> dict[str, Any]:
    """The reverse of `method_of`. The less common options are there only if used."""
    options: dict[str, Any] = {
        "metric": method.metric.name,
        "scale": method.scale.name,
        "weights": method.weights.name,
        "ties": method.ties,
        "p": method.metric.p if isinstance(method.metric, Minkowski) else None,
    }
    if isinstance(method.weights, Gaussian):
        bandwidth = square_root(squared := method.weights.bandwidth_squared)
        is_root = isinstance(bandwidth, Approximation)
        options["bandwidth"] = f"sqrt({squared})" if is_root else _exactly(bandwidth)
    for name, scale in method.own_scales:
        if isinstance(scale, OwnRange):
            ends = [_exactly(scale.lowest), _exactly(scale.highest)]
            options.setdefault("scale_by", {})[name] = ends
        elif isinstance(scale, OwnDivisor):
            options.setdefault("scale_by", {})[name] = _exactly(scale.divisor)
    for name, weight in method.feature_weights:
        options.setdefault("feature_weights", {})[name] = _exactly(weight)
    return options


def _exactly(number: Fraction) -> Fraction | str:
    """JSON has no number for 1/3, and a stored key must give the same ties again."""
    return number if Fraction(str(float(number))) == number else str(number)


# How the table is read


DECIMALS = ("point", "comma")
MISSING = ("drop", "skip")


def reading_of(options: Options) -> ReadingOptions:
    task, decimal, metric = options.get("task"), options.get("decimal"), method_of(options).metric
    return ReadingOptions(
        target=_text(options.get("target")),
        no_target=options.get("no_target", False),
        id=_text(options.get("id")),
        features=_text(options.get("features")),
        task=None if task is None else one_of("task", task, Task),
        header=options.get("header"),
        decimal=None if decimal is None else one_of("decimal", decimal, DECIMALS),
        encoding=options.get("encoding"),
        sheet=_text(options.get("sheet")),
        exact_labels=options.get("exact_labels", False),
        transpose=options.get("transpose", False),
        # A later order for a column takes the place of an earlier one.
        order=tuple(dict(_by_feature("order", options, _order)).items()),
        keep_gaps=one_of("missing", options.get("missing") or "drop", MISSING) == "skip",
        diet=metric.diet,
        refusal=metric.refusal,
        only_compares=metric.geometry is Geometry.MISMATCHES,
    )


def _text(value: object) -> str | None:
    return None if value is None else as_text(value)
