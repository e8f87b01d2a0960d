"""A scripted model on loopback, for the real Claude Code and Codex and for OpenAI-compatible clients.

A script is a function from a Request to what the model does: a string, a Tool, a Search or an Error.
"""

import json
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count

from tests.rig import sandbox

CODEX_MODEL = "gpt-5.5"  # The one model in Codex's catalogue that takes plain function calls.
_QUIET = (
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
    "DISABLE_TELEMETRY",
    "DISABLE_ERROR_REPORTING",
    "DISABLE_AUTOUPDATER",
)
_CODEX_SETTINGS = """
model = "{model}"
model_provider = "scripted"
allow_login_shell = false
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features.plugins = false
features.apps = false

[model_providers.scripted]
name = "scripted"
base_url = "{url}/v1"
env_key = "CODEX_TEST_KEY"
request_max_retries = 0
stream_max_retries = 0
"""
_numbers = count(1)


@dataclass
class Tool:
    name: str
    input: dict


@dataclass
class Search:
    """A web search, and then this answer."""

    text: str


@dataclass
class Error:
    status: int
    message: str = "failed"
    kind: str = "api_error"
    headers: dict = field(default_factory=dict)
    more: dict = field(default_factory=dict)


def usage_limit(resets_at):
    """As a subscription's server says it, to either CLI."""
    unified = {"status": "rejected", "reset": str(int(resets_at)), "representative-claim": "five_hour"}
    headers = {f"anthropic-ratelimit-unified-{name}": value for name, value in unified.items()}
    return Error(429, "limit", "usage_limit_reached", headers, {"plan_type": "plus", "resets_at": int(resets_at)})


def shell(request, command):
    return Tool("Bash", {"command": command}) if request.api == "claude" else Tool("exec_command", {"cmd": command})


def steps(*commands, then="Done."):
    """A script that runs these commands, or uses these tools, one a turn."""

    def script(request):
        step = [*commands, None][min(len(request.results), len(commands))]
        return then if step is None else shell(request, step) if isinstance(step, str) else step

    return script


@dataclass
class Request:
    api: str
    body: dict
    headers: dict
    time: float = field(default_factory=time.time)

    @property
    def model(self):
        return self.body["model"]

    @property
    def text(self):
        """Every string in it."""
        return "\n".join(_strings(self.body))

    @property
    def prompt(self):
        """The last text that the user sent."""
        texts = [
            block if isinstance(block, str) else block.get("text")
            for message in self._messages
            if message.get("role") == "user"
            for block in (message["content"] if isinstance(message["content"], list) else [message["content"]])
        ]
        return [text for text in texts if text and not text.startswith("<system-reminder>")][-1]

    @property
    def results(self):
        blocks = [each for one in self._messages for each in (one, *(one.get("content") or ())) if type(each) is dict]
        kinds = ("tool_result", "function_call_output")
        return ["\n".join(_strings(b.get("content") or b.get("output"))) for b in blocks if b.get("type") in kinds]

    @property
    def tools(self):
        return [tool.get("name") or tool["type"] for tool in self.body.get("tools", ())]

    @property
    def _messages(self):
        return self.body.get("messages") or self.body["input"]


def _strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _strings(each)


