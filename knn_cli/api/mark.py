"""Marking a class's answers from the stored key."""

import hashlib
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from knn_cli.api.check import marks_record
from knn_cli.api.common import DIGITS, Progress, Whole, files
from knn_cli.api.common.key import read_key
from knn_cli.api.common.options import reading_of
from knn_cli.api.common.result import FORMATS_OF, Record, Result, detail_of
from knn_cli.errors import InputError, as_flag, spelt
from knn_cli.lesson.class_marks import class_report, feedback_page, to_look_at
from knn_cli.practice.answer_table import Heading, read_answers
from knn_cli.practice.attempt import Stage
from knn_cli.practice.gradebook import Paper, commonest_slips, find_borrowed, mark_paper
from knn_cli.practice.marking import Verdict
from knn_cli.practice.roster import codes_in, file_stem
from knn_cli.reading.source import read_grid
from knn_cli.render.formats import as_csv
from knn_cli.words import listed

SEAL = b"<!-- checksum "


def mark(
    key: str,
    answers: str,
    *,
    feedback: str | None = None,
    gradebook: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    digits: Whole = DIGITS,
    progress: Progress | None = None,
) -> Result:
    """Mark each student's row of `answers`.

    `feedback` is a folder for their own pages, and `gradebook` a file for Canvas or Moodle.
    """
    detail = detail_of(digits)
    if gradebook is not None:
        _check_gradebook(Path(gradebook), [key, answers])
    if feedback is not None:
        files.check_folder(Path(feedback))
    versions = read_key(key)
    source, lines = read_grid(answers, reading_of({"sheet": sheet, "encoding": encoding}))
    headings, hand_ins, remarks = read_answers(source, lines, versions)
    papers: list[Paper] = []
    pages: dict[str, bytes] = {}
    for number, hand_in in enumerate(hand_ins, start=1):
        papers.append(mark_paper(hand_in, headings))
        if feedback is not None and hand_in.cells:
            stem = file_stem(number, len(hand_ins), hand_in.student)
            page = Result(partial(feedback_page, papers[-1], detail)).as_page("html", remarks)
            pages[f"{stem}-feedback.html"] = str(page).encode(errors="backslashreplace")
        if progress:
            progress(number, len(hand_ins))
    find_borrowed(papers)
    if feedback is not None:
        remarks += _write_feedback(Path(feedback), pages, [version.name for version in versions])
    if gradebook is not None:
        remarks += _write_gradebook(Path(gradebook), papers)
    return Result(
        lambda: class_report(papers, headings, remarks),
        lambda: _class_record(papers, remarks),
        formats=FORMATS_OF["mark"],
        own={"csv": lambda: _marks_table(papers, headings)},
        remarks=[*remarks, *map(": ".join, to_look_at(papers))],
    )


def _write_feedback(folder: Path, pages: Mapping[str, bytes], students: Sequence[str]) -> list[str]:
    """Also removes the pages of those who are now absent.

    A page ends with a checksum of its class, its name and its text. So another class's page, or
    one that the teacher has renamed or added to, is never taken for one to remove.
    """

    def sealed(name: str, page: bytes) -> bytes:
        checksum = hashlib.sha256(ascii([students, name]).encode() + page).hexdigest()
        return page + SEAL + f"{checksum} -->\n".encode()

    files.write_folder(folder, ((name, sealed(name, page)) for name, page in pages.items()))
    removed, kept = list[str](), list[str]()
    for path in sorted(folder.glob("*-feedback.html")):
        if path.name not in pages and path.is_file():
            with suppress(OSError):
                content = path.read_bytes()
                if content == sealed(path.name, content.rpartition(SEAL)[0]):
                    path.unlink()
            (kept if path.exists() else removed).append(path.name)
    told = {
        "Removed, as the student is now absent": removed,
        "Not from this marking, and kept": kept,
    }
    return [f"{what}: {listed(names, most=3)}." for what, names in told.items() if names]


