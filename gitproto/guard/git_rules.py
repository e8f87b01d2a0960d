"""Keeps git commands from skipping the push gate and from rewriting the ledger."""

import re
from collections.abc import Sequence
from pathlib import Path

from gitproto.arguments import Arguments, parse_arguments
from gitproto.guard.places import GATE_ADVICE, LEDGER_ADVICE, Places
from gitproto.guard.shell.command import UNKNOWN, Command, joined
from gitproto.guard.shell.wrappers import GIT_OPTIONS
from gitproto.guard.triggers import is_on_ledger

_LEDGER = re.compile(r"(?:(?:refs/)?heads/)?dual-claude|refs/gitproto/.*")
_GATE_SETTING = re.compile(r"core\.hookspath|hook\.(?:gitproto|pre-push)(?:\.\w+)?|include\.path", re.IGNORECASE)
_COMMITTING = ("commit", "rebase", "merge", "cherry-pick", "revert", "am", "pull", "filter-branch")
_REWRITES = f"it rewrites or deletes the ledger dual-claude.\n{LEDGER_ADVICE}"
_VALUED = {
    "push": "-o --push-option --repo --receive-pack --exec",
    "config": "-f --file --type --default --comment --value",
    "branch": "-u --set-upstream-to --contains --no-contains --merged --no-merged --points-at --sort --format",
    "checkout": "-b -B --orphan",
    "switch": "-c -C --create --force-create --orphan",
    "worktree": "-b -B --reason",
    "init": "-b --initial-branch --template",
    "update-ref": "-m",
    "symbolic-ref": "-m",
    "rebase": "--onto -x --exec -s -X",
}


class GitRules:
    """It is shown the commands in their order, and remembers whether they have checked the ledger out."""

    def __init__(self, places: Places) -> None:
        self._places = places
        self._is_on_ledger = is_on_ledger(places.start)
        self._ledger_trees: set[str] = set()

    def objection(self, command: Command) -> str:
        if command.name == "gh" and _changes_ledger_on_github(command.args):
            return _REWRITES if self._places.uses_gitproto(command.folder) else ""
        if command.name != "git":
            return ""
        outer = parse_arguments(command.args, GIT_OPTIONS, stops=True)
        verb, given = outer.first, parse_arguments(outer.operands[1:], _VALUED.get(outer.first, ""))
        if given.has("--help"):
            return ""
        named = outer.values("--git-dir") or filter(None, [command.variables.get("GIT_DIR")])
        folder = joined(command.folder, *outer.values("-C"), *named)
        if verb == "init" and UNKNOWN not in (new := joined(folder, given.first)) and not Path(new).exists():
            self._places.new_repositories.add(new)
        if _skips_gate(verb, given, outer, command):
            objection = f"it skips or removes the push gate.\n{GATE_ADVICE}"
        elif self._moves_checked_out_ledger(verb, given, folder) or _rewrites_ledger(verb, given, command.stdin or ""):
            objection = _REWRITES
        else:
            return ""
        is_for_all = given.has("--global", "--system") and self._places.uses_gitproto(self._places.start)
        return objection if is_for_all or self._places.uses_gitproto(folder) else ""

    def _moves_checked_out_ledger(self, verb: str, given: Arguments, folder: str) -> bool:
        if verb in ("checkout", "switch") and (len(given.operands) == 1 or given.options) and not given.dashes:
            is_plain = not given.has("-b", "-B", "-c", "-C", "--create", "--detach", "-d", "--orphan")
            self._is_on_ledger = is_plain and _names_ledger(given.operands[:1]) and len(given.operands) == 1
        elif verb == "worktree" and given.first == "add" and not given.has("--detach", "-d", "-b", "-B"):
            self._ledger_trees |= {
                joined(folder, path) for path in given.operands[1:2] if _names_ledger(given.operands[2:])
            }
        if not (self._is_on_ledger or folder in self._ledger_trees) or given.has("--ff-only", "--abort"):
            return False
        if verb == "push":
            refspecs = [re.sub(r"^(\+?)(?:HEAD|@)$", r"\1dual-claude", spec) for spec in given.operands[1:] or ["HEAD"]]
            return any(_overwrites(spec, _is_forced(given)) for spec in refspecs)
        renames = verb == "branch" and given.has("-m", "-M", "--move") and len(given.operands) == 1
        resets = verb == "reset" and given.first not in ("", "HEAD") and given.dashes is None
        return verb in _COMMITTING or renames or resets or verb == "update-ref"


