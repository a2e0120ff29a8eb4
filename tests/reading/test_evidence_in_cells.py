"""Guesses about lines and cells, each beside the ordinary input that looks most like it."""

import pytest


@pytest.mark.parametrize(
    ("content", "cells"),
    [
        ('x\n1\n""\n9\n', ["1", "", "9"]),
        ("x\n1\n\n9\n\n\n", ["1", "", "9"]),
        ("x\n\n1\n9", ["", "1", "9"]),
        ("x,y\n1,2\n,\n9,8\n,\n", ["1", "", "9"]),
        ("x,y\n1,2\n\n9,8\n", ["1", "9"]),
        ("x\r\r\n1\r\r\n9\r\r\n", ["1", "9"]),
    ],
)
def test_an_empty_query_keeps_its_place_but_spacing_is_no_query(read, content, cells):
    assert list(read.table(content, every_row=True).fields[0].cells) == cells
