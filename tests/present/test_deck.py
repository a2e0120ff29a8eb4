import re
from pathlib import Path

import pytest

pytestmark = pytest.mark.usefixtures("homework")


def slides(knn, line):
    result = knn(f"present {line} -o slides.html")
    assert result.status == 0, result.err
    return Path("slides.html").read_text(encoding="utf-8")


def test_the_deck_is_whole_in_itself_and_a_table_s_text_stays_text(knn):
    Path("odd.csv").write_text("Name,x,Class\n</script>,1,<b>\n<img>,2,<b>\n{k},4,&\n")
    page = slides(knn, "odd.csv --query 3 --ascii")
    assert page.isascii()
    assert len(page) < 1_000_000
    assert "<math" in page
    assert "default-src 'none'" in page
    assert not re.search(r"\b(src|href)=|url\(|@import|<img|<b>[^rct]", page)
    assert page.count("</script>") == 1
    assert "&lt;/script&gt;" in page


def test_only_keys_that_work_are_offered(knn):
    page = slides(knn, "given.csv --metric given")
    assert set(re.findall('<button data-key="(.)"', page)) == set("←→+-tf")


def test_remarks_about_options_and_lines_go_to_the_teacher_not_the_class(knn, monkeypatch):
    monkeypatch.setattr("knn_cli.present.deck.KS", ())
    result = knn("present gaps.csv --query 22,30 -o slides.html")
    assert "line 3" in result.words
    assert "line 3" not in Path("slides.html").read_text(encoding="utf-8")
    for line, said in [
        ("given.csv --metric given", 'the rule "first"'),
        ("income", "minmax scaling"),
        ("motors", "are left out."),
    ]:
        words = re.sub("<.*?>", "", slides(knn, line).partition("<body")[2].partition("<footer")[0])
        assert said in words
        assert "--" not in words


def test_a_form_s_questions_wrap_in_headers_and_along_the_axes(knn, monkeypatch):
    monkeypatch.setattr("knn_cli.present.deck.KS", ())
    page = slides(knn, "form.csv --query 8,20,4")
    assert not re.search(r"<th\b[^>]*><math(?:(?!</th>).)*school", page)
    lettering = " ".join(re.findall(r"<text\b[^>]*>([^<]*)", page.partition("</svg>")[0]))
    assert ".." not in lettering
    assert lettering.count("?") == 2


def test_a_picture_s_text_alternative_says_what_it_shows(knn):
    *_, last = re.findall('aria-label="(Weight against Height[^"]*)"', slides(knn, "fitness --k 6"))
    assert "6 rows: 3 of class Fit and 3 of class Unfit" in last
    assert "A cross marks Q" in last
    assert "Ringed: P1, P2, P3, P4, P5 and P6" in last


def test_slides_replace_neither_the_table_nor_a_file_of_another_kind(knn):
    Path("table.html").write_text("x,Class\n1,a\n2,b\n3,b\n")
    assert "is an input" in knn("present table.html --query 1 -o table.html").words
    assert ".html" in knn("present fitness -o slides.txt").err
    assert not Path("slides.txt").exists()
