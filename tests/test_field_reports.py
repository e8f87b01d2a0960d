"""Faults that users of similar tools have reported, each with the test that shows that gitproto does not have it."""

import json
import subprocess

import pytest

from tests.rig import sandbox

PROOFS = {
    "the builder wrote the reviewer's approval": "test_a_missing_precondition_is_named_and_the_push_refused",
    "failed tests were reported as passing": "test_a_failing_check_refuses_the_approval_and_stays_on_record",
    "the user's consent was invented": "test_by_default_a_worker_cannot_sign_for_the_reviewer_or_the_human",
    "a review was clean without reading the diff": "test_bad_output_is_no_verdict_and_uses_no_round",
    "untracked files hid half of a change": "test_untracked_files_are_reviewed",
    "a reviewer's limit counted as a rejection": "test_a_limit_pauses_it_and_costs_no_round",
    "a review ran for 27 rounds": "test_at_the_round_limit_it_ends_rejected",
    "a restore deleted untracked output": "test_any_change_is_rolled_back_and_undone",
    "a restore could not be undone": "test_rollback_then_undo_returns_every_byte_and_mode",
    "a blocked agent retried with --no-verify": "test_a_reviewed_push_lands_and_no_verify_is_refused",
    "under Husky the hooks silently never ran": "test_with_husky",
    "a GUI's short PATH lacked the tool": "test_the_hook_needs_nothing_on_path_and_imports_nothing_from_the_work_tree",
    "set-up failed in a reftable repository": "test_the_main_flow",
    "a side branch was pushed unasked": "test_nothing_is_pushed_unasked",
    "an accepted review was lost in a rebase": "a_clean_rebase",
    "a second loop overwrote the first": "test_tasks_in_two_worktrees_run_side_by_side",
    "a here-document was taken for a command": "test_allowed",
    "time and watch hid their command": "test_denied",
    "a new word made a limit an ordinary error": "test_a_limit_in_unknown_words_is_stopped_too",
    "a limit used up the other jobs' retries": "test_a_night_with_a_limit_and_a_kill",
    "a reset in Tokyo was put a day late": "test_the_edges_of_days_and_years",
    "a job due during sleep was dropped": "test_a_job_that_fell_due_with_no_worker_runs_under_the_next_version",
    "a reused PID kept a daemon from starting": "test_a_reused_pid_stops_nothing_and_is_not_killed",
}


def test_each_proof_exists():
    source = "".join(file.read_text() for file in sandbox.CHECKOUT.glob("tests/**/*.py"))
    assert [name for name in PROOFS.values() if f"def {name}(" not in source] == []


def test_untracked_files_are_reviewed(repo):
    repo.edit(1, "tracked half").submit({"deep/untracked.py": "untracked half"})
    assert {"+tracked half", "+untracked half"} <= set(repo.run("diff").out.split("\n"))


def test_nothing_is_pushed_unasked(repo):
    repo.land({"new.txt": "new"})
    repo.git("push")
    assert repo.world.origin.git("for-each-ref", "--format=%(refname)") == "refs/heads/main"


def test_a_reused_pid_stops_nothing_and_is_not_killed(here):
    with subprocess.Popen(["sleep", "30"]) as innocent:
        here.write({here.home / ".local/state/gitproto/worker.json": json.dumps({"pid": innocent.pid})})
        assert "No worker" in here.run("queue", "stop").out
        here.call("gitproto", "queue", "work", "--until-empty")
        with pytest.raises(subprocess.TimeoutExpired):
            innocent.wait(0)
        innocent.kill()
