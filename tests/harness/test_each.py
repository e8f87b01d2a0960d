"""`run --each`, against a scripted endpoint."""

import json
import os
import signal
import time

import pytest

from tests.rig.models import Error
from tests.rig.world import until

EACH = ("run", "--tier", "bulk", "--each")
ROWS = [{"id": "1", "text": "café, 你好"}, {"id": "2", "text": "two\nlines"}, {"id": "3", "text": "three"}]
CSV = 'id,text\n1,"café, 你好"\n2,"two\nlines"\n3,three\n'


@pytest.fixture
def here(here, server):
    server.script = lambda request: f"<{request.prompt}>"
    return server.as_free_route(here)


def results(here, name="posts"):
    lines = here.read(f"{name}.answers.jsonl").split("\n")[:-1]
    return sorted(map(json.loads, lines), key=lambda row: row["line"])


def posts(here, number):
    here.write({"posts.txt": "".join(f"post {n}\n" for n in range(1, number + 1))})


def answered(here):
    file = here.path / "posts.answers.jsonl"
    return file.read_bytes().count(b"\n") if file.exists() else 0


@pytest.mark.parametrize(
    "content",
    [
        CSV,
        "\ufeff" + CSV.replace("\n", "\r\n"),
        'id;text\n1;café, 你好\n2;"two\nlines"\n3;three',
        'sep=|\nid|text\n1|café, 你好\n2|"two\nlines"\n3|three',
        'id\ttext\n1\tcafé, 你好\n2\t"two\nlines"\n3\tthree\n',
        "Posts of March\n\n" + CSV + "\n,\n",
        "Posts of March,\n" + CSV.replace("text", " text "),
    ],
)
def test_a_table_as_people_save_it(here, content):
    here.write({"posts.CSV": content})
    here.run(*EACH, "posts.CSV", "Rate {{TEXT}}")
    assert [(row["record"], row["answer"]) for row in results(here)] == [(row, f"<Rate {row['text']}>") for row in ROWS]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("posts.jsonl", b'{"text": "a"}\n{"text": \n\n{"text": "b"}\n', "not JSON"),
        ("posts.jsonl", b'{"text": "a"}\n{"other": 1}\n{"text": "b"}\n', "no field 'text'"),
        ("posts.jsonl", b'{"text": "a"}\n{"text": "\xe9"}\n{"text": "b"}\n', "not UTF-8"),
        ("posts.jsonl", b'{"text": "a"}\n"' + b"x" * (3 << 20) + b'"\n{"text": "b"}\n', "longer than"),
        ("posts.csv", b'id,text\n1,"unclosed\n2,a\n3,"b"\n', "quotes do not match"),
        ("posts.csv", b"id,text\n1,too,many\n2,a\n3,b\n", "3 cells"),
    ],
    ids=range(6),
)
def test_a_malformed_record_is_reported_by_line_and_the_rest_go_on(here, name, content, cause):
    here.write({name: content})
    ran = here.run(*EACH, name, "{{text}}", exit=1)
    assert cause in next(line for line in ran.err.split("\n") if line.startswith("line 2: "))
    assert [row["answer"] for row in results(here) if row["line"] != 2] == ["<a>", "<b>"]


def test_a_second_run_tries_only_the_errors(here, server):
    posts(here, 5)
    server.script = lambda request: Error(500) if request.prompt.endswith("3") else "fine"
    here.run(*EACH, "posts.txt", "Rate", exit=1)
    server.script, server.requests[:] = (lambda _: "mended"), []
    here.run(*EACH, "posts.txt", "Rate")
    assert [row["answer"] for row in results(here)] == ["fine", "fine", "mended", "fine", "fine"]
    assert [each.prompt for each in server.requests if "post" in each.prompt] == ["Rate\n\npost 3"]


def test_it_overwrites_no_other_file(here):
    posts(here, 3)
    here.run(*EACH, "posts.txt", "Rate")
    before = here.read("posts.answers.jsonl"), here.read("posts.txt")
    assert "another prompt or record" in here.run(*EACH, "posts.txt", "Translate", exit=2).err
    assert "no result of this job" in here.run(*EACH, "posts.txt", "Rate", "--out", "posts.txt", exit=2).err
    assert (here.read("posts.answers.jsonl"), here.read("posts.txt")) == before


def test_kills_and_an_outage_leave_each_record_answered_once_and_spend_nothing(here, server):
    server.serve(here)
    posts(here, 3000)
    for mark in (300, 900):
        job = here.spawn(*EACH, "posts.txt", "Rate")
        until(lambda: answered(here) > mark)  # noqa: B023
        os.kill(job.pid, signal.SIGKILL)
        job.finish()
    with (here.path / "posts.answers.jsonl").open("a") as torn:
        torn.write('{"line": 2999, "rec')
    job = here.spawn(*EACH, "posts.txt", "Rate")
    until(lambda: answered(here) > 1500)
    server.is_down = True
    time.sleep(1)
    server.is_down = False
    ran = job.finish()
    assert (ran.status, "Waiting for it" in ran.err) == (0, True)
    assert [row["answer"] for row in results(here)] == [f"<Rate\n\npost {n}>" for n in range(1, 3001)]
    assert {each.api for each in server.requests} == {"chat"}


def test_with_no_free_route_it_prices_the_job_and_pays_only_what_is_allowed(here, server):
    server.serve(here).settings("")
    posts(here, 5)
    assert "5 records left would cost about" in here.run(*EACH, "posts.txt", "Rate", exit=1).err
    assert server.requests == []
    for _ in range(2):
        assert "of the job's limit is left" in here.run(*EACH, "posts.txt", "Rate", "--max-paid", "0.0005", exit=1).err
    assert answered(here) == 2
    assert here.run("usage", "--json").json["usd"] <= 0.0005


def test_it_pays_during_an_outage_and_says_so(here, server):
    server.serve(here)
    server.is_down = True
    posts(here, 2)
    assert "Paying while the free route is down" in here.run(*EACH, "posts.txt", "Rate", "--max-paid", "1").err
    assert all("haiku" in row["model"] for row in results(here))


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        (",text\n0,a\n1,b\n", ["a", "b"]),
        ("text\na\nb; c\nd\n", ["a", "b; c", "d"]),
        ("text\na\nb|c\nd\ne|f\n", ["a", "b|c", "d", "e|f"]),
    ],
)
def test_no_row_is_taken_for_a_title_or_split_by_chance(here, content, texts):
    here.write({"posts.csv": content})
    here.run(*EACH, "posts.csv", "{{text}}")
    assert [row["record"]["text"] for row in results(here)] == texts


def test_bad_records_on_a_paid_route_do_not_open_the_breaker(here, server):
    here.settings(f'[routes.api]\nurl = "{server.url}/v1"\nmodel = "gpt-5.5"')
    server.script = lambda _: Error(400, "too long")
    posts(here, 7)
    assert "7 errors" in here.run("run", "--model", "api", "--each", "posts.txt", "Rate", "--max-paid", "1", exit=1).err
    here.run("breaker")


def test_what_waiting_cannot_mend_stops_it(here, server):
    server.script = lambda _: Error(401, "wrong token")
    posts(here, 2)
    assert "wrong token" in here.run(*EACH, "posts.txt", "Rate", exit=3).err
