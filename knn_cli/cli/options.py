"""The options that commands share. Defaults and checks are in `api/`."""

from collections.abc import Iterable, Sequence
from keyword import iskeyword
from typing import NamedTuple

from knn_cli.api.common.options import DECIMALS, MISSING
from knn_cli.core.dataset import Task
from knn_cli.core.method import Ties
from knn_cli.metrics.catalogue import METRICS
from knn_cli.scales import SCALES
from knn_cli.weightings import WEIGHTINGS
from knn_cli.words import listed

# The group of options that help puts below the rest.
RARE = "Less common"


class Option(NamedTuple):
    """`names` are `--k -k`, or an argument's keyword. With no `value` to take, it is a switch.

    A file that `is_read` is one that the output must never replace.
    """

    names: str
    value: str
    help: str
    group: str = "Arguments"
    choices: Sequence[str] = ()
    repeats: bool = False
    is_read: bool = False
    is_needed: bool = False

    @property
    def flags(self) -> list[str]:
        """An argument has none."""
        return self.names.replace("/", " ").split() if self.names.startswith("-") else []

    @property
    def keyword(self) -> str:
        name = max(self.names.split(), key=len).partition("/")[0].lstrip("-").replace("-", "_")
        return f"{name}_" if iskeyword(name) else name


def _choice(name: str, choices: Iterable[str], help: str) -> Option:
    first, *others = choices
    listing = f"{help}: {first} (default), {', '.join(others)}."
    return Option(name, "NAME", listing, "Method", [first, *others])


DATA = Option("data", "DATA", "A file, a bundled table's name, or - for piped input.", is_read=True)
QUERY = Option(
    "--query",
    "VALUES",
    "The new row: 160,60, height=160,weight=60 or a row's name.",
    "Question",
    repeats=True,
)
K = Option("--k -k", "N", "How many neighbours vote (default 3).", "Question")
KS = Option("--k -k", "LIST", "The values of k: 1,3,5 or a range, 1-9.", "Question")

GAPS = "drop rows with gaps (default), or skip just the gaps."
MARKS = "point or comma, if the numbers could be read either way."
# One for each of the library's Options but `like`.
SHARED = (
    _choice("--metric", METRICS, "The distance"),
    _choice("--scale", SCALES, "Feature scaling"),
    _choice("--weights", WEIGHTINGS, "A vote's weight"),
    _choice("--ties", Ties, "If rows tie for k-th nearest"),
    Option("--target", "COL", "The column to predict: its header or position.", "Reading"),
    Option("--id", "COL", "The column that names the rows.", "Reading"),
    Option("--features", "A,B", "The columns to measure with.", "Reading"),
    Option("--task", "NAME", "classification or regression.", "Reading", [*Task]),
    Option("--p", "P", "Minkowski's power, 1 to 10 (default 3).", RARE),
    Option("--bandwidth", "H", "The width of Gaussian weights (default 1).", RARE),
    Option("--scale-by", "LIST", "Your divisor or range: Age=2,Pay=10..90.", RARE, repeats=True),
    Option("--feature-weights", "LIST", "Make a feature count more: Age=2.", RARE, repeats=True),
    Option("--order", "COL=LIST", "Count words as 1, 2, 3: Size=S,M,L.", RARE, repeats=True),
    Option("--missing", "RULE", GAPS, RARE, MISSING),
    Option("--transpose", "", "Swap the table's rows and columns.", RARE),
    Option("--no-target", "", "Only rank the rows.", RARE),
    Option("--header/--no-header", "", "Whether the first row names the columns.", RARE),
    Option("--sheet", "NAME", "The sheet of a workbook.", RARE),
    Option("--decimal", "MARK", MARKS, RARE, DECIMALS),
    Option("--encoding", "NAME", "Such as utf-8 or cp1252.", RARE),
    Option("--exact-labels", "", "Keep Fit and FIT apart, and read NA as a label.", RARE),
)

DIGITS = Option("--digits", "N", "Decimal places for rounded numbers (default 3).", "Showing")
ROWS = Option("--rows", "N|all", "How many rows to show.", "Showing")
NO_PLOT = Option("--no-plot", "", "Leave out the picture.", "Showing")
AXES = Option("--axes", "A,B", "The two features to draw.", "Showing")


def output_options(formats: Sequence[str]) -> list[Option]:
    options = []
    if len(formats) > 1:
        names = listed([f"{formats[0]} (default)", *formats[1:]], "or", most=len(formats))
        where = "Write to a file. Its ending chooses the format."
        options.append(Option("--format", "NAME", f"{names}.", "Showing", formats))
        options.append(Option("-o --output", "FILE", where, "Showing"))
    if "text" in formats:
        options.append(Option("--ascii", "", "Use no special characters.", "Showing"))
    return options
