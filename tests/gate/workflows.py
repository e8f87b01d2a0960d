"""A table of workflows. Each prepares a push and returns its arguments, or None for `origin HEAD`."""

from dataclasses import dataclass

WORKFLOWS = {}
CLIENT = ("client",)


@dataclass
class Workflow:
    """`refusal` is None if the push must pass, else words that the refusal must hold."""

    prepare: object
    refusal: str | None
    options: tuple
    gates: tuple
    needs_snapshots: bool


def _register(refusal, options=(), gates=("client", "server", "ci"), needs_snapshots=False):
    def register(prepare):
        WORKFLOWS[prepare.__name__] = Workflow(prepare, refusal, options, gates, needs_snapshots)

    return register


def passes(**details):
    return _register(None, **details)


def refused(words="not covered by a review", **details):
    return _register(words, **details)


def upstream_moves(repo, line=25):
    repo.world.mate.edit(line, "the teammate's line").publish()
    repo.git("fetch", "-q")


def conflicted_merge(repo):
    """Leaves an approved change and a teammate's in conflict, and the conflict resolved in the work tree."""
    repo.edit(5, "ours").land()
    upstream_moves(repo, line=5)
    repo.git("merge", "origin/main", exit=1)
    repo.git("checkout", "--ours", "app.txt")
    repo.edit(5, "both")
