"""List prices. The library that knows them takes longer to import than a call may add, so each price is kept."""

import json
import re
from contextlib import suppress
from dataclasses import astuple, dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from gitproto.files import replace_file
from gitproto.folders import state_folder
from gitproto.harness.call import Access, Provider, Request, Route, Tokens

# What a CLI adds to a prompt, with and without its tools, and the length of a usual answer.
_TOOLS_TOKENS, _BARE_TOKENS, _ANSWER_TOKENS, _SHORT_ANSWER_TOKENS = 15_000, 500, 2000, 300
_BYTES_A_TOKEN = 3


@dataclass(frozen=True)
class Price:
    """Dollars for a million tokens."""

    input: float
    output: float
    cached: float

    def of(self, tokens: Tokens) -> float:
        fresh = max(tokens.input - tokens.cached, 0)
        return (fresh * self.input + tokens.cached * self.cached + tokens.output * self.output) / 1e6


def estimate(route: Route, request: Request) -> float:
    """What one turn costs. A model that uses its tools takes more turns."""
    size = len((request.instructions + request.prompt).encode(errors="replace"))
    return estimate_size(route, size, request.access is not Access.NONE)


def estimate_size(route: Route, size: int, has_tools: bool) -> float:
    if route.is_free:
        return 0
    added, output = (_TOOLS_TOKENS, _ANSWER_TOKENS) if has_tools else (_BARE_TOKENS, _SHORT_ANSWER_TOKENS)
    return price(route.provider, route.model).of(Tokens(size // _BYTES_A_TOKEN + added, output))


@cache
def price(provider: Provider, model: str) -> Price:
    spec = find_spec("genai_prices")
    assert spec and spec.origin
    file, key = state_folder() / "prices.json", f"{provider} {model}"
    edition, kept = Path(spec.origin).stat().st_mtime, {}
    with suppress(OSError, ValueError, LookupError, TypeError):
        if (stored := json.loads(file.read_bytes()))["edition"] == edition:
            kept = dict(stored["prices"])
            return Price(*map(float, kept[key]))
    found = _look_up(provider, model.partition("[")[0])
    replace_file(file, json.dumps({"edition": edition, "prices": kept | {key: astuple(found)}}).encode())
    return found


def _look_up(provider: Provider, model: str) -> Price:
    """A model that is not listed costs what the dearest of its vendor's current ones does."""
    current = _current_models(provider)
    with suppress(LookupError):
        return _listed(current.get(model, model))
    return max(map(_listed, current.values()), key=lambda found: found.output)


def _listed(model: str) -> Price:
    from genai_prices import Usage, calc_price

    usages = (Usage(input_tokens=1000), Usage(output_tokens=1000), Usage(input_tokens=1000, cache_read_tokens=1000))
    return Price(*(float(calc_price(usage, model).total_price) * 1000 for usage in usages))


def _current_models(provider: Provider) -> dict[str, str]:
    """By family: the newest of each of Anthropic's, or OpenAI's newest generation."""
    from genai_prices.data import providers

    is_claude = provider is Provider.CLAUDE
    pattern = r"claude-([a-z]+)-(\d+(?:-\d)?)" if is_claude else r"gpt-(\d+(?:\.\d+)?)-([a-z]+)"
    [vendor] = (each for each in providers if each.id == ("anthropic" if is_claude else "openai"))
    found = [match for each in vendor.models if (match := re.fullmatch(pattern, each.id))]
    if is_claude:
        return {match[1]: match[0] for match in sorted(found, key=lambda match: float(match[2].replace("-", ".")))}
    newest = max(float(match[1]) for match in found)
    return {match[0]: match[0] for match in found if float(match[1]) == newest}
