"""Programs that run other programs."""

import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from itertools import takewhile

from gitproto.arguments import parse_arguments
from gitproto.guard.shell.command import UNKNOWN, Command, Inner
from gitproto.guard.shell.inline import INTERPRETERS, run_by
from gitproto.guard.shell.outputs import found_by
from gitproto.guard.shell.words import ASSIGNMENT
from gitproto.guard.triggers import has_trigger

GIT_OPTIONS = "-C -c --git-dir --work-tree --namespace --config-env"
SHELLS = ("sh", "bash", "zsh", "dash", "ksh", "ash", "fish", "csh", "tcsh")
_PACKAGE = """
    -p --package --from --with --python --project --directory --extra --group --spec -n --name --prefix --env-file
    --filter -w --workspace --cwd --node
"""
_CONTAINER = """
    -e --env --env-file -v --volume -w --workdir -u --user -p --publish --name --network --net --platform --mount -m
    --memory --cpus --gpus --restart -h --hostname -l --label --entrypoint --add-host --cap-add --device --pull --tmpfs
"""
# The words that name it, its options that take a value, and how many operands come before the command.
_PREFIXES: dict[str, tuple[str, int]] = {
    **dict.fromkeys(("nohup", "builtin", "command", "setsid", "unbuffer", "chronic", "busybox", "noglob"), ("", 0)),
    **dict.fromkeys(("npx", "bunx", "pnpx", "uvx", "npm exec", "npm x", "pnpm dlx", "pnpm exec"), (_PACKAGE, 0)),
    **dict.fromkeys(("yarn dlx", "yarn exec", "bun x", "uv run", "uv tool run", "pipx run"), (_PACKAGE, 0)),
    **dict.fromkeys(("poetry run", "pipenv run", "pdm run", "hatch run", "conda run", "bundle exec"), (_PACKAGE, 0)),
    **dict.fromkeys(("docker exec", "docker run", "podman exec", "podman run", "docker compose exec"), (_CONTAINER, 1)),
    **dict.fromkeys(("docker compose run", "docker-compose run", "docker-compose exec"), (_CONTAINER, 1)),
    **dict.fromkeys(("pnpm", "yarn", "volta run", "pixi run", "mamba run", "micromamba run"), (_PACKAGE, 0)),
    **dict.fromkeys(("firejail", "arch", "asdf exec", "devbox run", "winpty", "rlwrap", "nocache"), ("", 0)),
    **dict.fromkeys(("timeout", "gtimeout"), ("-s --signal -k --kill-after", 1)),
    **dict.fromkeys(("sudo", "doas", "runuser"), ("-u --user -g --group -C -D -h -p -r -t -U", 0)),
    **dict.fromkeys(("strace", "ltrace"), ("-e -o -p -s -E", 0)),
    **dict.fromkeys(("proxychains", "proxychains4", "torsocks", "dotenv"), ("-f -e", 0)),
    **dict.fromkeys(("chrt", "taskset", "chroot", "direnv exec", "gitproto as", "nvm exec"), ("", 1)),
    **dict.fromkeys(("git bisect run", "unshare", "entr", "valgrind", "xvfb-run", "systemd-inhibit"), ("", 0)),
    "env": ("-u --unset -C --chdir -S --split-string", 0),
    "time": ("-f --format -o --output", 0),
    "nice": ("-n --adjustment", 0),
    "ionice": ("-c -n --class --classdata", 0),
    "exec": ("-a", 0),
    "stdbuf": ("-i -o -e", 0),
    "caffeinate": ("-t -w", 0),
    "flock": ("-w --timeout -E -c --command", 1),
    "retry": ("-t --times -d --delay", 0),
    "sem": ("-j --jobs --id", 0),
    "screen": ("-S -c -t -p", 0),
    "systemd-run": ("-u --unit -p --property", 0),
}
# These join their operands and hand them to a shell.
_JOINERS: dict[str, tuple[str, int]] = {
    "eval": ("", 0),
    "watch": ("-n --interval", 0),
    "ssh": ("-i -p -l -o -F -J -L -R -D -E -S -b -c -m -W", 1),
    "git submodule foreach": ("", 0),
    **{f"tmux {verb}": ("-s -n -c -t -e -x -y -l -p", 0) for verb in ("new", "new-session", "new-window", "neww")},
    **{f"tmux {verb}": ("-t -c -l -p", 0) for verb in ("split-window", "splitw", "send-keys", "send", "run-shell")},
}
# These run what follows a `--`.
_AFTER_DASHES = {"mise", "op", "doppler", "infisical", "dotenvx", "aws-vault", "kubectl", "watchexec", "fnm", "bwrap"}
# Their own options stand before the words that name a wrapper.
_LEADING = {
    "pnpm": "-C --dir --filter -F",
    "tmux": "-L -S -f",
    "npm": "--prefix -w",
    "uv": "--directory --project",
    "docker": "-H --context",
}
_DETACHING = ("tmux", "screen", "systemd-run", "sem")
_TURNS = 2  # Enough to see that what one turn starts in the background overlaps the next.
_XARGS = "-a -d -E -I -L -n -P -s --arg-file --delimiter --max-args --max-procs --max-chars"
_PARALLEL = """
    -j -P --jobs --max-procs -N -n -a -I -S -L -d --colsep --delay --timeout --retries --joblog --results --halt
    --workdir --wd --tagstring --env --arg-file --max-args --load --memfree --header --tmpdir
"""


