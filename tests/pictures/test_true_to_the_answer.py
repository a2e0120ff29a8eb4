"""A picture never contradicts the answer beside it, on invented tables of many kinds."""

import math
import random
import re
from dataclasses import replace
from pathlib import Path

import pytest

from knn_cli.api.present import present
from knn_cli.columns import column_of
from knn_cli.core.dataset import Dataset
from knn_cli.lesson.figure import Role
from knn_cli.lesson.plane import drawable
from knn_cli.present.views import views_of
from knn_cli.render import palette
from knn_cli.render.labels import Legend
from knn_cli.render.picture.painting import Painting
from knn_cli.render.picture.scene import Lettering, Stamp, Strands
from knn_cli.render.terminal.diagram import fill
from knn_cli.render.terminal.pen import Pen, plain

pytestmark = pytest.mark.usefixtures("usual_environment")
SEEDS = range(8)
# How a target follows from two features, each between 0 and 1.
RULES = {
    "corner": lambda a, b: "xyz"[(a > 0.5) + (a > 0.5 and b > 0.5)],
    "chessboard": lambda a, b: "xy"[(a > 0.5) == (b > 0.5)],
    "ring": lambda a, b: "xy"[math.dist((a, b), (0.5, 0.5)) < 0.35],
    "amount": lambda a, b: round(40 * a - 25 * b, 2),
}


def dataset_of(rows, targets):
    columns = zip(*rows, strict=True)
    features = tuple(column_of(f"f{at}", values) for at, values in enumerate(columns))
    return Dataset(features, column_of("target", targets), range(1, len(rows) + 1))


def invented(seed, features, rows=None, rule="corner"):
    """The projector's views of a table that has ties, and features of unlike sizes."""
    dice = random.Random(seed)
    rows = rows or dice.choice([8, 14, 20, 60, 150])
    sizes = [dice.choice([12, 30, 44, 170]) for _ in range(features)]
    lines = [",".join([*(f"f{at}" for at in range(features)), "Outcome"])]
    for _ in range(rows):
        shares = [dice.random() for _ in sizes]
        cells = [44 + round(share * size) for share, size in zip(shares, sizes, strict=True)]
        lines.append(",".join(map(str, [*cells, RULES[rule](shares[0], dice.random())])))
    Path("table.csv").write_text("\n".join(lines))
    query = [44.5 + dice.randrange(size) for size in sizes]
    options = {
        "features": lines[0].split(",")[:-1],
        "metric": dice.choice(["euclidean", "manhattan", "chebyshev"]),
        "scale": dice.choice(["none", "none", "minmax"]),
    }
    return views_of(present("table.csv", query, dice.choice([1, 3, 7]), **options).what_if)


def painted(figure, size=(300, 270)):
    painting = Painting(figure.panels[0], Legend(figure), size)
    return painting, [part for _, parts in painting.scene().layers() for part in parts]


def on_screen(figure, size=(46, 20)):
    return [plain(line) for line in fill(figure, Pen(), *size).lines]


def in_both(figure):
    """The words in the terminal, and those in a file."""
    painting, parts = painted(figure)
    written = [part.text for part in parts if isinstance(part, Lettering)]
    return " ".join(" ".join(on_screen(figure)).split()), " ".join([*written, painting.footnote])


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("count", [120, 1300])
def test_the_features_that_decide_the_target_are_drawn_in_any_order_of_rows(rule, count):
    dice = random.Random(f"{rule}{count}")
    rows = [[7, *(round(dice.random(), 2) for _ in range(5))] for _ in range(count)]
    a, b = sorted(dice.sample(range(2, 6), 2))
    for _ in range(2):
        dice.shuffle(rows)
        dataset = dataset_of(rows, [RULES[rule](row[a], row[b]) for row in rows])
        assert drawable(dataset, dataset.point(0))[:2] == (a, b)


def test_the_order_of_rows_does_not_choose_among_equally_useless_features():
    dice = random.Random(1)
    rows = [[dice.randrange(4) for _ in range(6)] for _ in range(1500)]
    found = set()
    for _ in range(3):
        dice.shuffle(rows)
        dataset = dataset_of([row[1:] for row in rows], ["abcd"[row[0]] for row in rows])
        found.add(drawable(dataset, None))
    assert len(found) == 1


def test_every_setosa_lies_in_its_own_shading(figure_of):
    figure = figure_of("iris", "6.0,2.9,4.9,1.6")
    panel = figure.panels[0]
    setosas = [mark.spot for mark in panel.marks if mark.class_index == 0]
    assert len(setosas) == 50 and set(panel.regions(setosas)) == {0}
    assert "sepal_length = 6.0 and sepal_width = 2.9 held fixed" in " ".join(figure.notes)


