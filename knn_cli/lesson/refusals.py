"""Why cosine distance can't be used on some tables, in words."""

from collections.abc import Iterator
from contextlib import contextmanager

from knn_cli.columns import TextColumn
from knn_cli.core.dataset import Dataset
from knn_cli.core.method import Method, Metric, Scale
from knn_cli.core.metrics import NoDirectionError, has_directions
from knn_cli.errors import InputError

ANOTHER_METRIC = {"metric": "euclidean"}


@contextmanager
def measuring(dataset: Dataset, method: Method, query_name: str = "The query") -> Iterator[None]:
    """Goes around any measuring. With many queries, `query_name` has a `{}` for their number."""
    if method.metric is Metric.COSINE and not has_directions(dataset):
        texts = [feature.name for feature in dataset.features if isinstance(feature, TextColumn)]
        why = f"{texts[0]} is text" if texts else "there is only one"
        raise InputError(
            f"Cosine distance compares directions, so it needs two or more number features, "
            f"but {why}.",
            ANOTHER_METRIC,
        )
    try:
        yield
    except NoDirectionError as error:
        who = query_name.format(error.name) if error.is_query else f"Row {error.name}"
        scaled = method.scale is not Scale.NONE
        raise InputError(
            f"{who} is all zero{' once it is scaled' * scaled}, so it has no direction for cosine "
            "distance to compare.",
            {"scale": "none"} if scaled else ANOTHER_METRIC,
        ) from None
