import sys

from knn_cli.api import datasets as api
from knn_cli.cli.command import command
from knn_cli.cli.options import Option
from knn_cli.cli.output import Output


@command(Option("name", "NAME", "The table to print."))
def datasets(output: Output, name: str | None = None) -> None:
    """List the bundled tables, or print one as CSV.

    Examples:
      knn datasets
      knn datasets fitness
    """
    if name is None:
        output.show(api.datasets())
    else:
        sys.stdout.write(api.bundled_csv(name))
