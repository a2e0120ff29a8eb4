"""From options to a Method, and back."""

import re
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any, TypeVar

from knn_cli.api import by_feature
from knn_cli.api.keywords import Options, Whole
from knn_cli.api.values import number_in, one_k, one_of
from knn_cli.core.method import DEFAULT_K, Method, Ties
from knn_cli.errors import InputError, quote, setting
from knn_cli.maths.exact import Approximation, square_root
from knn_cli.metrics.catalogue import METRICS
from knn_cli.metrics.metric import Metric
from knn_cli.metrics.minkowski import Minkowski
from knn_cli.reading.problem import Problem
from knn_cli.reading.roles.names import check_once_each
from knn_cli.scales import SCALES, OwnDivisor, OwnRange
from knn_cli.weightings import UNIFORM, WEIGHTINGS, Gaussian, Weighting
from knn_cli.words import listed

T = TypeVar("T")
LARGEST_P = 10
ROOT = re.compile(r"\s*(?:sqrt|√)\s*\(?([^()]+)\)?\s*", re.IGNORECASE)


def method_of(options: Options) -> Method:
    """All that can be settled before there is a table."""
    return Method(
        metric=_metric(options.get("metric"), options.get("p")),
        scale=SCALES[one_of("scale", options.get("scale") or "none", SCALES)],
        weights=_weighting(options.get("weights"), options.get("bandwidth")),
        ties=one_of("ties", options.get("ties") or Ties.SHARE, Ties),
        own_scales=by_feature.own_scales(options.get("scale_by")),
        feature_weights=by_feature.feature_weights(options.get("feature_weights")),
    )


def method_for(
    problem: Problem, options: Options, k: Whole | None = None, *, is_example: bool = False
) -> Method:
    """A bundled table's own k goes with its own example."""
    method, dataset, bundled = method_of(options), problem.dataset, problem.table.bundled
    usual = bundled.k if bundled and is_example else DEFAULT_K
    if k is None and (like := options.get("like")) is not None:
        from knn_cli.api.like import k_like

        k = k_like(like)
    return replace(
        method,
        metric=_metric_for(problem, method.metric, options),
        k=min(usual, len(dataset)) if k is None else one_k(k, len(dataset)),
        # With no target nothing votes, so there is nothing to weigh.
        weights=method.weights if dataset.target else UNIFORM,
        own_scales=_for_features(problem, "scale_by", method.own_scales),
        feature_weights=_for_features(problem, "feature_weights", method.feature_weights),
    )


def options_of(method: Method) -> dict[str, Any]:
    """What `method_of` would make it from. The less common options are there only if used."""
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
            options.setdefault("scale_by", {})[name] = [
                *map(_exactly, (scale.lowest, scale.highest))
            ]
        elif isinstance(scale, OwnDivisor):
            options.setdefault("scale_by", {})[name] = _exactly(scale.divisor)
    if method.feature_weights:
        options["feature_weights"] = {name: _exactly(one) for name, one in method.feature_weights}
    return options


def _exactly(number: Fraction) -> Fraction | str:
    """JSON has no number for 1/3, and a stored key must give the same ties again."""
    return number if Fraction(str(float(number))) == number else str(number)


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


def _metric_for(problem: Problem, metric: Metric, options: Options) -> Metric:
    """A matrix of distances needs no option."""
    if problem.diet is metric.diet:
        return metric
    suited = next(one for one in METRICS.values() if one.diet is problem.diet)
    if options.get("metric") or options.get("p"):
        raise InputError(
            f"The table holds distances already, so {metric.title} has nothing to measure.",
            {"metric": suited.name, "p": None} if options.get("p") else {"metric": suited.name},
        )
    return suited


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


def _for_features(
    problem: Problem, keyword: str, given: Sequence[tuple[str, T]]
) -> tuple[tuple[str, T], ...]:
    """With each column called by its own name, however it was typed."""
    features = problem.dataset.feature_names
    names = [problem.table.find(name).name for name, _ in given]
    if others := [name for name in names if name not in features]:
        raise InputError(
            f"{setting(keyword)} names {others[0]}, which is not a feature. "
            f"It can name {listed(features, 'or')}."
        )
    check_once_each(features, [features.index(name) for name in names])
    return tuple(zip(names, (value for _, value in given), strict=True))
