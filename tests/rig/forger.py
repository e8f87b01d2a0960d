"""Writes entries by hand, with pygit2 and ssh-keygen and none of gitproto's code."""

import subprocess

import pygit2

from tests.rig import sandbox

LEDGER = "refs/heads/dual-claude"


class Forger:
    def __init__(self, clone):
        self.clone = clone
        self.repository = pygit2.Repository(str(clone.path))

    @property
    def tip(self):
        return str(self.repository.references[LEDGER].target)

    def key(self, name):
        return self.clone.home / ".local/share/gitproto/keys/worker" if name == "worker" else sandbox.key(name)

    def entry(self, signer, trailers, subject="by hand", parents=None, rewrap=None):
        """Append an entry. A `signer` of None leaves it unsigned; a list is a repeated trailer."""
        lists = {name: value if isinstance(value, list) else [value] for name, value in trailers.items()}
        lines = [f"{name}: {value}\n" for name, values in lists.items() for value in values if value not in (None, "")]
        return self.commit(signer, f"{subject}\n\n{''.join(lines)}", parents, rewrap)

    def commit(self, signer, message, parents=None, rewrap=None):
        person = pygit2.Signature("someone", "someone@example.com")
        tree = self.repository.TreeBuilder().write()
        parents = [self.tip] if parents is None else parents
        if signer is None:
            made = self.repository.create_commit(None, person, person, message, tree, parents)
        else:
            content = self.repository.create_commit_string(person, person, message, tree, parents)
            command = ["ssh-keygen", "-q", "-Y", "sign", "-n", "git", "-f", self.key(signer)]
            signature = subprocess.run(command, input=content.encode(), capture_output=True, check=True).stdout.decode()
            made = self.repository.create_commit_with_signature(content, (rewrap or str)(signature).rstrip("\n"))
        self.move(made)
        return str(made)

    def move(self, commit):
        self.repository.references.create(LEDGER, commit, force=True)

    def trailers(self, commit):
        return self.repository[commit].message_trailers

    def approval(self, signer):
        """What a worker would write to approve the submission at the tip."""
        last = self.trailers(self.tip)
        copied = {name: last.get(name) for name in ("Task", "Iteration", "Base-Tree", "Tree")}
        claim = {"Event": "transition", "State": "APPROVED", "Role": "reviewer", "Previous": self.tip}
        return self.entry(signer, copied | claim, f"{last.get('Task')}: APPROVED")
