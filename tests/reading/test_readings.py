"""What the user gave outranks any guess: each kind of evidence, and its ordinary lookalike."""

from fractions import Fraction

import pytest

from knn_cli.errors import InputError
from knn_cli.metrics.diet import Diet
from knn_cli.reading.problem import read_problem
from knn_cli.reading.query.second_table import read_queries
from knn_cli.reading.query.typed import read_points

HOUSES = "area,{},rooms,price\n50,9373,2,101.5\n80,39381,3,160.5\n65,34457,2,131.5\n"
COUNTED = "{},Sleep,Score\n" + "".join(f"{n},{5 + n % 4},{40 + 2 * n}\n" for n in range(1, 22))
BEARINGS = "Bearing,Speed,Class\n045,10,A\n090,12,A\n180,30,B\n270,35,B\n"
FILMS = "Film,x,y,Type\nA,3,104,Love\nB,2,100,Love\nC,101,5,War\nD,99,2,War\n"
FRUIT = "Colour,Size,Kind\nred,small,cherry\nred,big,apple\ngreen,big,apple\ngreen,small,cherry\n"
REPLIES = [("Ada", 152, 4, "Cat"), ("Sam", 160, 6, "Dog"), ("Cy", 148, 3, "Cat")]
REPLIES += [("Di", 165, 7, "Dog"), ("Sam", 158, 6, "Dog")]
QUESTIONS = "How tall are you? (cm),What is your shoe size?,Cat or dog?"
FORMS = [
    (f"Timestamp,What is your name?,{QUESTIONS}", "2027/01/04 9:01:1{n} AM GMT,{0},{1},{2},{3}"),
    (
        f"Timestamp,Email Address,Your name,What is your student ID?,{QUESTIONS},Any comments?",
        "1/4/2027 9:01:1{n},p{n}@school.example,{0},70{n}3,{1},{2},{3},it was fun {n}",
    ),
    (
        f"ID,Start time,Completion time,Email,Name,Last modified time,{QUESTIONS},First name",
        "{n},1/4/27 9:01,1/4/27 9:0{n},anonymous,,,{1},{2},{3},{0}",
    ),
]


def reading(problem):
    names, target, features = problem.roles[:3]
    return names and names.name, " ".join(f.name for f in features), target and target.name


def form(header, line):
    return "\n".join([header, *(line.format(*row, n=n) for n, row in enumerate(REPLIES, 1))]) + "\n"


@pytest.mark.parametrize(
    ("content", "query", "expected"),
    [
        (HOUSES.format("cityCode"), "50,9373,2", (None, "area cityCode rooms", "price")),
        (HOUSES.format("cityCode"), "50,2", ("cityCode", "area rooms", "price")),
        (HOUSES.format("cityCode"), "50,2,120", ("cityCode", "area rooms price", None)),
        (COUNTED.format("Hours"), "3,8", (None, "Hours Sleep", "Score")),
        (COUNTED.format("Day"), "3,8", (None, "Day Sleep", "Score")),
        (COUNTED.format("Hours"), "8", ("Hours", "Sleep", "Score")),
        (COUNTED.format("Hours"), "6,70", ("Hours", "Sleep Score", None)),
        (COUNTED.format("Student"), "6,8", ("Student", "Sleep Score", None)),
        (BEARINGS, "200,12", (None, "Bearing Speed", "Class")),
        ("ID,x,y\n1,2,3.5\n2,4,1.5\n3,6,2.5\n", "3,4", ("ID", "x y", None)),
        ("kind,x,y\na,1,20\na,3,40\nb,5,70\n", "2,30", (None, "x y", "kind")),
        ("kind,x,y\na,1,20\na,3,40\nb,5,70\n", "a,2", (None, "kind x", "y")),
        ("Class,kg,Price\nToy,1,5.5\nToy,2,6.5\nBook,3,7\n", "Toy,2", (None, "Class kg", "Price")),
        ("No,Colour,x,c\n1,red,1,u\n2,blue,2,u\n3,tan,5,v\n", "red,3", ("No", "Colour x", "c")),
        ("No,Fruit,x,c\n1,Fig,1,u\n2,Pear,2,u\n3,Plum,5,v\n", "3", ("Fruit", "x", "c")),
    ],
)
def test_the_reading_that_fits_the_query_is_taken(read, content, query, expected):
    assert reading(read(content, query)) == expected


