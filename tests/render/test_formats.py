"""Each format is read back, by code that knows nothing of the writers, and held to the terminal."""

import io
import re
from html.parser import HTMLParser
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from knn_cli.api.common import result
from knn_cli.lesson.blocks import Choice, Lesson, Number, Spoiler, Step, Table
from knn_cli.lesson.figure import Figure
from knn_cli.render import palette
from knn_cli.render.formats import Document, written
from knn_cli.render.terminal.screen import Terminal

TYPESET = ["html", "markdown", "latex"]
MIXED = "name,size,colour,y\nA,1,red,5\nB,?,blue,7\nC,4,red,-2\nD,9,green,3\n"
BITS = "name,a,b,c,label\nA,1,0,1,x\nB,0,1,1,y\nC,1,1,0,x\n"
LABELS = [
    *["R&D $5 ^~", "\\input{x}", "Größe_#1 (%)", "<script>", "a|b", "$x$", "[/x]", "1:100:2"],
    *["*star*_", "`tick", "&amp;", "a--b", "फिट", "ΔT"],
]
ODD = "name,R&D $5 ^~,\\input{x},Größe_#1 (%),label\n" + "".join(
    f"{label},{n},{n * n % 7},{n % 3},{label}\n" for n, label in enumerate(LABELS)
)
ODD_LINE = f"explain --id name --target label --query 4,3,1 --k {len(LABELS)}"
LESSONS = {
    "explain fitness": "",
    "explain fitness --scale zscore --weights distance --k 1,4": "",
    "explain iris --scale minmax --metric manhattan --rows 3 --k 2": "",
    "explain sprint --metric cosine --weights similarity": "",
    "explain sprint --metric minkowski --p 1.5 --weights gaussian --feature-weights Height=2": "",
    "explain iris --metric correlation --rows 2 --k 1": "",
    "explain income --metric chebyshev --weights distance-squared": "",
    "explain --metric gower --query 3,red --target y --task regression": MIXED,
    "explain --metric hamming --query 1,1,1": BITS,
    "explain --metric jaccard --query 1,1,1": BITS,
    ODD_LINE: ODD,
    "distance 1,-2.5,3 4,6,0.001": "",
    "compare fitness": "",
    "tune flowers": "",
    "tune sprint": "",
    "plot fitness": "",
    "check fitness --distances 25,100,169,225,289,400 --neighbours P1,P2,P4 --answer Fit": "",
    "practice --seed 3": "",
}
TEX_SIGNS = {
    **{"approx": "≈", "times": "×", "cdot": "·", "cdots": "...", "to": "→", "surd": "√"},
    **{"sqrt": "√", "Delta": "Δ", "Sigma": "Σ", "vert": "|", "underline": "_"},
    **{"textbackslash": "\\", "textasciicircum": "^", "textasciitilde": "~", "textbar": "|"},
    **{"textasciigrave": "`", "textless": "<", "textgreater": ">", "textquotesingle": "'"},
    "textsuperscript": "^",
}
# What each macro shows of its arguments.
TEX_ARGUMENTS = {
    **dict.fromkeys(["phantom", "hspace", "begin", "end"], (1, "")),
    **{"dfrac": (2, "{0}/{1}"), "knnclass": (3, "{2}"), "knnbar": (2, "")},
    **{"textcolor": (1, ""), "knnscript": (2, "{0}"), "symbol": (1, '"')},
}


def from_tex(source):
    source = re.sub(r"(?<=\\textcolor)\[\w+\]|(?<!\\)%|(?<=\\subsection)\*", "", source)
    source = re.sub(r"\\begin\{tabular\}.*", "", source)
    tokens = iter(re.findall(r"\\[A-Za-z]+|\\.|.", source))

    def read(token):
        name = token[1:]
        if token == "{":
            return "".join(map(read, iter(tokens.__next__, "}")))
        if name in TEX_ARGUMENTS:
            count, shown = TEX_ARGUMENTS[name]
            return shown.format(*(read(next(tokens)) for _ in range(count)))
        if name:
            return name if name in "#$%&_{}" else TEX_SIGNS.get(name, "")
        return " " if token in "$&~" else token

    return "".join(map(read, tokens))


