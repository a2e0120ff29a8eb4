"""Every metric, by name, in the order that help and `compare` list them."""

from importlib import import_module

from knn_cli.metrics.metric import Metric

# Each names a file in this folder that ends with `METRIC = ...`.
NAMES = (
    "euclidean",
    "manhattan",
    "chebyshev",
    "minkowski",
    "cosine",
    "hamming",
    "jaccard",
    "correlation",
    "gower",
    "given",
)
METRICS: dict[str, Metric] = {
    name: import_module(f"knn_cli.metrics.{name}").METRIC for name in NAMES
}