def wrapped_in(command: Command, files: Mapping[str, str]) -> Iterator[Inner]:
    """`files` are those that earlier commands wrote."""
    name, args = command.name, command.args
    if name in _LEADING:
        args = parse_arguments(args, _LEADING[name], stops=True).operands
    for length in (3, 2, 1):
        if (title := " ".join([name, *args[: length - 1]])) in _PREFIXES:
            yield from _after_prefix(name, args[length - 1 :], *_PREFIXES[title])
            return
        if title in _JOINERS:
            valued, skipped = _JOINERS[title]
            operands = parse_arguments(args[length - 1 :], valued, stops=True).operands[skipped:]
            text = " ".join(word for word in operands if word not in ("Enter", "C-m"))
            yield Inner(script=text or command.stdin or "", is_background=name in _DETACHING)
            return
    if name in SHELLS or name in ("source", "."):
        yield from _shell(command, files)
    elif name in INTERPRETERS:
        yield from run_by(command, files)
    elif name in _AFTER_DASHES and "--" in args:
        yield Inner(args[args.index("--") + 1 :])
    elif name == "nix":
        yield Inner(
            _after(args, "-c", "--command") or [*(word.partition("#")[2] for word in args[1:2]), *_after(args, "--")]
        )
    elif name in ("su", "script", "sg", "nix-shell", "pwsh", "powershell"):
        options = ("-c", "--command", "-Command", "--run")
        given = parse_arguments(args, " ".join(options))
        words = parse_arguments(args, stops=True).operands[1:] if name == "script" else ()
        yield Inner(words, given.value(*options))
    elif name in ("fd", "fdfind"):
        is_parallel = parse_arguments(args, "-j --threads").value("-j", "--threads") != "1"
        yield Inner(_after(args, "-x", "--exec"), is_parallel=is_parallel)
        yield Inner(_after(args, "-X", "--exec-batch"))
    elif name == "concurrently":
        yield from (Inner(script=text, is_background=True) for text in parse_arguments(args).operands)
    elif name in ("at", "batch", "crontab"):
        yield Inner(script=re.sub(r"(?m)^(?:@\w+|(?:[\d*/,-]+ +){5})", "", command.stdin or ""), is_background=True)
    elif name in ("trap", "hyperfine"):
        yield from (Inner(script=text) for text in parse_arguments(args).operands)
    elif name in ("xargs", "parallel"):
        yield from _mapped(command)
    elif name == "find":
        yield from _executed_by_find(args)
    elif name == "git":
        yield from _run_by_git(args)
    elif command.words and "/" in command.words[0]:
        script = files.get(command.words[0].removeprefix("./"), " ")
        language = re.match(r"\s*#!.*\b(python|node|ruby|perl)", script)
        yield Inner([language[1], *command.words]) if language else Inner(args, script)


def _after(args: Sequence[str], *marks: str) -> Sequence[str]:
    return next((args[at + 1 :] for at, word in enumerate(args) if word in marks), ())


