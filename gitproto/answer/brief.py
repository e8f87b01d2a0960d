"""What a run is asked to do. What the user leaves open is judged from the prompt. No I/O."""

import re
from dataclasses import dataclass
from enum import StrEnum

from gitproto.answer.schedule import Side
from gitproto.answer.words import Language
from gitproto.ledger.entry import Entry

_CODE = re.compile(r"```.*?```", re.DOTALL)
_HAN = re.compile("[\u4e00-\u9fff]")
_KANA_OR_HANGUL = re.compile("[\u3040-\u30ff\uac00-\ud7af]")
_ABOUT_CODE = re.compile(
    r"\b(?:this|the|our|my) (?:code|codebase|repo|repository|module|function)\b|(?:这个|这段|这份|本|当前|我们的|我的)"
    r"(?:代码|仓库|项目|函数|模块)|\w\.(?:py|tsx?|jsx|go|rs|java|kt|rb|cpp|cs|swift|php|sh|sql|toml|ya?ml)\b|\w/\w+\.js\b",
    re.IGNORECASE | re.ASCII,
)
_NEEDS_NO_SOURCES = re.compile(
    r"```|\b(?:poem|haiku|story|lyrics|slogan|refactor|translate|rewrite)\b|写一?[首个篇段][^。]{0,12}(?:诗|故事|小说|文案)"
    r"|翻译|润色|重构|创作",
    re.IGNORECASE,
)
_NEEDS_SOURCES = re.compile(
    r"\b(?:research|survey|literature|sources|cite|citations?|latest|history of)\b|调研|综述|文献|出处|引证|最新|考证",
    re.IGNORECASE,
)


class Mode(StrEnum):
    RESEARCH = "research"
    GENERAL = "general"


@dataclass(frozen=True)
class Brief:
    """`models` name a route for each side. `readable` is the user's folder, for a prompt about code."""

    name: str
    language: Language
    mode: Mode
    rounds: int
    models: dict[Side, str]
    codex_effort: str
    is_one_model: bool = False
    readable: str = ""

    @property
    def trailers(self) -> dict[str, str]:
        stated = {"Name": self.name, "Language": self.language, "Mode": self.mode, "Rounds": str(self.rounds)}
        more = {"Codex-Effort": self.codex_effort, "One-Model": "yes" * self.is_one_model, "Readable": self.readable}
        return stated | {f"{side}-Model": model for side, model in self.models.items()} | more

    @classmethod
    def of(cls, start: Entry) -> "Brief":
        """Or ValueError."""
        return cls(
            start.one("Name"),
            Language(start.one("Language")),
            Mode(start.one("Mode")),
            start.number("Rounds"),
            {side: start.one(f"{side}-Model") for side in Side},
            start.one("Codex-Effort"),
            bool(start.one("One-Model")),
            start.one("Readable"),
        )


def language_of(prompt: str) -> Language:
    """Chinese often quotes English, and English seldom Chinese."""
    prose = _CODE.sub("", prompt)
    han, first_line = len(_HAN.findall(prose)), prose.strip().partition("\n")[0]
    if len(_KANA_OR_HANGUL.findall(prose)) * 5 > han:
        return Language.ENGLISH
    is_chinese = any(len(_HAN.findall(text)) > len(re.findall("[A-Za-z]+", text)) for text in (prose, first_line))
    return Language.CHINESE if is_chinese else Language.ENGLISH


def is_about_code(prompt: str) -> bool:
    return bool(_ABOUT_CODE.search(prompt))


def mode_of(prompt: str) -> Mode:
    """Research when in doubt."""
    is_general = (is_about_code(prompt) or _NEEDS_NO_SOURCES.search(prompt)) and not _NEEDS_SOURCES.search(prompt)
    return Mode.GENERAL if is_general else Mode.RESEARCH


def name_of(prompt: str, language: Language) -> str:
    start = prompt.strip()[:500]
    if language is Language.CHINESE:
        return "".join(_HAN.findall(re.sub("^(?:请问|请你|请|帮我)+", "", start))[:8]) or "对拍"
    return " ".join(re.findall(r"\w[\w'-]{0,29}", start)[:6]) or "answer"
