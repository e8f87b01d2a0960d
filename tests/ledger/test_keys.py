import stat
import subprocess
import time
from contextlib import contextmanager

import pytest

from tests.rig import sandbox
from tests.rig.forger import Forger

TYPED = {"assphrase": "correct horse"}


@pytest.fixture
def locked(world):
    """A submission in a repository with the default keys."""
    repo = world.plain_project()
    repo.run("init", "--check", "env", answers=TYPED)
    repo.submit({"new.txt": "new\n"})
    return repo


@contextmanager
def agent_with(repo, key):
    socket = sandbox.folder() / f"agent-{time.time_ns()}"
    with subprocess.Popen(["ssh-agent", "-D", "-a", socket], stdout=subprocess.PIPE) as agent:
        try:
            agent.stdout.readline()
            repo.call("ssh-add", key, SSH_AUTH_SOCK=str(socket))
            yield str(socket)
        finally:
            agent.terminate()


def stock_git_verifies(repo):
    (signers := repo.world.folder / "signers").write_text(repo.run("signers").out)
    repo.git(
        "-c", f"gpg.ssh.allowedSignersFile={signers}", "verify-commit", *repo.git("rev-list", "dual-claude").split()
    )


def test_by_default_a_worker_cannot_sign_for_the_reviewer_or_the_human(locked):
    locked.commit()
    tip = locked.tip
    for command in (["review", "approve"], ["waive"], ["cancel"]):
        assert "key to sign with" in locked.run(*command, "-m", "Mine.", stdin=b"correct horse\n", exit=1).err
    for command in (["policy", "set", "--check", ""], ["key", "add", "reviewer", sandbox.key("stranger")]):
        assert "key to sign with" in locked.run(*command, exit=1).err
    assert "key to sign with" in locked.run("as", "reviewer", "--", "true", exit=1).err
    assert "wrong passphrase" in locked.run("review", "approve", "-m", "Mine.", answers={"assphrase": "no"}, exit=1).err
    assert locked.tip == tip
    keys = locked.home / ".local/share/gitproto/keys"
    assert {stat.S_IMODE((keys / role).stat().st_mode) for role in ("worker", "reviewer", "human")} == {0o600}
    locked.call("ssh-keygen", "-y", "-P", "", "-f", keys / "human", exit=255)
    locked.call("ssh-keygen", "-y", "-P", "correct horse", "-f", keys / "human")
    locked.run("review", "approve", "-m", "Good.", answers=TYPED)
    locked.push()


def test_the_keys_are_made_once_for_each_user(locked, world):
    other = world.empty("other")
    assert "New passphrase" not in other.run("init", answers=TYPED).err
    assert other.run("signers").out == locked.run("signers").out


@pytest.mark.parametrize(
    ("answers", "cause"),
    [(None, "no terminal"), ({"assphrase": ""}, "empty passphrase"), ({"New": "one", "Repeat": "two"}, "differ")],
)
def test_init_needs_a_passphrase(world, answers, cause):
    repo = world.plain_project()
    assert cause in repo.run("init", answers=answers, exit=1).err
    assert repo.git("branch", "--list", "dual-claude") == ""
    assert not list(repo.home.rglob("human*"))


def test_a_lost_passphrase_is_survived_with_init_replace(locked):
    locked.run("init", "--replace", answers={"Type": "replace", "assphrase": "a new one"})
    locked.submit()
    locked.run("review", "approve", "-m", "Good.", answers={"assphrase": "a new one"})
    assert len(list(locked.home.rglob("human"))) == 2


def test_the_reviewer_key_is_lent_to_one_program_until_it_ends(locked):
    script = (
        'echo "$GITPROTO_AGENT" > ../lent; gitproto review approve -m Good </dev/null; gitproto cancel -m x </dev/null'
    )
    ran = locked.run("as", "reviewer", "--", "sh", "-c", f"{script}; exit 42", answers=TYPED, exit=42)
    assert "no human key to sign with" in ran.err
    assert locked.status()["state"] == "APPROVED"
    assert "GITPROTO" not in locked.git("show", f"{locked.status()['checks'][0]['entry']}:check.log")
    locked.submit({"more.txt": "more\n"})
    locked.run("review", "approve", "-m", "Late.", GITPROTO_AGENT=locked.read("../lent").strip(), exit=1)
    assert "never lent" in locked.run("as", "human", "--", "true", exit=1).err


def test_the_repositorys_own_programs_never_see_a_key(repo):
    spy = repo.script("../spy", f"env >> {repo.world.folder}/seen")
    for name in ("gpg.ssh.program", "gpg.program", "core.fsmonitor"):
        repo.git("config", name, spy)
    repo.script(".git/hooks/reference-transaction", spy)
    repo.approve({"new.txt": "new\n"})
    assert not (repo.world.folder / "seen").exists()


