"""A model call: what is asked, of whom, and what came back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path

from gitproto.errors import EnvironmentFailure
from gitproto.settings import Endpoint


class Tier(StrEnum):
    PLAN = "plan"
    WORK = "work"
    BULK = "bulk"


class Effort(StrEnum):
    LOW = "low"
    MEDIUM = "medium"
    HIGH = "high"
    XHIGH = "xhigh"
    MAX = "max"


class Provider(StrEnum):
    CLAUDE = "claude"
    CODEX = "codex"
    ENDPOINT = "endpoint"


class Access(StrEnum):
    """What the model may do in the request's folder. An endpoint has no tools, whatever is asked."""

    NONE = "none"
    READ = "read"
    EDIT = "edit"


@dataclass(frozen=True)
class Route:
    """A way to reach a model. A Codex route with no model takes Codex's own default."""

    name: str
    provider: Provider
    model: str
    endpoint: Endpoint = field(default_factory=Endpoint)

    @property
    def is_free(self) -> bool:
        return self.endpoint.free


@dataclass(frozen=True)
class Request:
    """With `instructions` the call is isolated: it gets those, and no skill, hook or instruction file of anyone's.

    `job` names what the call is for, in the record of spending. `commands` are those that an editing model may run.
    """

    prompt: str
    folder: Path
    access: Access = Access.NONE
    tier: Tier | None = None
    effort: str | None = None
    instructions: str = ""
    schema: Mapping[str, object] | None = None
    also_readable: Sequence[Path] = ()
    commands: Sequence[str] = ()
    uses_web: bool = False
    most_usd: float | None = None
    job: str = ""


class Fault(StrEnum):
    LIMIT = "limit"
    THROTTLED = "throttled"
    LOGIN = "login"
    CAP = "cap"
    TIMEOUT = "timeout"
    INTERRUPTED = "interrupted"
    UNREACHABLE = "unreachable"
    BAD_REQUEST = "bad-request"
    EMPTY = "empty"
    FAILED = "failed"


@dataclass(frozen=True)
class Failure:
    fault: Fault
    message: str
    resets_at: float | None = None


@dataclass(frozen=True)
class Tokens:
    """`cached` are the part of `input` that was read from a cache."""

    input: int = 0
    output: int = 0
    cached: int = 0

    def __add__(self, other: "Tokens") -> "Tokens":
        return Tokens(self.input + other.input, self.output + other.output, self.cached + other.cached)


@dataclass(frozen=True)
class Reply:
    """`usd` is None until the call is priced, unless the provider states it. `denials` are tool calls it refused.

    `unpriced_turns` were paid for, and are not in `tokens`.
    """

    text: str = ""
    model: str = ""
    tokens: Tokens = Tokens()
    usd: float | None = None
    unpriced_turns: int = 0
    searches: int = 0
    denials: Sequence[str] = ()
    failure: Failure | None = None


def unless_empty(reply: Reply) -> Reply:
    is_empty = not reply.failure and not reply.text.strip()
    return replace(reply, failure=Failure(Fault.EMPTY, "the answer is empty")) if is_empty else reply


class CallFailed(EnvironmentFailure):
    def __init__(self, route: Route, failure: Failure, hint: str) -> None:
        super().__init__(f"{route.name} gave no answer: {failure.message}", hint, facts={"fault": failure.fault})
        self.fault = failure.fault
