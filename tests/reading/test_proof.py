"""Each guess fires on proof, and holds back on the ordinary input that looks most like it."""

import pytest

from knn_cli.core.dataset import Task
from knn_cli.errors import InputError
from knn_cli.reading.problem import read_problem
from knn_cli.reading.query.second_table import read_queries

HEAD, BODY = "Name,x,y,Price\n", "a,1,5,100.5\nb,2,6,120\nc,8,7,400\nd,9,10,500\n"
CLASSES = "Name,x,y,Class\na,1,5,u\nb,2,6,u\nc,8,7,v\nd,9,10,v\n"
ARFF = "@relation r\n@attribute id numeric\n@attribute code {1,2,9}\n@attribute 'the kind' {%s}\n"


@pytest.mark.parametrize(
    "content",
    [
        HEAD + "Total,20,28,1120.5\n" + BODY,
        HEAD + "Mean,5,7,280.1\n" + BODY + "Sum,20,28,1120.5\n",
        HEAD + BODY + "Min,1,5,100.5\nMedian,5,6.5,260\nCount,4,4,4\nSD,4.08,2.16,\n",
        CLASSES + "Max,9,10,\n",
        "x,y,Class\n1,5,u\n2,6,u\n8,7,v\n9,10,v\n20,28,Total\n",
    ],
)
def test_summary_rows_are_left_out(read, content):
    problem = read(content)
    assert (len(problem.dataset), problem.rows_skipped) == (4, 0)


@pytest.mark.parametrize(
    "content",
    [
        HEAD + BODY + "Total,20,28,999\n",
        HEAD + BODY + "Total,5,7,280.125\n",
        HEAD + BODY + "Max,9,10,500\n",
        HEAD + BODY + "Max,5,7,280.125\nTotal,25,35,1400.625\n",
        CLASSES + "Mean,5,7,u\n",
        "x,y,Grade\n1,5,u\n2,6,u\n8,7,v\n9,10,v\n5,7,Average\n",
    ],
)
def test_rows_that_only_look_like_summaries_stay(read, content):
    assert len(read(content).dataset) == 5


def test_every_query_gets_its_row(small, tmp_path):
    (tmp_path / "q.csv").write_text("Name,x,y\nA,1,2\nB,3,4\nTotal,4,6\n")
    assert len(read_queries(small.table(CLASSES), str(tmp_path / "q.csv"))[1].table) == 3


@pytest.mark.parametrize(
    ("content", "has_header"),
    [
        ("Sun,Hot,No\nSun,Cool,Yes\nRain,Hot,No\n", False),
        ("Fog,Hot,High,No\nSun,Hot,High,Yes\nSun,Cool,Low,No\nRain,Hot,Low,No\n", False),
        ("Ann,Sun,Hot,No\nBo,Sun,Cool,Yes\nCy,Rain,Hot,No\n", False),
        ("Fever,Cough,Illness\nFever,Cough,Flu\nNone,Cough,Cold\nFever,None,Flu\n", True),
        ("Student,1,2,Result\na,5,5,Fail\nb,4,3,Pass\n", True),
        ("Town,2020,2025,Zone\nAyr,5,5,N\nEly,4,3,S\n", True),
        ("Ayr,2020,2025,N\nEly,1990,2001,S\nRye,1985,1999,S\n", False),
        ("student,20,5,yes\nclerk,30,7,no\nclerk,40,9,yes\n", False),
        (",1,2,3\n1,0,4,5\n2,4,0,6\n3,5,6,0\n", True),
        ("1,2,3,a\n4,4,1,a\n2,7,1,b\n", False),
    ],
)
def test_headers(small, content, has_header):
    assert small.table(content).has_header is has_header


@pytest.mark.parametrize(
    "content",
    [
        CLASSES.replace("Class\n", "Class\nstring,continuous,continuous,discrete\nmeta,,,class\n"),
        CLASSES.replace("Class\n", "Class\ns,c,c,d\n"),
        CLASSES.replace("Class\n", "Class\n<chr>,<dbl>,<dbl>,<fct>\n"),
        "   x  y  Class\n   <dbl> <dbl> <chr>\n1  1  5  u\n2  2  6  u\n3  8  7  v\n4  9  10  v\n",
        "# A tibble: 4 × 4\n  id        x     y Class\n  <chr> <dbl> <dbl> <fct>\n"
        + "".join(f"{n} p{n}        {n}     7 M\n" for n in range(1, 5)),
        "┌───┬───┬───┐\n│ x ┆ y ┆ Class │\n│ --- ┆ --- ┆ --- │\n│ i64 ┆ f64 ┆ str │\n╞═══╪═══╡\n"
        + "│ 1 ┆ 2.5 ┆ u │\n" * 4,
        CLASSES + "\nMeasured in May, 2025\n",
        CLASSES + "Source: survey, 2025\n",
    ],
)
def test_types_and_notes_are_left_out(read, content):
    problem = read(content)
    assert (problem.dataset.feature_names, len(problem.dataset)) == (["x", "y"], 4)
    assert "left out" in problem.notes[0]


