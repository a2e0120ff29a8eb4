"""What marking a class gives: a report for the teacher, and a page for each student."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from knn_cli.errors import quote
from knn_cli.lesson import blocks, exercises
from knn_cli.lesson.blocks import Block, Cell, Lesson, Number, Paragraph, Span, Step, Table, strong
from knn_cli.lesson.checked import VERDICTS, cause, marked_steps
from knn_cli.lesson.sheet import Detail, Sheet
from knn_cli.maths.numerals import write
from knn_cli.practice.answer_table import Heading
from knn_cli.practice.attempt import Stage
from knn_cli.practice.exercises import Exercise
from knn_cli.practice.gradebook import Paper, commonest_slips
from knn_cli.practice.marking import Verdict
from knn_cli.practice.slips import Slip
from knn_cli.words import counted, listed

MOST_QUOTED = 3
ALL_CORRECT = Paragraph(blocks.right("All correct."))
# With fewer cells than this, a few that can't be read say nothing about the key.
ENOUGH_CELLS = 40
NO_REAL_WORK = (
    "To get follow-through marks, at least half of your distances must be right or show a usual "
    "slip. If no distances are asked for, most of your k neighbours must be right."
)


def class_report(
    papers: Sequence[Paper], headings: Sequence[Heading], remarks: Sequence[str]
) -> Lesson:
    """What a teacher must act on comes first, and the last line points back to it."""
    present = [paper for paper in papers if paper.mark is not None]
    rows: list[list[Cell]] = [
        [
            paper.hand_in.name,
            Number("-" if paper.mark is None else str(paper.mark)),
            Number(str(len(paper.headings))),
            blocks.quiet("absent") if paper.mark is None else ", ".join(paper.slips),
        ]
        for paper in papers
    ]
    steps = [Step("marks", "Marks", [Table(["Student", "Mark", "Out of", "Slips"], rows)])]
    marked, rest = strong(f"{len(present):,} of {counted(len(papers), 'student')}"), "."
    if present:
        steps.append(Step("steps", "Step by step", [_by_step(present, headings)]))
        steps.append(Step("slips", "The commonest slips", [_slips(present)]))
        mean = write(Fraction(sum(paper.mark or 0 for paper in present), len(present)), 1)
        rest += f" The mean mark is {mean.marked}."
    doubts = [(strong(f"{name}: "), said) for name, said in to_look_at(papers)]
    if remarks or doubts:
        steps.insert(0, Step("remarks", "To look at", [blocks.Items([*remarks, *doubts])]))
        rest += f" See {counted(len(remarks) + len(doubts), 'note')} at the top."
    steps.append(Step("answer", "", [blocks.Answer("Marked", marked, rest)]))
    return Lesson("The class's marks", steps, numbered=False)


def to_look_at(papers: Sequence[Paper]) -> list[tuple[str, str]]:
    """What the teacher must judge, by student. Those whose numbers fit another sheet come first."""
    filled = sum(paper.hand_in.filled for paper in papers)
    if 4 * sum(len(paper.unread) for paper in papers) > filled > ENOUGH_CELLS:
        return [("The key", "So many cells can't be read that it may be for another homework.")]
    return [
        (paper.hand_in.name, " ".join(doubts))
        for paper in sorted(papers, key=lambda paper: (not paper.fits, not paper.unread))
        if (doubts := [*_doubts(paper), *paper.hand_in.notes])
    ]


def _doubts(paper: Paper) -> Iterator[str]:
    for name, parts in paper.fits.items():
        yield f"The distances in {listed(parts)} fit the sheet of {name}."
    cells = [
        f"{step} {quote(paper.hand_in.cells[step])}" if at < MOST_QUOTED else str(step)
        for at, step in enumerate(paper.unread)
    ]
    if cells:
        yield f"Can't be read, so no mark: {listed(cells)}."
    if paper.unearned:
        yield f"No follow-through mark for {listed(paper.unearned)}: too much before it is wrong."


def _by_step(papers: Sequence[Paper], headings: Sequence[Heading]) -> Table:
    rows: list[list[Cell]] = []
    for heading in headings:
        verdicts = [
            Verdict.WRONG if heading in paper.unearned else paper.verdicts.get(heading)
            for paper in papers
            if heading in paper.headings
        ]
        counts = [Number(str(verdicts.count(verdict))) for verdict in (*Verdict, None)]
        bar = blocks.Bar(verdicts.count(Verdict.RIGHT) / len(papers))
        rows.append([str(heading), *counts, bar])
    return Table(["Step", "Right", "Follow-through", "Wrong", "Blank or unclear", ""], rows)


def _slips(papers: Sequence[Paper]) -> Block:
    rows: list[list[Cell]] = [
        [kind.value, Number(str(students)), cause(Slip(kind))]
        for kind, students in commonest_slips(papers).items()
    ]
    if not rows:
        return Paragraph("None of the usual slips was found.")
    return Table(["Slip", "Students", "What happens"], rows)


def feedback_page(paper: Paper, detail: Detail) -> Lesson:
    mark = blocks.Answer("Mark", strong(f"{paper.mark} of {len(paper.headings)}"), ".")
    rule = "A step gets one mark if it is right, or right for your own numbers (follow-through)."
    steps = [Step("mark", "", [mark, *blocks.aside(rule, NO_REAL_WORK if paper.unearned else "")])]
    for number, exercise in enumerate(paper.hand_in.version.exercises, start=1):
        if headings := [heading for heading in paper.headings if heading.number == number]:
            earned = f"{sum(map(paper.earned, headings))} of {len(headings)}"
            title = f"Exercise {number}: {exercises.TITLES[exercise.theme]} ({earned})"
            steps.append(Step("feedback", title, _on_exercise(paper, headings, exercise, detail)))
    return Lesson(f"Feedback for {paper.hand_in.name}", steps, numbered=False)


def _on_exercise(
    paper: Paper, headings: Sequence[Heading], exercise: Exercise, detail: Detail
) -> list[Block]:
    if _are_right(paper, headings):
        return [ALL_CORRECT]
    content = exercises.scene(exercise, detail)
    if exercise.is_leave_one_out:
        rows: list[list[Cell]] = [
            [str(heading), paper.hand_in.cells[heading][:40], _verdict(paper, heading)]
            for heading in headings
        ]
        content += [Paragraph(exercises.task(exercise, 0)), Table(["Step", "Yours", ""], rows)]
        return [*content, *exercises.each_left_out(exercise, detail)]
    for part, sheet in enumerate(exercises.sheets_of(exercise, detail)):
        if steps := [heading for heading in headings if heading.letter == exercise.letter(part)]:
            content.append(Paragraph(strong(exercises.lettered_task(exercise, part))))
            content += _on_part(paper, steps, sheet)
    return content


def _on_part(paper: Paper, headings: Sequence[Heading], sheet: Sheet) -> list[Block]:
    if _are_right(paper, headings):
        return [ALL_CORRECT]
    marks = paper.parts[headings[0].part]
    steps = marked_steps(marks, sheet)
    true: dict[Stage, str | Span] = {
        Stage.DISTANCES: exercises.distances_of(sheet),
        Stage.NEIGHBOURS: exercises.neighbours_of(sheet),
        Stage.ANSWER: sheet.prediction,
    }
    content: list[Block] = []
    for heading in headings:
        label = strong(f"Your {heading.stage} ({int(paper.earned(heading))} of 1): ")
        if heading not in paper.verdicts:
            why = f" {paper.unread[heading]}" if heading in paper.unread else ""
            correction = f".{why} It should be ", true[heading.stage], "."
            content.append(Paragraph((label, _verdict(paper, heading), *correction)))
            continue
        explained = next(steps).blocks
        verdict = Paragraph((label, _verdict(paper, heading), "."))
        if _are_right(paper, [heading]):
            content.append(verdict)
        elif heading.stage is Stage.DISTANCES and len(marks.distances) < len(sheet.nearest):
            content += [Paragraph((label, "some are missing.")), *explained]
        else:
            content += [verdict if heading in paper.unearned else Paragraph(label), *explained]
    return content


def _are_right(paper: Paper, headings: Sequence[Heading]) -> bool:
    return all(paper.verdicts.get(heading) is Verdict.RIGHT for heading in headings)


def _verdict(paper: Paper, heading: Heading) -> Span:
    if heading in paper.unearned:
        return blocks.wrong("no follow-through mark, as too much before it is wrong")
    if verdict := paper.verdicts.get(heading):
        return VERDICTS[verdict]
    return blocks.wrong("can't be read" if heading in paper.unread else "left blank")
