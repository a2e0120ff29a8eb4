"""When a tie shares the last places, more than k rows count, and every sentence must say so."""

import pytest

# From 0, the distances are 1, 2, 3, 4, 4, 4 and 9.
CLASSES = "x,class\n1,a\n2,a\n3,b\n4,a\n4,b\n4,b\n9,b\n"
AMOUNTS = "x,y\n1,10.5\n-1,20.5\n3,30\n4,40\n-4,60\n9,90\n"
SHARERS = "(P4, P5 and P6 are tied, so each counts as 2/3)"


@pytest.mark.parametrize(
    ("table", "options", "ending"),
    [
        # (10.5 + 20.5 + 30 + 40/2 + 60/2) / 4
        (
            AMOUNTS,
            "--k 4",
            "27.75, the mean y of 4 neighbours (P4 and P5 are tied, so each counts as 1/2)",
        ),
        (AMOUNTS, "--k 4 --weights distance", "4 neighbours (P4 and P5 are tied"),
        (AMOUNTS, "--k 1", "15.5, the mean y of 1 neighbour (P1 and P2 are tied"),
        (AMOUNTS, "--k 4 --ties all", "32.2, the mean y of 5 neighbours"),
        (AMOUNTS, "--k 4 --ties first", "25.25, the mean y of 4 neighbours"),
        (CLASSES, "--k 5", f"a, with 2 2/3 votes out of 5 {SHARERS}"),
        (CLASSES, "--k 3", "a, with 2 of 3 votes"),
        ("x,class\n" + "1,a\n" * 4 + "1,b\n", "--k 1", "(5 rows are tied, so each counts as 1/5)"),
        ("x,class\n1,a\n1,a\n1,b\n", "--k 1", "2/3 of a vote out of 1"),
    ],
)
def test_the_prediction_counts_places_and_not_rows(knn, table, options, ending):
    assert ending in knn(f"explain --query 0 {options}", table).words.partition("Prediction:")[2]


def test_a_tally_is_written_in_mixed_numbers(knn):
    assert "2 2/3 a, 2 1/3 b" in knn("compare --query 0 --k 5", CLASSES, columns=120).words


@pytest.mark.parametrize(
    ("line", "after"),
    [
        ("explain --query 0 --k 3,5", "The answers"),
        ("check --query 0 --k 5 --neighbours P1,P7", "it should be"),
    ],
)
def test_a_list_of_more_than_k_neighbours_says_who_shares(knn, line, after):
    assert SHARERS in knn(line, CLASSES, columns=160).words.partition(after)[2]
