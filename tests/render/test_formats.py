import html
import re
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

LABELS = ["<script>", "a|b", "$x$", "फिट", "[/x]", "1:100:2", "*star*_", "`tick", "&amp;", "a\\b"]
TABLE = "name,height [cm],y,label\n" + "".join(
    f"{label},{n},{n * n % 7},{label}\n" for n, label in enumerate(LABELS)
)
EXPLAIN = "explain --id name --target label --query 4,3 --k 10"


class Page(HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(markup)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


def test_labels_come_out_as_typed_in_the_terminal(knn):
    shown = knn(EXPLAIN, TABLE).out
    assert [label for label in [*LABELS, "height [cm]"] if f" {label} " not in shown] == []


def test_labels_come_out_as_typed_in_markdown(knn):
    rendered = MarkdownIt().enable("table").render(knn(f"{EXPLAIN} --format markdown", TABLE).out)
    cells = {
        html.unescape(re.sub("<.*?>", "", one)) for one in re.findall("<td.*?>(.*?)</td>", rendered)
    }
    assert set(LABELS) <= cells
    assert "script" not in Page(rendered).tags
    assert "<code>$x$</code>" in rendered


def test_html_is_one_page_that_runs_and_fetches_nothing(knn):
    markup = knn(f"{EXPLAIN} --format html", TABLE).out
    page = Page(markup)
    assert [label for label in LABELS if label not in page.text] == []
    assert "svg" in page.tags
    assert not page.tags & {"script", "link", "img"}
    assert not re.search(r"(href|src)=\"(?!#|data:)", markup)


@pytest.mark.parametrize("format", ["text", "markdown", "json"])
def test_control_characters_are_made_visible(knn, format):
    shown = knn(f"explain --query 1 --format {format}", "x,label\n1,a\x1b[2Jb\n2,c\u202ed\n").out
    assert "[2Jb" in shown
    assert not set(shown) & {"\x1b", "\u202e"}


def test_json_has_no_infinity(knn):
    result = knn("explain --query 0,0 --p 10 --format json", "x,y,label\n1e99,1,a\n").json
    assert result["ranking"][0]["terms"] == [10**990, 1]
    assert result["ranking"][0]["distance"] == pytest.approx(1e99)


@pytest.mark.parametrize(
    ("name", "start"), [("a.png", b"\x89PNG"), ("a.pdf", b"%PDF"), ("a.svg", b"<?xml")]
)
def test_each_kind_of_picture_is_written(knn, name, start):
    assert knn(f"plot sprint -o {name}").status == 0
    assert Path(name).read_bytes().startswith(start)


def test_labels_come_out_as_typed_in_a_picture(knn):
    knn("plot --id name --target label --k 1,3 -o a.svg", TABLE)
    texts = {node.text for node in ElementTree.parse("a.svg").iter()}
    assert {*LABELS, "k = 1", "k = 3"} <= texts


def test_a_picture_of_two_features_among_four_says_so(knn):
    assert (
        "sepal_length and sepal_width, of 4 features. The regions are for these alone"
        in knn("plot iris").words
    )
