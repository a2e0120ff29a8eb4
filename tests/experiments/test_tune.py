import random

import pytest

LINE = "x,label\n0,a\n1,a\n3,a\n7,b\n8,b\n10,b\n"
# Two bands of points, each with two rows of the other class: 1-NN gets 10 wrong and 5-NN gets 4.
BANDS = (
    "x1,x2,y\n1,5,-\n2,6,-\n2,7,+\n3,7,-\n3,8,+\n4,8,-\n5,1,+\n"
    "5,9,-\n6,2,+\n7,2,-\n7,3,+\n8,3,-\n8,4,+\n9,5,+\n"
)


def test_a_small_table_is_worked_by_hand_at_the_chosen_k(knn):
    shown = knn("tune --k 5", BANDS).words
    assert 'P3 │ ● "+" │ P2, P4, P5, P1, P6 │ 1 │ 4 │ ▲ "-": wrong' in shown
    assert "P3, P5, P2, P6, [P1, P8]" in shown
    assert "4/14 ≈ 28.6%" in shown


def test_every_neighbour_is_named_at_a_large_k(knn):
    rows = "".join(f"{2**row},{'ab'[row % 2]}\n" for row in range(12))
    shown = knn("tune --k 11", "x,label\n" + rows, columns=120).words
    assert ", ".join(f"P{row}" for row in range(2, 13)) in shown


def test_regression_writes_out_its_mse(knn):
    # Each row copies its nearest neighbour: 8, 6, 4 and 2.
    shown = knn("tune --k 1 --task regression", "x,t\n1,6\n2,8\n5,2\n6,4.0\n").words
    assert "MSE = (4 + 4 + 4 + 4) / 4 = 16 / 4 = 4" in shown


def test_the_curves_show_both_faults_where_the_rows_can_tell(knn):
    shown = knn("tune river").words
    assert "k = 1 is too small, with 0.0% wrong on the training rows" in shown
    assert "That is overfitting" in shown
    assert "That is underfitting" in shown


@pytest.mark.parametrize("table", ["iris", "fitness", "sprint"])
def test_a_gap_of_a_few_rows_gets_no_verdict(knn, table):
    shown = knn(f"tune {table}").words
    assert "could be luck" in shown
    assert "That is" not in shown
    assert "no sign" not in shown


def test_one_test_row_gets_no_verdict(knn, tmp_path):
    (tmp_path / "test.csv").write_text("x,t\n3.2,3.5\n")
    shown = knn("tune --test test.csv --task regression", "x,t\n1,6\n2,8\n3,2\n4,4\n").words
    assert "on 1 row that could be luck" in shown


def test_classes_drawn_at_random_seldom_get_a_verdict(knn):
    draw = random.Random(0)

    def noise():
        rows = (f"{draw.random():.4f},{draw.choice('ab')}\n" for _ in range(40))
        return "x,label\n" + "".join(rows)

    assert sum("That is" in knn("tune --no-plot", noise()).words for _ in range(10)) == 0


@pytest.mark.parametrize("few_cells", [0, 1000])
@pytest.mark.parametrize("lines", [slice(None), slice(None, None, -1), slice(3, 9)])
def test_a_score_on_the_training_rows_is_called_a_training_score(
    knn, tmp_path, monkeypatch, lines, few_cells
):
    monkeypatch.setattr("knn_cli.experiments.splits.FEW_CELLS", few_cells)
    header, *rows = BANDS.splitlines()
    (tmp_path / "test.csv").write_text("\n".join([header, *rows[lines]]).replace(",5,", ",5.00,"))
    shown = knn("tune --test test.csv", BANDS).words
    assert "Training score at k = 1" in shown
    assert "Best k" not in shown
    assert "fitting" not in shown


def test_a_test_file_that_overlaps_the_table_is_told_of(knn, tmp_path):
    (tmp_path / "test.csv").write_text(BANDS + "0,0,+\n9,9,-\n")
    assert (
        "14 of the 16 test rows are also training rows" in knn("tune --test test.csv", BANDS).words
    )


