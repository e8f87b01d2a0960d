"""The ledger beside gittuf and sq-git, the two tools that also judge a history by a signed policy."""

from functools import partial

from benchmarks.history import lengthen
from benchmarks.ledger import approval, project
from benchmarks.timing import medians, row, timed
from tests.rig import sandbox

_GITTUF_POLICY = """
gittuf trust init -k {key}
gittuf trust add-policy-key -k {key} --policy-key {key}.pub
gittuf policy init -k {key}
gittuf policy add-person -k {key} --person-ID me --public-key {key}.pub
gittuf policy add-rule -k {key} --rule-name main --rule-pattern git:refs/heads/main --authorize me
gittuf policy stage --local-only
gittuf policy apply --local-only
"""
_SQ_GIT_POLICY = """
gpg --batch --passphrase '' --quick-generate-key 'Test <test@example.com>' ed25519 sign never
gpg --export > ../certificate
sq-git policy authorize --project-maintainer --cert-file ../certificate me
git add .
git commit -S -qm Policy
"""


def peer(world, name):
    place = world.empty(name, user=name)
    place.variables["PATH"] += f":{sandbox.tool('sid/bin')}"
    place.commit({"app.txt": "app\n"})
    return place


def verification(world, entries):
    repo = project(world, "--check", "true")
    lengthen(repo, entries)
    return partial(timed, repo, "gitproto", "verify")


def sq_git(world, entries):
    place = peer(world, "sq-git")
    place.sh(_SQ_GIT_POLICY)
    command = ("sq-git", "log", "--quiet", "--trust-root", place.head)
    place.sh(f"for n in $(seq {entries}); do git commit -S -qm Signed --allow-empty; done; git repack -adq")
    place.call("gpgconf", "--kill", "all")
    ours, theirs = medians(verification(world, entries), partial(timed, place, *command), runs=7)
    yield row(f"`verify`, {entries:,} entries", ours, "`sq-git log`", theirs, "0.5")


def bench_sq_git_short(world):
    return sq_git(world, 1000)


def bench_sq_git_long(world):
    return sq_git(world, 10_000)


def bench_gittuf_verify(world):
    place, record = gittuf(world), "git commit -qm Signed --allow-empty; gittuf rsl record main --local-only"
    place.sh(f"for n in $(seq 1000); do {record}; done; git repack -adq")
    ours, theirs = medians(verification(world, 1000), partial(timed, place, "gittuf", "verify-ref", "main"), runs=3)
    yield row("`verify`, 1,000 entries", ours, "`gittuf verify-ref`", theirs, "0.5")


def bench_gittuf_write(world):
    place, repo = gittuf(world), project(world)
    place.sh("gittuf rsl record main --local-only; git switch -qc feature")

    def record():
        place.commit({"app.txt": place.head})
        return timed(place, "gittuf", "rsl", "record", "feature", "--local-only")

    options = ("--create-rsl-entry", "-k", sandbox.key("human"), "--from-ref", "main", "feature")
    authorize = partial(timed, place, "gittuf", "attest", "authorize", *options)
    checkpoint = partial(timed, repo, "gitproto", "checkpoint")
    noted, recorded, approved, authorized = medians(checkpoint, record, partial(approval, repo), authorize)
    yield row("`review approve`, no checks", approved, "`gittuf attest authorize`", authorized, "0.5")
    yield row("`checkpoint`", noted, "`gittuf rsl record`, which takes no snapshot", recorded)


def gittuf(world):
    place, key = peer(world, "gittuf"), sandbox.key("human")
    place.sh(f"git config gpg.format ssh; git config user.signingKey {key}; {_GITTUF_POLICY.format(key=key)}")
    return place
