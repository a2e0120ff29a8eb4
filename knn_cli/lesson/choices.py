"""A method's choices, in words."""

from knn_cli.core.method import Method, Metric, Scale, Ties, Weights
from knn_cli.maths.numerals import typed

SCALES = {
    Scale.NONE: "no scaling",
    Scale.MINMAX: "min-max scaling",
    Scale.ZSCORE: "z-scores",
    Scale.ZSCORE_SAMPLE: "sample z-scores",
}
TIED_VOTE_RULE = "A tied vote goes to the class with the nearest member."
WEIGHT_FORMULAS = {Weights.DISTANCE: "1/d", Weights.DISTANCE_SQUARED: "1/d²"}


def metric_name(method: Method) -> str:
    if method.metric is Metric.MINKOWSKI:
        return f"Minkowski distance with p = {typed(method.p).text}"
    return f"{'cosine' if method.metric is Metric.COSINE else method.metric.title()} distance"


def weights_name(weights: Weights) -> str:
    return f"weights of {WEIGHT_FORMULAS[weights]}" if weights in WEIGHT_FORMULAS else "equal votes"


def in_words(method: Method) -> str:
    """`Euclidean distance, no scaling`, and whatever else isn't the default."""
    words = [metric_name(method), SCALES[method.scale_in_use]]
    words += [weights_name(method.weights)] * (method.weights is not Weights.UNIFORM)
    words += [f"--ties {method.ties}"] * (method.ties is not Ties.SHARE)
    return ", ".join(words)