@pytest.mark.parametrize("few_cells", [0, 1000])
def test_a_gap_is_no_copy_of_a_zero(knn, tmp_path, monkeypatch, few_cells):
    monkeypatch.setattr("knn_cli.experiments.splits.FEW_CELLS", few_cells)

    def table(cell):
        return "x,z,label\n99,5,a\n" + "".join(f"{x * x},{cell},{'ab'[x % 2]}\n" for x in range(9))

    (tmp_path / "test.csv").write_text(table("").replace("99,5", "98,5"))
    record = knn("tune --test test.csv --missing skip --format json", table(0)).json
    assert record["training_rows_tested"] == 0


def test_new_answers_to_a_short_survey_are_not_taken_for_copies(knn, tmp_path):
    draw = random.Random(1)

    def answers(rows):
        lines = (
            f"{draw.randint(1, 3)},{draw.randint(1, 3)},{draw.choice('ab')}" for _ in range(rows)
        )
        return "\n".join(["q1,q2,label", *lines])

    (tmp_path / "test.csv").write_text(answers(30))
    assert knn("tune --test test.csv --format json", answers(100)).json["training_rows_tested"] == 0


def test_a_test_file_is_scored_even_with_a_class_of_its_own(knn, tmp_path):
    (tmp_path / "test.csv").write_text("x,label\n2,a\n4,b\n9,c\n9,b\n")
    assert "2 of 4 right" in knn("tune --test test.csv --k-max 1", LINE).words


def test_a_test_file_with_only_other_classes_is_refused(knn, tmp_path):
    (tmp_path / "test.csv").write_text("x,label\n2,yes\n4,no\n")
    assert knn("tune --test test.csv", LINE).status == 2


def test_imbalance_is_shown_from_the_tables_own_numbers(knn):
    rows = "".join(f"{x},no\n" for x in range(1, 9)) + "8.4,yes\n20,yes\n"
    shown = knn("tune --k 1", "x,c\n" + rows).words
    assert "Always saying no would be 80.0% accurate" in shown
    assert "finds 1 of those 2" in shown
    assert "(7/8 + 1/2) / 2 ≈ 68.8%" in shown
    assert "Imbalance" not in knn("tune river --k 1").words


@pytest.mark.parametrize("share", ["0.3", "30%"])
def test_a_split_hides_its_share(knn, share):
    record = knn(f"tune iris --split {share} --k 3 --format json").json
    assert (record["split"], record["rows_tested"]) == ("split", 45)
    assert [sum(line) for line in record["confusion"]["counts"]] == [15, 15, 15]


def test_training_scores_stop_at_their_limit(knn, monkeypatch):
    monkeypatch.setattr("knn_cli.experiments.tuning.MOST_TRAINING_ROWS", 5)
    assert knn("tune --k 1 --format json", LINE).json["scores"][0]["training_accuracy"] is None
    assert "raining" not in knn("tune", LINE).words


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--split 30", "such as 0.3 or 30%"),
        ("--split 0", "such as 0.3 or 30%"),
        ("--split 0.99", "leaves none"),
        ("--split 0.3 --test iris", "--split and --test"),
        ("--split 0.5 --folds 4", "from 2 to 3 (the training rows)"),
        ("--split 0.8 --folds 2", "One training row"),
        ("--k 3 --k-max 5", "--k and --k-max"),
        ("--k 6", "from 1 to 5 (the rows left to predict from)"),
        ("--k 3 -o k.png", "two or more values of k"),
    ],
)
def test_a_test_that_makes_no_sense_is_refused(knn, options, cause):
    shown = knn(f"tune {options}", LINE)
    assert (shown.status, cause in shown.words) == (2, True)


def test_the_chart_is_saved_alone_with_both_curves(knn, tmp_path):
    assert knn("tune fitness -o k.svg").status == 0
    chart = (tmp_path / "k.svg").read_text()
    assert "test error" in chart
    assert "training error" in chart
    assert "Precision" not in chart