def test_a_first_line_that_could_be_a_row_of_a_rare_class_stops(small):
    stop = small.refusal("Red,Small,Cherry\nGreen,Small,Lime\nRed,Big,Apple\nGreen,Big,Apple\n")
    assert stop.fixes == ({"header": True}, {"header": False})


def test_a_faulty_last_row_with_a_long_name_is_no_note(read):
    assert "Line 6 has 5 cells" in str(read.refusal(CLASSES + "Mary Ann Lee,1,2,5,u\n"))


@pytest.mark.parametrize(
    ("header", "cells", "is_feature"),
    [
        ("Student No.", "11 47 23", False),
        ("ID_number", "11 47 23", False),
        ("Locker No", "311 147 223", False),
        ("parcel", "0042 1207 0042", False),
        ("No. of rooms", "3 4 2", True),
        ("Atomic number", "11 47 23", True),
        ("Children No.", "1 0 2", True),
        ("Mark", "08 15 09", True),
    ],
)
def test_ids_are_never_features(small, header, cells, is_feature):
    content = f"x,{header},Class\n" + "".join(f"1.5,{cell},a\n" for cell in cells.split())
    assert (header in small(content).dataset.feature_names) is is_feature


def test_long_codes_with_no_header_stop_but_sums_of_money_do_not(small):
    rows = "{},1.5,a\n{},2.5,a\n{},3.5,b\n{},4.5,b\n"
    stop = small.refusal(rows.format(8423021, 8510653, 902976, 8712289))
    assert stop.fixes == ({"id": "col1"}, {"features": "col1,col2"})
    assert len(small(rows.format(600000, 450000, 725000, 810000)).dataset.features) == 2


@pytest.mark.parametrize(
    ("content", "target"),
    [
        ("Class size,Score\n20,6.5\n30,7.5\n", "Score"),
        ("Survived,Age,Fare\n0,20,6.5\n1,30,7.5\n", "Survived"),
        ("class,a,b\nu,1,0\nv,0,1\nu,1,1\n", "class"),
        ("Class,Age,Smoker\nsick,60,1\nwell,30,0\nsick,55,1\n", "Class"),
        ("Survived,Age,Male\n0,60,1\n1,30,0\n", "Survived"),
        ("Category,x,Label\nu,1,p\nu,2,p\nv,3,q\n", "Label"),
        ("x,label\n" + "".join(f"{n},c{n}\n" for n in range(30)), "label"),
    ],
)
def test_targets(small, content, target):
    assert small(content).dataset.target.name == target


def test_two_signs_of_the_target_that_disagree_stop(small):
    stop = small.refusal("Survived,Age,Port\n0,20,S\n1,30,S\n1,40,C\n")
    assert stop.fixes[:2] == ({"target": "Survived"}, {"target": "Port"})


def test_a_y_of_words_is_a_sign_of_the_target(small):
    assert "y or set" in str(small.refusal("x,y,set\n1,A,train\n2,A,train\n5,B,test\n", "3"))


def test_a_query_that_fits_only_one_of_two_signs_settles_it(small):
    content = "Category,Price,Bought\nToy,10,yes\nBook,12,no\nToy,30,no\n"
    assert small(content, "Toy,11").dataset.target.name == "Bought"
    assert "could be" in str(small.refusal(content, "11"))


def test_a_question_mark_leaves_only_the_task_to_ask(small):
    content = "User,A,B,C,D\nAl,5,3,4,?\nBo,3,1,2,3\nCy,4,3,4,5\nDi,3,3,1,4\n"
    with pytest.raises(InputError) as caught:
        read_problem(small.table(content), None)
    assert caught.value.fixes == ({"task": "classification"}, {"task": "regression"})


