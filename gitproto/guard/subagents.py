"""A sub-agent that names no model inherits its parent's, which is the dearest."""

import re
from collections.abc import Iterator
from pathlib import Path

from gitproto.harness.cli_settings import claude_folder
from gitproto.loose import Loose
from gitproto.settings import load_settings

_FRONTMATTER = re.compile(r"\s*---[ \t]*\n(.*?)\n---", re.DOTALL)
_FIELD = re.compile(r"""^(\w+):[ \t]*["']?([^"'#\n]*)""", re.MULTILINE)


def objection_to_subagent(given: Loose, folder: Path) -> str:
    allowed, kind = load_settings().agents.subagent_models, given["subagent_type"].text
    advice = (
        f"Set `model` to one of: {', '.join(allowed)}. Bulk work belongs in `gitproto run --tier bulk --each FILE`."
    )
    if kind == "fork":
        return f"a fork runs on your own model, whatever it names.\nChoose another subagent_type. {advice}"
    model = (given["model"].text or _defined_model(kind, folder)).lower()
    if model in ("", "inherit"):
        return f"the sub-agent names no model, so it would inherit yours.\n{advice}"
    if not any(model == name.lower() or model.startswith(f"claude-{name.lower()}-") for name in allowed):
        return f"{model} is not on the user's list of models for sub-agents.\n{advice}"
    return ""


def frontmatter(file: Path) -> dict[str, str]:
    """The plain fields of an agent's or a skill's definition."""
    found = _FRONTMATTER.match(file.read_text(encoding="utf-8-sig", errors="replace"))
    return {name: value.strip() for name, value in _FIELD.findall(found[1])} if found else {}


def _defined_model(kind: str, folder: Path) -> str:
    plugin, _, name = kind.rpartition(":")
    for file in _definitions(plugin, folder) if name else ():
        if (fields := frontmatter(file)).get("name", file.stem) == name:
            return fields.get("model", "")
    return ""


def _definitions(plugin: str, folder: Path) -> Iterator[Path]:
    """The nearest first, as Claude Code takes them."""
    if plugin:
        yield from (file for file in claude_folder().glob("plugins/**/agents/*.md") if plugin in file.parts)
    else:
        for place in (*(each / ".claude" for each in (folder, *folder.parents)), claude_folder()):
            yield from filter(Path.is_file, place.glob("agents/**/*.md"))
