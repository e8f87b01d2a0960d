"""`gitproto answer`, through the real CLIs."""

import os
import re
import shutil
import signal
import threading
import time
from collections import Counter
from urllib.parse import unquote

import pytest

from tests.rig import sandbox
from tests.rig.authors import asked, authors, calls, document
from tests.rig.forger import Forger
from tests.rig.models import Error, usage_limit
from tests.rig.world import until

ENGLISH, CHINESE = "At what temperature does water boil?", "水在多少度沸腾？"
SHORT = ("answer", ENGLISH, "--rounds", "1", "--mode", "general")
RUN = "dual-model-answer"


@pytest.fixture
def here(here, server):
    server.script = authors()
    return server.serve(here)


def names(here, run=RUN):
    return sorted(file.name for file in (here.path / run).iterdir() if file.name != ".ledger")


def expected(rounds, final="final review", last="consensus"):
    titles = [title for k in range(1, rounds + 1) for title in (f"answer v{k}", f"review-{k}")]
    titles += [f"answer v{rounds + 1}", final]
    both = [f"{step:02} {side} {title}.md" for step, title in enumerate(titles, 1) for side in ("Claude", "Codex")]
    return ["00 index.md", *both, f"{2 * rounds + 3:02} {last}.md"]


def faulty(key, spoil, times=1):
    """The authors, with one document spoiled so many times."""
    left = [times]

    def write(it):
        if it.key != key or not left[0]:
            return document(it)
        left[0] -= 1
        return spoil(document(it))

    return authors(write)


@pytest.mark.parametrize(
    ("prompt", "files"), sandbox.sample([(CHINESE, expected(2, "终审意见", "共识与分歧")), (ENGLISH, expected(2))], 2)
)
def test_a_whole_run(here, server, prompt, files):
    before = {*here.world.folder.rglob("*")}
    ran = here.run("answer", prompt)
    assert (names(here), len(files), len(calls(server))) == (files, 14, 12)
    assert "Research mode, 2 rounds, 12 calls" in ran.err and "counted against your Claude plan" in ran.err
    assert re.search(r"Step 4 of 7, review-2 +Claude: \w+ +\| Codex: \w+", ran.err)
    assert [line.rpartition("/")[2] for line in ran.out.split("\n")[:5]] == files[-5:]
    front, _, text = here.read(f"{RUN}/03 Codex answer v2.md").partition("\n---\n\n")
    assert text == document(next(it for it in calls(server) if it.key == ("Codex", "answer", 2)))
    for line in (
        "model: gpt-5.5",
        'targets: "02 Claude review-1.md"',
        'supersedes: "01 Codex answer v1.md"',
        "version: 2",
    ):
        assert line in front.split("\n")
    for page in (files[0], files[-1]):
        links = re.findall(r"\]\((.*?)\)", here.read(f"{RUN}/{page}"))
        assert len(links) >= 13 and {*map(unquote, links)} <= {*files}
    assert re.findall(r"^\| \[(\S+)\]", here.read(f"{RUN}/{files[-1]}"), re.M) == [
        "ClR1-01",
        "CxR1-01",
        "ClR2-01",
        "CxR2-01",
        "ClF-01",
        "CxF-01",
    ]
    assert "| Codex | gpt-5.5, high |" in here.read(f"{RUN}/{files[0]}")
    assert any(re.search(r"here about \d+ (words|characters)", each.prompt) for each in server.requests)
    assert "<b>" not in here.read(f"{RUN}/{files[-1]}")
    assert here.run("verify", RUN, "--json").json == {"documents": 14, "finished": True, "violations": []}
    assert "reads: prompt, 01 Codex answer v1.md, 01 Claude answer v1.md" in here.run("log", RUN).out
    # The CLIs keep their own folders.
    own = [here.path / RUN, *(here.home / name for name in (".local", ".claude", ".claude.json", ".codex", ".cache"))]
    made = {*here.world.folder.rglob("*")} - before
    assert [path for path in made if not any(map(path.is_relative_to, own)) and "/tmp/c" not in str(path)] == []


