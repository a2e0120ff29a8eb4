import sys
from typing import Annotated

import typer

from knn_cli.cli.options import K
from knn_cli.cli.output import Output, OutputFile, format_option, tell
from knn_cli.cli.progress import progress_bar
from knn_cli.cli.question import TableSetup
from knn_cli.errors import InputError
from knn_cli.lesson.how_read import reading_in_full
from knn_cli.lesson.refusals import measuring
from knn_cli.reading.query.second_table import read_queries
from knn_cli.render.predictions import Answered
from knn_cli.search import many

FORMATS = {".csv": "csv", ".json": "json"}


def predict(
    *,
    k: K = None,
    setup: TableSetup,
    queries: Annotated[
        str | None,
        typer.Argument(
            metavar="QUERIES", show_default=False, help="A table of new rows, or - for piped input."
        ),
    ] = None,
    format: Annotated[str | None, format_option(FORMATS)] = None,
    output: OutputFile = None,
) -> None:
    """Predict many queries: their table comes back with prediction and tie columns.

    Examples:
      knn predict iris new-flowers.csv --k 5
      cat new-flowers.csv | knn predict iris - -o answers.csv
    """
    if queries is None and (setup.source == "-" or sys.stdin.isatty()):
        raise InputError(
            "predict needs two tables, the known rows and the queries: knn predict DATA QUERIES."
        )
    source = "-" if queries is None else queries
    setup.refuse_second_pipe(source)
    destination = Output.choose(FORMATS, format, output)
    destination.protect(setup.source, source)
    table = setup.table()
    problem, asked = read_queries(table, source)
    dataset = problem.dataset
    method = setup.method_for(table, dataset, k)
    tell(" ".join([reading_in_full(dataset, problem.notes), f"k = {method.k:,}.", *asked.notes]))
    with measuring(dataset, method, "Query {}"), progress_bar("Predicting") as progress:
        found = many.predict(dataset, asked.features, method, progress)

    answered = Answered(asked.header, asked.columns(), asked.complete, found.values, found.ties)
    if destination.format == "json":
        destination.write_json(answered.as_records())
    else:
        destination.write(
            answered.as_csv(for_terminal=not destination.path and sys.stdout.isatty())
        )
