"""The options that exercise sheets call for. Expected distances are worked by hand."""

import json
import shlex

import pytest

from knn_cli.api.common.options import method_of, options_of
from knn_cli.render.formats import as_json

PAY = "Name,Age,Pay,Size,Buys\nAl,20,10,S,no\nBo,26,50,L,yes\nCy,50,90,M,yes\n"
MATRIX = "Row,A,B,C,Class\nA,0,2,5,x\nB,2,0,1,x\nC,5,1,0,y\n"


@pytest.mark.parametrize(
    ("options", "distance", "said"),
    [
        ("26,50 --scale-by age=2,Pay=10", 5, {"scale_by": {"Age": 2, "Pay": 10}}),
        ("20,50 --scale-by Pay=10..90", 0.5, {"scale_by": {"Pay": [10, 90]}}),
        ("22,13 --feature-weights Age=4", 5, {"feature_weights": {"Age": 4}}),
        ("20,10,L --order Size=S,M,L", 2, {"order": {"Size": ["S", "M", "L"]}}),
        ("23,? --missing skip --metric manhattan", 6, {"missing": "skip"}),
        ("23,14 --bandwidth 2", 5, {"weights": "gaussian", "bandwidth": 2}),
    ],
)
def test_an_option_changes_the_distance_and_json_says_so(knn, options, distance, said):
    record = knn(f"explain --format json --query {options}", PAY).json
    assert [row["distance"] for row in record["ranking"] if row["name"] == "Al"] == [distance]
    assert said.items() <= record.items()


def test_several_queries_and_several_k_are_a_list_query_by_query(knn):
    records = knn("explain --query Al --query 20,10 --k 2,1 --format json", PAY).json
    found = [
        (entry["k"], entry["rows_used"], entry.get("truth"), entry["neighbours"])
        for entry in records
    ]
    assert found == [
        (1, 2, "no", [2]),
        (2, 2, "no", [2, 3]),
        (1, 3, None, [1]),
        (2, 3, None, [1, 2]),
    ]


def test_a_matrix_needs_no_option_and_refuses_another_metric(knn):
    record = knn("explain --query B --k 1 --format json", MATRIX).json
    assert (record["metric"], record["prediction"], record["truth"]) == ("given", "y", "x")
    assert "--metric given" in knn("explain --query B --metric cosine", MATRIX).err


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("compare --query 1,2 --query 3,4", "takes one query"),
        ("check --query 1,2 --k 1,3 --answer no", "takes one k"),
        ("explain --query 1,2 --scale-by Agee=2", "Did you mean Age"),
        ("explain --query 1,2 --scale-by Buys=2", "not a feature"),
        ("explain --query 1,2 --scale-by Age=0", "above 0"),
        ("explain --query 1,2 --scale-by Age=9..1", "lower number to a higher"),
        ("explain --query 1,2 --scale-by Age=2,age=3", "twice"),
        ("explain --query 1,2 --scale-by 2", "Age=2"),
        ("explain --query 1,2 --feature-weights Age=-1", "0 or more"),
        ("explain --query 1,2 --feature-weights Age=2 --metric cosine", "no separate term"),
        ("explain --query 1,2,S --order Size=S", "two or more"),
        ("explain --query 1,2,S --order Size=S,M,S", "only one place"),
        ("explain --query 1,2 --bandwidth 0", "above 0"),
        ("explain --query 1,2 --bandwidth 2 --weights distance", "--weights gaussian"),
        ("explain --query 1,2 --weights similarity", "such as cosine"),
        ("explain --query 1,2 --missing fill", "drop or skip"),
    ],
)
def test_a_bad_value_or_combination_gets_its_cause(knn, line, says):
    refused = knn(line, PAY)
    assert (refused.status, refused.out) == (2, "")
    assert says in refused.words


@pytest.mark.parametrize(
    "options",
    [
        {"p": "1.5", "ties": "all", "scale": "zscore", "bandwidth": "√2.5"},
        {"scale_by": "a=1/3,b=-1..2.5", "feature_weights": "a=2/3", "bandwidth": "1/3"},
    ],
)
def test_a_method_comes_back_whole_from_its_json(options):
    method = method_of(options)
    assert method_of(json.loads(as_json(options_of(method)))) == method


def test_bit_strings_and_words_are_compared_a_character_at_a_time(knn):
    assert (
        knn("distance 0101010001 0100011000 --metric hamming --format json").json["distance"] == 3
    )
    assert knn("distance karolin kathrin --metric hamming --format json").json["distance"] == 3


def test_help_keeps_the_less_common_options_last(knn):
    usual, rare = knn("explain -h").out.split("Less common:")
    assert "--format" in usual
    assert "--scale-by" in rare
    assert "--scale-by" not in usual


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("x.docx", ["x.md", "-o", "x.docx"]),
        ("-x.DOCX", ["./-x.md", "-o", "./-x.DOCX"]),
        ("9 B/$Al's.docx", ["9 B/$Al's.md", "-o", "9 B/$Al's.docx", "--resource-path", "9 B"]),
    ],
)
def test_asking_for_word_names_the_pandoc_command(knn, name, words):
    result = knn(f"practice --output={shlex.quote(name)}")
    assert (result.status, shlex.split(result.err.splitlines()[-1])) == (2, ["pandoc", *words])
