"""Each function gives what its command gives."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import knn_cli

PAY = "Name,Age,Pay,Size,Buys\nAl,20,10.5,S,no\nBo,35,,L,yes\nCy,50,90,M,yes\nDi,23,30,L,no\n"
CALLS = {
    "explain fitness --query 160,60 --k 3": lambda: knn_cli.explain("fitness", [160, 60], 3),
    "explain income": lambda: knn_cli.explain("income"),
    "explain fitness --query weight=60.5,height=160 --p 1.5": lambda: knn_cli.explain(
        "fitness", {"weight": 60.5, "height": np.int64(160)}, p=1.5
    ),
    "explain fitness --query 160,60 --query 170,70 --k 1,3": lambda: knn_cli.explain(
        "fitness", np.array([[160, 60], [170, 70]]), range(1, 4, 2)
    ),
    "explain fitness --query P1 --query P3": lambda: knn_cli.explain("fitness", ["P1", "P3"]),
    "explain pay.csv --query 30,?,M --order Size=S,M,L --missing skip --bandwidth sqrt(2) "
    "--scale-by Age=2,Pay=10..90 --feature-weights Size=0.5": lambda: knn_cli.explain(
        Path("pay.csv"),
        (30, None, "M"),
        order={"Size": ["S", "M", "L"]},
        missing="skip",
        bandwidth="sqrt(2)",
        scale_by={"Age": 2, "Pay": (10, 90)},
        feature_weights={"Size": 0.5},
    ),
    "explain pay.csv --query 30,20,M --metric gower": lambda: knn_cli.explain(
        pd.read_csv("pay.csv"), [30, 20, "M"], metric="gower"
    ),
    "distance 150,45.5 158,50": lambda: knn_cli.distance([150, 45.5], np.array([158, 50])),
    "distance 0110 0011 --metric jaccard": lambda: knn_cli.distance(
        [False, True, True, False], [0, 0, 1, 1], metric="jaccard"
    ),
    "compare fitness --query 160,60 --k 1,5": lambda: knn_cli.compare("fitness", [160, 60], [1, 5]),
    "tune iris --folds 5 --k-max 4": lambda: knn_cli.tune("iris", folds=5, k_max=4),
    "predict fitness new.csv --k 1": lambda: knn_cli.predict("fitness", pd.read_csv("new.csv"), 1),
    "check fitness --query 160,60 --distances P1=25 --answer Fit": lambda: knn_cli.check(
        "fitness", [160, 60], distances={"P1": 25}, answer="Fit"
    ),
    "practice --seed 7 --count 2": lambda: knn_cli.practice(seed=7, count=2),
}


@pytest.mark.parametrize("line", CALLS)
def test_a_result_holds_its_commands_json(knn, capsys, line):
    Path("pay.csv").write_text(PAY)
    Path("new.csv").write_text("Height,Weight\n160,60.5\n170,75\n")
    record = CALLS[line]().to_dict()
    assert capsys.readouterr() == ("", "")
    assert record == knn(f"{line} --format json").json


def test_a_plot_saves_its_commands_picture(knn):
    knn_cli.plot("fitness", [160, 60], k=[1, 3]).save("ours.svg")
    knn("plot fitness --query 160,60 --k 1,3 -o theirs.svg")
    assert Path("ours.svg").read_bytes() == Path("theirs.svg").read_bytes()


def test_a_result_prints_as_the_terminals_lesson(knn):
    assert f"{knn_cli.explain('fitness')}\n" == knn("explain fitness").out


def test_each_interface_spells_options_its_own_way(knn):
    assert "--scale minmax" in knn("explain income").words
    assert "scale='minmax'" in str(knn_cli.explain("income"))
    assert "knn tune income --scale minmax" in knn("tune income").out
    assert "--" not in str(knn_cli.tune("income"))
