"""Terms and misconceptions."""

from knn_cli.api.common.question import question_of
from knn_cli.api.common.result import Result
from knn_cli.experiments.curse import add_noise
from knn_cli.lesson import learn as topics
from knn_cli.lesson.blocks import Block
from knn_cli.lesson.sheet import Sheet
from knn_cli.reading.source import bundled_tables


def learn(topic: str | None = None) -> Result:
    """A topic, or with none the list of them."""
    if not topic:
        return Result(topics.contents)
    found = topics.find_topic(topic)
    return Result(lambda: topics.topic_lesson(found, _demonstration(found)))


def _demonstration(topic: topics.Topic) -> list[Block]:
    if topic.name == "units":
        return topics.units_example(_units("none"), _units("minmax"))
    return topics.noise_example(add_noise()) if topic.name == "dimensionality" else []


def _units(scale: str) -> list[Sheet]:
    tables = (bundled_tables()[name] for name in ("units-kg", "units-grams"))
    # By path, so that a user's file of the same name can't take a table's place.
    return [question_of(table.path, table.query, k=1, scale=scale).sheet() for table in tables]
