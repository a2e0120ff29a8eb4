"""What reaches the screen and the files."""

import io
import logging
import math
import random
import re
import subprocess
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from xml.etree import ElementTree

import pytest
from PIL import Image

from knn_cli.lesson.figure import Curve, Figure, Mark, Panel, Role, Stroke, Window
from knn_cli.render import palette
from knn_cli.render.borders import Survey
from knn_cli.render.labels import Labeller, Patch, Surface
from knn_cli.render.picture.saving import panels_as_svg, picture
from knn_cli.render.terminal.diagram import draw, fill
from knn_cli.render.terminal.pen import Pen, plain, width_of

SQUARE = Window(0, 10, 0, 10)
SPOTS = [[(1, 1), (2, 8), (5, 5)], [(8, 2), (9, 9)]]
POINTS = Figure(
    [Panel("x", "y", SQUARE, [Mark(spot, "", at) for at in (0, 1) for spot in SPOTS[at]])]
)


def text_of(lines):
    return [plain(line) for line in lines]


def like_the_spots(found):
    """Places on a page, which runs downward, as they'd be in a window with (1, 1) and (9, 9)."""
    xs, ys = zip(*(spot for spots in found for spot in spots), strict=True)
    across, up = 8 / (max(xs) - min(xs)), 8 / (max(ys) - min(ys))
    return [
        sorted((round(1 + (x - min(xs)) * across), round(9 - (y - min(ys)) * up)) for x, y in spots)
        for spots in found
    ]


def crowd(seed, count):
    dice = random.Random(seed)
    spots = [(round(dice.gauss(5, 1), 1), round(dice.gauss(5, 1), 1)) for _ in range(count)]
    marks = [Mark(spot, f"N{at:02}", at % 2, Role.RINGED, "0.5") for at, spot in enumerate(spots)]
    return Figure([Panel("x", "y", SQUARE, [*marks, Mark((5, 5), "Q", role=Role.QUERY)])])


@pytest.mark.parametrize(("ascii", "symbols"), [(False, "●▲"), (True, "o^")])
def test_the_terminal_holds_each_point_where_a_click_finds_it(ascii, symbols):
    drawing = fill(POINTS, Pen(ascii), 80, 24)
    for symbol, spots in zip(symbols, SPOTS, strict=True):
        clicked = [
            drawing.spot_at(column, row)
            for row, line in enumerate(text_of(drawing.lines))
            for column, character in enumerate(line)
            if character == symbol
        ]
        assert sorted((round(x), round(y)) for x, y in clicked) == spots


def test_an_svg_holds_each_point():
    for svg in (picture(POINTS, "", "svg"), *panels_as_svg(POINTS)):
        paths = {node.get("fill"): node.get("d") for node in ElementTree.fromstring(svg).iter()}
        starts = (re.findall(r"M([\d.]+),([\d.]+)", paths[palette.colour(at)]) for at in (0, 1))
        assert (
            like_the_spots([[(float(x), float(y)) for x, y in start] for start in starts]) == SPOTS
        )


