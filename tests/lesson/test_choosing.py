import pytest

LINE = "x,label\n0,a\n1,a\n3,a\n7,b\n8,b\n10,b\n"


def test_compare_gives_the_lessons_table(knn):
    shown = knn("compare fitness --k 1,3,5,6").words
    assert "3 │ P1, P2, P3 │ 2 Fit, 1 Unfit │ ● Fit" in shown
    assert "3 Fit, 3 Unfit │ ● Fit vote tie" in shown


def test_compare_agrees_with_explain_on_every_variant(knn):
    compared = knn("compare income --k 3 --format json").json
    variants = [
        (name, one) for name in ("scale", "metric", "weights") for one in compared[f"by_{name}"]
    ]
    assert len(variants) == 12
    for name, variant in variants:
        explained = knn(f"explain income --{name} {variant[name]} --format json").json
        assert (variant["prediction"], variant["neighbours"]) == (
            explained["prediction"],
            explained["neighbours"],
        )


def test_compare_ends_with_how_firm_the_answer_is(knn):
    assert "Fit is firm" in knn("compare fitness --k 1-5").words
    assert "Flat is shaky" in knn("compare income").words


def test_tune_shows_every_hidden_row_of_a_small_table(knn):
    shown = knn("tune", LINE).words
    assert "P3 │ P2 (2) │ ● a │ ● a │ right" in shown
    assert "Best k: 1, with 6 of 6 right (100.0%)" in shown
    # With five of six rows voting, the hidden row's own class is always outvoted.
    assert "k = 5 gets 0.0%" in shown


def test_tune_gives_the_command_that_scales_a_dominant_feature(knn):
    assert (
        "knn tune income --k-max 3 --scale minmax" in knn("tune income --scale none --k-max 3").out
    )


def test_tune_scores_a_test_file(knn, tmp_path):
    (tmp_path / "test.csv").write_text("x,label\n2,a\n4,b\n9,c\n9,b\n")
    assert (
        knn("tune --test test.csv --k-max 1 --format json", LINE).json["scores"][0]["accuracy"]
        == 0.5
    )
    assert "2 of 4 right" in knn("tune --test test.csv --k-max 1", LINE).words


def test_predict_keeps_a_row_that_it_cannot_answer(knn):
    shown = knn("predict fitness -", "Name,Weight,Height\nA,60,160\nB,,170\nC,74,170\n")
    assert (
        shown.out
        == "Name,Weight,Height,prediction,tie\nA,60,160,Fit,false\nB,,170,,\nC,74,170,Unfit,false\n"
    )
    assert "line 3" in shown.words


@pytest.mark.parametrize(
    ("cell", "written"),
    [("=1+1", "'=1+1"), ("@x", "'@x"), ("-2+3", "'-2+3"), ("-5.5", "-5.5"), ("+", "+")],
)
def test_predict_defuses_formulas_and_leaves_numbers(knn, cell, written):
    shown = knn("predict fitness -", f"Note,Height,Weight\n{cell},160,60\n")
    assert shown.out.splitlines()[1] == f"{written},160,60,Fit,false"


def test_predict_hides_no_input_column(knn):
    row = knn("predict fitness - --format json", "Height,Weight,tie\n160,60,silk\n").json[0]
    assert (row["tie.1"], row["tie"], row["prediction"]) == ("silk", False, "Fit")


def test_a_coin_toss_is_not_called_firm(knn):
    assert "shaky" in knn("compare --query 1", "x,label\n" + "1,A\n1,B\n" * 2).words


def test_a_narrow_table_crops_no_number(knn):
    # 1/10000² + 1/20000² + 1/40000², less a trifle for the siblings.
    assert "0.0000000131 " in knn("compare income", columns=40).words


def test_a_gap_of_two_rows_is_not_called_underfitting(knn):
    shown = knn("tune iris").words
    assert "may be underfitting" in shown
    assert "That is underfitting" not in shown


def test_a_test_file_with_other_classes_is_refused(knn, tmp_path):
    (tmp_path / "test.csv").write_text("x,label\n2,yes\n4,no\n")
    assert knn("tune --test test.csv", LINE).status == 2


@pytest.mark.parametrize("cell", ['"a, b"', '"two\nlines"', '"say ""hi"""'])
def test_predict_quotes_the_cells_that_need_it(knn, cell):
    shown = knn("predict fitness -", f"Note,Height,Weight\n{cell},160,60\n").out
    assert shown.endswith(f"\n{cell},160,60,Fit,false\n")
