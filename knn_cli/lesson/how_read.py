"""How a table was read, in a sentence or two."""

from collections.abc import Sequence

from knn_cli.core.dataset import Dataset
from knn_cli.words import counted, listed

MOST_FEATURES_NAMED = 40


def features_sentence(dataset: Dataset) -> str:
    names = dataset.feature_names
    if len(names) >= len(dataset) > 1 and {*map(dataset.name, range(len(dataset)))} <= {*names}:
        return "There is a column of distances for each row."
    noun = "Feature" if len(names) == 1 else "Features"
    return f"{noun}: {listed(names, most=MOST_FEATURES_NAMED)}."


def reading_in_full(dataset: Dataset, notes: Sequence[str]) -> str:
    """For commands that have no first step, because their output is data or a picture."""
    target = "No target." if dataset.target is None else f"Target: {dataset.target.name}."
    used = f"{counted(len(dataset), 'known row')}."
    return " ".join([target, features_sentence(dataset), used, *notes])
