from typing import Annotated

import typer

from knn_cli.cli.output import Ascii, Output
from knn_cli.core.method import Method, Scale
from knn_cli.core.working import work_out
from knn_cli.lesson.learn.topics import contents, find_topic, topic_lesson, units_example
from knn_cli.lesson.sheet import Sheet
from knn_cli.reading.cells.table import read_table
from knn_cli.reading.instructions import ReadingOptions
from knn_cli.reading.problem import read_problem
from knn_cli.reading.source.bundled import bundled_tables


def learn(
    topic: Annotated[
        list[str] | None, typer.Argument(metavar="TOPIC", help="Leave it out for the list.")
    ] = None,
    ascii: Ascii = False,
) -> None:
    """Terms and misconceptions, each with a command that demonstrates it.

    Examples:
      knn learn
      knn learn lazy learner
      knn learn units
    """
    output = Output("text", ascii=ascii)
    if not topic:
        output.show(contents)
        return
    found = find_topic(" ".join(topic))
    example = (
        units_example(_units(Scale.NONE), _units(Scale.MINMAX)) if found.name == "units" else []
    )
    output.show(lambda: topic_lesson(found, example))


def _units(scale: Scale) -> list[Sheet]:
    tables = [bundled_tables()[name] for name in ("units-kg", "units-grams")]
    # By path, so that a user's file of the same name can't take a table's place.
    problems = [
        read_problem(read_table(str(one.path), ReadingOptions()), one.query) for one in tables
    ]
    return [
        Sheet(work_out(one.dataset, one.query or (), Method(k=1, scale=scale))) for one in problems
    ]
