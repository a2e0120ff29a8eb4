"""The live slides as a process, and as a server of our own on this computer."""

import json
import os
import re
import signal
import subprocess
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import pytest

pytestmark = pytest.mark.usefixtures("homework")


def ask(address, body=None, path=None, **headers):
    url = urlsplit(address)
    connection = HTTPConnection(url.netloc, timeout=10)
    connection.request("GET" if body is None else "POST", path or url.path, body, headers)
    reply = connection.getresponse()
    answer = reply.status, reply.read().decode()
    connection.close()
    return answer


def send(server, *event):
    status, text = ask(server.address, json.dumps(event))
    assert status == 200, text
    return json.loads(text)


@pytest.mark.skipif(os.name == "nt", reason="needs Ctrl-C as a signal")
def test_it_serves_a_piped_table_until_ctrl_c(program):
    with open("gaps.csv") as table:
        process = subprocess.Popen(
            [*program, "present", "--query", "22,30", "--browser"],
            stdin=table,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=os.environ | {"BROWSER": "true"},
            text=True,
            # A shell's background job would otherwise pass on its deafness to Ctrl-C.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
    try:
        address = process.stdout.readline().strip()
        assert address.startswith("http://127.0.0.1:")
        assert "Ann" in ask(address, '["look", ""]')[1]
        process.send_signal(signal.SIGINT)
        _, remarks = process.communicate(timeout=10)
    finally:
        process.kill()
    assert process.returncode == 0
    assert "line 3" in remarks
    assert "Traceback" not in remarks


def test_it_answers_only_at_its_own_address(serve):
    server = serve("fitness")
    status, page = ask(server.address)
    assert status == 200
    assert "default-src 'none'" in page
    assert serve("fitness").path != server.path
    for body in None, '["key", "end"]':
        assert ask(server.address, body, Host="slides.example")[0] == 403
        for path in "/", "/gaps.csv", f"{server.path}/../gaps.csv", server.path[:-1]:
            assert ask(server.address, body, path)[0] == 404
    assert server.live.show.chapter == "question"


def test_bad_events_are_refused_and_change_nothing(serve):
    server = serve("fitness")
    before = send(server, "key", "end")
    unknown = [{}, ["k"], ["k", 3], ["k", "²"], ["key", "F13"], ["drag", ["a", 1]], ["up", "9"]]
    for body in "", "{", "[" * 5000, *map(json.dumps, unknown):
        status, why = ask(server.address, body)
        assert (status, "event" in why) == (400, True)
    for event, why in [
        (("k", "7"), "from 1 to 6"),
        (("metric", "jaccard"), "suit this table"),
        (("query", "<b>,60"), "&lt;b&gt;"),
    ]:
        reply = send(server, *event)
        assert why in reply["message"]
        assert reply["slide"] == before["slide"]


def test_a_table_s_text_stays_text(serve):
    Path("odd.csv").write_text('<i>x,<i>y,<i>z\n1,1,<img>\n2,4,<img>\n4,2,"""><img>"\n')
    server = serve("odd.csv", query="3,3")
    html = "".join(send(server, "key", "end").values())
    assert "&lt;img&gt;" in html
    assert "<img" not in html
    assert "<i>" not in html


def test_rows_that_share_a_spot_do_not_all_take_the_name_of_the_one_pointed_at(serve):
    rows = "".join(f"{n % 13},{n % 13},{'ab'[n % 2]}\n" for n in range(39))
    Path("twins.csv").write_text(f"x,y,Class\n{rows}")
    server = serve("twins.csv", query="12,12")
    send(server, "key", "end")
    slide = send(server, "point", server.live.canvas.position((0, 0)))["slide"]
    assert re.findall(r">([^<]*\bP1\b[^<]*)</text>", slide) == ["P1"]


def test_rows_can_be_removed_down_to_the_last(serve):
    server = serve("line.csv", query="3", k=4)
    send(server, "key", "end")
    send(server, "key", "x")
    for x in 7, 4, 2, 1:
        reply = send(server, "press", server.live.canvas.position((x, 0)))
    assert "last row must stay" in reply["message"]
    assert "1 of 1 vote" in reply["slide"]


def test_live_slides_and_a_file_are_not_asked_for_together(knn):
    assert "not both" in knn("present fitness --browser -o slides.html").words
