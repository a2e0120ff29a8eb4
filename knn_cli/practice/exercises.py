"""An exercise: one table and query, worked out once for each part."""

from collections.abc import Mapping, Sequence
from dataclasses import field, replace
from enum import StrEnum
from fractions import Fraction
from functools import cached_property, partial
from random import Random
from string import ascii_lowercase

from knn_cli.columns import Value, column_of
from knn_cli.core.dataset import Dataset, Point
from knn_cli.core.method import Method
from knn_cli.core.working import Working, work_out
from knn_cli.frozen import frozen
from knn_cli.maths.exact import rounded
from knn_cli.metrics.diet import Diet
from knn_cli.practice.attempt import USUAL_PLACES, Stage, Standard

ROWS = 6
MOST_PLACES = 6
NO_STORY = "This table is the training set."


class Theme(StrEnum):
    """What an invented exercise is about: its topic, to users."""

    CLASSIFY = "classify"
    K = "k"
    TIE = "tie"
    UNITS = "units"
    REGRESSION = "regression"
    LEAVE_ONE_OUT = "leave-one-out"
    WEIGHTS = "weights"


# A seed must keep its exercises, so this never grows.
USUAL_TURN = (Theme.CLASSIFY, Theme.K, Theme.TIE, Theme.UNITS, Theme.REGRESSION)


@frozen
class Exercise:
    """Each of its `methods` makes one part: (a), (b) and so on.

    One from a user's own table has no theme. Leave-one-out has no query: it has a part for each
    row, in which that row is hidden and predicted.
    """

    theme: Theme | None
    story: str
    table: Dataset
    query: Point | None
    methods: tuple[Method, ...]
    truth: Value | None = None

    @cached_property
    def parts(self) -> Sequence[Working]:
        table, parts = self.table, list[Working]()
        for part, method in enumerate(self.methods):
            if self.query is None:
                others = table.take([row for row in range(len(table)) if row != part])
                parts.append(work_out(others, table.point(part), method))
            elif self.measured_in(part) == part:
                parts.append(work_out(table, self.query, method))
            else:
                parts.append(parts[-1].revote(method))
        return parts

    @property
    def is_leave_one_out(self) -> bool:
        return self.query is None

    def measured_in(self, part: int) -> int:
        """The part whose distances this one uses: itself, or an earlier one."""
        if self.query is None:
            return part
        method = self.methods[part]
        voting_alike = partial(replace, k=method.k, weights=method.weights, ties=method.ties)
        return [*map(voting_alike, self.methods)].index(method)

    def stages(self, part: int) -> list[Stage]:
        """What a part asks for."""
        is_given = self.methods[part].metric.diet is Diet.DISTANCES
        if is_given or self.query is None or self.measured_in(part) != part:
            return [Stage.NEIGHBOURS, Stage.ANSWER]
        return [Stage.DISTANCES, Stage.NEIGHBOURS, Stage.ANSWER]

    def letter(self, part: int) -> str:
        return ascii_lowercase[part] if len(self.methods) > 1 else ""

    def score(self, predictions: Sequence[object] | None = None) -> int:
        """For leave-one-out: how many rows these predictions get right, or the true ones do."""
        if predictions is None:
            predictions = [part.decision.prediction for part in self.parts]
        return sum(guess == self.table.row(row).target for row, guess in enumerate(predictions))

    @cached_property
    def standard(self) -> Standard:
        """Two decimal places, or as many more as the exercise can't be done without."""
        for places in range(USUAL_PLACES, MOST_PLACES):
            if all(_can_be_done(part, places) for part in self.parts):
                return Standard(places)
        return Standard(MOST_PLACES)


@frozen
class Version:
    """One student's exercises.

    `identity` is their identifying cells in the roster, by header. Only a namesake has a `tag`.
    """

    number: int
    exercises: Sequence[Exercise]
    student: str | None = None
    identity: Mapping[str, str] = field(default_factory=dict)
    tag: str = ""

    @property
    def name(self) -> str:
        name = self.student or f"Version {self.number}"
        return f"{name} ({self.tag})" if self.tag else name


def from_table(
    dataset: Dataset, method: Method, random: Random, query: Point | None, truth: Value | None
) -> Exercise:
    """A few of a user's rows. With no query, one more row is hidden to be the query."""
    wanted = max(ROWS, method.k + 2) + (query is None)
    order = random.sample(range(len(dataset)), min(wanted, len(dataset)))
    if query is None:
        hidden = dataset.row(order.pop())
        query, truth = hidden.point, hidden.target
    table = dataset.take(sorted(order))
    if method.metric.diet is Diet.DISTANCES:
        # Of a whole matrix, only the distances to the query are any use.
        rows = sorted(work_out(table, query, method).ranking, key=lambda ranked: ranked.row.index)
        column = column_of("Distance", [ranked.measurement.distance for ranked in rows])
        table, query = replace(table, features=(column,)), (None,)
    return Exercise(None, NO_STORY, table, query, (method,), truth)


def _can_be_done(working: Working, places: int) -> bool:
    """The nearest rows stay apart when they are rounded, and each weight keeps two digits."""
    nearest = {ranked.measurement.key: ranked for ranked in working.ranking[: working.method.k + 1]}
    distances = {Fraction(0), *(ranked.measurement.distance for ranked in nearest.values())}
    stay_apart = len({rounded(distance, places) for distance in distances}) == len(distances)
    lightest = min(neighbour.weight for neighbour in working.neighbours)
    return stay_apart and lightest * 10**places >= 10
