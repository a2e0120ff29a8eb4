"""Expected numbers are the fitness lesson's: distances of 5, 10, 13, 15, 17 and 20 from Q."""

import asyncio
import re
from pathlib import Path

import pytest
from textual.events import MouseMove

from knn_cli.api.common.result import Interface
from knn_cli.api.present import present
from knn_cli.core.method import Method
from knn_cli.lesson.figure import Role
from knn_cli.metrics.catalogue import METRICS
from knn_cli.present.app import Projector, frame, room_for_page
from knn_cli.present.pages import Pager, lines_of
from knn_cli.present.storyboard import Show
from knn_cli.render.terminal.pen import plain, width_of
from knn_cli.scales import MINMAX
from knn_cli.weightings import WEIGHTINGS

pytestmark = pytest.mark.usefixtures("homework")


class Teacher:
    def __init__(self, pilot):
        self.pilot, self.app, self.show = pilot, pilot.app, pilot.app.show

    async def press(self, keys):
        """Straight to each key's action, since the pilot waits after every key."""
        for key in keys.split():
            await self.app.run_action(self.app._bindings.get_bindings_for_key(key)[0].action)

    @property
    def lines(self):
        return [self.app.board.render_line(y).text for y in range(self.app.size.height)]

    @property
    def sees(self):
        return "\n".join(self.lines)

    def place_of(self, text):
        return next((line.index(text), y) for y, line in enumerate(self.lines) if text in line)

    @property
    def cells(self):
        """Where the picture puts the corners of the table's range."""
        drawing = self.app.board.frame
        return drawing.left, drawing.top, drawing.canvas.window


def teach(script, data="fitness", **options):
    async def run():
        app = Projector(present(data, **options).what_if)
        async with app.run_test(size=(80, 24)) as pilot:
            await script(Teacher(pilot))

    asyncio.run(run())


def every_screen(data, size=(80, 24), ascii=False, **options):
    show = Show(present(data, **options)[1], Pager(*room_for_page(*size), ascii))
    while True:
        yield show.page, frame(show, *size).lines
        place = show.chapter_index, show.slide_index, show.page_index
        show.press("→")
        if place == (show.chapter_index, show.slide_index, show.page_index):
            return


def words_on(page):
    return " ".join(" ".join(map(plain, lines_of(page.pieces))).split())


def ringed(page):
    return {mark.label for mark in page.picture.panels[0].marks if mark.role is Role.RINGED}


def test_it_opens_on_the_data_and_draws_each_distance_as_it_is_worked_out():
    pages = [page for page, _ in every_screen("fitness")]
    assert all(page.picture for page in pages)
    assert re.search(r"P3 │ 165 │ 72 │ ▲ Unfit .* Q │ 160 │ 60 │ \?", words_on(pages[0]))
    links = [page.picture.panels[0].links for page in pages[:7]]
    assert [len(drawn) for drawn in links] == [0, 1, 2, 3, 4, 5, 6]
    assert [drawn[-1].label for drawn in links[1:]] == ["5", "10", "13", "15", "17", "20"]
    first_ringed = next(page for page in pages if ringed(page))
    assert (first_ringed.slide.title, ringed(first_ringed)) == ("The 3 nearest", {"P1", "P2", "P3"})


@pytest.mark.parametrize(
    ("data", "options", "secret"),
    [
        ("sprint", {}, "14.2"),
        ("income", {}, "answer changes"),
        ("fitness", {"query": "P4"}, "P4 is actually ● Fit"),
        ("fitness", {"k": 6}, "goes to ● Fit"),
        ("given.csv", {"metric": "given"}, 'the rule "first"'),
    ],
)
def test_nothing_gives_the_answer_away_before_it_is_asked_for(data, options, secret):
    screens = [words_on(page) for page, _ in every_screen(data, **options)]
    asked = next(at for at, words in enumerate(screens) if "So what is the prediction?" in words)
    assert secret not in " ".join(screens[: asked + 1])
    assert "Prediction" not in " ".join(screens[: asked + 1])
    assert secret in " ".join(screens[asked + 1 :])


@pytest.mark.parametrize(
    ("data", "options", "size", "answer"),
    [
        ("flowers", {}, (80, 24), "Setosa"),
        ("flowers", {"scale": "zscore", "metric": "cosine"}, (40, 10), "Setosa"),
        ("income", {"scale": "minmax"}, (120, 35), "House"),
        ("matrix.csv", {"query": "C", "k": 1}, (80, 24), "y"),
        ("gaps.csv", {"query": "22,30", "missing": "skip"}, (80, 24), "no"),
        ("sizes.csv", {"query": "M,6", "order": ["Size=S,M,L"]}, (80, 24), "yes"),
        ("words.csv", {"query": "rain,low", "k": 1}, (80, 24), "no"),
        ("line.csv", {"query": "1e90", "k": 1}, (60, 20), "b"),
        ("line.csv", {"query": "6"}, (80, 24), "b"),
    ],
)
def test_every_screen_fits_its_window_and_the_last_has_the_answer(data, options, size, answer):
    screens = list(every_screen(data, size, ascii=True, **options))
    for page, lines in screens:
        assert len(lines) == size[1]
        assert max(map(width_of, lines[:-1])) <= size[0]
        whole = "\n".join(map(plain, lines))
        assert whole.isascii()
        assert all(plain(line) in whole for line in lines_of(page.pieces))
    last = " ".join(words_on(page) for page, _ in screens if page.slide.title == "What if?")
    assert re.search(rf"Prediction: . {answer},", last)
    assert screens[-1][0].picture


