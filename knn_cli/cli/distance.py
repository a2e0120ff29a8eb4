from typing import Any

from knn_cli.api import distance as api
from knn_cli.api.result import LESSON_FORMATS
from knn_cli.cli.command import command
from knn_cli.cli.options import DECIMAL, DIGITS, GAPS, METRIC, NO_PLOT, POWER, Option
from knn_cli.cli.output import Output

A = Option("a", "A", "A point: 150,45 or height=150,weight=45.", is_needed=True)
B = Option("b", "B", "Another point.", is_needed=True)


@command(A, B, METRIC, POWER, GAPS, DECIMAL, DIGITS, NO_PLOT, formats=LESSON_FORMATS)
def distance(output: Output, **options: Any) -> None:
    """One distance between two points, worked out.

    Examples:
      knn distance 150 158
      knn distance 150,45 158,50
      knn distance 150,45 158,50 --metric manhattan
      knn distance 01101 01011 --metric hamming
    """
    output.show(api.distance(**options))
