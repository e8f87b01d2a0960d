"""Whether this machine has a worker."""

from dataclasses import dataclass

from gitproto.folders import state_folder
from gitproto.post import Notice, Post


@dataclass(frozen=True)
class Worker(Notice):
    has_key: bool = False


def worker_post() -> Post[Worker]:
    return Post(state_folder() / "worker", Worker)
