import asyncio
from functools import partial

import pytest
from rich.cells import cell_len

from knn_cli.core.method import Method
from knn_cli.lesson.sheet import Detail
from knn_cli.metrics.catalogue import METRICS
from knn_cli.present.app import Projector
from knn_cli.present.what_if import WhatIf
from knn_cli.reading.cells.table import read_table
from knn_cli.reading.instructions import ReadingOptions
from knn_cli.reading.problem import read_problem, read_query
from knn_cli.render.terminal.pen import Pen, plain
from knn_cli.scales import MINMAX
from knn_cli.weightings import WEIGHTINGS


def projector(name="fitness", rows=None):
    problem = read_problem(read_table(name, ReadingOptions()), None)
    what_if = WhatIf.of(problem.dataset, problem.query, Method(), Detail(rows=rows), problem.notes)
    return Projector(what_if, partial(read_query, problem), Pen())


def drive(app, script, size=(80, 24)):
    async def run():
        async with app.run_test(size=size) as pilot:
            await script(pilot)

    asyncio.run(run())


def screen(app):
    return "\n".join(app.board.render_line(y).text for y in range(app.size.height))


def every_page(show):
    while True:
        yield "\n".join(plain(one.line) for one in show.page)
        place = show.step_index, show.page_index
        show.forward()
        if place == (show.step_index, show.page_index):
            return


def test_keys_move_through_the_lesson_and_stop_at_its_ends():
    app = projector()

    async def script(pilot):
        await pilot.press("left", "right", "space", "pagedown")
        assert "d(P2, Q)" in screen(app)
        assert "d(P3, Q)" not in screen(app)
        await pilot.press("pageup")
        assert "d(P2, Q)" not in screen(app)
        await pilot.press("end", "right", "right")
        assert "Step 6/6" in screen(app)
        assert "████" in screen(app)
        await pilot.press("home")
        assert "Step 1/6" in screen(app)

    drive(app, script)


def test_what_ifs_keep_the_place():
    app = projector()

    async def script(pilot):
        await pilot.press("end", "left", "plus", "plus", "minus", "s", "m", "w", "t")
        assert app.show.step.kind == "vote"
        assert app.show.what_if.method == Method(
            4, METRICS["manhattan"], MINMAX, WEIGHTINGS["distance"]
        )
        await pilot.press("plus", "plus", "plus")
        assert "k can run from 1 to 6" in screen(app)

    drive(app, script)


def test_a_bad_query_gives_a_message_and_a_good_one_is_used():
    app = projector()

    async def script(pilot):
        await pilot.press("e", *"1,qe", "enter")
        assert '"qe"' in screen(app)
        await pilot.press("escape", "e", *"170,74", "enter", "end")
        assert "Unfit, with 3 of 3 votes" in screen(app)

    drive(app, script)


def test_clicking_on_a_row_moves_the_query_there_also_after_a_resize():
    app = projector()

    async def script(pilot):
        await pilot.press("end", "left", "left")
        await pilot.resize_terminal(140, 50)
        y, line = next(
            (y, line) for y, line in enumerate(screen(app).splitlines()) if "▲ P6" in line
        )
        await pilot.click(offset=(line.index("▲ P6"), y))
        height, weight = app.show.what_if.sheet.working.query
        assert abs(height - 172) <= 1
        assert abs(weight - 76) <= 1
        assert app.show.step.kind == "neighbours"

    drive(app, script)


@pytest.mark.parametrize(("name", "answer"), [("sprint", "14.2"), ("income", "answer changes")])
def test_the_answer_is_hidden_until_the_last_step(name, answer):
    *earlier, last = every_page(projector(name).show)
    assert answer in " ".join(last.split())
    assert not any(answer in " ".join(page.split()) for page in earlier)


def test_long_steps_are_paged_and_never_cropped():
    show = projector("iris", rows=60).show
    pages = list(every_page(show))
    assert all(len(page.splitlines()) <= 20 for page in pages)
    assert all(cell_len(line) <= 78 for page in pages for line in page.splitlines())
    ranking = "\n".join(page for page in pages if "Rank" in page)
    assert all(f" {one.row.name} " in ranking for one in show.what_if.sheet.nearest)
