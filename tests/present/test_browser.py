"""Both kinds of slides in Chromium. What the live ones show is compared with `explain`."""

import re
import shutil
from pathlib import Path

import pytest

from knn_cli.api.explain import explain
from knn_cli.api.present import present
from knn_cli.present import deck
from knn_cli.reading.source import bundled_tables

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = [
    pytest.mark.usefixtures("homework"),
    pytest.mark.skipif(not CHROMIUM, reason="needs Chromium"),
]
QUIET = "background-networking", "component-update", "sync", "quic"
FITNESS = [
    [163, 64, "Fit"],
    [154, 52, "Fit"],
    [165, 72, "Unfit"],
    [151, 72, "Fit"],
    [168, 75, "Unfit"],
    [172, 76, "Unfit"],
]
# Playwright's own waiting looks again only after a pause, which would be most of a test's time.
ONCE_ANSWERED = """async (selector) => {
  while (root.hasAttribute("aria-busy")) await new Promise((wake) => setTimeout(wake, 2));
  return document.querySelector(selector).innerText;
}"""
# Goes through a written deck, and then turns on the regions and the curves.
EVERY_SLIDE = """() => [...slides.map(() => "→"), "r", "c"].map((key, at) => {
  keep = () => {}; // Noting each place in the address takes longer than showing it.
  if (at) act(key);
  const text = current.querySelector(".text");
  const type = [text, ...all("td, th, p", text)].map((part) => getComputedStyle(part).fontSize);
  return {
    words: current.innerText,
    pictures: all("svg", current).length,
    spills: text.scrollHeight > text.clientHeight || text.scrollWidth > text.clientWidth,
    type: Math.min(...type.map(parseFloat)),
  };
})"""


@pytest.fixture(scope="module")
def tab():
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        flags = [f"--disable-{feature}" for feature in QUIET]
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=flags)
        page = browser.new_page(viewport={"width": 1920, "height": 1080})
        page.set_default_timeout(15_000)
        yield page
        browser.close()


@pytest.fixture
def page(tab):
    errors = []
    tab.on("pageerror", note := lambda error: errors.append(error))
    yield tab
    tab.remove_listener("pageerror", note)
    assert not errors


class Teacher:
    def __init__(self, page, server):
        self.page, self.server = page, server
        page.goto(server.address)
        self.press("End")

    def sees(self, selector="#slide"):
        return " ".join(self.page.evaluate(ONCE_ANSWERED, selector).split())

    def press(self, keys):
        for key in keys.split():
            self.page.keyboard.press(key)
        return self.sees()

    def point(self, *spot):
        """At a place on unscaled axes, found as a person would: from the numbers along them."""
        self.sees()
        ticks = self.page.evaluate(
            """() => all(".picture text").map((text) => {
              const box = text.getBoundingClientRect();
              const at = [box.x + box.width / 2, box.y + box.height / 2];
              return [text.getAttribute("text-anchor"), text.textContent, at];
            })""",
        )
        numbers = [tick for tick in ticks if re.fullmatch(r"[\d.]+", tick[1])]
        foot = max(at[1] for anchor, _, at in numbers if anchor == "middle")
        across = [(float(text), at[0]) for _, text, at in numbers if abs(at[1] - foot) < 1]
        up = [(float(text), at[1]) for anchor, text, at in numbers if anchor == "end"]
        place = [
            start + (value - low) / (high - low) * (end - start)
            for value, ((low, start), *_, (high, end)) in zip(spot, (across, up), strict=True)
        ]
        self.page.mouse.move(*place)

    def drag(self, start, end=None):
        self.point(*start)
        self.page.mouse.down()
        if end:
            self.point(*end)
        self.page.mouse.up()

    def values(self, name, selector):
        found = re.search(rf"{name} = \((.*?)\)", self.sees(selector))
        return [float(value) for value in found[1].split(", ")]

    def finds_the_numbers_of(self, data, query, k=3, **options):
        result = explain(data, query, k, **options)
        self.page.mouse.move(0, 0)  # A row that is pointed at shows its working instead.
        assert re.search(rf"^Prediction.*\b{result.prediction},", self.sees(".answer"))
        tally, neighbours = (
            [row.split("\t") for row in table.splitlines()[1:] if "\t" in row]
            for table in self.page.evaluate(
                """() => all(".text table").map((table) => [...table.rows].map((row) =>
                  [...row.cells].map((cell) => cell.textContent).join("\\t")).join("\\n"))""",
            )
        )
        votes = {row[0][2:]: float(row[-1].strip("≈ ")) for row in tally}
        assert votes == pytest.approx(result.votes, abs=1e-3)
        distances = [float(row[1].strip("≈ ")) for row in neighbours]
        nearest = result.ranking[: len(result.neighbours)]
        assert distances == pytest.approx([row["distance"] for row in nearest], abs=1e-3)


