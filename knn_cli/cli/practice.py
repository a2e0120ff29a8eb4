import sys
from typing import Any

from knn_cli.api import practice as api
from knn_cli.api.class_set import class_folder, write_set
from knn_cli.api.handouts import Homework
from knn_cli.api.result import LESSON_FORMATS
from knn_cli.cli.command import command
from knn_cli.cli.keyboard import has_keyboard
from knn_cli.cli.options import DATA, DIGITS, QUERY, SHARED, K, Option
from knn_cli.cli.output import Output, tell
from knn_cli.cli.progress import progress_bar
from knn_cli.cli.streams import is_pipe
from knn_cli.errors import InputError
from knn_cli.practice.exercises import USUAL_TURN, Theme
from knn_cli.practice.invention import Difficulty
from knn_cli.words import counted, listed

OWN_TABLE = DATA._replace(help="A table to draw the exercises from, or none for invented ones.")
ON_REQUEST = listed([theme for theme in Theme if theme not in USUAL_TURN])
EXERCISES = (
    Option(
        "--topic",
        "A,B",
        f"{', '.join(USUAL_TURN)} (each in turn). Also {ON_REQUEST}.",
        "Exercises",
        [*Theme],
    ),
    Option("--level", "NAME", "easy (default), medium or hard.", "Exercises", [*Difficulty]),
    Option("--count", "N", "How many exercises (5).", "Exercises"),
    Option("--seed", "N", "The same seed gives the same exercises.", "Exercises"),
)
FOR_A_CLASS = (
    Option(
        "--class",
        "ROSTER",
        "A sheet for each student, in the folder that -o names.",
        "A class",
        is_read=True,
        makes_folder=True,
    ),
    Option("--versions", "N", "Unnamed sheets with different numbers (1).", "A class"),
    Option("--key", "FILE", "Put the key, and the seed, in a file of its own.", "A class"),
    Option("--worked", "", "Add each sheet's full working to a class's key.", "A class"),
)


@command(OWN_TABLE, *EXERCISES, *FOR_A_CLASS, QUERY, K, *SHARED, DIGITS, formats=LESSON_FORMATS)
def practice(
    output: Output, data: str | None = None, key: str | None = None, **options: Any
) -> None:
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
    if data is None and options.get("class_") != "-" and sys.stderr.isatty() and is_pipe(sys.stdin):
        data, output = "-", output.protecting("-")
    if "class_" in options:
        _set_class(data, key, output.ascii, **options)
        return
    key_output = None if key is None else _key_output(key, output)
    api.refuse_earlier_key(key_output.path if key_output else None, options.get("seed"))
    api.refuse_earlier_key(output.path, options.get("seed"), is_key=False)
    homework = _drawn(data, is_secret=key is not None, **options)
    is_alone = output.is_screen and len(homework.versions) == 1 and key is None
    if is_alone and has_keyboard(table_was_piped=data == "-"):
        from knn_cli.cli.quiz import Quiz

        quiz = Quiz(output.terminal(), homework.detail, output.voice)
        quiz.run(homework.versions[0].exercises, homework.stamp)
        return
    if key_output:
        key_output.show(homework.result(questions=False))
    output.show(homework.result(key=key is None))


def _drawn(data: str | None, **options: Any) -> Homework:
    with progress_bar("Making exercises", data or "", options.get("class_", "")) as progress:
        homework = api.draw(data, progress=progress, **options)
    for remark in homework.remarks:
        tell(remark)
    return homework


def _set_class(data: str | None, key: str | None, ascii: bool, **options: Any) -> None:
    folder, format = class_folder(options.pop("folder", None), options.pop("format", None), key)
    homework = _drawn(data, **options)
    with progress_bar("Writing sheets") as progress:
        remarks = write_set(homework, folder, format, ascii=ascii, progress=progress)
    for remark in remarks:
        tell(remark)
    tell(
        f"Wrote {counted(len(homework.versions), 'sheet')} in {folder / 'sheets'}, with the key "
        f"beside them. Fill in {folder / 'answers.csv'}, and give key.json and it to knn mark."
    )


def _key_output(key: str, output: Output) -> Output:
    destination = output.to(key, LESSON_FORMATS)
    if destination.path and output.path and destination.path.resolve() == output.path.resolve():
        raise InputError("--key and -o name the same file. Leave out --key to have both in one.")
    return destination
