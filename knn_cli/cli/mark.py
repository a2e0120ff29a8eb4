"""`knn mark`."""

from pathlib import Path
from typing import Any

from knn_cli.api import mark as api
from knn_cli.cli.options import DIGITS, SHARED, Option, command
from knn_cli.cli.output import Output
from knn_cli.cli.streams import progress_bar, tell
from knn_cli.errors import InputError

FILES = (
    Option("key", "KEY", "The key.json that practice wrote.", is_read=True, is_needed=True),
    Option("answers", "ANSWERS", "Their answers, or - if piped.", is_read=True, is_needed=True),
)
HANDING_BACK = (
    Option("--feedback", "DIR", "Put a page for each student in this folder.", "Handing back"),
    Option("--gradebook", "FILE", "Write a CSV file for Canvas or Moodle.", "Handing back"),
)
READING = [
    option._replace(group="Reading") for option in SHARED if option.keyword in ("sheet", "encoding")
]


@command(*FILES, *HANDING_BACK, *READING, DIGITS, formats=api.MARK_FORMATS)
def mark(output: Output, **options: Any) -> None:
    """Mark a class's answers, and find each student's own slips.

    Examples:
      knn mark homework/key.json homework/answers.csv
      knn mark key.json form.xlsx -o marks.csv --feedback feedback
      knn mark key.json quiz.csv --gradebook week-3.csv

    ANSWERS has a row for each student: their name, id, email or version, then
    columns such as "1 distances", "1 neighbours", "1 answer" and "2a answer".
    Each column is worth one mark.
    """
    gradebook = options.get("gradebook")
    if gradebook and output.path and output.path.resolve() == Path(gradebook).resolve():
        raise InputError("--gradebook and -o name the same file. Choose another name for one.")
    with progress_bar("Marking") as progress:
        result = api.mark(**options, progress=progress)
    if "feedback" in options:
        tell(f"Wrote a feedback page for each student in {options['feedback']}")
    if gradebook:
        tell(f"Wrote {gradebook}")
    output.show(result)
