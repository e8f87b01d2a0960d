"""The ledger and the gate, beside stock git."""

from functools import partial
from itertools import count

from benchmarks.history import lengthen
from benchmarks.timing import Timing, medians, middle, row, timed
from tests.rig import sandbox
from tests.rig.world import World

_numbers = count()


def project(world, *options):
    """The hook must call the installed wheel, so the real command sets it up."""
    repo = world.plain_project()
    keys = ("--human-key", sandbox.key("human"), "--reviewer-key", sandbox.key("reviewer"))
    repo.call("gitproto", "init", *keys, *options)
    return repo


def change(repo):
    return repo.edit(2, f"change {next(_numbers)}")


def bench_verify(world):
    repo = project(world, "--check", "true")
    lengthen(repo, 10_000)
    repo.write({".git/signers": repo.run("signers").out})
    stock = ("git", "-c", "gpg.ssh.allowedSignersFile=.git/signers", "log", "--format=%G?", "dual-claude")
    verify = partial(timed, repo, "gitproto", "verify")
    [before] = medians(verify, runs=3)
    theirs = timed(repo, *stock)
    [after] = medians(verify, runs=3)
    ours = middle([before, after])
    yield row("`verify`, 10,000 entries", ours, "`git log --format=%G?`", theirs, "1/70, 150 MB")


def approval(repo):
    change(repo).submit()
    timing = timed(repo, "gitproto", "review", "approve", "-m", "Good.", GITPROTO_KEY=str(sandbox.key("reviewer")))
    repo.run("commit", "-m", "Change")
    repo.push()
    return timing


def bench_approve(world):
    repo = project(world)
    signing = ("-c", "gpg.format=ssh", "-c", f"user.signingKey={sandbox.key('human')}")

    commit = partial(timed, world.clone(), "git", *signing, "commit", "-S", "--allow-empty", "-m", "Signed")
    ours, theirs = medians(partial(approval, repo), commit)
    yield row("`review approve`, no checks", ours, "`git commit -S`", theirs, "20")


def bench_long_ledger(world):
    (world.folder / "new").mkdir()
    other = World(world.folder / "new")
    other.path = world.path
    long, new = project(world, "--check", "true"), project(other, "--check", "true")
    lengthen(long, 100_000)
    lengthen(new, 0)
    yield row("First command after fetching 100,000 entries", timed(long, "gitproto", "status"))

    def push(repo):
        change(repo).land()
        return timed(repo, "git", "push", "origin", "HEAD")

    ours, theirs = medians(partial(push, long), partial(push, new))
    yield row("Gated `git push`, 100,000 entries", ours, "a new ledger", theirs, "1.5")
    for repo in (long, new):
        change(repo).submit()
    ours, theirs = medians(*(partial(timed, repo, "gitproto", "status") for repo in (long, new)))
    yield row("`status`, 100,000 entries", ours, "a new ledger", theirs, "1.5")


def bench_checkpoint(world):
    repo = world.plain_project()
    repo.commit({f"src/{n // 2500}/{n // 50 % 50}/{n}.txt": f"file {n}\n" for n in range(50_000)})
    repo.git("gc", "-q")
    repo.init().run("start", "Change a few files")

    def checkpoint():
        change(repo).write({f"src/3/3/{next(_numbers)}.new": "new\n"})
        return timed(repo, "gitproto", "checkpoint")

    status, start_up = partial(timed, repo, "git", "status"), partial(timed, repo, "gitproto", "checkpoint", "--help")
    ours, stock, empty = medians(checkpoint, status, start_up)
    allowed = Timing(2 * stock.seconds + empty.seconds)
    yield row("`checkpoint`, 50,000 files", ours, f"twice `git status` ({stock}) plus start-up ({empty})", allowed, "1")
