"""Reads a command line of `claude` or `codex`, for the guard and the shims."""

from collections.abc import Sequence

from gitproto.arguments import Arguments, parse_arguments

_CLAUDE_VALUED = """
    --add-dir --agent --agents --allowedTools --allowed-tools --append-system-prompt --append-system-prompt-file
    --autocompact --betas --debug-file --disallowedTools --disallowed-tools --effort --environment --fallback-model
    --file --input-format --json-schema --max-budget-usd --max-turns --mcp-config --model -n --name --output-format
    --permission-mode --permission-prompts --permission-prompt-tool --plugin-dir --plugin-url --session-id
    --setting-sources --settings --system-prompt --system-prompt-file --tools
"""
_CLAUDE_MAYBE_VALUED = "-r --resume -d --debug -w --worktree --from-pr --teleport --remote-control"
_CLAUDE_COMMANDS = """
    accept-program agents attach auth auto-mode config doctor gateway help import install login logout logs mcp
    migrate-installer plugin plugins purge remote-control respawn rm setup-token stop kill update upgrade version
"""
_CODEX_VALUED = """
    -c --config --enable --disable --env --remote -i --image -m --model --local-provider -p --profile -s --sandbox
    -C --cd --add-dir -a --ask-for-approval --output-schema --color -o --output-last-message
"""
_INFORMATION = ("-h", "--help", "-V", "--version")


def claude_arguments(words: Sequence[str]) -> Arguments:
    return parse_arguments(words, _CLAUDE_VALUED, _CLAUDE_MAYBE_VALUED)


def codex_arguments(words: Sequence[str]) -> Arguments:
    return parse_arguments(words, _CODEX_VALUED)


def is_headless_claude(given: Arguments, has_terminal: bool, has_input: bool) -> bool:
    """With no terminal Claude Code answers a prompt even without --print."""
    is_one_word_prompt = given.has("-p", "--print") and len(given.operands) == 1
    if given.has(*_INFORMATION, "-v") or (given.first in _CLAUDE_COMMANDS.split() and not is_one_word_prompt):
        return False
    return (
        given.has("-p", "--print") or is_detached_claude(given) or (not has_terminal and bool(given.first or has_input))
    )


def is_detached_claude(given: Arguments) -> bool:
    """These go on elsewhere, where no slot can hold them."""
    return given.has("--bg", "--background", "--cloud") or given.first == "ultrareview"


def is_detached_codex(given: Arguments) -> bool:
    return given.operands[:2] == ["cloud", "exec"]


def is_headless_codex(given: Arguments) -> bool:
    is_call = given.first in ("exec", "e", "review") or is_detached_codex(given)
    return is_call and not given.has(*_INFORMATION) and given.operands[1:] != ["help"]
