"""What the real pdflatex and pandoc make of our files."""

import json
import re
import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest

from knn_cli.lesson.blocks import Lesson, Paragraph, Step
from knn_cli.render.formats import written
from knn_cli.render.html import fragment
from knn_cli.render.latex import BEYOND_PDFLATEX, SIGNS

NAMES = ["R&D $5 ^~", "\\input{x}", "Größe_#1 (%)"]
ODD = f"name,{','.join(NAMES)},label\n" + "".join(
    f"{name},{n},{n * n},{-n},{name}\n" for n, name in enumerate([*NAMES, "[a]*", "a--b", "@b"])
)
ODD_LINE = "explain --id name --target label --query 1,1,1 --k 6 --scale zscore --no-plot"
HOST = r"""\documentclass[12pt]{article}
\usepackage{amsmath,amssymb,array,booktabs,graphicx,xcolor}
\begin{document} %s \end{document}"""


def needs(*programs):
    missing = [program for program in programs if not shutil.which(program)]
    return pytest.mark.skipif(bool(missing), reason=f"needs {missing}")


def run(*words):
    done = subprocess.run(words, capture_output=True, encoding="utf-8", errors="replace")
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr
    return done.stdout + done.stderr


def compiled(name):
    log = run("pdflatex", "-interaction=nonstopmode", "-halt-on-error", f"{name}.tex")
    assert "Overfull" not in log
    return run("pdftotext", "-layout", f"{name}.pdf", "-")


@needs("pdflatex", "pdftotext")
def test_users_text_is_printed_and_never_obeyed(knn):
    knn(f"{ODD_LINE} -o a.tex", ODD)
    printed = compiled("a")
    assert [name for name in [*NAMES, "[a]*", "a--b"] if name not in printed] == []


@needs("pdflatex", "pdftotext")
def test_bodies_fit_the_narrow_page_of_another_document(knn):
    bodies = []
    for line in ("explain iris --scale zscore --rows 30", "tune flowers", "practice --seed 1"):
        source = knn(f"{line} --format latex").out
        bodies.append(re.search(r"(?s)\n\\begingroup.*\\endgroup", source)[0])
    Path("exam.tex").write_text(HOST % "\n".join(bodies), encoding="utf-8")
    assert "(--rows shows more)" in " ".join(compiled("exam").split())


@needs("pdflatex", "pdftotext")
def test_every_character_compiles_and_other_scripts_are_remarked_on(usual_environment):
    ours = re.sub(BEYOND_PDFLATEX, "", "".join(map(chr, range(32, 0x2200))))
    text = " ".join([*ours, *SIGNS, "फिट", "Σοφία", "😀"])
    document = written(Lesson("Title", [Step("any", "", [Paragraph(text)])]), "latex")
    Path("a.tex").write_text(document.text, encoding="utf-8")
    assert "U+092B" in compiled("a")
    assert "lualatex" in document.remarks[0]


@needs("pandoc")
def test_pandoc_makes_word_equations_and_keeps_users_text(knn):
    knn(f"{ODD_LINE} -o a.md", ODD)
    knn("explain penguins --metric gower --weights gaussian --no-plot -o b.md")
    assert run("pandoc", "a.md", "b.md", "-o", "a.docx") == ""
    with zipfile.ZipFile("a.docx") as docx:
        page = docx.read("word/document.xml").decode()
    assert "<m:rad>" in page
    assert "<m:f>" in page
    words = re.sub("<.*?>", "", page).replace("&amp;", "&")
    assert [name for name in [*NAMES, "[a]*", "a--b", "@b"] if name not in words] == []


@needs("pandoc")
def test_in_word_the_key_starts_a_new_page(knn):
    knn("practice --count 1 --seed 7 -o sheet.md")
    run("pandoc", "sheet.md", "-o", "sheet.docx")
    with zipfile.ZipFile("sheet.docx") as docx:
        sheet, key = docx.read("word/document.xml").decode().split('<w:br w:type="page"/>')
    assert ">Key<" in key and ">Key<" not in sheet
    assert "openxml}" not in sheet + key


@needs("pandoc", "pdflatex", "pdftotext")
def test_pandoc_makes_a_pdf(knn):
    knn("explain fitness --scale zscore --weights distance -o a.md")
    run("pandoc", "a.md", "-o", "a.pdf")
    assert "7.426" in run("pdftotext", "a.pdf", "-")


@needs("pandoc")
def test_maths_holds_nothing_that_github_would_unescape(knn):
    source = knn(f"{ODD_LINE} --format markdown", ODD).out
    source += knn("explain iris --metric manhattan --format markdown").out
    Path("a.md").write_text(source + knn("tune flowers --format markdown").out, encoding="utf-8")
    tree = run("pandoc", "a.md", "-t", "json")
    maths = [json.loads(literal) for literal in re.findall(r'Math"\},("(?:[^"\\]|\\.)*")', tree)]
    assert len(maths) > 50
    assert [
        formula for formula in maths if re.search(r"\\\W|[_*%#<|]", formula.replace("\\\\\n", ""))
    ] == []


def test_a_notebooks_styles_reach_only_the_lesson():
    markup = fragment(Lesson("Title", [Step("any", "Step", [Paragraph("text")])]))
    style = re.sub(r"(?s)/\*.*?\*/|\(.*?\)", "", re.search("(?s)<style>(.*)</style>", markup)[1])
    selectors = ",".join(re.findall(r"([^{}]+)\{", style)).split(",")
    assert {selector.split()[0] for selector in selectors} == {".knn.knn.knn", "@media"}
    assert markup.startswith('<div class="knn ')