class ModelServer(ThreadingHTTPServer):
    daemon_threads = True
    request_queue_size = 256

    def __init__(self, address=("127.0.0.1", 0)):
        super().__init__(address, _Handler)
        self.url = f"http://{address[0]}:{self.server_port}"
        self.script = lambda request: "OK"
        self.requests = []
        self.is_down = False
        self.busy = self.busiest = 0
        self.counting = threading.Lock()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, address):
        """Tests kill clients."""

    def serve(self, place):
        """Put the pinned CLIs on this place's PATH, with dummy logins for this server."""
        programs = place.world.folder / "agents"
        if not programs.exists():
            modules = sandbox.tool("node_modules")
            programs.mkdir()
            (programs / "claude").symlink_to(next(modules.glob("@anthropic-ai/claude-code-*/claude")))
            (programs / "codex").symlink_to(modules / "@openai/codex/bin/codex.js")
        place.variables |= dict.fromkeys(_QUIET, "1") | {
            "PATH": f"{programs}:{place.variables['PATH']}",
            "SHELL": str(sandbox.program("bash")),
            "ANTHROPIC_BASE_URL": self.url,
            "CLAUDE_CODE_OAUTH_TOKEN": "dummy-claude-token",
            "CLAUDE_CODE_MAX_RETRIES": "0",
            "CODEX_TEST_KEY": "dummy-codex-key",
        }
        place.write({place.home / ".codex/config.toml": _CODEX_SETTINGS.format(url=self.url, model=CODEX_MODEL)})
        return place

    def as_free_route(self, place, more=""):
        route = f'[routes.desk]\nurl = "{self.url}/v1"\nmodel = "local"\nfree = true\n'
        return place.settings(f'[tiers]\nbulk = ["desk", "haiku"]\n{route}{more}')


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    wbufsize = -1

    def log_message(self, *args):
        pass

    def do_GET(self):
        if self.server.is_down:
            self.close_connection = True
        elif self.path == "/v1/models":
            self._send(200, json.dumps({"data": [{"id": "local"}]}))
        else:
            self._send(404, "{}")

    def do_POST(self):
        server, body = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        apis = {"/v1/messages": "claude", "/v1/responses": "codex", "/v1/chat/completions": "chat"}
        if not (api := apis.get(self.path.partition("?")[0])):
            return self._send(404, "{}")
        if server.is_down and api == "chat":
            self.close_connection = True
            return None
        request = Request(api, body, dict(self.headers))
        with server.counting:
            server.requests.append(request)
            server.busy += 1
            server.busiest = max(server.busiest, server.busy)
        try:
            deed = server.script(request)
        except Exception as error:
            deed = Error(400, f"the script failed: {error!r}")
        finally:
            with server.counting:
                server.busy -= 1
        if isinstance(deed, Error):
            error = {"type": "error", "error": {"type": deed.kind, "message": deed.message, **deed.more}}
            return self._send(deed.status, json.dumps(error), deed.headers)
        if api == "chat":
            choice = {"message": {"role": "assistant", "content": deed}, "finish_reason": "stop"}
            return self._send(
                200, json.dumps({"choices": [choice], "usage": {"prompt_tokens": 100, "completion_tokens": 10}})
            )
        events = _claude_events(request, deed) if api == "claude" else _codex_events(deed)
        stream = "".join(f"event: {kind}\ndata: {json.dumps({'type': kind, **data})}\n\n" for kind, data in events)
        return self._send(200, stream, {"Content-Type": "text/event-stream"})

    def _send(self, status, text, headers=()):
        data = text.encode()
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", "Content-Length": len(data), **dict(headers)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)


def _claude_events(request, deed):
    number = next(_numbers)
    if isinstance(deed, Search):
        is_due = "WebSearch" in request.tools and not request.results
        deed = Tool("WebSearch", {"query": "a search"}) if is_due else deed.text
    if isinstance(deed, Tool):
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": deed.name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(deed.input)}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": deed}
    usage = {"input_tokens": 1000, "output_tokens": 100}
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": request.model, "content": []}
    yield "message_start", {"message": message | {"usage": usage}}
    yield "content_block_start", {"index": 0, "content_block": block}
    yield "content_block_delta", {"index": 0, "delta": delta}
    yield "content_block_stop", {"index": 0}
    yield (
        "message_delta",
        {"delta": {"stop_reason": "tool_use" if isinstance(deed, Tool) else "end_turn"}, "usage": usage},
    )
    yield "message_stop", {}


def _codex_events(deed):
    number, items = next(_numbers), []
    if isinstance(deed, Search):
        action = {"type": "search", "query": "a search"}
        items, deed = (
            [{"type": "web_search_call", "id": f"ws_{number}", "status": "completed", "action": action}],
            deed.text,
        )
    if isinstance(deed, Tool):
        call = {"call_id": f"call_{number}", "name": deed.name, "arguments": json.dumps(deed.input)}
        items.append({"type": "function_call", **call})
    else:
        content = [{"type": "output_text", "text": deed}]
        items.append({"type": "message", "id": f"msg_{number}", "role": "assistant", "content": content})
    yield "response.created", {"response": {"id": f"resp_{number}"}}
    for item in items:
        yield "response.output_item.added", {"item": item}
        yield "response.output_item.done", {"item": item}
    usage = {"input_tokens": 1000, "output_tokens": 100, "total_tokens": 1100}
    yield "response.completed", {"response": {"id": f"resp_{number}", "usage": usage}}
