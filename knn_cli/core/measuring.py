"""Step 2, measure: the distance from each row to the query. The sums are in `metrics/`."""

from collections.abc import Iterable, Iterator

from knn_cli.core.dataset import Point, Row
from knn_cli.core.method import Method
from knn_cli.errors import Fix, InputError
from knn_cli.metrics.metric import Measurement
from knn_cli.scales import NO_SCALING, Scaling

THE_QUERY = "The query"


class UnmeasurableError(InputError):
    """A point that has no distance to anything, as all zeros have none under cosine distance."""

    def __init__(self, who: str, why: str, *fixes: Fix) -> None:
        super().__init__(f"{who} {why}", *fixes)
        self.who, self.why = who, why

    def calling_the_query(self, name: str) -> "UnmeasurableError":
        return UnmeasurableError(name if self.who == THE_QUERY else self.who, self.why, *self.fixes)


def measure_rows(
    rows: Iterable[Row], query: Point, scaling: Scaling, method: Method
) -> Iterator[tuple[Row, Measurement]]:
    """A row is passed over if gaps leave too little of it to compare with the query."""
    if reason := method.metric.query_refusal(query):
        raise InputError(reason)
    measured: dict[Point, Measurement | None] = {}
    for row in rows:
        if row.point not in measured:
            measured[row.point] = method.metric.measure(row.point, query, scaling)
        if measurement := measured[row.point]:
            yield row, measurement
        else:
            refuse_unmeasurable(THE_QUERY, query, scaling, method)
            refuse_unmeasurable(f"Row {row.name}", row.point, scaling, method)


def refuse_unmeasurable(who: str, point: Point, scaling: Scaling, method: Method) -> None:
    """Raises if the point has no gaps, and still can't be measured even against itself."""
    if None in point or method.metric.measure(point, point, scaling):
        return
    once = " once it is scaled" if method.is_scaled else ""
    fix = {"metric": "euclidean"} if method.scale == NO_SCALING else {"scale": "none"}
    raise UnmeasurableError(who, method.metric.flaw.format(once), fix)
