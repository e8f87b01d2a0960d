"""The human ends a task, or withdraws its approval."""

from gitproto.ledger.append import append, rehearse
from gitproto.ledger.entry import Draft
from gitproto.ledger.key import Role
from gitproto.ledger.keyring import signer_for
from gitproto.task.drafts import transition_draft
from gitproto.task.protocol import TaskLedger, require_task
from gitproto.task.state import State, Task


def cancel(ledger: TaskLedger, task_name: str | None, why: str) -> Task:
    task = require_task(ledger, task_name)

    def plan() -> list[Draft]:
        return [transition_draft(require_task(ledger, task.id), State.CANCELLED, {}, why)]

    rehearse(ledger, Role.HUMAN, task, plan())
    append(ledger, signer_for(ledger.policy, Role.HUMAN), plan)
    return require_task(ledger, task.id)
