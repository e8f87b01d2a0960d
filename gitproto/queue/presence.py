"""Whether this machine has a worker."""

from gitproto.background import Post
from gitproto.folders import state_folder


def shift_post() -> Post:
    return Post(state_folder() / "shift")
