from gitproto.cli.output import say
from gitproto.install.installing import uninstall


def command() -> None:
    """Keys, ledgers and push gates stay. Codex may need you to trust again a hook that you added after gitproto's."""
    say(*(f"Kept {path}, which you have changed." for path in uninstall()), "The skills and hooks are removed.")