def test_a_long_table_is_paged_with_its_header_and_loses_no_row():
    pages = [page for page, _ in every_screen("iris", rows=45) if "Sort" in page.slide.title]
    assert all(words_on(page).startswith("Rank") for page in pages)
    assert len(re.findall(r"\bP\d+", " ".join(map(words_on, pages)))) == 45


def test_distances_so_far_lie_on_their_side_where_the_picture_goes_beneath():
    page, _ = list(every_screen("flowers"))[2]
    assert re.search(r"Distance │ ≈ 0.424 │ ≈ 0.173 │ \? │", words_on(page))


@pytest.mark.parametrize(
    ("data", "options"),
    [("form.csv", {"query": "8,20,4"}), ("income", {}), ("given.csv", {"metric": "given"})],
)
def test_the_class_is_shown_no_options_or_line_numbers(data, options):
    words = " ".join(words_on(page) for page, _ in every_screen(data, **options))
    assert not re.search(r"--\w|\bline \d|Timestamp", words)


def test_remarks_reach_the_teacher_before_the_screen_is_taken_over(monkeypatch):
    said = []
    monkeypatch.setattr(Projector, "run", lambda app: said.append("full screen"))
    present("form.csv", "8,20,4").run_in_terminal(Interface(remark=said.append), ascii=False)
    assert re.search("Timestamp.*line 9.*full screen$", " ".join(said))


def test_the_words_about_the_rings_are_on_the_page_that_has_them():
    long = "Passed with distinction and a prize for effort"
    Path("long.csv").write_text(f"x,y,Verdict\n1,2,{long}\n3,1,Failed\n2,4,{long}\n7,7,Failed\n")
    screens = every_screen("long.csv", query="2,2")
    (page,) = (page for page, _ in screens if "ringed" in words_on(page))
    assert ringed(page) == {"P1", "P2", "P3"}


def test_once_it_is_answered_q_stands_at_its_prediction():
    Path("sales.csv").write_text("Heat,Sales\n20,58\n22,68\n25,70\n28,77\n40,99\n")
    slides = [page.slide for page, _ in every_screen("sales.csv", query="24")]
    answered = slides[[slide.title for slide in slides].index("The answer") :]
    # 20 and 28 are tied, so the mean is (70 + 68 + 58/2 + 77/2) / 3.
    assert [slide.picture.panels[0].marks[-1].spot for slide in answered] == [(24, 68.5)] * 3


def test_with_many_features_every_picture_says_that_it_shows_two():
    pictures = [page.picture for page, _ in every_screen("flowers") if page.picture]
    assert {picture.panels[0].title for picture in pictures} == {"2 of 4 features"}


def test_keys_move_through_the_lesson_and_stop_at_its_ends():
    async def script(teacher):
        await teacher.pilot.press("left", "right", "space", "pagedown", "pageup")
        assert "d(P2, Q)" in teacher.sees
        await teacher.press("end right right")
        assert "Step 6/6" in teacher.sees
        await teacher.press("home r")
        assert "Step" not in teacher.sees
        assert "on the last screen" in teacher.sees

    teach(script)


def test_k_changes_the_vote_while_the_axes_stay_still():
    async def script(teacher):
        await teacher.press("end")
        before = teacher.cells
        await teacher.press("plus plus")
        assert "Fit, with 3 of 5 votes" in teacher.sees
        assert teacher.cells == before
        for past_the_end in "plus plus", "minus minus minus minus minus minus":
            await teacher.press(past_the_end)
            assert "k must be from 1 to 6" in teacher.sees

    teach(script)


def test_what_ifs_keep_the_place_and_zero_undoes_them():
    async def script(teacher):
        await teacher.press("end left plus s m w t")
        assert teacher.show.page.slide.title == "The answer"
        manhattan, inverse = METRICS["manhattan"], WEIGHTINGS["distance"]
        assert teacher.show.what_if.method == Method(4, manhattan, MINMAX, inverse)
        await teacher.press("home right 0")
        assert (teacher.show.what_if.method, teacher.show.chapter) == (Method(), "question")

    teach(script)


@pytest.mark.parametrize(
    ("data", "options", "setting", "offered", "withheld"),
    [
        ("fitness", {}, "metric", "cosine", {"hamming", "jaccard", "gower", "given"}),
        ("words.csv", {"query": "sun,low"}, "metric", "hamming", {"cosine", "given"}),
        ("fitness", {}, "weights", "distance", {"similarity"}),
        ("fitness", {"metric": "cosine"}, "weights", "similarity", set()),
    ],
)
def test_only_choices_that_suit_the_table_are_offered(data, options, setting, offered, withheld):
    names = {
        getattr(method, setting).name for method in present(data, **options)[1].others(setting)
    }
    assert offered in names
    assert not names & withheld


