import os
import shlex
from pathlib import Path

import pytest

TABLE = "x,y,label\n1,2,a\n3,4,b\n5,1,a\n"


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("explain nowhere.csv --query 1", "nowhere.csv"),
        ("explain --k 3 ./missing.csv", "no file ./missing.csv"),
        ("practice fitness --k 6", "at most 5"),
        ("explain fitness --k 7", "from 1 to 6"),
        ("explain fitness --k 2.5", '"2.5"'),
        ("explain fitness --query 160, 60", "--query 160,60"),
        ("explain --query 160 60", "--query 160,60"),
        ("explain fitness --metric euclid", "euclidean, manhattan"),
        ("explain fitness --metric L1", "knn explain fitness --metric manhattan"),
        ("explain fitness --p inf", "knn explain fitness --metric chebyshev"),
        ("explain fitness --k 1 -k 3", "given twice"),
        ("check fitness --distances P1=9 --distances P2=10", "given twice"),
        ("distance 1,2 3,4 --metric gower", "range"),
        ("distance 1,2 3,4 --metric given", "from a table"),
        ("explain fitness --p nan", "from 1 to 10"),
        ("explain fitness --p 2 --metric cosine", "--metric minkowski"),
        ("explain fitness --rows 0", "or all"),
        ("explain fitness --digits -1", "from 0 to 30"),
        ("explain fitness --axes height,shoe", "shoe"),
        ("explain iris --axes 1,2,3", "one or two"),
        ("explain fitness -o out.pdf", ".html"),
        ("explain fitness -o missing/out.md", "no folder"),
        ("explain fitness --frobnicate", "knn explain -h"),
        ("explain fitness --query 0,0 --metric cosine", "all zero"),
        ("explain fitness --query 151,52 --metric cosine --scale minmax", "once it is scaled"),
        ("explain fitness --query height=3 --metric cosine", "only one"),
        ("expalin fitness", '"explain"'),
        ("present fitness", "knn explain"),
        ("compare fitness --k 1-9", "from 1 to 6"),
        ("tune fitness --k-max 6", "from 1 to 5"),
        ("tune fitness --folds 1", "from 2 to 6"),
        ("predict - -", "Only one"),
        ("check fitness", "--distances"),
        ("check fitness --distances 5,10", "P1=5"),
        ("check fitness --distances P9=5", '"P9"'),
        ("check fitness --answer Tall", "Fit or Unfit"),
        ("practice --query 1,2", "table"),
        ("learn zebra", "knn learn"),
        ("datasets nope", "fitness"),
    ],
)
def test_bad_input_gets_one_message_and_no_result(knn, line, says):
    refused = knn(line, TABLE)
    assert (refused.status, refused.out) == (2, "")
    assert says in refused.words


def test_a_stop_is_one_paste_from_a_working_command(knn):
    Path("my data.csv").write_text(TABLE)
    fix = knn("explain 'my data.csv' --k 1").err.splitlines()[-1]
    assert "Prediction" in knn(shlex.join(shlex.split(fix)[1:])).out


@pytest.mark.parametrize("name", ["data.csv", "./data.csv", "link.csv"])
def test_output_never_replaces_the_input(knn, name):
    Path("data.csv").write_text(TABLE)
    os.link("data.csv", "link.csv")
    assert knn(f"predict fitness data.csv -o {name}").status == 2
    assert knn(f"explain data.csv --query 1,1 --format json -o {name}").status == 2
    assert Path("data.csv").read_text() == TABLE


def test_a_failed_run_leaves_the_old_file(knn):
    Path("out.md").write_text("mine")
    assert knn("explain fitness --k 99 -o out.md").status == 2
    assert Path("out.md").read_text() == "mine"


def test_an_interrupted_write_leaves_the_old_file_and_no_draft(knn, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    Path("out.md").write_text("mine")
    monkeypatch.setattr(Path, "replace", interrupt)
    assert knn("explain fitness --no-plot -o out.md").status == 130
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [("out.md", "mine")]
