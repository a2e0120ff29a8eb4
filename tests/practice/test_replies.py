"""Working as students write it. For fitness, P1, P2 and P3 are nearest, and vote Fit by 2 to 1."""

import shlex

import pytest

RIGHT, WRONG, UNREAD = 0, 1, 2
ANSWERS = {
    RIGHT: [
        "Fit!",
        "Fit, by 2 votes to 1 for Unfit",
        "Fit (1 Unfit, 2 Fit)",
        "Fit, not Unfit",
        "Fit because it is not near P6",
        "Category: Fit, since only P3 is Unfit",
        "Unfit 1, Fit 2, so it is Fit",
        "Fit 2, Unfit 1",
        "No tie, Fit",
        "(a) Fit",
        "We have 2 Fit and 1 Unfit, so the new student is Fit",
    ],
    WRONG: ["Unfit, only P1 is Fit", "Un-fit", "Fit 1, Unfit 2, so Unfit"],
    UNREAD: [
        "Fit (or Unfit)",
        "Fit/Unfit",
        "so Unfit/Fit",
        "Fit, Unfit",
        "Fit?",
        "maybe Fit",
        "It isn't Fit",
        "non-fit",
        "Fit is wrong",
        "Fit 1, Unfit 2",
        "Fit 50% Unfit 50%",
        "Outfit",
        "Fit (1/3), Unfit (2/3)",
        "Fit one vote, Unfit two votes",
        "Unfit x1, Fit x2",
        "Fit has fewer votes",
        "the opposite of Fit",
        "I doubt it is Fit",
        "≠ Fit",
        "nicht Fit",
    ],
}


@pytest.mark.parametrize(
    ("answer", "status"), [(answer, status) for status in ANSWERS for answer in ANSWERS[status]]
)
def test_an_answer_is_the_class_that_it_opens_with_or_alone_names(knn, answer, status):
    assert knn(f"check fitness --answer {shlex.quote(answer)}").status == status


RISK = "x,Outcome\n1,High\n2,High\n3,Low\n9,Low\n"
STATED = [
    "High because 2 of 3 neighbours are High",
    "I think it's High",
    "i think its high",
    "High, not Low",
    "High rather than Low",
    "Q would be classified as High",
    "The new patient has High risk",
    "High outcome",
    "She is a High earner",
    "very likely High",
    "High is the most common class",
    "High collects 2 votes",
    "High becuase most of them are",
    "High, because P3 is not close enough to matter",
    "High although the nearest is Low",
    "High, no doubt",
    "High. I didn't round.",
    "No change, still High",
    "without scaling it is High",
    "High without scaling",
    "After working out the distances I got High",
    "It came out High",
    "P1 and P2 are High so Q is High too",
    "It isn't Low so it's High",
    "La respuesta es High",
    "The algorithm outputs High",
    "High takes it",
    "k=3 instead of 5 gives High",
    "High is the answer, nothing but High",
    "Q joins High",
    "High prevails",
    "I ended up concluding High",
    "I have no doubt that it's High",
    "no other class is near so High",
    "With no scaling it is High",
    "High has no rivals",
]
DENIED = [
    "dont think High",
    "High is unlikely",
    "unlikely High",
    "without High",
    "too high",
    "High-ish",
    "almost High",
    "I reject High",
    "far from High",
    "High is ruled out",
    "High is incorrect",
    "High is outvoted 2 to 1",
    "High is less likely than Low",
    "it wont be High",
    "not so High",
    "High (unlikely)",
    "High, I don't think",
    "dont think tie",
    "a tie is ruled out",
]


@pytest.mark.parametrize("answer", STATED + DENIED)
def test_the_only_class_named_is_the_answer_unless_it_is_denied(knn, answer):
    status = knn(f"check --query 0 --answer {shlex.quote(answer)}", RISK).status
    assert status == (RIGHT if answer in STATED else UNREAD)


@pytest.mark.parametrize(
    ("first", "second", "answer", "status"),
    [
        ("No", "Yes", "No, by 2 votes to 1", RIGHT),
        ("No", "Yes", "no idea", UNREAD),
        ("Pass", "Resit", "She will pass easily", RIGHT),
        ("Good", "Worn", "Good condition", RIGHT),
        ("1", "2", "2 votes for 1", RIGHT),
        ("1", "2", "1.5", UNREAD),
        ("Not spam", "Spam", "not spam, 2 to 1", RIGHT),
        ("Not spam", "Ham", "spam!", UNREAD),
        ("Iris-setosa", "Iris-virginica", "Setosa (2 votes)", RIGHT),
        ("B", "A", "It is a B", RIGHT),
        ("B", "A", "A majority say B", RIGHT),
        ("A", "B", "A clearly beats B", RIGHT),
        ("A", "B", "I need a calculator", UNREAD),
        ("Yes", "No", "No tie, Yes", RIGHT),
        ("No", "Yes", "no clue", UNREAD),
        ("1", "3", "3 nearest say 1", RIGHT),
        ("1", "0", "1) 0", WRONG),
        ("1", "0", "-1", UNREAD),
        ("0", "1", "0,5", UNREAD),
        ("0", "1", "0: 1, 1: 2", UNREAD),
        ("पास", "फेल", "उत्तर: पास।", RIGHT),
        ("पास", "फेल", "पास नहीं", UNREAD),
        ("पास", "फेल", "नापास", UNREAD),
    ],
)
def test_a_class_may_look_like_another_word(knn, first, second, answer, status):
    table = f"x,y\n1,{first}\n2,{first}\n3,{second}\n9,{second}\n"
    line = f"check --query 0 --task classification --answer='{answer}'"
    assert knn(line, table).status == status


