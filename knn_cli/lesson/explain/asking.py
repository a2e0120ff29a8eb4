"""The first step: what is asked, and how the table was read."""

from collections.abc import Sequence

from knn_cli.columns import NumberColumn
from knn_cli.core.dataset import Dataset
from knn_cli.lesson.blocks import Block, Paragraph, Step, Text, quiet, strong
from knn_cli.lesson.how_read import features_sentence
from knn_cli.lesson.sheet import Sheet
from knn_cli.scales import NO_SCALING
from knn_cli.words import counted, listed


def question_step(sheet: Sheet, notes: Sequence[str], ks: Sequence[int] = ()) -> Step:
    """`ks` are the values of k, if there are several."""
    dataset, query = sheet.dataset, strong(sheet.asked)
    k = listed([f"{one:,}" for one in ks or [sheet.working.method.k]], most=12)
    rows = counted(len(dataset), "row" if sheet.truth is None else "other row")
    nearest = f"k = {k} nearest of {rows}"
    asked: Text
    if dataset.target is None:
        asked = ("For ", query, f", find the {nearest}. There is no target to predict.")
    else:
        asked = ("Predict ", strong(dataset.target.name), " for ", query, f" from its {nearest}.")
    blocks: list[Block] = [Paragraph(asked)]
    remarks = [*notes, *_skipped_scaling(sheet)]
    if not sheet.distances_are_given:
        blocks += [reading(dataset, remarks), *words_as_numbers(dataset)]
    elif remarks:
        blocks.append(Paragraph(quiet(" ".join(remarks))))
    return Step("question", "The question", blocks)


def reading(dataset: Dataset, notes: Sequence[str]) -> Block:
    return Paragraph(quiet(" ".join([features_sentence(dataset), *notes])))


def _skipped_scaling(sheet: Sheet) -> list[str]:
    method = sheet.working.method
    is_overruled = method.scale not in (NO_SCALING, method.scale_in_use)
    is_unused = bool(method.own_scales) and not method.is_scaled
    return [method.metric.why_own_scale] if is_overruled or is_unused else []


def words_as_numbers(dataset: Dataset) -> list[Block]:
    """Columns that count their words alike share a sentence."""
    names_by_rule: dict[str, list[str]] = {}
    for feature in dataset.features:
        if isinstance(feature, NumberColumn) and feature.words:
            rule = ", ".join(f"{word} = {number}" for word, number in feature.words.items())
            names_by_rule.setdefault(rule, []).append(feature.name)
    told = (f"In {listed(names)}, count {rule}." for rule, names in names_by_rule.items())
    return [Paragraph(" ".join(told))] if names_by_rule else []