def test_each_call_gets_exactly_its_materials(here, server):
    prompt = "请分析：" + "".join(f"第{n}段话。" for n in range(20_000)) + "完"
    assert len(prompt.encode()) > 300_000
    here.run("answer", "-F", "-", "--mode", "general", stdin=prompt.encode())
    wanted = {
        ("answer", 1): "",
        ("review", 1): "peer,answer,1 own,answer,1",
        ("answer", 2): "own,answer,1 peer,review,1 peer,answer,1 own,review,1",
        # A diff shows the mark of the version before it, too.
        ("review", 2): "peer,answer,2 peer,answer,1 own,answer,2 own,review,1",
        ("answer", 3): "own,answer,2 peer,review,2 peer,answer,2 own,review,2",
        ("final", 0): "peer,answer,3 peer,answer,2 own,review,2",
    }
    for request in server.requests:
        if (it := asked(request)).kind != "smoke":
            marks = re.findall(r"mark\((\w),(\w+,\d)\)", request.text)
            seen = {f"{'own' if side == it.mark[5] else 'peer'},{rest}" for side, rest in marks}
            assert seen == set(wanted[it.kind, it.number].split())
            assert prompt in request.prompt
            assert not re.search("Claude|Codex|workflow:", request.prompt)
            assert not {"Bash", "Write", "Skill", "WebSearch"} & set(request.tools)


@sandbox.only_thorough
@pytest.mark.parametrize("rounds", [1, 3])
def test_other_numbers_of_rounds(here, server, rounds):
    here.run(*SHORT, "--rounds", rounds)
    assert (names(here), len(calls(server))) == (expected(rounds), 4 * rounds + 4)


def test_a_quiet_round_asks_whether_to_stop_and_the_final_review_still_runs(here, server):
    server.script = authors(lambda it: document(it, "important" if it.key == ("Codex", "review", 1) else "minor"))
    assert here.run(*SHORT, "--rounds", "4", "--json", exit=75).json["reason"] == "question"
    assert names(here)[-1] == "04 Codex review-2.md"
    assert "stopped early" in here.run("answer", "--resume", answers={"stop early": "stop"}).out
    assert (names(here), len(calls(server))) == (expected(2), 12)
    here.run("verify", RUN)


def test_a_folder_that_exists_is_asked_about_and_never_overwritten(here, server):
    here.write({f"{RUN}/01 Claude answer v1.md": "stale"})
    assert here.run(*SHORT, "--json", exit=75).json["reason"] == "question"
    here.run(*SHORT, "--resume", exit=2)
    here.run(*SHORT, "--new")
    assert (names(here, f"{RUN}-2"), here.read(f"{RUN}/01 Claude answer v1.md")) == (expected(1), "stale")
    here.run(*SHORT, "--resume")
    here.run("answer", "Another prompt", "--resume", exit=2)
    assert len(calls(server)) == 8


def test_a_dry_run_calls_and_writes_nothing(here, server):
    plan = here.run("answer", "Explain what this repo does in main.py", "--dry-run", "--json").json
    assert (plan["mode"], plan["calls"], plan["usd"] > 1) == ("general", 12, True)
    assert (server.requests, list(here.path.iterdir())) == ([], [])


def test_a_missing_side_stops_it(here, server):
    (here.world.folder / "agents/codex").unlink()
    assert "codex is not on PATH" in here.run(*SHORT, exit=3).err
    assert (server.requests, list(here.path.iterdir())) == ([], [])


@pytest.mark.parametrize("api", ["claude", "codex"])
def test_a_side_that_only_claims_to_search_stops_it(here, server, api):
    script = authors()
    server.script = lambda request: "OK, I searched the web." if request.api == api else script(request)
    assert "did not really search the web" in here.run("answer", ENGLISH, exit=3).err
    assert calls(server) == []


@pytest.mark.parametrize(
    ("body", "cause"),
    [("exit 0", "exited with 0 and no result"), ("echo 'error: unknown argument' >&2; exit 2", "unknown argument")],
)
def test_a_cli_that_ends_at_once_is_tried_twice_and_named(here, body, cause):
    (here.world.folder / "agents/codex").unlink()
    here.script("../agents/codex", f"echo >> {here.path}/launches; {body}")
    assert cause in here.run(*SHORT, exit=3).err
    assert here.read("launches") == "\n\n"
    assert names(here) == ["00 index.md"] and "paused" in here.read(f"{RUN}/00 index.md")


@pytest.mark.parametrize(
    ("deed", "status", "tries"), sandbox.sample([("", 3, 2), (Error(500), 3, 2), (Error(401), 3, 1), (None, 75, 1)], 2)
)
def test_a_failed_call_is_retried_once_and_a_login_or_limit_never(here, server, deed, status, tries):
    deed = usage_limit(time.time() + 3600) if deed is None else deed
    server.script = faulty(("Codex", "answer", 1), lambda _: (time.sleep(0.5), deed)[1], times=9)
    here.run(*SHORT, exit=status)
    assert Counter(it.side for it in calls(server)) == {"Claude": 1, "Codex": tries}
    assert names(here) == ["00 index.md"], "no first answer is in the folder before both are in"