def test_many_values_of_k_give_a_short_table(knn):
    assert "of the 100 values of k" in knn("tune iris --k-max 100").words
    assert " 73 │" not in knn("tune iris --k-max 100").words
    assert " 73 │" in knn("tune iris --k-max 100 --rows 100").words


def test_a_class_with_no_test_row_is_not_tested(knn, tmp_path):
    (tmp_path / "new.csv").write_text("x,label\n2,a\n4,a\n")
    for folds in ("", "--folds 3"):
        assert "Class b was not tested" in knn(f"tune --test new.csv {folds}", LINE).words
    assert "not tested" not in knn("tune", LINE).words


def test_a_final_test_on_training_rows_is_not_called_fair(knn):
    shown = knn("tune iris --folds 5 --test iris").words
    assert "on rows it was trained on" in shown
    assert "score to report" not in shown


def test_the_lesson_on_iris_stays_short(knn):
    assert len(knn("tune iris").out.splitlines()) <= 60


def test_a_row_that_cannot_be_measured_is_named(knn):
    table = "Name,x,y,label\nAl,1,2,a\nBo,0,0,b\nCy,2,1,a\nDi,3,3,b\n"
    for test in ("", "--folds 2", "--split 0.5 --seed 0", "--split 0.5 --seed 1"):
        assert "Bo is all zero" in knn(f"tune --metric cosine {test}", table).words


@pytest.mark.parametrize(
    "options",
    [
        "villages",
        "pets --metric gower --weights similarity",
        "pets --missing skip --scale zscore",
        "fitness --scale-by Height=2 --feature-weights Weight=3 --weights gaussian --bandwidth 9",
    ],
)
def test_each_hidden_row_gets_what_explain_gives_it(knn, options):
    table, *_ = options.split()
    names = [line.split(",")[0] for line in knn(f"datasets {table}").out.splitlines()[1:]]
    explained = [
        knn(f"explain {options} --query {name} --k 3 --format json").json for name in names
    ]
    pairs = [(one["truth"], one["prediction"]) for one in explained]
    confusion = knn(f"tune {options} --k 3 --format json").json["confusion"]
    labels = confusion["labels"]
    assert confusion["counts"] == [[pairs.count((a, b)) for b in labels] for a in labels]


@pytest.mark.parametrize("targets", ["abab", "1212"])
def test_a_row_that_gaps_cut_off_from_the_rest_is_not_tested(knn, targets):
    rows = zip(["1.5,?", "2.5,?", "?,7.5", "4.5,?"], targets, strict=True)
    table = "x,y,t\n" + "".join(f"{point},{target}\n" for point, target in rows)
    task = "regression" if targets.isdigit() else "classification"
    shown = knn(f"tune --missing skip --features x,y --task {task} --k 1", table).words
    assert "Not tested: 1 row" in shown
    assert "P4 │" in shown
    assert "P3 │" not in shown


def test_the_distances_to_one_query_cannot_test_anything(knn):
    shown = knn("tune --metric given", "Name,Distance,Class\nA,1,x\nB,2,y\nC,3,y\n")
    assert (shown.status, "square matrix" in shown.words) == (2, True)


def test_a_huge_mse_is_not_passed_off_as_exact(knn):
    # The errors are 1234567, 1234567 and 2000000, so the MSE has thirds in it.
    table = "x,Price\n1,1000000\n2,2234567\n4,4234567\n"
    assert (
        "MSE ≈ 2349437118"
        in knn("tune --task regression --k 1", table).words.rpartition("Score")[2]
    )


def test_unnamed_test_rows_are_told_apart_from_known_rows(knn, tmp_path):
    (tmp_path / "test.csv").write_text("x,label\n2,a\n8,b\n")
    shown = knn("tune --test test.csv --k 1", "x,label\n1,a\n9,b\n").words
    assert all(name in shown for name in ("T1", "T2", "P1 (1)", "P2 (1)"))