def _after_prefix(name: str, args: Sequence[str], valued: str, skipped: int) -> Iterator[Inner]:
    given = parse_arguments(args, valued + " -c --call" * (valued == _PACKAGE), stops=True)
    if name == "command" and given.has("-v", "-V"):
        return
    words = given.operands[skipped:]
    if name == "uv" and (words[:1] == ["-"] or given.first.endswith(".py")):
        words = ["python", *words]
    elif name == "npm" and words[1:2] == ["--"]:
        del words[1]
    elif program := given.value("--entrypoint"):
        words = [program, *words]
    words = words[words[:1] in (["--"], ["-"]) :]
    if name == "env" and (split := given.value("-S", "--split-string")):
        yield Inner(script=f"{split} {shlex.join(words)}")
    elif name == "entr" and given.has("-s"):
        yield Inner(script=given.first)
    elif words[:1] == ["-c"] or (valued == _PACKAGE and given.has("-c", "--call")):
        yield Inner(script=given.value("-c", "--call") or " ".join(words[1:]))
    else:
        assignments = list(takewhile(ASSIGNMENT.match, words))
        yield Inner(
            words[len(assignments) :],
            variables=dict(word.split("=", 1) for word in assignments),
            folder=given.value("-C", "--chdir") or ".",
            is_background=name in _DETACHING or (name == "setsid" and given.has("-f", "--fork")),
        )


def _shell(command: Command, files: Mapping[str, str]) -> Iterator[Inner]:
    given = parse_arguments([re.sub(r"^\+(?=\w+$)", "-", word) for word in command.args], "-o -O --rcfile", stops=True)
    if given.has("-n"):
        return
    if given.has("-c"):
        yield Inner(given.operands[2:], given.first or " ", dict(zip("0", given.operands[1:], strict=False)))
    elif given.first in ("", "-", "/dev/stdin") or given.has("-s"):
        yield Inner(script=command.stdin or "")
    else:
        yield Inner(given.operands[1:], files.get(given.first.removeprefix("./"), " "))


def _mapped(command: Command) -> Iterator[Inner]:
    is_xargs = command.name == "xargs"
    given = parse_arguments(command.args, _XARGS if is_xargs else _PARALLEL, stops=True)
    if given.has("--dry-run"):
        return
    words = list(takewhile(lambda word: not word.startswith(":::"), given.operands))
    fed = command.stdin or UNKNOWN
    items = given.operands[len(words) + 1 :] or (fed.splitlines() if given.has("-I") or not is_xargs else fed.split())
    jobs = given.value("-P", "--max-procs", "-j", "--jobs")
    is_parallel, place = jobs != "1" and bool(jobs or not is_xargs), given.value("-I") or "{}"
    for item in [*filter(has_trigger, items), *[UNKNOWN] * _TURNS][:50]:
        filled = [word.replace(place, item if is_xargs else shlex.quote(item)) for word in words]
        if is_xargs:
            yield Inner(filled if given.has("-I", "-i") or not words else [*words, item], is_parallel=is_parallel)
        else:
            text = " ".join(filled if filled != words else [*words, shlex.quote(item)]) if words else item
            yield Inner(script=text, is_parallel=is_parallel)


def _executed_by_find(args: Sequence[str]) -> Iterator[Inner]:
    for at, word in enumerate(args):
        if word in ("-exec", "-execdir", "-ok", "-okdir"):
            words = list(takewhile(lambda each: each not in (";", "+"), args[at + 1 :]))
            paths = found_by(args[:at]) * _TURNS
            yield from (Inner([each.replace("{}", path) for each in words]) for path in paths)


def _run_by_git(args: Sequence[str]) -> Iterator[Inner]:
    """An alias is judged where it is defined, since its later uses have no trigger word."""
    outer = parse_arguments(args, GIT_OPTIONS, stops=True)
    given = parse_arguments(outer.operands[1:], "-x --exec")
    settings = [setting.partition("=")[::2] for setting in outer.values("-c")]
    if outer.first == "config":
        settings += zip(given.operands, given.operands[1:], strict=False)
    for name, value in settings:
        if name.lower().startswith("alias."):
            rest = shlex.join(outer.operands[1:]) if name[6:] == outer.first else ""
            yield Inner(script=f"{value[1:] if value.startswith('!') else f'git {value}'} {rest}")
    if outer.first == "rebase":
        yield from (Inner(script=text) for text in given.values("-x", "--exec"))
