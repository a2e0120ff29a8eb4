"""Marking a class's answers from the stored key."""

import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from knn_cli.api.check import marks_record
from knn_cli.api.common.files import check_folder, write_folder
from knn_cli.api.common.job import job
from knn_cli.api.common.key import read_key
from knn_cli.api.common.options import DIGITS, File, Progress, Whole, detail_of, reading_of
from knn_cli.api.common.result import LESSON_FORMATS, Record, Result
from knn_cli.errors import as_flag, spelt
from knn_cli.lesson.homework.class_marks import class_report, feedback_page, to_look_at
from knn_cli.practice.answer_table import Heading, read_answers
from knn_cli.practice.attempt import Stage
from knn_cli.practice.gradebook import Paper, commonest_slips, mark_paper
from knn_cli.practice.marking import Verdict
from knn_cli.practice.roster import file_stem
from knn_cli.reading.grid.separators import read_grid
from knn_cli.render.spreadsheet import as_csv

MARK_FORMATS = (*LESSON_FORMATS, "csv")


@job
def mark(
    key: File,
    answers: File,
    *,
    feedback: File | None = None,
    sheet: str | int | None = None,
    encoding: str | None = None,
    digits: Whole = DIGITS,
    progress: Progress | None = None,
) -> Result:
    """Mark each student's row of `answers`. `feedback` is a folder for their own pages."""
    detail = detail_of(digits)
    if feedback is not None:
        check_folder(Path(feedback))
    versions = read_key(os.fspath(key))
    source, lines = read_grid(
        os.fspath(answers), reading_of({"sheet": sheet, "encoding": encoding})
    )
    headings, hand_ins, remarks = read_answers(source, lines, versions)
    papers: list[Paper] = []
    pages: list[tuple[str, str | bytes]] = []
    for number, hand_in in enumerate(hand_ins, start=1):
        papers.append(mark_paper(hand_in, headings))
        if feedback is not None and hand_in.cells:
            stem = file_stem(number, len(hand_ins), hand_in.student)
            own = Result(partial(feedback_page, papers[-1], detail))
            pages.append((f"{stem}-feedback.html", own.as_page("html", remarks)))
        if progress:
            progress(number, len(hand_ins))
    if feedback is not None:
        write_folder(Path(feedback), pages)
    result = Result(
        lambda: class_report(papers, headings, remarks),
        lambda: _class_record(papers, remarks),
        formats=MARK_FORMATS,
        own={"csv": lambda: _gradebook(papers, headings)},
        remarks=[*remarks, *to_look_at(papers)],
    )
    result.inputs = [os.path.abspath(key), os.path.abspath(answers)]
    return result


def _gradebook(papers: Sequence[Paper], headings: Sequence[Heading]) -> str:
    def row(paper: Paper) -> list[str]:
        is_present = paper.mark is not None
        steps = [
            int(paper.earned(step)) if is_present and step in paper.headings else None
            for step in headings
        ]
        hand_in = paper.hand_in
        cells = [hand_in.student, hand_in.version.number, paper.mark, len(paper.headings), *steps]
        return [*("" if cell is None else str(cell) for cell in cells), " ".join(paper.slips)]

    header = ["student", "version", "mark", "out_of", *map(str, headings), "slips"]
    return as_csv(header, [*zip(*map(row, papers), strict=True)], for_terminal=True)


def _class_record(papers: Sequence[Paper], remarks: Sequence[str]) -> Record:
    students = [
        {
            "student": paper.hand_in.student,
            "version": paper.hand_in.version.number,
            "mark": paper.mark,
            "out_of": len(paper.headings),
            "parts": [] if paper.mark is None else _part_records(paper),
        }
        for paper in papers
    ]
    return {"students": students, "slips": commonest_slips(papers), "notes": remarks}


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
        unread = {
            step.stage: spelt(paper.unread[step], as_flag)
            for step in headings
            if step in paper.unread
        }
        verdict = {"correct": not wrong, "first_wrong_step": next(iter(wrong), None)}
        records.append({**record, **verdict, "unread": unread})
    return records