def test_a_role_that_the_query_changed_is_remarked_on(small):
    assert "Hours is used as a feature" in small(COUNTED.format("Hours"), "3,8").notes[0]
    assert "fits the other columns" in small("k,x,y\na,1,20\na,3,40\nb,5,70\n", "2,30").notes[0]


def test_a_query_that_lacks_a_value_changes_no_target(small):
    assert "2 features" in small.refusal("x,y,Team\n1,2.5,a\n3,4.5,a\n", "1").message


def test_a_far_out_value_is_no_proof_of_another_target(small):
    stop = small.refusal("kind,x,y\na,1,20\na,3,40\nb,5,70\n", "2,3000")
    assert stop.fixes[0] == {"target": "kind"}


def test_a_count_is_no_feature_for_a_query_that_mostly_misfits(small):
    content = "Nomor,x,y,Class\n" + "".join(f"{n},{n % 3},{n % 4},u\n" for n in range(1, 22))
    assert small.refusal(content, "160,60,1").fixes[0]["features"] == "Nomor,x,y"


def test_a_true_id_is_offered_as_a_feature_and_never_assumed(small):
    stop = small.refusal(HOUSES.format("city_id"), "50,9373,2")
    assert stop.fixes == ({"target": "price", "features": "area,city_id,rooms"},)


def test_a_row_copied_with_its_id_is_told_so(small):
    stop = small.refusal("ID,x,Hand,y,c\n1,5,left,7,u\n2,6,left,8,v\n", "2,6,8")
    assert "ID is taken to name the rows" in stop.message


def test_two_codes_that_fit_alike_are_a_real_choice(small):
    content = "cityCode,storeCode,x,c\n11,12,1,u\n14,13,2,v\n"
    assert {fix["features"] for fix in small.refusal(content, "12,1").fixes} == {
        "cityCode,x",
        "storeCode,x",
    }


@pytest.mark.parametrize(
    ("query", "features"),
    [("230000,64", "price,size"), ("64,2010", "size,year"), ("300000,2010", "price,year")],
)
def test_only_columns_that_fit_are_suggested(small, query, features):
    content = "price,size,year,view\n230000,64,2015,no\n280000,48,2009,sea\n400000,150,2018,no\n"
    fixes = small.refusal(content, query).fixes
    assert [fix for fix in fixes if "features" in fix] == [fixes[0]] == [{"features": features}]


@pytest.mark.parametrize(
    ("known", "asked", "features"),
    [
        (COUNTED.format("Hours"), "Hours,Sleep\n20,7\n2,7\n", "Hours Sleep"),
        (COUNTED.format("Hours"), "Sleep,Hours,Score\n7,20,\n", "Hours Sleep"),
        (COUNTED.format("Hours"), "20,7\n2,7\n", "Hours Sleep"),
        (COUNTED.format("Hours"), "Hours,Sleep\n22,7\n", "Hours Sleep"),
        (COUNTED.format("Hours"), "Hours,Sleep\n1,7\n", "Hours Sleep"),
        (COUNTED.format("Week"), "Week,Sleep\n22,7\n23,5\n", "Week Sleep"),
        (COUNTED.format("Day"), "Day,Sleep\n22,7\n23,5\n", "Sleep"),
        (COUNTED.format("Age"), "1,7\n2,5\n", "Age Sleep"),
        (COUNTED.format("Nomor"), "Nomor,Sleep\n22,7\n23,5\n", "Sleep"),
        (COUNTED.format("Nomor"), "Nomor,Sleep\n1,7\n2,5\n", "Sleep"),
        (COUNTED.format("Nomor"), "Nomor,Sleep\n22,7\n", "Sleep"),
        (COUNTED.format("Nomor"), "22,7\n23,5\n", "Sleep"),
        (COUNTED.format("Student"), "Student,Sleep\n9,7\n4,5\n", "Sleep"),
        (BEARINGS + "045,11,A\n", "Bearing,Speed\n200,12\n", "Bearing Speed"),
        (BEARINGS, BEARINGS, "Speed"),
        (HOUSES.format("orderCode"), "area,orderCode,rooms\n50,777,2\n", "area rooms"),
        ("x,c,Notes\n1,u,\n2,u,ok\n3,v,ok\n", "x,Notes\n1,ok\n", "x"),
        ("ID,Name,x,c\n1,Al,1,u\n2,Bo,2,v\n", "ID,Name,x\n7,Al,1\n", "x"),
    ],
)
def test_a_file_of_queries_says_whether_a_count_is_a_feature(small, known, asked, features):
    problem, _ = read_queries(small.table(known), small.table(asked))
    assert reading(problem)[1] == features


