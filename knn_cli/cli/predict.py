import os
import re
import sys
from typing import Any

from knn_cli.api import predict as api
from knn_cli.cli.command import command
from knn_cli.cli.options import DATA, SHARED, K, Option
from knn_cli.cli.output import Output, tell
from knn_cli.cli.progress import progress_bar
from knn_cli.errors import InputError

QUERIES = Option("queries", "QUERIES", "A table of new rows, or - for piped input.", is_read=True)
PROBABILITIES = Option("--probabilities", "", "Add each class's share of the vote.", "Question")


@command(DATA, QUERIES, K, PROBABILITIES, *SHARED, formats=api.FORMATS)
def predict(output: Output, data: str, queries: str | None = None, **options: Any) -> None:
    """Predict many queries: their table comes back with prediction and tie columns.

    Examples:
      knn predict iris new-flowers.csv --k 5 --probabilities
      cat new-flowers.csv | knn predict iris - -o answers.csv
    """
    if queries is None:
        if data == "-" or sys.stdin.isatty():
            raise InputError(
                "predict needs two tables, the known rows and the queries: "
                "knn predict DATA QUERIES."
            )
        queries, output = "-", output.protecting("-")
    elif re.fullmatch(r"[-\d.]+(, ?[-\d.]+)+", queries) and not os.path.exists(queries):
        raise InputError(
            "predict takes a file of queries. For one query: knn explain DATA --query VALUES."
        )
    with progress_bar("Predicting", *output.inputs) as progress:
        result = api.predict(data, queries, **options, progress=progress)
    if output.format == "csv" and not output.path and sys.stdout.isatty():
        for remark in result.remarks:
            tell(remark)
        sys.stdout.write(result.answered.as_csv(for_terminal=True))
    else:
        output.show(result)