@pytest.mark.parametrize(
    ("answer", "status"),
    [
        ("The mean of the 3 nearest is –3.33", RIGHT),
        ("-3.33 (-10 / 3)", RIGHT),
        ("They add up to -10, so −3.33 to 2 d.p.", RIGHT),
        ("minus 3.33", RIGHT),
        ("half of -3.33", UNREAD),
        ("-3.33 plus ten", UNREAD),
        ("not -3.33", UNREAD),
        ("under -3.33", UNREAD),
        ("dont think -3.33", UNREAD),
        ("-3.33 unlikely", UNREAD),
        ("without scaling -3.33", RIGHT),
        ("no weights: -3.33", RIGHT),
    ],
)
def test_a_mean_may_stand_in_a_sentence(knn, answer, status):
    table = "x,y\n1,-2\n2,-3\n3,-5\n9,4.5\n"
    assert knn(f"check --query 0 --answer='{answer}'", table).status == status


@pytest.mark.parametrize(
    ("working", "status"),
    [
        ("--metric manhattan --distances '3 + 4 = 7, |-6| + |-8| = 14, 17, 21, 23, 28'", RIGHT),
        ("--distances 'd(E, P1) = √(3² + 4²)\n = √25 = 5\nd(P2, E) ≈ 10.00'", RIGHT),
        ("--distances '5 (P1), 10 (P2)'", RIGHT),
        ("--distances 'd2 = 10, d1 = 5'", RIGHT),
        ("--distances 'P1 = 2,5 + 2,5 = 5; P2 = 10'", RIGHT),
        ("--distances 'd(P1, P2) = 5'", UNREAD),
        ("--neighbours '(163, 64), (154, 52, Fit) and (165, 72)'", RIGHT),
        ("--neighbours 'P1 (5, Fit), P2 (10, Fit), P3 (13, Unfit)'", RIGHT),
        ("--distances '1) 5 2) 10'", RIGHT),
        ("--distances '1) 5 3) 10'", WRONG),
        ("--distances '1. 5 2. 10 3. 13 4. 15 5. 17 6. 20'", RIGHT),
        ("--distances '1. 5 2. 10 3. 13'", UNREAD),
        ("--distances '5. 10. 13. 15. 17. 20.'", RIGHT),
        ("--distances='- 10 13 15 17 20'", RIGHT),
        ("--distances '5 - 10 - 13 - 15 - 17 - 20'", RIGHT),
        ("--distances '5 cm 10 cm 13 cm 15 cm 17 cm 20 cm'", RIGHT),
        ("--distances '५、१०、१३、१५、१७、२०'", RIGHT),
        ("--distances 'P 1 = 5 (Fit), P₂ = 10 (Fit)'", RIGHT),
        ("--neighbours 'P 1, P 2, P 3'", RIGHT),
        ("--neighbours '1st P3, 2nd P1, 3rd P2'", RIGHT),
        ("--neighbours 'P1 5, P2 6, P3 4'", RIGHT),
        ("--neighbours 'P1 = 4,5; P2 = 5,6; P3 = 13'", RIGHT),
        ("--neighbours 'P1, 2, 3'", RIGHT),
        ("--neighbours P1-P3", UNREAD),
        ("--neighbours '1. 2. 3.'", UNREAD),
        ("--neighbours P1-P2-P3", RIGHT),
        ("--neighbours '(163, 64), (154, 52), (151, 72)'", WRONG),
        ("--neighbours '(163, 64), (154, 52), (1, 1)'", UNREAD),
        ("--neighbours 'P1, P2, P3 (or P4)'", UNREAD),
    ],
)
def test_working_is_read_as_it_is_printed(knn, working, status):
    assert knn(f"check fitness {working}").status == status


@pytest.mark.parametrize(("row", "status"), [("7", RIGHT), ("#3", RIGHT), ("3", UNREAD)])
def test_a_number_may_be_a_value_or_a_rows_number_but_not_both(knn, row, status):
    table = "x,y\n1,A\n2,A\n7,B\n3,B\n"
    assert knn(f"check --query 6.5 --k 1 --neighbours '{row}'", table).status == status


@pytest.mark.parametrize(
    ("working", "kind"),
    [
        ("--metric manhattan --distances P1=2.65", "extra-root"),  # √(3 + 4)
        ("--metric hamming --query 163,64 --distances P1=2,P2=0", "matches-counted"),
        ("--distances 'P3 = √(25 + 144) = 12'", "wrong-root"),
        ("--distances 'P3 = √144 = 12'", "dropped-term"),
        ("--query 162,44 --distances P1=20.00", "unknown"),  # √(1 + 400) is 20.02.
    ],
)
def test_slips_with_roots_and_counts(knn, working, kind):
    slips = knn(f"check fitness {working} --format json").json["slips"]
    assert {slip["kind"] for slip in slips} == {kind}
