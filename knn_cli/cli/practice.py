"""`knn practice`."""

import sys
from pathlib import Path
from typing import Any, cast

from knn_cli.api import practice as api
from knn_cli.cli.options import DATA, DIGITS, QUERY, SHARED, K, Option
from knn_cli.cli.output import Output
from knn_cli.cli.parsing import command
from knn_cli.cli.streams import has_keyboard, is_pipe, progress_bar, tell
from knn_cli.errors import InputError
from knn_cli.practice.exercises import USUAL_TURN, Theme
from knn_cli.practice.invention import Difficulty
from knn_cli.words import counted, listed

OWN_TABLE = DATA._replace(help="A table to draw the exercises from, or none for invented ones.")
ON_REQUEST = listed([theme for theme in Theme if theme not in USUAL_TURN], "or")
TOPICS = f"{', '.join(USUAL_TURN)} (by default, each in turn), {ON_REQUEST}."
EXERCISES = (
    Option("--topic", "A,B", TOPICS, "Exercises", [*Theme]),
    Option("--level", "NAME", "easy (default), medium or hard.", "Exercises", [*Difficulty]),
    Option("--count", "N", "How many exercises (5).", "Exercises"),
    Option("--seed", "N", "The same seed gives the same exercises.", "Exercises"),
)
FOR_A_CLASS = (
    Option("--class", "ROSTER", "A sheet for each student, in -o FOLDER.", "A class", is_read=True),
    Option("--versions", "N", "N sheets, each with different numbers (1).", "A class"),
    Option("--key", "FILE", "Put the answer key in a separate file.", "A class"),
    Option("--worked", "", "Add each sheet's full working to a class's key.", "A class"),
)


@command(OWN_TABLE, *EXERCISES, *FOR_A_CLASS, QUERY, K, *SHARED, DIGITS, places_own_output=True)
def practice(output: Output, /, data: str | None = None, **options: Any) -> None:
    """Fresh exercises: a quiz on a terminal, or a worksheet with its key.

    Examples:
      knn practice
      knn practice --count 5 --seed 7 -o sheet.html
      knn practice --topic weights --metric manhattan
      knn practice --class roster.csv -o homework
      knn practice data.csv --k 3

    --query and the Reading options are for practising on your own table.
    """
    # No table is needed, so piped input counts as one only when a person typed the pipe.
    is_piped = output.pipes.stdin is not None or (sys.stderr.isatty() and is_pipe(sys.stdin))
    if data is None and options.get("class_") != "-" and is_piped:
        data, output = "-", output.reading_stdin()
    if "class_" in options:
        _write_set(_drawn(data, **options), output.ascii)
        return
    file, format = options.pop("output", None), options.pop("format", None)
    output = output.to(file, format, is_key="key" not in options)
    key_output = output.to(options["key"], is_key=True) if "key" in options else None
    if key_output and output.writes_to(key_output.path):
        raise InputError("--key and -o name the same file. Leave out --key to have both in one.")
    homework = _drawn(data, **options)
    is_alone = output.is_screen and len(homework.versions) == 1 and not key_output
    if is_alone and has_keyboard(table_was_piped=data == "-"):
        from knn_cli.cli.quiz import Quiz

        quiz = Quiz(output.terminal(), homework.detail, output.interface)
        quiz.run(homework.versions[0].exercises, homework.stamp)
        return
    if key_output:
        key_output.show(homework.result(questions=False))
    output.show(homework.result(key=not key_output))
    if not key_output and (output.path or output.format != "json"):
        tell("This worksheet ends with its answer key. To keep that apart, add --key key.json.")


def _drawn(data: str | None, **options: Any) -> api.Homework:
    with progress_bar("Making exercises") as progress:
        homework = api.draw(data, progress=progress, **options)
    tell(*homework.remarks)
    return homework


def _write_set(homework: api.Homework, ascii: bool) -> None:
    folder = cast(Path, homework.folder)
    with progress_bar("Writing sheets") as progress:
        remarks = api.write_set(homework, folder, progress, ascii)
    tell(
        *remarks,
        f"Wrote {counted(len(homework.versions), 'sheet')} in {folder / 'sheets'}, with the "
        f"key beside them. Next, fill in {folder / 'answers.csv'} and run knn mark.",
    )
