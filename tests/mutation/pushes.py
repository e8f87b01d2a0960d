"""The gate's workflows, each prepared once, so that a mutant needs only to judge them."""

import os
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context

from gitproto.errors import Refused
from gitproto.git.repo import Repo
from gitproto.task import gate
from tests.gate.test_workflows import WORKFLOWS, ci_clone
from tests.rig.world import World


@dataclass
class Push:
    """With a `root` it is judged as CI does, by a range."""

    folder: object
    variables: dict
    refusal: str | None
    words: list
    root: str = ""

    def is_judged_rightly(self):
        os.environ.update(self.variables)
        repo = Repo(self.folder)
        try:
            if self.root:
                gate.gate_range(repo, self.words[0], self.root)
            else:
                gate.pre_push(repo, *self.words[0].split(" ", 1), self.words[1:])
        except Refused as error:
            return self.refusal is not None and self.refusal in "\n".join([error.message, *error.details, error.hint])
        return self.refusal is None


def prepared_pushes(folder):
    with ProcessPoolExecutor(mp_context=get_context("fork")) as pool:
        pushes = [push for each in pool.map(_prepare, [folder / name for name in WORKFLOWS]) for push in each]
        assert all(pool.map(Push.is_judged_rightly, pushes))
    return pushes


def _prepare(folder):
    folder.mkdir()
    workflow = WORKFLOWS[folder.name]
    repo = World(folder).project(*workflow.options)
    args = workflow.prepare(repo) or ("origin", "HEAD")
    repo.script(".git/hooks/pre-push", f'(echo "$1 $2"; cat) > {folder}/hook-input; exit 1')
    repo.push(*args, exit=1)
    pushes = [Push(repo.path, repo.variables, workflow.refusal, repo.read(folder / "hook-input").split("\n"))]
    if "ci" in workflow.gates and "server" in workflow.gates and any(w in folder.name for w in ("rebase", "squash")):
        repo.run("sync")
        ci, revisions = ci_clone(repo, args)
        refusal = "sync --snapshots" if workflow.needs_snapshots else workflow.refusal
        pushes.append(Push(ci.path, ci.variables, refusal, [revisions], repo.root))
    return pushes