def _mark_column(gradebook: Path) -> str:
    """Canvas finds an assignment by this header, so each homework needs its own."""
    return f"KNN {gradebook.stem}"


def _check_gradebook(path: Path, inputs: Sequence[str]) -> None:
    """Only an earlier gradebook is replaced, and not the roster, which looks much like one."""
    if path.suffix.casefold() != ".csv":
        raise InputError("A gradebook is a CSV file. End its name with .csv.")
    files.check_destination(path, inputs)
    files.protect_homework(path)
    with suppress(OSError):
        header = path.read_bytes().partition(b"\n")[0] if path.is_file() else b""
        if header and not header.rstrip(b'"\r').endswith(os.fsencode(_mark_column(path))):
            raise InputError(f"{path} is not a gradebook that mark wrote. Choose another name.")


def _write_gradebook(path: Path, papers: Sequence[Paper]) -> list[str]:
    hand_ins = [paper.hand_in for paper in papers]
    identities = [hand_in.version.identity or {"Student": hand_in.name} for hand_in in hand_ins]
    columns = {header: [row.get(header, "") for row in identities] for header in identities[0]}
    marks = ["" if paper.mark is None else str(paper.mark) for paper in papers]
    header = [*columns, _mark_column(path)]
    files.write_file(path, as_csv(header, [*columns.values(), marks], for_terminal=False))
    if any(map(codes_in, identities)):
        return []
    return [
        f"The key has no ids or emails, so {path} has only names, and neither Canvas nor Moodle "
        "can import it. Copy its marks into their own export. Next time, make that the roster."
    ]


def _marks_table(papers: Sequence[Paper], headings: Sequence[Heading]) -> str:
    def row(paper: Paper) -> list[str]:
        marked = () if paper.mark is None else paper.headings
        steps = [int(paper.earned(step)) if step in marked else None for step in headings]
        hand_in = paper.hand_in
        cells = [hand_in.student, hand_in.version.number, paper.mark, len(paper.headings), *steps]
        cells += [" ".join(paper.slips), "; ".join(paper.fits)]
        return ["" if cell is None else str(cell) for cell in cells]

    header = ["student", "version", "mark", "out_of", *map(str, headings), "slips", "fits_sheet_of"]
    return as_csv(header, [*zip(*map(row, papers), strict=True)], for_terminal=True)


def _class_record(papers: Sequence[Paper], remarks: Sequence[str]) -> Record:
    students = [
        {
            "student": paper.hand_in.student,
            "version": paper.hand_in.version.number,
            "mark": paper.mark,
            "out_of": len(paper.headings),
            "parts": [] if paper.mark is None else _part_records(paper),
            "fits_sheet_of": paper.fits,
        }
        for paper in papers
    ]
    notes = [f"{paper.hand_in.name}: {note}" for paper in papers for note in paper.hand_in.notes]
    return {"students": students, "slips": commonest_slips(papers), "notes": [*remarks, *notes]}


def _part_records(paper: Paper) -> list[Record]:
    """As `check` gives them, except that a step that is blank or unread is not correct."""
    records = []
    for name in dict.fromkeys(heading.part for heading in paper.headings):
        headings = paper.headings_in(name)
        wrong = [step.stage for step in headings if paper.verdicts.get(step) is not Verdict.RIGHT]
        record = {"name": name, "mark": sum(map(paper.earned, headings)), "out_of": len(headings)}
        if headings[0].stage is Stage.SCORE:
            record["score"] = paper.verdicts.get(headings[0])
        else:
            record |= marks_record(paper.parts[name])
        unread_steps = (step for step in headings if step in paper.unread)
        unread = {step.stage: spelt(paper.unread[step], as_flag) for step in unread_steps}
        verdict = {"correct": not wrong, "first_wrong_step": next(iter(wrong), None)}
        records.append({**record, **verdict, "unread": unread})
    return records
