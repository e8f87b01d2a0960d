import pytest
from hypothesis import HealthCheck, settings

from tests.rig import sandbox

sandbox.enter()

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
