"""`knn tune`."""

from typing import Any

from knn_cli.api import tune as api
from knn_cli.cli.options import DATA, DIGITS, NO_PLOT, ROWS, SHARED, Option, command
from knn_cli.cli.output import Output
from knn_cli.cli.streams import progress_bar

TESTING = (
    Option("--k -k", "LIST", "Score only these values of k: 5, or 1,3,9.", "Test"),
    Option("--k-max", "N", "Try k from 1 to N (default 25).", "Test"),
    Option("--folds", "N", "Cross-validate with N folds.", "Test"),
    Option("--split", "SHARE", "Use this share of the rows as the test set: 0.3.", "Test"),
    Option("--seed", "N", "Change the random --folds or --split (default 0).", "Test"),
    Option("--test", "FILE", "Use this table as the test set.", "Test", is_read=True),
)


@command(DATA, *TESTING, *SHARED, DIGITS, ROWS, NO_PLOT, formats=api.FORMATS)
def tune(output: Output, **options: Any) -> None:
    """Choose k by testing each one on rows whose answer is known.

    Examples:
      knn tune river
      knn tune fitness --k 3
      knn tune iris --split 0.3 -o k.png
      knn tune penguins --scale zscore --folds 5 --split 0.2
    """
    with progress_bar("Testing") as progress:
        result = api.tune(**options, progress=progress)
    output.show(result)
