import pytest

ONE_FEATURE = "x,label\n1,a\n2,a\n4,b\n7,b\n9,b\n"
WORDS = "Hair,Eyes,Kind\ndark,blue,a\ndark,brown,b\nfair,blue,a\nfair,green,b\nred,green,b\n"


def tried(record, counts=(True, False)):
    settings = ("k", "scale", "metric", "weights")
    return {
        one[name] for name in settings for one in record[f"by_{name}"] if one["counts"] in counts
    }


def counted(knn, options, table=""):
    return tried(knn(f"compare {options} --format json", table).json, counts=[True])


def test_it_gives_the_lessons_table(knn):
    shown = knn("compare fitness --k 1,3,5,6").words
    assert "3 │ P1, P2, P3 │ 2 Fit, 1 Unfit │ ● Fit" in shown
    assert "3 Fit, 3 Unfit │ ● Fit vote tie" in shown


@pytest.mark.parametrize("question", ["income", "flowers --scale zscore", "villages --query Dale"])
def test_it_agrees_with_explain_on_every_variant(knn, question):
    compared = knn(f"compare {question} --k 3 --format json").json
    for name in ("scale", "metric", "weights"):
        assert compared[f"by_{name}"]
        for variant in compared[f"by_{name}"]:
            explained = knn(f"explain {question} --{name} {variant[name]} --format json").json
            assert variant["prediction"] == explained["prediction"]
            assert variant["neighbours"] == explained["neighbours"]


def test_it_ends_with_how_firm_the_answer_is(knn):
    assert "Fit is firm" in knn("compare fitness --k 1-5").words
    assert "Flat is shaky" in knn("compare income").words


def test_a_coin_toss_is_not_called_firm(knn):
    assert "shaky" in knn("compare --query 1", "x,label\n" + "1,A\n1,B\n" * 2).words


def test_one_feature_and_one_neighbour_leave_nothing_that_could_change(knn):
    assert counted(knn, "--query 2.9 --k 1", ONE_FEATURE) == set()
    assert 1 not in counted(knn, "--query 2.9 --k 1,2", ONE_FEATURE)
    shown = knn("compare --query 2.9 --k 1", ONE_FEATURE).words
    assert "None of these changes could alter it" in shown
    assert "is firm" not in shown


def test_weights_count_only_where_the_neighbours_disagree(knn):
    assert "distance" in counted(knn, "--query 2.9 --k 3", ONE_FEATURE)
    assert "distance" not in counted(knn, "--query 8.1 --k 3", ONE_FEATURE)


def test_the_two_z_scores_count_once_unless_text_tells_them_apart(knn):
    assert counted(knn, "income") & {"zscore", "zscore-sample"} == {"zscore"}
    assert "zscore-sample" in counted(knn, "pets --query Coat=long,Weight=6")


def test_a_change_that_could_have_mattered_counts_though_it_did_not(knn):
    assert {"minmax", "manhattan", "minkowski"} <= counted(knn, "fitness")


def test_words_are_ranked_alike_by_every_sum(knn):
    found = counted(knn, "--query dark,green --k 1", WORDS)
    assert not found & {"manhattan", "minkowski", "hamming", "gower", "minmax"}


def test_nothing_can_change_the_only_class(knn):
    assert (
        counted(knn, "--query 1,1 --target label", "x,y,label\n1,2,a\n3,1,a\n5,9,a\n7,3,a\n")
        == set()
    )


@pytest.mark.parametrize(
    ("question", "table", "suits", "does_not"),
    [
        ("fitness", "", {"cosine"}, {"hamming", "jaccard", "correlation", "gower", "gaussian"}),
        ("iris", "", {"correlation", "gaussian"}, {"given", "similarity"}),
        ("flowers --metric cosine", "", {"similarity"}, set()),
        ("--query 1,0,1", "a,b,c,y\n1,0,0,p\n1,1,1,q\n0,1,1,q\n", {"jaccard", "hamming"}, set()),
        ("--query yes,no", "a,b,y\nyes,no,p\nyes,yes,q\nno,yes,q\n", {"jaccard"}, {"cosine"}),
        ("--query dark,green", WORDS, {"gower", "hamming"}, {"cosine", "jaccard"}),
        ("villages --query Dale", "", {"given", "distance"}, {"euclidean", "minmax"}),
    ],
)
def test_it_tries_only_what_suits_the_table(knn, question, table, suits, does_not):
    found = tried(knn(f"compare {question} --format json", table).json)
    assert suits <= found
    assert not does_not & found


def test_a_named_row_is_compared_with_its_label(knn):
    assert knn("compare fitness --query P4 --format json").json["truth"] == "Fit"
    assert "so the prediction is wrong" in knn("compare fitness --query P4").words


def test_a_narrow_table_crops_no_number(knn):
    table = "x,label\n10000,a\n20000,a\n40000,b\n90000,b\n"
    # 1/10000² + 1/20000²
    assert "0.0000000125 " in knn("compare --query 0", table, columns=40).words
