"""`install` and `uninstall`. Claude Code loads a plugin that lies among its skills, so its settings are not touched."""

import json
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from gitproto.bundled import bundled
from gitproto.harness.call import Provider
from gitproto.harness.cli_settings import claude_folder, codex_folder
from gitproto.harness.programs import CLIS, find_program, place_shims
from gitproto.install.codex_hooks import add_hooks, hooks_file, read_hooks, remove_hooks
from gitproto.install.manifest import Manifest
from gitproto.launcher import agent_hooks, own_command

TRUST_STEP = (
    "Codex skips a hook that you have not trusted, and does not say so. Start `codex`, type /hooks, and trust "
    "gitproto's. Until then its guard is off in your own Codex sessions."
)


@dataclass(frozen=True)
class Installed:
    """`kept` are the user's own files, which stand where ours would."""

    places: dict[Provider, Path]
    kept: Sequence[Path]


def plugin_folder() -> Path:
    return claude_folder() / "skills/gitproto"


def install(agents: Sequence[Provider]) -> Installed:
    """With none named, it is for those that are on this machine."""
    homes = {Provider.CLAUDE: claude_folder(), Provider.CODEX: codex_folder()}
    agents = agents or [name for name in CLIS if find_program(name) or homes[name].exists()] or CLIS
    manifest, kept = Manifest(), []
    files: dict[Path, bytes] = {}
    if Provider.CODEX in agents:
        read_hooks(hooks_file())
        files |= _skills(codex_folder() / "skills")
    if Provider.CLAUDE in agents:
        files |= _plugin(plugin_folder())
    for path, data in files.items():
        if not manifest.is_users(path):
            manifest.write(path, data, 0o755 if data.startswith(b"#!") else 0o644)
        elif path.read_bytes() != data:
            kept.append(path)
    if Provider.CODEX in agents:
        add_hooks(manifest)
    for path in map(Path, list(manifest.files)):
        if path not in files and any(path.is_relative_to(homes[name]) for name in agents):
            manifest.remove(path)
    manifest.save()
    place_shims()
    return Installed({name: plugin_folder() if name is Provider.CLAUDE else homes[name] for name in agents}, kept)


def uninstall() -> list[Path]:
    """Returns the files that it left, since the user has changed them. Keys, pins and ledgers stay."""
    manifest = Manifest()
    remove_hooks(manifest)
    kept = [path for path in map(Path, list(manifest.files)) if not manifest.remove(path)]
    manifest.prune()
    return kept


def _skills(folder: Path) -> Iterator[tuple[Path, bytes]]:
    return ((folder / file.parent.name / file.name, file.read_bytes()) for file in bundled("skills").glob("*/*.md"))


def _plugin(folder: Path) -> Iterator[tuple[Path, bytes]]:
    yield from _skills(folder / "skills")
    hooks = {"hooks": agent_hooks("PreToolUse", "SessionStart", "StopFailure")}
    yield folder / "hooks/hooks.json", json.dumps(hooks, indent=2).encode()
    yield folder / ".claude-plugin/plugin.json", (bundled(".claude-plugin") / "plugin.json").read_bytes()
    # Claude Code puts this folder on its PATH, so the skills work wherever gitproto was installed.
    yield folder / "bin/gitproto", f'#!/bin/sh\nexec {shlex.join(own_command())} "$@"\n'.encode()