def test_a_faulty_document_goes_back_twice_at_most(here, server):
    server.script = faulty(("Codex", "answer", 2), lambda text: text.replace("ClR1-01", "It"), times=4)
    assert "do not answer ClR1-01" in here.run(*SHORT, exit=1).err
    assert [it.is_redo for it in calls(server) if it.key == ("Codex", "answer", 2)] == [False, True, True]
    assert "03 Claude answer v2.md" in names(here)
    here.run(*SHORT, "--resume")
    assert "do not answer ClR1-01" in [each.prompt for each in server.requests if asked(each).is_redo][-1]
    assert len(calls(server)) == 12


def test_a_list_item_that_was_dropped_silently_is_put_before_the_reviewer(here, server):
    server.script = faulty(("Claude", "answer", 2), lambda text: text.replace("- sugar\n", ""))
    here.run(*SHORT)
    finals = {asked(each).side: each.prompt for each in server.requests if asked(each).kind == "final"}
    assert "are gone:\n* sugar\n" in finals["Codex"] and "are gone" not in finals["Claude"]


def test_a_huge_answer_goes_by_its_file_and_is_not_cut(here, server):
    sizes, script = [], faulty(("Claude", "answer", 1), lambda text: text.replace("- salt", "words " * 160_000))

    def looking(request):
        if asked(request).key == ("Codex", "review", 1):
            sizes.append(os.path.getsize(re.search(r"Read all of it in (\S+)", request.prompt)[1]))  # noqa: PTH202
            return Error(401)
        return script(request)

    server.script = looking
    here.settings("limits.call_usd = 20").run(*SHORT, exit=3)
    assert sizes[0] > 960_000


@sandbox.only_thorough
def test_killed_at_each_step_it_repeats_no_finished_call(here, server):
    """Each time Claude's reply is in, and Codex's is not."""
    script, killed = authors(), set()

    def killing(request):
        if (it := asked(request)).side == "Codex" and it.key not in killed:
            killed.add(it.key)
            # A name that starts with a dot is a file that is still being written.
            until(lambda: sum(file.name[0] != "." for file in here.home.rglob("*Claude*")) >= len(killed))
            os.kill(run.pid, signal.SIGKILL)
        return script(request)

    server.script = killing
    while (run := here.spawn(*SHORT, "--resume")).finish().status == -signal.SIGKILL:
        here.run("verify", RUN)
    assert (len(killed), names(here)) == (5, expected(1))
    assert set(Counter(asked(each).key for each in server.requests if each.api == "claude").values()) == {1}


def test_both_sides_work_at_once_within_the_limit_and_in_the_background(here, server):
    script, meeting = authors(), threading.Barrier(2, timeout=30)
    server.script = lambda request: (meeting.wait(), script(request))[1]
    assert "job's limit" in here.run(*SHORT, "--max-cost", "0.05", exit=1).err
    name = here.run(*SHORT, "--resume", "--max-cost", "1", "--detach", "--json").json["id"]
    assert here.run("wait", name).json["usd"] < 1


def test_one_model_on_both_sides_is_labelled_in_every_document(here, server):
    def write(request):
        it = asked(request)
        it.side = "Codex" if "from Cx" in request.prompt else "Claude"
        return document(it)

    server.script = write
    here.run(*SHORT, "--codex-model", "opus")
    assert all("one model wrote both sides" in here.read(f"{RUN}/{name}") for name in names(here))


def test_verify_catches_what_was_edited_removed_skipped_or_read_wrongly(here, server):
    here.run(*SHORT)
    shutil.move(here.path / RUN, here.path / "moved")
    root = re.search(r"`(\w{40})`", here.read("moved/00 index.md"))[1]
    here.run("verify", "moved")
    stranger = here.world.at("here", "stranger")
    assert stranger.run("verify", "moved", "--json", exit=1).codes == {"unpinned"}
    stranger.run("verify", "moved", "--root", root)
    here.write({"moved/03 Codex answer v2.md": "better", "moved/05 consensus.md": None})
    assert here.run("verify", "moved", "--json", exit=1).codes == {"edited", "missing"}

    forger = Forger(here.world.at("here/moved/.ledger"))
    start = forger.clone.git("rev-list", "--reverse", "dual-claude").split()[1]
    forger.key = lambda _: here.home / ".local/share/gitproto/keys/dispatcher"
    common = {
        "Task": "answer",
        "Event": "document",
        "Role": "dispatcher",
        "Iteration": 0,
        "Previous": start,
        "Digest": "0",
    }
    for code, name in (("reads", "01 Claude answer v1.md"), ("sequence", "02 Claude review-1.md")):
        forger.entry(
            "dispatcher", common | {"Document": name, "Reads": ["prompt", "01 Codex answer v1.md"]}, parents=[start]
        )
        assert code in stranger.run("verify", "moved", "--root", root, "--json", exit=1).codes
    assert here.run("verify", "moved", "--json", exit=1).codes == {"rewound"}
