import csv
import io
import random
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction

from hypothesis import given, settings
from hypothesis import strategies as st

from knn_cli.columns import NumberColumn
from knn_cli.errors import InputError

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=60)

decimals = st.decimals(-99_999, 99_999, places=2)
labels = st.sampled_from(["red", "Blue", "très_bon", "None", "हरा", "x-1"])
tables = st.lists(st.tuples(decimals, decimals, labels), min_size=1, max_size=8)
styles = st.sampled_from(["{:f}", "{:.4f}", "{:e}", "{:+f}", "{:,f}", "{:f}kg", "${:f}"])


def written(rows, separator, quote_all):
    if separator.startswith(" "):
        return "".join(separator.join(row) + "\n" for row in rows)
    text = io.StringIO()
    quoting = csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL
    csv.writer(text, delimiter=separator, quoting=quoting, lineterminator="\n").writerows(rows)
    return text.getvalue()


@seeded
@given(tables, styles, st.sampled_from([",", ";", "\t", "|", " ", "   ", " | "]), st.data())
def test_a_table_in_any_form_reads_back_the_same(read, table, style, separator, data):
    comma, header, title, quote_all = (data.draw(st.booleans()) for _ in range(4))
    marks = str.maketrans(",.", ".," if comma else ",.")
    rows = [[*(style.format(n).translate(marks) for n in row[:2]), row[2]] for row in table]
    text = written([["a", "b", "kind"]] * header + rows, separator, quote_all)
    text = ("My table\n\n" * title + text).replace("\n", data.draw(st.sampled_from(["\n", "\r\n"])))
    encoding = data.draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
    expected = [(Fraction(a), Fraction(b), label) for a, b, label in table]
    try:
        assert read.rows(read(text.encode(encoding))) == expected
    except InputError as error:
        assert {"decimal": "comma"} in error.fixes


ODD_CELLS = ["", "NA", "-", " 7 ", "0,125", "1,500", "1.500", "5kg", "x", '"q"', '"a\nb"', '"', "é"]
ODD_CELLS += ["1e-7", "-2E+20", "9" * 19, "0." + "0" * 30 + "1", "1e999", "Total", "---", "w" * 70]
ODD_CELLS += [" " * 70 + "3", "1\xa0000", '"1;2"', "\t", "007", "9223372036854775807", '""', "~~~"]
cells = st.one_of(
    *[st.integers(-999, 999).map(str), decimals.map(str)] * 3, st.sampled_from(ODD_CELLS)
)
lines = st.one_of(*[st.tuples(cells, cells, labels | cells)] * 9, st.lists(cells, max_size=4))


def outcome(reader, content):
    try:
        problem = reader(content)
    except InputError as error:
        return str(error), error.fixes
    dataset = problem.dataset
    numbers = [column for column in dataset.features if isinstance(column, NumberColumn)]
    figures = [(list(column.steps), column.summary, column.range) for column in numbers]
    rows = [dataset.row(index) for index in range(len(dataset))]
    return rows, dataset.classes, figures, problem.notes


@seeded
@given(st.lists(lines, max_size=20), st.sampled_from([",", ";", "\t", " ", "  "]), st.booleans())
def test_large_and_small_tables_are_read_alike(small, large, rows, separator, ends_line):
    content = "\n".join(separator.join(row) for row in [("a", "b", "c"), *rows]) + "\n" * ends_line
    assert outcome(large, content) == outcome(small, content)


tablelike = st.text("01259.,;|\t \n\n\n\"'-e%?aAé=#", max_size=80).map(str.encode)


@settings(seeded, max_examples=2 * seeded.max_examples)
@given(st.binary(max_size=80) | tablelike, st.none() | st.text('12.,;= a"', max_size=6))
def test_any_bytes_give_a_result_or_a_clear_error(read, content, query):
    with suppress(InputError):
        assert len(read(content, query).dataset) > 0


def test_a_really_large_table_keeps_every_digit(small):
    chance = random.Random(1)
    texts = [repr(chance.gauss(0, 10 ** chance.randint(-6, 6))) for _ in range(70_000)]
    (column,) = small("x,c\n" + "".join(f"{text},a\n" for text in texts)).dataset.features
    steps = [int(Decimal(text).scaleb(column.most_places)) for text in texts]
    assert column.steps.tolist() == steps
    assert column.summary[:3] == (len(steps), sum(steps), sum(step**2 for step in steps))
