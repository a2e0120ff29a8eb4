"""Terms and misconceptions."""

from knn_cli.api.common.result import Result
from knn_cli.core.method import Method
from knn_cli.core.working import work_out
from knn_cli.experiments.curse import add_noise
from knn_cli.lesson.blocks import Block
from knn_cli.lesson.learn import (
    Topic,
    contents,
    find_topic,
    noise_example,
    topic_lesson,
    units_example,
)
from knn_cli.lesson.sheet import Sheet
from knn_cli.reading.cells.table import read_table
from knn_cli.reading.instructions import ReadingOptions
from knn_cli.reading.problem import read_problem
from knn_cli.reading.source.loading import bundled_tables
from knn_cli.scales import MINMAX, NO_SCALING, Scale


def learn(topic: str | None = None) -> Result:
    """A topic, or with none the list of them."""
    if not topic:
        return Result(contents)
    found = find_topic(topic)
    return Result(lambda: topic_lesson(found, _demonstration(found)))


def _demonstration(topic: Topic) -> list[Block]:
    if topic.name == "units":
        return units_example(_units(NO_SCALING), _units(MINMAX))
    return noise_example(add_noise()) if topic.name == "dimensionality" else []


def _units(scale: Scale) -> list[Sheet]:
    tables = [bundled_tables()[name] for name in ("units-kg", "units-grams")]
    # By path, so that a user's file of the same name can't take a table's place.
    problems = [
        read_problem(read_table(str(table.path), ReadingOptions()), table.query) for table in tables
    ]
    return [
        Sheet(work_out(problem.dataset, problem.query or (), Method(k=1, scale=scale)))
        for problem in problems
    ]
