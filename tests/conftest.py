from importlib import import_module

import pytest
from hypothesis import HealthCheck, settings

from tests.rig import sandbox

sandbox.enter()

from tests.rig.models import ModelServer  # noqa: E402
from tests.rig.world import World  # noqa: E402 (gitproto is imported only inside the sandbox)

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture
def world(tmp_path):
    return World(tmp_path)


@pytest.fixture
def repo(world):
    """A project with a remote and a ledger, whose keys need no passphrase."""
    return world.project()


@pytest.fixture
def server():
    import_module("genai_prices.data")  # Half a second, which each forked command would spend again.
    with ModelServer() as running:
        yield running


@pytest.fixture
def agent(repo, server):
    """The project, with the real Claude Code and Codex on PATH and the scripted server behind both."""
    return server.serve(repo)


@pytest.fixture
def here(world):
    """A folder that is no repository."""
    (world.folder / "here").mkdir()
    return world.at("here")
