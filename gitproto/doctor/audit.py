"""A harness needs pruning too. This reads the user's and the project's set-up of Claude Code and Codex."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from gitproto.doctor.problem import Problem
from gitproto.files import expanded
from gitproto.guard.subagents import frontmatter
from gitproto.harness.cli_settings import claude_folder, codex_folder, toml_in
from gitproto.install.codex_hooks import OWN_HOOK
from gitproto.loose import Loose

_HEAVY = 12_000
_IMPORT = re.compile(r"(?<!\S)@([~\w./-]+\.md)\b")
_FORCING = re.compile(
    r"\b1 ?% (?:chance|possibility)|1 ?% ?的?可能|\bbefore (?:any|every) (?:response|task|action)"
    r"|(?:use|invoke|load)\b[^.\n]{0,40}\b(?:any|every) (?:conversation|task|response)\b(?! that| involving)"
    r"|\balways (?:use|invoke|load) this skill|(?:每个|每次|任何|所有)(?:任务|对话|回复)[^。\n]{0,12}(?:必须|都要)",
    re.IGNORECASE,
)
_SUBAGENTS = r"(?:sub-?agents?|子代理|子智能体|(?:Agent|Task) tool)"
_BAN = (
    r"(?:(?:never|do not|don.t|must not) (?:use|start|spawn|launch|call) (?:any |the |a )?|\bno "
    rf"|禁止(?:使用|派发)?|不要(?:使用|用)|禁用){_SUBAGENTS}(?![^.。\n]{{0,30}}(?:without|unless|model|除非|模型))"
    rf"|{_SUBAGENTS} (?:are|is) (?:banned|forbidden|not allowed)"
)
_ORDER = r"(?<!never )(?<!not )(?<!n't )\b(?:push with|use|run|call) `?"
_CONTRADICTIONS = {
    _BAN: "it bans sub-agents outright, where the guard only needs them to name a cheap model",
    rf"{_ORDER}(?:git push )?--no-verify": "it tells agents to skip the push gate",
    rf"{_ORDER}(?:claude -p|codex exec)": "it tells agents to go around the runner",
}
_CACHE = "raise it between conversations, since a change of effort can void the prompt cache"


@dataclass(frozen=True)
class Loaded:
    """Text that goes into every conversation."""

    place: str
    size: int


class Audit:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._project = next((each for each in (folder, *folder.parents) if (each / ".git").exists()), folder)
        self._claude = list(dict.fromkeys([claude_folder(), self._project / ".claude"]))
        self._codex = list(dict.fromkeys([codex_folder(), self._project / ".codex"]))
        files = (place / name for place in self._claude for name in ("settings.json", "settings.local.json"))
        self._settings = {file: Loose.read(file) for file in files if file.is_file()}
        self._plugins = list(self._enabled_plugins())

    def loaded(self) -> list[Loaded]:
        described = sum(len(frontmatter(skill).get("description", "").encode()) for skill in self._skills())
        skills = [Loaded(f"the descriptions of {len(self._skills())} skills", described)] if described else []
        return [*(Loaded(str(file), file.stat().st_size) for file in self._standing_rules()), *skills]

    def problems(self) -> Iterator[Problem]:
        for each in self.loaded():
            if each.size > _HEAVY:
                text = f"{each.size / 1000:.0f} KB go into every conversation"
                yield Problem(
                    "always-loaded", text, "cut what a strong model does anyway; move the rest to skills", each.place
                )
        yield from self._hooks()
        for skill in self._skills():
            for place in _places_of(_FORCING, skill)[:1]:
                yield Problem(
                    "forcing-skill", "this skill forces itself on every task", "disable it, or narrow it", place
                )
        for file in self._standing_rules():
            for pattern, text in _CONTRADICTIONS.items():
                for place in _places_of(re.compile(pattern, re.IGNORECASE), file):
                    yield Problem("contradicting-rule", text, "delete the rule", place)
        for file in (file for place in (*self._claude, *self._plugins) for file in place.glob("agents/**/*.md")):
            if (fields := frontmatter(file)) and fields.get("model", "").lower() in ("", "inherit"):
                text = "this sub-agent inherits the main model, which is the dearest"
                yield Problem("inheriting-subagent", text, "add `model: sonnet` or `model: haiku`", str(file))
        yield from self._low_effort()

    def _standing_rules(self) -> list[Path]:
        names = ("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", "AGENTS.override.md")
        places = (*self._claude, self._codex[0], self._folder, *self._folder.parents)
        memory = claude_folder() / "projects" / re.sub(r"[^A-Za-z0-9]", "-", str(self._project)) / "memory/MEMORY.md"
        rules = [
            file for place in self._claude for file in place.glob("rules/**/*.md") if "paths" not in frontmatter(file)
        ]
        found = [file.resolve() for file in (*(place / name for place in places for name in names), memory, *rules)]
        found = list(dict.fromkeys(filter(Path.is_file, found)))
        for file in found:  # It grows by what each imports.
            imported = ((file.parent / expanded(name)).resolve() for name in _IMPORT.findall(_text(file)))
            found += [each for each in dict.fromkeys(imported) if each.is_file() and each not in found]
        return found

    def _skills(self) -> list[Path]:
        places = (*self._claude, *self._codex, Path.home() / ".agents", self._project / ".agents", *self._plugins)
        return list(dict.fromkeys(file.resolve() for place in places for file in place.glob("skills/*/SKILL.md")))

    def _enabled_plugins(self) -> Iterator[Path]:
        is_on = {name: bool(on) for each in self._settings.values() for name, on in each["enabledPlugins"].items()}
        for name, copies in Loose.read(claude_folder() / "plugins/installed_plugins.json")["plugins"].items():
            if is_on.get(name):
                yield from (Path(copy["installPath"].text) for copy in [*copies, copies] if copy["installPath"])
        yield from (file.parent for file in claude_folder().glob("skills/*/.claude-plugin"))

    def _hooks(self) -> Iterator[Problem]:
        files = (*(place / "hooks.json" for place in self._codex), *(p / "hooks/hooks.json" for p in self._plugins))
        for file, document in (
            self._settings | self._codex_settings() | {file: Loose.read(file) for file in files}
        ).items():
            if document["disableAllHooks"]:
                yield Problem("guard", "disableAllHooks switches the guard off", "delete that setting", str(file))
            for event in ("PreToolUse", "PostToolUse"):
                groups = (group for group in document["hooks"][event] if group["matcher"].text in ("", "*", ".*"))
                commands = [hook["command"].text for group in groups for hook in group["hooks"] if not hook["if"]]
                if any(command and not OWN_HOOK.search(command) for command in commands):
                    text = f"a {event} hook starts a process on every tool call"
                    yield Problem("busy-hook", text, "give it a matcher, or delete it", str(file))

    def _low_effort(self) -> Iterator[Problem]:
        efforts = {str(file): each["model_reasoning_effort"].text for file, each in self._codex_settings().items()}
        variable = "CLAUDE_CODE_EFFORT_LEVEL"
        efforts |= {str(file): s["env"][variable].text or s["effortLevel"].text for file, s in self._settings.items()}
        for place, effort in (efforts | {f"${variable}": os.environ.get(variable, "")}).items():
            if effort.lower() in ("low", "minimal", "none"):
                yield Problem("low-effort", "the reasoning effort is low, which shows in the results", _CACHE, place)

    def _codex_settings(self) -> dict[Path, Loose]:
        return {place / "config.toml": toml_in(place / "config.toml") for place in self._codex}


def _places_of(pattern: re.Pattern[str], file: Path) -> list[str]:
    return [f"{file}:{number}" for number, line in enumerate(_text(file).split("\n"), 1) if pattern.search(line)]


def _text(file: Path) -> str:
    return file.read_text(encoding="utf-8-sig", errors="replace")
