"""A numbered header is typeset as a textbook has it, and its lookalikes are left alone."""

import json

import pytest

from knn_cli.maths.expression import with_subscripts

TABLE = "x_1,\\( x_2 \\),Y\n0,3,c_1\n2,0,c_1\n0,1,c_2\n"


@pytest.mark.parametrize("header", ["x_12", "x_{12}", "$x_12$", r"\( x_{12} \)", r"\(x_12\)"])
def test_a_letter_and_its_number_become_a_subscript(header):
    assert with_subscripts(f"Use {header}.") == "Use x₁₂."


@pytest.mark.parametrize("text", ["a_1.csv", "week_1", "x_1a", "x_y", "x_1_2", "data/a_1"])
def test_other_names_stay_as_they_are(text):
    assert with_subscripts(text) == text


@pytest.mark.parametrize(
    ("format", "written"),
    [("text", "Δx₂²"), ("html", ">x₂<"), ("markdown", r"\Delta x_{2}"), ("latex", r"\Delta x_{2}")],
)
def test_every_format_typesets_it(knn, tmp_path, format, written):
    (tmp_path / "t.csv").write_text(TABLE)
    assert written in knn(f"explain t.csv --query x1=0,x2=0 --format {format}").out


def test_classes_and_json_keep_what_was_typed(knn, tmp_path):
    (tmp_path / "t.csv").write_text(TABLE)
    assert "Prediction: ▲ c_2" in knn("explain t.csv --query 0,0 --k 1").out
    record = json.loads(knn("explain t.csv --query 0,0 --format json").out)
    assert record["features"] == ["x_1", r"\( x_2 \)"]