def test_a_query_may_bring_its_own_name(small):
    problem = small(CLASSES, "Zoe,3,4")
    assert (problem.query_name, problem.query, problem.dataset.name(0)) == ("Zoe", (3, 4), "a")
    assert small(CLASSES.replace("Name", "Colour"), "e,3,4").query == ("e", 3, 4)
    assert small("Colour,x,Class\nred,1,u\nblue,2,u\n", "green,3").query == ("green", 3)


def test_a_query_may_spell_yes_and_no_its_own_way_but_not_shorten_other_words(small):
    content = "Fever,Cough,Sex,Flu\nYes,No,Male,u\nNo,Yes,Male,u\nYes,No,Female,v\n"
    assert small(content, "Y,0,male").query == ("Yes", "No", "Male")
    assert "Female or Male" in str(small.refusal(content, "Y,N,M"))


def test_a_target_taken_for_being_last_is_called_so(small):
    content, words = "x,y,Team\n1,2,a\n3,4,a\n", "because it is the last column"
    assert words in small(content).notes[0]
    assert words in str(small.refusal(content, "1,2,3,4"))


@pytest.mark.parametrize(
    ("labels", "classes"),
    [("Na Mg K", ("K", "Mg", "Na")), ("NA Mg K", ("K", "Mg")), ("Na Yes No", ("No", "Yes"))],
)
def test_sodium_is_a_label(read, labels, classes):
    content = "x,c\n" + "".join(f"1,{label}\n" for label in labels.split())
    assert read(content).dataset.classes == classes


def test_arff_is_read_as_weka_reads_it(read):
    rows = "% it's data\n1, 9, 'Crohn\\'s, mild' % first\n2\t2\t\"50% off\"\n3 1 NA\n"
    problem = read(ARFF % "'Crohn\\'s, mild', \"50% off\", NA" + "@data\n" + rows)
    assert read.rows(problem) == [(1, "9", "Crohn's, mild"), (2, "2", "50% off"), (3, "1", "NA")]


def test_declared_types_settle_the_task(read):
    assert read(ARFF % "20,30" + "@data\n1,1,20\n2,2,30\n").dataset.task is Task.CLASSIFICATION
    assert read(ARFF % "a" + "@data\n0,1,a\n1,2,a\n", target="id").dataset.task is Task.REGRESSION
    assert 'Line 6, code: "7"' in str(read.refusal(ARFF % "a" + "@data\n1,7,a\n"))


@pytest.mark.parametrize(
    ("header", "words"),
    [
        ("Wt,Ht", "more like Weight"),
        ("Height (cm),Weight (lb)", "in lb"),
        ("height_in,weight", "in in"),
    ],
)
def test_a_second_table_that_seems_swapped_or_in_other_units_stops(small, header, words):
    table = small.table("Height (cm),Weight,Class\n160,60 kg,a\n170,70 kg,b\n")
    with pytest.raises(InputError, match=words):
        read_queries(table, small.table(f"{header}\n165,65\n"))


def test_a_second_table_may_spell_a_unit_its_own_way(small):
    table = small.table("Height (cm),Weight (kg),Class\n160,60,a\n170,70,b\n")
    _, queries = read_queries(table, small.table("Weight (kilograms),height_cm\n65,165\n"))
    assert [column[0] for column in queries.dataset.features] == [165, 65]


def test_all_far_out_queries_share_one_remark(read):
    _, queries = read_queries(read.table(CLASSES), read.table("x,y\n2,6\n2,600\n3,7\n90,6\n"))
    (note,) = queries.notes
    assert "On line 3, y, 600, is far outside" in note
    assert "line 5" in note


@pytest.mark.parametrize("last", [["A", "B", "C", "D"], ["checked"] * 4])
def test_names_or_notes_are_not_predicted_while_other_words_could_be(knn, last):
    rows = zip(["flat,1", "flat,2", "house,5", "house,6"], last, strict=True)
    table = "Kind,Size,Extra\n" + "".join(f"{row},{extra}\n" for row, extra in rows)
    stopped = knn("explain --query 3", table)
    assert stopped.status == 2
    assert "--target Kind" in stopped.err
    # A query that uses those words as a feature leaves only the last column to predict.
    assert knn("explain --query flat,3 --format json", table).json["target"] == "Extra"