def test_a_png_holds_each_point():
    image = Image.open(io.BytesIO(picture(POINTS, "", "png"))).convert("RGB")
    pixels, found = image.tobytes(), []
    for at in (0, 1):
        colour = re.escape(bytes.fromhex(palette.colour(at)[1:]) * 4)
        blots = []
        for run in re.finditer(colour, pixels):
            spot = divmod(run.start() // 3, image.width)[::-1]
            if all(math.dist(spot, blot) > 40 for blot in blots):
                blots.append(spot)
        found.append(blots)
    assert like_the_spots(found) == SPOTS


def test_regions_differ_after_a_photocopier():
    """Pure black and white, as a harsh copier makes it, still shows two textures and a border."""
    halves = Panel("x", "y", SQUARE, [], regions=lambda spots: [x > 5 for x, _ in spots])
    png = picture(Figure([replace(halves, equal=False)], ["a", "b"]), "", "png")
    image = Image.open(io.BytesIO(png)).convert("L").point(lambda grey: 255 * (grey > 200))

    def inked(left, right):
        box = (left * image.width, image.height * 0.2, right * image.width, image.height * 0.6)
        patch = image.crop([round(edge) for edge in box])
        return patch.histogram()[0] / (patch.width * patch.height)

    assert 0.01 < inked(0.2, 0.45) < inked(0.6, 0.9) / 1.5 < 0.2
    assert max(inked(at / 400, (at + 1) / 400) for at in range(180, 240)) == 1


def test_borders_follow_the_true_line_more_finely_than_the_grid():
    survey = Survey(
        lambda spots: [math.dist(spot, (5, 5)) < 3 for spot in spots], SQUARE, (20, 20), 9
    )
    (border,) = survey.borders
    assert border[0] == border[-1] and len(border) > 12
    assert all(math.dist(corner, (10, 10)) == pytest.approx(6, abs=0.1) for corner in border)


@pytest.mark.parametrize("seed", range(5))
def test_the_outlines_of_any_zones_share_out_the_whole_picture(seed):
    dice = random.Random(seed)
    outlines = Survey(
        lambda spots: [dice.randrange(3) for _ in spots], SQUARE, (9, 7), 3
    ).outlines()
    loops = [loop for loops in outlines.values() for loop in loops]
    sides = [side for loop in loops for side in pairwise(loop)]
    assert all(loop[0] == loop[-1] for loop in loops)
    assert sum(a[0] * b[1] - b[0] * a[1] for a, b in sides) / 2 == pytest.approx(63, abs=1.5)


@pytest.mark.parametrize("seed", range(6))
def test_however_crowded_no_neighbour_loses_its_name(seed):
    figure = crowd(seed, 20)
    screens = (" ".join(text_of(draw(figure, Pen(), width, 20))) for width in (30, 80))
    for shown in (*screens, picture(figure, "", "svg").decode()):
        assert all(f"N{at:02}" in shown for at in range(20))


@pytest.mark.parametrize("seed", range(6))
def test_neighbours_that_touch_keep_a_ring_each(seed):
    figure = crowd(seed, 8)
    different = {(mark.spot, mark.class_index) for mark in figure.panels[0].marks[:-1]}
    shown = "\n".join(text_of(draw(figure, Pen(), 80, 24)))
    assert len(re.findall(r"\([●▲Q]\)", shown)) == len(different)


def test_labels_cover_neither_each_other_nor_a_named_mark():
    panel, size = crowd(1, 12).panels[0], (60, 25)
    marks = [(mark, Patch.about(SQUARE.position(mark.spot, size), 2, 1)) for mark in panel.marks]
    labels = [
        label.patch for label in Labeller(panel, marks, Surface(SQUARE, size, len), None).labels
    ]
    others = [*labels, *(patch for _, patch in marks)]
    assert len(labels) > 9
    assert not any(a.overlaps(b) for a in labels for b in others if a is not b)


def test_several_plots_still_name_their_neighbours(knn):
    shown = knn("plot iris --query 6.0,2.9,4.9,1.6 --k 5,9").words
    assert "Neighbours, nearest first: P128, P139, P84, P64, P127 and P150 (P127 and P150" in shown


@pytest.mark.parametrize(("columns", "abreast"), [(80, 1), (110, 2), (160, 3)])
def test_narrow_panels_are_stacked(knn, columns, abreast):
    lines = knn("plot fitness --k 1,3,5", columns=columns).out.splitlines()
    assert next(line for line in lines if "k = 1" in line).count("k = ") == abreast
    assert max(map(len, lines)) <= columns


@pytest.mark.parametrize("size", [(80, 24), (40, 12), (130, 40), (24, 6)])
def test_a_panel_keeps_to_the_size_it_is_given(figure_of, size):
    drawing = fill(figure_of("fitness"), Pen(), *size)
    assert max(map(width_of, drawing.lines)) <= size[0] and len(drawing.lines) == size[1]


def test_curves_are_named_and_told_apart_without_colour():
    high = Curve("held out", [(1, 8), (9, 8)], Stroke.SOLID)
    low = Curve("training", [(1, 2), (9, 2)], Stroke.DASHED)
    figure = Figure([Panel("k", "error", SQUARE, [], equal=False, curves=[high, low])])
    *rows, legend = text_of(draw(figure, Pen(ascii=True), 60, 16))
    assert legend.split() == ["*****", "held", "out", "----", "training"]
    assert "*****" in next(row for row in rows if row.lstrip().startswith("8"))
    assert "---" in next(row for row in rows if row.lstrip().startswith("2"))
    nodes = list(ElementTree.fromstring(panels_as_svg(figure)[0]).iter())
    assert {"held out", "training"} <= {node.text for node in nodes}
    assert sum("stroke-dasharray" in node.attrib for node in nodes) == 2


def test_green_is_green_in_the_terminal_and_in_a_file(figure_of):
    figure = figure_of("x,y,Class\n0,0,Red\n3,3,Green\n", k=1, bare=True)
    colours = {
        part.text[0]: part.style.color.name
        for line in draw(figure, Pen(), 80, 24)
        for part in line
        if part.text.startswith(("●", "▲"))
    }
    assert colours == {"●": palette.COLOURS["green"], "▲": palette.COLOURS["red"]}
    fills = set(re.findall(r'fill="(#\w+)"', panels_as_svg(figure)[0]))
    assert fills == set(colours.values())


@pytest.mark.parametrize(
    ("name", "start"), [("a.png", b"\x89PNG"), ("a.pdf", b"%PDF"), ("a.svg", b"<?xml")]
)
def test_each_kind_of_picture_is_written_the_same_each_time(knn, name, start):
    assert knn(f"plot icecream -o {name}").status == knn(f"plot icecream -o b{name}").status == 0
    assert Path(name).read_bytes().startswith(start)
    assert Path(name).read_bytes() == Path(f"b{name}").read_bytes()


def test_a_users_text_stays_text(knn):
    labels = ["<b>&amp;", "$x^$", "_under"]
    table = "n,<x>,y,label\n" + "".join(
        f"{label}!,{at},{at},{label}\n" for at, label in enumerate(labels)
    )
    assert knn("plot --id n --k 1 -o a.pdf", table).status == 0
    knn("plot --id n --k 1 -o a.svg", table)
    texts = {node.text for node in ElementTree.parse("a.svg").iter()}
    assert {*labels, "<x>", "$x^$!"} <= texts


def test_matplotlib_is_left_as_it_was_found():
    import matplotlib

    log = logging.getLogger("matplotlib.font_manager")
    with matplotlib.rc_context({"font.size": 31, "savefig.facecolor": "black"}):
        before = dict.copy(matplotlib.rcParams), log.level
        image = Image.open(io.BytesIO(picture(POINTS, "", "png")))
        assert (dict.copy(matplotlib.rcParams), log.level) == before
    assert image.getpixel((0, 0))[:3] == (255, 255, 255)


def test_an_svg_needs_no_matplotlib(program):
    line = [program[0], "-X", "importtime", *program[1:], "plot", "icecream", "--format", "svg"]
    done = subprocess.run(line, capture_output=True, text=True, check=True)
    assert "<svg" in done.stdout and "matplotlib" not in done.stderr


def test_a_narrow_axis_has_two_ticks():
    panel = Panel("x", "y", Window(340_000, 960_000, 0, 10), [], equal=False)
    assert len(text_of(fill(Figure([panel]), Pen(), 34, 14).lines)[-2].split()) >= 2


def test_a_query_that_is_hemmed_in_is_named_but_never_called_ringed():
    ring = [(5 + math.cos(turn) / 3, 5 + math.sin(turn) / 3) for turn in range(12)]
    marks = [Mark(spot, f"N{at}", 0, Role.RINGED) for at, spot in enumerate(ring)]
    panel = Panel("x", "y", SQUARE, [*marks, Mark((5, 5), "Q", role=Role.QUERY)])
    texts = [
        node.text or "" for node in ElementTree.fromstring(panels_as_svg(Figure([panel]))[0]).iter()
    ]
    assert [text for text in texts if "Q" in text] == ["Q"]
