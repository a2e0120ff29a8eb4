"""`knn mark`."""

from typing import Any

from knn_cli.api import mark as api
from knn_cli.cli.options import DIGITS, SHARED, Option, command
from knn_cli.cli.output import Output
from knn_cli.cli.streams import progress_bar, tell

FILES = (
    Option("key", "KEY", "The key.json that practice wrote.", is_read=True, is_needed=True),
    Option(
        "answers",
        "ANSWERS",
        "A row for each student, or - for piped input.",
        is_read=True,
        is_needed=True,
    ),
)
FEEDBACK = Option("--feedback", "DIR", "Write each student's page into this folder.", "Feedback")
READING = [
    option._replace(group="Reading") for option in SHARED if option.keyword in ("sheet", "encoding")
]


@command(*FILES, FEEDBACK, *READING, DIGITS, formats=api.MARK_FORMATS)
def mark(output: Output, **options: Any) -> None:
    """Mark a class's answers, and find each student's own slips.

    Examples:
      knn mark homework/key.json homework/answers.csv
      knn mark key.json form.xlsx -o marks.csv --feedback feedback

    ANSWERS has a student or version column, then any of "1 distances",
    "1 neighbours", "1 answer", "2a answer" and so on. Each is worth one mark.
    """
    with progress_bar("Marking") as progress:
        result = api.mark(**options, progress=progress)
    if "feedback" in options:
        tell(f"Wrote each student's page in {options['feedback']}")
    output.show(result)
