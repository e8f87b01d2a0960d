from typing import Annotated

from typer import Option

from gitproto.cli.options import Json
from gitproto.cli.output import present
from gitproto.harness.call import Provider
from gitproto.install.installing import TRUST_STEP, install


def command(
    claude: Annotated[bool, Option("--claude", help="Only for Claude Code.")] = False,
    codex: Annotated[bool, Option("--codex", help="Only for Codex.")] = False,
    as_json: Json = False,
) -> None:
    """It keeps what you have, and is safe to repeat. Run it again after an upgrade."""
    done = install([name for name, is_named in ((Provider.CLAUDE, claude), (Provider.CODEX, codex)) if is_named])
    lines = [f"Installed the skills and hooks for {name} in {place}" for name, place in done.places.items()]
    lines += [f"Kept your own {path}" for path in done.kept]
    present(as_json, done, *lines, *([TRUST_STEP] if Provider.CODEX in done.places else []))
