"""What the reader goes by: the limits on a table, and the user's options for reading it."""

from collections.abc import Callable, Sequence

from knn_cli.core.dataset import Dataset, Task
from knn_cli.frozen import frozen
from knn_cli.metrics.diet import Diet

# Beyond these sizes, input is refused at once, before it can use up time or memory.
MOST_BYTES = 500_000_000
MOST_COLUMNS = 2_000
MOST_CHARACTERS = 10_000
MOST_DIGITS = 50
MOST_EXPONENT = 100
MOST_SHEET_CELLS = 20_000_000
MOST_QUERIES = 50


@frozen
class ReadingOptions:
    """Columns are given as typed: a header or a 1-based position, and "A,B" for `features`."""

    target: str | None = None
    no_target: bool = False
    id: str | None = None
    # Names that come with the table but are none of its columns: their header, and one a row.
    row_names: tuple[str, Sequence[str]] | None = None
    features: str | None = None
    task: Task | None = None
    header: bool | None = None
    decimal: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    exact_labels: bool = False
    transpose: bool = False
    # Each column of ordered words, with its words from lowest to highest.
    order: tuple[tuple[str, tuple[str, ...]], ...] = ()
    # Rows and queries keep their gaps, where otherwise they would be left out.
    keep_gaps: bool = False
    # What the metric asks of the table, and why it can't measure one that was read.
    diet: Diet = Diet.NUMBERS
    refusal: Callable[[Dataset], str | None] | None = None
    only_compares: bool = False
    # For queries, whose answers must line up with them: a row of empty cells is still a row.
    every_row: bool = False

    @property
    def keeps_gaps(self) -> bool:
        return self.diet is Diet.MIXED or (self.keep_gaps and self.diet is not Diet.DISTANCES)
