from typing import Any

from knn_cli.api import tune as api
from knn_cli.api.result import LESSON_FORMATS
from knn_cli.cli.command import command
from knn_cli.cli.options import DATA, DIGITS, NO_PLOT, ROWS, SHARED, Option
from knn_cli.cli.output import Output
from knn_cli.cli.progress import progress_bar

TESTING = (
    Option("--k-max", "N", "Try k from 1 to this (25).", "Test"),
    Option("--folds", "N", "Hide one of N folds at a time, not one row.", "Test"),
    Option("--seed", "N", "Deals the folds (0).", "Test"),
    Option("--test", "FILE", "Score on the rows of this table.", "Test", is_read=True),
)


@command(DATA, *TESTING, *SHARED, DIGITS, ROWS, NO_PLOT, formats=LESSON_FORMATS)
def tune(output: Output, **options: Any) -> None:
    """Choose k by testing each one on rows whose answer is known.

    Examples:
      knn tune iris
      knn tune penguins --scale zscore --folds 5
    """
    with progress_bar("Testing") as progress:
        result = api.tune(**options, progress=progress)
    output.show(result)