@pytest.mark.parametrize(("last", "status"), [("Name", 2), ("Notes", 2), ("Fruit", 0)])
def test_queries_that_bring_their_classes_do_not_make_names_the_target(knn, tmp_path, last, status):
    (tmp_path / "queries.csv").write_text("Kind,Size\nsoft,2\n")
    table = f"Kind,Size,{last}\nsoft,1,Fig\nsoft,2,Plum\nhard,5,Pear\nhard,6,Quince\n"
    assert knn("predict - queries.csv", table).status == status


@pytest.mark.parametrize(
    "cells",
    [
        ["5'8\"", "6'", "5' 2"],
        ["5 ft 8 in", "6ft 1", "5′2″"],
        ["4:10", "6:30"],
        ["1/2", "3/4", "2"],
    ],
)
def test_amounts_in_two_parts_are_not_measured_as_labels(small, cells):
    table = "Size\tWeight\tClass\n" + "".join(f"{cell}\t150\tu\n" for cell in cells)
    assert small.refusal(table, features="Size,Weight").fixes == ({"exact_labels": True},)


def test_ranges_of_numbers_are_labels(small):
    table = "Age,Pay,Class\n<=30,1,u\n31-40,2,v\n>40,3,v\n"
    assert small(table, features="Age,Pay").dataset.features[0].labels == ("31-40", "<=30", ">40")


def test_tune_suggests_no_column_of_distances_since_it_could_not_use_one(knn):
    stopped = knn("tune --metric given", CLASSES)
    assert "square matrix" in stopped.words
    assert "--features" not in stopped.err


def test_a_minus_sign_and_a_hyphen_are_one_class(read):
    assert read("x,Class\n1,+\n2,-\n3,−\n4,-\n").dataset.classes == ("+", "-")


def test_a_dollar_sign_shows_that_a_comma_groups_thousands(small):
    assert small.rows(small("Loan\tClass\n$40,000\tu\n$142,000\tv\n"))[0] == (40_000, "u")
    assert "thousands or a decimal" in small.refusal("Pay\tClass\n€1,859\tu\n€1,799\tv\n").message


def test_a_short_query_is_offered_the_first_features(knn):
    table = "Age,Sex,Size,Sport\n20,F,S,Golf\n30,M,L,Polo\n25,F,S,Golf\n40,M,L,Polo\n"
    assert "--features Age,Sex" in knn("explain --query 25,F", table).err


def test_two_sets_have_a_jaccard_distance(knn):
    line = "distance {a,b,c} {b,c,d} --metric jaccard"
    assert knn(f"{line} --format json").json["distance"] == 1 - 2 / 4
    assert "Features: a, b, c and d." in knn(line).words


def test_a_first_line_that_could_be_a_header_of_numbers_stops(small):
    rows = "\nA,1,2,u\nB,2,3,u\nC,6,7,v\n"
    assert small.refusal("Zone,1,2,Kind" + rows).fixes == ({"header": True}, {"header": False})
    for first in "D,1,2,w", "Origin,0,1,u", "Origin,4,1,w":
        assert len(small(first + rows).dataset) == 4


def test_labels_that_look_like_amounts_can_be_compared(knn):
    table = "Season,Slot,Win\n2021/22,9:00,Yes\n2022/23,11:00,No\n"
    assert knn("explain --query 2021/22,9:00 --k 1 --metric hamming", table).status == 0
    assert knn("explain --query Season=2021/22 --k 1", table).status == 0


@pytest.mark.parametrize("text", [CLASSES + "\nlabels = [u, v]\n", CLASSES + '"x <- c(1)",3,3,u\n'])
def test_a_table_that_mentions_code_is_a_table(small, text):
    assert small(text).dataset.classes == ("u", "v")


@pytest.mark.parametrize(
    ("sets", "distance"), [("'{ice cream}' '{ice cream, tea}'", 0.5), ("{} {a}", 1)]
)
def test_a_member_of_a_set_may_have_spaces(knn, sets, distance):
    assert knn(f"distance {sets} --metric jaccard --format json").json["distance"] == distance


def test_bits_in_braces_are_no_set(knn):
    assert "0s and 1s without" in knn("distance {1,0,1,1} {1,1,0,1} --metric jaccard").words


def test_a_query_that_names_a_likely_target_is_told_how_to_predict_it(small):
    table = "x,bought\n" + "".join(f"{row * 3},{row % 2}\n" for row in range(30))
    assert "To predict bought" in " ".join(small(table, "x=4,bought=1").notes)
    assert "To predict" not in " ".join(small(table, "x=4").notes)
