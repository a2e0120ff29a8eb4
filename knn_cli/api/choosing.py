"""From options to a Method."""

from dataclasses import replace
from fractions import Fraction

from knn_cli.api.keywords import Options, Whole
from knn_cli.api.values import one_k, one_of
from knn_cli.core.method import DEFAULT_K, Method, Ties
from knn_cli.errors import InputError, quote, setting
from knn_cli.metrics.catalogue import METRICS
from knn_cli.metrics.metric import Metric
from knn_cli.metrics.minkowski import Minkowski
from knn_cli.reading.cells.numbers import read_number
from knn_cli.reading.problem import Problem
from knn_cli.scales import SCALES
from knn_cli.weightings import UNIFORM, WEIGHTINGS

LARGEST_P = 10


def method_of(options: Options) -> Method:
    """All that can be settled before there is a table."""
    p = options.get("p")
    metric = options.get("metric") or ("euclidean" if p is None else "minkowski")
    method = Method(
        metric=METRICS[one_of("metric", metric, METRICS)],
        scale=SCALES[one_of("scale", options.get("scale") or "none", SCALES)],
        weights=WEIGHTINGS[one_of("weights", options.get("weights") or "uniform", WEIGHTINGS)],
        ties=one_of("ties", options.get("ties") or Ties.SHARE, Ties),
    )
    return method if p is None else replace(method, metric=Minkowski(_power(str(p), method.metric)))


def method_for(
    problem: Problem, options: Options, k: Whole | None = None, *, is_example: bool = False
) -> Method:
    """A bundled table's own k goes with its own example."""
    method, dataset, bundled = method_of(options), problem.dataset, problem.table.bundled
    usual = bundled.k if bundled and is_example else DEFAULT_K
    return replace(
        method,
        # With no target nothing votes, so there is nothing to weigh.
        weights=method.weights if dataset.target else UNIFORM,
        k=min(usual, len(dataset)) if k is None else one_k(k, len(dataset)),
    )


def _power(text: str, metric: Metric) -> Fraction:
    p = read_number(text)
    if p is None or not 1 <= p <= LARGEST_P:
        raise InputError(
            f"{setting('p')} must be a number from 1 to {LARGEST_P}, not {quote(text)}."
        )
    if not isinstance(metric, Minkowski):
        raise InputError(
            f"{setting('p')} is the power in Minkowski distance, and {metric} has none to set.",
            {"metric": "minkowski"},
        )
    return p