@pytest.mark.parametrize(
    ("header", "cells", "is_feature"),
    [
        ("Hours", "3 17 9", True),
        ("Hours", "22 23 24", True),
        ("Level", "3 17 9", True),
        ("Level", "22.5 30 41", True),
        ("Level", "30 40 50", True),
        ("Level", "22 24 26", True),
        ("Nomor", "22 23 24", False),
        ("Nomor", "22", False),
        ("Nomor", "24 22 23", False),
        ("Nomor", "22 23 25", False),
        ("Nomor", "101 102 103", False),
        ("Nomor", "1 2 3", False),
        ("Nomor", "T1 T2 T3", False),
        ("Day", "22 23 24", False),
        ("ID", "22 23 24", False),
        ("ID", "3 17 9", False),
    ],
)
def test_tune_and_predict_agree_on_whether_a_count_is_a_feature(
    knn, tmp_path, header, cells, is_feature
):
    lines = [f"{header},Sleep,Score", *(f"{cell},7,50" for cell in cells.split())]
    (tmp_path / "test.csv").write_text("\n".join(lines))
    (tmp_path / "queries.csv").write_text("\n".join(line.rpartition(",")[0] for line in lines))
    table, features = COUNTED.format(header), [header] * is_feature + ["Sleep"]
    assert knn("tune - --test test.csv --format json", table).json["features"] == features
    for file in "test.csv", "queries.csv":
        assert f": {' and '.join(features)}. 21 training" in knn(f"predict - {file}", table).words


def test_large_values_in_the_first_column_of_the_queries_are_no_serial_number(small):
    _, queries = read_queries(small.table(COUNTED.format("Nomor")), small.table("30\n25\n28\n"))
    assert list(queries.dataset.features[0]) == [30, 25, 28]


def test_a_count_stays_out_of_tune_unless_a_test_set_shows_it_to_be_a_feature(knn, tmp_path):
    (tmp_path / "with.csv").write_text("Hours,Sleep,Score\n3,7,50\n9,5,60\n")
    (tmp_path / "without.csv").write_text("Sleep,Score\n7,50\n5,60\n")
    table = COUNTED.format("Hours")
    for options in "", "--test without.csv", "--test with.csv --id Hours":
        assert knn(f"tune {options} --format json", table).json["features"] == ["Sleep"]
    assert "Hours is used as a feature" in knn("tune --test with.csv", table).words
    marked = knn("tune --test with.csv --format json", table + "22,6,?\n")
    assert marked.json["features"] == ["Hours", "Sleep"]


def test_a_code_in_the_queries_that_could_be_either_stops(small):
    with pytest.raises(InputError) as caught:
        read_queries(small.table(BEARINGS), small.table("Bearing,Speed\n270,12\n"))
    assert caught.value.fixes == ({"features": "Bearing,Speed"}, {"id": "Bearing"})


@pytest.mark.parametrize("layout", FORMS)
@pytest.mark.parametrize("query", ["155,5", "Zoe,155,5", "Cy", "cy"])
def test_a_forms_export_needs_only_the_query(small, layout, query):
    is_name_last = layout[0].endswith("name") and query.startswith("Zoe")
    problem = small(form(*layout), "155,5,Zoe" if is_name_last else query)
    assert problem.dataset.feature_names == QUESTIONS.split(",")[:2]
    assert (problem.dataset.target.name, problem.dataset.name(0)) == ("Cat or dog?", "Ada")


