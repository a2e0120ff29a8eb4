"""It behaves as a library."""

import doctest
import inspect
import pydoc
import subprocess
import sys
from pathlib import Path

import pytest
import typer

import knn_cli as knn
from knn_cli.cli.app import Commands

FUNCTIONS = ["check", "compare", "distance", "explain", "plot", "practice", "predict", "tune"]
EVERYTHING = """
import csv, decimal, gc, logging, os, random, sys, warnings
import matplotlib, numpy

def state():
    return (
        csv.field_size_limit(), decimal.getcontext().prec, gc.get_threshold(), dict(os.environ),
        logging.getLogger("matplotlib").level, random.getstate(), sys.excepthook, sys.stdout,
        list(warnings.filters), numpy.geterr(), dict.copy(matplotlib.rcParams),
    )

import matplotlib.figure
before = state()
import knn_cli as knn
assert [name for name in sys.modules if name.startswith("knn_cli.api")] == []
knn.check("fitness", answer="Fit")
knn.explain(([[1, 2], [3, 4]], ["a", "b"]), [1, 1]).save("lesson.html")
knn.plot("fitness").save("plot.png")
str(knn.tune("iris")), str(knn.practice(count=1))
assert state() == before
assert not {"pandas", "polars", "sklearn", "typer"} & set(sys.modules)
"""


def test_it_prints_nothing_changes_nothing_and_loads_no_optional_library(program):
    done = subprocess.run([sys.executable, "-c", EVERYTHING], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


@pytest.mark.parametrize("name", FUNCTIONS)
def test_each_function_has_an_example_that_holds(name, usual_environment):
    function = getattr(knn, name)
    test = doctest.DocTestParser().get_doctest(function.__doc__, {name: function}, name, "", 0)
    failed, attempted = doctest.DocTestRunner().run(test)
    assert (failed, attempted > 0) == (0, True)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_every_option_of_a_command_is_in_its_functions_signature_and_help(name):
    function = getattr(knn, name)
    command = Commands().get_command(typer.Context(Commands()), name)
    options = {option.name for option in command.params}
    keywords = set(inspect.signature(function).parameters)
    assert options - keywords <= {"format", "output", "ascii", "step"}
    assert keywords - options - {"progress", "truth", "ax"} == (
        set() if name == "distance" else {"like"}
    )
    assert "metric=None" in pydoc.render_doc(function)


def test_a_signatures_defaults_are_the_real_ones():
    arguments = inspect.signature(knn.explain).bind("income")
    arguments.apply_defaults()
    assert knn.explain(**arguments.arguments).to_dict() == knn.explain("income").to_dict()


def test_the_public_names_are_few():
    assert sorted(knn.__all__) == ["InputError", "Result", *FUNCTIONS]


def test_an_error_speaks_python_and_its_fix_works():
    with pytest.raises(knn.InputError, match="Try: metric='minkowski'") as raised:
        knn.explain("fitness", metric="cosine", p=2)
    assert "--" not in str(raised.value)
    assert knn.explain("fitness", **{"metric": "cosine", "p": 2} | raised.value.fixes[0]).p == 2


@pytest.mark.parametrize(
    ("keywords", "says"),
    [
        ({"scael": "minmax"}, "Did you mean scale"),
        ({"k": 2.5}, "whole number"),
        ({"k": True}, "whole number"),
        ({"query": []}, "empty"),
        ({"query": [160, [60]]}, "is a list"),
        ({"query": [160, float("nan")]}, "missing='skip'"),
        ({"scale_by": {"Height": (5, 1)}}, "lower number to a higher"),
    ],
)
def test_a_bad_keyword_is_named(keywords, says):
    with pytest.raises(knn.InputError, match=says):
        knn.explain("fitness", **keywords)


def test_an_unknown_attribute_lists_the_known_ones():
    lesson = knn.explain("fitness")
    assert "prediction" in dir(lesson)
    with pytest.raises(AttributeError, match="neighbours"):
        lesson.neighbors  # noqa: B018


def test_saving_never_replaces_the_table(usual_environment):
    table = Path("table.txt")
    table.write_text("x,label\n1,a\n2,b\n")
    with pytest.raises(knn.InputError, match="is an input"):
        knn.explain(table, 1).save("table.txt")
    assert table.read_text() == "x,label\n1,a\n2,b\n"


def test_the_example_notebook_runs_in_a_kernel(program, request):
    import nbclient
    import nbformat

    notebook = nbformat.read(request.config.rootpath / "docs" / "fitness.ipynb", as_version=4)
    nbclient.NotebookClient(notebook, timeout=120).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert {output.output_type for output in outputs} == {"execute_result", "display_data"}
    lesson = outputs[1].data
    assert "Fit, with 2 of 3 votes" in lesson["text/plain"]
    assert "<math" in lesson["text/html"]
    assert "<img" in lesson["text/html"]
    assert "<html" not in lesson["text/html"]