class Shown(HTMLParser):
    """The text of a page, with its MathML on one line. `skipped` is the width not being read."""

    def __init__(self, markup, skipped="narrow"):
        super().__init__()
        self.skipped, self.tags, self.open = skipped, set(), [("", [])]
        self.feed(markup.partition("</h1>")[2])
        self.text = "".join(self.open[0][1])

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.open.append(("skip" if ("class", self.skipped) in attributes else tag, []))

    def handle_data(self, data):
        self.open[-1][1].append(data)

    def handle_endtag(self, tag):
        if tag not in ("body", "html"):
            kind, parts = self.open.pop()
            text = {"mfrac": "/", "msup": "^"}.get(kind, "").join(parts)
            self.handle_data({"msqrt": f"√{text}", "skip": "", "td": f"{text} "}.get(kind, text))


def from_markdown(source):
    maths = []

    def set_aside(found):
        if found["code"]:
            return found[0]
        maths.append(from_tex(found["maths"]))
        return "\ue000"

    source = re.sub(r"^(## \d+)\.", r"\1", source, flags=re.MULTILINE)
    code_or_maths = r"\\.|(?P<code>`+).+?(?P=code)|(?P<ends>\$\$?)(?P<maths>[^$]+)(?P=ends)"
    source = re.sub(
        code_or_maths, lambda found: set_aside(found) if found.lastgroup else found[0], source
    )
    text = Shown(MarkdownIt().enable("table").render(source)).text
    return re.sub("\ue000", lambda _: maths.pop(0), text)


def read_back(lesson, format):
    text = written(lesson, format).text
    if format == "latex":
        return from_tex(re.search(r"\\section\*.*?\n(.*)\\par\\endgroup", text, re.DOTALL)[1])
    return Shown(text).text if format == "html" else from_markdown(text)


def in_terminal(lesson):
    screen = io.StringIO()
    terminal = Terminal.on(screen, 1000)
    terminal.print(line for lines in terminal.steps(lesson) for line in lines)
    return screen.getvalue()


def bare(text):
    """Without spaces, rules and marks, and without brackets, which a stacked fraction saves."""
    text = text.replace("²", "^2").replace("−", "-").replace("…", "...")
    text = re.sub("_{3,}", "", text)
    return re.sub(r"[\s()│─┼█•●▲■]", "", text)


def every_layout(blocks):
    """Formats choose layouts and split tables by their own widths, so here none has to."""
    for block in blocks:
        if isinstance(block, Choice):
            for layout in block.layouts:
                yield from every_layout(layout())
        elif isinstance(block, Spoiler):
            yield from every_layout(block.blocks)
        elif isinstance(block, Table):
            for at in range(0, len(block.headers), 2):
                rows = [row[at : at + 2] for row in block.rows[:20]]
                yield Table(block.headers[at : at + 2], rows)
        elif not isinstance(block, Figure):
            yield block


@pytest.fixture
def lesson_of(knn, monkeypatch):
    caught = []
    monkeypatch.setattr(
        result, "written", lambda lesson, *_, **__: caught.append(lesson) or Document()
    )
    monkeypatch.setattr(palette, "SHAPES", palette.SHAPES[:3])  # A later one is the sign ×.

    def run(line, stdin):
        ran = knn(f"{line} --format html", stdin)
        assert caught, ran.err
        steps = [Step("any", s.title, list(every_layout(s.blocks))) for s in caught[0].steps]
        return Lesson("Title", steps, caught[0].numbered)

    return run


@pytest.mark.parametrize("line", LESSONS)
def test_every_format_has_the_terminals_words_numbers_and_formulas(lesson_of, line):
    lesson = lesson_of(line, LESSONS[line])
    shown = {format: read_back(lesson, format) for format in TYPESET}
    shown["phone"] = Shown(written(lesson, "html").text, skipped="wide").text
    expected = bare(in_terminal(lesson))
    assert re.search(r"\w", expected)
    for format, text in shown.items():
        assert split_up(bare(text)) == split_up(expected), format


