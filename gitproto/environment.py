"""Takes keys, agent sockets and git's variables out of the environment, so that no child gets one by accident."""

import os
from collections.abc import Mapping
from functools import cache

KEY = "GITPROTO_KEY"
LENT_AGENT = "GITPROTO_AGENT"
SSH_AGENT = "SSH_AUTH_SOCK"


@cache
def withheld() -> Mapping[str, str]:
    """The variables that were taken out. Whoever starts a child passes on just those that it needs."""
    names = [name for name in os.environ if name in (KEY, LENT_AGENT, SSH_AGENT) or name.startswith("GIT_")]
    return {name: os.environ.pop(name) for name in names if name != "GIT_EXEC_PATH"}


def without_secrets() -> dict[str, str]:
    withheld()
    return dict(os.environ)


def ssh_agent() -> dict[str, str]:
    """The user's own ssh-agent, for a child that must log in or sign as the user."""
    return {name: value for name, value in withheld().items() if name == SSH_AGENT}