@pytest.mark.parametrize("seed", range(4))
def test_a_slice_says_what_is_held_fixed_even_with_no_room_for_notes(seed):
    views = invented(seed, 4, rule=["corner", "amount"][seed % 2])
    hidden = set(range(4)) - set(views.plane.axes)
    for words in in_both(replace(views.live(regions=True), notes=())):
        assert all(f"f{at} = {float(views.what_if.query[at])}" in words for at in hidden)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_query_has_no_height_until_it_stands_at_its_prediction(seed):
    views = invented(seed, 1, rule="amount")
    for figure in (views.data(), views.ranked(), views.ringed()):
        assert all("Outcome = ?" in words for words in in_both(figure))
        assert not [part for part in painted(figure)[1] if is_cross(part)]
        assert "┤" not in next(line for line in on_screen(figure) if "Q" in line)
    for figure in (views.ringed(answered=True), views.live(regions=False)):
        painting, parts = painted(figure)
        ((place,),) = [part.spots for part in parts if is_cross(part)]
        height = painting.window.spot_at(place, painting.size)[1]
        assert height == pytest.approx(float(views.sheet.working.decision.prediction))


def is_cross(part):
    return isinstance(part, Stamp) and len(part.corners) == 12 and part.spots


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("features", [1, 2, 3])
def test_a_ring_holds_only_neighbours(seed, features):
    """Each neighbour is given one shape and every other row another, to tell them apart."""
    figure = invented(seed, features).live(regions=False)
    panel = figure.panels[0]
    marks = [mark._replace(class_index=int(mark.role is Role.RINGED)) for mark in panel.marks]
    figure = replace(figure, panels=[replace(panel, marks=marks)], notes=())
    stamps = [part for part in painted(figure)[1] if isinstance(part, Stamp)]
    rings = next(stamp for stamp in stamps if stamp.hollow)
    others = [spot for stamp in stamps if stamp.colour == palette.colour(0) for spot in stamp.spots]
    assert all(math.dist(spot, ring) >= rings.radius for spot in others for ring in rings.spots)
    rows = [line for line in on_screen(figure) if "scaled" not in line]
    inside = [text for line in rows for text in re.findall(r"\(([^)]*)", line)]
    assert inside and all(re.fullmatch("[▲Q ]+", text) for text in inside)


def test_each_of_a_few_neighbours_is_seen_in_a_crowd():
    views = views_of(present("iris", "6.0,2.9,4.9,1.6", 5).what_if)
    ringed = re.findall(r"\((.)\)", " ".join(on_screen(views.live(regions=False))))
    assert sorted(ringed) == sorted("■■■▲▲")


def test_rings_that_stop_short_of_k_say_so(figure_of):
    assert "Only the nearest 200 of the 251" in " ".join(
        figure_of("penguins", "40.01,18.03,200,4000", 251).notes
    )


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("features", [1, 2, 3])
def test_the_row_being_worked_is_named(seed, features):
    views = invented(seed, features)
    rows = views.sheet.in_file_order
    for count in range(1, len(rows) + 1, 3):
        for words in in_both(views.measured(rows[:count], rows[count - 1])):
            assert re.search(rf"{rows[count - 1].row.name}\b", words)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("size", [(36, 40), (110, 16)])
def test_an_axis_stays_near_the_rows_in_a_room_of_any_shape(seed, size):
    views = invented(seed, 2, rows=14)
    for figure in (views.data(), views._plot.figure()):
        panel = replace(figure.panels[0], regions=None, voronoi=None)
        figure, (xs, ys) = (
            replace(figure, panels=[panel]),
            zip(*(m.spot for m in panel.marks), strict=True),
        )
        in_terminal = fill(figure, Pen(), *size).canvas.window
        for window in (in_terminal, painted(figure, (size[0] * 6, size[1] * 12))[0].window):
            assert window.width < 3 * (max(xs) - min(xs)) and window.height < 3 * (
                max(ys) - min(ys)
            )


@pytest.mark.parametrize("seed", range(3))
def test_the_curve_lies_over_hundreds_of_rows(seed):
    figure = invented(seed, 1, rows=400, rule="amount").live(regions=True)
    parts = painted(figure)[1]
    curve = next(p for p in parts if isinstance(p, Strands) and p.colour == palette.ACCENT)
    crowd = [at for at, p in enumerate(parts) if isinstance(p, Stamp) and len(p.spots) > 20]
    assert parts.index(curve) > max(crowd)
    drawing = fill(figure, Pen(ascii=True), 70, 24)
    columns = zip(*drawing.canvas.cells, strict=True)
    crossed = [any(text in "*(Q)" for text, _ in column) for column in columns]
    assert sum(crossed) >= len(crossed) - 2