def _is_forced(given: Arguments) -> bool:
    return given.has("-f", "--force-with-lease") or given.has_prefix_of("--force", 6)


def _changes_ledger_on_github(args: Sequence[str]) -> bool:
    given = parse_arguments(args, "-X --method -f -F -H")
    is_aimed = any(word.endswith("/git/refs/heads/dual-claude") for word in given.operands)
    return is_aimed and given.value("-X", "--method").upper() in ("DELETE", "PATCH")


def _skips_gate(verb: str, given: Arguments, outer: Arguments, command: Command) -> bool:
    if verb == "config":
        return _changes_gate_setting(given)
    if verb != "push":
        return verb == "send-pack"
    settings = outer.values("-c", "--config-env")
    settings += [value for name, value in command.variables.items() if name.startswith("GIT_CONFIG_")]
    choices = [name for name, _ in given.options if name.startswith(("--no-veri", "--veri"))]
    return any("--no-verify".startswith(name) for name in choices[-1:]) or any(map(_GATE_SETTING.search, settings))


def _changes_gate_setting(given: Arguments) -> bool:
    action = given.first if given.first in ("set", "unset", "remove-section", "rename-section", "get", "list") else ""
    name, *values = given.operands[bool(action) :] or [""]
    if action in ("get", "list") or any(option.startswith(("--get", "--list", "-l")) for option, _ in given.options):
        return False
    file = given.value("-f", "--file")
    is_users_include = name.lower() == "include.path" and given.has("--global", "--system", "--add")
    if is_users_include or (file and not re.search(r"(?:\.git/|\.git|git/)config", file)):
        return False
    if given.has("-e", "--edit") or given.first == "edit":
        return not given.has("--global", "--system")
    if action.endswith("section") or given.has("--remove-section", "--rename-section"):
        return name.lower() in ("hook.gitproto", "include")
    return bool(_GATE_SETTING.fullmatch(name)) and bool(values or action or given.has("--unset", "--unset-all"))


def _rewrites_ledger(verb: str, given: Arguments, stdin: str) -> bool:
    operands, is_forced = given.operands, _is_forced(given)
    match verb:
        case "branch":
            if given.has("-d", "-D") or given.has_prefix_of("--delete", 5):
                return _names_ledger(operands) and not given.has("-r", "--remotes")
            if given.has("-m", "-M") or given.has_prefix_of("--move", 5):
                return _names_ledger(operands)
            if given.has("-c", "-C", "--copy"):
                return _names_ledger(operands[-1:])
            return is_forced and _names_ledger(operands[:1])
        case "push" if given.has("-d") or given.has_prefix_of("--delete", 5):
            return _names_ledger(operands[1:])
        case "push" if given.has("--all", "--branches"):
            return is_forced
        case "push" | "fetch" | "pull":
            refspecs = (spec if ":" in spec or verb == "push" else "" for spec in operands[1:])
            return given.has("--mirror") or any(_overwrites(spec, is_forced) for spec in refspecs)
        case "update-ref":
            return _names_ledger(operands[:1] or re.findall(r"(?:update|delete) (\S+)", stdin))
        case "symbolic-ref":
            return _names_ledger(operands[:1]) and (len(operands) > 1 or given.has("-d", "--delete"))
        case "checkout" | "switch" | "worktree":
            return _names_ledger(given.values("-B", "-C", "--force-create", "--orphan"))
        case "rebase":
            return _names_ledger(operands[0 if given.has("--root") else 1 :])
        case "replace":
            return operands != [] and operands[0].startswith("dual-claude") and not given.has("-l", "--list")
        case "filter-branch":
            return _names_ledger(operands) or "--all" in operands or "--branches" in operands
        case "filter-repo":  # Without --refs it rewrites every branch.
            return _names_ledger(operands) or not given.has("--refs", "--analyze", "--dry-run", "--version")
    return False


def _overwrites(refspec: str, is_forced: bool) -> bool:
    source, colon, target = refspec.removeprefix("+").partition(":")
    is_forced = is_forced or refspec.startswith("+")
    if (target or source) == "refs/heads/*":
        return is_forced
    return _names_ledger([target if colon else source]) and (is_forced or not _names_ledger([source]))


def _names_ledger(names: Sequence[str]) -> bool:
    return any(map(_LEDGER.fullmatch, names))
