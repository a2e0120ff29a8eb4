"""The first step: what is asked, how the table was read, and the method in words."""

from collections.abc import Sequence

from knn_cli.columns import NumberColumn
from knn_cli.core.dataset import Dataset
from knn_cli.core.method import Method, Ties
from knn_cli.lesson.blocks import Block, Items, Paragraph, Step, aside, quiet, strong
from knn_cli.lesson.sheet import Sheet
from knn_cli.maths.numerals import typed
from knn_cli.metrics.diet import Diet
from knn_cli.scales import NO_SCALING
from knn_cli.weightings import UNIFORM
from knn_cli.words import counted, listed, mention

MOST_FEATURES_NAMED = 40
# Where the working will name them, line by line.
FEW_FEATURES_NAMED = 10
TIED_VOTE_RULE = "A tied vote goes to whichever tied class has the nearest neighbour."
TIE_RULES = {
    Ties.SHARE: "the tied rows share the remaining places equally",
    Ties.FIRST: "the tied rows that come first in the table are chosen",
    Ties.ALL: "every tied row counts as a whole neighbour",
}


def question_step(sheet: Sheet, notes: Sequence[str], ks: Sequence[int] = ()) -> Step:
    """`ks` are the values of k, if there are several."""
    dataset, method, query = sheet.dataset, sheet.method, strong(sheet.asked)
    k = listed([f"{value:,}" for value in ks or [method.k]], most=12)
    rows = counted(len(dataset), "row" if sheet.truth is None else "training row")
    nearest = f"k = {k} nearest of the {rows}"
    if dataset.target is None:
        asked = Paragraph(("For ", query, f", find the {nearest}. There is no target to predict."))
    else:
        target = strong(mention(dataset.target.name))
        asked = Paragraph(("Predict ", target, " for ", query, f", using the {nearest}."))
    is_scale_overruled = method.scale not in (NO_SCALING, method.scale_in_use)
    if is_scale_overruled or (method.own_scales and not method.is_scaled):
        notes = [*notes, method.metric.why_own_scale]
    if sheet.distances_are_given:
        return Step("question", "The question", [asked, *aside(*notes)])
    read = reading(dataset, notes, FEW_FEATURES_NAMED)
    return Step("question", "The question", [asked, read, *words_as_numbers(dataset)])


def reading(dataset: Dataset, notes: Sequence[str], most: int = MOST_FEATURES_NAMED) -> Block:
    """How the table was read. Several notes run together unless each has a line of its own."""
    said = [_features_sentence(dataset, most), *notes]
    return Items([*map(quiet, said)]) if notes[1:] else Paragraph(quiet(" ".join(said)))


def _features_sentence(dataset: Dataset, most: int = MOST_FEATURES_NAMED) -> str:
    names = dataset.feature_names
    if len(names) >= len(dataset) > 1 and {*map(dataset.name, range(len(dataset)))} <= {*names}:
        return "There is a column of distances for each row."
    noun = "Feature" if len(names) == 1 else "Features"
    return f"{noun}: {listed([*map(mention, names)], most=most)}."


def reading_in_full(dataset: Dataset, notes: Sequence[str]) -> str:
    """For commands that have no first step, because their output is data or a picture."""
    target = "No target." if dataset.target is None else f"Target: {mention(dataset.target.name)}."
    used = f"{counted(len(dataset), 'training row')}."
    return " ".join([target, _features_sentence(dataset), used, *notes])


def words_as_numbers(dataset: Dataset) -> list[Block]:
    """Which number each word stands for. Columns with the same words share a sentence."""
    names_by_rule: dict[str, list[str]] = {}
    for feature in dataset.features:
        if isinstance(feature, NumberColumn) and feature.words:
            rule = ", ".join(f"{word} = {number}" for word, number in feature.words.items())
            names_by_rule.setdefault(rule, []).append(mention(feature.name))
    told = (
        f"In {listed(names, most=MOST_FEATURES_NAMED)}, count {rule}."
        for rule, names in names_by_rule.items()
    )
    return [Paragraph(" ".join(told))] if names_by_rule else []


def in_words(method: Method) -> str:
    """`Euclidean distance, no scaling`, and whatever else isn't the default."""
    scales = [f"{name} {scale.title}" for name, scale in method.own_scales if method.is_scaled]
    words = [method.metric.title, *scales]
    if method.metric.diet is Diet.NUMBERS and not (scales and method.scale == NO_SCALING):
        words.append(method.scale_in_use.title + (" for the rest" if scales else ""))
    if method.feature_weights:
        weights = (f"{name} × {typed(weight).text}" for name, weight in method.feature_weights)
        words.append(f"feature weights ({', '.join(weights)})")
    if method.weights != UNIFORM:
        words.append(method.weights.title)
    if method.ties is not Ties.SHARE:
        words.append("ties by file order" if method.ties is Ties.FIRST else "all tied rows voting")
    return ", ".join(words)