def test_the_choices_come_round_to_the_one_that_was_asked_for():
    first = what_if = present("fitness", metric="minkowski", p="1.5")[1]
    for _ in range(len(first.others("metric")) + 1):
        what_if = what_if.with_next("metric")
    assert what_if.method == first.method


def test_given_distances_have_nothing_to_scale_measure_or_edit():
    async def script(teacher):
        assert teacher.lines[-1].strip() == "←→ move  +- k  w weights  t theme  q quit"
        for key, why in ("m", "No other metric"), ("s", "No other scaling"), ("e", "no values"):
            await teacher.press(key)
            assert why in teacher.sees

    teach(script, "given.csv", metric="given")


def test_a_bad_query_gives_a_message_and_a_far_one_widens_the_axes():
    async def script(teacher):
        await teacher.pilot.press("e", "e", "enter")
        assert "Step" not in teacher.sees
        assert teacher.show.what_if.query == (160, 60)
        teacher.app.entry.value = "200,90"
        await teacher.pilot.press("enter", "end")
        assert "Unfit, with 3 of 3 votes" in teacher.sees
        assert teacher.cells[-1].holds((200, 90))

    teach(script)


def test_dragging_moves_the_query_and_not_the_axes_also_after_a_resize():
    async def script(teacher):
        await teacher.press("end s")
        await teacher.pilot.resize_terminal(140, 50)
        before, start, end = teacher.cells, teacher.place_of("● P4"), teacher.place_of("▲ P6")
        await teacher.pilot.mouse_down(offset=start)
        assert teacher.show.what_if.query == pytest.approx((151, 72), abs=1)
        await teacher.pilot._post_mouse_events([MouseMove], offset=end, button=1)
        await teacher.pilot.mouse_up(offset=end)
        assert teacher.show.what_if.query == pytest.approx((172, 76), abs=1)
        assert teacher.cells == before

    teach(script)


def test_keys_move_the_query_through_ordered_words_and_no_further():
    async def script(teacher):
        await teacher.press("end l l shift+up")
        assert re.search(r"Q = \(L, 6\.\d+\)", teacher.sees)

    teach(script, "sizes.csv", query="M,6", order=["Size=S,M,L"])


def test_under_jaccard_the_query_moves_between_zero_and_one():
    async def script(teacher):
        await teacher.press("end j")
        assert teacher.show.what_if.query == (0, 0, 1)
        assert "regions" not in teacher.lines[-1]

    teach(script, "bits.csv", query="1,0,1", metric="jaccard")


def test_a_row_that_is_moved_is_no_longer_compared_with_its_label():
    async def script(teacher):
        await teacher.press("end")
        assert "P4 is actually ● Fit" in teacher.sees
        await teacher.press("k")
        assert "P4" not in teacher.sees
        await teacher.press("0")
        assert "P4 is actually ● Fit" in teacher.sees

    teach(script, query="P4")


def test_regions_and_error_curves_follow_k():
    async def script(teacher):
        await teacher.press("end r c minus minus")
        slide = teacher.show.page.slide
        # At k = 1 the region round a row has that row's class: P4 is fit, and P3 is not.
        assert list(slide.picture.panels[0].regions([(151, 72), (165, 72)])) == [0, 1]
        assert "///" in teacher.sees
        held_out, training = slide.chart.panels[0].curves
        # Left out, P1 and P4 are each nearest to P3, so 2 of 6 are wrong.
        assert held_out.spots[0] == pytest.approx((1, 100 * 2 / 6))
        assert training.spots[0] == (1, 0)
        assert [mark.spot for mark in slide.chart.panels[0].marks] == [held_out.spots[0]]
        assert "training" in teacher.sees

    teach(script)


def test_the_curve_is_tune_s_when_the_query_is_one_of_the_rows(knn):
    tuned = [100 * score["error"] for score in knn("tune villages --format json").json["scores"]]

    async def script(teacher):
        await teacher.press("end c")
        held_out, _ = teacher.show.page.slide.chart.panels[0].curves
        assert [error for _, error in held_out.spots] == pytest.approx(tuned)
        assert "7 rows" in teacher.sees

    teach(script, "villages")


@pytest.mark.parametrize(("data", "query"), [("foods.csv", "5,5,5,5"), ("results.csv", "9,70")])
def test_the_first_screen_has_the_picture_and_the_last_has_the_tally_too(data, query):
    async def script(teacher):
        assert teacher.show.page.picture
        for key in "end", "c":
            await teacher.press(key)
            assert teacher.show.page.picture
            assert re.search("Prediction.*Votes", words_on(teacher.show.page))

    teach(script, data, query=query)


def test_without_a_terminal_it_offers_the_slides(knn):
    result = knn("present fitness")
    assert result.status == 2
    assert "slides.html" in result.words
