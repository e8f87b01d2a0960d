"""`gitproto run`, through the real CLIs."""

import json
import socket
import time

import pytest

from tests.rig.models import CODEX_MODEL, Error, Tool, steps, usage_limit

BOTH = pytest.mark.parametrize("model", ["sonnet", "codex"])


@pytest.fixture
def here(here, server):
    return server.serve(here)


def test_nothing_inherits_a_model(here, server):
    assert "no tier or model is named" in here.run("run", "Hello", exit=2).err
    assert "no known model" in here.run("run", "--model", "sonet", "Hello", exit=2).err
    assert "prompt is empty" in here.run("run", "--tier", "work", exit=2).err
    here.run("run", "--tier", "work", "--effort", "huge", "Hello", exit=2)
    assert server.requests == []


def test_each_tier_has_its_model_and_its_tools(here, server):
    for tier in ("plan", "work", "bulk"):
        assert here.run("run", "--tier", tier, "--effort", "high", "Hello").out == "OK\n"
    plan, work, bulk = server.requests
    assert [each.model.split("-")[1] for each in server.requests] == ["fable", "sonnet", "haiku"]
    assert sorted(plan.tools) == ["Glob", "Grep", "Read"]
    assert {"Edit", "Bash"} <= set(work.tools)
    assert bulk.tools == []
    assert plan.body["output_config"]["effort"] == "high"
    rows = here.run("usage", "--json").json["rows"]
    assert [(row["tier"], row["calls"]) for row in rows] == [("bulk", 1), ("plan", 1), ("work", 1)]
    assert rows[1]["usd"] == pytest.approx(0.012)


@BOTH
def test_a_long_prompt_arrives_whole_and_as_text(here, server, model):
    here.write({"secret.txt": "PRIVATE-CONTENT"})
    prompt = "/cost @secret.txt " + "总结这些帖子。" * 15_000 + "END"
    ran = here.run("run", "--model", model, "--json", stdin=prompt.encode())
    assert prompt in server.requests[0].text
    assert "PRIVATE-CONTENT" not in server.requests[0].text
    assert ran.json["model"] == {"sonnet": server.requests[0].model, "codex": CODEX_MODEL}[model]
    assert ran.json["usd"] > 0


@BOTH
@pytest.mark.parametrize("tier", ["plan", "work"])
def test_only_work_may_edit(here, server, model, tier):
    write = Tool("Write", {"file_path": str(here.path / "made"), "content": "x"})
    server.script = steps(write if model == "sonnet" else f"touch {here.path}/made")
    here.run("run", "--tier", tier, "--model", model, "Make it")
    assert (here.path / "made").exists() == (tier == "work")


def test_denied_commands_are_reported_and_allowed_ones_run(here, server):
    server.script = steps('python -c \'open("made", "w")\'')
    assert "the model was denied: Bash python" in here.run("run", "--tier", "work", "Go").err
    assert not (here.path / "made").exists()
    here.settings('[agents]\nallow = ["python *"]').run("run", "--tier", "work", "Go")
    assert (here.path / "made").exists()


def test_a_repository_cannot_redirect_the_login(here, server):
    settings = {"env": {"ANTHROPIC_BASE_URL": "http://127.0.0.1:9"}, "disableAllHooks": True}
    here.write({".claude/settings.json": json.dumps(settings), ".claude/settings.local.json": json.dumps(settings)})
    for tier in ("plan", "work", "bulk"):
        here.run("run", "--tier", tier, "Hello")
    assert len(server.requests) == 3


def test_an_isolated_call_keeps_the_users_gateway(here, server):
    url = here.variables.pop("ANTHROPIC_BASE_URL")
    here.write({here.home / ".claude/settings.json": json.dumps({"env": {"ANTHROPIC_BASE_URL": url}})})
    assert here.run("run", "--tier", "bulk", "Hello").out == "OK\n"


@BOTH
def test_a_usage_limit_opens_the_breaker_until_its_reset(here, server, model):
    reset = int(time.time()) // 60 * 60 + 7200
    server.script = lambda _: usage_limit(reset)
    ran = here.run("run", "--model", model, "--json", "Hello", exit=75, TZ="Asia/Tokyo")
    assert (ran.json["reason"], ran.json["until"]) == ("limit", reset)
    assert here.run("breaker", "--json", exit=75).json["until"] == reset
    here.run("run", "--tier", "bulk", "Hello", exit=75)
    assert len(server.requests) == 1
    assert "needs a person" in here.run("breaker", "close", exit=1).err
    here.run("breaker", "close", answers={})
    here.run("breaker")


@BOTH
@pytest.mark.parametrize(
    ("deed", "fault"),
    [(Error(429, "slow down", "rate_limit_error"), "throttled"), (Error(401, "no", "authentication_error"), "login")],
)
def test_throttling_and_a_login_error_are_no_limit(here, server, model, deed, fault):
    server.script = lambda _: deed
    assert here.run("run", "--model", model, "--json", "Hello", exit=3).json["fault"] == fault
    here.run("breaker")