def test_times_and_addresses_are_not_measured_even_under_gower(small):
    problem = small(form(*FORMS[2]), diet=Diet.MIXED, target="Cat or dog?")
    assert problem.dataset.feature_names == QUESTIONS.split(",")[:2]


def test_a_name_beside_a_number_is_no_feature_and_both_call_the_row(read):
    content = "No,Fruit,X,Y,Class\n1,Apple,1,2,A\n2,Pear,4,6,B\n3,Fig,2,2,A\n4,Plum,1,1,?\n"
    assert reading(read_problem(read.table(content), None)) == ("Fruit", "X Y", "Class")
    assert read(content, "2").query_name == read(content, "pear").query_name == "Pear"


def test_a_column_headed_as_a_counter_is_an_id_wherever_it_counts(small):
    rows = "".join(f"{n}.5,{n},u\n" for n in range(1, 5))
    assert reading(small("x,No,c\n" + rows)) == ("No", "x", "c")
    assert reading(small("x,Index,c\n" + rows + "6.5,2,v\n"))[1] == "x Index"


def test_a_row_answers_to_a_code_beside_its_name(small):
    assert small("Ref,Name,x,y,c\nS1,Al,1,2,u\nS2,Bo,3,4,v\n", "S2").query_name == "Bo"


def test_a_query_may_bring_its_own_name_where_nothing_is_predicted(small):
    problem = small("Name,x,y\nAl,1,2.5\nBo,3,4.5\n", "Zoe,2,3")
    assert (problem.query_name, reading(problem)) == ("Zoe", ("Name", "x y", None))
    assert "3 values" in small.refusal("Lot,x,y\nAl,1,2.5\nBo,3,4.5\n", "Al,2,3").message


def test_names_can_come_with_the_table(small):
    problem = small("x,y,c\n1,2,u\n3,4,u\n5,6,v\n", "Bo", row_names=("Pupil", ["Al", "Bo", "Cy"]))
    assert (problem.query, problem.dataset.name(1)) == ((3, 4), "Cy")
    assert reading(problem) == ("Pupil", "x y", "c")


@pytest.mark.parametrize(
    ("header", "is_feature"),
    [("PATIENTID", False), ("passengerid", False), ("LIPID", True), ("URICACID", True)],
)
def test_an_id_needs_a_thing_before_it(small, header, is_feature):
    problem = small(f"{header},x,c\n31,1,u\n45,2,v\n")
    assert (header in problem.dataset.feature_names) is is_feature


@pytest.mark.parametrize(
    "query",
    [
        "size: big, colour: red",
        "{ Colour: red, Size: big }",
        '{"colour": "red", "size": "big"}',
        "{'colour':'red','size':'big'}",
        "colour: red; size: big",
        "colour:red size:big",
    ],
)
def test_a_colon_names_a_value(small, query):
    assert small(FRUIT, query).query == ("red", "big")


def test_a_colon_inside_a_value_names_nothing(small):
    content = "Slot,Film,c\nMon 9:00,Up: II,u\nMon 9:00,It,u\nTue 9:30,It,v\nTue 9:30,Up: II,v\n"
    assert small(content, "Mon 9:00,Up: II").query == ("Mon 9:00", "Up: II")
    assert small(content, "slot: Mon 9:00").query == ("Mon 9:00",)
    assert read_points("x1:10,x2:20", "x2: 4, x1: 3") == (["x1", "x2"], (10, 20), (3, 4))


def test_a_query_stops_if_no_row_has_most_of_its_words(small):
    for query in ("tall,round", "small,red", "colour=blue"):
        assert "No row has" in small.refusal(FRUIT, query).message
    assert small(FRUIT, "blue,small").query == ("blue", "small")


@pytest.mark.parametrize("unknown", ["Unknown", "未知", "inconnu", "___"])
def test_the_querys_own_row_stops_and_is_offered_by_name(read, unknown):
    content = f"{FILMS}E,18,90,{unknown}\n"
    assert read.refusal(content, "18,90", encoding="utf-8").fixes == ({"query": "E"},)
    assert len(read(content, "18,91", encoding="utf-8").dataset) == 5
    assert read(content, "E", encoding="utf-8").dataset.classes == ("Love", "War")


