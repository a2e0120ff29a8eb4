import sys
from typing import Any

from knn_cli.api import practice as api
from knn_cli.api.result import LESSON_FORMATS
from knn_cli.cli.command import command
from knn_cli.cli.keyboard import has_keyboard
from knn_cli.cli.options import DATA, DIGITS, QUERY, SHARED, K, Option
from knn_cli.cli.output import Output
from knn_cli.cli.quiz import Quiz
from knn_cli.errors import InputError
from knn_cli.practice.exercises import Level, Topic

OWN_TABLE = DATA._replace(help="A table to draw the exercises from, or none for invented ones.")
EXERCISES = (
    Option("--topic", "A,B", f"{', '.join(Topic)} (each in turn).", "Exercises", [*Topic]),
    Option("--level", "NAME", "easy (default), medium or hard.", "Exercises", [*Level]),
    Option("--count", "N", "How many exercises (5).", "Exercises"),
    Option("--seed", "N", "The same seed gives the same exercises.", "Exercises"),
    Option("--versions", "N", "Sheets with different numbers (1).", "Exercises"),
    Option("--key", "FILE", "Put the worked key in its own file.", "Exercises"),
)


@command(OWN_TABLE, *EXERCISES, QUERY, K, *SHARED, DIGITS, formats=LESSON_FORMATS)
def practice(
    output: Output, data: str | None = None, key: str | None = None, **options: Any
) -> None:
    """Fresh exercises: a quiz on a terminal, or a worksheet with its key.

    Examples:
      knn practice
      knn practice --count 5 --seed 7 -o sheet.html
      knn practice --versions 30 -o sheets.html --key keys.html
      knn practice data.csv --k 3

    The Question, Method and Reading options are for practising on your own table.
    """
    # No table is needed, so piped input counts as one only when a person typed the pipe.
    if data is None and sys.stderr.isatty() and not sys.stdin.isatty() and not sys.stdin.seekable():
        data, output = "-", output.protecting("-")
    key_output = None if key is None else _key_output(key, output)
    drawn = api.draw(data, **options)
    is_alone = output.is_screen and len(drawn.sheets) == 1 and not key
    if is_alone and has_keyboard(table_was_piped=data == "-"):
        Quiz(output.terminal(), drawn.detail, output.voice).run(drawn.sheets[0], drawn.stamp)
        return
    if key_output:
        key_output.show(drawn.result(questions=False))
    output.show(drawn.result(key=not key))


def _key_output(key: str, output: Output) -> Output:
    destination = output.to(key, LESSON_FORMATS)
    if destination.path and output.path and destination.path.resolve() == output.path.resolve():
        raise InputError("--key and -o name the same file. Leave out --key to have both in one.")
    return destination
