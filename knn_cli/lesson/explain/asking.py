"""The first step: what is asked, and how the table was read."""

from collections.abc import Sequence

from knn_cli.core.dataset import Dataset
from knn_cli.core.method import Method, Metric, Scale
from knn_cli.lesson.blocks import Block, Paragraph, Step, Text, quiet, strong
from knn_cli.lesson.how_read import features_sentence
from knn_cli.lesson.sheet import Sheet, point_text
from knn_cli.words import counted


def question_step(sheet: Sheet, notes: Sequence[str]) -> Step:
    dataset, k = sheet.dataset, sheet.working.method.k
    query = strong(f"{sheet.query_name} = {point_text(sheet.query_cells)}")
    nearest = f"k = {k:,} nearest of {counted(len(dataset), 'row')}"
    asked: Text
    if dataset.target is None:
        asked = ("For ", query, f", find the {nearest}. There is no target to predict.")
    else:
        asked = ("Predict ", strong(dataset.target.name), " for ", query, f" from its {nearest}.")
    remarks = [*notes, *_method_remarks(sheet.working.method)]
    return Step("question", "The question", [Paragraph(asked), reading(dataset, remarks)])


def reading(dataset: Dataset, notes: Sequence[str]) -> Block:
    return Paragraph(quiet(" ".join([features_sentence(dataset), *notes])))


def _method_remarks(method: Method) -> list[str]:
    if method.metric is Metric.HAMMING and method.scale is not Scale.NONE:
        return ["Scaling is skipped, because it can't change whether two values are the same."]
    return []