@pytest.fixture
def teach(page, serve):
    yield lambda data, **options: Teacher(page, serve(data, **options))
    page.goto("about:blank")


def test_q_is_clicked_dragged_and_typed(teach):
    teacher = teach("fitness")
    teacher.finds_the_numbers_of("fitness", [160, 60])
    for start, end in ((155, 70), None), ((160, 60), (170, 70)):
        teacher.drag(start, end)
        query = teacher.values("Q", "h2")
        assert query == pytest.approx(end or start, abs=0.3)
        teacher.finds_the_numbers_of("fitness", query)
    teacher.press("e 2 0 0 , 9 0 Enter")
    teacher.finds_the_numbers_of("fitness", [200, 90])
    assert "Q = (200, 90)" in teacher.press("e x Enter")
    assert "Give one value for each" in teacher.sees("#message")


def test_each_control_changes_the_question_and_zero_undoes_them_all(teach, page):
    teacher, query, options = teach("flowers"), [5.0, 3.1, 1.5, 0.2], {}
    first = teacher.sees()
    slider = page.locator("[name=k]")
    assert (slider.get_attribute("min"), slider.get_attribute("max")) == ("1", "6")
    box = slider.bounding_box()
    slider.click(position={"x": 0.2 * box["width"], "y": box["height"] / 2})
    teacher.finds_the_numbers_of("flowers", query, 2)
    for name, value in ("scale", "zscore"), ("metric", "manhattan"), ("weights", "distance"):
        page.select_option(f"[name={name}]", value)
        options[name] = value
        teacher.finds_the_numbers_of("flowers", query, 2, **options)
    teacher.press("w +")
    teacher.finds_the_numbers_of("flowers", query, 3, **options | {"weights": "distance-squared"})
    assert page.input_value("[name=weights]") == "distance-squared"
    page.select_option("[name=across]", label="Sepal Length")
    teacher.sees()
    page.select_option("[name=up]", label="Sepal Width")
    page.click("[data-key=r]")
    assert "held fixed" in teacher.sees()
    described = page.get_attribute(".picture svg", "aria-label")
    assert "Sepal Width (scaled) against Sepal Length (scaled)" in described
    assert "Votes" in teacher.press("c")
    assert teacher.press("0") == first


def test_rows_are_added_moved_and_removed_and_the_lesson_follows(teach, page):
    teacher = teach("fitness")
    first = teacher.sees()
    teacher.point(165, 72)
    assert re.search(r"P3 = \(165, 72\).*Unfit.*= 13$", teacher.sees(".text"))

    page.select_option("[name=class]", label="Unfit")
    teacher.drag((159, 62))
    teacher.point(159, 62)
    added = [*teacher.values("P7", ".text"), "Unfit"]
    assert added[:2] == pytest.approx([159, 62], abs=0.3)
    teacher.finds_the_numbers_of([*FITNESS, added], [160, 60])

    teacher.press("v")
    teacher.drag((168, 75), (162, 57))
    teacher.point(162, 57)
    moved = [*teacher.values("P5", ".text"), "Unfit"]
    teacher.finds_the_numbers_of([*FITNESS[:4], moved, FITNESS[5], added], [160, 60])

    teacher.press("x")
    teacher.drag((163, 64))
    teacher.finds_the_numbers_of([*FITNESS[1:4], moved, FITNESS[5], added], [160, 60])
    lesson = [teacher.press("ArrowLeft") for _ in range(7)]
    assert "Unfit, with 2 of 3 votes" in lesson[0]
    assert any(re.search(r"\( ?P7 ?, ?Q ?\)", words) for words in lesson)
    assert not any("P1" in words for words in lesson)
    assert teacher.press("End 0") == first


