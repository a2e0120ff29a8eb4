from typing import Any

from knn_cli.api import compare as api
from knn_cli.api.result import LESSON_FORMATS
from knn_cli.cli.command import command
from knn_cli.cli.keyboard import asking_for_query
from knn_cli.cli.options import DATA, DIGITS, KS, QUERY, SHARED
from knn_cli.cli.output import Output


@command(DATA, QUERY, KS, *SHARED, DIGITS, formats=LESSON_FORMATS)
def compare(output: Output, data: str, **options: Any) -> None:
    """What would change the answer: k, scaling, metric or weights.

    Examples:
      knn compare fitness --query 160,60 --k 1,3,5,6
      knn compare income
    """
    output.show(asking_for_query(api.compare, data, options, reports=True))