def test_a_registered_key_signs_only_when_it_is_named(repo):
    repo.submit({"new.txt": "new\n"})
    assert str(sandbox.folder()) not in repo.git("log", "dual-claude")
    assert "no reviewer key" in repo.run("review", "approve", "-m", "Good.", exit=1).err
    repo.write(
        {repo.home / ".config/gitproto/config.toml": f'\ufeff[keys]\r\nreviewer = "{sandbox.key("reviewer")}"\r\n'}
    )
    repo.run("review", "approve", "-m", "Good.")


def test_no_key_holds_two_roles(repo, world):
    same = ("--human-key", sandbox.key("human"), "--reviewer-key", f"{sandbox.key('human')}.pub")
    assert "two roles" in world.empty("other").run("init", *same, exit=2).err
    assert "two roles" in repo.human("key", "add", "reviewer", Forger(repo).key("worker"), exit=1).err


@pytest.mark.parametrize(
    ("held", "kind"),
    sandbox.pairs(["in a file", "encrypted", "by an agent", "by a program", "lent"], ["rsa", "ed25519", "ecdsa"]),
)
def test_every_kind_of_key_signs(repo, kind, held):
    key = sandbox.make_key(repo.world.folder / "key", kind, "correct horse" if held == "encrypted" else "")
    public = key.with_suffix(".pub")
    repo.human("key", "add", "reviewer", public)
    repo.submit({"new.txt": "new\n"})
    approve = ("review", "approve", "-m", "Good.")
    if held == "by an agent":
        with agent_with(repo, key) as socket:
            key.unlink()
            repo.run(*approve, key=public, exit=1)
            repo.run(*approve, key=public, SSH_AUTH_SOCK=socket)
    elif held == "by a program":
        vault = key.rename(key.with_name("vault"))
        program = repo.script("../signer", f'for last; do :; done; exec ssh-keygen -Y sign -n git -f {vault} "$last"')
        repo.write({repo.home / ".config/gitproto/config.toml": f'[keys]\nprogram = "{program}"\n'})
        repo.run(*approve, key=public)
    elif held == "lent":
        repo.run("as", "reviewer", "--", "gitproto", *approve, key=key)
    else:
        repo.run(*approve, key=key, answers=TYPED if held == "encrypted" else None)
    repo.run("commit", "-m", "New")
    repo.push()
    stock_git_verifies(repo)


def test_a_retired_key_keeps_its_past_and_signs_no_more(repo):
    repo.land({"new.txt": "new\n"})
    repo.human("key", "retire", sandbox.key("reviewer"))
    repo.push()
    repo.submit({"more.txt": "more\n"})
    assert "not a current key" in repo.reviewer("review", "approve", "-m", "Good.", exit=1).err
    Forger(repo).approval("reviewer")
    assert "signature" in repo.run("verify", "--json", exit=1).codes


def test_a_revoked_key_loses_its_entries_from_the_named_one_on(repo):
    kept = repo.land({"new.txt": "new\n"})
    first = repo.run("checkpoint", "--json").json["checkpoint"]
    repo.land({"more.txt": "more\n"})
    repo.human("key", "revoke", sandbox.key("reviewer"), "--from", first)
    void = {violation["entry"] for violation in repo.run("verify", "--json", exit=1).json["violations"]}
    assert len(void) == 2
    repo.human("dismiss", *void, "-m", "The key was stolen.")
    assert "which is WORKER_DONE" in repo.push(exit=1).err
    repo.push("origin", f"{kept}:main")
    assert "was revoked" in repo.human("key", "add", "reviewer", sandbox.key("reviewer"), exit=1).err


def test_the_human_key_is_rotated_and_the_last_one_stays(repo):
    assert "no human key" in repo.human("key", "retire", sandbox.key("human"), exit=2).err
    repo.human("key", "add", "human", sandbox.key("spare").with_suffix(".pub").read_text())
    old = next(key for key in repo.run("policy", "show", "--json").json["keys"] if key["role"] == "human")
    repo.run("key", "retire", old["fingerprint"], key="spare")
    repo.human("policy", "set", "--max-rounds", "5", exit=1)
    repo.run("policy", "set", "--max-rounds", "5", key="spare")
    repo.run("verify")


def test_an_entry_is_judged_by_the_policy_among_its_ancestors(repo):
    repo.land({"new.txt": "new\n"})
    changed = repo.human("policy", "set", "--check", "false", "--protect", "main", "--json").json
    assert (changed["checks"], changed["protect"], changed["max_rounds"]) == (["false"], ["main"], 3)
    repo.push()
    repo.submit({"more.txt": "more\n"})
    repo.reviewer("review", "approve", "-m", "Good.", exit=1)
    repo.human("policy", "set", "--check", "")
    repo.reviewer("review", "approve", "-m", "Good.")
