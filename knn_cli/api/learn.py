"""Terms and misconceptions."""

from knn_cli.api.common.question import problem_of, sheet_of, table_of
from knn_cli.api.common.result import Result
from knn_cli.core.method import Method
from knn_cli.experiments.curse import add_noise
from knn_cli.lesson import learn as topics
from knn_cli.lesson.blocks import Block
from knn_cli.lesson.sheet import Detail, Sheet
from knn_cli.reading.source import bundled_tables
from knn_cli.scales import MINMAX, NO_SCALING, Scale


def learn(topic: str | None = None) -> Result:
    """A topic, or with none the list of them."""
    if not topic:
        return Result(topics.contents)
    found = topics.find_topic(topic)
    return Result(lambda: topics.topic_lesson(found, _demonstration(found)))


def _demonstration(topic: topics.Topic) -> list[Block]:
    if topic.name == "units":
        return topics.units_example(_units(NO_SCALING), _units(MINMAX))
    return topics.noise_example(add_noise()) if topic.name == "dimensionality" else []


def _units(scale: Scale) -> list[Sheet]:
    sheets = []
    for name in ("units-kg", "units-grams"):
        table = bundled_tables()[name]
        # By path, so that a user's file of the same name can't take a table's place.
        problem = problem_of(table_of(table.path, {}), table.query)
        sheets.append(sheet_of(problem, Method(k=1, scale=scale), Detail()))
    return sheets
