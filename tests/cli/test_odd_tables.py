"""Every command on tables at the edges: each gives a result or a refusal, and fits the screen."""

import pytest
from rich.cells import cell_len

HEADER = "x,y,label\n"
TABLES = {
    "one row": HEADER + "1,2,a\n",
    "one class": HEADER + "1,2,a\n3,1,a\n2,5,a\n",
    "twelve classes": HEADER
    + "".join(f"{n * 3},{n * 5 % 7 + 1},kind {n % 12}\n" for n in range(24)),
    "all equal": HEADER + "2,2,a\n2,2,b\n" * 3,
    "a constant column": HEADER + "1,2,a\n3,2,b\n4,2,a\n",
    "many tied": HEADER + "1,2,a\n3,2,b\n" * 150,
    "long names": f"name,x,y,{'長い' * 30}\n"
    + "".join(f"{'名前' * 25}{n},{n + 2},{n * n},{'very long ' * 9}{n % 2}\n" for n in range(4)),
    "huge and tiny": HEADER + "1e99,1e-99,a\n-1e99,2e-99,b\n3,4,a\n",
    "far from zero": HEADER + "".join(f"{10**30 + n},{n},{'ab'[n % 2]}\n" for n in range(3)),
    "regression": "x,y,price\n1,2,-10.5\n3,1,0\n2,2,7.25\n5,5,1e3\n",
}
LINES = [
    "explain --query 2,2",
    "explain --query 2,2 --scale zscore --weights distance --format markdown",
    "explain --query 1,3 --metric cosine --ties first",
    "compare --query 2,2",
    "plot --query 2,2 --scale minmax",
    "tune --k-max 1",
    "check --query 2,2 --distances 1=3.5 --neighbours 1",
    "practice - --count 1 --seed 1",
]


@pytest.mark.parametrize("name", TABLES)
@pytest.mark.parametrize("line", LINES)
def test_an_odd_table_is_handled(knn, name, line):
    shown = knn(line, TABLES[name])
    needs_two_rows = name == "one row" and line.startswith(("tune", "practice"))
    assert shown.status in ((2,) if needs_two_rows else (0, 1)), shown.err
    assert shown.out or needs_two_rows
    if "markdown" not in line and name not in ("huge and tiny", "far from zero"):
        assert max(map(cell_len, shown.out.splitlines()), default=0) <= 80
