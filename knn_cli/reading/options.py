"""What the user has said about how to read a table."""

from dataclasses import dataclass

from knn_cli.core.dataset import Task


@dataclass(frozen=True)
class ReadingOptions:
    """Columns are given as typed: a header or a 1-based position, and "A,B" for `features`."""

    target: str | None = None
    no_target: bool = False
    id: str | None = None
    features: str | None = None
    task: Task | None = None
    header: bool | None = None
    decimal: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    exact_labels: bool = False
    # For queries, whose answers must line up with them: a row of empty cells is still a row.
    every_row: bool = False