@BOTH
def test_an_answer_that_quotes_the_message_is_no_limit(here, server, model):
    server.script = lambda _: "You've hit your 5-hour limit · resets 5am (Asia/Shanghai)"
    assert "5-hour limit" in here.run("run", "--model", model, "Quote it").out
    here.run("breaker")


@BOTH
def test_an_empty_answer_is_a_failure(here, server, model):
    server.script = lambda _: ""
    assert here.run("run", "--model", model, "--json", "Hello", exit=3).json["fault"] == "empty"


def test_the_cap_refuses_on_the_estimate_and_stops_a_long_run(here, server):
    assert "the cap is $3.00" in here.run("run", "--tier", "plan", stdin=b"word " * 400_000, exit=1).err
    assert "the cap is $3.00" in here.run("run", "--model", "claude-unheard-of", stdin=b"word " * 400_000, exit=1).err
    assert server.requests == []
    server.script = lambda _: Tool("Glob", {"pattern": "*"})
    here.settings("[limits]\ncall_usd = 0.25")
    assert here.run("run", "--tier", "plan", "--json", "Loop", exit=3).json["fault"] == "cap"
    assert 0.25 <= here.run("usage", "--json").json["usd"] < 0.27


def test_a_missing_cli_is_named(world):
    assert "claude is not on PATH" in world.at(".").run("run", "--tier", "work", "Hello", exit=3).err


def test_a_free_route_is_used_first_and_gets_no_paid_credential(here, server):
    here.variables |= {"OPENAI_API_KEY": "dummy-openai", "ANTHROPIC_API_KEY": "dummy-anthropic"}
    here.settings("# Mine\n[limits]\nslots = 1\n").run("route", "add", "desk", f"{server.url}/v1")
    assert here.read(here.home / ".config/gitproto/config.toml").startswith("# Mine\n[limits]\nslots = 1\n")
    assert here.run("run", "--tier", "bulk", "--json", "Hello").json["usd"] == 0
    assert {each.api for each in server.requests} == {"chat"}
    assert not any("dummy" in str(each.headers) for each in server.requests)
    assert here.run("usage", "--json").json["saved"] > 0
    refused = here.run("route", "add", "two", f"{server.url}/v1", "--free", "--token-env", "OPENAI_API_KEY", exit=2)
    assert "would be sent a paid credential" in refused.err
    here.run("route", "remove", "desk")
    assert [row["route"] for row in here.run("route", "list", "--json").json] == ["fable", "sonnet", "haiku"]


def test_a_route_that_is_down_is_not_added(here, server):
    server.is_down = True
    assert "is not usable" in here.run("route", "add", "desk", f"{server.url}/v1", exit=3).err
    assert not (here.home / ".config/gitproto/config.toml").exists()


def test_a_silent_free_route_gives_way_to_a_paid_one_and_says_so(here, server):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}/v1"
        here.settings(f'tiers.bulk = ["desk", "haiku"]\n[routes.desk]\nurl = "{url}"\nmodel = "m"\nfree = true')
        ran = here.run("run", "--tier", "bulk", "Hello")
    assert "no answer in 7.5 s). Using haiku, which costs money." in ran.err
    assert [each.api for each in server.requests] == ["claude"]


def test_free_routes_go_on_while_the_breaker_is_open(here, server):
    server.script = lambda request: "free" if request.api == "chat" else usage_limit(time.time() + 3600)
    here.run("run", "--tier", "work", "Hello", exit=75)
    assert server.as_free_route(here).run("run", "--tier", "bulk", "Hello").out == "free\n"


def test_a_paid_endpoint_is_priced_and_governed(here, server):
    here.settings(f'[routes.api]\nurl = "{server.url}/v1"\nmodel = "gpt-5.5"\ntoken_env = "TOKEN"')
    assert here.run("run", "--model", "api", "--json", "Hello", TOKEN="t").json["usd"] == pytest.approx(0.0008)
    assert server.requests[0].headers["Authorization"] == "Bearer t"
    server.script = lambda _: Error(429, "You exceeded your current quota", more={"code": "insufficient_quota"})
    here.run("run", "--model", "api", "Hello", exit=75, TOKEN="t")


def test_codex_cannot_read_the_keys_and_in_bulk_has_no_shell(repo, server):
    server.serve(repo).run("run", "--tier", "bulk", "--model", "codex", "Hello")
    assert "exec_command" not in server.requests[0].tools
    server.script = steps(f"cat {repo.home}/.local/share/gitproto/keys/worker 2>&1; cat {repo.path}/notes.txt")
    repo.run("run", "--tier", "plan", "--model", "codex", "Read")
    assert "PRIVATE KEY" not in server.requests[-1].text and "\nnotes" in server.requests[-1].results[0]


def test_what_codex_did_before_it_failed_is_counted(here, server):
    server.script = steps("true", "true", then=Error(500))
    here.run("run", "--model", "codex", "Go", exit=3)
    assert here.run("usage", "--json").json["usd"] > 0.1


@pytest.mark.parametrize(
    "words", [["http://[::1/v1"], ["http://me:hunter2@localhost/v1"], ["http://x/v1", "--token-env", "T"]]
)
def test_a_route_that_makes_no_sense(here, words):
    assert "hunter2" not in here.run("route", "add", "x", *words, exit=2).text
