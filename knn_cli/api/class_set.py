"""A class's folder: a sheet for each student, the key, and a table for the answers."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from knn_cli.api.files import SET_FILES, format_for
from knn_cli.api.folders import check_folder, ending_of, page, write_folder
from knn_cli.api.handouts import Homework
from knn_cli.api.keywords import File, Progress
from knn_cli.api.result import LESSON_FORMATS
from knn_cli.errors import InputError, setting
from knn_cli.practice.answer_table import headings_of
from knn_cli.practice.roster import file_stem
from knn_cli.render.formats import ENDINGS
from knn_cli.render.spreadsheet import as_csv


def class_folder(output: File | None, format: str | None, key: File | None) -> tuple[Path, str]:
    """The folder for a class's set, and the format of its sheets."""
    if key is not None:
        raise InputError(f"{setting('class_')} writes its own key. Leave out {setting('key')}.")
    folder = Path(output or "-")
    if folder.name == "-" or folder.suffix.casefold() in ENDINGS:
        raise InputError(
            f"A class's sheets go in a folder, and {setting('format')} chooses their kind.",
            {"output": "homework"},
        )
    check_folder(folder)
    _refuse_earlier_set(folder)
    return folder, format_for(None, format or "html", LESSON_FORMATS)


def _refuse_earlier_set(folder: Path) -> None:
    for path in folder.glob("*"):
        if path.stem.casefold() in SET_FILES:
            raise InputError(
                f"{folder} already has {path.name}, and an earlier set is never overwritten. "
                "Choose a new folder."
            )


def write_set(
    homework: Homework,
    folder: Path,
    format: str,
    *,
    ascii: bool = False,
    progress: Progress | None = None,
) -> list[str]:
    """Gives any remarks on the files."""
    versions, ending = homework.versions, ending_of(format)
    remarks: list[str] = []

    def files() -> Iterator[tuple[str, str | bytes]]:
        for version in versions:
            sheet = replace(homework, versions=[version]).result(key=False)
            stem = file_stem(version.number, len(versions), version.student)
            yield f"sheets/{stem}{ending}", page(sheet, format, remarks, ascii=ascii)
            if progress:
                progress(version.number, len(versions))
        yield f"all-sheets{ending}", page(homework.result(key=False), format, remarks, ascii=ascii)
        key = homework.result(questions=False)
        for kind in dict.fromkeys([format, "json"]):
            yield f"key{ending_of(kind)}", page(key, kind, remarks, ascii=ascii)
        headings = [str(heading) for heading in headings_of(*versions)]
        columns = [
            [version.name for version in versions],
            *([""] * len(versions) for _ in headings),
        ]
        yield "answers.csv", as_csv(["student", *headings], columns, for_terminal=False)
        _refuse_earlier_set(folder)  # Another run may have finished in the meantime.

    write_folder(folder, files())
    return remarks
