"""Regions and curves are many small searches, which together repay the time to load NumPy."""

from array import array
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from importlib import import_module

from knn_cli.columns import NumberColumn
from knn_cli.core.dataset import Dataset


def load_fast_search() -> None:
    import_module("knn_cli.search.arrays.batches")


@lru_cache(maxsize=2)
def in_arrays(dataset: Dataset) -> Dataset:
    """The same table. The search uses NumPy even for small jobs if a column is an array."""
    features = list(dataset.features)
    for at, feature in enumerate(features):
        if isinstance(feature, NumberColumn) and isinstance(feature.digits, list | tuple):
            with suppress(OverflowError):
                features[at] = replace(feature, digits=array("q", feature.digits))
    return replace(dataset, features=tuple(features))