def test_stale_moves_are_dropped_and_a_server_that_has_gone_is_reported(teach, page):
    teacher = teach("fitness")
    teacher.point(155, 55)
    teacher.sees()
    events, reply = [], teacher.server.live.reply
    teacher.server.live.reply = lambda event: events.append(event[0]) or reply(event)
    with teacher.server.turn:  # The server is busy until all the moves have been made.
        page.mouse.down()
        page.mouse.move(1600, 300, steps=10)
        page.mouse.up()
    teacher.sees()
    assert events.count("drag") == 1

    teacher.press("t")
    page.reload()
    assert "What if?" in teacher.sees()
    assert page.evaluate("root.className") == "dark"
    assert not page.is_visible("#gone")
    page.route("**/*", lambda route: route.abort("connectionrefused"), times=1)
    teacher.press("+")
    assert "knn has stopped" in teacher.sees("#gone")
    assert page.is_visible("#gone")


def test_keys_and_taps_drive_the_written_deck_and_it_prints_a_slide_a_page(knn, page, monkeypatch):
    def after(keys):
        for key in keys.split():
            page.keyboard.press(key)
        return " ".join(page.evaluate("document.body.innerText").split())

    monkeypatch.setattr(deck, "KS", (4, 5))
    assert knn("present fitness -o slides.html").status == 0
    page.goto(Path("slides.html").absolute().as_uri())
    assert re.search("What do you think.*Slide 1/13", after("PageUp"))
    assert "Prediction" not in after("End PageUp PageUp")
    assert re.search("Fit, with 2 of 3 votes.*Slide 13/13", after("Space Space"))
    changed = after("+ + r c t")
    assert re.search("Fit, with 3 of 5 votes.*training", changed)
    page.reload()
    assert (after(""), page.evaluate("root.className")) == (changed, "dark")
    assert "k = 5 nearest" in after("Home")
    for across in 1800, 1800, 100:
        page.mouse.click(across, 500)
    assert "Slide 2/13" in after("f")
    page.wait_for_function("() => document.fullscreenElement")
    after("f")
    assert len(re.findall(rb"/Type /Page\b", page.pdf(prefer_css_page_size=True))) == 13


@pytest.mark.parametrize(
    ("data", "query"), [("results.csv", "9,70"), ("form.csv", "8,20,4"), ("haystack", "P3")]
)
def test_the_live_playground_and_a_row_s_working_fit(teach, page, data, query):
    teacher = teach(data, query=query, scale="zscore")
    assert "Votes" in teacher.press("c")
    canvas = teacher.server.live.canvas
    page.evaluate("(at) => send('point', at)", canvas.position(canvas.panel.marks[0].spot))
    assert re.search(r"Prediction.*Votes.*[=≈] [\d.]+$", teacher.sees(".text"))
    assert page.evaluate("""() => all(".text, #controls div").every((part) =>
      part.scrollHeight <= part.clientHeight && part.scrollWidth <= part.clientWidth)""")


AWKWARD = [
    ("penguins", {"k": 11}),
    ("flowers", {"scale": "zscore", "metric": "cosine"}),
    ("icecream", {"k": 11, "weights": "distance"}),
    ("sepals.csv", {"query": "5,3,4,1", "scale": "zscore"}),
    ("results.csv", {"query": "9,70", "k": 7, "weights": "distance"}),
    ("form.csv", {"query": "8,20,4"}),
    ("words.csv", {"query": "rain,low"}),
    ("line.csv", {"query": "3"}),
]
BUNDLED = [(name, {}) for name in bundled_tables()]


@pytest.mark.parametrize(("data", "options"), BUNDLED + AWKWARD)
def test_every_slide_fits_in_type_of_28_pixels_or_more(page, monkeypatch, data, options):
    monkeypatch.setattr(deck, "KS", ())
    Path("slides.html").write_text(deck.deck(present(data, **options)[1]), encoding="utf-8")
    page.goto(Path("slides.html").absolute().as_uri())
    seen = page.evaluate(EVERY_SLIDE)
    assert [slide["words"] for slide in seen if slide["spills"] or slide["type"] < 28] == []
    for slide in seen[-3:]:
        assert slide["pictures"]
        assert re.search(r"(?s)Prediction.*(Votes|mean)", slide["words"])
