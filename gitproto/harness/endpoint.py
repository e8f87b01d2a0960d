"""An OpenAI-compatible server as a provider."""

import json
import os
import threading
import time
from dataclasses import replace
from urllib.parse import urlsplit

import urllib3

from gitproto.errors import WrongUsage
from gitproto.folders import settings_file
from gitproto.harness.call import Failure, Fault, Reply, Request, Route, Tokens
from gitproto.harness.limits import read_failure
from gitproto.loose import Loose
from gitproto.settings import path_in_settings
from gitproto.text import shorten

# With start-up, a caller knows within 8 seconds that a route is down.
PROBE_SECONDS = 7.5
_LARGEST_REPLY = 32 << 20
_PAID_CREDENTIALS = (
    *("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN", "OPENAI_API_KEY", "CODEX_API_KEY"),
)
_STATUS_FAULTS = {
    **dict.fromkeys((400, 413, 422), Fault.BAD_REQUEST),
    **dict.fromkeys((401, 403), Fault.LOGIN),
    402: Fault.LIMIT,
    429: Fault.THROTTLED,
}


class Server:
    """It gets the route's own token and no other credential, and no redirect is followed."""

    def __init__(self, route: Route) -> None:
        self.route = route
        endpoint, token = route.endpoint, _token(route)
        self._url = endpoint.url.rstrip("/")
        self._headers = {"Content-Type": "application/json"} | ({"Authorization": f"Bearer {token}"} if token else {})
        authorities = str(path_in_settings(endpoint.ca_file)) if endpoint.ca_file else None
        if proxy := _proxy_for(self._url):
            self._pool: urllib3.PoolManager = urllib3.ProxyManager(
                proxy, maxsize=endpoint.concurrency, ca_certs=authorities
            )
        else:
            self._pool = urllib3.PoolManager(maxsize=endpoint.concurrency, ca_certs=authorities)

    def models(self) -> list[str] | Failure:
        """The probe. A time-out on a socket covers neither a name's look-up nor a trickle, so it runs in a thread."""
        outcome: list[Loose | Failure] = []
        probe = threading.Thread(target=lambda: outcome.append(self._send("models", None, PROBE_SECONDS)), daemon=True)
        probe.start()
        probe.join(PROBE_SECONDS)
        found = outcome[0] if outcome else Failure(Fault.UNREACHABLE, f"no answer in {PROBE_SECONDS} s")
        return found if isinstance(found, Failure) else [model["id"].text for model in found["data"]]

    def ask(self, request: Request, seconds: float, most_tokens: int = 0) -> Reply:
        system = [{"role": "system", "content": request.instructions}] if request.instructions else []
        body: dict[str, object] = {
            "model": self.route.model,
            "messages": [*system, {"role": "user", "content": request.prompt}],
        }
        if request.effort:
            body["reasoning_effort"] = request.effort
        if request.schema:
            schema = {"name": "answer", "strict": True, "schema": request.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        if most_tokens:
            body["max_tokens"] = most_tokens
        if isinstance(found := self._send("chat/completions", json.dumps(body).encode(), seconds), Failure):
            return Reply(failure=found)
        if (choice := next(iter(found["choices"]), None)) is None:
            return Reply(failure=Failure(Fault.FAILED, "its reply is not a chat completion"))
        usage = found["usage"]
        cached = usage["prompt_tokens_details"]["cached_tokens"].count
        tokens = Tokens(usage["prompt_tokens"].count, usage["completion_tokens"].count, cached)
        is_cut = choice["finish_reason"].text == "length" and not most_tokens
        failure = Failure(Fault.BAD_REQUEST, "the answer was cut off at the server's token limit") if is_cut else None
        return Reply(choice["message"]["content"].text, self.route.model, tokens, failure=failure)

    def _send(self, path: str, body: bytes | None, seconds: float) -> Loose | Failure:
        try:
            response = self._pool.urlopen(
                "POST" if body else "GET",
                f"{self._url}/{path}",
                body=body,
                headers=self._headers,
                retries=False,
                redirect=False,
                timeout=urllib3.Timeout(connect=PROBE_SECONDS, read=max(seconds, 0.001)),
                preload_content=False,
            )
            data = response.read(_LARGEST_REPLY)
        except urllib3.exceptions.ReadTimeoutError:
            return Failure(Fault.TIMEOUT, f"no answer in {seconds:g} s")
        except (urllib3.exceptions.HTTPError, OSError) as error:
            return Failure(Fault.UNREACHABLE, str(error.__cause__ or error))
        if response.status == 200:
            return Loose.parse(data)
        error_said = Loose.parse(data)["error"]
        said = shorten(f"{error_said['message'].text or error_said.text} {error_said['code'].text}", 300)
        failure = read_failure(f"status {response.status} {said}", time.time())
        if failure.fault is Fault.LIMIT and response.status == 429:
            return failure
        return replace(failure, fault=_STATUS_FAULTS.get(response.status, Fault.FAILED))


def _token(route: Route) -> str:
    endpoint, hint = route.endpoint, f"mend routes.{route.name} in {settings_file()}"
    if endpoint.token_file:
        token = path_in_settings(endpoint.token_file).read_text(encoding="utf-8-sig", errors="replace").strip()
    elif not endpoint.token_env:
        return ""
    else:
        token = os.environ.get(endpoint.token_env, "").strip()
    if not token or not (token.isascii() and token.isprintable()):
        source = endpoint.token_file or endpoint.token_env
        raise WrongUsage(f"{source} holds no token for the route {route.name}", f"set it, or {hint}")
    if route.is_free and (
        token.startswith(("sk-ant-", "sk-proj-", "sk-svcacct-")) or token in map(os.environ.get, _PAID_CREDENTIALS)
    ):
        raise WrongUsage(f"the free route {route.name} would be sent a paid credential", f"give it its own: {hint}")
    return token


def _proxy_for(url: str) -> str | None:
    parts = urlsplit(url)
    if parts.hostname in ("localhost", "127.0.0.1", "::1") or not any(n.lower().endswith("_proxy") for n in os.environ):
        return None
    from urllib.request import getproxies, proxy_bypass

    if proxy_bypass(parts.netloc) or not (proxy := getproxies().get(parts.scheme)):
        return None
    if "://" in proxy and not proxy.lower().startswith(("http://", "https://")):
        raise WrongUsage(f"{parts.scheme}_proxy is not an HTTP proxy", f"list {parts.hostname} in no_proxy")
    return proxy if "://" in proxy else f"http://{proxy}"