def split_up(text):
    """In short pieces, so that a failure shows the place."""
    return re.findall(".{1,40}", text)


@pytest.mark.parametrize("format", ["text", *TYPESET])
def test_the_lessons_hand_calculation_is_in_each_format(knn, format):
    source = knn(f"explain fitness --no-plot --format {format}").out
    read = {"html": lambda text: Shown(text).text, "markdown": from_markdown, "text": str}
    shown = bare(read.get(format, lambda text: from_tex(text.partition("\\section")[2]))(source))
    assert "√163-160^2+64-60^2=√3^2+4^2=√9+16=√25=5" in shown


@pytest.mark.parametrize("format", TYPESET)
@pytest.mark.parametrize("rows", [3, 40])
def test_a_wide_table_comes_in_parts_that_each_name_their_rows(format, rows):
    cells = [[f"R{r}", *(Number(f"{r}.{c:05}") for c in range(30))] for r in range(rows)]
    table = Table(["Row", *(f"F{c}" for c in range(30))], cells)
    shown = read_back(Lesson("Title", [Step("any", "", [table])]), format)
    numbers = [cell.text for row in cells for cell in row[1:]]
    assert sorted(re.findall(r"\d+\.\d{5}", shown)) == sorted(numbers)
    assert shown.count("Row") >= shown.count("R0") > 2


def test_labels_come_out_as_typed_in_the_terminal(knn):
    shown = knn(ODD_LINE, ODD, columns=200).out
    assert [label for label in LABELS if f" {label} " not in shown] == []


def test_html_is_one_page_that_runs_and_fetches_nothing(knn):
    markup = knn(f"{ODD_LINE} --axes 2,3 --format html", ODD).out
    tags = Shown(markup).tags
    assert {"svg", "math", "msqrt"} <= tags
    assert not tags & {"script", "link", "img"}
    assert not re.search(r"(href|src)=\"(?!#|data:)", markup)


@pytest.mark.parametrize("format", ["text", "json", *TYPESET])
def test_control_characters_are_made_visible(knn, format):
    table = "name,x\x1by,label\nA\x01,1,a\x1b[2Jb\nB,2,c\u202ed\n"
    shown = knn(f"explain --query 1 --format {format}", table).out
    assert "2Jb" in shown
    assert not set(shown) & {"\x01", "\x1b", "\u202e"}


@pytest.mark.parametrize("format", ["text", *TYPESET])
def test_ascii_has_no_other_character(knn, format):
    line = f"explain fitness --scale zscore --weights gaussian --ascii --format {format}"
    shown = knn(line).out
    assert "7.426" in shown
    assert shown.isascii()


@pytest.mark.parametrize(("ending", "start"), [("md", b"\x89PNG"), ("tex", b"%PDF")])
def test_pictures_go_in_a_folder_and_replace_nothing(knn, ending, start):
    name = f"my #1 (100%) é.v2.{ending}"
    assert knn(f"explain fitness -o '{name}'").status == 0
    (picture,) = Path("my-1-100-v2-pictures").iterdir()
    assert picture.read_bytes().startswith(start)
    assert picture.as_posix() in Path(name).read_text(encoding="utf-8")
    picture.write_bytes(b"touched up by hand")
    knn(f"explain fitness -o '{name}'")
    assert [path.read_bytes() for path in picture.parent.iterdir()] == [b"touched up by hand"]


@pytest.mark.parametrize("format", ["markdown", "latex"])
def test_without_a_file_the_picture_is_drawn_in_text(knn, format):
    assert "(o)" in knn(f"explain fitness --format {format}").out
    assert list(Path().iterdir()) == []


def test_json_has_no_infinity(knn):
    result = knn("explain --query 0,0 --p 10 --format json", "x,y,label\n1e99,1,a\n").json
    assert result["ranking"][0]["terms"] == [10**990, 1]
    assert result["ranking"][0]["distance"] == pytest.approx(1e99)