@pytest.mark.parametrize(
    "content",
    [
        FILMS + "E,18,90,LOVE\n",
        FILMS + "E,18,90,Average\n",
        FILMS + "E,18,90,Crime\nF,7,7,Crime\n",
        "Film,x,y,Type\nA,3,104,Love\nB,2,100,Love\nE,18,90,War\n",
        "Film,x,y,Type\nA,3,104,Love\nB,2,100,Crime\nE,18,90,War\n",
    ],
)
def test_a_query_may_equal_an_ordinary_row(small, content):
    assert len(small(content, "18,90").dataset) == content.count("\n") - 1


def test_with_no_query_a_last_row_of_its_own_class_is_offered(small):
    with pytest.raises(InputError) as caught:
        read_problem(small.table(FILMS + "E,18,90,tbd\n"), None)
    assert caught.value.fixes == ({"query": "E"}, {"query": "3,104"})


def test_float_noise_on_a_diagonal_is_zero_but_a_small_distance_is_not(small):
    content = "Name,A,B,C,Class\nA,0,0.2,0.7,x\nB,0.2,{},0.5,x\nC,0.7,0.5,0,y\n"
    for noise in ("1.1102230246251565e-16", "-2.2e-16", "2.1e-08"):
        problem = small(content.format(noise), "A")
        assert problem.query == (None, Fraction("0.2"), Fraction("0.7"))
        assert problem.dataset.features[1].most_places == 1
    assert "must be 0" in small.refusal(content.format("0.001"), "A").message


@pytest.mark.parametrize("query", ["Name=Zoe,x=2,y=3", "x: 2, y: 3, name: Zoe"])
def test_a_named_query_may_give_its_own_name(small, query):
    problem = small("Name,x,y,c\nAl,1,5,u\nBo,2,6,v\nCy,4,1,u\n", query)
    assert (problem.query_name, problem.query) == ("Zoe", (2, 3))


def test_a_few_different_colours_in_a_named_query_are_still_a_feature(small):
    problem = small("Colour,x,c\nred,1,u\nblue,2,v\ngreen,4,u\n", "Colour=red,x=2")
    assert problem.query == ("red", 2)


def test_a_column_of_widely_spread_codes_is_not_offered_for_a_small_value(small):
    content = "zip,rooms,age,rent\n10115,2,30,900.5\n20095,1,50,600\n80331,4,5,2300\n"
    assert small.refusal(content, "2,20").fixes == ({"features": "rooms,age"},)


@pytest.mark.parametrize("header", ["Name", "Shop"])
@pytest.mark.parametrize("amount", ["{}%", "{} kg", "${}"])
def test_an_amount_with_a_unit_is_not_taken_for_a_name(small, header, amount):
    content = f"{header},x,y\nAl,{amount.format(70)},50.5\nBo,{amount.format(90)},65\n"
    problem = small(content, amount.format(80) + ",60")
    assert (problem.query, reading(problem)) == ((80, 60), (header, "x y", None))
    assert "3 values" in small.refusal(content, amount.format(80) + ",60,55").message


def test_a_new_label_may_start_with_a_number(small):
    content = "Drive,x,c\nFWD,101,u\nFWD,102,v\nRWD,104,u\nRWD,105,v\n"
    assert small(content, "4WD,103").query == ("4WD", 103)


def test_columns_whose_range_holds_the_query_are_suggested_before_any_other(small):
    content = "price,km,size,c\n9000,62000,12,u\n31000,190000,22,v\n25000,80000,16,u\n"
    fixes = small.refusal(content, "20000,15").fixes
    assert [fix for fix in fixes if "features" in fix] == [fixes[0]] == [{"features": "price,size"}]
    content = "Score,Height,Span,c\n0,150,152,u\n0,180,183,v\n0,165,160,u\n"
    fixes = small.refusal(content, "170,171").fixes
    assert [fix for fix in fixes if "features" in fix] == [{"features": "Height,Span"}]
