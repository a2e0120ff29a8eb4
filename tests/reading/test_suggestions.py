"""Whatever stops a command, each command that it suggests runs."""

import random

import pytest

COLUMNS = {
    "Name": lambda chance, row: f"n{row}",
    "Student": lambda chance, row: str(row + 1),
    "Code": lambda chance, row: str(chance.randrange(10**6, 10**7)),
    "Height (cm)": lambda chance, row: f"{chance.uniform(150, 190):.1f}",
    "Distance": lambda chance, row: f"{chance.random():.2f}",
    "Pay": lambda chance, row: f"{chance.randint(20, 90)},{chance.randint(100, 999)}",
    "Rooms": lambda chance, row: str(chance.randint(1, 9)),
    "Flag": lambda chance, row: str(row % 2),
    "Hand": lambda chance, row: chance.choice(["left", "right"]),
    "Gene": lambda chance, row: chance.choice(["AA", "Aa"]),
    "Class": lambda chance, row: chance.choice("uv?" if row % 2 else "uv"),
    "Ticket": lambda chance, row: chance.choice(["17", "250", "903", "PC 4"]),
    "Sparse": lambda chance, row: "2.5" if row % 2 == 0 else "",
}


def awkward_case(seed):
    chance = random.Random(seed)
    names = chance.sample(list(COLUMNS), chance.randint(2, 5))
    rows = [[COLUMNS[n](chance, row) for n in names] for row in range(chance.choice([6, 25]))]
    values = [cell or "?" for cell in rows[1] if "," not in cell]
    query = ",".join(chance.sample(values, chance.randint(min(1, len(values)), len(values))))
    lines = [names, *rows] if chance.random() < 0.8 else rows
    if chance.random() < 0.1:
        lines = list(zip(*lines, strict=True))
    command = chance.choice(["explain", f"explain --query {query!r}", "compare", "tune --k-max 1"])
    return "".join(";".join(line) + "\n" for line in lines), f"{command} --format json"


def suggested(result):
    lines = (line.strip() for line in result.err.splitlines())
    return [line.removeprefix("knn ") for line in lines if line.startswith("knn ")]


@pytest.mark.parametrize(("metric", "cases"), [("", 70), ("jaccard", 30), ("cosine", 30)])
def test_every_suggested_command_runs(knn, metric, cases):
    tried = 0
    for seed in range(cases):
        table, command = awkward_case(seed)
        command += f" --metric {metric}" if metric else ""
        for line in suggested(knn(command, table)):
            result = knn(line, table)
            assert result.status == 0, (seed, table, command, line, result.err)
            tried += 1
    assert tried > (3 if metric else 40)


@pytest.mark.parametrize(
    ("command", "likely"),
    [("explain --query 30", "--target cost"), ("tune", "--target cost")],
)
def test_the_likely_answer_is_suggested(knn, command, likely):
    table = "age,sex,smoker,region,cost\n19,f,yes,west,16.5\n18,m,no,east,17.2\n28,m,no,east,44.9\n"
    assert any(line.endswith(likely) for line in suggested(knn(command, table)))
