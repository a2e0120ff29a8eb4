from typing import Any

from knn_cli.api import plot as api
from knn_cli.cli.command import command
from knn_cli.cli.options import AXES, DATA, DIGITS, KS, QUERY, SHARED, Option
from knn_cli.cli.output import Output
from knn_cli.cli.progress import progress_bar

BARE = Option("--bare", "", "Points, Q and axes only, for setting a question.", "Showing")


@command(DATA, QUERY, KS, *SHARED, AXES, BARE, DIGITS, formats=api.FORMATS)
def plot(output: Output, **options: Any) -> None:
    """The neighbourhood and the decision regions, in the terminal or as PNG, SVG or PDF.

    Examples:
      knn plot fitness --query 160,60
      knn plot iris --k 1,5,25 -o regions.png
      knn plot fitness --bare -o question.pdf
    """
    with progress_bar("Working", *output.inputs):
        result = api.plot(**options)
    output.show(result)
