"""A method's choices, in words."""

from knn_cli.core.method import Method, Ties
from knn_cli.maths.numerals import typed
from knn_cli.metrics.diet import Diet
from knn_cli.scales import NO_SCALING
from knn_cli.weightings import UNIFORM

TIED_VOTE_RULE = "A tied vote goes to the class with the nearest member."
TIE_RULES = {
    Ties.SHARE: "the tied rows share the places that are left",
    Ties.FIRST: "the tied rows that come first in the file take the places",
    Ties.ALL: "every tied row counts in full",
}


def in_words(method: Method) -> str:
    """`Euclidean distance, no scaling`, and whatever else isn't the default."""
    words = [method.metric.title, *_scaling(method)]
    if method.feature_weights:
        weights = (f"{name} × {typed(weight).text}" for name, weight in method.feature_weights)
        words.append(f"feature weights ({', '.join(weights)})")
    if method.weights != UNIFORM:
        words.append(method.weights.title)
    if method.ties is not Ties.SHARE:
        words.append("ties by file order" if method.ties is Ties.FIRST else "all tied rows voting")
    return ", ".join(words)


def _scaling(method: Method) -> list[str]:
    own = [f"{name} {scale.title}" for name, scale in method.own_scales if method.is_scaled]
    if method.metric.diet is not Diet.NUMBERS or (own and method.scale == NO_SCALING):
        return own
    return [*own, method.scale_in_use.title + (" for the rest" if own else "")]
