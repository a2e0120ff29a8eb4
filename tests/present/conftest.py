from pathlib import Path
from threading import Thread

import pytest

from knn_cli.api.present import present
from knn_cli.present.live import Live, Server

TABLES = {
    "given.csv": "Name,Distance,Class\nA,2.5,Cat\nB,1,Dog\nC,2.5,Dog\nD,4,Cat\nE,0.5,Cat\n",
    "matrix.csv": ",A,B,C,D,Class\nA,0,2,6,9,x\nB,2,0,5,8,x\nC,6,5,0,4,y\nD,9,8,4,0,y\n",
    "gaps.csv": "Name,Age,Pay,Buys\nAnn,25,40,no\nBob,35,,yes\nCy,45,80,yes\nDi,20,20,no\n",
    "sizes.csv": "Shirt,Size,Price,Sold\na,S,5,yes\nb,M,7,yes\nc,L,9,no\nd,L,4,yes\ne,S,9,no\n",
    "words.csv": "Sky,Wind,Play\nsun,low,yes\nrain,high,no\nsun,high,yes\nrain,low,no\n",
    "bits.csv": "a,b,c,Class\n1,0,1,u\n0,0,1,v\n1,1,0,u\n0,1,0,v\n",
    "line.csv": "x,Class\n1,a\n2,a\n4,b\n7,b\n",
    "foods.csv": "Name,Sweetness,Crunchiness,Juiciness,Weight,Kind of food\n"
    + "".join(
        f"Food {chr(65 + n)},{n * 3 % 10},{n * 7 % 9},{n * n % 8},{n * 5 % 11},"
        f"{('fruit', 'vegetable', 'protein')[n % 3]}\n"
        for n in range(14)
    ),
    "form.csv": "Timestamp,What is your name?,How many hours do you sleep on a school night?,"
    "How many minutes does it take you to get to school?,"
    "How many hours a day do you spend on your phone?,Are you a morning person or a night owl?\n"
    + "".join(
        f"2026/09/14 9:{10 + n}:00,Pupil {chr(65 + n)},{6 + n * 3 % 5},"
        f"{'' if n == 7 else 5 + n * 15 % 40},{1 + n * 5 % 7},"
        f"{('Morning person', 'Night owl')[n % 2]}\n"
        for n in range(24)
    ),
    "sepals.csv": "Sepal length (cm),Sepal width (cm),Petal length (cm),Petal width (cm),Species\n"
    + "".join(
        f"{4 + n * 7 % 5}.{n},{2 + n % 2}.{n * 3 % 10},{1 + n % 6}.4,0.{9 - n},"
        f"Iris-{('setosa', 'versicolor')[n % 2]}\n"
        for n in range(10)
    ),
    "results.csv": "Name,Hours of revision each week,Attendance in percent,Outcome of the year\n"
    + "".join(
        f"Alexandria Montgomery-{chr(65 + n)},{n * 7 % 20},{40 + n * 13 % 60},"
        f"{('Passed with distinction and a prize', 'Needs to take the exam again')[n % 2]}\n"
        for n in range(14)
    ),
}


@pytest.fixture
def homework(usual_environment):
    """Small invented tables, one for each form that homework takes, in the current folder."""
    for name, text in TABLES.items():
        Path(name).write_text(text)


@pytest.fixture
def serve(homework):
    """Starts the live slides for a table, in this process."""
    servers = []

    def start(data, **options):
        servers.append(Server(Live(present(data, **options).what_if)))
        Thread(target=servers[-1].serve_forever, args=[0.01], daemon=True).start()
        return servers[-1]

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()
